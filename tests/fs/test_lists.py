"""What the tools do to a list, with the calls given."""

import os
from datetime import date
from pathlib import PurePath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dma_core import Call
from dma_tools_fs.lists.arranging import in_order
from dma_tools_fs.lists.parsing import parse

TODAY = date.today().isoformat()
SECTIONS = "# Kit\n\n## Kitchen\n- stove\n- mugs\n\n## Sleeping\n- tent\n"


@pytest.fixture
def changed(home):
    """Give a file's text after a call that must ask nothing, and that undo must revert."""

    def run(name, text, tool, **args):
        file = home.write(name, text)
        result = home.call(tool, path=name, **args)
        assert result.ok, result.text
        after = file.read_bytes().decode()
        if after != text:
            assert home.call("undo").ok
            assert file.read_bytes().decode() == text
        return after

    return run


@pytest.mark.parametrize(
    ("name", "text", "after"),
    [
        ("shopping.txt", "figs\nrye", "figs\nrye\njam\n"),
        ("shopping.txt", "figs\nrye\n\n\n", "figs\nrye\njam\n\n\n"),
        ("a.txt", "- figs\n- rye\n", "- figs\n- rye\n- jam\n"),
        ("a.txt", "-figs\n-rye\n", "-figs\n-rye\n-jam\n"),
        ("a.md", "  *   figs\r\n", "  *   figs\r\n  *   jam\r\n"),
        ("a.txt", "• figs\n\n• rye\n", "• figs\n\n• rye\n\n• jam\n"),
        ("a.txt", "1) figs\n2) rye\n", "1) figs\n2) rye\n3) jam\n"),
        ("a.txt", "08. figs\n09. rye\n", "08. figs\n09. rye\n10. jam\n"),
        ("a.md", "1. figs\n1. rye\n", "1. figs\n1. rye\n1. jam\n"),
        ("a.md", "- [x] figs\n", "- [x] figs\n- [ ] jam\n"),
        ("a.md", "- [ ] figs\n- [ ] \n", "- [ ] figs\n- [ ] jam\n"),
        ("a.md", "- [ ] figs\nrye\n", "- [ ] figs\nrye\n- [ ] jam\n"),
        ("a.txt", "[] figs\n[x] rye\n", "[] figs\n[x] rye\n[] jam\n"),
        ("a.txt", "☑ figs\n", "☑ figs\n☐ jam\n"),
        ("a.md", "- figs\n- ~~rye~~\n", "- figs\n- ~~rye~~\n- jam\n"),
        ("todo.txt", "(A) figs +shop\nx 2030-01-02 rye\n", "(A) figs +shop\nx 2030-01-02 rye\njam\n"),
        ("todo.txt", "(A) 2030-01-01 figs\n", f"(A) 2030-01-01 figs\n{TODAY} jam\n"),
        ("a.org", "* Shop\n** DONE figs\nCLOSED: [2030]\n", "* Shop\n** DONE figs\nCLOSED: [2030]\n** TODO jam\n"),
        ("a.org", "#+TITLE: A\n* Shop\n- [X] figs\n", "#+TITLE: A\n* Shop\n- [X] figs\n- [ ] jam\n"),
        ("a.md", "- figs\n  - dried\n", "- figs\n  - dried\n- jam\n"),
        ("a.md", "- [ ] figs\n\n## Done\n- [x] rye\n", "- [ ] figs\n- [ ] jam\n\n## Done\n- [x] rye\n"),
        ("a.md", "## Misc\n- figs\n## Tins\n- peas\n", "## Misc\n- figs\n- jam\n## Tins\n- peas\n"),
        ("shopping.md", "- figs\n\nThe shop shuts at six.\n", "- figs\n- jam\n\nThe shop shuts at six.\n"),
        ("shopping.md", "---\ntags:\n- home\n---\n* figs\n", "---\ntags:\n- home\n---\n* figs\n* jam\n"),
        ("shopping.md", "# Shopping\n", "# Shopping\n- jam\n"),
        ("shopping.txt", "figs, rye\n", "figs, rye, jam\n"),
        ("a.txt", "Buy: figs, oil and rye.\n", "Buy: figs, oil, rye and jam.\n"),
        ("a.txt", "figs;oil;rye", "figs;oil;rye;jam\n"),
        ("a.txt", "Dear Al, thanks for the figs.\n", "Dear Al, thanks for the figs.\njam\n"),
        ("a.conf", "- figs\n- rye\n", "- figs\n- rye\njam\n"),
        ("a.md", "```\n- figs\n- rye\n```\n", "```\n- figs\n- rye\n```\njam\n"),
        ("readings.txt", "jam\njam\n", "jam\njam\njam\n"),
    ],
)
def test_an_item_is_added_in_the_lists_own_style(changed, name, text, after):
    assert changed(name, text, "append_file", content="jam") == after


@pytest.mark.parametrize(
    ("content", "added"),
    [
        ("jam\noil", "2. jam\n3. oil\n"),
        ("- jam\n\n- oil", "2. jam\n3. oil\n"),
        ("jam, olive oil and 1,5 l milk", "2. jam\n3. olive oil\n4. 1,5 l milk\n"),
        ("salt and vinegar crisps", "2. salt and vinegar crisps\n"),
        ("milk, the blue one", "2. milk, the blue one\n"),
        ("Eat, Pray, Love", "2. Eat, Pray, Love\n"),
        ("Dried figs\njam", "2. jam\n"),
        ("dried figs", ""),
        ("jam\n   - plum", "2. jam\n   - plum\n"),
    ],
)
def test_several_items_are_added_and_none_twice(changed, content, added):
    assert changed("shopping.txt", "1. dried figs\n", "append_file", content=content) == f"1. dried figs\n{added}"


@pytest.mark.parametrize(
    ("text", "where", "after"),
    [
        (SECTIONS, "under kitchen", SECTIONS.replace("mugs\n", "mugs\n- pan\n")),
        (SECTIONS, "the top", SECTIONS.replace("- stove", "- pan\n- stove")),
        (SECTIONS, "after the stove", SECTIONS.replace("- mugs", "- pan\n- mugs")),
        (SECTIONS, "in the spares section", f"{SECTIONS}\n## Spares\n- pan\n"),
        ("Pots:\nwok\n\nBeds:\nmat\n", "pots", "Pots:\nwok\npan\n\nBeds:\nmat\n"),
        ("POTS\nwok\n\nBEDS\nmat\n", "pot", "POTS\nwok\npan\n\nBEDS\nmat\n"),
        ("Pots\n- wok\nBeds\n- mat\n", "pots", "Pots\n- wok\n- pan\nBeds\n- mat\n"),
        ("Pots\n----\n\nBeds\n----\n* mat\n", "pots", "Pots\n----\n* pan\n\nBeds\n----\n* mat\n"),
        ("Pots\nwok\nlid\n\nBeds\nmat\n", "pots", "Pots\nwok\nlid\npan\n\nBeds\nmat\n"),
        ("- Pots\n\t- wok\n- Beds\n", "pots", "- Pots\n\t- wok\n\t- pan\n- Beds\n"),
        ("- Pots\n- Beds\n", "pots", "- Pots\n  - pan\n- Beds\n"),
        ("Pots: wok, lid\nBeds: mat\n", "pots", "Pots: wok, lid, pan\nBeds: mat\n"),
        ("# Pots\n1. wok\n# Beds\n2. mat\n", "pots", "# Pots\n1. wok\n2. pan\n# Beds\n3. mat\n"),
        ("# Pots\n1. wok\n# Beds\n1. mat\n", "pots", "# Pots\n1. wok\n2. pan\n# Beds\n1. mat\n"),
        ("1. wok\n2. mat\n", "top", "1. pan\n2. wok\n3. mat\n"),
    ],
)
def test_an_item_is_added_at_the_place_that_is_given(changed, text, where, after):
    assert changed("packing.md", text, "append_file", content="pan", where=where) == after


@pytest.mark.parametrize(
    ("text", "old", "after"),
    [
        ("2 tins of tomatoes\nrye\n", "tomato", "rye\n"),
        ("milk\noat milk\n", "the milk", "oat milk\n"),
        ("broccoli\nrye", "brocoli", "rye"),
        ("figs\nrye", "rye", "figs"),
        ("1. figs\n2. rye\n3. jam\n", "figs", "1. rye\n2. jam\n"),
        ("3. May fair\n17. May dance\n24. May walk\n", "fair", "17. May dance\n24. May walk\n"),
        ("figs\nrye\njam\n", "figs and jam", "rye\n"),
        ("fish and chips\nfish\n", "fish and chips", "fish\n"),
        ("figs\nrye\njam\n", "the second one", "figs\njam\n"),
        ("figs\nrye\njam\n", "the last item", "figs\nrye\n"),
        ("- figs\n  ripe ones\n  - dried\n- rye\n", "figs", "- rye\n"),
        ("- figs\n\n- rye\n\n- jam\n", "rye", "- figs\n\n- jam\n"),
        ("figs, rye and jam\n", "jam", "figs and rye\n"),
        ("figs, rye, jam", "figs", "rye, jam"),
        ("- [x] figs\n- [ ] rye\n", "finished", "- [ ] rye\n"),
        ("figs\nrye\nFigs\n", "duplicates", "figs\nrye\n"),
    ],
)
def test_an_item_is_removed_by_its_words(changed, text, old, after):
    assert changed("shopping.txt", text, "edit_file", old=old, new="") == after


@pytest.mark.parametrize(
    ("text", "old", "new", "after"),
    [
        ("- milk\n- oat milk\n", "milk", "cream", "- cream\n- oat milk\n"),
        ("- [x] 2 l milk\n", "milk", "cream", "- [x] 2 l cream\n"),
        ("1 l milk\n", "milk", "2 l milk", "2 l milk\n"),
        ("white rice\n", "rice", "organic white rice", "organic white rice\n"),
        ("1. Tomatoes\n", "the tomato", "leeks", "1. leeks\n"),
        ("- [ ] Oil the gate\n", "[ ] gate", "[x] gate", "- [x] Oil the gate\n"),
        ("[x] Oil the gate\n", "gate", "- [ ] gate", "[ ] Oil the gate\n"),
        ("- figs\n- rye\n", "figs", "dates\nplums", "- dates\n- plums\n- rye\n"),
        ("# Shoping\n- figs\n", "Shoping", "Shopping", "# Shopping\n- figs\n"),
    ],
)
def test_an_item_is_changed_and_keeps_its_bullet(changed, text, old, new, after):
    assert changed("shopping.txt", text, "edit_file", old=old, new=new) == after


def test_words_are_taken_out_of_a_sentence_and_the_sentence_stays(changed):
    text = "DRAFT terms for the hall.\nKeys are with Al.\n"
    assert changed("terms.txt", text, "edit_file", old="DRAFT ", new="") == text.removeprefix("DRAFT ")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.md", "- [ ] Oil gate\n", "- [x] Oil gate\n"),
        ("a.md", "1. [ ] Oil gate\n2. [X] rye\n", "1. [X] Oil gate\n2. [X] rye\n"),
        ("a.txt", "☐ Oil gate\n☒ rye\n", "☒ Oil gate\n☒ rye\n"),
        ("a.md", "-\xa0[ ]\xa0Oil\xa0gate\n", "-\xa0[x]\xa0Oil\xa0gate\n"),
        ("a.txt", "( ) Oil gate\n", "(x) Oil gate\n"),
        ("a.txt", "Oil gate\nrye ✓\n", "Oil gate ✓\nrye ✓\n"),
        ("a.txt", "Oil gate\nrye (done)\n", "Oil gate (done)\nrye (done)\n"),
        ("a.md", "- Oil gate\n- ~~rye~~\n", "- ~~Oil gate~~\n- ~~rye~~\n"),
        ("a.org", "* TODO Oil gate :yard:\n", "* DONE Oil gate :yard:\n"),
        ("a.org", "- [ ] Oil gate\n", "- [X] Oil gate\n"),
        ("todo.txt", "Oil gate\nx rye\n", "x Oil gate\nx rye\n"),
        ("todo.txt", "Oil gate @yard\n", f"x {TODAY} Oil gate @yard\n"),
        ("todo.txt", "(B) 2030-01-01 Oil gate\n", f"x {TODAY} 2030-01-01 Oil gate pri:B\n"),
    ],
)
def test_an_item_is_ticked_and_unticked_as_the_list_does_it(changed, name, before, after):
    assert changed(name, before, "edit_file", action="tick", old="oiling the gate", new="") == after
    assert changed(name, after, "edit_file", action="untick", old="gate", new="") == before


def test_a_list_with_no_way_to_tick_loses_the_item_and_says_so(home):
    file = home.write("shopping.txt", "figs\nrye\n")
    assert "no boxes to tick" in home.call("edit_file", path="shopping.txt", action="tick", old="rye", new="").text
    assert not home.call("edit_file", path="shopping.txt", action="untick", old="figs", new="").ok
    assert file.read_text() == "figs\n"


@pytest.mark.parametrize(
    ("action", "text", "after"),
    [
        ("clear_finished", "1. [x] a\n2. [ ] b\n3. [X] c\n", "1. [ ] b\n"),
        ("clear_finished", "- [x] a\n  - [ ] b\n  - [x] c\n", "- [x] a\n  - [ ] b\n"),
        ("clear_finished", "x 2030-01-02 a\nx-ray\n(A) b\n", "x-ray\n(A) b\n"),
        ("clear_finished", "- a\n## Done\n- b\n", "- a\n## Done\n"),
        ("drop_doubles", "Al\nBo\nal \nC\nC++\n", "Al\nBo\nC\nC++\n"),
        ("drop_doubles", "- [x] a\n- [ ] a\n", "- [ ] a\n"),
        ("drop_doubles", "# Al\n- hat\n# Bo\n- hat\n- hat\n", "# Al\n- hat\n# Bo\n- hat\n"),
        ("sort", "Shopping list\nrye\nÉclairs\ndates", "Shopping list\ndates\nÉclairs\nrye"),
        ("sort", "1. room 10\n2. room 9\n", "1. room 9\n2. room 10\n"),
        ("sort", "- [ ] b\n- [x] a\n", "- [x] a\n- [ ] b\n"),
        ("sort", "# Z\n- b\n  - y\n  - x\n- a\n\n# A\n- d\n- c\n", "# Z\n- a\n- b\n  - x\n  - y\n\n# A\n- c\n- d\n"),
        ("sort", "rye, figs and jam\r\n", "figs, jam and rye\r\n"),
        ("sort", "c\nb\n\na\n", "b\nc\n\na\n"),
        ("sort_backwards", "- a\n\n- b\n", "- b\n\n- a\n"),
    ],
)
def test_a_whole_list_is_thinned_out_or_sorted(changed, action, text, after):
    assert changed("list.txt", text, "edit_file", old="", new="", action=action) == after


def test_an_item_moves_to_another_heading_or_list_in_the_style_of_that(home, changed):
    after = changed("packing.md", SECTIONS, "edit_file", action="move", old="mugs", new="sleeping")
    assert after == SECTIONS.replace("- mugs\n", "") + "- mugs\n"
    other = home.write("groceries.txt", "1. rye\n")
    home.call("edit_file", path="packing list", action="move", old="mugs", new="the shopping list")
    assert (other.read_text(), "mugs" in (home.path / "packing.md").read_text()) == ("1. rye\n2. mugs\n", False)
    home.call("undo")
    assert (other.read_text(), (home.path / "packing.md").read_text()) == ("1. rye\n", SECTIONS)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_a_list_keeps_its_encoding_and_line_ends(home, encoding, newline):
    file = home.write("todo.md", f"- [ ] thé à la crème{newline}- [ ] café brûlé{newline}".encode(encoding))
    home.call("append_file", path="todo", content="éclair")
    home.call("edit_file", path="todo", action="tick", old="creme", new="")
    home.call("edit_file", path="todo", old="", new="", action="sort")
    text = "- [ ] café brûlé\n- [ ] éclair\n- [x] thé à la crème\n"
    assert file.read_bytes() == text.replace("\n", newline).encode(encoding)


def test_a_character_that_the_encoding_lacks_changes_nothing(home):
    file = home.write("todo.md", "- [ ] thé à la crème\n".encode("cp1252"))
    assert "save the file as UTF-8" in home.call("append_file", path="todo", content="日").text
    assert file.read_bytes() == "- [ ] thé à la crème\n".encode("cp1252")


def test_the_changed_lines_are_shown(home):
    home.write("todo.md", "## Yard\n1. [x] Mow\n2. [ ] Oil gate\n## Flat\n1. [x] Dust\n")
    calls = [
        (
            "append_file",
            {"content": "Rake", "where": "yard"},
            'Added "Rake" to ~/todo.md, under Yard.',
            "+ 3. [ ] Rake",
        ),
        ("edit_file", {"action": "tick", "old": "gate"}, 'Ticked off "Oil gate" in ~/todo.md.', "+ 2. [x] Oil gate"),
        (
            "edit_file",
            {"old": "mow, sweep", "new": ""},
            'Removed "Mow" from ~/todo.md. "sweep" is not in it.',
            "- 1. [x] Mow",
        ),
        (
            "edit_file",
            {"action": "clear_finished"},
            "Removed 2 finished items from ~/todo.md.",
            "- 1. [x] Oil gate\n- 1. [x] Dust",
        ),
        ("edit_file", {"action": "clear_finished"}, "~/todo.md has no finished items, so nothing was changed.", ""),
    ]
    for tool, args, receipt, lines in calls:
        result = home.call(tool, path="the todo", **({"old": "", "new": ""} if "action" in args else {}) | args)
        assert (result.text, result.detail) == (receipt, lines)


@pytest.mark.parametrize(
    ("text", "new", "pick", "after"),
    [
        ("oat milk\nsoy milk\n", "", "2", "oat milk\n"),
        ("oat milk\nsoy milk\n", "cream", "1", "oat cream\nsoy milk\n"),
        ("# Al\n- milk\n# Bo\n- milk\n", "", "2", "# Al\n- milk\n# Bo\n"),
    ],
)
def test_items_that_fit_equally_are_numbered(home, text, new, pick, after):
    file = home.write("shopping.txt", text)
    agent = home.agent(Call("edit_file", {"path": "shopping.txt", "old": "milk", "new": new}))
    assert len(agent.ask(f"remove milk from shopping.txt {new}", approve=True).choices) == 2
    assert file.read_text() == text
    agent.ask(pick)
    assert file.read_text() == after


@pytest.mark.parametrize(
    ("args", "says"),
    [
        ({"old": "batter"}, 'The nearest line is "butter"'),
        ({"old": "number 9"}, "is not in"),
        ({"old": "rye flour"}, "needs your approval"),
        ({"action": "tick"}, "Say which item"),
        ({"action": "empty"}, "That is all of the list"),
        ({"action": "move", "old": "butter"}, "Say where"),
        ({"action": "move", "old": "butter", "new": "my wine list"}, "There is no list"),
        ({"action": "sort", "path": "run.py"}, "is no list"),
        ({"action": "sort", "path": "letter.txt"}, "does not look like a list"),
        ({"action": "sort", "path": "my wine list"}, "was not found"),
    ],
)
def test_what_is_doubtful_changes_nothing_unasked(home, args, says):
    texts = {"shopping.txt": "rye bread\nbutter\n", "run.py": "b\na\n", "letter.txt": "Dear Al,\nAll is well.\n"}
    files = {home.write(name, text): text for name, text in texts.items()}
    assert says in home.call("edit_file", **{"path": "shopping.txt", "old": "", "new": ""} | args).text
    assert all(file.read_text() == text for file, text in files.items())


@pytest.mark.parametrize(
    ("description", "names"),
    [
        ("my shopping list", ["Lists/groceries.txt", "Lists/todo.txt", "christmas shopping.txt"]),
        ("my shopping list", ["shopping.md", "groceries.txt", "shopping 2029.md"]),
        ("the list for shopping", ["ShoppingList.txt", "playlist.txt"]),
        ("grocries list", ["Notes/groceries"]),
        ("my list of things to do", ["Desktop/To-Do.md", "books to read.txt"]),
        ("the todo", ["Notes/tasks.org", "code/app/TODO.md", "code/app/Makefile"]),
        ("my work to-do list", ["Work/todo.txt", "Home/todo.txt"]),
        ("reading list", ["books to read.txt", "meter readings 2030 gas water.txt"]),
        ("the guest list", ["party guests.txt", "guests.pdf"]),
        ("watchlist", ["films.txt"]),
        ("the list", ["seed_list.txt", "letter.txt"]),
    ],
)
def test_the_list_that_fits_a_description_is_changed_unasked(home, description, names):
    meant, *others = [home.write(name, "- figs\n- rye\n") for name in names]
    assert home.call("append_file", path=description, content="twine").ok
    assert [file.read_text().count("twine") for file in (meant, *others)] == [1] + [0] * len(others)


def test_a_list_is_found_by_its_title_also_for_a_read(home):
    home.write("Notes/2030-01.md", "# Shopping\n- figs\n- rye\n")
    assert "figs" in home.call("read_file", path="my grocery list").text


def test_lists_that_fit_equally_are_numbered_unless_the_item_tells(home):
    files = [home.write(f"{name}.txt", f"{item}\n") for name, item in (("shopping", "figs"), ("packing", "tent"))]
    assert len(home.call("append_file", path="the list", content="twine", approve=True).choices) == 2
    assert "packing" in home.call("edit_file", path="the list", old="tent", new="tarp").text
    assert "packing" in home.call("append_file", path="the list", content="twine").text
    os.utime(files[1], (0, 0))
    assert "shopping" in home.call("append_file", path="the list", content="brown rice").text


@pytest.mark.parametrize("description", ["list", "the list", "my wine list", "groceries"])
def test_no_file_is_made_for_a_description(home, description):
    result = home.call("append_file", path=description, content="figs", approve=True)
    assert result.choices[-1].label.startswith("Create a new file")
    assert not [path for path in home.path.iterdir() if path.is_file()]


PARTS = ["- ", "* ", "1. ", "2) ", "[ ] ", "[x] ", "# ", "x ", "(A) ", "TODO ", "  ", "\t", "a", "B c", ", ", " and "]
TEXTS = st.lists(st.sampled_from([*PARTS, ":", ";", "~~", "---", "```", "✓", "\n", "\n", "\n", "\r\n"]), max_size=25)


@settings(max_examples=300)
@given(TEXTS.map("".join), st.sampled_from(["list.md", "list.org", "todo.txt"]))
def test_any_text_is_written_back_as_it_was_and_sorting_loses_no_line(text, name):
    outline = parse(f"{text}z\n", PurePath(name))
    assert outline.renumbered().text() == f"{text}z\n"
    assert sorted(map(str, in_order(outline, backwards=False).lines)) == sorted(map(str, outline.lines))


@pytest.mark.parametrize(
    ("name", "text", "old", "to", "after"),
    [
        ("todo.txt", "(A) figs\n(B) 2030-01-01 rye\n", "rye", "top", "(B) 2030-01-01 rye\n(A) figs\n"),
        ("todo.txt", "(A) figs\nx 2030-01-02 rye\n", "rye", "top", "x 2030-01-02 rye\n(A) figs\n"),
        ("a.md", "# A\n- [-] mow\n# B\n- [ ] dig\n", "mow", "B", "# A\n# B\n- [ ] dig\n- [-] mow\n"),
        (
            "a.md",
            "# A\n- [ ] mow\n  if dry\n  - rake\n# B\n- [ ] dig\n",
            "mow",
            "B",
            "# A\n# B\n- [ ] dig\n- [ ] mow\n  if dry\n  - rake\n",
        ),
        ("a.md", "- shed\n  - mow\n    - rake\n- dig\n", "mow", "top", "- mow\n  - rake\n- shed\n- dig\n"),
        ("a.md", "- dig\n\n- sow\n\n- mow\n  - rake\n", "mow", "top", "- mow\n  - rake\n\n- dig\n\n- sow\n"),
        ("a.md", "- dig\n- mow\n  - rake\n", "mow and rake", "top", "- mow\n  - rake\n- dig\n"),
        (
            "a.org",
            "* A\n** WAITING mow\n   CLOSED: [2030]\n*** TODO rake\n* B\n** TODO dig\n",
            "mow",
            "B",
            "* A\n* B\n** TODO dig\n** WAITING mow\n   CLOSED: [2030]\n*** TODO rake\n",
        ),
        ("a.txt", "3. May fair\n9. May gig\n24. May walk\n", "walk", "top", "24. May walk\n3. May fair\n9. May gig\n"),
    ],
)
def test_an_item_moves_with_all_that_its_lines_say(changed, name, text, old, to, after):
    assert changed(name, text, "edit_file", action="move", old=old, new=to) == after


@pytest.mark.parametrize(
    ("text", "line"), [("(A) 2030-01-01 fair\n(B) gig\n", "(A) 2030-01-01 fair"), ("3. fair\n9. gig\n", "3. fair")]
)
def test_what_another_list_cannot_spell_stays_as_text(home, text, line):
    home.write("todo.txt", text)
    other = home.write("plans.md", "- dig\n")
    home.call("edit_file", path="todo.txt", action="move", old="fair", new="plans.md")
    assert other.read_text() == f"- dig\n- {line}\n"


def test_lines_under_an_item_are_not_squeezed_into_a_list_in_one_line(home):
    file, _ = home.write("todo.md", "- figs\n  ripe ones\n- rye\n"), home.write("shopping.txt", "oil, jam\n")
    assert "no room" in home.call("edit_file", path="todo.md", action="move", old="figs", new="shopping.txt").text
    assert file.read_text() == "- figs\n  ripe ones\n- rye\n"


@pytest.mark.parametrize("item", ["x ray", "3. May fair", "-v flag", "NEXT catalogue"])
def test_a_new_item_keeps_a_start_that_only_looks_like_a_mark(changed, item):
    assert changed("a.md", "- [ ] dig\n", "append_file", content=item) == f"- [ ] dig\n- [ ] {item}\n"
    assert changed("a.md", "- [ ] dig\n", "edit_file", old="dig", new=item) == f"- [ ] {item}\n"


def test_a_number_is_dropped_only_if_it_counts(changed):
    assert changed("a.md", "- dig\n", "append_file", content="1. mow\n2. sow") == "- dig\n- mow\n- sow\n"
    assert changed("a.md", "3. May a\n9. May b\n", "append_file", content="28. May c").endswith("\n28. May c\n")


def test_a_heading_goes_with_its_signs(changed):
    assert changed("a.md", SECTIONS, "edit_file", old="Sleeping", new="") == SECTIONS.replace("## Sleeping\n", "")


def test_a_number_after_a_comma_stays_with_its_item(home):
    file = home.write("todo.txt", "- sweep\n- shop\n")
    home.call("append_file", path="todo.txt", content="ring Imran, 555 0101")
    assert file.read_text().endswith("- shop\n- ring Imran, 555 0101\n")
