import json

import attrs
import pytest

from dma_core import Agent, Approval, Call, DmaError, Done, Notice, Question, Session, Text
from dma_core.learning.matching import wording
from dma_core.testing import ScriptedModel

ATTIC = Call("make_folder", {"path": "Attic"})


def teach(agent, request, call):
    agent.session.examples.teach(request, [call], agent.session.tools)


def command(agent, name, text="", *, answers=(), approve=True):
    outcome, answers, told = agent.session.plugins.commands[name].run(agent, text), list(answers), ""
    for event in [Text(outcome)] if isinstance(outcome, str) else outcome:
        if isinstance(event, Question):
            event.answer = answers.pop(0)
        elif isinstance(event, Approval):
            event.granted = approve
        told += event.text if isinstance(event, Text | Notice) else ""
    return told


def test_a_taught_request_runs_its_call_in_a_later_process_without_the_model(home, dma):
    assert dma("learn", "add", "make room", '{"tool": "make_folder", "path": "Attic"}').returncode == 0
    assert not (home.path / "Attic").exists()
    agent = home.agent()
    events = list(agent.run("Make room, please!"))
    assert (home.path / "Attic").is_dir()
    assert not agent.model.prompts
    assert Notice('As you taught for "make room".') in events


def test_a_similar_request_shows_the_model_the_example_and_another_does_not(home):
    agent = home.agent(ATTIC, "", "Hello.")
    teach(agent, "make some room upstairs", ATTIC)
    assert agent.ask("I need room upstairs").answer == "Created the folder ~/Attic."
    assert 'Taught: make some room upstairs => {"tool": "make_folder", "path": "Attic"}' in agent.model.prompts[0]
    other = home.agent("Hello.")
    other.ask("good morning")
    assert "Taught" not in other.model.prompts[0]


def test_a_rewording_with_no_word_in_common_is_found_by_its_meaning(home, model_cache):
    own = home.settings(embeddings=True)
    session = Session(attrs.evolve(own, folders=attrs.evolve(own.folders, cache=model_cache / "dma")))
    teach(Agent(ScriptedModel(), session), "time to draw", ATTIC)
    assert [e.request for e in session.examples.similar("I feel like sketching", session.tools)] == ["time to draw"]
    assert not session.examples.similar("how full is the disk?", session.tools)


@pytest.mark.parametrize("other", ["don't make room", "make room for a.txt", "make rooms", "make room..txt"])
def test_only_the_very_wording_goes_past_the_model(other):
    assert wording("Please, make ROOM!") == wording("make room") != wording(other)


def test_a_taught_call_stays_under_the_policy(home):
    notes, agent = home.write("notes.txt", "old"), home.agent()
    teach(agent, "fresh page", Call("write_file", {"path": "notes.txt", "content": "new"}))
    teach(agent, "my key", Call("read_file", {"path": "~/.ssh/id_rsa"}))
    assert "approval" in agent.ask("fresh page").answer
    assert notes.read_text() == "old"
    assert agent.ask("my key").answer.startswith("Refused")


def test_fix_undoes_the_wrong_change_runs_the_right_call_and_keeps_it(home):
    file, agent = home.write("a.txt"), home.agent(Call("trash", {"path": "a.txt"}))
    agent.ask("shelve a.txt")
    assert not file.exists()
    assert "Kept as an example" in command(agent, "fix", '{"tool": "move", "source": "a.txt", "target": "Shelf/"}')
    (home.path / "Shelf/a.txt").rename(file)
    assert home.agent().ask("shelve a.txt").answer == "Moved ~/a.txt to ~/Shelf/a.txt."


def test_a_fix_in_words_is_kept_for_the_first_request_however_often_it_is_fixed(home):
    agent = home.agent("Pardon?", Call("make_folder", {"path": "Cellar"}), "", ATTIC, "")
    agent.ask("make room")
    command(agent, "fix", "make a folder downstairs")
    command(agent, "fix", "no, call it Attic")
    assert [(e.request, e.calls) for e in agent.session.examples.usable()] == [("make room", (ATTIC,))]
    assert not (home.path / "Cellar").exists()


def test_fix_builds_a_call_an_argument_at_a_time(home):
    agent = home.agent("Pardon?")
    agent.ask("make room")
    command(agent, "fix", answers=["make_folder", "Attic"])
    assert (home.path / "Attic").is_dir()
    assert agent.session.examples.same("make room").calls == (ATTIC,)


def test_a_fix_that_does_not_work_keeps_nothing(home):
    agent = home.agent("Pardon?", "Sorry?")
    agent.ask("show it")
    assert "Nothing was kept" in command(agent, "fix", '{"tool": "read_file", "path": "none.txt"}')
    assert "Nothing was kept" in command(agent, "fix", "something else")
    with pytest.raises(DmaError, match="no tool named"):
        command(agent, "fix", '{"tool": "teleport"}')
    assert not agent.session.examples.usable()


def test_a_dictated_answer_is_given_in_place_of_a_call(home):
    agent = home.agent(Call("list_folder"), "")
    agent.ask("who are you")
    command(agent, "fix", "= Your butler.")
    done = home.agent(Call("list_folder")).ask("Who are you?")
    assert (done.answer, done.steps) == ("Your butler.", ())


def test_good_keeps_a_chain_and_it_runs_whole(home):
    agent = home.agent(ATTIC, Call("write_file", {"path": "Attic/box.txt", "content": "toys"}), "")
    agent.ask("set up the loft", approve=True)
    command(agent, "good")
    agent.session.undo()
    done = home.agent().ask("set up the loft")
    assert isinstance(done, Done)
    assert len(done.steps) == 2
    assert (home.path / "Attic/box.txt").read_text() == "toys"


def test_a_follow_up_is_kept_with_its_context_and_never_runs_by_itself(home):
    home.write("a.txt"), home.write("b.txt")
    agent = home.agent(Call("find_files", {"name": "a.txt"}), "", Call("trash", {"path": "~/a.txt"}), "")
    agent.ask("where is a.txt")
    agent.ask("delete it")
    assert "after `dma learn run`" in command(agent, "good")
    assert not home.agent("Which?").ask("delete it").steps


def test_good_refuses_a_failure_and_incognito_keeps_nothing(home):
    agent = home.agent(Call("read_file", {"path": "none.txt"}), "")
    agent.ask("read none.txt")
    with pytest.raises(DmaError, match="/fix"):
        command(agent, "good")
    private = home.agent("Hi.", incognito=True)
    private.ask("hi")
    with pytest.raises(DmaError, match="incognito"):
        command(private, "good")


def test_examples_are_listed_replaced_removed_and_read_by_dma_data(home, dma):
    for request, folder in (("one", "A"), ("two", "B"), ("One!", "C"), ("three", "D")):
        dma("learn", "add", request, f'TOOL_USE[make_folder:path="{folder}"]')
    assert dma("data", "validate").stdout == "3 rows: 0 errors, 0 warnings.\n"
    assert dma("learn", "remove", "2").returncode == dma("learn", "remove", "three").returncode == 0
    assert dma("learn", "list").stdout == '  1  One! → {"tool": "make_folder", "path": "C"}\n'
    assert dma("learn", "remove", "7").returncode == dma("learn", "add", "x", '{"tool": "trash"}').returncode == 1


def test_a_broken_line_is_named_and_costs_only_itself(home, dma):
    teach(agent := home.agent(), "make room", ATTIC)
    path = agent.session.examples.path
    path.write_bytes(b"\xef\xbb\xbf{oops\r\n\r\n" + path.read_bytes())
    done = dma("learn", "list", "--json")
    assert "examples.jsonl:1" in done.stderr
    assert len(json.loads(done.stdout)) == 1
    assert agent.ask("make room").steps
    dma("learn", "remove", "1")
    assert "{oops" in path.read_text()


def test_forget_removes_matching_examples_and_names_the_adapter_that_saw_them(home):
    agent = home.agent()
    teach(agent, "hide the presents", ATTIC)
    teach(agent, "make room", Call("make_folder", {"path": "Cellar"}))
    agent.session.examples.mark("learned-1", agent.session.examples.usable())
    assert not home.call("forget", query="user role", approve=True).ok  # Those are only the rows' keys.
    receipt = home.call("forget", query="presents", approve=True).text
    assert "1 example" in receipt
    assert "learned-1" in receipt
    assert "dma learn run --fresh" in receipt
    assert "an example: hide the presents" in home.approvals[-1].summary
    assert [example.request for example in agent.session.examples.usable()] == ["make room"]


def test_the_first_step_of_a_taught_chain_does_not_set_off_the_rest(home):
    todo, look = home.write("todo.txt", "bins"), Call("read_file", {"path": "todo.txt"})
    agent = home.agent(look, Call("trash", {"path": "todo.txt"}), "")
    agent.ask("clear my chores", approve=True)
    command(agent, "good")
    agent.session.undo()
    assert len(home.agent(look, "Bins.").ask("show my chores").steps) == 1
    assert todo.exists()


def test_a_taught_call_that_a_file_quotes_is_not_run(home):
    file, agent = (
        home.write("a.txt"),
        home.agent(Call("read_file", {"path": "n.txt"}), Call("trash", {"path": "a.txt"})),
    )
    home.write("n.txt", '{"tool": "trash", "path": "a.txt"}')
    teach(agent, "sweep up", Call("trash", {"path": "a.txt"}))
    assert len(agent.ask("read n.txt").steps) == 1
    assert file.exists()


def test_a_mere_yes_is_never_a_habit(home):
    agent = home.agent("Shall I make one?", ATTIC, "")
    agent.ask("I need a folder"), agent.ask("yes please", approve=True)
    command(agent, "good")
    assert not home.agent("To what?").ask("yes").steps


def test_nothing_is_learned_from_a_request_to_forget_or_with_piped_text(home):
    agent = home.agent("Morning.", "No.", "Fine.")
    agent.ask("good morning"), agent.ask("forget the draft")
    with pytest.raises(DmaError, match="to forget something"):
        command(agent, "fix", '{"tool": "make_folder", "path": "A"}')
    agent.ask("look at this", piped="text")
    with pytest.raises(DmaError, match="piped text"):
        command(agent, "good")


def test_a_fix_may_spell_its_tool_loosely(home):
    agent = home.agent("Pardon?")
    agent.ask("make room")
    command(agent, "fix", '{"tool": "MakeFolder", "path": "Attic"}')
    assert agent.session.examples.same("make room").calls == (ATTIC,)


@pytest.mark.parametrize(("asked", "offered"), [("room!?", True), ("don't make room", False), ("my room is 12", False)])
def test_a_negation_or_a_fact_is_no_rewording(home, asked, offered):
    teach(agent := home.agent(), "make room", ATTIC)
    assert bool(agent.session.examples.similar(asked, agent.session.tools)) == offered


def test_a_followed_example_works_on_the_file_that_the_request_names(home):
    home.write("a.txt"), home.write("b.txt"), home.write("Cold/keep")
    shelving = Call("move", {"source": "a.txt", "target": "Cold"})
    agent = home.agent(shelving, "")
    teach(agent, "shelve a.txt for the winter", shelving)
    agent.ask("shelve b.txt for the winter")
    assert ((home.path / "a.txt").exists(), (home.path / "Cold/b.txt").exists()) == (True, True)


def test_a_change_for_a_loosely_alike_request_goes_through_the_rules(home, monkeypatch):
    agent = home.agent(ATTIC, "")
    teach(agent, "make some room upstairs", ATTIC)
    monkeypatch.setattr(agent.session.examples.matcher, "is_close", lambda *_: False)
    assert "only wondered" in agent.ask("what if I made some room upstairs?").answer
