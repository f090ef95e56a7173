"""Replace text as a person means it: a whole word, a whole line, a list's item, or the value after a label."""

import re

import attrs

from dma_core.text import clip

_REMOVING = re.compile(r"\b(?:remov\w*|delet\w*|drop|eras\w*|rid|take|scrap)\b", re.IGNORECASE)
_VALUES = (r"[^\s@,;]+@[^\s@,;]+", r"https?://[^\s,;]+", r"\+?\d(?:[\d.:/ -]*\d)?")
"""The kinds of value that a label is known from."""


@attrs.frozen
class Edit:
    """A text after a replacement."""

    text: str
    count: int
    wording: str
    """The receipt, up to the file's name."""
    inside_words: bool = False


def replaced(text: str, old: str, new: str, request: str) -> Edit | None:
    """Make the narrowest replacement that matches, or give None if `old` is not in the text."""
    wanted = re.escape(old).replace("\\\n", r"\r?\n")
    whole_words = rf"(?<!\w)(?<!\d[.,](?=\d)){wanted}(?!\w|(?<=\d)[.,]\d)"
    if request and not new and not _REMOVING.search(request):
        ticked, count = re.subn(rf"(?mi)^([ \t]*(?:[-*] )?)\[ \](?= [^\n]*{whole_words})", r"\1[x]", text)
        if count == 1:
            return Edit(ticked, 1, f'Ticked off "{clip(old, 40)}" in')
    if request and (edit := _after_label(text, whole_words, old, new, request)):
        return edit
    # Removing all of a line removes the line, and then leaves the same words in other lines alone.
    line = rf"(?mi:^[ \t]*(?:[-*] )?(?:\[[ x]\] )?{wanted}[ \t]*(?:\r?\n|\Z))"
    wording = f'Replaced "{clip(old, 40)}" with "{clip(new, 40)}" in' if new else f'Removed "{clip(old, 40)}" from'
    for pattern in (*[line] * (not new), whole_words, f"(?i:{whole_words})", wanted):
        changed, count = re.subn(pattern, lambda _: new, text)
        if count:
            return Edit(changed, count, wording, pattern == wanted and old.isalnum() and old.isascii())
    return None


def _after_label(text: str, label: str, old: str, new: str, request: str) -> Edit | None:
    """For "change Tom's number to 555", replace the one number on Tom's line, and not Tom."""
    kind = next((kind for kind in _VALUES if re.fullmatch(kind, new)), "")
    if not kind or re.search(kind, old) or re.search(rf"{label}\W* (?:with|by|for) ", request, re.IGNORECASE):
        return None
    lines = list(re.finditer(rf"(?i){label}(?:[^\n,:=\t]{{0,20}}[,:=\t]| +(?=\d))([^\n]*)", text))
    values = list(re.finditer(rf"(?<![\w@]){kind}(?![\w@])", lines[0][1])) if len(lines) == 1 else []
    if len(values) != 1:
        return None
    start, end = (lines[0].start(1) + at for at in values[0].span())
    return Edit(
        text[:start] + new + text[end:], 1, f'Replaced "{values[0][0]}" with "{new}" after "{clip(old, 40)}" in'
    )
