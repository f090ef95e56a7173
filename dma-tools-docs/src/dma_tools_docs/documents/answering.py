"""Find the sentence that answers a question, or none."""

import itertools
import math
import os
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from dma_core import Context, DmaError, Evidence, Refused
from dma_core.files import Reader
from dma_core.text import ENGLISH, counted, stems, words
from dma_tools_docs.documents import contents, matching, series, store
from dma_tools_docs.documents.contents import TABLES
from dma_tools_docs.documents.questions import Question, question_of
from dma_tools_docs.documents.rating import Quote, rated
from dma_tools_docs.documents.retrieving import (
    Lead,
    Pool,
    files_under,
    leads_in,
    pool_for,
    share_in,
    varied,
    with_cosines,
)
from dma_tools_docs.documents.scope import Scope, stamp_of
from dma_tools_docs.documents.sentences import Sentence
from dma_tools_docs.documents.store import Indexed
from dma_tools_docs.documents.updating import SECONDS, catch_up

_GATHERED, _FILES = 200, 10
_EMBEDDED_AMONG_FILES, _EMBEDDED_IN_A_NAMED_FILE = 12, 60
_NEARLY_AS_LIKELY, _AS_LIKELY = 2.5, 0.4
"""How far a second sentence may be behind to be quoted too, and how far if both are short lines with a value."""
_LONGEST_QUOTE = 600
_SAME_SENTENCE = 0.6
_MOST_PARTS = 3


def in_index(text: str, context: Context, folder: Path | None = None) -> list[Evidence]:
    """Answer from all documents, or from those in a folder."""
    question, coverage = question_of(text, context.now.date()), catch_up(context, text)
    for wording in itertools.chain([question], _plainer(question, context)):
        if found := _best_sentence(wording, folder, context):
            break
    for caveat in filter(None, (coverage.still_to_do(), "" if found else coverage.left_out())):
        context.caveat(caveat)
    if not found:
        return []
    evidence, path = _evidence(found, context), found[0].lead.file.path
    if question.asks_for_flags:
        return _flagged_lines(evidence, question, _read_now([path], context))
    return _with_every_part(evidence, question, path, context)


def _best_sentence(question: Question, folder: Path | None, context: Context) -> list[Quote]:
    """Give the sentence that answers, with the next likeliest after it, or nothing."""
    index = store.open_index(context)
    within = index.run(lambda db: files_under(db, folder)) if folder else None
    vector = context.meaning.embed(matching.widened(question.text))
    pool = index.run(lambda db: pool_for(db, question.text, vector, context.meaning, within, _GATHERED))
    files = [file for file in varied(pool.files, _FILES) if _may_answer(file, question, context)]
    leads, asked = index.run(lambda db: (leads_in(db, pool, files), matching.terms_of(db, question.asking)))
    leads = with_cosines(leads, pool.terms, vector, context.meaning, _EMBEDDED_AMONG_FILES)
    quotes = rated(question, leads, pool.terms, asked, context)
    if not quotes or quotes[0].odds < 0:
        return []
    dated = index.run(lambda db: _of_the_right_date(db, question, quotes, pool, context))
    return dated if dated and _may_answer(dated[0].lead.file, question, context) else []


def _plainer(question: Question, context: Context) -> Iterator[Question]:
    """Give the first of two questions. Or leave out a story before a question: all, or the words that no paper has."""
    first, *others = ENGLISH.pattern("second_question").split(question.asking)
    if others:
        yield attrs.evolve(question, asking=first)
        return
    closing = ENGLISH.pattern("closing_question").fullmatch(question.text)
    if closing and (alone := question_of(closing[1], context.now.date())).stands_alone:
        yield alone
    if question.remarks and question.remarks in question.asking:
        terms = store.open_index(context).run(lambda db: matching.terms_of(db, question.remarks))
        if known := " ".join(term.word for term in terms if term.in_text or term.in_name):
            text = question.asking.replace(question.remarks, f"My {known}.")
            yield attrs.evolve(question, text=text, asking=text)


def _flagged_lines(found: list[Evidence], question: Question, leads: Sequence[Lead]) -> list[Evidence]:
    """Give every line that a report marks, since one alone would pass for all. With no mark, give what was found."""
    lines = [sentence.text for lead in leads for sentence in lead.passage.sentences]
    flagged = [line for line in dict.fromkeys(lines) if question.fit_of(line) > 0]
    return [attrs.evolve(found[0], text=line) for line in flagged] or found


def _with_every_part(found: list[Evidence], question: Question, path: Path, context: Context) -> list[Evidence]:
    """Where two things are asked, add what the same file says to each."""
    parts = ENGLISH.pattern("second_question").split(question.asking)
    answers = {evidence.text: evidence for evidence in found}
    for part in parts[:_MOST_PARTS] if len(parts) > 1 else ():
        for evidence in _in_files(part, [path], context):
            answers.setdefault(evidence.text, attrs.evolve(evidence, score=found[0].score))
    return list(answers.values())


def in_place(text: str, place: Path, context: Context) -> list[Evidence]:
    """Answer from one file or folder. A file, and a folder that the index leaves out, are read as they are."""
    if not place.is_dir():
        return _in_files(text, [place], context)
    if place.is_relative_to(context.home):
        catch_up(context, text)
        if store.open_index(context).run(lambda db: files_under(db, place)):
            return in_index(text, context, place)
    found = map(Path, Scope(context).survey(place, time.monotonic() + SECONDS).stamps)
    return _in_files(text, sorted(p for p in found if contents.first_state(p, place) == contents.WAITING), context)


def _in_files(text: str, paths: Sequence[Path], context: Context) -> list[Evidence]:
    if len(paths) == 1:  # Its name has done its work, and no sentence has it.
        naming = rf"(?i)(?:\b{ENGLISH.pattern('before_a_name').pattern} )?(?:\S*/)?{re.escape(paths[0].name)}"
        text = re.sub(naming, " ", text)
    question, leads = question_of(text, context.now.date()), _read_now(paths, context)
    texts = [lead.text for lead in leads]
    terms, asked = matching.terms_among(texts, question.text), matching.terms_among(texts, question.asking)
    by_file = itertools.groupby(leads, key=lambda lead: lead.file.id)
    in_file = {number: share_in(terms, " ".join(lead.text for lead in own)) for number, own in by_file}
    leads = [attrs.evolve(lead, in_file=in_file[lead.file.id]) for lead in leads]
    vector = context.meaning.embed(matching.widened(question.text))
    leads = with_cosines(leads, terms, vector, context.meaning, _EMBEDDED_IN_A_NAMED_FILE)
    quotes = rated(question, leads, terms, asked, context, is_named=len(paths) == 1)
    if quotes and quotes[0].odds >= 0:
        found, own = _evidence(quotes, context), [lead for lead in leads if lead.file == quotes[0].lead.file]
        return _flagged_lines(found, question, own) if question.asks_for_flags else found
    if len(paths) > 1 or not quotes or _is_english(quotes[0].lead.file.opening):
        return []
    context.caveat("It is not in English, so this is only its likeliest passage.")
    return _evidence([attrs.evolve(quotes[0], sentence=Sentence(quotes[0].lead.passage.text))], context)


def _is_english(text: str) -> bool:
    own = len(words(text)) - len(stems(text))
    return len(ENGLISH.pattern("not_english").findall(text)) <= own + 1


def _read_now(paths: Sequence[Path], context: Context) -> list[Lead]:
    """Read files for a few seconds. If there is only one, what keeps it from being read is an error."""
    leads: list[Lead] = []
    deadline, unread = time.monotonic() + SECONDS, 0
    with Reader(context.environ) as reader:
        for number, path in enumerate(paths):
            if number and time.monotonic() > deadline:
                unread += len(paths) - number
                break
            found = contents.read(path, context, reader, scans=len(paths) == 1, seconds=4 * SECONDS / len(paths[:4]))
            if found.problem and len(paths) == 1:
                if not found.sections:
                    raise (Refused if found.state == contents.SECRET else DmaError)(found.problem)
                context.caveat(found.problem)
            unread += not found.sections and bool(found.problem)
            for body in found.sections:
                opening = found.sections[0][: store.OPENING]
                file = Indexed(number, path, stamp_of(path.stat()), found.title, found.foreign, opening)
                leads += [Lead(file, passage, text, None, 0) for text, passage in matching.passages_in(file, body)]
    if unread:
        context.caveat(f"Not read: {counted(unread, 'file')}.")
    return leads


def _may_answer(file: Indexed, question: Question, context: Context) -> bool:
    if file.path.suffix.lower() in TABLES and any(
        ENGLISH.pattern(name).search(question.asking) for name in ("asking_for_a_sum", "comparing_a_figure")
    ):
        return False
    return bool(file.opening) and os.path.isfile(file.path) and context.may_read(file.path)


def _of_the_right_date(
    db: sqlite3.Connection, question: Question, quotes: list[Quote], pool: Pool, context: Context
) -> list[Quote]:
    """Take the same sentence from the latest of a series of bills, or from the one whose date was asked for, if any."""
    best, found = quotes[0], quotes[0].lead.file
    if sum(series.are_alike(found, file) for file in pool.files) < 2:
        return quotes
    files = series.series_of(db, found, matching.terms_of(db, question.timing.rest))
    fitting = series.of_the_time(files, question.timing, context)
    for file in itertools.takewhile(lambda file: file != found, fitting):
        own = [Quote(lead, one, best.odds) for lead in leads_in(db, pool, [file]) for one in lead.passage.sentences]
        same = max(own, key=lambda quote: series.likeness(quote.sentence.text, best.sentence.text), default=None)
        if same and series.likeness(same.sentence.text, best.sentence.text) >= _SAME_SENTENCE:
            return [same]
    return quotes if fitting or len(files) == 1 else []


def _only_names_the_paper(best: Quote, second: Quote) -> bool:
    """Say whether a first line with a figure in it is a title all the same: the next best has a word that it lacks."""
    is_first = best.lead.file.opening.lstrip("# ").partition("\n")[0].strip() == best.sentence.text
    adds_a_word = second.lead.file == best.lead.file and not second.asked <= best.asked
    return is_first and adds_a_word and not re.search(r"[.!]$|: ", best.sentence.text)


def _evidence(quotes: Sequence[Quote], context: Context) -> list[Evidence]:
    """Quote the best sentence, the one that it leans on, and the next best of that file if it is nearly as likely."""
    beyond_the_title = [
        one for one in quotes if one.odds > 0 and one.lead.file == quotes[0].lead.file and not one.is_title
    ]
    if quotes[0].is_title and beyond_the_title:
        quotes = beyond_the_title
    elif quotes[1:] and _only_names_the_paper(quotes[0], quotes[1]):
        quotes = [attrs.evolve(quotes[1], odds=quotes[0].odds), *quotes[2:]]
    best, file = quotes[0], quotes[0].lead.file
    chosen = [best.sentence.text]
    if 0 < len(best.sentence.antecedent) <= _LONGEST_QUOTE - len(chosen[0]):
        chosen.append(best.sentence.antecedent)
    for quote in sorted(quotes[1:3], key=lambda one: one.is_title or one.asked <= best.asked)[:1]:
        fits = len(quote.sentence.text) + sum(map(len, chosen)) <= _LONGEST_QUOTE
        are_rivals = all(re.fullmatch(r"(?=.*(?:\d|: )).{,110}", text) for text in (quote.sentence.text, *chosen))
        least = best.odds - (_AS_LIKELY if are_rivals else _NEARLY_AS_LIKELY)
        if fits and quote.lead.file == file and quote.odds > least and not quote.is_title:
            chosen.append(quote.sentence.text)
    chosen = sorted(set(chosen), key=lambda text: (best.lead.text.find(text), text))
    score, foreign = 0.9 / (1 + math.exp(-best.odds)), file.foreign or context.is_foreign(file.path)
    return [Evidence(text, context.show(file.path), score, foreign=foreign, file=file.path) for text in chosen]
