"""Tools that are a JSON Schema, that come from a source, and that are too many to describe."""

from types import SimpleNamespace

import pytest

from dma_core import Agent, Call, Effect, Result, Session, Tool, ToolSource, hookimpl
from dma_core.calls.schemas import signature
from dma_core.models.manifest import Manifest, schema_hash
from dma_core.models.tuned import TunedModel
from dma_core.plugins.shortlist import Shortlist
from dma_core.testing import ScriptedModel
from dma_core.transcript.grammar import gbnf, json_schema

PAINT = {
    "type": "object",
    "description": "Paint a wall.\nA second line is for people.",
    "$defs": {"Colour": {"type": "string", "enum": ["red", "green"]}},
    "properties": {
        "colour": {"$ref": "#/$defs/Colour"},
        "coats": {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]},
        "area": {"oneOf": [{"type": "number"}, {"type": "object"}]},
        'it\'s "odd"': True,
    },
    "required": ["colour"],
}


def echoing(name, schema):
    return Tool(name, schema, lambda args, _: Result.shown(repr(args)), Effect.READ)


def plugin_with(*tools):
    return SimpleNamespace(dma_tools=hookimpl(lambda: list(tools)))


def many(count):
    topics = ["kettle", "tractor", "violin", *(f"gadget{number}" for number in range(count - 3))]
    return [echoing(f"check_{topic}", {"description": f"Inspect the {topic}."}) for topic in topics]


def test_a_schema_gives_the_line_for_the_model():
    tool = echoing("paint", PAINT)
    assert signature(tool).startswith("paint(colour: red|green, coats?: integer, area?: value")
    assert tool.description == "Paint a wall."


def test_a_schemas_sloppy_arguments_are_forgiven(home):
    result = home.call("paint", plugin=plugin_with(echoing("paint", PAINT)), Colour="RED", coats="2", area={"m": 3})
    assert result.text == "{'colour': 'red', 'coats': 2, 'area': {'m': 3}}"


@pytest.mark.parametrize(
    ("args", "cause"),
    [({}, "needs colour"), ({"colour": "blue"}, "is not one of"), ({"colour": "red", "coats": 0}, "minimum of 1")],
)
def test_arguments_that_break_a_schema_are_named(home, args, cause):
    assert cause in home.call("paint", plugin=plugin_with(echoing("paint", PAINT)), **args).text


def test_a_schemas_reference_to_a_server_is_never_fetched(home, serve):
    server = serve({"/s": '{"type": "string"}'})
    tool = echoing("far", {"properties": {"a": {"$ref": f"{server.url}/s"}}})
    assert "The schema of far is broken" in home.call("far", plugin=plugin_with(tool), a="x").text
    assert not server.requests


def test_a_schema_that_refers_to_itself_has_a_signature():
    assert signature(echoing("loop", {"properties": {"a": {"$ref": "#/properties/a"}}})) == "loop(a?: value)"


def test_the_grammars_allow_any_value_where_a_schema_is_not_simple():
    tools = [echoing("paint", PAINT)]
    assert '", \\"area\\": " value' in gbnf(tools, "json")
    assert json_schema(tools)["anyOf"][0]["properties"]["area"] == {}


def test_a_source_gets_the_settings_and_is_closed_with_the_session(home):
    closed = []

    @hookimpl
    def dma_tool_sources(settings):
        tools = [echoing(name, {}) for name in settings.options["far"]["tools"]]
        return [ToolSource("far", tools, lambda: closed.append("far"))]

    settings = home.settings(options={"far": {"tools": ["recall", "ping"]}})
    with Session(settings, plugins={"far": SimpleNamespace(dma_tool_sources=dma_tool_sources)}) as session:
        assert "ping" in session.tools
        assert session.plugins.problems == ["Skipped a tool of far: ValueError: the name recall is already taken"]
        assert not closed
    assert closed == ["far"]


def test_of_many_tools_only_a_shortlist_is_described_after_the_fixed_prefix(home):
    agent = home.agent("Fine.", "Fine.", plugin=plugin_with(*many(100)))
    agent.ask("is the kettle all right?")
    agent.session.reset()
    agent.ask("how is the violin?")
    first, second = agent.model.prompts
    prefix, _, shortlist = first.rpartition("Tools:")
    assert shortlist.startswith("\ncheck_kettle(): Inspect the kettle.<|im_end|>")
    assert "check_" not in prefix
    assert second.startswith(f"{prefix}Tools:\ncheck_violin()")


def test_the_shortlist_follows_the_turns_that_a_tuned_model_has_read_ahead(home):
    session, inner = home.agent(plugin=plugin_with(*many(100))).session, ScriptedModel("Hello.")
    known = {name: schema_hash(tool) for name, tool in session.tools.items() if not name.startswith("check_")}
    agent = Agent(TunedModel(inner, Manifest(base="", tools=known)), session)
    agent.ask("hi")
    agent.read_ahead()
    agent.ask("see to the tractor")
    ahead = inner.prompts[1].rpartition("<|im_start|>user")[0]
    assert inner.prompts[2].startswith(f"{ahead}<|im_start|>system\nTools:\ncheck_tractor()")


def test_a_tool_that_was_just_used_stays_on_the_list_for_a_follow_up(home):
    agent = home.agent(Call("check_kettle"), "", "Fine.", plugin=plugin_with(*many(100)))
    agent.ask("is the kettle all right?")
    agent.ask("and now?")
    assert "check_kettle()" in agent.model.prompts[-1]


@pytest.mark.parametrize(("asked", "offered"), [("is the fern wet?", False), ("can you note the fern is wet?", True)])
def test_a_question_is_offered_no_plugins_tool_that_changes_things(home, asked, offered):
    tool = Tool("note_fern", {"description": "Note it."}, lambda *_: Result.done("Noted."), Effect.CHANGE)
    agent = home.agent("Fine.", plugin=plugin_with(tool))
    done = agent.ask(asked)
    assert ("note_fern(" in agent.model.prompts[0], "question-only-looks" not in done.rules) == (offered, offered)


@pytest.mark.parametrize(("score", "listed"), [(0.2, ["paint"]), (0.3, ["restore", "paint"])])
def test_one_of_dmas_own_tools_is_listed_only_where_it_fits_well(home, monkeypatch, score, listed):
    shortlist = Shortlist(home.settings(embeddings=True), SimpleNamespace(embedder=object()))
    monkeypatch.setattr(shortlist, "scores", lambda _, tools: [score] * len(tools))
    tools = [echoing(name, PAINT) for name in ("restore", "paint")]
    assert [tool.name for tool in shortlist.choose("restore it", tools, [echoing("trash", PAINT)])] == listed
    assert [tool.name for tool in shortlist.choose("do it", tools, [echoing("trash", PAINT)])] == ["paint"]


@pytest.mark.parametrize(
    ("request_", "tool"),
    [("set a timer for 9 minutes", "remind"), ("remember that the egg timer is in the drawer", "remember")],
)
def test_an_order_that_a_model_would_remember_goes_to_the_tool_that_it_has_words_for(home, request_, tool):
    session = home.agent().session
    known = {name: schema_hash(session.tools[name]) for name in ("remember", "recall")}
    inner = ScriptedModel(Call("remember", {"fact": request_}), Call("remind", {"text": "timer", "when": "9 minutes"}))
    done = Agent(TunedModel(inner, Manifest(base="", tools=known)), session).ask(request_)
    assert [step.call.tool for step in done.steps] == [tool]
    assert ("order-is-no-fact" in done.rules) == (tool == "remind")


@pytest.mark.parametrize(
    ("effect", "score", "listed"),
    [(Effect.CHANGE, 0.55, True), (Effect.CHANGE, 0.7, False), (Effect.READ, 0.7, True), (Effect.READ, 0.9, False)],
)
def test_another_programs_tool_gives_way_to_a_known_one_that_fits_much_better(home, monkeypatch, effect, score, listed):
    shortlist = Shortlist(home.settings(embeddings=True), SimpleNamespace(embedder=object()))
    monkeypatch.setattr(shortlist, "scores", lambda *_: [0.5, score])
    theirs, known = Tool("paint", PAINT, print, Effect.EXTERNAL), Tool("daub", PAINT, print, effect)
    assert shortlist.choose("paint it", [theirs], [known]) == [theirs] * listed


def test_a_tool_is_found_by_the_further_lines_of_its_description_and_not_by_a_path(home):
    tools = [*many(9), echoing("probe", {"description": "Probe it.\nGives the humidity."})]
    chosen = Shortlist(home.settings(), SimpleNamespace(embedder=None)).choose("humidity of ~/kettle/violin", tools)
    assert [tool.name for tool in chosen] == ["probe"]
