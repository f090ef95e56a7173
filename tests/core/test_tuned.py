import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dma_core import Agent, Call, DmaError, Session
from dma_core.models.drafting import Drafter
from dma_core.models.manifest import WEIGHTS, Manifest, parse_manifest, read_manifest, schema_hash
from dma_core.models.protocol import Prompt
from dma_core.models.sources import TUNED
from dma_core.models.tuned import TunedModel
from dma_core.testing import ScriptedModel
from dma_core.transcript.markers import MARKERS
from dma_core.transcript.messages import Message


def tuned(home, *replies, unknown=(), installed=True):
    known = {
        name: schema_hash(tool) for name, tool in home.agent().session.plugins.tools.items() if name not in unknown
    }
    inner = ScriptedModel(*replies)
    return Agent(
        TunedModel(inner, Manifest(base="", tools=known)), Session(home.settings(), installed=installed)
    ), inner


def test_only_the_tools_that_a_tuned_model_does_not_know_are_described(home):
    agent, inner = tuned(home, "Hello.", unknown=["trash"])
    agent.ask("hi")
    assert "Tools:\ntrash(path, days?: integer): Delete files.<|im_end|>" in inner.prompts[0]
    assert len(inner.prompts[0]) < 240


def test_a_receipt_is_read_only_if_another_call_was_announced(home):
    folders = [f'{{"tool": "make_folder", "path": "{name}"}}' for name in "abc"]
    agent, inner = tuned(home, f"{folders[0]} then", *folders[1:])
    assert len(agent.ask("make folders a and b").steps) == len(inner.prompts) == 2
    again = Session(home.settings())
    again.resume()
    assert [message.more for message in again.conversation.turns[0].messages if message.call] == [True, False]


def test_a_failure_is_read_although_no_call_was_announced(home):
    agent, _ = tuned(home, Call("trash", {"path": "a.txt"}), Call("make_folder", {"path": "b"}))
    assert [step.result.ok for step in agent.ask("bin a.txt, or else make b").steps] == [False, True]


def test_a_call_to_a_tool_that_is_not_installed_says_what_to_install_and_ends_the_request(home):
    agent, inner = tuned(home, Call("web_search"), Call("remember", {"fact": "the news"}), installed=False)
    assert "pip install ./dma-core ./dma-tools-web" in agent.ask("any news?").answer
    assert len(inner.prompts) == 1


@pytest.mark.parametrize("name", TUNED)
def test_the_shipped_models_can_follow_every_tools_schema(home, name):
    import hashlib

    folder = TUNED[name].adapter
    manifest, weights = read_manifest(folder), (folder / WEIGHTS).read_bytes()
    tools = home.agent().session.plugins.tools  # It meets any tool that it has not learned through the shortlist.
    changed = [name for name in manifest.tools if not manifest.knows(tools[name])]
    assert not changed, "Keep these tools' arguments, or train again with scripts/train-shipped."
    assert (manifest.base, manifest.revision) == (TUNED[name].repo, TUNED[name].revision)
    assert hashlib.sha256(weights).hexdigest().startswith(manifest.adapter)
    assert len(weights) < 40e6


def test_a_new_optional_argument_can_be_followed_and_no_other_change(home):
    tool = home.agent().session.tools["make_folder"]
    manifest = Manifest(base="", tools={"make_folder": schema_hash(tool)})

    def knows(**fields):
        return manifest.knows(attrs.evolve(tool, args=attrs.make_class("Arguments", fields)))

    path = {"path": attrs.field(type=str)}
    assert knows(**path)
    assert knows(**path, why=attrs.field(type=str, default=""))
    assert not (knows(**path, why=attrs.field(type=str)))
    assert not (knows(file=attrs.field(type=str)))
    assert not knows(path=attrs.field(type=int))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "damaged"), ("[]", "damaged"), ('{"version": 1}', "base"), ('{"version": 2}', "newer DMA")],
)
def test_a_manifest_that_cannot_be_used_says_why(text, cause):
    with pytest.raises(DmaError, match=cause):
        parse_manifest(text, "mine")


@given(st.sampled_from(list(MARKERS)), st.text("ab <>/", max_size=20), st.integers(1, 5))
def test_markers_are_removed_however_the_reply_is_split(style, text, size):
    marked = MARKERS[style]("answer", text)
    assert "".join(MARKERS[style].removed(marked[at : at + size] for at in range(0, len(marked), size))) == text


@pytest.mark.parametrize("style", MARKERS)
def test_what_looks_like_a_marker_inside_a_call_stays(style):
    call = '{"content": "✅ done <result>"}'
    assert "".join(MARKERS[style].removed(MARKERS[style]("call", call))) == call


@pytest.mark.parametrize(
    ("written", "guess"),
    [
        ("", '{"tool": "'),
        ('{"tool": "move', '", "source": "'),
        ('{"tool": "move", "source": "tax', "_2031.pdf into"),
        ('{"tool": "move", "source": "tax_2031.pdf",', ' "target": "'),
        ("Gladly", ""),
    ],
)
def test_the_fixed_and_the_copied_parts_of_a_call_are_guessed(home, written, guess):
    prompt = Prompt([], [Message("user", "put tax_2031.pdf into Documents")], list(home.agent().session.tools.values()))
    assert Drafter(prompt).guess(written) == guess


def test_a_tuned_model_reads_only_the_last_few_turns_and_has_read_them_ahead(home):
    agent, inner = tuned(home, *["Hello."] * 30)
    for number in range(9):
        agent.read_ahead()
        agent.ask(f"hi {number}")
    ahead, asked = inner.prompts[::2], inner.prompts[1::2]
    assert [prompt.count("hi ") for prompt in asked] == [1, 2, 3, 4, 5, 3, 4, 5, 3]
    assert all(b.startswith(a.rpartition("user\n")[0]) for a, b in zip(ahead, asked, strict=True))


@pytest.mark.parametrize(
    ("request_", "tools"),
    [
        ("what is 6 times 7? and put it on my clipboard", ["calculate", "clipboard"]),
        ("what is 6 times 7? if it is over 50, put it on my clipboard", ["calculate"]),
        ("what is 6 times 7? don't put it on my clipboard", ["calculate"]),
        ("work this out: 6 times 7, and put it on my clipboard", ["calculate"]),
        ("what is 6 times 7?", ["calculate"]),
    ],
)
def test_a_job_that_the_model_stops_short_of_is_done(home, request_, tools):
    agent, _ = tuned(home, Call("calculate", {"expression": "6 * 7"}), Call("clipboard", {"text": "42"}), "")
    assert [step.call.tool for step in agent.ask(request_).steps] == tools


@pytest.mark.parametrize(
    ("request_", "writes"),
    [
        ("write a text to Bo", True),
        ("cobble together a short message for Bo", True),
        ("write a text and send it", False),
        ("shoot Bo a message about lunch", False),
        ("text Bo a message about lunch", False),
        ("can you email Bo a note about lunch", False),
        ("make sure that Bo gets a text about lunch", False),
        ("get a message out to Bo", False),
    ],
)
def test_a_message_is_written_where_the_model_denies_sending_that_nobody_asked_for(home, request_, writes):
    home.writer.replies = ["Hello, Bo."]
    agent = home.agent("I can't send messages.", Call("compose", {"kind": "draft", "task": request_}), "")
    assert (agent.ask(request_).answer == "Hello, Bo.") == writes


@pytest.mark.parametrize(("said", "opening"), [("ok, great", "All right."), ("do it", "I have not done anything")])
def test_a_false_claim_after_a_word_of_praise_is_no_failure(home, said, opening):
    assert home.agent("I've saved it.", "I've saved it.").ask(said).answer.startswith(opening)
