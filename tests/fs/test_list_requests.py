"""What becomes of a model's calls on lists, given the user's words."""

import pytest

from dma_core import Call

LISTS = {
    "Lists/groceries.txt": "rye\nfigs\ndouble cream\nrye\n",
    "Desktop/todo.md": "- [ ] Take out the bins\n- [x] Ring Mark\n- [ ] Oil the gate\n",
    "Lists/camping.md": "# Camping\n## Kitchen\n* stove\n## Sleeping\n* tent\n",
}


def add(path, content):
    return Call("append_file", {"path": path, "content": content})


def edit(path, old, new=""):
    return Call("edit_file", {"path": path, "old": old, "new": new})


@pytest.fixture
def talk(home):
    """Put requests, each followed by the model's call, to a home of lists. Gives the files that differ afterwards."""
    for name, text in LISTS.items():
        home.write(name, text)

    def run(*script, approve=False):
        for request, call in zip(script[::2], script[1::2], strict=True):
            agent = home.agent(*filter(None, [call]))
            if hasattr(run, "done"):
                agent.session.resume()
            run.done = agent.ask(request, approve=approve)
        files = [path for path in home.path.rglob("*") if path.is_file()]
        texts = {str(path.relative_to(home.path)): path for path in files}
        texts = {name: path.read_text() for name, path in texts.items() if not name.startswith((".", "brain"))}
        return {
            name.rpartition("/")[2]: texts.get(name) for name in LISTS | texts if texts.get(name) != LISTS.get(name)
        }

    return run


@pytest.mark.parametrize(
    ("line", "call", "boxes"),
    [
        ("the bins are out, tick that off", edit("todo", "bins"), "xx "),
        ("cross take out the bins off the to-do list", edit("to-do list", "take out the bins"), "xx "),
        ("mark the gate as done in my tasks", edit("tasks", "gate", "done"), " xx"),
        ("the gate is done now, mark it on my todo list", add("todo list", "gate done"), " xx"),
        ("tick the last item on my todo list", edit("todo list", "bins"), " xx"),
        ("tick everything on my todo list", edit("todo list", "everything"), "xxx"),
        ("the gate is oiled, tick it off my list", Call("remember", {"fact": "the gate is oiled"}), " xx"),
        ("remember that I tick the gate off my list", Call("remember", {"fact": "I tick the gate off my list"}), " x "),
        ("reopen ring Mark on my todo list", Call("open_app", {"name": "todo"}), "   "),
        ("oil the gate comes off my todo list", Call("forget", {"query": "todo list"}), " x"),
        ("untick Mark on my todo list", edit("todo list", "Mark"), "   "),
        ("ring Mark isn't done yet, fix my todo", edit("todo", "ring Mark"), "   "),
        ("tick off ring Mark on the todo list", edit("todo list", "ring Mark"), " x "),
        ("I no longer need the gate on my todo list", edit("todo list", "gate"), " x"),
        ("tick the bins and delete the gate on my todo", edit("todo", "bins"), "xx "),
        ("delete the gate from my todo list", Call("trash", {"path": "gate"}), " x"),
        ("take oil the gate off my todo list", Call("trash", {"path": "todo list"}), " x"),
        ("get rid of what I've finished on my todo list", Call("trash", {"path": "todo list"}), "  "),
        ("did I tick off the gate on my todo list?", edit("todo list", "gate"), " x "),
    ],
)
def test_an_item_is_ticked_unticked_or_removed_as_the_user_said(talk, line, call, boxes):
    changed = talk(line, call)
    assert "".join(line[3] for line in changed.pop("todo.md", LISTS["Desktop/todo.md"]).splitlines()) == boxes
    assert not changed


@pytest.mark.parametrize(
    ("line", "call", "after"),
    [
        (
            "alphabetise my shopping list",
            Call("move", {"source": "shopping list", "target": "~", "by": "type"}),
            "double cream\nfigs\nrye\nrye\n",
        ),
        ("put the groceries in order, z to a", add("groceries", "z to a"), "rye\nrye\nfigs\ndouble cream\n"),
        ("rye is on the shopping list twice, drop one", edit("shopping list", "rye"), "rye\nfigs\ndouble cream\n"),
        (
            "dedupe my shopping list",
            Call("write_file", {"path": "shopping.txt", "content": "a"}),
            "rye\nfigs\ndouble cream\n",
        ),
        ("remove double cream from my shopping list", edit("shopping list", "double cream"), "rye\nfigs\nrye\n"),
        (
            "add all-sorts, twice baked, to my shopping list",
            add("shopping list", "all-sorts, twice baked"),
            "rye\nfigs\ndouble cream\nrye\nall-sorts\ntwice baked\n",
        ),
        (
            "move figs to the top of my shopping list",
            Call("move", {"source": "figs", "target": "top"}),
            "figs\nrye\ndouble cream\nrye\n",
        ),
        (
            "write twine on my shopping list",
            Call("write_file", {"path": "shopping list", "content": "twine"}),
            "rye\nfigs\ndouble cream\nrye\ntwine\n",
        ),
        ("put twine on my shopping list", edit("shopping list", "twine"), "rye\nfigs\ndouble cream\nrye\ntwine\n"),
        ("put twine on my list for shopping", add("~/list.txt", "twine"), "rye\nfigs\ndouble cream\nrye\ntwine\n"),
        (
            "put pillows on the shopping list",
            add("Desktop/todo.md", "pilates"),
            "rye\nfigs\ndouble cream\nrye\npillows\n",
        ),
    ],
)
def test_a_list_gets_the_change_that_the_user_asked_for(talk, line, call, after):
    assert talk(line, call) == {"groceries.txt": after}


def test_a_list_is_emptied_only_after_asking_and_its_file_stays(talk):
    script = ("clear out my shopping list", Call("trash", {"path": "shopping list"}))
    assert not talk(*script)
    assert talk(*script, approve=True) == {"groceries.txt": ""}


@pytest.mark.parametrize(
    ("line", "call", "after"),
    [
        ("delete my shopping list", Call("trash", {"path": "shopping list"}), {"groceries.txt": None}),
        ("remove the jam from my shopping list", Call("trash", {"path": "shopping list"}), {}),
        ("sort my shopping list by aisle", Call("move", {"source": "shopping list", "target": "x", "by": "type"}), {}),
        ("add Emma to my wine list", add("wine list", "Emma"), {}),
        ("add new corks to my wine list", add("~/wine_list.txt", "new corks"), {}),
        (
            "start a new party shopping list with ice",
            add("party shopping list", "ice"),
            {"party shopping list.txt": "ice\n"},
        ),
    ],
)
def test_a_file_is_trashed_or_made_only_where_the_user_said_so(talk, line, call, after):
    assert talk(line, call, approve=True) == after


@pytest.mark.parametrize(
    ("line", "call", "after"),
    [
        ("add a wok to my camping list under kitchen", add("camping list", "wok"), "stove\n* wok\n"),
        ("a wok for the kitchen part of the camping list", add("camping list", "wok"), "stove\n* wok\n"),
        ("the camping list needs a wok, under kitchen", add("kitchen", "wok"), "stove\n* wok\n"),
        ("camping list: wok under kitchen", add("camping list", "wok under kitchen"), "stove\n* wok\n"),
        ("put a wok before the tent on my camping list", add("camping list", "wok"), "* wok\n* tent\n"),
        (
            "move the stove to sleeping on my camping list",
            add("camping list", "stove"),
            "Kitchen\n## Sleeping\n* tent\n* stove\n",
        ),
        ("add a wok under Spares in my camping list", add("camping list", "wok"), "\n## Spares\n* wok\n"),
        ("add a wok under 20 euros to my camping list", add("camping list", "wok"), "tent\n* wok\n"),
    ],
)
def test_an_item_goes_to_the_place_that_the_user_named(talk, line, call, after):
    assert after in talk(line, call)["camping.md"]


def test_a_list_that_shares_a_folders_name_is_read(home, talk):
    home.write("Videos/a.mp4")
    home.write("movies.txt", "Tampopo\nYi Yi\n")
    talk("read me my movie list", Call("read_file", {"path": "movies"}))
    assert "Tampopo" in talk.done.steps[0].result.text


def test_a_correction_with_no_list_yet_makes_no_file(talk):
    assert not talk(
        "add twine to the list", add("list", "twine"), "make that string", add("list.txt", "string"), approve=True
    )
    assert len(talk.done.choices) > 1


@pytest.mark.parametrize(
    ("line", "call", "after"),
    [
        ("put rice on the list", add("list", "rice"), LISTS["Lists/camping.md"] + "* rice\n"),
        ("drop the first one", Call("trash", {"path": "a.png"}), LISTS["Lists/camping.md"].replace("* stove\n", "")),
    ],
)
def test_the_list_is_the_one_that_was_just_shown(home, talk, line, call, after):
    home.write("Pictures/a.png")
    listing = ("what is in Pictures?", Call("list_folder", {"path": "Pictures"}))
    changed = talk(*listing, "show my camping list", Call("read_file", {"path": "camping list"}), line, call)
    assert changed == {"camping.md": after, "a.png": ""}


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("list the files in Documents", Call("list_folder", {"path": "Documents"})),
        ("give me the list of groceries in Documents", Call("list_folder", {"path": "Documents"})),
        ("show my notes", Call("read_file", {"path": "notes"})),
        ("add twine to my notes", add("notes", "twine")),
        ("put what the recipe needs on my shopping list", Call("read_file", {"path": "~/Documents/notes.txt"})),
        ("delete the first one in the list", Call("trash", {"path": "Documents/notes.txt"})),
        (
            "move groceries.txt to Documents, it is sorted",
            Call("move", {"source": "groceries.txt", "target": "Documents"}),
        ),
    ],
)
def test_a_call_on_other_things_is_not_turned_to_a_list(home, talk, line, call):
    home.write("Documents/notes.txt", "Keys are with Al.\n")
    shown = ("show my shopping list", Call("read_file", {"path": "shopping list"}))
    talk(*shown, "what is in Documents?", Call("list_folder", {"path": "Documents"}), line, call)
    assert not [rule for rule in talk.done.steps[0].rules if rule in ("list-that-is-meant", "list-job-as-said")]
