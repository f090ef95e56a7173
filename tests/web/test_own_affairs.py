"""The user's own names and questions do not go to the web unasked."""

import pytest

from dma_core import Approval, Call, Evidence, hookimpl


def first_step(home, call, line):
    """Give the step as far as it gets offline: a rehearsal looks up no name."""
    return home.agent(call, rehearsal=True).ask(line, approve=True).steps[0]


@pytest.fixture(autouse=True)
def requested(monkeypatch):
    """Note each address in place of fetching it."""
    from dma_core import DmaError

    urls = []

    def fetch(url, *_, **__):
        urls.append(url)
        raise DmaError("Offline.")

    for module in ("pages", "searching", "wikipedia"):
        monkeypatch.setattr(f"dma_tools_web.{module}.fetch", fetch)
    return urls


@pytest.mark.parametrize("url", ["porto.md", "https://porto.md", "https://www.porto.md/hotel"])
def test_a_files_name_is_read_as_a_file(home, requested, url):
    home.write("Trips/porto.md", "Hotel Azul")
    assert "Hotel Azul" in first_step(home, Call("read_url", {"url": url}), "which hotel is in porto.md?").result.text
    assert not requested


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("what is in absent.zip?", "absent.zip"),
        ("which hotel is in porto.md?", "https://porto.example/hotel"),
        ("get my booking for porto", "https://porto-booking.example"),
        ("flight to porto", "flight to porto"),
        ("read porto", "porto"),
    ],
)
def test_a_host_made_of_private_words_is_not_requested_whatever_is_approved(home, requested, line, url):
    assert not first_step(home, Call("read_url", {"url": url}), line).result.ok
    assert not requested


@pytest.mark.parametrize(
    ("line", "url"), [("read news.example/a", "news.example/a"), ("read https://porto.md", "https://porto.md")]
)
def test_an_address_that_the_user_typed_is_requested(home, requested, line, url):
    home.write("porto.md")
    home.agent(Call("read_url", {"url": url})).ask(line)
    assert requested == ["https://" + url.removeprefix("https://")]


def test_words_that_were_copied_after_an_address_are_not_sent(home, requested):
    line = "news.example/a, who won the cup?"
    home.agent(Call("read_url", {"url": line})).ask(line)
    assert requested == ["https://news.example/a"]


def test_an_address_that_the_model_knows_by_itself_is_asked_about(home, requested):
    events = home.agent(Call("read_url", {"url": "https://paper.example"})).run("read the front page of the Paper")
    assert [event.summary for event in events if isinstance(event, Approval)] == ["Request https://paper.example"]
    assert not requested


@pytest.mark.parametrize("tool", ["web_search", "wiki_lookup"])
@pytest.mark.parametrize(
    "line",
    [
        "when does my train to Porto leave",
        "have I paid for the train to Porto?",
        "when does the train take me from Porto",
    ],
)
def test_a_question_on_the_users_affairs_goes_to_memory(home, requested, tool, line):
    home.agent().session.memory.remember("I paid for my train to Porto, which leaves at 7:10")
    assert "7:10" in first_step(home, Call(tool, {"query": "train Porto"}), line).result.text
    assert not requested


@pytest.mark.parametrize(
    "line",
    [
        "how do I descale my kettle?",
        "what can you tell me about Porto?",
        "how long does it take me to fly to Porto?",
        "search online: is my train line on strike?",
        "what's the weather for my trip to Porto?",
        "my aunt says that Porto has a metro. Is that true?",
    ],
)
def test_advice_and_public_facts_still_come_from_the_web(home, requested, line):
    home.agent(Call("web_search", {"query": "Porto"})).ask(line)
    assert requested


def offering(score):
    class Papers:
        @hookimpl
        def dma_evidence_for(self, question, context):
            context.caveat("One file is locked.")
            return [Evidence("Gate code: 4471", "~/letter.pdf", score)]

    return Papers()


@pytest.mark.parametrize(
    ("line", "score", "stays"),
    [("allotment gate code", 0.8, True), ("allotment gate code", 0.5, False), ("search online: gate code", 0.8, False)],
)
def test_what_the_users_papers_surely_answer_is_not_searched_for(home, requested, line, score, stays):
    done = home.agent(Call("web_search", {"query": line}), plugin=offering(score), rehearsal=True).ask(line)
    assert ("4471" in done.answer, not requested) == (stays, stays)


@pytest.mark.parametrize(
    ("score", "answer"), [(0.8, "From ~/letter.pdf:\nGate code: 4471\n(One file is locked.)"), (0.5, "1234.")]
)
def test_the_writer_does_not_guess_what_the_users_papers_surely_answer(home, score, answer):
    home.writer.replies, line = ["1234."], "what is the allotment gate code?"
    assert (
        home.agent(Call("compose", {"kind": "answer", "task": line}), plugin=offering(score)).ask(line).answer == answer
    )


@pytest.mark.parametrize("source", ["", "https://news.example/a?b=1"])
def test_a_page_that_is_to_be_summarized_is_read(home, requested, source):
    call = Call("compose", {"kind": "summary", "task": "tldr", "source": source})
    first_step(home, call, "tldr https://news.example/a?b=1.")
    assert requested == ["https://news.example/a?b=1"]
