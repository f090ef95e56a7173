"""Look words and vectors up in the index."""

import difflib
import functools
import math
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import attrs

from dma_core import Meaning
from dma_core.files import FORMATS
from dma_core.text import ENGLISH, stems, words
from dma_tools_docs.documents import store
from dma_tools_docs.documents.contents import TABLES, label_of, spelled
from dma_tools_docs.documents.sentences import Passage, header_of, passages
from dma_tools_docs.documents.store import SPAN, Indexed

_MOST_TERMS = 40
_PRIOR_FILES = 20
"""With these added, a word that all of a few files have still counts."""
_FIRST_WORDS = 100
_ROWS_AT_ONCE = 1000
_SHORTEST_MISSPELT = 6
_SAME_WORD = 0.85


@attrs.frozen
class Term:
    """A word that is looked for, and the files that have it."""

    word: str
    stem: str
    weight: float
    """Higher for a rarer word."""
    in_name: frozenset[int] = frozenset()
    in_folder: frozenset[int] = frozenset()
    in_text: frozenset[int] = frozenset()
    other_stems: frozenset[str] = frozenset()
    """Of the words that papers use for it."""
    in_other_words: Mapping[int, float] = attrs.field(factory=dict)
    """The files that have those, each with how many, where 1 is enough."""

    def presence(self, file: int) -> float:
        return 1 if self.is_in(file) else self.in_other_words.get(file, 0)

    def is_in(self, file: int) -> bool:
        return file in self.in_text or file in self.in_name or file in self.in_folder

    def is_shared(self, file: int, other: int) -> bool:
        """Say whether another file has it if one does. Not all bills lie in "Bills", so there other words will do."""
        return self.is_in(other) or (file not in self.in_text and (not self.is_in(file) or self.presence(other) > 0))


def telling_words(text: str) -> list[str]:
    """Give the words that a search counts, each once."""
    idle = ENGLISH.words("idle_in_a_search")
    by_stem = {stem: word for word in words(text) if word not in idle for stem in stems(word)}
    return list(by_stem.values())[:_MOST_TERMS]


def terms_of(db: sqlite3.Connection, text: str) -> list[Term]:
    [(total,)] = db.execute("SELECT count(*) FROM files")
    terms = []
    for word in telling_words(text):
        name, folder = (_rows(db, "names", f'{column}: "{word}"') for column in ("name", "folder"))
        sections = _rows(db, "words", f'"{word}"')
        if not (name or folder or sections) and (meant := _respelled(db, word)):
            word, sections = meant, _rows(db, "words", f'"{meant}"')
        in_text = frozenset(section // SPAN for section in sections)
        weight = math.log((total + _PRIOR_FILES) / (len(in_text | name) + 1))
        terms.append(Term(word, "".join(stems(word)), weight, name, folder, in_text))
    for said, written in _paper_terms(text):
        # One word of a phrase must not stand in for the others.
        new = " ".join(word for word in written.split() if len(said) == 1 or said.isdisjoint(stems(word)))
        others, files = frozenset(stems(new)), _files_with(db, new)
        terms = [attrs.evolve(t, other_stems=others, in_other_words=files) if t.stem in said else t for t in terms]
    return terms


def terms_among(texts: Collection[str], text: str) -> list[Term]:
    """Weigh a text's words by some passages that are not in the index."""
    counts = Counter(stem for passage in texts for stem in set(stems(passage)))
    others = {stem: frozenset(stems(written)) for said, written in _paper_terms(text) for stem in said}
    terms = []
    for word in telling_words(text):
        stem = "".join(stems(word))
        if stem not in counts and len(word) >= _SHORTEST_MISSPELT:
            stem = next(iter(difflib.get_close_matches(stem, list(counts), 1, _SAME_WORD)), stem)
        weight = math.log((len(texts) + _PRIOR_FILES) / (counts[stem] + 1))
        terms.append(Term(word, stem, weight, other_stems=others.get(stem, frozenset())))
    return terms


def widened(text: str) -> str:
    """Add the words that papers use for what a text speaks of: "net pay" for a payslip."""
    return " ".join([text, *(written for _, written in _paper_terms(text))])


@functools.lru_cache(maxsize=16)
def _paper_terms(text: str) -> list[tuple[set[str], str]]:
    """Give the stems of each phrase that the text has, with the papers' words. "Hire car" leaves no "car" to find."""
    lines = [line.split(": ") for line in ENGLISH.table("paper_words")["lines"].splitlines()]
    phrases = [(phrase, written) for said, written in lines for phrase in said.split(", ")]
    rest, found = f" {' '.join(words(text))} ", []
    for phrase, written in sorted(phrases, key=lambda pair: -len(pair[0])):
        if f" {phrase} " in rest or f" {phrase}s " in rest:
            found.append((set(stems(phrase)), written))
            rest = rest.replace(f" {phrase}", " _")
    return found


def _files_with(db: sqlite3.Connection, written: str) -> dict[int, float]:
    wanted = telling_words(written)
    counts: Counter[int] = Counter()
    for word in [*wanted[:1], *wanted]:  # The first is the nearest in meaning.
        in_text = {section // SPAN for section in _rows(db, "words", f'"{word}"')}
        counts.update(in_text | _rows(db, "names", f'"{word}"'))
    return {file: min(1, count / (1 + len(wanted) // 2)) for file, count in counts.items()}


def coverage(terms: Collection[Term], file: int) -> float:
    """Give the share of the words that a file has, by weight."""
    return sum(term.weight * term.presence(file) for term in terms) / sum(term.weight for term in terms) if terms else 0


def share(terms: Collection[Term], found: Iterable[Term]) -> float:
    return sum(term.weight for term in found) / sum(term.weight for term in terms) if terms else 0


def named_like(db: sqlite3.Connection, text: str) -> frozenset[int]:
    return _rows(db, "names", _any_of(telling_words(text)))


def sections_with(db: sqlite3.Connection, text: str, most: int) -> dict[int, float]:
    """Give the sections that have most of a text's rarer words, best first, each with its BM25 score."""
    query = "SELECT rowid, -rank FROM words WHERE words MATCH ? ORDER BY rank, rowid LIMIT ?"
    return dict(db.execute(query, (_any_of(telling_words(text)), most)))


def similarities(db: sqlite3.Connection, meaning: Meaning, query: bytes) -> dict[int, list[float]]:
    """Give, for each section, the cosine with a vector of its first words, and then of each passage."""
    found: dict[int, list[float]] = {}
    cursor = db.execute("SELECT id, data FROM vectors WHERE length(data) > 0")
    while query and (rows := cursor.fetchmany(_ROWS_AT_ONCE)):
        cosines, start = meaning.similarities(query, b"".join(data for _, data in rows)), 0
        for section, data in rows:
            found[section] = cosines[start : (start := start + len(data) // len(query))]
    cursor.close()
    return found


def section_passages(db: sqlite3.Connection, section: int) -> list[tuple[str, Passage]]:
    """Give a section's passages, each with the text that the models read for it."""
    for file in store.files(db, [section // SPAN]).values():
        for (body,) in db.execute("SELECT body FROM sections WHERE id = ?", (section,)):
            return passages_in(file, body)
    return []


def passages_in(file: Indexed, body: str) -> list[tuple[str, Passage]]:
    label = label_of(file.path, file.title)
    header = header_of(file.opening) if file.path.suffix.lower() in TABLES else ""
    return [(labelled(label, passage.text), passage) for passage in passages(body, header)]


def card_of(file: Indexed) -> str:
    """Give the text that says what a file is: its start, or if it has no text, its name and folder."""
    if not file.opening:
        return f"{label_of(file.path) or spelled(file.path.stem)}, {spelled(file.path.parent.name)}"
    is_mail = FORMATS.get(file.path.suffix.lower()) == "mail"
    opening = re.sub(r"(?m)^(?:(?:From|To|Cc|Date): .*|Subject: )", "", file.opening) if is_mail else file.opening
    return labelled(label_of(file.path, file.title), " ".join(opening.lstrip("# ").split()))


def first_words(text: str) -> str:
    """Give a text's start, which mostly says what it is, and takes a fifth of a passage's time to embed."""
    return text if len(text) <= _FIRST_WORDS else text[:_FIRST_WORDS].rsplit(" ", 1)[0]


def labelled(label: str, text: str) -> str:
    return text if text.casefold().startswith(label.casefold()) else f"{label}. {text}"


def _any_of(wanted: Iterable[str]) -> str:
    """Write a query. The words hold only letters and digits, and in quotes none is an operator."""
    return " OR ".join(f'"{word}"' for word in wanted) or '""'


def _rows(db: sqlite3.Connection, table: str, query: str) -> frozenset[int]:
    return frozenset(row for (row,) in db.execute(f"SELECT rowid FROM {table} WHERE {table} MATCH ?", (query,)))


def _respelled(db: sqlite3.Connection, word: str) -> str:
    """Give the word of the index that one which no file has may be a slip for."""
    if len(word) < _SHORTEST_MISSPELT or not word.isalpha():
        return ""
    known = db.execute("SELECT term FROM vocabulary WHERE term >= ? AND term < ?", (word[:2], f"{word[:2]}\uffff"))
    return "".join(difflib.get_close_matches(stems(word)[0], [term for (term,) in known], 1, _SAME_WORD))
