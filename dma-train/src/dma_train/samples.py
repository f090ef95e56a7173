"""From rows to tokens and their weights in the loss, through the runtime's own renderer."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import attrs

from dma_core.lab import CHATML, CLOSERS, MARKERS, Manifest, Message, Row, Template, known_template, render
from dma_train.distractions import Distractions
from dma_train.seen import mark_of

_OPENING = 4
_PROSE_WEIGHT = 0.3
"""For prose after its opening, which is the choice not to call. Its words teach less, and wear the base's down."""
_FALSE_ALARMS = 0.03
"""How often a last call is shown as if it had announced another, so that the model learns to stop even then."""
_JOINED = 0.22
"""How often a row gets the next as a further turn. Real requests come after others that have no bearing on them."""


@attrs.frozen
class Sample:
    """One sequence to learn."""

    tokens: list[int]
    weights: list[float]
    """Above 0 for what the model itself writes, its end-of-turn token included."""
    marks: tuple[str, ...] = ()
    """One for each row in it."""


def split(rows: Sequence[Row], most: int, seed: int) -> tuple[list[Row], list[Row]]:
    """Hold out whole families, up to a tenth of the rows, so that no held-out request has a near copy in training."""
    families = defaultdict(list)
    for row in rows:
        families[_family(row)].append(row)
    training: list[Row] = []
    held_out: list[Row] = []
    for name in sorted(families, key=lambda name: hashlib.sha256(ascii((seed, name)).encode()).digest()):
        fits = len(held_out) + len(families[name]) <= min(most, len(rows) // 10)
        (held_out if fits else training).extend(families[name])
    return training, held_out


def _family(row: Row) -> str:
    return str(row.extra.get("family") or row.request.casefold().split()[:4])


def template_of(tokenizer: Any) -> Template:
    """Give the chat format to train in: the model's own where DMA knows it, and else one ended by its end token."""
    source, end = str(tokenizer.chat_template or ""), f"{tokenizer.eos_token}\n"
    fallback = Template("<|user|>", "<|{}|>\n", end) if "<|user|>" in source else attrs.evolve(CHATML, closing=end)
    return known_template(source) or fallback


def samples(
    rows: Sequence[Row], tokenizer: Any, manifest: Manifest, draw: random.Random, seen: Collection[str] = ()
) -> list[Sample]:
    """Shuffle rows and encode them. Those whose marks are `seen` come last."""
    conversations: list[list[Row]] = []
    distractions = Distractions(rows)
    for plain in sorted(draw.sample(rows, len(rows)), key=lambda row: mark_of(row) in seen):
        row = distractions.added_to(plain, draw)
        open_ended = conversations and conversations[-1][-1].messages[-1].call
        if conversations and row.messages[0].role == "user" and not open_ended and draw.random() < _JOINED:
            conversations[-1].append(row)
        else:
            conversations.append([row])
    encoded = []
    for some in conversations:
        sample = encode([step for row in some for step in steps(row, draw)], tokenizer, manifest)
        encoded.append(attrs.evolve(sample, marks=tuple(map(mark_of, some))))
    return encoded


def steps(row: Row, draw: random.Random) -> list[tuple[Message, bool]]:
    """Give each message as a tuned model would see it, and whether the model is the one to write it."""
    messages = row.with_tagged_failures().messages
    taught = [message.role == "assistant" for message in messages]
    for index, _, result in row.calls():
        if not result and index + 1 < len(messages):  # Of calls made at once, the rest follow a result that it lacks.
            messages[index] = attrs.evolve(messages[index], more=True)
            return list(zip(messages[: index + 1], taught, strict=False))
        if not result or index + 2 >= len(messages):
            continue
        following = messages[index + 2]
        if following.call and row.kinds.get(index + 1) != "found":  # The runtime lets nothing but a call follow.
            messages[index + 2] = attrs.evolve(following, content="")
        checks_a_condition = row.extra.get("skill") == "conditions" and messages[index - 1].role == "user"
        if following.call or (checks_a_condition and result.kind != "done"):
            messages[index] = attrs.evolve(messages[index], more=result.ok)
        elif result.kind in ("done", "shown") and draw.random() < _FALSE_ALARMS:
            messages[index], taught[index] = attrs.evolve(messages[index], more=True), False
        elif result.kind in ("done", "shown", "cancelled") and following.content in CLOSERS.values():
            taught[index + 2] = False  # The runtime writes it without asking.
    return list(zip(messages, taught, strict=True))


def encode(conversation: Sequence[tuple[Message, bool]], tokenizer: Any, manifest: Manifest) -> Sample:
    """Tokenize up to the last message that the model writes."""
    template, mark = template_of(tokenizer), MARKERS[manifest.markers]
    messages, done = [Message("system", manifest.system)], 0
    tokens = [token for token in tokenizer.encode("")[:1] if token == tokenizer.bos_token_id]
    weights = [0.0] * len(tokens)
    for message, taught in conversation:
        if taught:
            prompt = render(messages, template, manifest.dialect, mark=mark)
            whole = render([*messages, message], template, manifest.dialect, reply=False, mark=mark).rstrip("\n")
            read, written = (
                tokenizer.encode(text, add_special_tokens=False) for text in (prompt[done:], whole[len(prompt) :])
            )
            tokens += read + written
            weights += [0.0] * len(read)
            weights += [1.0 if message.call or at < _OPENING else _PROSE_WEIGHT for at in range(len(written))]
            done = len(whole)
        messages.append(message)
    return Sample(tokens, weights)
