"""The whole of CI. Sessions run in .venv, which `scripts/test` prepares, so llama.cpp is built only once."""

import os
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "types", "validate", "tests"]
_generated: dict[str, str] = {}


@nox.session
def lint(session: nox.Session) -> None:
    """Check the style and formatting of all code."""
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")


@nox.session
def types(session: nox.Session) -> None:
    """Check the source's types, strictly."""
    session.run("mypy", *sorted(map(str, Path().glob("dma-*/src"))))


@nox.session
def validate(session: nox.Session) -> None:
    """Generate a sample of the built-in banks' rows, and check them. `-- --rows N` takes more."""
    scratch = Path(session.create_tmp()).resolve()
    rows, env = str(scratch / "rows.jsonl"), {"XDG_CONFIG_HOME": str(scratch)}
    session.run(
        "dma",
        "data",
        "generate",
        "--out",
        rows,
        *(session.posargs if "--rows" in session.posargs else ["--rows", "1300"]),
        env=env,
    )
    session.run("dma", "data", "validate", rows, env=env)
    _generated["DMA_TEST_ROWS"] = rows  # So that the tests need not make them again.


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests. Some download small models, so the hub's variables are passed on."""
    hub = {name: value for name, value in os.environ.items() if name.startswith("HF_HUB_")}
    # A real model needs both cores to itself.
    parts = [["-m", "not model", "--numprocesses", "2", "--dist", "loadfile"], ["-m", "model"]]
    for arguments in [session.posargs] if session.posargs else parts:
        session.run("pytest", *arguments, env=hub | _generated)


@nox.session
def train(session: nox.Session) -> None:
    """Run `dma train`, with the arguments after `--`."""
    session.run("dma", "train", *session.posargs)
