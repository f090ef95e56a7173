"""Rows from public datasets. Every request here is made up."""

import json
import runpy
from collections import Counter
from pathlib import Path

import pytest

from dma_core import Call, DmaError, Session
from dma_core.calls.schemas import schema
from dma_core.testing import ScriptedModel
from dma_data.public.labels import load_labels
from dma_data.public.sampling import public_rows
from dma_data.public.splits import Request

TOOLS = ("web_search", "remind", "append_file", "setting")
TRAIN = {
    "clinc150": [
        {"text": "any drizzle due over tromso", "intent": "weather"},
        {"text": "book the red-eye to tromso", "intent": "book_flight"},
        {"text": "cheerio old bean", "intent": "goodbye"},
        {"text": "put quinces on the grocery list", "intent": "shopping_list_update"},
        {"text": "put that on the grocery list", "intent": "shopping_list_update"},
        {"text": "how do i book a zeppelin", "intent": "book_flight"},
        {"text": "why are herons grey", "intent": "oos"},
    ],
    "hwu64": [
        {
            "text": "bakery alarm sunday at three am",
            "intent": "alarm_set",
            "slots": [["date", "sunday"], ["time", "three am"]],
        },
        {
            "text": "sunday needs an alarm for three am",
            "intent": "alarm_set",
            "slots": [["date", "sunday"], ["time", "three am"]],
        },
    ],
    "home-assistant": [
        {"lang": "de", "text": "Eieruhr 61 Minuten", "intent": "HassStartTimer", "slots": {"hours": 1, "minutes": 1}},
        {"lang": "nl", "text": "kookwekker 7 minuten", "intent": "HassStartTimer", "slots": {"minutes": 7}},
        {
            "lang": "it",
            "text": "volume 37 grazie",
            "intent": "HassSetVolume",
            "slots": {"volume_level": 37, "area": "Soffitta"},
        },
        {
            "lang": "it",
            "text": "in soffitta volume 37",
            "intent": "HassSetVolume",
            "slots": {"volume_level": 37, "area": "Soffitta"},
        },
    ],
}


def write_split(home, dataset, records, split="train"):
    return home.write(f"sets/{dataset}/{split}.jsonl", "".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def folder(home):
    for dataset, records in TRAIN.items():
        write_split(home, dataset, records)
        write_split(home, dataset, [{"text": "any sleet due over bergen", "intent": "weather"}], "dev")
    return home.path / "sets"


def test_only_training_requests_with_a_sure_label_become_rows(folder):
    rows = public_rows(folder, 0, TOOLS, [], [])
    replies = {row.request: row.messages[1].call or row.messages[1].content for row in rows}
    assert replies.pop("cheerio old bean") in ("Goodbye!", "Bye for now.", "Take care!")
    assert replies == {
        "any drizzle due over tromso": Call("web_search", {"query": "any drizzle due over tromso"}),
        "book the red-eye to tromso": "I can't book flights: I have no tool for that.",
        "put quinces on the grocery list": Call("append_file", {"path": "the grocery list", "content": "quinces"}),
        "bakery alarm sunday at three am": Call("remind", {"text": "alarm", "when": "sunday at three am"}),
        "Eieruhr 61 Minuten": Call("remind", {"text": "timer", "when": "1 hour 1 minute"}),
        "volume 37 grazie": Call("setting", {"name": "volume", "value": "37"}),
    }


def test_no_row_repeats_a_bank_or_a_probe_or_calls_a_missing_tool(folder):
    rows = public_rows(folder, 0, ["web_search"], ["Cheerio, old bean!"], ["book the red-eye to tromso please"])
    assert [row.request for row in rows] == ["any drizzle due over tromso"]


def test_the_sample_is_seeded_and_a_large_intent_does_not_crowd_out_a_small_one(home, folder):
    sizes = {"weather": 900, "recipe": 900, "calories": 20}
    records = [{"text": f"{name} number {n}", "intent": name} for name, size in sizes.items() for n in range(size)]
    write_split(home, "clinc150", records)
    first, again, other = ([r.request for r in public_rows(folder, seed, ["web_search"], [], [])] for seed in (1, 1, 2))
    assert first == again
    assert set(first) != set(other)
    assert Counter(request.split()[0] for request in first) == {"weather": 265, "recipe": 265, "calories": 20}


def test_every_call_of_the_table_fits_its_tool(home):
    tools = Session(home.settings()).plugins.tools
    calls = [dict(label.call) for labels in load_labels().values() for label in labels if not label.answers]
    assert calls
    for call in calls:
        parameters = schema(tools[call.pop("tool")])
        assert set(parameters["required"]) <= call.keys() <= parameters["properties"].keys()


@pytest.mark.parametrize(
    "line",
    ["{", "[]", '{"text": "a"}', '{"text": 3, "intent": "b"}', '{"text": "a", "intent": "b", "slots": ["time"]}'],
)
def test_a_malformed_line_is_named(home, folder, line):
    home.write("sets/hwu64/train.jsonl", f'{{"text": "a", "intent": "b"}}\n{line}\n')
    with pytest.raises(DmaError, match=r"hwu64/train\.jsonl:2: this line is not"):
        public_rows(folder, 0, TOOLS, [], [])


def test_the_command_adds_valid_rows_with_their_source_and_writes_nothing_if_a_dataset_is_missing(home, dma, folder):
    command = ("data", "generate", "--only", home.write("bank.txt", "> morning!\n= Good morning.\n"), "--public")
    assert "gave 7 of them" in dma(*command, folder).stderr
    written = (home.path / "dma-rows.jsonl").read_text()
    sources = Counter(json.loads(line).get("source") for line in written.splitlines())
    assert sources == {None: 1, "clinc150": 4, "hwu64": 1, "home-assistant": 2}
    assert "8 rows: 0 errors, 0 warnings" in dma("data", "validate").stdout
    (folder / "hwu64/train.jsonl").unlink()
    failed = dma(*command, folder)
    assert failed.returncode
    assert "There is no file" in failed.stderr
    assert (home.path / "dma-rows.jsonl").read_text() == written


@pytest.mark.parametrize(
    ("scope", "skill", "reply", "right"),
    [
        ("now", "web", Call("web_search", {"query": "zeppelin to tromso"}), True),
        ("soon", "calendar", Call("web_search", {"query": "zeppelin to tromso"}), False),
        ("outside", "booking", "I can't book flights: I have no tool for that.", True),
        ("outside", "booking", "Enjoy the trip!", False),
        ("chat", "smalltalk", "Enjoy the trip!", True),
        ("chat", "smalltalk", Call("web_search", {"query": "zeppelin to tromso"}), False),
    ],
)
def test_the_benchmark_judges_what_the_loop_did(scope, skill, reply, right):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/intents.py"))
    request = Request("zeppelin to tromso", "made_up", scope=scope, skill=skill)
    done = benchmark["put"](request, ScriptedModel(reply, "I found nothing."), None)
    assert benchmark["is_right"](request, done) is right
