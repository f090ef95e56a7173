"""From what a person calls an application, or from a file's type, to its entry."""

import configparser
import mimetypes
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from dma_core.text import decode, stems
from dma_tools_apps.desktop_entries import App, data_folders

_FILLERS = "app application program software tool client default favourite favorite open start launch"
# What people say, the categories that serve it, and the type whose default application is the user's choice.
_ROLES = (
    ("browser web internet", "WebBrowser", "x-scheme-handler/https"),
    ("chat messenger messaging messages im", "InstantMessaging Chat IRCClient", ""),
    ("mail email inbox e", "Email", "x-scheme-handler/mailto"),
    ("terminal console shell command line prompt", "TerminalEmulator", ""),
    ("files file manager explorer browser finder", "FileManager", "inode/directory"),
    ("text editor notepad", "TextEditor", "text/plain"),
    ("code editor ide coding", "IDE", ""),
    ("music audio player songs", "Music Audio", "audio/mpeg"),
    ("video movie media player", "Video", "video/mp4"),
    ("drawing painting draw paint photo image picture editor", "RasterGraphics 2DGraphics", ""),
    ("word processor writer", "WordProcessor", ""),
    ("spreadsheet excel", "Spreadsheet", ""),
    ("slides presentation", "Presentation", ""),
    ("calculator", "Calculator", ""),
    ("calendar", "Calendar", "text/calendar"),
    ("task manager system monitor", "Monitor", ""),
    ("settings preferences control panel", "Settings", ""),
)
_LAUNCHERS = {"env", "flatpak", "snap", "sh", "bash", "python", "python3", "wine", "java"}


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _names(app: App) -> set[str]:
    identifier = app.id.removesuffix(".desktop")
    program = {os.path.basename(app.arguments[0])} - _LAUNCHERS
    return {_plain(name) for name in (*app.texts("Name"), identifier, identifier.rpartition(".")[2], *program)}


def choose(text: str, apps: list[App], environ: Mapping[str, str], *, guess: bool = True) -> list[App]:
    """Give the applications that fit a name, generic name, role or (with `guess`) misspelling best. Several tie."""
    wanted = set(stems(text)) - set(stems(_FILLERS)) or set(stems(text))
    core = re.sub(rf"\b(?:my|the|an?|{_FILLERS.replace(' ', '|')})\b", "", text, flags=re.IGNORECASE)
    spellings = {_plain(text), _plain(core)} - {""}
    visible = [app for app in apps if not app.flag("NoDisplay")]
    role = next((role for role in _ROLES if wanted and wanted <= set(stems(role[0]))), None)

    def having(*keys: str) -> list[App]:
        return [
            app for app in visible if wanted and wanted <= set(stems(" ".join(t for k in keys for t in app.texts(k))))
        ]

    def in_role() -> list[App]:
        if not role:
            return []
        preferred = default_for(role[2], apps, environ, chosen_only=True) if role[2] else None
        fitting = ([app for app in visible if category in app.items("Categories")] for category in role[1].split())
        return [preferred] if preferred else next(filter(None, fitting), [])

    def misspelt() -> list[App]:
        from rapidfuzz.distance import OSA

        def closeness(app: App) -> float:
            names = _names(app) | {_plain(word) for word in app.name.split()}
            return max((OSA.normalized_similarity(s, n) for s in spellings for n in names), default=0)

        best = max(map(closeness, visible), default=0)
        return [app for app in visible if closeness(app) == best >= 0.75] if guess else []

    attempts: tuple[Callable[[], list[App]], ...] = (
        lambda: [app for app in visible if spellings & set(map(_plain, app.texts("Name")))][:1],
        lambda: sorted(
            (app for app in apps if spellings & _names(app)), key=lambda a: (a.flag("NoDisplay"), len(a.id))
        )[:1],
        in_role,
        lambda: having("Name"),
        lambda: having("Name", "GenericName"),
        lambda: having("Name", "GenericName", "Keywords", "Categories"),
        lambda: [
            app
            for app in visible
            if _plain(core) == "".join(w[0] for w in app.name.lower().split()[:-1]) + _plain(app.name.split()[-1])
        ],
        misspelt,
    )
    for attempt in attempts:
        if found := attempt():
            return list({app.name: app for app in reversed(found)}.values())[::-1]
    return []


def mime_type(path: Path, environ: Mapping[str, str]) -> str:
    if path.is_dir():
        return "inode/directory"
    return mimetypes.guess_type(path.name)[0] or _xdg_mime(environ, "filetype", str(path)) or "application/octet-stream"


def default_for(kind: str, apps: list[App], environ: Mapping[str, str], *, chosen_only: bool = False) -> App | None:
    """Give the user's application for a type, or else any that handles it."""
    by_id = {app.id: app for app in apps}
    for attempt in (kind, "text/plain") if kind.startswith("text/") and not chosen_only else (kind,):
        names = _configured(attempt, environ)
        if not (chosen_only or by_id.keys() & names):
            names = [_xdg_mime(environ, "default", attempt), *(a.id for a in apps if attempt in a.items("MimeType"))]
        if found := next((by_id[name] for name in names if name in by_id), None):
            return found
    return None


def _configured(kind: str, environ: Mapping[str, str]) -> list[str]:
    """Read mimeapps.list, since xdg-mime is not everywhere, and cannot tell a choice from a fallback."""
    config = [
        environ.get("XDG_CONFIG_HOME") or f"{environ.get('HOME')}/.config",
        *environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":"),
    ]
    desktops = [f"{name.lower()}-" for name in environ.get("XDG_CURRENT_DESKTOP", "").split(":") if name]
    names: list[str] = []
    for folder in (*map(Path, config), *data_folders(environ)):
        for prefix in (*desktops, ""):
            parser = configparser.RawConfigParser(strict=False, delimiters="=")
            try:
                parser.read_string(decode((folder / f"{prefix}mimeapps.list").read_bytes()))
            except (OSError, configparser.Error):
                continue
            names += parser.get("Default Applications", kind, fallback="").split(";")
    return names


def _xdg_mime(environ: Mapping[str, str], *query: str) -> str:
    program = shutil.which("xdg-mime", path=environ.get("PATH"))
    try:
        return (
            subprocess.run(
                [program, "query", *query], env=environ, capture_output=True, text=True, timeout=5
            ).stdout.strip()
            if program
            else ""
        )
    except subprocess.TimeoutExpired:
        return ""
