"""Read a question as a query, without a table. It runs for many requests, so it imports nothing heavy."""

import re
from collections.abc import Sequence

import attrs

from dma_core.text import ENGLISH, stems
from dma_tools_docs.tables.arguments import Operation

_OPERATIONS: tuple[Operation, ...] = ("mean", "max", "min", "count", "sum", "lookup")
_LONGEST = 500


@attrs.frozen
class Question:
    """What a request asks of a table."""

    op: Operation
    clause: str
    """The one that asks."""
    rest: str
    text: str

    def says(self, pattern: str) -> bool:
        return bool(ENGLISH.pattern(pattern).search(self.clause))

    @property
    def is_for_a_figure(self) -> bool:
        is_worked_out = any(map(self.says, ("asks_for_price", "asks_when_last", "comparing_a_figure")))
        return self.op != "lookup" or is_worked_out or self.is_for_debtors

    @property
    def is_for_a_price(self) -> bool:
        return self.says("asks_for_price") and not self.is_for_debtors

    @property
    def is_for_debtors(self) -> bool:
        return self.says("asking_who") and self.says("not_paid")

    @property
    def says_plainly_table(self) -> bool:
        """A spreadsheet is a table, where a statement may be a letter."""
        return bool(ENGLISH.pattern("surely_a_table").search(self.text))

    @property
    def speaks_of_table(self) -> bool:
        return any(ENGLISH.pattern(name).search(self.text) for name in ("speaks_of_table", "table_file_name"))


def read_question(text: str, earlier: Sequence[str] = ()) -> Question | None:
    """Find the clause that asks for a figure or a cell. A follow-up takes the rest from the question before it."""
    if len(text) > _LONGEST:
        return None
    clauses = _clauses(text)
    plain = [ENGLISH.pattern("table_file_name").sub(" ", clause) for clause in clauses]
    follow_up = ENGLISH.pattern("table_follow_up").fullmatch(text)
    for op in _OPERATIONS[:-1] if follow_up and earlier else _OPERATIONS:
        asking = next((at for at, clause in enumerate(plain) if ENGLISH.pattern(f"asks_for_{op}").search(clause)), None)
        if asking is not None:
            if ENGLISH.pattern("beside_tables").search(plain[asking]):
                return None
            return Question(op, clauses[asking], " ; ".join(clauses[:asking] + clauses[asking + 1 :]), text)
    before = read_question(earlier[-1], earlier[:-1]) if follow_up and earlier else None
    return _following(before, follow_up[1]) if before and follow_up else None


def as_question(op: Operation, text: str) -> Question:
    """Take a text that has no words for a figure as a question: its sentence with a question mark, or all of it."""
    clauses = _clauses(text)
    asking = next((clause for clause in clauses if clause.endswith("?")), None)
    others = " ; ".join(clause for clause in clauses if clause != asking)
    return Question(op, asking, others, text) if asking else Question(op, text, "", text)


def _clauses(text: str) -> list[str]:
    return [clause for clause in ENGLISH.pattern("question_end").split(text) if clause]


def _following(before: Question, news: str) -> Question:
    """Put new days in place of the old ones, and new words in place of the old ones."""
    period = ENGLISH.pattern("table_period")
    old = ENGLISH.pattern("table_file_name").sub(" ", before.clause)
    days = [] if period.search(news) else [found[0] for found in period.finditer(old)]
    kept = period.sub(" ; ", old)
    if stems(period.sub(" ", ENGLISH.pattern("table_file_name").sub(" ", news))):
        frames = (ENGLISH.pattern(name).finditer(kept) for name in ("asking_words", "money_in", "money_out"))
        kept = " ; ".join(found[0] for matches in frames for found in matches)
    is_elsewhere = re.search(ENGLISH.pattern("table_file_name"), news)
    return Question(before.op, " ; ".join([kept, news, *days]), "", news if is_elsewhere else before.text)
