"""A request that is taken back, that is another's advice, or that would make a stray file changes nothing."""

import pytest

from dma_core import Call


@pytest.mark.parametrize(
    ("line", "stays"),
    [
        ("delete a.txt. Oh wait, never mind", True),
        ("bin a.txt - actually no, leave it, I still need it", True),
        ("Bea thinks I should delete a.txt and be done", True),
        ("move a.txt to Old. No, leave that, delete a.txt", False),
        ("Bea says I should delete a.txt, so can you do that?", False),
        ("never mind the rest, delete a.txt", False),
        ("I think I should delete a.txt, do it", False),
    ],
)
def test_only_the_users_own_last_word_is_an_order(home, line, stays):
    path = home.write("a.txt")
    home.agent(Call("trash", {"path": "a.txt"})).ask(line, approve=True)
    assert path.exists() == stays


@pytest.mark.parametrize(
    ("line", "path", "asks"),
    [
        ("put tram 3 in fares.txt", "fares.txt", True),
        ("tram 3 for the fares note", "the fares note", True),
        ("create a new file fares.txt with tram 3", "fares.txt", False),
        ("put tram 3 in ~/fares.txt", "~/fares.txt", False),
    ],
)
def test_a_second_file_of_one_name_is_not_made_unasked(home, line, path, asks):
    home.write("Money/fares.txt", "bus 2\n")
    done = home.agent(Call("write_file", {"path": path, "content": "tram 3"})).ask(line)
    assert ("~/Money/fares.txt" in done.answer, any(home.path.glob("*fares*"))) == (asks, not asks)


def test_taking_back_the_last_request_undoes_it(home):
    agent = home.agent(Call("make_folder", {"path": "Boat"}), "", Call("undo"))
    agent.ask("make a folder Boat")
    agent.ask("oops no, scratch that", approve=True)
    assert not (home.path / "Boat").exists()


def test_forget_it_after_an_order_erases_no_memory(home):
    home.call("remember", fact="a.txt has my tax figures")
    home.agent(Call("forget", {"query": "a.txt"})).ask("delete a.txt. No, forget it", approve=True)
    assert "tax figures" in home.call("grep_memories", pattern="tax").text


@pytest.mark.parametrize(
    ("words", "tool", "is_there"), [("oh no, put it back", "move", False), ("no, undo that and copy it", "copy", True)]
)
def test_what_was_undone_is_not_done_again_unasked(home, words, tool, is_there):
    home.write("lute.txt"), home.write("Attic/keep")
    args = {"source": "lute.txt", "target": "Attic"}
    agent = home.agent(Call("move", args), "", Call("undo", {}), Call(tool, args), "")
    agent.ask("move lute.txt to Attic")
    agent.ask(words)
    assert ((home.path / "lute.txt").exists(), (home.path / "Attic/lute.txt").exists()) == (True, is_there)
