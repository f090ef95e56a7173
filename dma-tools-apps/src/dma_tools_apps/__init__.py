"""Applications, the desktop's controls, the system and calculations. A tool's code is imported when it runs."""

import functools
from pathlib import Path

from dma_core import Call, Check, Effect, RowGenerator, Rule, Settings, Tool, hookimpl
from dma_tools_apps.arguments import (
    Calculate,
    Clipboard,
    CloseApp,
    IsInstalled,
    Media,
    OpenApp,
    OpenFile,
    Setting,
    SystemInfo,
)
from dma_tools_apps.rules import named_file_is_opened, other_time_is_computed


@hookimpl
def dma_tools() -> list[Tool]:
    launch = functools.partial(Tool, effect=Effect.LAUNCH, plans=True)
    look = functools.partial(Tool, effect=Effect.READ)
    apps = {"start inkscape": OpenApp("inkscape"), "open map.svg with inkscape": OpenApp("inkscape", "map.svg")}
    readings = {
        "how much storage is left?": SystemInfo("disk"),
        "what day is it": SystemInfo("time"),
        "the fan is loud, what's running?": SystemInfo("processes"),
    }
    sums = {
        "what's 37 times 19": Calculate("37 * 19"),
        "what's the time in Nairobi?": Calculate("time in Nairobi"),
    }
    settings = {
        "speakers to 35": Setting("volume", "35"),
        "switch bluetooth on": Setting("bluetooth", "on"),
        "how bright is the screen set?": Setting("brightness"),
    }
    copies = {"copy 4471 to the clipboard": Clipboard("4471")}
    return [
        launch("open_app", OpenApp, "dma_tools_apps.launching:open_app", examples=apps),
        launch(
            "open_file",
            OpenFile,
            "dma_tools_apps.launching:open_file",
            examples={"open ticket.pdf": OpenFile("ticket.pdf")},
        ),
        look(
            "is_installed",
            IsInstalled,
            "dma_tools_apps.launching:is_installed",
            examples={"do I have blender?": IsInstalled("blender")},
        ),
        look("system_info", SystemInfo, "dma_tools_apps.readings:system_info", examples=readings),
        look("calculate", Calculate, "dma_tools_apps.calculating.tool:calculate", examples=sums),
        launch("setting", Setting, "dma_tools_apps.desktop.setting:setting", examples=settings, looks=_reads_a_setting),
        launch(
            "media",
            Media,
            "dma_tools_apps.desktop.media:media",
            examples={"skip this tune": Media("next")},
            looks=_asks_what_plays,
        ),
        launch(
            "clipboard",
            Clipboard,
            "dma_tools_apps.desktop.copying:clipboard",
            examples=copies,
            looks=lambda call: not call.args.get("text"),
        ),
        launch(
            "close_app",
            CloseApp,
            "dma_tools_apps.desktop.closing:close_app",
            examples={"close inkscape": CloseApp("inkscape")},
        ),
    ]


@hookimpl
def dma_rules() -> list[Rule]:
    return [
        Rule("named-file-is-opened", named_file_is_opened, ["open_app", "open_file"]),
        Rule("other-time-is-computed", other_time_is_computed, ["system_info"], until_trained=True),
    ]


@hookimpl
def dma_doctor_checks(settings: Settings) -> list[Check]:
    from dma_tools_apps.desktop_entries import installed
    from dma_tools_apps.launching import has_display

    fix = "" if has_display(settings.environ) else "There is no display: start DMA from your desktop to open them."
    return [Check("applications", f"{len(installed(settings))} found", fix, optional=True)]


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("apps", Path(__file__).with_name("banks"))]


def _reads_a_setting(call: Call) -> bool:
    from dma_tools_apps.desktop.wishes import only_reads

    return only_reads(str(call.args.get("name", "")), str(call.args.get("value", "")))


def _asks_what_plays(call: Call) -> bool:
    from dma_tools_apps.desktop.media import read_action

    return read_action(str(call.args.get("action", "")))[0] == "status"
