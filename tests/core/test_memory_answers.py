"""Memory keeps what is a fact, finds it again, and is credited only with what it holds."""

import sqlite3

import pytest

from dma_core import Call, Chat, Text


def said(chat, *lines):
    """Give the answer to the last of some lines."""
    for line in lines:
        answer = "".join(event.text for event in chat.submit(line) if isinstance(event, Text))
    return answer


def facts(agent):
    return [entry.body for entry in agent.session.memory.facts(10)]


def test_a_new_opinion_is_kept_where_the_model_would_erase_both(home):
    agent = home.agent("", Call("forget", {"query": "olives"}))
    agent.ask("remember that I love olives")
    agent.ask("remember that I can't stand olives any more", approve=True)
    assert facts(agent) == ["I can't stand olives any more"]
    assert len(agent.session.memory.search("olives")) == 2


@pytest.mark.parametrize(
    "line", ["my answer is no", "the old one", "My choice is the second one", "I prefer the new one"]
)
def test_a_line_that_only_answers_or_points_is_no_fact(home, line):
    agent = home.agent(Call("remember", {"fact": line}))
    agent.ask(line)
    assert not facts(agent)


def test_a_complaint_that_ends_in_an_order_is_no_fact(home):
    agent = home.agent()
    agent.ask("I can't use a.zip like this, unzip it")
    assert not facts(agent)


def test_a_korean_word_is_found_without_its_particle(home):
    memory = home.agent().session.memory
    memory.remember("우리집 고양이는 나비입니다")
    memory.remember("내일 비가 옵니다")
    assert [entry.body for entry in memory.search("고양이")] == ["우리집 고양이는 나비입니다"]


def test_an_index_that_read_words_in_another_way_is_filled_anew(home):
    memory = home.agent().session.memory
    memory.remember("the kiln is blue")
    assert memory.search("kiln")
    with sqlite3.connect(memory.index.path) as db:
        db.executescript("UPDATE words SET stems = 'other'; PRAGMA user_version = 0")
    db.close()
    assert home.agent().session.memory.search("kiln")


def test_a_question_that_ends_in_a_category_gets_its_facts(home):
    memory = home.agent().session.memory
    memory.remember("I prefer FastAPI for building APIs")
    memory.remember("my sister is a nurse")
    assert [entry.body for entry in memory.recall("what are my modern backend tech preferences?")] == [
        "I prefer FastAPI for building APIs"
    ]


def test_a_committed_exchange_that_found_nothing_never_answers_itself(home):
    chat = Chat(home.agent(Call("recall", {"query": "kiln colour"})))
    assert said(chat, "what is my kiln's colour?").startswith("I don't know")
    said(chat, "/commit", "/learn my kiln's colour is blue")
    assert home.call("recall", query="kiln colour").text.split("\n")[1:] == [said(chat, "/search blue")]
    assert said(chat, "/search kiln colour").count("I don't know") == 1


def test_search_lists_a_committed_exchange_once(home):
    chat = Chat(home.agent("A kiln fires clay."))
    assert said(chat, "what is a kiln?", "/commit", "/search kiln").count("fires clay") == 1


def test_the_soul_has_every_fact_as_soon_as_it_is_asked_for(home):
    chat = Chat(home.agent())
    soul = said(chat, "/learn [devops] Releases go out on Tuesdays", "/learn Team uses Docker", "/soul")
    assert "## Knowledge areas\n- devops: Releases go out on Tuesdays" in soul
    assert "## Other facts\n- Team uses Docker" in soul
    assert "I live in Ghent" in said(chat, "/learn I live in Ghent", "/soul")


@pytest.mark.parametrize(
    ("reply", "after"),
    [("With Docker.", "(From memory, "), ("Type `docker run` and publish a port.", "Memory says only this:")],
)
def test_memory_is_credited_only_with_what_it_holds(home, reply, after):
    agent = home.agent(reply)
    agent.session.memory.remember("the team deploys applications with Docker")
    assert agent.ask("how does the team deploy applications?").answer.split("\n")[1].startswith(after)


def test_reading_the_task_list_is_no_task_on_it(home):
    agent = home.agent(Call("read_file", {"path": "/tmp/working_memory.txt"}))
    assert "read_file" not in agent.ask("what's in /tmp/working_memory.txt?").answer


def test_a_wish_that_something_were_not_kept_may_erase_it(home):
    agent = home.agent(Call("forget", {"query": "limp"}))
    agent.session.memory.remember("I have a limp")
    agent.ask("I would rather you did not keep that about my limp. Kindly erase it.", approve=True)
    assert not facts(agent)


@pytest.mark.parametrize(("typed", "tool"), [("강아지", "recall"), ("我对花生过敏", "remember")])
def test_a_lone_word_that_memory_has_is_looked_up_and_not_kept(home, typed, tool):
    home.call("remember", fact="우리집 강아지는 보리입니다")
    done = home.agent(Call("remember", {"fact": typed}), "").ask(typed)
    assert [(step.call.tool, step.result.ok) for step in done.steps] == [(tool, True)]
