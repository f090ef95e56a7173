"""Take a task apart: what is to be written, the text that was typed with it, and where it is to be saved."""

import re
from pathlib import PurePath

from dma_core.text import ENGLISH, stems, words
from dma_tools_fs.language import FILE_WORDS


def order_and_text(task: str) -> tuple[str, str]:
    """Part "make this polite: send it now" at its colon. With no text after a colon, all of it is the order."""
    found = re.match(r"(?s)([^\n]+?):\s+(.*\w.*)", task)
    return (found[1], found[2].strip()) if found else (task, "")


def question_in(task: str) -> str:
    """Give the first clause that opens as a question does, or ""."""
    clauses = re.split(r"[,.;!] |(?<=\?) ", task)
    return next(filter(ENGLISH.pattern("question_opening").match, clauses), "")


def without_saving(task: str, path: str) -> str:
    """Leave out where a text is to go. A writer that reads of a file answers that it cannot reach files."""
    place = PurePath(path.strip())
    of_the_place = {*words(place.stem), *words(place.parent.name)}

    def unless_about_the_place(clause: re.Match[str]) -> str:
        return "" if of_the_place.intersection(words(clause[0])) else clause[0]

    rest = FILE_WORDS.pattern("order_to_save").sub(unless_about_the_place, task)
    if place.suffix:
        before, folder = FILE_WORDS.pattern("before_a_target").pattern, re.escape(place.parent.name or "home")
        after = rf" (?:in|on) (?:the |my )?{folder}(?: folder)?\b"
        naming = rf"(?i)(?:{before}|,? )\S*{re.escape(place.name)}(?![\w/])(?:{after})?"
        rest = re.sub(naming, "", rest)
    return rest.strip(" ,;") if stems(rest) else task
