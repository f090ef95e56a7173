"""A new text, which must hold the names and figures that the user gave."""

import difflib
import re
from email.parser import HeaderParser
from email.utils import parseaddr

from dma_core import DmaError, Writer, Written
from dma_core.text import ENGLISH, stems, words
from dma_tools_fs.composing import examples
from dma_tools_fs.composing.replies import Composed, NothingWritten, as_composed, ask, is_a_refusal, with_text
from dma_tools_fs.composing.summaries import figures_in
from dma_tools_fs.language import FILE_WORDS

_IN_THEIR_VOICE = "You write short texts for the user, in their voice, with every name and detail that they give."
_ROLES = (_IN_THEIR_VOICE, "You are a helpful assistant. Keep it short.", _IN_THEIR_VOICE)
"""One for each attempt. A small writer that fails in one role often does well in the other."""
_LONGEST_QUOTE = 12
"""Words."""


def write_draft(writer: Writer, task: str, text: str) -> Composed:
    """Write a text, and again while it lacks a detail. The attempt that lacks the fewest is kept."""
    order, details = _as_an_order(task), _details_in(task)
    reply = _as_a_reply(task, text)
    request, shown = reply or with_text(order, text), examples.REPLIES if reply else _examples_for(order)
    drafts: list[Written] = []
    for number, role in enumerate(_ROLES, 1):
        is_last = number == len(_ROLES)
        reminder = f" Mention {', '.join(details)}." if is_last and details else ""
        own = shown if role == _IN_THEIR_VOICE else ()
        try:
            written = ask(writer, role, request + reminder, attempt=int(is_last), examples=own)
        except NothingWritten:
            continue
        if _is_no_draft(written.text, task, order):
            continue
        if (own and examples.has_their_details(written.text, request)) or (reply and _only_repeats(written.text, text)):
            continue
        drafts.append(_without_repeats(written, task))
        if not _lacking(details, written.text):
            break
    if not drafts:
        raise DmaError("The writer wrote nothing of use. Try other words, or set a larger `writer` in the config.")
    best = as_composed(min(drafts, key=lambda draft: len(_lacking(details, draft.text))))
    lacking = _lacking(details, best.text)
    return Composed(best.text, (*best.notes, f"The writer left out {', '.join(lacking)}.") if lacking else best.notes)


def _is_no_draft(text: str, task: str, order: str) -> bool:
    """Say whether the writer refused, repeated its task, offered its help or got no further than a subject."""
    return bool(
        is_a_refusal(text, task)
        or words(text) in (words(order), words(task))
        or FILE_WORDS.pattern("writers_offer").search(text)
        or FILE_WORDS.pattern("only_a_subject_line").fullmatch(text)
    )


def _examples_for(order: str) -> examples.Examples:
    """Choose by the kind of text that the order opens with. A plan or an essay would only be cut short by them."""
    if FILE_WORDS.pattern("order_for_a_verse").match(order):
        return examples.VERSES
    is_short = not FILE_WORDS.pattern("wanting_length").search(order)
    return examples.MESSAGES if is_short and FILE_WORDS.pattern("order_for_a_message").match(order) else ()


def _only_repeats(draft: str, source: str) -> bool:
    """Say whether a draft is mostly its source word for word, and so no answer to it."""
    own, theirs = words(draft), words(source)
    longest = difflib.SequenceMatcher(None, own, theirs, autojunk=False).find_longest_match().size
    return longest > max(_LONGEST_QUOTE, len(own) // 2)


def _as_an_order(task: str) -> str:
    """Word a task as "Write ...". A small writer repeats "a note to Bo", and takes "thank Bo" as said to itself."""
    rest = FILE_WORDS.pattern("before_a_task").sub("", task)
    if FILE_WORDS.pattern("verb_of_writing").match(rest):
        order = rest[0].upper() + rest[1:]
    elif FILE_WORDS.pattern("verb_of_a_message").match(rest):
        order = f"Write a short message to {rest[0].lower()}{rest[1:]}"
    elif FILE_WORDS.pattern("article").match(rest):
        order = f"Write {rest}"
    elif lead := FILE_WORDS.pattern("before_a_message").match(rest):
        order = f"Write {rest[lead.end() :]}"
    else:
        order = _from_a_remark(task) or f"Write this: {task}"
    return order if order.endswith((".", "!", "?")) else f"{order}."


def _from_a_remark(task: str) -> str:
    """Make an order of "Bo fed my cat. What should I say?". A small writer would reply to that, and write nothing."""
    remark, asks = FILE_WORDS.pattern("asking_for_words").subn("", task)
    names = [detail for detail in _details_in(remark) if detail.isalpha()]
    return f"Write a short message{f' to {names[0]}' if names else ''} about this: {remark}" if asks and remark else ""


def _as_a_reply(task: str, text: str) -> str:
    """Say who wrote a mail that is to be answered. Given its headers, a small writer writes as its sender."""
    mail = HeaderParser().parsestr(text)
    sender, body = parseaddr(str(mail["From"] or ""))[0], str(mail.get_payload())
    if not (sender and body.strip() and FILE_WORDS.pattern("replying").search(task)):
        return ""
    return examples.reply_order(sender, body.strip(), task)


def _without_repeats(written: Written, task: str) -> Written:
    """Keep each sentence of a paragraph once, unless the task wants it again and again."""
    if ENGLISH.pattern("wants_repeats").search(task):
        return written
    paragraphs = (re.split(r"(?<=[.!?]) ", line) for line in written.text.split("\n"))
    return Written("\n".join(" ".join(dict.fromkeys(own)) for own in paragraphs), written.whole)


def _details_in(task: str) -> list[str]:
    """Give the names and figures of a task, but not those that say how or where the text is to be written."""
    task = FILE_WORDS.pattern("manner_of_writing").sub(" ", task)
    names = re.findall(r"(?<=[\w,] )[A-ZÀ-Þ][a-zß-ÿ]{2,}\b", task)
    figures = re.findall(r"(?<![\w.:/-])\d+(?:[.,]\d+)*(?![\w:/-]|\.\w)", task)
    return list(dict.fromkeys([*filter(stems, names), *figures]))


def _lacking(details: list[str], text: str) -> list[str]:
    figures, said = figures_in(text), set(words(text))
    return [
        detail
        for detail in details
        if not (figures_in(detail) <= figures if detail[0].isdigit() else set(words(detail)) <= said)
    ]
