"""A new text, which must hold the names and figures that the user gave."""

import re

from dma_core import DmaError, Writer, Written
from dma_core.text import stems, words
from dma_tools_fs.composing.replies import Composed, NothingWritten, as_composed, ask, is_a_refusal, with_text
from dma_tools_fs.composing.summaries import figures_in
from dma_tools_fs.language import FILE_WORDS

_IN_THEIR_VOICE = "You write short texts for the user, in their voice, with every name and detail that they give."
_ROLES = (_IN_THEIR_VOICE, "You are a helpful assistant. Keep it short.", _IN_THEIR_VOICE)
"""One for each attempt. A small writer that fails in one role often does well in the other."""


def write_draft(writer: Writer, task: str, text: str) -> Composed:
    """Write a text, and again while it lacks a detail. The attempt that lacks the fewest is kept."""
    order, details = _as_an_order(task), _details_in(task)
    drafts: list[Written] = []
    for number, role in enumerate(_ROLES, 1):
        is_last = number == len(_ROLES)
        reminder = f" Mention {', '.join(details)}." if is_last and details else ""
        try:
            written = ask(writer, role, with_text(order + reminder, text), attempt=int(is_last))
        except NothingWritten:
            continue
        if is_a_refusal(written.text, task) or words(written.text) in (words(order), words(task)):
            continue
        if FILE_WORDS.pattern("only_a_subject_line").fullmatch(written.text):
            continue
        drafts.append(written)
        if not _lacking(details, written.text):
            break
    if not drafts:
        raise DmaError("The writer wrote nothing of use. Try other words, or set a larger `writer` in the config.")
    best = as_composed(min(drafts, key=lambda draft: len(_lacking(details, draft.text))))
    lacking = _lacking(details, best.text)
    return Composed(best.text, (*best.notes, f"The writer left out {', '.join(lacking)}.") if lacking else best.notes)


def _as_an_order(task: str) -> str:
    """Word a task as "Write ...". A small writer repeats "a note to Bo", and takes "thank Bo" as said to itself."""
    rest = FILE_WORDS.pattern("before_a_task").sub("", task)
    if FILE_WORDS.pattern("verb_of_writing").match(rest):
        order = rest[0].upper() + rest[1:]
    elif FILE_WORDS.pattern("verb_of_a_message").match(rest):
        order = f"Write a short message to {rest[0].lower()}{rest[1:]}"
    else:
        order = f"Write {rest}" if FILE_WORDS.pattern("article").match(rest) else f"Write this: {task}"
    return order if order.endswith((".", "!", "?")) else f"{order}."


def _details_in(task: str) -> list[str]:
    """Give the names and figures of a task, but not those that say how or where the text is to be written."""
    task = FILE_WORDS.pattern("manner_of_writing").sub(" ", task)
    names = re.findall(r"(?<=[\w,] )[A-ZÀ-Þ][a-zß-ÿ]{2,}\b", task)
    figures = re.findall(r"(?<![\w.:/-])\d+(?:[.,]\d+)*(?![\w:/-]|\.\w)", task)
    return list(dict.fromkeys([*filter(stems, names), *figures]))


def _lacking(details: list[str], text: str) -> list[str]:
    figures, said = figures_in(text), set(words(text))
    return [
        detail
        for detail in details
        if not (figures_in(detail) <= figures if detail[0].isdigit() else set(words(detail)) <= said)
    ]
