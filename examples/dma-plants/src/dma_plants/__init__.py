"""Keeps track of watering in ~/plants.txt, with a line such as `2031-04-02 fern` for each time."""

import re
from datetime import date
from pathlib import Path

import attrs

from dma_core import (
    Agent,
    Context,
    DmaError,
    Effect,
    Entry,
    MemoryTier,
    Plan,
    Result,
    RowGenerator,
    Settings,
    SlashCommand,
    Tool,
    hookimpl,
)
from dma_core.files import Append
from dma_core.text import counted, decode


@attrs.frozen
class WaterPlant:
    """Record that a plant was watered."""

    plant: str


@attrs.frozen
class ThirstyPlants:
    """List the plants that need water."""


def diary(settings: Settings) -> Path:
    return settings.folders.home / "plants.txt"


def waterings(text: str) -> list[tuple[str, str]]:
    return re.findall(r"(?m)^(\d{4}-\d\d-\d\d) +(.*\S)", text)


def last_watered(settings: Settings) -> dict[str, str]:
    text = decode(diary(settings).read_bytes()) if diary(settings).exists() else ""
    return {plant: day for day, plant in sorted(waterings(text))}


def water_plant(args: WaterPlant, context: Context) -> Plan:
    if not (plant := " ".join(args.plant.lower().split())):
        raise DmaError("Say which plant was watered.")
    line = f"{context.now:%Y-%m-%d} {plant}"

    def finish() -> Result:
        return Result.done(f"Noted that the {plant} was watered on {last_watered(context.settings)[plant]}.")

    return Plan(f"Add to ~/plants.txt: {line}", finish, (Append(diary(context.settings), f"{line}\n".encode()),))


def thirsty_plants(_args: ThirstyPlants, context: Context) -> Result:
    most = context.options("plants").get("days", 7)
    today = context.now.date()
    dry = {plant: (today - date.fromisoformat(day)).days for plant, day in last_watered(context.settings).items()}
    lines = [f"{plant}: {counted(days, 'day')} without water" for plant, days in dry.items() if days >= most]
    return Result.shown("\n".join(lines) or "No plant needs water.")


def list_plants(agent: Agent, _text: str) -> str:
    watered = last_watered(agent.session.settings)
    return "\n".join(f"{plant}: last watered on {day}" for plant, day in watered.items()) or "No plants yet."


@hookimpl
def dma_tools() -> list[Tool]:
    watering = {"I gave the ivy a drink": WaterPlant("ivy"), "just watered my cactus": WaterPlant("cactus")}
    asking = {"which plants need watering?": ThirstyPlants()}
    return [
        Tool("water_plant", WaterPlant, water_plant, Effect.CHANGE, plans=True, examples=watering),
        Tool("thirsty_plants", ThirstyPlants, thirsty_plants, Effect.READ, examples=asking),
    ]


@hookimpl
def dma_memory_tiers() -> list[MemoryTier]:
    def entries(text: str) -> list[Entry]:
        return [Entry(f"The {plant} was watered", date=day) for day, plant in waterings(text)]

    return [MemoryTier("plants", diary, entries)]


@hookimpl
def dma_slash_commands() -> list[SlashCommand]:
    return [SlashCommand("plants", "List the plants, and when each was last watered", list_plants)]


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("plants", Path(__file__).with_name("banks"))]
