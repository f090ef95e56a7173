"""Count how often a model picks the example plugin's tools, which it has never been trained on."""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

from dma_core import Agent, Session, load_settings, open_model
from dma_core.settings import borrowing
from dma_core.testing import ScratchHome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--requests", type=Path, default=Path(__file__).with_name("plugin-requests.tsv"))
    arguments = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1] / "examples/dma-plants/src"))
    import dma_plants

    settings, right = load_settings(model=arguments.model), 0
    cases = [line.split("\t") for line in arguments.requests.read_text().splitlines() if not line.startswith("#")]
    with contextlib.closing(open_model(settings)) as model:
        for tool, _, request in cases:
            with tempfile.TemporaryDirectory() as folder:
                session = Session(
                    borrowing(ScratchHome(Path(folder)).settings(), settings), plugins={"plants": dma_plants}
                )
                done = Agent(model, session).ask(request)
            right += (called := [step.call.tool for step in done.steps]) == [tool]
            print("ok  " if called == [tool] else "FAIL", request, "|", done.answer, file=sys.stderr)
    print(f"The right tool for {right} of {len(cases)} requests.")


if __name__ == "__main__":
    main()
