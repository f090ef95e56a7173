"""A model copies the user's words into a path, so the tools must take what people say."""

import os
import time

import pytest

from dma_core import Approval, Call, Context, DmaError, FileMatch, hookimpl
from dma_core.testing import ScratchHome
from dma_tools_fs.selecting import select
from dma_tools_fs.wording import parted

FILES = {  # Days old, and bytes.
    "Inbox/Copy of plan.odt": (1, 10),
    "Inbox/a.txt": (1, 1000),
    "Inbox/b.tmp": (400, 2500),
    "Inbox/build.sh": (1, 10),
    "Inbox/main.py": (1, 10),
    "Inbox/report_old.pdf": (1, 10),
    "Inbox/scan 2024.pdf": (1, 5000),
    "Inbox/scan_2.jpg": (400, 10),
    "Inbox/site.tar.gz": (1, 10),
    "Bills/gas_invoice.pdf": (1, 10),
    "Bills/water_invoice.pdf": (1, 10),
    "Bills/menu.odt": (1, 10),
    "Bills/minutes.odt": (1, 10),
    "Bills/minutes of May.odt": (1, 10),
    "Desktop/wedding guests.ods": (1, 10),
    "Desktop/wedding vows.odt": (1, 10),
    "Desktop/Screenshot 1.png": (40, 10),
    "Pictures/Screenshot 2.png": (1, 10),
    "Pictures/Crete/IMG_1.jpg": (1, 10),
    "Pictures/Crete/IMG_2.jpg": (1, 10),
    "Pictures/Crete/route.gpx": (1, 10),
}


def fill(home):
    for name, (days, size) in FILES.items():
        os.truncate(file := home.write(name), size)
        os.utime(file, (time.time() - days * 86400,) * 2)
    return home


def offering(path):
    class Plugin:
        @hookimpl
        def dma_files_for(self, description, context):
            return [FileMatch(path, 1)]

    return Plugin()


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return Context(fill(ScratchHome(tmp_path_factory.mktemp("home"))).agent().session, "")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("everything in Inbox older than a year", "b.tmp, scan_2.jpg"),
        ("Whatever's in Inbox older than a year", "b.tmp, scan_2.jpg"),
        ("anything over a month old on my desktop", "Screenshot 1.png"),
        ("stuff in Inbox over 2 kB", "b.tmp, scan 2024.pdf"),
        ("files starting with scan in Inbox", "scan 2024.pdf, scan_2.jpg"),
        ("the pdfs in Inbox that begin with SCAN", "scan 2024.pdf"),
        ("files in Inbox starting with scan older than a year", "scan_2.jpg"),
        ("everything starting with scan", "scan 2024.pdf, scan_2.jpg"),
        ('anything in Inbox whose name starts with "Copy of"', "Copy of plan.odt"),
        ("files starting with Copy of in Inbox", "Copy of plan.odt"),
        ("files in Inbox starting with main or build", "build.sh, main.py"),
        ("files in Inbox ending in 2024", "scan 2024.pdf"),
        ("the files ending with _old.pdf", "report_old.pdf"),
        ("files in Inbox ending in .tmp", "b.tmp"),
        ("everything in Bills with invoice in the name", "gas_invoice.pdf, water_invoice.pdf"),
        ("anything that has invoice in its name", "gas_invoice.pdf, water_invoice.pdf"),
        ("files in Bills whose names contain gas", "gas_invoice.pdf"),
        ("all the files called scan", "scan 2024.pdf, scan_2.jpg"),
        ("the pdfs in Inbox except those starting with scan", "report_old.pdf"),
        ("the wedding stuff", "wedding guests.ods, wedding vows.odt"),
        ("the invoices", "gas_invoice.pdf, water_invoice.pdf"),
        ("the menus", "menu.odt"),
        ("the Crete photos", "IMG_1.jpg, IMG_2.jpg"),
        ("the Crete stuff", "IMG_1.jpg, IMG_2.jpg, route.gpx"),
        ("the screenshots older than a month", "Screenshot 1.png"),
        ("non-pdf files in Bills", "menu.odt, minutes of May.odt, minutes.odt"),
        ("the non-pdfs in Crete", "IMG_1.jpg, IMG_2.jpg, route.gpx"),
        ("everything in Crete but route.gpx", "IMG_1.jpg, IMG_2.jpg"),
        ("files between 1 and 3 kB in Inbox", "a.txt, b.tmp"),
        ("files in Inbox from 900 bytes to 2 kB", "a.txt"),
        ("files in Inbox over 2 kB and under 3 kB", "b.tmp"),
        ("a.txt and b.tmp", "a.txt, b.tmp"),
        ("shell scripts in Inbox", "build.sh"),
        ("the python sources in Inbox", "main.py"),
        ("the newest tarball in Inbox", "site.tar.gz"),
    ],
)
def test_words_choose_files_and_read_the_same_when_written_out(context, text, names):
    assert ", ".join(path.name for path in select(text, context).paths) == names
    assert select(str(parted(text, context)), context).paths == select(text, context).paths


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("files in Inbox starting with plan", 'fits "starting with plan"'),
        ("everything with zebra in the name", 'fits "with zebra in the name"'),
        ("the old invoices", "which of the 2 invoices are old"),
        ("everything older than a year", "names no folder"),
        ("everything in Bills except the photo", "cannot tell"),
    ],
)
def test_words_that_settle_nothing_choose_nothing(context, text, cause):
    with pytest.raises(DmaError, match=cause):
        select(text, context)


@pytest.mark.parametrize("text", ["everything starting with scan", "the wedding stuff", "non-pdf files in Bills"])
def test_what_words_chose_is_shown_before_it_is_trashed(home, text):
    assert not fill(home).call("trash", path=text).ok
    assert home.approvals[0].guessed
    assert all((home.path / name).exists() for name in FILES)


@pytest.mark.parametrize(
    ("text", "offered", "copied"),
    [
        ("the invoices", "gas_invoice.pdf", ["gas_invoice.pdf", "water_invoice.pdf"]),
        ("the minutes", "minutes.odt", ["minutes.odt"]),
    ],
)
def test_a_plural_is_not_cut_down_to_the_file_that_a_plugin_offers(home, text, offered, copied):
    fill(home).call("copy", source=text, target="~/Out/", plugin=offering(home.path / "Bills" / offered))
    assert sorted(os.listdir(home.path / "Out")) == copied


@pytest.mark.parametrize(
    ("name", "found"),
    [("shell scripts", "build.sh"), ("files ending in _old.pdf", "report_old.pdf"), ("a.txt and b.tmp", "b.tmp")],
)
def test_find_files_takes_the_same_words(home, name, found):
    text = fill(home).call("find_files", name=name, folder="Inbox").text
    assert found in text
    assert "main.py" not in text


def test_find_files_takes_a_description_within_its_folder_only(home):
    plugin = offering(fill(home).path / "Inbox/scan 2024.pdf")
    assert "scan 2024.pdf" in home.call("find_files", name="the lease", folder="Inbox", plugin=plugin).text
    assert "scan 2024.pdf" not in home.call("find_files", name="the lease", folder="Bills", plugin=plugin).text


@pytest.mark.parametrize(("tool", "args"), [("move", {"source": "d/*", "target": "e"}), ("trash", {"path": "d/*"})])
def test_a_secret_stays_and_is_named_while_the_rest_of_its_group_goes(home, tool, args):
    home.write("d/id_rsa")
    home.write("d/a.txt")
    result = home.call(tool, approve=True, **args)
    assert os.listdir(home.path / "d") == ["id_rsa"]
    assert "as secrets:\n~/d/id_rsa" in result.detail


def test_the_zip_is_the_one_that_was_just_made(home):
    home.write("Site/a.txt")
    home.write("Inbox/other.zip")
    (home.path / "Backups").mkdir()
    calls = Call("archive", {"source": "Site"}), Call("move", {"source": "the zip", "target": "Backups"})
    for event in home.agent(*calls, rules_off=["archive-was-asked"]).run("zip Site, then move the zip to Backups"):
        if isinstance(event, Approval):
            event.grant()
    assert os.listdir(home.path / "Backups") == ["Site.zip"]


@pytest.mark.parametrize(("other", "is_copied"), [("the same", True), ("another", False)])
def test_a_copy_does_not_ask_which_of_two_identical_files(home, other, is_copied):
    home.write("Documents/keys.txt", "the same")
    home.write("Desktop/keys.txt", other)
    assert home.call("copy", source="keys.txt", target="~/Backup/").ok == is_copied


def test_the_old_ones_are_all_of_them_where_none_is_recent(home):
    for name in ("gas_invoice.pdf", "water_invoice.pdf"):
        os.utime(home.write(f"Bills/{name}"), (time.time() - 90 * 86400,) * 2)
    found = select("the old invoices", home.agent().session.context())
    assert (len(found.paths), found.guessed) == (2, True)


def test_how_files_lie_in_their_place_does_not_count(context):
    assert len(select("the invoices sitting around in Bills", context).paths) == 2


def test_one_copy_of_a_described_file_is_kept(home):
    for name in ("seed list.txt", "seed list (1).txt", "seed list (2).txt"):
        home.write(f"Downloads/{name}", "beans")
    home.agent(Call("trash", {"path": "seed"}), "").ask(
        "I have the seed thing thrice. Keep one, bin the rest", approve=True
    )
    assert os.listdir(home.path / "Downloads") == ["seed list.txt"]
