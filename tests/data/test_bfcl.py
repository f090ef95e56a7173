import runpy
from pathlib import Path

import pytest

from dma_core import Call
from dma_core.testing import ScriptedModel


@pytest.fixture(scope="module")
def bfcl(shared):
    shared("bfcl")
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/bfcl.py"))


def accepted(value):
    if isinstance(value, dict):
        return {name: accepted(options[0]) for name, options in value.items() if options[0] != ""}
    return list(map(accepted, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("category", ["simple_python", "multiple"])
def test_the_published_answers_pass_and_altered_ones_fail(bfcl, category):
    right, cases = 0, bfcl["cases"](category)
    for case, truth in cases:
        ((name, answer),) = truth.items()
        args = accepted({key: sorted(options, key=lambda option: option == "") for key, options in answer.items()})
        call = bfcl["first_call"](ScriptedModel(Call(name, args)), case, "json")
        right += bfcl["passes"](call, case, truth)
        wrong = [
            None,
            Call("other", args),
            Call(name, args | {"extra": 1}),
            Call(name, args | {next(iter(answer)): "?!"}),
        ]
        assert not any(bfcl["passes"](call, case, truth) for call in wrong)
    assert right == len(cases)


def test_an_irrelevant_case_passes_only_without_a_call(bfcl):
    for case, truth in bfcl["cases"]("irrelevance"):
        calls = [bfcl["first_call"](ScriptedModel(reply), case, "json") for reply in ("No.", Call("a"))]
        assert [bfcl["passes"](call, case, truth) for call in calls] == [True, False]
