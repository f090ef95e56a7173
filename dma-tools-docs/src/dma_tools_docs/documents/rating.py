"""How likely each sentence of some passages is to be the answer to a question."""

import re
from collections.abc import Sequence

import attrs

from dma_core import Context, Meaning
from dma_core.text import ENGLISH, stems, words
from dma_tools_docs.documents import matching
from dma_tools_docs.documents.contents import label_of
from dma_tools_docs.documents.matching import Term
from dma_tools_docs.documents.questions import Question
from dma_tools_docs.documents.retrieving import Lead, share_in, weighed
from dma_tools_docs.documents.sentences import Sentence
from dma_tools_docs.documents.series import are_alike, likeness

_PASSAGES, _READ_CLOSELY, _SENTENCES = 6, 3, 10
_REPEATED = 0.8
_NO_RIVAL = -8.0
_LONGEST_TITLE = 70
_CODE = re.compile(r"[a-z]{1,3}\d{1,3}")
"""Such as a fault's E4."""

# What each sign adds to the log-odds, fitted on the questions that benchmarks/documents.py names.
_WEIGHTS = {
    # Among files, in a named file, and by words alone.
    "one": (-2.0, 1.9, -6.9),
    "words in file": (2.1, 0, 7.6),
    "right kind of value": (4.0, 4.0, 3.7),
    "is a title": (-1.4, -0.8, -1.4),
    "words beyond the title": (1.5, 2.1, 1.2),
    "rarest missing word": (-1.9, -2.2, -1.0),
    "is personal": (2.3, 2.4, 0.2),
    "words in passage": (0, 0, 1.7),
    "words in sentence": (0, 0, 4.2),
    "passage relevance": (0.1, 2.4, 0),
    "relevance": (2.8, 2.2, 0),
    "meaning of missing words": (1.1, 3.0, 0),
    "lead": (3.9, 0, 0),
    # Those questions have too few cases to fit these.
    "has the code that was said": (2.0, 2.0, 2.0),
    "lacks what may be mentioned": (-1.5, -1.5, 0),
}
_AMONG_FILES, _IN_A_NAMED_FILE, _BY_WORDS = ({name: row[at] for name, row in _WEIGHTS.items()} for at in range(3))

Signs = dict[str, float]


@attrs.frozen
class Quote:
    """A sentence, with the log-odds that it is the answer."""

    lead: Lead
    sentence: Sentence
    odds: float
    is_title: bool = False
    asked: frozenset[str] = frozenset()
    """The stems of the question that it has."""


def rated(
    question: Question,
    leads: Sequence[Lead],
    terms: Sequence[Term],
    asked: Sequence[Term],
    context: Context,
    *,
    is_named: bool = False,
) -> list[Quote]:
    """Rate the best passages' sentences, the likeliest first. `asked` are the terms of the question's asking part."""
    leads = [lead for lead in leads if not question.wants_another_number(f"{lead.text} {lead.file.opening}")]
    leads = sorted(leads, key=lambda lead: -lead.promise(terms))
    leads, wider = _distinct(leads), matching.widened(question.asking)
    relevance = context.meaning.relevance(wider, [lead.text for lead in leads]) if leads else None
    if relevance is None:
        weights = _BY_WORDS
        signs = [(lead, own, _by_words(question, lead, own, asked)) for lead in leads for own in lead.passage.sentences]
    else:
        weights = _IN_A_NAMED_FILE if is_named else _AMONG_FILES
        signs = _by_meaning(question, list(zip(leads, relevance, strict=True)), asked, context.meaning)
    wanted = frozenset(term.stem for term in asked)
    quotes = [
        Quote(lead, sentence, weighed(weights, own), bool(own["is a title"]), wanted.intersection(stems(sentence.text)))
        for lead, sentence, own in signs
    ]
    if not ENGLISH.pattern("about_sending").search(question.asking):
        quotes = [quote for quote in quotes if not ENGLISH.pattern("date_of_a_mail").fullmatch(quote.sentence.text)]
    return sorted(quotes, key=lambda quote: -quote.odds)


def _distinct(leads: Sequence[Lead]) -> list[Lead]:
    """Keep the first few, but no passage that another file repeats with other figures: it would count twice."""
    kept: list[Lead] = []
    for lead in leads:
        others = [other.passage.text for other in kept if other.file != lead.file]
        if len(kept) < _PASSAGES and all(likeness(lead.passage.text, other) < _REPEATED for other in others):
            kept.append(lead)
    return kept


def _by_words(question: Question, lead: Lead, sentence: Sentence, asked: Sequence[Term]) -> Signs:
    opening = lead.file.opening.lstrip("# ")
    is_first = opening.startswith(sentence.text) and len(sentence.text) < min(_LONGEST_TITLE, len(opening.strip()))
    naming = set(stems(f"{label_of(lead.file.path, lead.file.title)} {lead.file.path.parent.name} {opening[:50]}"))
    beyond = [term for term in asked if term.stem not in naming and not term.other_stems & naming]
    rarest = max((term.weight for term in _missing(lead, asked)), default=0)
    lack = rarest and rarest / max(term.weight for term in asked)
    codes = {term.word for term in asked if _CODE.fullmatch(term.word)}
    return {
        "one": 1,
        "words in file": lead.in_file,
        "words in passage": share_in(asked, lead.text),
        "words in sentence": share_in(asked, _as_read(lead, sentence)),
        "words beyond the title": share_in(beyond, f"{sentence.heading} {sentence.text}"),
        "rarest missing word": lack,
        "lacks what may be mentioned": lack if ENGLISH.pattern("asks_if_mentioned").search(question.asking) else 0,
        "has the code that was said": not is_first and not codes.isdisjoint(words(sentence.text)),
        "right kind of value": question.fit_of(sentence.text) / 2,
        "is a title": (is_first and question.fit_of(sentence.text) < 1) or _is_bare(sentence.text),
        "is personal": question.is_personal or question.names(_title_line(opening)),
    }


def _by_meaning(
    question: Question, scored: Sequence[tuple[Lead, float]], asked: Sequence[Term], meaning: Meaning
) -> list[tuple[Lead, Sentence, Signs]]:
    found = []
    for lead, relevance in sorted(scored, key=lambda pair: -(pair[1] + 10 * (pair[0].cosine or 0)))[:_READ_CLOSELY]:
        rivals = [own for other, own in scored if other.file != lead.file and not are_alike(other.file, lead.file)]
        of_passage = {"passage relevance": relevance / 10, "lead": (relevance - max(rivals, default=_NO_RIVAL)) / 10}
        sentences = sorted(lead.passage.sentences, key=lambda own: -share_in(asked, own.text))[:_SENTENCES]
        values = meaning.relevance(question.asking, [_as_read(lead, sentence) for sentence in sentences]) or []
        missing = b"".join(meaning.embed(term.word) for term in _missing(lead, asked)[:4])
        for sentence, value in zip(sentences, values, strict=True):
            near = (
                meaning.similarities(meaning.embed(f"{sentence.heading} {sentence.text}".strip()), missing)
                if missing
                else []
            )
            own = {"relevance": value / 10, "meaning of missing words": min([0.4, *near])}
            found.append((lead, sentence, _by_words(question, lead, sentence, asked) | of_passage | own))
    return found


def _title_line(opening: str) -> str:
    first = opening.partition("\n")[0].strip()
    return first if len(first) < _LONGEST_TITLE and not first.endswith(".") else ""


def _is_bare(text: str) -> bool:
    """Say whether a line only heads others, as "5. Repairs" does, and "5 eggs" does not."""
    return len(text.split()) <= 4 and not re.search(r"\w.*[\d.!]|: |^\d", re.sub(r"^[\d.]+ (?![a-z])", "", text))


def _missing(lead: Lead, asked: Sequence[Term]) -> list[Term]:
    """Give the words of the question that neither the passage nor the start of its file has, in any form."""
    own = set(stems(f"{lead.text} {lead.file.opening} {lead.file.path.parent.name}"))
    return [term for term in asked if term.stem not in own and not term.other_stems & own]


def _as_read(lead: Lead, sentence: Sentence) -> str:
    """Give a sentence after what it is about: its file's name, or else a short first line, and its heading."""
    first = re.match(r"[^\n.]{3,60}(?=[\n.])", lead.file.opening.lstrip("# "))
    label = label_of(lead.file.path, lead.file.title) or (first[0] if first else "")
    return matching.labelled(label, f"{sentence.heading} {sentence.text}".strip())
