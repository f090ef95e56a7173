"""Turn the words of a condition into tests of a row."""

from collections.abc import Mapping, Sequence

import attrs

from dma_core.text import ENGLISH
from dma_tools_docs.tables.columns import Column, heading_stems, named_columns
from dma_tools_docs.tables.conditions import Conditions
from dma_tools_docs.tables.grids import Row
from dma_tools_docs.tables.measures import best_named
from dma_tools_docs.tables.phrases import Word
from dma_tools_docs.tables.roles import Role, count_in, paired, roles_of
from dma_tools_docs.tables.table import Table
from dma_tools_docs.tables.terms import Hit, plain

_REACH = 3
"""How many words may stand between a heading and its value."""


@attrs.frozen
class Name:
    """Words that belong together, each with the columns in which it counts."""

    parts: tuple[tuple[Hit, tuple[Column, ...]], ...]
    label: str

    def is_in(self, row: Row) -> bool:
        for hit, columns in self.parts:
            for column in columns:
                if hit.pattern.search(plain(row[column.place], column)):
                    break
            else:
                return False
        return True

    def is_all_of_a_cell(self, row: Row) -> bool:
        for column in self.parts[0][1]:
            rest = plain(row[column.place], column)
            if rest and not "".join(_without(self.parts, rest).split()):
                return True
        return False

    @property
    def columns(self) -> set[Column]:
        return {column for _, columns in self.parts for column in columns}


@attrs.define
class Wanted:
    """A row must have one name of each group, and none of the excluded."""

    groups: list[list[Name]] = attrs.Factory(list)
    excluded: list[Name] = attrs.Factory(list)
    flags: dict[Column, bool] = attrs.Factory(dict)
    headings: list[list[str]] = attrs.Factory(lambda: [[]])
    """The stems that name a column, and no value of it. An "and" starts another list."""
    end: str = ""
    end_count: int = 1
    topics: int = 0
    missing: list[str] = attrs.Factory(list)
    """What no row has, so that there is no answer."""
    may_be_any_row: bool = True
    """What is missing may be the user's word for a row as such, as "guests" is."""
    ignored: list[str] = attrs.Factory(list)
    """What no row has, beside what some do."""

    @property
    def columns(self) -> set[Column]:
        """Those in which the names of the groups are looked for."""
        return {column for group in self.groups for name in group for column in name.columns}


def wanted_by(conditions: Conditions, hits: Mapping[str, Hit], table: Table, is_account: bool) -> Wanted:
    said = conditions.words
    roles = roles_of(said, hits, table, is_account)
    flags = {table.columns[column.place]: value for column, value in conditions.flags.items()}
    wanted = Wanted(flags=flags, topics=roles.count(Role.TOPIC))
    headings = _headings(said, roles, table)
    spent: set[int] = set()
    previous: list[int] = []
    under: list[Column] = []
    for run in _runs(said, roles, hits):
        start = previous[-1] + 1 if previous else run[0] + 1
        joiner = next((word.joiner for word in said[start : run[0] + 1] if word.joiner), "")
        own = [hits[said[at].text] for at in run]
        places, columns = _heading_of(run, own, said, headings)
        spent.update(places)
        under = columns or [column for column in under if joiner and column.place in own[0].places]
        name = _name([said[at] for at in run], own, under, table)
        if said[run[0]].is_negated:
            wanted.excluded.append(name)
        elif wanted.groups and (joiner == "or" or (joiner and name.columns & wanted.groups[-1][-1].columns)):
            wanted.groups[-1].append(name)
        else:
            wanted.groups.append([name])
        previous = run
    for at, (word, role) in enumerate(zip(said, roles, strict=True)):
        if word.joiner and wanted.headings[-1]:
            wanted.headings.append([])
        if role is Role.END:
            wanted.end = ENGLISH.table("table_ends").get(word.text.lower(), wanted.end)
            wanted.end_count = count_in(word.text) or wanted.end_count
        elif role is Role.HEADING and at not in spent and not word.is_little:
            _note_heading(word, table, wanted)
    _sort_unknown(conditions, roles, table, wanted)
    return wanted


def _runs(said: Sequence[Word], roles: Sequence[Role], hits: Mapping[str, Hit]) -> list[list[int]]:
    """Group the values that follow each other and may share a cell."""
    pairs = paired(said, hits)
    runs: list[list[int]] = []
    for at in (at for at, role in enumerate(roles) if role is Role.VALUE):
        last = runs[-1][-1] if runs else at
        is_apart = any(word.joiner for word in said[last + 1 : at + 1]) or said[last].is_negated != said[at].is_negated
        may_share = hits[said[last].text].places & hits[said[at].text].places
        if runs and ((last, at) in pairs or (may_share and not is_apart and not said[at].is_quoted)):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs


def _headings(said: Sequence[Word], roles: Sequence[Role], table: Table) -> list[tuple[list[int], list[Column]]]:
    """Give the places of the words that name a column together, with that column."""
    found: list[tuple[list[int], list[Column]]] = []
    for at in (at for at, role in enumerate(roles) if role is Role.HEADING):
        places = [*found[-1][0], at] if found and found[-1][0][-1] == at - 1 else []
        together = named_columns(" ".join(said[place].text for place in places), table.columns)
        if together:
            found[-1] = (places, together)
        else:
            found.append(([at], best_named(heading_stems(said[at].text), table.columns)))
    return found


def _heading_of(
    run: Sequence[int], hits: Sequence[Hit], said: Sequence[Word], headings: Sequence[tuple[list[int], list[Column]]]
) -> tuple[list[int], list[Column]]:
    """Find the heading beside a value, as in "paid by Anna" or "night shift"."""
    is_number = said[run[0]].text.isdigit() and len(run) == 1
    for places, columns in sorted(headings, key=lambda heading: abs(heading[0][-1] + 0.4 - run[0])):
        between = said[places[-1] + 1 : run[0]] if places[-1] < run[0] else said[run[-1] + 1 : places[0]]
        if len(between) > _REACH or not all(word.is_little for word in between):
            continue
        holding = [column for column in columns if all(column.place in hit.places for hit in hits)]
        elsewhere = frozenset.intersection(*(hit.whole for hit in hits)) - {column.place for column in columns}
        if between and elsewhere and not any(column.place in hits[0].whole for column in columns):
            continue  # The mines that are in Temagami are not those called so.
        # Week 19 is not a row with 19 points.
        is_its_number = is_number and places[-1] == run[0] - 1 and all(column.kind == "number" for column in columns)
        if holding or (is_its_number and columns):
            return places, holding or columns
    return [], []


def _name(run: Sequence[Word], hits: Sequence[Hit], under: Sequence[Column], table: Table) -> Name:
    """Keep a name to its heading's column, or to those in which it is a whole cell: "Anna" is not "Gift for Anna"."""
    whole = frozenset.intersection(*(hit.whole for hit in hits))
    kept = tuple(under or (table.columns[place] for place in sorted(whole)))
    parts = tuple((hit, kept or tuple(table.columns[place] for place in sorted(hit.places))) for hit in hits)
    joiners = ["", *(f"{word.joiner} " if word.joiner else "" for word in run[1:])]
    label = " ".join(joiner + hit.label for joiner, hit in zip(joiners, hits, strict=True))
    is_narrowed = len(kept) == 1 and (kept[0].kind != "text" or all(len(hit.places) > 1 for hit in hits))
    return Name(parts, f"{kept[0].name} {label}" if is_narrowed else label)


def _note_heading(word: Word, table: Table, wanted: Wanted) -> None:
    """A column of yes and no that is named stands for its yes."""
    denied = ENGLISH.pattern("denied_flag").fullmatch(word.text)
    flags = best_named(heading_stems(word.text), table.columns)
    if not flags and denied:
        wanted.flags[best_named(heading_stems(denied[1]), table.of_kind("flag"))[0]] = word.is_negated
    elif flags and flags[0].kind == "flag":
        wanted.flags[flags[0]] = not word.is_negated
    else:
        wanted.headings[-1] += heading_stems(word.text)


def _sort_unknown(conditions: Conditions, roles: Sequence[Role], table: Table, wanted: Wanted) -> None:
    """A word that no row has ends the question, unless the rest of it says enough."""
    said, has_its_rows = conditions.words, bool(conditions.flags or conditions.column_comparisons)
    known = {word.phrase for word, role in zip(said, roles, strict=True) if role is Role.VALUE}
    listed = {word.phrase + step for word in said if word.joiner for step in (-1, 0)}
    measured = best_named([stem for part in wanted.headings for stem in part], table.of_kind("number"))
    is_of_one_figure = bool(measured) and not any(column.is_money for column in measured)
    for at, word in enumerate(said):
        if roles[at] is not Role.UNKNOWN:
            continue
        before = said[at - 1].text.lower() if at else ""
        has_digits = any(map(str.isdigit, word.text))
        is_name = has_digits or word.is_pointed or word.text[0].isupper()
        is_name |= bool(named_columns(before, table.of_kind("text")))
        is_verb = before in ENGLISH.words("subjects") and word.text.islower()
        is_beside = word.phrase in listed or (word.phrase in known and not has_digits)
        # "The choir members" are those of members.csv.
        is_beside |= word.text.islower() and roles[at + 1 : at + 2] == [Role.TOPIC]
        # In "gold medals", the heading says what is meant. In "gym hours" and "hours did jo work", it does not.
        may_pick = roles[at + 1 : at + 2] == [Role.HEADING] or before in ENGLISH.words("auxiliaries")
        is_idle = (wanted.groups and (is_beside or not is_name)) or (is_of_one_figure and not (is_name or may_pick))
        is_idle = is_idle or (has_its_rows and not (is_name or before in ENGLISH.words("auxiliaries")))
        (wanted.ignored if word.is_negated or is_verb or is_idle else wanted.missing).append(word.text)
        wanted.may_be_any_row &= word.is_negated or is_verb or not is_name


def _without(parts: Sequence[tuple[Hit, object]], text: str) -> str:
    for hit, _ in parts:
        text = hit.pattern.sub("", text)
    return text
