"""A correction, of which only the small changes are taken."""

import difflib
import re

from dma_core import Writer
from dma_core.text import counted
from dma_tools_fs.composing.material import parts_of
from dma_tools_fs.composing.replies import Composed, ask, one_by_one

_ROLE = "You correct spelling and grammar. Change nothing else, and reply with only the corrected text."
_ORDER = "Correct the spelling mistakes in this text:\n\n"
_SHORTEST_LINE = 5
"""Words."""
_PART_SIZE = 500
"""A small model copies a short text faithfully, and retells a long one."""
_WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)*"
_TOKEN = rf"<[^<>]*>|[^\s<]*(?:[\d@/_\\]|\w\.\w)[^\s<]*|{_WORD}"
"""A tag, figure, address or path, which is never changed, or else a word."""
_LEAST_LIKENESS = 0.6
_LONGEST_SMALL_WORD = 4
_LEAST_COPIED = 0.5


def correct(writer: Writer, text: str) -> Composed:
    """Correct a text part by part. Its layout, punctuation and figures stay as they are."""
    corrected, unchecked = [], 0
    for part in one_by_one(parts_of(text, _PART_SIZE), writer):
        if not re.search(_WORD, part):
            corrected.append(part)
            continue
        written = ask(writer, _ROLE, f"{_ORDER}{part.strip()}")
        mended = _with_small_changes(part, written.text)
        has_lines = "\n" in part.strip()
        if mended != part and has_lines:
            again = _with_passed_lines(writer, part, mended or part)
            mended = mended if again == part else again
        unchecked += mended is None or not written.whole
        corrected.append(mended or part)
    notes = (f"The writer failed on {counted(unchecked, 'passage')}, where mistakes may be left.",) if unchecked else ()
    return Composed("".join(corrected), notes)


def _with_passed_lines(writer: Writer, part: str, mended: str) -> str:
    """Where a part had mistakes or was retold, put each unchanged line to the writer alone. It overlooks some."""
    lines = mended.split("\n")
    for at, (before, line) in enumerate(zip(part.split("\n"), lines, strict=True)):
        if line == before and len(re.findall(_WORD, line)) >= _SHORTEST_LINE:
            reply = writer.write(_ROLE, f"{_ORDER}{line.strip()}").text
            lines[at] = _with_small_changes(line, reply) or line
    return "\n".join(lines)


def _with_small_changes(text: str, reply: str) -> str | None:
    """Take over each word that the reply spells otherwise, or give None if the reply is not that text at all."""
    found, new = list(re.finditer(_TOKEN, text)), re.findall(_TOKEN, reply)
    old = [token[0] for token in found]
    changes: dict[int, str] = {}
    copied = 0
    for tag, start, stop, new_start, new_stop in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            copied += stop - start
        elif tag == "replace":
            changes |= {start + at: word for at, word in _respelled(old[start:stop], new[new_start:new_stop]).items()}
    if copied + len(changes) < _LEAST_COPIED * len(old):
        return None
    for at, word in sorted(changes.items(), reverse=True):
        text = text[: found[at].start()] + word + text[found[at].end() :]
    return text


def _respelled(old: list[str], new: list[str]) -> dict[int, str]:
    """Pair some words with those that stand in their place, by their likeness."""
    changes = {}
    # Grammar swaps small words that look little alike, such as "is" and "are".
    is_small = len(old) == len(new) == 1 and max(len(old[0]), len(new[0])) <= _LONGEST_SMALL_WORD
    candidates = [" ".join(new)] if len(old) == 1 and len(new) == 2 else []  # "Alot" becomes "a lot".
    by_letters = {word.casefold(): word for word in [*candidates, *new] if re.fullmatch(rf"{_WORD}(?: {_WORD})?", word)}
    for at, word in enumerate(old):
        nearest = difflib.get_close_matches(word.casefold(), by_letters, n=1, cutoff=0 if is_small else _LEAST_LIKENESS)
        if nearest and re.fullmatch(_WORD, word):
            changes[at] = by_letters[nearest[0]]
    return changes
