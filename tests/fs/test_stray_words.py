"""A key or a word that is typed into a chat by mistake changes no file."""

import pytest

from dma_core import Call


@pytest.mark.parametrize(
    ("typed", "call", "after"),
    [
        ("y", Call("edit_file", {"path": "l.txt", "old": "oats", "new": "", "action": "tick"}), "oats\nrice\n"),
        ("1", Call("edit_file", {"path": "l.txt", "old": "rice", "new": "1"}), "oats\nrice\n"),
        ("qwer", Call("edit_file", {"path": "l.txt", "old": "oats", "new": "rice"}), "oats\nrice\n"),
        ("barley", Call("append_file", {"path": "l.txt", "content": "barley"}), "oats\nrice\nbarley\n"),
    ],
)
def test_a_lone_word_changes_a_file_only_if_it_is_the_item(home, typed, call, after):
    path = home.write("l.txt", "oats\nrice\n")
    agent = home.agent(Call("read_file", {"path": "l.txt"}), "oats, rice", call, "")
    agent.ask("show l.txt")
    done = agent.ask(typed)
    assert path.read_text() == after
    assert ("only-a-word-was-said" in done.rules) == (typed != "barley")
