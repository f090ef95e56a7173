"""What the writer is asked for each kind of text."""

import re

from dma_core import Context, DmaError, Writer, Written
from dma_core.text import counted, excerpt, stems, words
from dma_tools_fs.arguments import Kind
from dma_tools_fs.composing.corrections import correct
from dma_tools_fs.composing.drafts import write_draft
from dma_tools_fs.composing.material import Material, paragraphs_of, part_size, parts_of
from dma_tools_fs.composing.replies import Composed, as_composed, ask, is_a_refusal, one_by_one, with_text
from dma_tools_fs.composing.scripts import write_script
from dma_tools_fs.composing.summaries import figures_in, summarize
from dma_tools_fs.composing.tasks import order_and_text, question_in
from dma_tools_fs.language import FILE_WORDS

_ROLES = {
    "answer": "You are a helpful assistant. Answer briefly.",
    "translation": "You are a translator. Reply with only the translation.",
    "rewrite": "You rewrite texts as asked. Reply with only the new text.",
}
_TOKENS_OF_A_PART = 1024
_HARDLY_CHANGED = 0.8


def composed(kind: Kind, task: str, material: Material, context: Context, name: str = "") -> Composed:
    """Have the writer do a task. `name` is that of the file which the text is for."""
    if not (task.strip() or (material.text and kind in ("summary", "correction"))):
        raise DmaError("The task is empty. Say what is to be written.")
    with context.writer() as writer:
        result = _written(writer, kind, task.strip(), material.text, name)
    return Composed(result.text, (*material.notes, *result.notes))


def _written(writer: Writer, kind: Kind, task: str, text: str, name: str) -> Composed:
    order, typed_text = order_and_text(task)
    names_a_language = FILE_WORDS.pattern("target_language").search(order)
    if not text and (kind in ("correction", "rewrite") or (kind == "translation" and names_a_language)):
        task, text = order, typed_text
        if kind == "rewrite" and text:
            return _reworded(writer, task, text)
    if kind == "summary":
        return summarize(writer, task, text)
    if kind == "correction":
        return correct(writer, text or task)
    if kind == "translation" and text:
        return _translated(writer, task, text)
    if kind == "rewrite" and text:
        return _rewritten(writer, task, text)
    notes: tuple[str, ...] = ()
    if len(text) > part_size(writer):
        text = excerpt(text.splitlines(), task, part_size(writer))
        notes = ("The writer read only the passages that fit the task best.",)
    if kind == "script":
        result = write_script(writer, task, text, name)
    elif kind == "draft":
        result = write_draft(writer, task, text)
    else:
        # A translator's role would have the whole question translated, and not the words that it asks about.
        result = _answered(writer, _ROLES["answer" if kind == "translation" else kind], task, text)
    return Composed(result.text, (*notes, *result.notes))


def _answered(writer: Writer, role: str, task: str, text: str) -> Composed:
    """Ask the bare question if the writer declines, as a small one does for a remark beside it."""
    written, question = ask(writer, role, with_text(task, text)), question_in(task)
    if is_a_refusal(written.text, task) and question not in ("", task):
        written = ask(writer, role, with_text(question, text))
    return as_composed(written)


def _reworded(writer: Writer, order: str, text: str) -> Composed:
    """Reword a typed text, and ask in another way if it comes back nearly as it was, or as another text altogether."""
    role, order = _ROLES["rewrite"], order[0].upper() + order[1:]
    if FILE_WORDS.pattern("softening").search(order):  # Told only to be "less cross", it changes a word or two.
        request = f'Rewrite this message so that it is polite, calm and friendly:\n\n"{text}"'
    else:
        request = f'Rewrite the following message. {order}.\n\n"{text}"'
    written = ask(writer, role, request)
    kept = _share_kept(text, written.text)
    if not kept or (kept > _HARDLY_CHANGED and not FILE_WORDS.pattern("shortening").search(order)):
        again = ask(writer, role, f'Message: "{text}"\n\n{order}. Use different words, and keep every fact.')
        if _share_kept(text, again.text) and figures_in(text) <= figures_in(again.text):
            written = again
    if is_a_refusal(written.text, text):
        raise DmaError("The writer did not rewrite that. Try other words, or set a larger `writer` in the config.")
    return as_composed(written)


def _share_kept(text: str, new: str) -> float:
    old = set(stems(text))
    return len(old.intersection(stems(new))) / len(old) if old else _HARDLY_CHANGED


def _rewritten(writer: Writer, task: str, text: str) -> Composed:
    parts = parts_of(text, part_size(writer))
    return _joined(parts, _each_part(writer, _ROLES["rewrite"], task, parts))


def _translated(writer: Writer, task: str, text: str) -> Composed:
    """Translate one paragraph at a time, since a small model stops after the first."""
    parts = [part for paragraph in paragraphs_of(text) for part in parts_of(paragraph, part_size(writer))]
    targets = FILE_WORDS.pattern("target_language").findall(task)
    order = f"Translate into {targets[0].title()}" if len(targets) == 1 else f"Translate this text ({task})"
    replies = _each_part(writer, _ROLES["translation"], order, parts)
    pairs = [(part, reply.text) for part, reply in zip(parts, replies, strict=True) if part.strip()]
    untouched = [words(part) == words(reply) for part, reply in pairs]
    if all(untouched):
        raise DmaError("The writer gave the text back untranslated. Set a larger `writer` in the config.")
    lost = [not set(re.findall(r"\d+", part)) <= set(re.findall(r"\d+", reply)) for part, reply in pairs]
    doubtful = sum(map(any, zip(untouched, lost, strict=True)))
    notes = [f"Check {counted(doubtful, 'passage')} that stayed untranslated or lost a figure."] if doubtful else []
    result = _joined(parts, replies)
    return Composed(result.text, (*result.notes, *notes))


def _each_part(writer: Writer, role: str, order: str, parts: list[str]) -> list[Written]:
    return [
        ask(writer, role, f"{order}:\n\n{part.strip()}", most_tokens=_TOKENS_OF_A_PART) if part.strip() else Written("")
        for part in one_by_one(parts, writer)
    ]


def _joined(parts: list[str], replies: list[Written]) -> Composed:
    """Join the new parts with the space that stood between the old ones."""
    text = "".join(reply.text + part[len(part.rstrip()) :] for part, reply in zip(parts, replies, strict=True))
    return as_composed(Written(text, all(reply.whole for reply in replies)))
