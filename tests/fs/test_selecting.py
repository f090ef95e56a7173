"""Words in a path argument choose files in one way, for every tool."""

import io
import os
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from dma_core import Call, Context, DmaError, FileMatch, hookimpl
from dma_core.testing import ScratchHome
from dma_tools_fs.selecting import select
from dma_tools_fs.wording import parted

FILES = {  # Days old, and bytes.
    "Inbox/a.pdf": (1, 10),
    "Inbox/b.pdf": (45, 3_000_000),
    "Inbox/debate.txt": (50, 20),
    "Inbox/gimp.deb": (100, 9_000_000),
    "Inbox/lake.jpg": (3, 30),
    "Inbox/photoshop.exe": (400, 40),
    "Inbox/show.mkv.part": (0, 50_000_000),
    "Desktop/Screenshot 1.png": (9, 1),
    "Desktop/Screenshot 2.png": (2, 1),
    "Work/Bills/gas invoice.odt": (20, 1),
    "Work/Bills/water invoice.odt": (70, 1),
    "Work/notes a.md": (5, 1),
    "Work/notes b.md": (6, 1),
}
MISS = "not found|could be"
"""With dma-tools-docs, the nearest files are offered."""


def fill(home):
    for name, (days, size) in FILES.items():
        os.truncate(file := home.write(name), size)
        os.utime(file, (time.time() - days * 86400,) * 2)
    return home


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return Context(fill(ScratchHome(tmp_path_factory.mktemp("home"))).agent().session, "")


def gone(home):
    return ", ".join(os.path.basename(name) for name in FILES if not (home.path / name).exists())


def photo(taken):
    data, exif = io.BytesIO(), Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = taken
    Image.new("RGB", (2, 2)).save(data, "JPEG", exif=exif)
    return data.getvalue()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("the pdfs in Inbox", "a.pdf, b.pdf"),
        ("all of my PDF files that are in the Inbox folder", "a.pdf, b.pdf"),
        ("Inbox pdfs", "a.pdf, b.pdf"),
        ("Inbox/debs", "gimp.deb"),
        ("Inbox/photos", "lake.jpg"),
        ("photos and installers in Inbox", "gimp.deb, lake.jpg, photoshop.exe"),
        ("the installers in Inbox, except gimp", "photoshop.exe"),
        ("everything in Inbox apart from the pdfs and installers", "debate.txt, lake.jpg"),
        ("all but the newest file in Desktop", "Screenshot 1.png"),
        ("the newest pdf in Inbox", "a.pdf"),
        ("Inbox/newest", "a.pdf"),
        ("newest Inbox/*.pdf", "a.pdf"),
        ("the two biggest files in Inbox", "gimp.deb, b.pdf"),
        ("the oldest file in Inbox", "photoshop.exe"),
        ("the latest screenshot", "Screenshot 2.png"),
        ("the oldest invoice", "water invoice.odt"),
        ("my screenshots", "Screenshot 1.png, Screenshot 2.png"),
        ("screenshots on my desktop older than a week", "Screenshot 1.png"),
        ("files over 2 MB in Inbox", "b.pdf, gimp.deb"),
        ("Inbox/* bigger than 2.5mb and older than 2 months", "gimp.deb"),
        ("pdfs in Inbox under 1 kB", "a.pdf"),
        ("Inbox from the past week", "a.pdf, lake.jpg"),
        ("the invoices in Bills older than a month", "water invoice.odt"),
        ("the gas invoice in Work/Bills from the past month", "gas invoice.odt"),
        ("the water invoice in Bills older than a day", "water invoice.odt"),
        ("a.pdf and the photos in Inbox", "a.pdf, lake.jpg"),
        ("the deb", "gimp.deb"),
        ("a.pdf and lake.jpg", "a.pdf, lake.jpg"),
        ("a.pdf, b.pdf in Inbox", "a.pdf, b.pdf"),
        ("b.pdf in Inbox", "b.pdf"),
        ("the Bills folder", "Bills"),
        ("the folders in Work", "Bills"),
        ("unfinished downloads", "show.mkv.part"),
        ("the half-finished download in Inbox", "show.mkv.part"),
    ],
)
def test_words_choose_files_and_read_the_same_when_written_out(context, text, names):
    assert ", ".join(path.name for path in select(text, context).paths) == names
    assert select(str(parted(text, context)), context).paths == select(text, context).paths


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("the pdf in Inbox", "could be"),
        ("the invoice in Bills", "could be"),
        ("notes", MISS),
        ("the oldest files in Inbox", "Say how many"),
        ("the newest file", "names no folder"),
        ("everything", "names no folder"),
        ("the videos in Inbox", "no videos in ~/Inbox"),
        ("pdfs in Inbox over 1 GB", "over 1 GB"),
        ("that in Inbox", MISS),
        ("Inbox/my", MISS),
        ("the junk in Inbox", MISS),
        ("the pdfs in Inbox about tax", MISS),
        ("the pdfs in Nowhere", MISS),
        ("Nowhere/pdfs", MISS),
        ("Inbox/latest.pdf", MISS),
        ("Inbox/latest a.pdf", MISS),
        ("pdfs in Inbox except the good ones", "cannot tell"),
    ],
)
def test_words_that_settle_nothing_choose_nothing(context, text, cause):
    with pytest.raises(DmaError, match=cause):
        select(text, context)


PIECES = """Inbox Inbox/ Work/Bills * *.pdf pdfs photo a.pdf the all except but in from newest two 99 0 over 5 MB older
than a month March 2024 last week and , " / ~ .. unfinished files \n"""


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES.split(" ")), min_size=1, max_size=7))
def test_any_words_give_existing_files_or_a_clear_error(context, pieces):
    try:
        paths = select(" ".join(pieces), context).paths
    except DmaError:
        return
    assert paths
    assert all(map(os.path.lexists, paths))


@pytest.mark.parametrize("name", ["Latest", "pdfs in Inbox", "over 5 MB", "cats.txt and dogs.txt", "all but one"])
def test_a_name_wins_over_the_words_in_it(home, name):
    file = fill(home).write(f"Work/{name}")
    assert home.call("trash", path=name).ok
    assert (file.exists(), gone(home)) == (False, "")


@pytest.mark.parametrize(("tool", "args"), [("trash", {}), ("move", {"target": "Work"})])
def test_what_words_chose_is_shown_first(home, tool, args):
    key = "path" if tool == "trash" else "source"
    assert fill(home).call(tool, **{key: "the newest pdf in Inbox"}, **args).kind == "cancelled"
    assert "~/Inbox/a.pdf" in home.approvals[0].summary
    assert gone(home) == ""


def test_a_kind_in_several_folders_is_a_numbered_choice(home):
    fill(home).write("Work/c.pdf")
    agent = home.agent(Call("trash", {"path": "my pdfs"}))
    assert agent.ask("delete my pdfs", approve=True).choices == ("~/Inbox (2 files)", "~/Work (1 file)")
    agent.ask("1", approve=True)
    assert (gone(home), (home.path / "Work/c.pdf").exists()) == ("a.pdf, b.pdf", True)


def test_all_of_a_plural_is_what_the_folder_of_that_name_holds(context):
    assert [path.name for path in select("all my bills", context).paths] == ["gas invoice.odt", "water invoice.odt"]


def test_a_folder_of_that_name_is_only_one_of_the_choices(home):
    fill(home).write("Pictures/Screenshots/Screenshot 0.png")
    choices = home.call("trash", path="all the screenshots", approve=True).choices
    assert [choice.label for choice in choices] == ["~/Desktop (2 files)", "~/Pictures/Screenshots (1 file)"]


@pytest.mark.parametrize("name", ["from me to you", "drop box"])
def test_a_new_name_that_reads_as_a_phrase_is_only_a_name(home, name):
    home.write("a.txt")
    assert home.call("move", source="a.txt", target=name).text == f"Renamed ~/a.txt to ~/{name}.txt."


def test_a_description_serves_in_a_folder_and_as_an_exception(home):
    class Plugin:
        @staticmethod
        @hookimpl
        def dma_files_for(description):
            return [FileMatch(home.path / "Inbox/b.pdf", 0.9)] if "lease" in description else []

    fill(home)
    assert not home.call("trash", path="the lease in Desktop", approve=True, plugin=Plugin).ok
    assert home.call("trash", path="pdfs in Inbox except my lease", approve=True, plugin=Plugin).ok
    assert gone(home) == "a.pdf"
    assert home.call("trash", path="the lease in Inbox", approve=True, plugin=Plugin).ok
    assert gone(home) == "a.pdf, b.pdf"


@pytest.mark.parametrize(
    ("tool", "args", "text"),
    [
        ("list_folder", {"path": "pdfs in Inbox older than a month"}, "1 match:\n~/Inbox/b.pdf (3.0 MB, "),
        ("list_folder", {"path": "the biggest files in Inbox"}, "5 matches:\n~/Inbox/gimp.deb"),
        ("list_folder", {"path": "the videos in Inbox"}, "There are no videos in ~/Inbox."),
        ("find_files", {"name": "invoices older than a month", "folder": "Work"}, "1 match:\n~/Work/Bills/water"),
        ("find_files", {"name": "installers over 1 MB"}, "1 match:\n~/Inbox/gimp.deb"),
        ("read_file", {"path": "the oldest text file in Inbox"}, "~/Inbox/debate.txt"),
        ("read_file", {"path": "~/Work/oldest"}, "~/Work/notes b.md"),
        ("count_in", {"path": "photos"}, '"photos": 3 files (32 B) in ~.'),
        ("count_in", {"path": "the pdfs in Inbox"}, '"the pdfs in Inbox": 2 files (3.0 MB) in ~/Inbox.'),
    ],
)
def test_tools_that_look_take_the_same_words(home, tool, args, text):
    assert fill(home).call(tool, **args).text.startswith(text)


@pytest.mark.parametrize(
    ("line", "args", "names"),
    [
        ("delete the newest pdf in Inbox", {"path": "Inbox/*.pdf"}, "a.pdf"),
        ("delete the newest pdf in Inbox", {"path": "Inbox/b.pdf"}, "a.pdf"),
        ("delete the oldest pdf in Inbox", {"path": "oldest.pdf"}, "b.pdf"),
        ("delete the 2 largest files in Inbox", {"path": "Inbox/largest"}, "b.pdf, gimp.deb"),
        ("delete the oldest files in Inbox", {"path": "Inbox/*"}, ""),
        ("delete b.pdf, the newest is all I need", {"path": "b.pdf"}, "b.pdf"),
        ("delete the Inbox pdfs since I have the latest on paper", {"path": "Inbox/*.pdf"}, "a.pdf, b.pdf"),
        ("copy the newest photo and delete the pdfs in Inbox", {"path": "Inbox/*.pdf"}, "a.pdf, b.pdf"),
        ("delete the pdfs in Inbox, the newest can stay", {"path": "Inbox/*.pdf"}, "b.pdf"),
        ("delete the pdfs in Inbox but the partial download must remain", {"path": "Inbox/*.pdf"}, "a.pdf, b.pdf"),
        ("delete *.pdf from Inbox", {"path": "*.pdf"}, "a.pdf, b.pdf"),
        ("delete what is over 2 MB in Inbox", {"path": "Inbox/*", "days": -2}, "b.pdf, gimp.deb"),
        ("delete Inbox files over 2MB and older than 60 days", {"path": "Inbox/*", "days": -60}, "gimp.deb"),
        ("delete the incomplete downloads in Inbox", {"path": "Inbox/*.pdf"}, "show.mkv.part"),
    ],
)
def test_the_users_limit_counts_whatever_the_model_chose(home, line, args, names):
    fill(home).agent(Call("trash", args)).ask(line, approve=True)
    assert gone(home) == names


@pytest.mark.parametrize(
    ("line", "path", "names"),
    [
        ("delete those", "those", "b.pdf, gimp.deb"),
        ("bin them", "Inbox/*", "b.pdf, gimp.deb"),
        ("delete one of them", "Inbox/b.pdf", "b.pdf"),
        ("delete the pdfs in there but not b.pdf", "*.pdf", "a.pdf"),
        ("get rid of both", "Inbox/b.pdf", "b.pdf, gimp.deb"),
        ("delete the pdfs in there", "the pdfs in there", "a.pdf, b.pdf"),
        ("delete those installers", "those installers", "gimp.deb"),
        ("delete them except the pdf", "Inbox/*", "gimp.deb"),
        ("delete the smallest one", "Inbox/gimp.deb", "b.pdf"),
        ("delete the newest of those", "Inbox/*", "b.pdf"),
        ("the screenshots on the Desktop, delete them", "Desktop/screenshots", "Screenshot 1.png, Screenshot 2.png"),
    ],
)
def test_those_are_the_files_that_were_listed(home, line, path, names):
    agent = fill(home).agent(Call("list_folder", {"path": "Inbox over 2 MB"}), "", Call("trash", {"path": path}))
    agent.ask("what is big in Inbox?")
    agent.ask(line, approve=True)
    assert gone(home) == names


def test_those_are_not_just_the_part_of_a_listing_that_was_shown(home):
    files = [home.write(f"Inbox/a rather long name {number}.log") for number in range(30)]
    agent = home.agent(Call("find_files", {"name": "*.log"}), "", Call("trash", {"path": "those"}))
    agent.ask("find my logs")
    assert "cannot tell which" in agent.ask("delete those", approve=True).answer
    assert all(file.exists() for file in files)


def test_a_correction_is_an_undo_and_then_the_other_file(home):
    calls = Call("trash", {"path": "a.pdf"}), "", Call("undo"), Call("trash", {"path": "the deb"})
    agent = fill(home).agent(*calls)
    agent.ask("delete a.pdf")
    agent.ask("wait no, I meant the deb", approve=True)
    assert gone(home) == "gimp.deb"


def test_photos_are_sorted_and_chosen_by_their_own_dates(home, capfd):
    names = {"a.jpg": photo("2019:05:01 10:00:00"), "IMG_20210704_120000.jpg": b"", "VID_20170102.mp4": b""}
    names |= {"unset.jpg": photo("0000:00:00 00:00:00"), "cut.jpg": photo("2018:01:01 00:00:00")[:40]}
    for name, data in names.items():
        os.utime(home.write(f"Camera/{name}", data), (1_592_222_400,) * 2)
    assert home.call("list_folder", path="Camera taken in 2019").listed == (home.path / "Camera/a.jpg",)
    assert home.call("move", source="Camera", target="Camera", by="year").detail.startswith("2 photos had no date")
    years = {path.name: path.parent.name for path in home.path.glob("Camera/*/*")}
    assert [years[name] for name in names] == ["2019", "2021", "2017", "2020", "2020"]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("source", "target", "after"),
    [
        ("d/IMG_*", "trip_*", "My file.txt, trip_10.jpg, trip_9.JPG"),
        ("d/IMG_*.jpg", "d/trip-*.jpg", "My file.txt, trip-10.jpg, trip-9.jpg"),
        ("d/photos", "*_old", "IMG_10_old.jpg, IMG_9_old.JPG, My file.txt"),
        ("d/*_*", "* of *", "IMG of 10.jpg, IMG of 9.JPG, My file.txt"),
        ("d/photos", "day-{nn}", "My file.txt, day-01.JPG, day-02.jpg"),
        ("d/photos", "by date", "2019-05-01.JPG, 2019-05-01_2.jpg, My file.txt"),
        ("d/photos", "pic1, pic2", "My file.txt, pic1.JPG, pic2.jpg"),
        ("d", "replace the spaces with underscores", "IMG_10.jpg, IMG_9.JPG, My_file.txt"),
        ("d", r'replace "IMG_" with "\1"', r"My file.txt, \110.jpg, \19.JPG"),
        ("d", "lowercase", "img_10.jpg, img_9.jpg, my file.txt"),
        ("d", "remove IMG_", "10.jpg, 9.JPG, My file.txt"),
        ("d/*.txt", "prefix 2024-", "2024-My file.txt, IMG_10.jpg, IMG_9.JPG"),
        ("d/photos", "start with x_ instead", "My file.txt, x_10.jpg, x_9.JPG"),
    ],
)
def test_many_files_are_renamed_after_a_preview_and_one_undo_reverts_it(home, source, target, after):
    def names():
        return ", ".join(sorted(os.listdir(home.path / "d")))

    home.write("d/IMG_9.JPG", photo("2019:05:01 09:00:00")), home.write("d/IMG_10.jpg", photo("2019:05:01 10:00:00"))
    home.write("d/My file.txt")
    before = names()
    assert home.call("move", source=source, target=target).kind == "cancelled"
    assert (" → " in home.approvals[0].summary, names()) == (True, before)
    assert home.call("move", source=source, target=target, approve=True).ok
    assert names() == after
    assert home.call("undo").ok
    assert names() == before


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("replace 1 with 2", "several files would become"),
        ("replace a with ../a", "no name"),
        ("remove a1", "no name"),
        ("remove zebra", "leaves every name"),
        ("*-*-*", "needs as many"),
    ],
)
def test_a_renaming_that_would_lose_a_file_changes_nothing(home, target, cause):
    files = [home.write("d/a1.txt"), home.write("d/a2.txt")]
    assert cause in home.call("move", source="d/*", target=target, approve=True).text
    assert all(file.exists() for file in files)


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("rename the files in Scans to use dashes instead of spaces", ["Scans/p-1.pdf", "Scans/p-2.pdf"]),
        ("put old_ in front of the names in Scans", ["Scans/old_p 1.pdf", "Scans/old_p 2.pdf"]),
        ("add -ok to the end of each name in Scans", ["Scans/p 1-ok.pdf", "Scans/p 2-ok.pdf"]),
        ("rename Scans to lowercase", ["scans/p 1.pdf", "scans/p 2.pdf"]),
    ],
)
def test_new_names_follow_the_users_words(home, line, after):
    home.write("Scans/p 1.pdf"), home.write("Scans/p 2.pdf")
    home.agent(Call("move", {"source": "Scans", "target": "scans"})).ask(line, approve=True)
    assert sorted(str(path.relative_to(home.path)) for path in home.path.glob("*/*.pdf")) == after


@pytest.mark.parametrize("path", ["Scans", "Scans/old_*", "Scans/old_"])
def test_removing_a_part_of_the_names_trashes_nothing(home, path):
    home.write("Scans/old_1.pdf"), home.write("Scans/old_2.pdf")
    home.agent(Call("trash", {"path": path})).ask("remove old_ from the file names in Scans", approve=True)
    assert sorted(os.listdir(home.path / "Scans")) == ["1.pdf", "2.pdf"]
