"""Decide what each word of a condition is: a cell's, a heading's, idle talk, or one that the table lacks."""

import enum
import functools
import itertools
import re
from collections.abc import Mapping, Sequence

from dma_core.text import ENGLISH, stems, words
from dma_tools_docs.tables.columns import heading_fit, heading_stems
from dma_tools_docs.tables.phrases import Word
from dma_tools_docs.tables.table import Table
from dma_tools_docs.tables.terms import EXACT, Hit, exact_pattern


class Role(enum.Enum):
    VALUE = enum.auto()
    HEADING = enum.auto()
    END = enum.auto()
    """It asks for the first, last or top rows, or says how many of them."""
    TOPIC = enum.auto()
    """The file's name, title or folder has it, so it holds for every row."""
    WEAK = enum.auto()
    """It picks rows in "fees", and none in "the fee for Tom"."""
    IDLE = enum.auto()
    UNKNOWN = enum.auto()


def terms_of(said: Sequence[Word]) -> list[str]:
    """List what to look for: each word, and each pair, which shows that "Fish and Chips" is one name."""
    pairs = [pair for first, second in _neighbours(said) for pair in _pairs(said[first], said[second])]
    return [word.text for word in said] + pairs


def paired(said: Sequence[Word], hits: Mapping[str, Hit]) -> set[tuple[int, int]]:
    """Give the places of neighbouring words that stand together in some cell."""
    return {(one, other) for one, other in _neighbours(said) if any(p in hits for p in _pairs(said[one], said[other]))}


def roles_of(said: Sequence[Word], hits: Mapping[str, Hit], table: Table, is_account: bool) -> list[Role]:
    in_pairs = set(itertools.chain.from_iterable(paired(said, hits)))
    roles: list[Role] = []
    for at, word in enumerate(said):
        hit = hits.get(word.text)
        before = said[at - 1] if at else None
        if hit and (word.is_quoted or at in in_pairs):
            roles.append(Role.VALUE)
        elif roles[-1:] == [Role.END] and count_in(word.text):
            roles.append(Role.END)
        elif word.is_little:
            roles.append(_role_of_little(word, before, hit, table, len(said) == 1))
        elif hit and hit.closeness == EXACT and _is_used_as_name(said, at, table):
            roles.append(Role.VALUE)
        else:
            roles.append(_role_of(word, hit, table, is_account))
    if Role.VALUE in roles:
        return roles
    is_only = sum(not word.is_little for word in said) == 1
    return [_standing_alone(word, role, hits.get(word.text), is_only) for word, role in zip(said, roles, strict=True)]


def count_in(text: str) -> int:
    """Read the 3 of "the last 3"."""
    return int(text) if re.fullmatch(r"[0-9]{1,3}", text) else int(ENGLISH.table("numbers").get(text.lower(), 0))


def is_idle(text: str) -> bool:
    return all(stem in listed("idle_in_tables") for stem in stems(text))


@functools.cache
def listed(name: str) -> frozenset[str]:
    return frozenset(stems(" ".join(ENGLISH.words(name))))


def is_topic(text: str, table: Table) -> bool:
    about = " ".join([table.file, table.title, *table.sheets])
    about = re.sub(r"(?<=[^\W\d])(?=\d)|(?<=[a-z])(?=[A-Z])", " ", about)
    return bool(re.search(exact_pattern(text), " ".join(words(about)))) or set(stems(text)) <= set(stems(about))


def _standing_alone(word: Word, role: Role, hit: Hit | None, is_only: bool) -> Role:
    """With no other value, "coffee" picks rows of "coffee and cake.csv", and "on fees" must be found."""
    if role is Role.TOPIC:
        return Role.VALUE if hit else role
    if role is Role.WEAK and hit and hit.closeness == EXACT:
        return Role.VALUE
    return Role.UNKNOWN if role is Role.WEAK and (word.is_pointed or is_only) else role


def _is_used_as_name(said: Sequence[Word], at: int, table: Table) -> bool:
    """Tell the Bill of "did Bill pay" and "bill and ted" from an idle word."""
    word = said[at]
    if any(heading_fit(heading_stems(word.text), column) for column in table.columns) or not is_idle(word.text):
        return False
    is_listed = any(other.joiner == "and" and not is_idle(other.text) for other in said[at + 1 : at + 2])
    is_listed |= bool(word.joiner) and at > 0 and not is_idle(said[at - 1].text)
    is_weak = set(stems(word.text)) <= listed("weak_in_tables")
    return is_weak and (is_listed or word.text.istitle())


def _role_of(word: Word, hit: Hit | None, table: Table, is_account: bool) -> Role:
    is_whole = bool(hit and hit.closeness == EXACT and hit.whole)
    denied = ENGLISH.pattern("denied_flag").fullmatch(word.text)
    if any(heading_fit(heading_stems(word.text), column) for column in table.columns):
        return Role.HEADING
    if denied and any(heading_fit(heading_stems(denied[1]), column) for column in table.of_kind("flag")):
        return Role.HEADING
    if word.text.lower() in ENGLISH.table("table_ends") and not is_whole:
        return Role.END
    is_direction = any(ENGLISH.pattern(way).fullmatch(word.text) for way in ("money_in", "money_out"))
    is_weak = set(stems(word.text)) <= listed("weak_in_tables")
    if is_account and is_direction and not is_weak:
        return Role.IDLE
    if is_whole:
        return Role.VALUE
    if is_topic(word.text, table):
        return Role.IDLE if is_idle(word.text) else Role.TOPIC
    if is_idle(word.text):
        return Role.WEAK if is_weak else Role.IDLE
    if hit:
        return Role.VALUE
    is_its_folder = set(stems(word.text)) <= set(stems(table.folder))
    if is_its_folder and not table.of_kind("date"):  # Dated rows may be on anything.
        return Role.TOPIC
    is_of_spending = any(is_topic(name, table) for name in ENGLISH.words("spending_words"))
    goes_against = is_of_spending and ENGLISH.pattern("money_in").fullmatch(word.text)
    return Role.IDLE if is_direction and not goes_against else Role.UNKNOWN


def _role_of_little(word: Word, before: Word | None, hit: Hit | None, table: Table, is_alone: bool) -> Role:
    """Words such as "it" and "a" are a cell's only in "IT" or "grade A", and "to" may be a heading."""
    if any(words(column.name) == words(word.text) for column in table.columns):
        return Role.HEADING
    if not (hit and hit.whole):
        return Role.IDLE
    follows_heading = before and any(heading_fit(heading_stems(before.text), table.columns[at]) for at in hit.whole)
    is_name = word.text[0].isupper() and len(word.text) > 1 and (word.text.isupper() or before is not None)
    return Role.VALUE if is_alone or follows_heading or is_name else Role.IDLE


def _neighbours(said: Sequence[Word]) -> list[tuple[int, int]]:
    return [
        (at, at + 1)
        for at, (one, other) in enumerate(itertools.pairwise(said))
        if not (one.is_little or other.is_little) and (one.phrase == other.phrase or other.joiner == "and")
    ]


def _pairs(one: Word, other: Word) -> list[str]:
    if other.joiner and (one.text[-1].isdigit() or other.text[0].isdigit()):
        return []
    return [f"{one.text} {other.text}", *([f"{one.text} {other.joiner} {other.text}"] if other.joiner else [])]
