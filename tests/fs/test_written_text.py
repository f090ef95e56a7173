"""Raw text never goes into a structured file, and text that DMA composed is shown."""

import pytest

from dma_core import Call

CALENDAR = "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:A long\r\n  title\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
STRUCTURED = {
    "a.ics": CALENDAR,
    "a.vcf": "BEGIN:VCARD\nFN:Ana\nitem1.TEL;TYPE=cell:12\nEND:VCARD\n",
    "a.json": '{"title": 1}\n',
    "a.jsonl": '{"title": 1}\n',
    "a.toml": "title = 1\n",
    "a.XML": "<title/>\n",
    "a.csv": "title;price\nfigs;1,50\n",
    "a.desktop": "[Desktop Entry]\ntitle=1\n",
}


@pytest.mark.parametrize("name", STRUCTURED)
@pytest.mark.parametrize("text", ["dentist", "dentist at 3"])
def test_raw_text_is_not_added_to_a_structured_file(home, name, text):
    file = home.write(name, STRUCTURED[name])
    assert "would not be a valid" in home.call("append_file", path=name, content=text, approve=True).text
    assert file.read_bytes() == STRUCTURED[name].encode()


@pytest.mark.parametrize("tool", ["write_file", "append_file"])
def test_a_new_structured_file_must_be_of_its_format(home, tool):
    assert not home.call(tool, path="new.ics", content="dentist: 5 Jan").ok
    assert not (home.path / "new.ics").exists()
    assert home.call(tool, path="new.ics", content=CALENDAR).ok


def test_an_edit_may_change_a_value_and_not_the_structure(home):
    file = home.write("a.json", '{"volume": 3}')
    assert not home.call("edit_file", path="a.json", old="3", new="very loud").ok
    assert home.call("edit_file", path="a.json", old="3", new="7").ok
    assert file.read_text() == '{"volume": 7}'


def test_a_row_in_the_files_format_is_added(home):
    file = home.write("a.csv", STRUCTURED["a.csv"])
    assert home.call("append_file", path="a.csv", content="rye;2").ok
    assert file.read_text().endswith("rye;2\n")


def test_a_file_that_was_not_of_its_format_before_can_still_be_edited(home):
    home.write("a.json", '// comment\n{"volume": 3}')
    assert home.call("edit_file", path="a.json", old="3", new="7").ok


@pytest.mark.parametrize(
    ("line", "tool", "text", "shown"),
    [
        ("write a backup script a.txt", "write_file", "#!/bin/sh\nrsync -n a b", ["+ #!/bin/sh", "+ rsync -n a b"]),
        ("write Call Ana, buy figs to a.txt", "write_file", "- call Ana\n- buy figs\n", []),
        ("add a motto to a.txt", "append_file", "Go on", []),
        ("add a motto to a.txt", "append_file", "Go on " * 20 + "always", ["+ " + "Go on " * 20 + "always"]),
        ("write a bell to a.txt", "write_file", "ring\x1b[2J\x07", ["+ ring\ufffd"]),
    ],
)
def test_text_is_shown_unless_the_user_typed_it_or_the_receipt_has_it(home, line, tool, text, shown):
    home.write("a.txt")
    answer = home.agent(Call(tool, {"path": "a.txt", "content": text})).ask(line).answer
    assert answer.split("\n")[1:] == shown


def test_an_ini_file_needs_no_section(home):
    assert home.call("write_file", path="a.ini", content="interval=43").ok
    assert not home.call("append_file", path="a.ini", content="call the plumber").ok


@pytest.mark.parametrize(
    ("typed", "written", "kept"),
    [("cranberries", "craberries", "cranberries"), ("rasberries", "raspberries", "raspberries")],
)
def test_a_replacement_that_lost_a_letter_is_written_as_typed(home, typed, written, kept):
    path = home.write("jam.txt", "plums\n")
    home.agent(Call("edit_file", {"path": "jam.txt", "old": "plums", "new": written}), "").ask(
        f"in jam.txt swap plums for {typed}", approve=True
    )
    assert path.read_text() == f"{kept}\n"


@pytest.mark.parametrize(("written", "kept"), [("Total: 1743", "Total: 1744"), ("Total: 2000", "Total: 2000")])
def test_a_figure_with_one_wrong_digit_is_written_as_it_was_found(home, written, kept):
    steps = Call("calculate", {"expression": "872 * 2"}), Call("write_file", {"path": "sum.txt", "content": written})
    home.agent(*steps, "").ask("work out 872 times 2 and save it as sum.txt")
    assert (home.path / "sum.txt").read_text().strip() == kept


def test_a_unit_is_not_doubled(home):
    path = home.write("parts.txt", "6mm bolts\n")
    home.call("edit_file", path="parts.txt", old="6", new="8mm")
    assert path.read_text() == "8mm bolts\n"
