"""What the index covers, what it forgets, and `dma index`."""

import json
import os
import shutil
import stat
import subprocess

import pytest

import sample_files
from dma_core import Call
from dma_tools_docs.documents import updating

KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{'A1b2' * 16}\n-----END OPENSSH PRIVATE KEY-----"
FACT, QUESTION = "The quokka enclosure code is 4471.", "what is the quokka enclosure code?"


def stored(home):
    return b"".join(path.read_bytes() for path in (home.path / ".local/state/dma").glob("documents*"))


def ask(home, question=QUESTION):
    return home.call("search_documents", question=question).text


def test_a_new_a_changed_and_a_moved_file_are_found_by_the_next_question(home):
    assert "does not say" in ask(home)
    path = home.write("Documents/a.txt", FACT)
    assert ask(home) == f"From ~/Documents/a.txt:\n{FACT}"
    before = path.stat()
    path.write_text(FACT.replace("4471", "9902"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "9902" in ask(home)
    path.rename(home.path / "b.txt")
    assert ask(home).startswith("From ~/b.txt:")


@pytest.mark.parametrize("how", ["deleted", "rewritten", "excluded"])
def test_text_that_is_gone_leaves_the_disk(home, how):
    for number in range(30):
        home.write(f"Documents/{number}.txt", f"Ordinary note {number}.")
    path = home.write("Private/zyzzyva.txt", f"{FACT}\n" * 900)
    ask(home)
    assert b"quokka" in stored(home)
    if how == "deleted":
        path.unlink()
    elif how == "rewritten":
        path.write_text("Nothing.")
    else:
        home.write(".config/dma/config.toml", 'embeddings = false\n[documents]\nexclude = ["~/private/"]\n')
    ask(home, "which note is ordinary?")
    assert b"uokka" not in stored(home)
    assert (b"yzzyva" in stored(home)) == (how == "rewritten")


@pytest.mark.parametrize(
    "names",
    [
        [".hidden/a.txt"],
        ["brain/a.txt"],
        ["app/node_modules/x/a.md"],
        ["env/lib/a.txt", "env/pyvenv.cfg"],
        ["app/build/a.txt", "app/Makefile", "app/.gitignore"],
        ["clone/README.md", "clone/setup.py", "clone/.git/refs/remotes/origin/HEAD"],
        ["Downloads/tool-1.2/README.md", "Downloads/tool-1.2/LICENSE", "Downloads/tool-1.2/Makefile"],
        ["go/pkg/mod/a.md"],
        ["Downloads/a.txt.part"],
    ],
)
def test_what_is_not_the_users_own_writing_is_left_out(home, names):
    home.write(names[0], FACT)
    for name in names[1:]:
        home.write(name)
    home.call("read_file", path="the quokka code")
    assert stored(home)
    assert b"uokka" not in stored(home)


@pytest.mark.parametrize(
    "names",
    [
        ["Documents/build/a.txt"],
        ["vault/a.md", "vault/.git/refs/remotes/origin/HEAD"],
        ["mine/README.md", "mine/setup.py", "mine/.git/refs/remotes/origin/HEAD", "mine/.git/COMMIT_EDITMSG"],
    ],
)
def test_the_users_own_notes_are_covered_wherever_they_lie(home, names):
    for name in names:
        home.write(name, FACT * (name == names[0]))
    assert "4471" in ask(home)


def test_no_secret_is_stored_whatever_holds_it(home, tmp_path):
    home.write("Documents/note.txt", f"{FACT}\n{KEY}")
    home.write("Documents/long.txt", f"{FACT}\n{'filler line' * 20_000}\n{KEY}")
    home.write("Documents/packed.docx", sample_files.docx(f"{FACT}\n{KEY}"))
    home.write("id_rsa", FACT)
    (tmp_path / "outside.txt").write_text(FACT)
    (home.path / "link.txt").symlink_to(tmp_path / "outside.txt")
    assert "does not say" in ask(home)
    assert b"uokka" not in stored(home)
    assert home.call("search_documents", question=QUESTION, path="packed.docx").cause == "refused"


def test_the_index_is_private_and_incognito_writes_none(home):
    home.write("a.txt", FACT)
    *_, step = home.agent(incognito=True).session.call(Call("search_documents", {"question": QUESTION}))
    assert "4471" in step.result.text
    assert not stored(home)
    ask(home)
    assert stat.S_IMODE((home.path / ".local/state/dma/documents.sqlite").stat().st_mode) == 0o600


def test_a_damaged_index_is_made_anew(home):
    home.write("a.txt", FACT)
    home.write(".local/state/dma/documents.sqlite", b"junk" * 3000)
    assert "4471" in ask(home)


def test_a_file_that_cannot_be_read_costs_only_itself_and_is_counted(home):
    home.write("a.txt", FACT)
    home.write("broken.pdf", b"%PDF-1.4\n\0\0\0")
    home.write("locked.pdf", sample_files.encrypted(sample_files.pdf("Hidden"), "password"))
    home.write("huge.csv", "a,b,c\n" * 60_000)
    home.write(os.fsdecode(b"caf\xe9.txt"), "Latte.")
    os.mkfifo(home.path / "pipe.txt")
    assert ask(home) == f"From ~/a.txt:\n{FACT}"
    miss = home.call("search_documents", question="who services the lift?").text
    assert miss.endswith("\n(2 files could not be read. 1 file could be read only in part.)")


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is missing")
def test_a_scan_is_read_and_a_holiday_photo_is_not(home, dma):
    home.write("Documents/scan_01.png", sample_files.picture("The gate code is 4471."))
    home.write("Pictures/IMG_1.png", sample_files.picture("The shed code is 9902."))
    assert "1 document indexed, and 1 other file by name" in dma("index").stdout
    assert "4471" in ask(home, "what is the gate code?")


def test_a_question_that_runs_out_of_time_says_so_and_the_command_does_the_rest(home, dma, monkeypatch):
    home.write("a.txt", FACT), home.write("b.txt", "Other.")
    monkeypatch.setattr(updating, "SECONDS", 0)
    assert "Not yet read: 2 files. `dma index` does the rest." in ask(home)
    assert "Not yet read: 2 files" in home.call("recall", query=QUESTION).text
    assert "Not yet read: 2 files" in dma("index", "--status").stdout
    assert "2 documents indexed" in dma("index").stdout
    assert ask(home) == f"From ~/a.txt:\n{FACT}"


def test_indexing_goes_on_where_it_was_stopped(home, monkeypatch):
    for number in range(6):
        home.write(f"{number}.txt", f"Note {number}.")
    read, real = [], updating.contents.read

    def read_until_killed(path, *arguments, **options):
        if len(read) == 4 and not resumed:
            raise KeyboardInterrupt
        read.append(path)
        return real(path, *arguments, **options)

    monkeypatch.setattr(updating.contents, "read", read_until_killed)
    monkeypatch.setattr(updating, "_SECONDS_A_BATCH", 1e-9)
    resumed = False
    with pytest.raises(KeyboardInterrupt):
        updating.Update(home.agent().session.context(), updating.Reader()).whole()
    resumed = True
    updating.Update(home.agent().session.context(), updating.Reader()).whole()
    assert len(read) == len(set(read)) == 6


def test_status_stores_nothing_and_clear_deletes_everything(home, dma):
    home.write("a.txt", FACT)
    assert "no index yet" in dma("index", "--status").stdout
    assert dma("--incognito", "index").returncode == 1
    assert not stored(home)
    ask(home)
    home.write("b.txt", "New.")
    assert "New, changed or gone since then: 1 file." in dma("index", "--status").stdout
    assert dma("index", "--clear").returncode == 0
    assert not stored(home)


def test_a_wrong_setting_is_named_and_nothing_is_indexed(home, dma):
    home.write("a.txt", FACT)
    home.write(".config/dma/config.toml", 'embeddings = false\n[documents]\nexclude = "Private"\n')
    done = dma("call", json.dumps({"tool": "search_documents", "question": QUESTION}))
    assert "exclude under [documents] must be a list" in done.stdout
    assert b"uokka" not in stored(home)


def test_one_command_sets_the_timer_and_one_takes_it_away(home, dma):
    home.write("bin/systemctl", '#!/bin/sh\necho "$@" >> "$HOME/calls"\nexit ${STATUS:-0}\n').chmod(0o755)
    env, units = {"PATH": str(home.path / "bin")}, home.path / ".config/systemd/user"
    assert "The timer was not changed" in dma("index", "--timer", "on", env=env | {"STATUS": "1"}).stderr
    assert not list(units.iterdir())
    assert dma("index", "--timer", "on", env=env).returncode == 0
    assert '"-m" "dma_core.cli" "index"' in (units / "dma-index.service").read_text()
    assert (home.path / "calls").read_text().endswith("--user restart dma-index.timer\n")
    if shutil.which("systemd-analyze"):
        checked = subprocess.run(["systemd-analyze", "verify", *units.iterdir()], capture_output=True, text=True)
        assert "dma-index" not in checked.stderr
    assert dma("index", "--timer", "off", env=env).returncode == 0
    assert not list(units.iterdir())


@pytest.mark.parametrize(
    ("request_", "call"),
    [
        ("show lease.txt", Call("read_file", {"path": "lease.txt"})),
        ("show my lease", Call("read_file", {"path": "lease"})),
        ("show gone.txt", Call("read_file", {"path": "gone.txt"})),
        ("any pdfs?", Call("find_files", {"name": "pdf"})),
        ("find my photos", Call("find_files", {"name": "photos"})),
        ("list Documents", Call("list_folder", {"path": "Documents"})),
        ("list my holiday folder", Call("list_folder", {"path": "holiday"})),
        ("rename lease.txt to flat.txt", Call("move", {"source": "lease.txt", "target": "flat.txt"})),
        ("copy lease.txt into Backups", Call("copy", {"source": "lease.txt", "target": "Backups/"})),
        ("create new.txt saying hi", Call("write_file", {"path": "new.txt", "content": "hi"})),
        ("make a folder Trips", Call("make_folder", {"path": "Trips"})),
        ("what did I do yesterday?", Call("recall", {"query": "what did I do yesterday"})),
    ],
)
def test_a_request_that_needs_no_description_does_not_touch_the_index(home, request_, call):
    home.write("Documents/lease.txt", FACT), home.write("a.pdf"), home.write("Pictures/Holiday 2021/a.jpg")
    assert home.agent(call).ask(request_).steps
    assert not stored(home)
