"""The shell."""

from pathlib import Path

from dma_core import Check, Effect, RowGenerator, Settings, Tool, hookimpl
from dma_tools_bash.confinement import obstacle
from dma_tools_bash.running import MAX_SECONDS, ExecuteBash, execute_bash


@hookimpl
def dma_tools() -> list[Tool]:
    examples = {"run git status": ExecuteBash("git status")}
    return [
        Tool(
            "execute_bash",
            ExecuteBash,
            execute_bash,
            Effect.SHELL,
            plans=True,
            timeout=MAX_SECONDS + 10,
            examples=examples,
        )
    ]


@hookimpl
def dma_doctor_checks(settings: Settings) -> list[Check]:
    problem = obstacle(settings.environ)
    fix = "Install bubblewrap, and allow it user namespaces." if problem else ""
    return [Check("shell", f"not confined: {problem}" if problem else "confined by bubblewrap", fix, optional=True)]


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("bash", Path(__file__).with_name("banks"))]
