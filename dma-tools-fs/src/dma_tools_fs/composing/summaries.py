"""A summary, whose figures stand in its source."""

import contextlib
import re

from dma_core import DmaError, Writer
from dma_core.text import ENGLISH, counted, stems
from dma_tools_fs.composing.material import part_size, parts_of
from dma_tools_fs.composing.replies import Composed, NothingWritten, ask, one_by_one, with_text
from dma_tools_fs.numerals import as_number

_ROLE = "You summarize texts briefly, using only what they say."
_TOKENS_OF_A_PART, _TOKENS_OF_THE_WHOLE = 100, 200
_USUAL_SENTENCES = 3
_LEAST_WORDS_TAKEN = 3


def summarize(writer: Writer, task: str, text: str) -> Composed:
    """Summarize each part, and then those summaries, until one part is left. With no text, the task holds it."""
    source, size, dropped = text or task, part_size(writer), 0
    length = ENGLISH.pattern("length_in_sentences").search(task)
    most = max(1, as_number(length["count"])) if length else _USUAL_SENTENCES
    while len(text) > size:
        shorter = []
        for part in one_by_one(parts_of(text, size), writer):
            sentences = _sentences(writer, with_text("Summarize this in two sentences.", part), _TOKENS_OF_A_PART)
            kept = _supported(sentences, part)
            dropped += len(sentences) - len(kept)
            shorter.append("".join(kept).strip()[: size // 5])  # So that each round shortens the text.
        text = "\n\n".join(shorter)
    order = f"Summarize this in at most {counted(most, 'sentence')}"
    sentences = _sentences(writer, with_text(f"{order}: {task}", text), _TOKENS_OF_THE_WHOLE)
    if text and _is_about_the_task("".join(sentences), task, text):
        with contextlib.suppress(NothingWritten):
            sentences = _sentences(writer, with_text(f"{order}.", text), _TOKENS_OF_THE_WHOLE)
    if length and len(sentences) > most:  # Cutting it would lose the end, which often holds the outcome.
        sentences = _sentences(writer, with_text(f"{order}.", "".join(sentences)), _TOKENS_OF_THE_WHOLE)
    kept = _supported(sentences, source)
    if not kept:
        raise DmaError(
            "The writer's summary had figures that are not in the text. Set a larger `writer` in the config."
        )
    dropped += len(sentences) - len(kept)
    notes = (f"Left out {counted(dropped, 'sentence')} with a figure that is not in the text.",) if dropped else ()
    return Composed("".join(kept).strip(), notes)


def _is_about_the_task(summary: str, task: str, text: str) -> bool:
    """Say whether a summary takes next to nothing from the text's body. A remark in the task can have that effect."""
    body = set(stems(text.strip().partition("\n")[2] or text)) - set(stems(task))
    return len(body & set(stems(summary))) < min(_LEAST_WORDS_TAKEN, len(body) // 4 + 1)


def figures_in(text: str) -> set[str]:
    """Give a text's numbers, each in one spelling: 1,200.00 is 1200, and "three" is 3."""
    text = re.sub(r"(?m)^\W*\d{1,2}[.)] ", "", text)  # A list's own numbers.
    numbers = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    figures = {re.sub(r"^0+(?=\d)|\.0+$|(?<=\.\d)0+$", "", number) for number in numbers}
    spelled = ENGLISH.table("numbers")
    # "One" is mostly no figure.
    return figures | {str(spelled[word]) for word in re.findall(r"\w+", text.casefold()) if spelled.get(word, 1) != 1}


def _sentences(writer: Writer, request: str, most_tokens: int) -> list[str]:
    """Give a reply's finished sentences, each with the space after it."""
    written = ask(writer, _ROLE, request, most_tokens=most_tokens)
    ends = [found.end() for found in ENGLISH.pattern("end_of_sentence").finditer(written.text)]
    if written.whole or not ends:
        ends.append(len(written.text))
    return [written.text[start:end] for start, end in zip([0, *ends], ends, strict=False) if end > start]


def _supported(sentences: list[str], source: str) -> list[str]:
    known = figures_in(source)
    return [sentence for sentence in sentences if figures_in(sentence) <= known]
