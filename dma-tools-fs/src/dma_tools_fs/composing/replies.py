"""Ask the writer, and take the text out of its reply."""

import re
from collections.abc import Iterator, Sequence

import attrs

from dma_core import DmaError, Writer, Written
from dma_core.text import ENGLISH
from dma_tools_fs.composing.examples import Examples
from dma_tools_fs.language import FILE_WORDS


class NothingWritten(DmaError):
    """The writer's reply was empty."""


@attrs.frozen
class Composed:
    """A text, with what the user should know of it."""

    text: str
    notes: tuple[str, ...] = ()


def ask(
    writer: Writer, role: str, request: str, *, most_tokens: int = 512, attempt: int = 0, examples: Examples = ()
) -> Written:
    """Give a reply without the words and rules that a chat model puts around a text."""
    written = writer.write(role, request, most_tokens=most_tokens, attempt=attempt, examples=examples)
    text, has_preamble = ENGLISH.pattern("writers_preamble").subn("", written.text)
    if has_preamble:
        text = re.sub(r"(?s)\A\s*---\n(.*)\n---(?:\n.*)?\Z", r"\1", text)
    text = re.sub(r'\A"([^"]*)"\Z', r"\1", text.strip()).strip()
    if has_preamble and not (text or attempt):  # It announced a text, and stopped.
        return ask(writer, role, request, most_tokens=most_tokens, attempt=1, examples=examples)
    if not text:
        raise NothingWritten("The writer wrote nothing. Try other words, or set a larger `writer` in the config.")
    return Written(text, written.whole)


def is_a_refusal(reply: str, request: str) -> bool:
    """Say whether the writer declined, in words that the user did not ask it to write."""
    refusal = FILE_WORDS.pattern("writers_refusal").search(reply)
    return bool(refusal) and not FILE_WORDS.pattern("asks_to_decline").search(request)


def as_composed(written: Written) -> Composed:
    return Composed(written.text, () if written.whole else ("The writer did not finish, so some text is missing.",))


def with_text(task: str, text: str) -> str:
    """Put a text before its task. A small model follows what it read last."""
    return f"{text.strip()}\n\n{task}" if text.strip() else task


def one_by_one(parts: Sequence[str], writer: Writer) -> Iterator[str]:
    """Go through parts, with a progress bar if there are several."""
    for done, part in enumerate(parts):
        if len(parts) > 1:
            writer.progress("Working through the text", done, len(parts))
        yield part
