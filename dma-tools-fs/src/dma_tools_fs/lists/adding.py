"""Put new items where they belong in a list, spelled like their neighbours."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

import attrs

from dma_core import Ambiguous, NotFound
from dma_core.text import ENGLISH
from dma_tools_fs.lists.lines import HEADING_DEPTH, Line, Outline, Row
from dma_tools_fs.lists.marks import can_tick, has_box, open_mark, ticked
from dma_tools_fs.lists.matching import fitting, headings_meant, items_meant
from dma_tools_fs.lists.parsing import is_marked, read_item, read_new_item

_WORDS_OF_A_PART = 4


@attrs.frozen
class Place:
    """Where new items go: before the line at `index`, spelled like `model`, under `heading`."""

    outline: Outline
    """The list, with the heading if that is new."""
    index: int
    model: Line
    heading: Line | None = None


def new_items(content: str, outline: Outline, *, parts_at_commas: bool) -> list[Line]:
    """Read what is to be added: an item a line, or "figs, rye and jam" where the list's own items have no commas."""
    lines = list(filter(str.strip, content.splitlines()))
    given = list(map(read_item, lines))
    if [item.number for item in given] != list(range(1, len(given) + 1)):  # Otherwise the numbers only count them.
        given = [read_new_item(line, outline) for line in lines]
    if not parts_at_commas or any("," in item.text for item in outline.items):
        return given
    return [attrs.evolve(item, text=part) for item in given for part in _parts(item.text, outline)]


def place_for(outline: Outline, where: str) -> Place:
    """Read "Fruit", "the top" or "after milk". A heading that the list lacks is made."""
    found = ENGLISH.pattern("place_in_a_list").fullmatch(where.strip())
    if not found or found["end"]:
        return _at_end_of(outline, _usual_heading(outline))
    if found["top"] and outline.items:
        first = outline.items[0]
        return Place(outline, outline.lines.index(first), first)
    if found["item"]:
        beside = _only(items_meant(outline, found["item"]), where, found["item"], f"{found['side']} ")
        index = outline.lines.index(beside)
        return Place(outline, index + len(outline.block(beside)) if found["after"] else index, beside)
    if not found["heading"]:
        return _at_end_of(outline, _usual_heading(outline))
    lines = headings_meant(outline, where) or headings_meant(outline, found["heading"])
    lines = lines or [item for item in fitting(outline.items, found["heading"]) if is_marked(item)][:1]
    if lines:
        return _at_end_of(outline, _only(lines, where, found["heading"], ""))
    return _under_new_heading(outline, found["heading"])


def inserted(place: Place, items: Sequence[Line], today: date) -> tuple[Outline, list[Line]]:
    """Give the list with the items at a place, and their new lines."""
    added = in_style(place, items, today)
    return with_blocks_at(place, [[line] for line in added]), added


def in_style(place: Place, items: Sequence[Line], today: date) -> list[Line]:
    """Spell items like those at a place."""
    outline, model = place.outline, place.model
    least = min(item.depth for item in items)
    added: list[Line] = []
    for item in items:
        line = attrs.evolve(model, text=item.text, after="", end="", done=False, mark=open_mark(model, outline, today))
        if model.numbering:
            own = None if model.numbering.is_count else item.number
            line = line.numbered(own or max(model.numbering.numbers) + 1 + len(added))
        if item.depth > least and not model.row and model.depth >= 0:
            bullet = item.bullet if model.numbering else model.bullet
            line = attrs.evolve(line, indent=model.indent + item.indent, bullet=bullet, numbering=None)
        if not (line.bullet or line.mark or outline.items) or (item.mark and not can_tick(outline)):
            line = attrs.evolve(line, bullet=line.bullet or item.bullet, mark=item.mark, after=item.after)
        elif item.done:
            line = ticked(line, outline, today) if can_tick(outline) else attrs.evolve(line, after=item.after)
        added.append(line)
    return added


def with_blocks_at(place: Place, blocks: Sequence[Sequence[Line]]) -> Outline:
    """Put in items, each with the lines under it."""
    lines = place.outline.lines
    if is_loose(place.outline) and place.model in lines:
        is_before = place.index <= lines.index(place.model)
        blocks = [[*block, Line("blank")] if is_before else [Line("blank"), *block] for block in blocks]
    added = [line for block in blocks for line in block]
    empty = [line for line in lines[place.index - 1 : place.index] if line.kind == "item" and not line.text]
    return place.outline.with_lines([*lines[: place.index - len(empty)], *added, *lines[place.index :]])


def is_loose(outline: Outline) -> bool:
    """Say whether a blank line parts each item from the next."""
    kinds = "".join(line.kind[0] for line in outline.lines)
    return "ii" not in kinds and "ibi" in kinds


def _parts(text: str, outline: Outline) -> list[str]:
    *parts, last = re.split(r",(?!\d) *", text)
    if not parts:
        return [text]
    parts = [part.strip() for part in [*parts, *ENGLISH.pattern("last_list_item").split(last, 1)] if part.strip()]
    if any(len(part.split()) > _WORDS_OF_A_PART or ENGLISH.pattern("goes_on_an_item").match(part) for part in parts):
        return [text]
    if len({any(map(str.isalpha, part)) for part in parts}) > 1:  # A number belongs to the words beside it.
        return [text]
    # "Eat, Pray, Love" is one title, unless the list is one of single words.
    of_single_words = 2 * sum(" " not in item.text for item in outline.items) > len(outline.items) and len(parts) > 2
    return parts if all(part[0] == part[0].lower() for part in parts[1:]) or of_single_words else [text]


def _only(lines: Sequence[Line], where: str, text: str, lead: str) -> Line:
    if not lines:
        raise NotFound(f'The list has no "{text}", so nothing was changed. Name an item that it has.')
    options = {line.text: lead + line.text for line in lines}
    if len(options) > 1:
        raise Ambiguous(f'"{text}" could be:', where, options)
    return lines[0]


def _usual_heading(outline: Outline) -> Line | None:
    """Choose where an item goes if nobody said: outside the sections, under "Other", or last, but not as done."""
    parents = outline.parents()
    headings = [line for line in outline.lines if line.kind == "heading"]
    sections = [line for line in headings if not any(parents[other] is line for other in headings)]
    used = {parents[item] for item in outline.items}
    general = [line for line in (None, *headings) if line in used and line not in sections]
    if general and not (general[0] and ENGLISH.pattern("finished_heading").match(general[0].text)):
        return general[0]
    still_open = [line for line in sections if not ENGLISH.pattern("finished_heading").match(line.text)]
    for_anything = [line for line in still_open if ENGLISH.pattern("general_heading").fullmatch(line.text)]
    with_boxes = [line for line in still_open if any(map(has_box, outline.block(line)))]
    above = [line for line in headings if line not in sections]
    return next(reversed(for_anything[:1] or with_boxes or still_open or above[:1]), None)


def _at_end_of(outline: Outline, heading: Line | None) -> Place:
    parents, lines = outline.parents(), outline.lines
    siblings = [item for item in outline.items if parents[item] is heading]
    if siblings:
        return Place(outline, lines.index(siblings[-1]) + len(outline.block(siblings[-1])), _typical(siblings), heading)
    start = lines.index(heading) + 1 if heading else 0
    own = next((at for at in range(start, len(lines)) if lines[at].kind == "heading"), len(lines))
    if heading and heading.kind == "item":
        own = start - 1 + len(outline.block(heading))
    index = max((at + 1 for at in range(start, own) if lines[at].kind != "blank"), default=start)
    return Place(outline, index, _first_child(outline, heading), heading)


def _typical(items: Sequence[Line]) -> Line:
    """Give the last item that is spelled as most are. A bullet or a box wins a tie."""
    styles = {item: (re.sub(r"\d", "", item.bullet), has_box(item)) for item in items}
    counts = Counter(styles.values())
    return max(reversed(items), key=lambda item: (counts[styles[item]], is_marked(item)))


def _first_child(outline: Outline, parent: Line | None) -> Line:
    """Give the model of an item that has no sibling."""
    if parent and parent.row:
        return Line("item", row=parent.row)
    if parent and parent.kind == "item" and parent.depth >= 0:
        nested = [item.indent for item in outline.items if item.indent]
        indent = parent.indent + min(nested, key=len, default=" " * max(2, len(parent.bullet)))
        bullet = "- " if parent.numbering else parent.bullet
        return attrs.evolve(parent, indent=indent, bullet=bullet, depth=len(indent.expandtabs(4)), numbering=None)
    if not outline.items:
        return Line("item", bullet="- " * bool(parent and outline.form in ("markdown", "org")))
    shallowest = min(item.depth for item in outline.items)
    model = _typical([item for item in outline.items if item.depth == shallowest])
    if model.depth < 0 and parent:
        stars = "*" * (parent.depth - HEADING_DEPTH + 1)
        return attrs.evolve(model, bullet=f"{stars} ", depth=parent.depth + 1)
    if model.numbering:
        return attrs.evolve(model, numbering=attrs.evolve(model.numbering, numbers=[1]))
    return attrs.evolve(model)


def _under_new_heading(outline: Outline, text: str) -> Place:
    headings = [line for line in outline.lines if line.kind == "heading" and line.depth > HEADING_DEPTH]
    like = Line("heading", bullet={"markdown": "## ", "org": "* "}.get(outline.form, ""), depth=HEADING_DEPTH + 1)
    like = attrs.evolve(like, after="" if like.bullet else ":")
    if len(headings) > 1 or (headings and headings[0].bullet.strip() != "#"):
        like = headings[-1]
    text = text.upper() if like.text.isupper() else text if like.text.islower() else text[0].upper() + text[1:]
    row = Row(like.row.separator, like.row.last_separator, like.row.ending) if like.row else None
    heading = attrs.evolve(like, text=text, end="", row=row)
    needs_gap = outline.lines and outline.lines[-1].kind != "blank" and not row and outline.form != "org"
    lines = [*outline.lines, *([Line("blank")] if needs_gap else []), heading]
    return Place(outline.with_lines(lines), len(lines), _first_child(outline, heading), heading)
