"""Sources and targets that are only described, and values that must find their place in a file."""

from datetime import date, timedelta

import pytest

from dma_core import Call

FILES = (
    "Downloads/invoice_9.pdf",
    "Downloads/IMG_1.jpg",
    "Downloads/IMG_2.jpg",
    "Downloads/a.deb",
    "Downloads/b.deb",
    "Work/Accounts/invoice_1.pdf",
    "Work/Accounts/invoice_2.pdf",
    "Work/Tax papers/lease.pdf",
    "Pictures/Lisbon in May/P1.jpg",
    "Pictures/Lisbon in May/P2.jpg",
    "code/blog/site.conf",
    "code/shop/site.conf",
)


@pytest.fixture(autouse=True)
def files(home):
    for name in FILES:
        home.write(name, "depth 3\n")


def names_in(home, folder):
    return sorted(path.name for path in (home.path / folder).iterdir())


@pytest.mark.parametrize(
    ("target", "folder"),
    [
        ("with the other invoices", "Work/Accounts"),
        ("next to the lease", "Work/Tax papers"),
        ("the same folder as lease.pdf", "Work/Tax papers"),
        ("my tax folder", "Work/Tax papers"),
        ("my Unpaid folder", "Unpaid"),
        ("one level up", "."),
    ],
)
def test_a_described_target_is_a_folder_and_is_shown_first(home, target, folder):
    agent = home.agent(*[Call("move", {"source": "invoice_9.pdf", "target": target})] * 2)
    assert agent.ask(f"move invoice_9.pdf {target}").steps[0].result.cause == "declined"
    agent.ask(f"move invoice_9.pdf {target}", approve=True)
    assert "invoice_9.pdf" in names_in(home, folder)


def test_other_files_in_several_folders_are_a_choice_and_in_none_an_error(home):
    home.write("Old/invoice_0.pdf")
    assert len(home.call("move", source="invoice_9.pdf", target="with the invoices", approve=True).choices) == 2
    assert "cannot tell which folder" in home.call("move", source="a.deb", target="with the yachts", approve=True).text
    assert len(names_in(home, "Downloads")) == 5


def test_a_move_to_the_trash_makes_no_folder_unless_the_user_has_one_of_that_name(home):
    assert home.call("move", source="a.deb", target="the bin", approve=True).text.endswith("a.deb to the trash.")
    home.write("Work/trash/note")
    home.call("move", source="b.deb", target="trash", approve=True)
    assert names_in(home, "Work/trash") == ["b.deb", "note"]


@pytest.mark.parametrize("name", ["bin", "My Japan Folder", "with love", "Where we live"])
def test_a_new_name_is_not_taken_for_a_place(home, name):
    home.call("move", source="~/code/blog", target=name, approve=True)
    assert set(names_in(home, "code")) == {name, "shop"}


def test_each_file_goes_above_its_own_folder(home):
    home.call("move", source="Work/Tax papers/lease.pdf\ncode/blog/site.conf", target="one level up", approve=True)
    assert (home.path / "Work/lease.pdf").exists()
    assert (home.path / "code/site.conf").exists()


def test_a_copy_beside_its_file_gets_a_free_name(home):
    for target in ("copy", "next to it"):
        home.agent(Call("copy", {"source": "lease.pdf", "target": target})).ask("make a copy of lease.pdf")
    assert names_in(home, "Work/Tax papers") == ["lease (copy 2).pdf", "lease (copy).pdf", "lease.pdf"]


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("the Lisbon photos", ["P1.jpg", "P2.jpg"]),
        ("the party photos in Downloads", ["IMG_1.jpg", "IMG_2.jpg"]),
        ("the two stale installers in Downloads", ["a.deb", "b.deb"]),
        ("both installers", ["a.deb", "b.deb"]),
        ("the blog's site.conf", ["site.conf"]),
    ],
)
def test_a_source_is_found_by_its_folder_type_or_count(home, source, names):
    home.call("move", source=source, target="Out/", approve=True)
    assert names_in(home, "Out") == names
    assert home.approvals


@pytest.mark.parametrize(
    "path",
    [
        "the blurry photos in Downloads",
        "the two blurry photos in Downloads",
        "the blurry photos in Downloads\nDownloads/a.deb",
        "the three stale installers in Downloads",
        "the wiki's site.conf",
    ],
)
def test_words_that_fit_no_file_trash_nothing(home, path):
    assert not home.call("trash", path=path, approve=True).ok
    assert all((home.path / name).exists() for name in FILES)


@pytest.mark.parametrize("new", ["depth 8", "depth=8"])
def test_a_setting_gets_its_value_in_the_file_of_the_folder_that_was_said(home, new):
    call = Call("edit_file", {"path": "the shop's site.conf", "old": "depth", "new": new})
    home.agent(call).ask("set depth 8 in the shop's site.conf", approve=True)
    texts = [(home.path / "code" / name / "site.conf").read_text() for name in ("blog", "shop")]
    assert texts == ["depth 3\n", "depth 8\n"]


def test_the_biggest_file_is_named_alone_and_a_size_may_be_in_words(home):
    home.write("Downloads/deep/film.mkv", "x" * 2000)
    done = home.agent(Call("list_folder", {"path": "Downloads", "sort": "size"})).ask("the biggest file in Downloads?")
    assert [path.name for path in done.steps[0].result.listed] == ["film.mkv"]
    large = home.call("find_files", name="*", folder="Downloads", larger="a kilobyte")
    assert [path.name for path in large.listed] == ["film.mkv"]


@pytest.mark.parametrize(
    ("table", "text", "row"),
    [
        ("date,km,minutes\n2020-01-05,5,31\n", "58 min, 12 km", "{today},12,58"),
        ("date,km,minutes\n2020-01-05,5,31\n", "12 km in 58 minutes yesterday", "{yesterday},12,58"),
        ("Day;Item;Cost\n25.01.2020;tea;€3\n", "€1200 for the sofa", "{today:%d.%m.%Y};the sofa;€1200"),
        ("date,what,amount\n01/25/2020,tea,3\n", "14.50 parking", "{today:%m/%d/%Y},parking,14.50"),
        ("date,what,amount\n2020-01-05,tea,3\n", "refund -£1,020", "{today},refund,-1020"),
        ("Tag;litres;cost\n25.01.2020;9,5;14,00\n", "38,250 litres, €55,20", "{today:%d.%m.%Y};38,250;55,20"),
        ("date,km,minutes\n2020-01-05,5,31\n", "2020-01-06,7,40", "2020-01-06,7,40"),
        ("date,what,debit,credit\n2020-01-05,pay,,9\n", "2020-02-03,rent,500", "2020-02-03,rent,500"),
    ],
)
def test_words_become_a_row_of_a_table(home, table, text, row):
    path = home.write("log.csv", table)
    home.call("append_file", path="log.csv", content=text, approve=True)
    assert path.read_text() == table + row.format(today=date.today(), yesterday=date.today() - timedelta(1)) + "\n"


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("date,km,minutes\n2020-01-05,5,31\n", "12"),
        ("date,km,minutes\n2020-01-05,5,31\n", "12 miles in 2 hours"),
        ("date,what,debit,credit\n2020-01-04,tea,3,\n2020-01-05,pay,,9\n", "rent 500"),
        ("date,what,amount\n5 Jan 2020,tea,3\n", "coffee 4"),
        ("name,phone,city\nAl,5550100,Ayr\n", "Bo 555-0123"),
    ],
)
def test_a_figure_with_no_sure_column_is_not_guessed(home, table, text):
    path = home.write("log.csv", table)
    assert "each row needs" in home.call("append_file", path="log.csv", content=text, approve=True).text
    assert path.read_text() == table


def test_a_new_name_that_the_model_miscopied_is_the_typed_one(home):
    home.agent(Call("move", {"source": "lease.pdf", "target": "f flat-lease"})).ask("rename lease.pdf to flat-lease")
    assert names_in(home, "Work/Tax papers") == ["flat-lease.pdf"]
    home.writer.replies = ["Thank you."]
    asked = "write a thank you as thanks.txt"
    home.agent(Call("compose_file", {"kind": "draft", "task": asked, "path": "things.txt"})).ask(asked)
    assert (home.path / "thanks.txt").exists()


def test_what_was_just_undone_is_not_done_again(home):
    move = Call("move", {"source": "a.deb", "target": "Work"})
    agent = home.agent(move)
    agent.ask("move a.deb to Work")
    agent.model.replies = [Call("undo", {}), move]
    assert [step.call.tool for step in agent.ask("undo that", approve=True).steps] == ["undo"]
    assert "a.deb" in names_in(home, "Downloads")


def test_a_file_that_goes_into_a_folder_keeps_its_name(home):
    home.agent(Call("move", {"source": "invoice_9.pdf", "target": "~/Work/invoice_8.pdf"})).ask(
        "put invoice_9.pdf in Work"
    )
    assert "invoice_9.pdf" in names_in(home, "Work")
