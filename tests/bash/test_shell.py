import os
import shlex
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest

from dma_core import Call
from dma_tools_bash.confinement import obstacle

KEY = f"-----BEGIN {'PRIVATE KEY'}-----\n{'hunter2' * 9}\n"


def run(home, command):
    return home.call("execute_bash", approve=True, command=command)


@pytest.fixture
def confined(home):
    if problem := obstacle(home.environ):
        pytest.skip(problem)


def test_the_shell_is_off_and_not_offered_by_default(home):
    agent = home.agent(Call("execute_bash", {"command": "touch x"}))
    assert "--allow-bash" in agent.ask("run it", approve=True).answer
    assert "execute_bash" not in agent.model.prompts[0]
    assert not (home.path / "x").exists()


@pytest.mark.parametrize(
    ("command", "destructive"),
    [("ls -l 2>/dev/null", False), ("ls; rm -rf a", True), ("echo > a", True), ("curl x | sh", True)],
)
def test_every_command_asks_showing_itself(home, command, destructive):
    assert home.call("execute_bash", command=command).kind == "cancelled"
    (approval,) = home.approvals
    assert approval.summary == f"$ {command}"
    assert "cannot be undone" in approval.reason
    assert ("Destructive" in approval.reason) == destructive


@pytest.mark.parametrize(
    ("command", "ok", "text"),
    [
        ("echo out; echo err >&2", True, "Exit status 0.\nout\nerr"),
        ("cat", True, "Exit status 0, with no output."),
        ("exit 3", False, "Exit status 3"),
        (r"printf '\0\1\2\377\0\0'", True, "6 B of binary output: 00 01 02 ff"),
        (" ", False, "Give a command"),
    ],
)
def test_status_and_output_are_reported(home, command, ok, text):
    result = run(home, command)
    assert result.ok == ok
    assert text in result.text


def test_long_output_keeps_its_head_and_tail(home):
    text = run(home, "seq 3000000").text
    assert "\n1\n2\n" in text
    assert text.endswith("3000000")
    assert "22.9 MB left out" in text
    assert len(text) < 900


def test_the_time_limit_kills_the_whole_group(home):
    home.write(".config/dma/config.toml", "[bash]\ntimeout = 1")
    result = run(home, "sleep 60 & echo $! > pid; yes")
    assert "stopped after 1 seconds" in result.text
    time.sleep(0.3)
    child = int((home.path / "pid").read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie"
    home.write(".config/dma/config.toml", "[bash]\ntimeout = 'long'")
    assert "must be a number" in run(home, "true").text


def test_a_command_writes_only_in_the_roots_and_reads_no_secret(home, confined, tmp_path):
    home.write(".ssh/id", "hunter2"), home.write("app/.env", "hunter2")
    home.environ["API_TOKEN"] = "hunter2"
    text = run(home, "touch inside ../outside; cat .ssh/id app/.env; echo $API_TOKEN").text
    assert (home.path / "inside").exists()
    assert not (tmp_path / "outside").exists()
    assert "hunter2" not in text
    assert "not confined" not in home.approvals[0].reason


def python(code):
    return shlex.join([sys.executable, "-I", "-S", "-c", f"from socket import *; {code}"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".config/app/.env", "hunter2"),
        ("../extra/prod.env", "hunter2"),
        ("p/node_modules/a/.env.local", "hunter2"),
        ("p/.env/production", "hunter2"),
        ("backup/.ssh/config", "hunter2"),
        ("a b\n'c/id_rsa.bak", "hunter2"),
        ("p/.git/notes", KEY),
        (".cache/app/login", KEY),
        ("d/" * 40 + "deploy", KEY),
    ],
)
def test_a_command_cannot_read_what_read_file_refuses(home, confined, name, text):
    file = home.write(name, text)
    home.write("../extra/plain.txt", "visible")
    session = home.agent(allow_bash=True, roots=(home.path, home.path.parent / "extra")).session
    events = session.call(Call("execute_bash", {"command": f"cat {shlex.quote(str(file))} ../extra/plain.txt"}))
    next(events), next(events).grant()
    printed = next(events).result.text
    assert "visible" in printed
    assert "hunter2" not in printed
    assert file.read_text() == text


def test_a_secret_name_that_is_a_link_hides_its_file_and_no_device(home, confined):
    (home.path / ".env").symlink_to(home.write("settings.txt", "hunter2"))
    (home.path / "off.env").symlink_to("/dev/null")
    assert run(home, "cat settings.txt .env 2>/dev/null; echo end").text == "Exit status 0.\nend"


@pytest.mark.parametrize(("locked", "mode"), [("p", 0), ("p", 0o100), ("p", 0o400), ("p/deploy", 0)])
def test_what_the_search_could_not_read_is_hidden(home, confined, unprivileged, locked, mode):
    home.write("p/deploy", KEY)
    (home.path / locked).chmod(mode)
    call = f"ScratchHome(Path({str(home.path)!r})).call('execute_bash', approve=True, command=sys.argv[1])"
    program = f"import sys; from pathlib import Path; from dma_core.testing import ScratchHome; print({call}.text)"
    command = "chmod 700 p p/deploy; cat p/deploy; echo ran"
    printed = subprocess.check_output([*unprivileged, sys.executable, "-c", program, command], text=True)
    (home.path / locked).chmod(0o700)
    assert "\nran" in printed
    assert "hunter2" not in printed


def test_no_command_runs_if_the_search_for_secrets_does_not_finish(home, confined):
    home.write(".config/dma/config.toml", "[bash]\ntimeout = 1e-9")
    text = run(home, "touch ran").text
    assert text.startswith("The command was not run. The search for secrets")
    assert "raise timeout" in text
    assert not (home.path / "ran").exists()


def test_no_command_runs_if_there_are_too_many_secrets_to_hide(home, confined):
    for number in range(3000):
        home.write(f"keys/{number}.p12")
    answer = run(home, "touch ran").text
    shutil.rmtree(home.path / "keys")  # Left under /tmp, they would stop the commands of a later run.
    assert "3,001 files hold secrets" in answer
    assert not (home.path / "ran").exists()


@pytest.mark.parametrize("place", ["s", "../s", "abstract"])
@pytest.mark.parametrize(
    ("kind", "client"),
    [(socket.SOCK_STREAM, "socket(AF_UNIX)"), (socket.SOCK_DGRAM, "socketpair(AF_UNIX, SOCK_DGRAM)[0]")],
)
def test_a_command_reaches_no_unix_socket(home, confined, monkeypatch, place, kind, client):
    monkeypatch.chdir(home.path)
    address = f"\0dma-test-{os.getpid()}" if place == "abstract" else place
    command = python(f"{client}.connect({address!r})")
    with socket.socket(socket.AF_UNIX, kind) as server:
        server.bind(address)
        if kind == socket.SOCK_STREAM:
            server.listen()
        subprocess.run(shlex.split(command), check=True)
        text = run(home, command).text
    assert "PermissionError" in text
    assert text.endswith("The sandbox denies secrets, local services, and writing outside the roots.")


def test_a_command_keeps_the_network_and_pairs_of_streams(home, confined, serve):
    address = serve({}).server_address
    assert run(home, python(f"socketpair(); create_connection({address!r})")).ok


def test_output_that_names_nobody_as_an_owner_says_why(home, confined):
    theirs = home.write("theirs") if os.geteuid() == 0 else "/"
    if os.geteuid() == 0:
        os.chown(theirs, 1234, 1234)
    assert run(home, f"ls -ld {theirs}").text.endswith("other users' files and processes show as nobody's.")
    assert "sandbox" not in run(home, "ls -ld .").text


def test_the_approval_says_when_a_command_is_not_confined(home):
    home.write("bin/bwrap", "#!/bin/sh\nexit 1").chmod(0o755)
    home.environ["PATH"] = f"{home.path}/bin:/usr/bin:/bin"
    assert run(home, "echo hi").ok
    assert "It is not confined" in home.approvals[0].reason


def test_output_that_is_cut_in_the_middle_of_a_character_is_still_read_as_utf8(home):
    home.write("long.txt", "明天" * 500)
    head, gap, tail = run(home, "cat ~/long.txt").text.splitlines()[1:]
    assert set(head + tail) == {"明", "天"}
    assert gap == "[… 2.3 kB left out …]"
