import io
import os
import stat
import subprocess
import sys
import tarfile
import zipfile

import pytest

from dma_core import Call


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    """A value is a file's bytes, or the fields of another kind of entry."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            for field, value in (content if isinstance(content, dict) else {"size": len(content)}).items():
                setattr(entry, field, value)
            archive.addfile(entry, None if isinstance(content, dict) else io.BytesIO(content))
    return data.getvalue()


def tree(home):
    paths = (path for path in home.path.parent.rglob("*") if not path.is_dir())
    names = (os.path.relpath(path, home.path) for path in paths)
    return sorted(name for name in names if not name.startswith((".local", ".config/dma", ".cache", "brain")))


TWO = {"a.txt": b"1", "b.txt": b"2"}


@pytest.mark.parametrize("ending", [".zip", ".tar", ".tar.gz", ".tar.xz", ".tar.bz2"])
def test_a_folder_comes_back_as_it_was_packed_and_both_steps_are_undone(home, ending):
    script = home.write("Work/p/bin/ré sumé.sh", "echo")
    script.chmod(0o755), os.utime(script, (1_600_000_000,) * 2), (home.path / "Work/p/empty").mkdir()
    assert home.call("archive", source="Work/p", target=f"p{ending}").text.startswith("Packed 1 file into ~/Work/p.")
    checker = "zipfile" if ending == ".zip" else "tarfile"
    subprocess.run([sys.executable, "-Sm", checker, "-t", home.path / f"Work/p{ending}"], check=True)
    assert home.call("extract", path=f"p{ending}", target="~/Out").ok
    copy = home.path / "Out/p/bin/ré sumé.sh"
    assert (copy.read_text(), copy.stat().st_mtime, os.access(copy, os.X_OK)) == ("echo", 1_600_000_000, True)
    assert (home.path / "Out/p/empty").is_dir()
    assert home.call("undo").ok
    assert home.call("undo").ok
    assert tree(home) == ["Work/p/bin/ré sumé.sh"]


@pytest.mark.parametrize(
    ("source", "target", "made", "names"),
    [
        ("d/e", "", "d/e.zip", ["e/", "e/a.txt", "e/b.pdf"]),
        ("d/e", "d/e", "d/e.zip", ["e/", "e/a.txt", "e/b.pdf"]),
        ("d/e/a.txt", "", "d/e/a.zip", ["a.txt"]),
        ("d/e/*", "Desktop", "Desktop/e.zip", ["a.txt", "b.pdf"]),
        ("everything in d/e except the pdfs", "Desktop/mine", "Desktop/mine.zip", ["a.txt"]),
        ("d/e/a.txt", "one.zip on the Desktop", "Desktop/one.zip", ["a.txt"]),
        ("a.txt and b.pdf", "both.zip", "d/e/both.zip", ["a.txt", "b.pdf"]),
    ],
)
def test_an_archive_takes_its_name_and_place_from_its_files(home, source, target, made, names):
    home.write("d/e/a.txt"), os.utime(home.write("d/e/b.pdf"), (0, 0)), (home.path / "Desktop").mkdir()
    assert home.call("archive", source=source, target=target).ok
    assert zipfile.ZipFile(home.path / made).namelist() == names


def test_an_older_archive_is_replaced_only_after_asking_and_is_kept(home):
    home.write("d/a.txt")
    old = home.write("d/d.zip", "old")
    assert home.call("archive", source="d", target="d/d.zip").kind == "cancelled"
    assert home.call("archive", source="d", target="d/d.zip", approve=True).ok
    assert zipfile.ZipFile(old).namelist() == ["d/", "d/a.txt"]
    assert home.call("undo").ok
    assert old.read_text() == "old"


def test_secrets_and_links_are_left_out_and_named(home):
    home.write("p/main.py"), home.write("p/.env", "A=1"), home.write("p/.ssh/config")
    home.write("p/note.txt", f"-----BEGIN PRIVATE KEY-----\n{'A' * 64}")
    (home.path / "p/link").symlink_to(home.write("../outside.txt"))
    result = home.call("archive", source="p")
    assert zipfile.ZipFile(home.path / "p.zip").namelist() == ["p/", "p/main.py"]
    assert "Left out 3 secrets." in result.text
    assert all(name in result.detail for name in ("p/.env", "p/.ssh", "p/note.txt", "p/link"))
    for source in ("p/.env", "p/.ssh", "p/link"):
        assert home.call("archive", source=source, target="~/x.zip", approve=True).text.startswith("Refused")


@pytest.mark.parametrize(
    ("files", "target", "after"),
    [
        (TWO, "", ["d/x/a.txt", "d/x/b.txt"]),
        (TWO, "here", ["d/x/a.txt", "d/x/b.txt"]),
        (TWO, "Songs in Music", ["Music/Songs/a.txt", "Music/Songs/b.txt"]),
        (TWO, "new", ["d/new/a.txt", "d/new/b.txt"]),
        (TWO, "Music", ["Music/x/a.txt", "Music/x/b.txt"]),
        ({"top/a.txt": b"", "__MACOSX/top/._a.txt": b""}, "", ["d/top/a.txt"]),
        ({"win\\a.txt": b""}, "", ["d/win/a.txt"]),
        ({"a.txt": b""}, "Music", ["Music/a.txt"]),
        ({"mine.txt": b"theirs"}, "Music", ["Music/x/mine.txt"]),
        ({".bash_aliases": b""}, "~", ["x/.bash_aliases"]),
        ({"bin/ls": b""}, "~", ["x/bin/ls"]),
    ],
)
def test_an_archive_becomes_one_new_name_and_overwrites_nothing(home, files, target, after):
    mine = home.write("Music/mine.txt", "mine")
    home.write("d/x.zip", zipped(files))
    assert home.call("extract", path="x.zip", target=target).ok
    assert (tree(home), mine.read_text()) == (sorted([*after, "Music/mine.txt", "d/x.zip"]), "mine")


def test_several_archives_and_a_second_time_each_get_a_folder(home):
    home.write("d/x.zip", zipped(TWO)), home.write("d/y.tgz", tarred(TWO)), home.write("d/x/old.txt")
    assert home.call("extract", path="the archives in d").text == "Unpacked 4 files from 2 archives to ~/d."
    assert sorted(path.parent.name for path in home.path.glob("d/*/a.txt")) == ["x (2)", "y"]


def with_flipped_byte(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


STORED = zipped({"a.txt": b"1", "b.txt": b"hello"}, zipfile.ZIP_STORED)
UNSOUND = {
    "up": (lambda: zipped({"ok.txt": b"", "../../../out.txt": b""}), "outside its own folder"),
    "backslashes": (lambda: zipped({"..\\out.txt": b""}), "outside its own folder"),
    "absolute": (lambda: tarred({"/nowhere/out.txt": b""}), "outside its own folder"),
    "zip bomb": (lambda: zipped({"a": bytes(11_000_000)}), "zip bomb"),
    "tar bomb": (lambda: tarred({"a": bytes(11_000_000)}), "zip bomb"),
    "long name": (lambda: tarred({"a" * 100_000: b""}), "damaged"),
    "many": (lambda: zipped(dict.fromkeys(map(str, range(21)), b"")), "more than 20 entries"),
    "deep": (lambda: zipped({"a/" * 200 + "b": b""}), "levels of folders"),
    "bzip2": (lambda: zipped(TWO, zipfile.ZIP_BZIP2), "unusual way"),
    "password": (lambda: with_flipped_byte(STORED, STORED.index(b"PK\1\2") + 8), "password"),
    "checksum": (lambda: with_flipped_byte(STORED, STORED.index(b"hello")), "damaged"),
    "cut": (lambda: tarred({"a": os.urandom(30_000)})[:9000], "damaged"),
    "no archive": (lambda: b"<html>", "damaged"),
    "file and folder": (lambda: zipped({"a": b"", "a/b": b""}), "have one name"),
    "empty": (lambda: zipped({"a/": b""}), "no files"),
}


@pytest.mark.parametrize("kind", UNSOUND)
def test_an_unsound_archive_leaves_nothing_behind_whatever_is_approved(home, monkeypatch, kind):
    monkeypatch.setattr("dma_tools_fs.archives.MOST_MEMBERS", 20)
    make, cause = UNSOUND[kind]
    home.write("d/x.zip", make())
    result = home.call("extract", path="d/x.zip", approve=True)
    assert (result.kind, cause in result.text, tree(home)) == ("error", True, ["d/x.zip"])


def test_links_and_devices_do_not_come_out_and_nothing_goes_through_them(home):
    outside = home.write("Other/keep.txt", "mine")
    files = {
        "way": {"type": tarfile.SYMTYPE, "linkname": str(outside.parent)},
        "way/keep.txt": b"theirs",
        "hard": {"type": tarfile.LNKTYPE, "linkname": str(outside)},
        "pipe": {"type": tarfile.FIFOTYPE},
        "root": {"mode": 0o6777},
    }
    home.write("d/x.tgz", tarred(files))
    assert home.call("extract", path="x.tgz").detail == "Left out, as links or devices:\nway\nhard\npipe"
    assert tree(home) == ["Other/keep.txt", "d/x.tgz", "d/x/root", "d/x/way/keep.txt"]
    assert (outside.read_text(), (home.path / "d/x/root").stat().st_mode & stat.S_ISUID) == ("mine", 0)


@pytest.mark.parametrize(("name", "target"), [("p/.git/config", ""), ("a.desktop", "~/.config/autostart")])
def test_what_runs_later_comes_out_only_after_asking(home, name, target):
    home.write("d/x.zip", zipped({name: b""}))
    assert "what runs later" in home.call("extract", path="x.zip", target=target).text
    assert tree(home) == ["d/x.zip"]


@pytest.mark.parametrize(("folder", "foreign"), [("Downloads", True), ("Mine", False)])
def test_what_comes_out_of_a_download_stays_foreign(home, folder, foreign):
    home.write(f"{folder}/x.zip", zipped(TWO))
    agent = home.agent(Call("extract", {"path": "x.zip", "target": "~/Out"}), "", Call("read_file", {"path": "a.txt"}))
    agent.ask("unzip x.zip to Out")
    assert agent.ask("read a.txt").steps[0].result.foreign is foreign


def test_an_archive_is_listed_without_being_unpacked(home):
    home.write("x.zip", zipped(TWO))
    answer = home.agent(Call("read_file", {"path": "x.zip"})).ask("what is in x.zip?").answer
    assert answer == "~/x.zip holds 2 files (2 B):\na.txt (1 B)\nb.txt (1 B)"


@pytest.mark.parametrize(
    ("line", "tool", "args", "new"),
    [
        ("zip plan.txt", "copy", {"source": "plan.txt", "target": "plan.bak"}, ["d/plan.zip"]),
        ("zip plan.txt", "trash", {"path": "plan.txt"}, ["d/plan.zip"]),
        ("zip plan.txt", "write_file", {"path": "plan.zip", "content": "plan"}, []),
        ("compress plan.txt as p.zip on the Desktop", "move", {"source": "plan.txt", "target": "d"}, ["Desktop/p.zip"]),
        ("make a tarball of plan.txt", "extract", {"path": "plan.txt"}, ["d/plan.tar.gz"]),
        ("unzip x.zip", "move", {"source": "x.zip", "target": "Desktop"}, ["d/a.txt"]),
        ("unpack the zip in d to the Desktop", "move", {"source": "d/*.zip", "target": "Desktop"}, ["Desktop/a.txt"]),
        (
            "copy x.zip to Desktop, I unzip it myself",
            "copy",
            {"source": "x.zip", "target": "Desktop"},
            ["Desktop/x.zip"],
        ),
        ("copy the zip files in d to Desktop", "copy", {"source": "d/*.zip", "target": "Desktop"}, ["Desktop/x.zip"]),
        ("extract the date from plan.txt", "extract", {"path": "plan.txt"}, []),
        ("unzip ana.zip in d", "extract", {"path": "d/ana.zip"}, []),
        ("how do I unzip x.zip?", "read_file", {"path": "x.zip"}, []),
        ("don't unzip x.zip", "move", {"source": "x.zip", "target": "Desktop"}, []),
    ],
)
def test_an_order_to_pack_or_unpack_reaches_its_tool(home, line, tool, args, new):
    home.write("d/plan.txt"), home.write("d/x.zip", zipped({"a.txt": b""})), (home.path / "Desktop").mkdir()
    home.agent(Call(tool, args)).ask(line, approve=True)
    assert tree(home) == sorted(["d/plan.txt", "d/x.zip", *new])


def test_an_archive_that_was_unpacked_before_is_trashed_as_asked(home):
    file = home.write("x.zip", zipped(TWO))
    home.agent(Call("trash", {"path": "x.zip"})).ask(
        "lose x.zip, it got unzipped and there is no need to unzip it again"
    )
    assert (file.exists(), tree(home)) == (False, [])


def test_nothing_is_packed_unasked_for_a_request_with_no_word_of_it(home):
    home.write("d/a.txt")
    assert "did not ask to zip" in home.agent(Call("archive", {"source": "d/a.txt"})).ask("get me a.txt").answer
    assert tree(home) == ["d/a.txt"]


def test_what_was_private_comes_out_private(home):
    home.write("d/diary.txt", "x").chmod(0o600)
    for name in ("a.zip", "b.tar"):
        home.call("archive", source="d", target=name)
        home.call("extract", path=name, target=name[0])
        assert (home.path / name[0] / "d/diary.txt").stat().st_mode & 0o777 == 0o600


def test_a_name_in_utf8_that_the_zip_does_not_declare_is_read_rightly(home):
    with zipfile.ZipFile(file := home.write("a.zip"), "w") as zipped:
        zipped.writestr("CafXX.txt", "x")
    file.write_bytes(file.read_bytes().replace(b"CafXX", "Café".encode()))
    home.call("extract", path="a.zip", target="out")
    assert os.listdir(home.path / "out") == ["Café.txt"]


@pytest.mark.parametrize(("name", "after"), [("a.zip", "n%ffme"), ("a.tar", "n\udcffme")])
def test_a_name_that_is_not_utf8_and_a_dead_link_spoil_no_archive(home, name, after):
    home.write("d/n\udcffme", "x")
    (home.path / "d/dead").symlink_to("gone")
    assert "~/d/dead" in home.call("archive", source="d/*", target=f"~/{name}").detail
    home.call("extract", path=name, target="out")
    assert os.listdir(home.path / "out") == [after]


def test_a_target_that_stands_in_the_path_is_the_target(home):
    home.write("Downloads/maps.zip", zipped(TWO))
    home.write("Documents/Hiking/list.txt")
    assert home.call("extract", path="maps.zip into the hiking folder", approve=True).ok
    assert (home.path / "Documents/Hiking/maps/a.txt").exists()
