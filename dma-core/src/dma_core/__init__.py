"""DMA's public Python API. Beside it, `dma_core.files`, `dma_core.text` and `dma_core.testing` are public."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dma_core.agent import Agent
    from dma_core.context import Context
    from dma_core.errors import DmaError
    from dma_core.events import Approval, Calling, Done, Event, Notice, Question, Step, Text
    from dma_core.hookspecs import Check, RowGenerator, SlashCommand, hookimpl
    from dma_core.memory.tiers import Entry, MemoryTier
    from dma_core.models.catalog import open_model
    from dma_core.session import Session
    from dma_core.settings import Settings, load_settings
    from dma_core.tools import Call, Effect, Plan, Result, Tool

__all__ = [
    "Agent",
    "Approval",
    "Call",
    "Calling",
    "Check",
    "Context",
    "DmaError",
    "Done",
    "Effect",
    "Entry",
    "Event",
    "MemoryTier",
    "Notice",
    "Plan",
    "Question",
    "Result",
    "RowGenerator",
    "Session",
    "Settings",
    "SlashCommand",
    "Step",
    "Text",
    "Tool",
    "hookimpl",
    "load_settings",
    "open_model",
]

# Imported on first use, so that `dma --help` pays for none of them.
_HOMES = {
    "agent": "Agent",
    "context": "Context",
    "errors": "DmaError",
    "events": "Approval Calling Done Event Notice Question Step Text",
    "hookspecs": "Check RowGenerator SlashCommand hookimpl",
    "memory.tiers": "Entry MemoryTier",
    "models.catalog": "open_model",
    "session": "Session",
    "settings": "Settings load_settings",
    "tools": "Call Effect Plan Result Tool",
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(importlib.import_module(f"dma_core.{module}"), name)
    raise AttributeError(f"module 'dma_core' has no attribute {name!r}")
