"""What the spelling of a path says by itself, with no look at the disk."""

import re
from pathlib import Path

PREVIOUS = "previous"
"""As a source, it stands for what the last call gave."""
ARCHIVE_ENDINGS = {
    ".zip": "",
    ".tar": "",
    ".tar.gz": "gz",
    ".tgz": "gz",
    ".tar.bz2": "bz2",
    ".tbz2": "bz2",
    ".tar.xz": "xz",
    ".txz": "xz",
}
"""Each with the compression of a tar archive that has it."""


def is_glob(text: str) -> bool:
    return any(mark in text for mark in "*?")


def is_bare(text: str) -> bool:
    """Say whether a path is a name without its place."""
    return "/" not in text.rstrip("/")


def is_bare_target(text: str) -> bool:
    return is_bare(text.strip()) and not text.strip().startswith("~")


def is_file_name(text: str) -> bool:
    """Say whether a text ends as a file's name does, so that it is no description."""
    return bool(re.fullmatch(r"[^*?]*[^*?\s]\.(?=\d?[^\W\d])\w{1,10}", text.strip("\"'` ")))


def last_name(text: str) -> str:
    """Give the last part of a target as it was written, in its own letter case."""
    return text.strip().strip("\"'").rstrip("/").rpartition("/")[2]


def literal_brackets(pattern: str) -> str:
    """Make a glob's brackets stand for themselves: they are far more common in names than as a class of characters."""
    return pattern.replace("[", "[[]")


def ending_of(path: Path) -> str:
    """Give the ending by which a name is an archive's, or ""."""
    return next((ending for ending in ARCHIVE_ENDINGS if path.name.casefold().endswith(ending)), "")


def has_ending(name: str) -> bool:
    """Say whether a name says what its file is. "a.log.1" and ".profile" do, and "Dr. Rao" and "Plan v1.2" do not."""
    return bool(re.search(r"\.\d*[^\W\d][^\s.]*(?:\.\d+)*$", name))


def file_names_in(text: str) -> list[str]:
    """Give each word of a text that is spelled like a file's name or path, once."""
    return list(dict.fromkeys(re.findall(r"[\w~./-]*\w\.[a-zA-Z]\w{1,4}\b", text)))
