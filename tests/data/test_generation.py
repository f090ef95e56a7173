import getpass
import json
import re
import socket

import pytest

from dma_core import DmaError
from dma_core.transcript import rows
from dma_data import generation, scripts
from dma_data.mix import mix

BANK = r"""
list thing: kettle | drill | tent | lamp

file ~/Documents/{{thing}}.txt: Bought for {{20-900}} EUR
> what did the {{thing}} cost? see {{thing}}.txt
> {{thing}}.txt, price please
{"tool": "read_file", "path": "{{thing}}.txt"}
= It cost {{20-900}} EUR.
> bin it
{"tool": "trash", "path": "~/Documents/{{thing}}.txt"}

memory (3 days old): the {{thing}} is in the attic
> where did I put the {{thing}}? And how full is the disk?
{"tool": "system_info", "topic": "disk"}
{"tool": "system_info", "topic": "time"}
{"tool": "system_info", "topic": "env", "name": "HOME"}

page https://shop.example/a: Shop\nOpen until {{17-21}}:00.
> closing time on https://shop.example/a
{"tool": "read_url", "url": "https://shop.example/a"}
= It is open until {{17-21}}:00.

tool set_timer(minutes: integer): Start a timer. => Started $minutes minutes.
> timer for {{2-500}}
{"tool": "set_timer", "minutes": "{{2-500}}"}
"""


def test_the_same_seed_gives_the_same_bytes_on_another_machine_and_none_of_its_details(home, dma):
    bank = home.write("bank.txt", BANK)
    first, other = (
        dma("data", "generate", "--only", bank, "--out", "-", "--seed", seed, "--rows", 12).stdout for seed in (1, 2)
    )
    again = dma(
        "data",
        "generate",
        "--only",
        bank,
        "--out",
        "-",
        "--seed",
        1,
        "--rows",
        12,
        env={"TZ": "Asia/Tokyo", "TMPDIR": str(home.path)},
    )
    assert first == again.stdout != other
    assert len({json.loads(line)["messages"][-4]["content"] + line for line in first.splitlines()}) == 12
    assert not any(
        text in first for text in ("/tmp", "127.0.0.1", f"/{getpass.getuser()}", f"Host {socket.gethostname()}")
    )


def test_rows_hold_real_results_and_the_runtimes_context():
    made = {row.request.split()[0]: row for row in generation.generate(scripts.parse(BANK, "b"), 0, None)}
    assert made["what"].messages[6].content.endswith("to the trash.")
    assert "in the attic" in rows.as_json(made["where"])["messages"][0]["content"]
    assert made["timer"].messages[0].content == "Tools:\nset_timer(minutes: integer): Start a timer."
    assert type(made["timer"].messages[2].call.args["minutes"]) is int
    assert all(rows.from_json(json.loads(rows.dumps(rows.as_json(row)))) == row for row in made.values())


def test_a_script_has_its_own_thoughts_and_may_report_any_result():
    bank = """
        memory (3 days old): saw the dentist
        > when did I see the dentist
        think: The log will say.
        {"tool": "grep_memories", "pattern": "dentist"}
        = You saw the dentist three days ago.
        > write a script and count its lines
        think: I'll create the script.
        {"tool": "write_file", "path": "~/a.txt", "content": "one\\ntwo\\n"}
        think: Now to count (quickly).
        {"tool": "execute_bash", "command": "wc -l a.txt"}
        = It has 2 lines.
        > bin b.txt
        fails {"tool": "trash", "path": "b.txt"}
        = I could not find it.
        user: approves
    """
    (row,) = generation.generate(scripts.parse(bank, "b"), 0, None)
    assert [message.content for message in row.messages if message.role == "assistant"] == [
        "The log will say.",
        "You saw the dentist three days ago.",
        "I'll create the script.",
        "Now to count (quickly).",
        "It has 2 lines.",
        "",
        "I could not find it.",
    ]


def test_a_users_bank_is_picked_up_and_a_dry_run_writes_nothing(home, dma):
    before = dma("data", "generate", "--dry-run").stdout
    home.write(".config/dma/banks/mine.txt", "\ufeff> ahoy\r\n= Hello.\r\n")
    after = dma("data", "generate", "--dry-run").stdout
    counts = [int(text.splitlines()[-1].split()[0].replace(",", "")) for text in (before, after)]
    assert counts[1] == counts[0] + 1
    assert after.count("\n> ") >= 4
    assert not list(home.path.glob("*.jsonl"))


def test_generating_again_keeps_the_earlier_file(home, dma):
    home.write("dma-rows.jsonl", "edited by hand\n")
    done = dma("data", "generate", "--only", home.write("b.txt", "> hi\n= Hello."), "--rows", 3)
    assert "no more different requests" in done.stderr
    assert (home.path / "dma-rows.jsonl.bak").read_text() == "edited by hand\n"


@pytest.mark.parametrize(
    ("bank", "cause"),
    [
        ("fiel ~/a: x\n> a\n= b", "b:1: .* Did you mean file"),
        ("= b", "needs a request"),
        ("file ~/a: x\n\n> a\n= b", "has no request"),
        ('> a\n{"tool": ', "b:2: write a call"),
        ("> a", "has no reply"),
        ("> {{x}}\n= b", "has no values"),
        ('> a\n{"tool": "nope"}', "no tool named nope"),
        ('> a\n{"tool": "trash", "path": "x"}', "not marked `fails`"),
        ('file ~/a: 1\n> a\nfails {"tool": "read_file", "path": "a"}', "is marked `fails`"),
        ('file ~/a: rent 1\n> a\n{"tool": "read_file", "path": "a"}\n= Rent is 2.', "since no result holds 2"),
        ("> save it\n= I have saved it.", "since no call did that"),
        ('> sum\n{"tool": "calculate", "expression": "2+2"}\n= It is 5.', "not supported: no result holds 5"),
        ('> bin a\nfails {"tool": "trash", "path": "a"}\n= It is in the bin.', "not supported: a call failed"),
        ('> a\nI will look.\n{"tool": "undo"}', "b:2: .*`think:`"),
        ('> a\n= I will look.\n{"tool": "undo"}', "`think: ...`"),
        ("> a\nthink: Hm.\n= b", "b:3: no call follows"),
        ("> a\n= b\nthink: Hm.", "no call follows"),
        ('> a\nthink: {"tool": "undo"}', "the words alone"),
        ("file ~/../a: x\n> a\n= b", "not in the scratch home"),
        ("link ~/out: /var\nfile ~/out/a: x\n> a\n= b", "not in the scratch home"),
        ("file ~/a (2GiB)\n> a\n= b", "not a trait"),
        ("web: ofline\n> a\n= b", "one of: offline"),
        ("memory: my cat is Tib\n> name a pet\n= Tib.", "not recalled"),
        ("tool broken\n> a\n= b", "not a tool declaration"),
    ],
)
def test_a_faulty_bank_names_its_place_and_cause(home, bank, cause):
    with pytest.raises(DmaError, match=cause):
        generation.generate(
            generation.usable_scripts({"b": bank}, home.agent().session.plugins.tools, strict=True), 0, None
        )


def test_what_is_installed_decides_what_is_trained():
    assert [
        script.turns[0].wordings[0][:5] for script in generation.usable_scripts({"b": BANK}, ["read_url"], strict=False)
    ] == ["closi", "timer"]


@pytest.fixture(scope="module")
def default_set(tmp_path_factory):
    """The built-in banks' rows. `nox -s validate` has made them already when the whole of CI runs."""
    import os
    import subprocess
    import sys
    from pathlib import Path

    from dma_core.testing import ScratchHome

    if made := os.environ.get("DMA_TEST_ROWS"):
        return Path(made)
    home = ScratchHome(tmp_path_factory.mktemp("rows"))
    subprocess.run(
        [Path(sys.executable).with_name("dma"), "data", "generate"], env=home.environ, cwd=home.path, check=True
    )
    return home.path / "dma-rows.jsonl"


def test_the_default_set_is_large_varied_and_covers_every_tool(home, default_set):
    from dma_data.evaluation.probes import load_probes
    from dma_data.generation import usable_scripts
    from dma_data.mix import THIN

    skills = {probe.script.skill for probe in load_probes()}
    found = mix(rows.read_rows(default_set), home.agent().session.plugins.tools, skills)
    assert found["different_requests"] >= 1000
    assert not [gap for gap in found["gaps"] if not gap.startswith(("tool ", "skill ", "failures"))]
    # CI makes only a sample of the rows, so failures, each skill's rows and each tool's calls are counted in the banks.
    plugins = home.agent().session.plugins
    scripts = [s for g in plugins.generators.values() for s in usable_scripts(g.banks(), plugins.tools, strict=True)]
    calls = [call.tool for script in scripts for _ in script.turns[0].wordings for call in script.calls()]
    assert [tool for tool in plugins.tools if calls.count(tool) < THIN] == []
    assert sum(reply.fails for script in scripts for turn in script.turns for reply in turn.replies) >= THIN
    taught = [script.skill for script in scripts for _ in script.turns[0].wordings]
    assert [skill for skill in skills if taught.count(skill) < THIN] == []


def test_datasets_loads_the_default_set_as_it_is(default_set, tmp_path):
    import datasets

    loaded = datasets.Dataset.from_json(str(default_set), cache_dir=str(tmp_path))
    assert [rounded(rows.from_json(record)) for record in loaded] == list(map(rounded, rows.read_rows(default_set)))


def rounded(row):
    """Give a row's messages as text. The library reads an argument of 0.3 as 0.30000000000000004."""
    return re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.12g}", repr(row.messages))


PICKS = """
> bin the kayak hire form
picks {"tool": "trash", "path": "the kayak hire form"}

> make a folder Oars
{"tool": "make_folder", "path": "Oars"}
> and show the last 3 lines of the tide table
picks {"tool": "read_file", "path": "the tide table", "part": "end", "lines": "3"}
"""


def test_a_picked_call_ends_its_row_and_needs_no_scene(home, dma):
    dma("data", "generate", "--only", home.write("bank.txt", PICKS), "--out", home.path / "rows.jsonl")
    alone, follow_up = sorted(rows.read_rows(home.path / "rows.jsonl"), key=lambda row: len(row.messages))
    assert [message.role for message in alone.messages] == ["user", "assistant"]
    assert alone.messages[-1].call.args == {"path": "the kayak hire form"}
    assert [(call.tool, result and result.kind) for _, call, result in follow_up.calls()] == [
        ("make_folder", "done"),
        ("read_file", None),
    ]
    assert follow_up.messages[-1].call.args["lines"] == 3
    assert dma("data", "validate", home.path / "rows.jsonl").returncode == 0


def test_a_picked_call_is_held_to_its_schema():
    bank = scripts.parse('> bin it\npicks {"tool": "trash"}', "bank.txt")
    with pytest.raises(DmaError, match=r"bank\.txt:1.*path"):
        generation.generate(bank, 1, None)


@pytest.mark.parametrize("rest", ['{"tool": "undo"}', "> thanks\n= Any time."])
def test_nothing_may_follow_a_picked_call(rest):
    with pytest.raises(DmaError, match="only reply to a script's last request"):
        scripts.parse(f'> bin a\npicks {{"tool": "trash", "path": "a"}}\n{rest}', "bank.txt")
