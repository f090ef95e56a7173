"""A key or a word that is typed into a chat by mistake changes no file."""

import pytest

from dma_core import Call


@pytest.mark.parametrize(
    ("typed", "call", "after"),
    [
        ("y", Call("edit_file", {"path": "l.txt", "old": "oats", "new": "", "action": "tick"}), "oats\nrice\n"),
        ("1", Call("edit_file", {"path": "l.txt", "old": "rice", "new": "1"}), "oats\nrice\n"),
        ("qwer", Call("edit_file", {"path": "l.txt", "old": "oats", "new": "rice"}), "oats\nrice\n"),
        ("oh, wrong window", Call("edit_file", {"path": "l.txt", "old": "oats", "new": "rice"}), "oats\nrice\n"),
        ("lose the top one", Call("edit_file", {"path": "l.txt", "old": "oats", "new": ""}), "rice\n"),
        ("barley", Call("append_file", {"path": "l.txt", "content": "barley"}), "oats\nrice\nbarley\n"),
    ],
)
def test_words_change_a_file_only_if_they_speak_of_the_change(home, typed, call, after):
    path = home.write("l.txt", "oats\nrice\n")
    agent = home.agent(Call("read_file", {"path": "l.txt"}), "oats, rice", call, "")
    agent.ask("show l.txt")
    done = agent.ask(typed)
    assert path.read_text() == after
    assert ("stray-words-change-nothing" in done.rules) == (after == "oats\nrice\n")


@pytest.mark.parametrize(
    ("source", "target", "asks"),
    [("Kept/a.txt", "b.txt", False), ("Kept/c.txt", "b.txt", True), ("Kept/a.txt", "~/Other/", True)],
)
def test_the_copy_that_was_just_made_is_no_guess_for_a_new_name(home, source, target, asks):
    for name in ("a.txt", "Kept/c.txt", "Other/d.txt"):
        home.write(name, name)
    copying, moving = (
        Call("copy", {"source": "~/a.txt", "target": "~/Kept/"}),
        Call("move", {"source": f"~/{source}", "target": target}),
    )
    agent = home.agent(copying, "", moving, "")
    agent.ask("copy the letter to ~/Kept/", approve=True)
    assert (home.path / "Kept/a.txt").exists()
    agent.ask("call it b.txt" if target == "b.txt" else "move it to Other")
    assert (home.path / source).exists() == asks
