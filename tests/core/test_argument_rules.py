"""Arguments for tools that a model knows only by their descriptions."""

import pytest

from dma_core import Call, Request
from dma_core.builtin.argument_rules import arguments_as_typed


@pytest.mark.parametrize(
    ("text", "args", "mended"),
    [
        ("track a.py in ~/code/x", {"repo": "~/code/x/a.py", "files": ["a.py"]}, {"repo": "~/code/x"}),
        ("show a.py in ~/code/x", {"path": "~/code/x/a.py"}, {}),
        ("copy ~/code/x/a.py as a.py", {"path": "~/code/x/a.py", "name": "a.py"}, {}),
        ("a table at 7:30 pm", {"time": "07:30"}, {"time": "19:30"}),
        ("open from 8am to 8pm", {"start": "08:00", "end": "20:00"}, {}),
    ],
)
def test_only_a_value_that_strays_from_the_typed_one_is_mended(text, args, mended):
    verdict = arguments_as_typed(Call("plugged_in", args), Request(text), None)
    assert (verdict.call.args if verdict else args) == args | mended
