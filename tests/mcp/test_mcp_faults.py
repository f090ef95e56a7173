"""A server that goes wrong costs one line, and leaves no process behind."""

import signal
import subprocess
import time

import pytest

from dma_core import Call, Session

FAULTS = {
    "hang": "did not answer within 3 seconds",
    "die": 'ended with status 1, saying "Error: the key [hidden] was rejected"',
    "lines": "flooded its output",
    "endless_line": "sent more than 16.0 MB",
    "errors": "sent more than 16.0 MB",
}


def call(session, tool, **args):
    return list(session.call(Call(tool, args)))[-1].result


def limits(fault):
    return {"timeout": 3 if fault == "hang" else 30, "env": {"KEY": "opensesame"}}


@pytest.mark.parametrize(("fault", "says"), [*FAULTS.items(), ("endless_list", "has no end")])
def test_a_server_that_fails_to_start_leaves_the_others_working(home, configure, odd, running, fault, says):
    configure(bad=odd(fault, **limits(fault)), good=odd(safe=["echo"]))
    with Session(home.settings()) as session:
        (line,) = session.plugins.problems
        assert line.startswith("Left out bad (MCP).")
        assert says in line
        assert "\n" not in line
        assert not running()
        assert call(session, "echo", text="hi").text == "hi"


@pytest.mark.parametrize(("fault", "says"), FAULTS.items())
def test_a_server_that_fails_in_a_call_is_started_again_for_the_next(home, configure, odd, running, fault, says):
    configure(bad=odd(safe=["echo", "misbehave"], **limits(fault)))
    with Session(home.settings()) as session:
        failed = call(session, "misbehave", text=fault)
        assert not failed.ok
        assert says in failed.text
        assert "\n" not in failed.text
        assert not running()
        assert call(session, "echo", text="hi").text == "hi"


def test_what_a_dead_server_left_running_is_waited_for(home, configure, odd, running):
    configure(bad=odd(safe=["misbehave"]))
    with Session(home.settings()) as session:
        assert not call(session, "misbehave", text="leave_a_helper").ok
        assert (home.path / "work.txt").read_text() == "saved\n"
        assert not running()


def test_a_failed_start_is_not_waited_for_again_until_the_user_asks(home, configure, odd, dma):
    configure(bad=odd("die"))
    Session(home.settings()).close()
    assert "`dma mcp list` tries it again" in Session(home.settings()).plugins.problems[0]
    assert (home.path / "starts.txt").read_text() == "die\n"
    assert dma("mcp", "list").returncode == 1
    assert (home.path / "starts.txt").read_text() == "die\ndie\n"


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ({"command": "no-such-server"}, "was not found"),
        ({"command": "~/plain.py"}, "Make it executable"),
        ({"command": "~/garbled"}, "did not start"),
        ({"command": "sh", "cwd": "~/nowhere"}, "There is no folder"),
    ],
)
def test_a_program_that_cannot_run_is_named(home, configure, entry, says):
    home.write("plain.py")
    home.write("garbled", b"\0\1").chmod(0o755)
    configure(bad=entry)
    (line,) = Session(home.settings()).plugins.problems
    assert says in line


def test_a_broken_file_leaves_dmas_own_tools_working(home, dma):
    home.write(".config/dma/mcp.json", "{oops")
    done = dma("call", '{"tool": "calculate", "expression": "6 * 7"}')
    assert "42" in done.stdout
    assert "is not valid JSON" in done.stderr


@pytest.mark.parametrize(("ending", "start"), [(signal.SIGINT, "well"), (signal.SIGTERM, "hang")])
def test_ending_dma_ends_a_server_that_hangs(home, configure, odd, running, dma, ending, start):
    configure(bad=odd(start))
    command = [dma.program, "call", "--yes", '{"tool": "misbehave", "text": "hang"}']
    command = ["env", "--default-signal=INT", *command]  # A shell's background job inherits an ignored SIGINT.
    with subprocess.Popen(command, env=home.environ, cwd="/", stderr=subprocess.PIPE, text=True) as process:
        while len(running()) < 3 and process.poll() is None:  # The server, and its two children.
            time.sleep(0.05)
        process.send_signal(ending)
        assert "Traceback" not in process.communicate(timeout=25)[1]
    assert process.returncode == 128 + ending
    assert not running()


@pytest.mark.parametrize(
    ("route", "says"),
    [
        ((401, {}, "no"), 'Put a valid key under "headers"'),
        ((404, {}, "no"), 'Check its "url"'),
        ((503, {}, "no"), "Try again later"),
        ("<html>Welcome</html>", "gave a web page"),
        ((200, {"Content-Type": "application/json"}, b" " * 17_000_000), "sent more than"),
        (lambda _request: None, "cannot be reached"),
    ],
    ids=["401", "404", "503", "page", "flood", "dropped"],
)
def test_an_address_that_is_no_server_is_explained_without_its_key(home, configure, serve, route, says):
    configure(bad={"url": f"{serve({'/mcp': route}).url}/mcp?key=opensesame"})
    (line,) = Session(home.settings()).plugins.problems
    assert says in line
    assert "opensesame" not in line


def test_a_server_that_is_down_is_named(home, configure, closed_port):
    configure(bad={"url": closed_port})
    assert "Check that the server is running" in Session(home.settings()).plugins.problems[0]
