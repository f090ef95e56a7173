"""Replace text as a person means it: a whole line, then whole words, and only then a part of a word."""

import os
import re

import attrs

from dma_core.text import clip

_MOST_IN_COMMON = 30


@attrs.frozen
class Edit:
    """A text after a replacement."""

    text: str
    count: int
    inside_words: bool = False


def as_whole_words(text: str) -> str:
    """Give a pattern for a text that is no part of a longer word or number."""
    return rf"(?<!\w)(?<!\d[.,](?=\d)){_anywhere(text)}(?!\w|(?<=\d)[.,]\d)"


def replaced(text: str, old: str, new: str) -> Edit | None:
    """Make the narrowest replacement that matches, or give None if `old` is not in the text."""
    patterns = [as_whole_words(old), f"(?i:{as_whole_words(old)})", _anywhere(old)]
    if old.isdigit() and (unit := re.fullmatch(r"[\d.,]+([^\W\d]+)", new)):  # "10" is to become "14mm", in "10mm".
        patterns.insert(0, as_whole_words(old + unit[1]))
    if not new:  # Removing all of a line removes the line, and then leaves the same words in other lines alone.
        patterns.insert(0, rf"(?mi:^[ \t]*(?:[-*] |#+ )?(?:\[[ x]\] )?{_anywhere(old)}[ \t]*(?:\r?\n|\Z))")
    for pattern in patterns:
        changed, count = re.subn(pattern, lambda _: new, text)
        if count:
            return Edit(changed, count, pattern == _anywhere(old) and old.isalnum() and old.isascii())
    return None


def replacement_text(old: str, new: str) -> str:
    """Give the receipt of a replacement, up to the file's name."""
    if not new:
        return f'Removed "{clip(old, 40)}" from'
    same = len(os.path.commonprefix([old, new]))
    if same > _MOST_IN_COMMON:  # Cut at their ends, the two would read the same.
        old, new = (f"…{text[same - _MOST_IN_COMMON // 2 :]}" for text in (old, new))
    return f'Replaced "{clip(old, 40)}" with "{clip(new, 40)}" in'


def _anywhere(text: str) -> str:
    return re.escape(text).replace("\\\n", r"\r?\n")
