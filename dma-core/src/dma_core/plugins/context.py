"""What a tool or a rule may know and use."""

import contextlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import attrs

from dma_core.calls.request import Request
from dma_core.calls.results import Result
from dma_core.calls.rule_log import RuleLog
from dma_core.errors import DmaError, NotFound
from dma_core.files.operations import open_regular
from dma_core.files.paths import shown
from dma_core.language.other_languages import other_language_of
from dma_core.plugins.locating import Locator
from dma_core.plugins.offers import Evidence, FileMatch, Offer
from dma_core.plugins.workspace import Workspace
from dma_core.policy.secrets import is_secret_text, is_secret_variable

if TYPE_CHECKING:
    from dma_core.indexing.database import Database
    from dma_core.indexing.meaning import Meaning
    from dma_core.memory.store import Memory
    from dma_core.models.writer import Writer

T = TypeVar("T")
_NEARLY_AS_GOOD = 0.15
"""A source whose best evidence is this close to the best of all is given too."""
_LIKELY = 0.6
_TRANSLATOR = "You are a translator. Reply with only the translation."
_LONGEST_QUESTION = 60
"""Tokens."""


@attrs.frozen
class LastChange:
    """What undo would revert."""

    preview: str
    in_this_chat: bool


class Context:
    """One call's view of the session. Its methods raise `DmaError`, which becomes the call's result."""

    def __init__(self, workspace: Workspace, request: str, vouched: str = "", rules: RuleLog | None = None) -> None:
        self.settings = workspace.settings
        self.home: Path = workspace.settings.folders.home
        self.environ: Mapping[str, str] = workspace.settings.environ
        self.now: datetime = workspace.clock()
        self.request = request
        """The user's words, if there are any. A tool reads them only to choose the passages of its result."""
        self.stop = threading.Event()
        """Set when the call times out or the user interrupts it."""

        # These are for core's own use.
        self.workspace = workspace
        self.vouched = vouched
        """The text of the user's own that may name a private address."""
        self.rules = rules or RuleLog(workspace.settings.rules_off)
        self.problems: list[str] = []
        """Faults of other plugins, which the user has yet to be told."""
        self.piped, self.took_piped = "", False

        self._caveats: list[str] = []
        self._offered_files: list[Offer[FileMatch]] = []
        self._locator = Locator(workspace, self._files_for, request)
        self._evidence: dict[str, Offer[Evidence]] = {}

    @property
    def memory(self) -> "Memory":
        return self.workspace.memory

    @property
    def meaning(self) -> "Meaning":
        return self.workspace.memory.meaning

    def database(self, name: str, schema: str) -> "Database":
        """Give a SQLite cache that only the user can read. `schema` is run on each connection to it."""
        return self.workspace.database(name, schema)

    @contextlib.contextmanager
    def writer(self) -> Iterator["Writer"]:
        """Load the model that writes texts, and free it afterwards."""
        from dma_core.models.writer import Writer, end_if_set

        def progress(label: str, done: int, total: int) -> None:
            end_if_set(self.stop)
            self.workspace.progress(label, done, total)

        with self.workspace.writing, contextlib.closing(self.workspace.open_writer(progress)) as model:
            self.problems += self.workspace.host_notices(model)
            yield Writer(model, self.stop, progress)

    def take_piped(self) -> str:
        """Give all that was piped in with the request, which is foreign. The model then need not answer from it."""
        self.took_piped = bool(self.piped)
        return self.piped

    def last_result(self) -> Result | None:
        """Give the text that the last successful call of this conversation gave, if there was one."""
        for turn in reversed(self.workspace.conversation.turns):
            for message in reversed(turn.messages):
                if message.role == "tool" and not message.content.startswith(("<error>", "<cancelled>")):
                    return Result.shown(message.content, foreign=message.foreign)
        return None

    def caveat(self, sentence: str) -> None:
        """Say what a search did not cover. Said in a hook, it follows only a miss, or what that hook offered."""
        self._caveats.append(sentence)

    def drop_caveats(self) -> None:
        """For core: forget what the rules' searches did not cover, which need not bear on the tool's result."""
        self._caveats.clear()

    def caveats_on(self, result: Result) -> list[str]:
        """For core: give the sentences that follow a quote, a listing or a miss, each once."""
        is_miss = result.cause == NotFound.cause
        sentences = list(self._caveats)
        for offer in self._offered_files:
            if is_miss or any(self.show(match.path) in result.text for match in offer.items):
                sentences += offer.caveats
        return list(dict.fromkeys(sentences)) if is_miss or result.kind == "shown" else []

    def options(self, table: str) -> Mapping[str, Any]:
        """Give a table of config.toml."""
        return self.settings.options.get(table, {})

    def show(self, path: Path) -> str:
        """Write a path for the user."""
        return shown(path, self.home)

    def path(self, text: str) -> Path:
        """Give the one path that a sloppy spelling means. It may not exist. Use it for changes."""
        return self._locator.path(text)

    def locate(self, text: str) -> Path:
        """Find an existing path, by name or description if need be. Use it only for reads."""
        return self._locator.locate(text)

    def described(self, text: str) -> Path | None:
        """Give the clear winner among the files that plugins offer for a description. Show a change to it first."""
        return self._locator.described(text)

    def all_described(self, text: str) -> list[Path]:
        """Give all files that plugins are sure fit a description, such as each of "my gas bills"."""
        return self._locator.all_described(text)

    def candidates(self, text: str) -> list[Path]:
        """Give existing paths that a name or description could mean, best first."""
        return self._locator.candidates(text)

    def namesakes(self, text: str) -> list[Path]:
        """Give the paths in the home that have this very name, with or without an ending."""
        return self._locator.namesakes(text)

    def not_found(self, text: str, candidates: Sequence[Path] | None = None) -> DmaError:
        """Give the error to raise for a miss. It numbers the candidates, so that the next turn can pick one."""
        return self._locator.not_found(text, candidates)

    def named_in(self, request: Request, text: str, *, loosely: bool = False) -> list[Path]:
        """For a rule: give the files whose names the request says, and that share a word with a model's text."""
        return self._locator.named_in(request.text, text, loosely)

    def meant_by(self, request: Request, text: str) -> Path | None:
        """For a rule: give the file to read that only the request's words point to, where `locate` would miss it."""
        return self._locator.meant(text, request)

    def evidence(self, question: str) -> list[Evidence]:
        """Give what the best sources offer for a question: the best source first, and each in its own order."""
        if question not in self._evidence:
            offers = self._offers("dma_evidence_for", Evidence, question=question)
            if not any(offer.items for offer in offers) and (english := self._in_english(question)):
                offers = self._offers("dma_evidence_for", Evidence, question=english)
            best = _from_best_sources([item for offer in offers for item in offer.items])
            used = [offer for offer in offers if not best or any(item in best for item in offer.items)]
            self._evidence[question] = Offer(best, [caveat for offer in used for caveat in offer.caveats])
        self._caveats += self._evidence[question].caveats
        return self._evidence[question].items

    def is_answered(self, question: str) -> bool:
        """Say whether the user's own papers or memory very likely hold the answer to a question."""
        return any(evidence.score >= _LIKELY for evidence in self.evidence(question))

    def may_read(self, path: Path) -> bool:
        """Say whether the policy lets a path's contents be read."""
        return self.workspace.may_read(path)

    def open(self, path: Path) -> BinaryIO:
        """Open a regular file for reading, if the policy allows it."""
        return open_regular(self.workspace.policy.allowed(path))

    def is_foreign(self, path: Path) -> bool:
        """Say whether a file's text must be marked as `foreign` in a result."""
        brought = self.workspace.conversation.from_downloads
        return self.workspace.policy.is_foreign(path) or any(map(path.is_relative_to, brought))

    def secrets(self, *, seconds: float = 25) -> list[Path]:
        """List the places in the home and the roots that must never be read. A search that takes longer fails."""
        return self.workspace.policy.find_secrets(seconds, self.stop)

    def is_secret_variable(self, name: str) -> bool:
        """Say whether an environment variable must not be shown or passed on."""
        return is_secret_variable(name, self.environ.get(name, ""))

    def is_secret_text(self, text: str) -> bool:
        """Say whether a text holds a private key or an access token."""
        return is_secret_text(text)

    def addresses(self, url: str, *, configured: str = "") -> list[str]:
        """Give the IP addresses at which a URL may be requested. Call it again at each redirect."""
        from dma_core.policy.addresses import resolve

        return resolve(url, f"{self.vouched} {configured}", look_up=not self.settings.rehearsal, environ=self.environ)

    def last_change(self) -> LastChange:
        """Say what undo would revert, or raise why it cannot."""
        journal = self.workspace.journal
        return LastChange(journal.preview(), any(map(journal.is_last, self.workspace.conversation.undo_entries())))

    def undo(self) -> str:
        """Revert the last request's changes, and give the receipt. Call it from a plan's `finish`."""
        return self.workspace.undo()

    def _in_english(self, question: str) -> str:
        """Translate a question in another language, since the models that search read only English. Or give "".

        Only a request has a model at hand: a bare call would have to load or download one.
        """
        if not (self.request and other_language_of(question)):
            return ""
        with contextlib.suppress(DmaError), self.writer() as writer:
            return writer.write(
                _TRANSLATOR, f"Translate into English:\n\n{question}", most_tokens=_LONGEST_QUESTION
            ).text
        return ""

    def _files_for(self, description: str) -> list[FileMatch]:
        offers = self._offers("dma_files_for", FileMatch, description=description)
        self._offered_files += offers
        return [match for offer in offers for match in offer.items]

    def _offers(self, hook: str, kind: type[T], **arguments: str) -> list[Offer[T]]:
        """Ask each plugin, and keep the caveats that it gives meanwhile with its offer."""
        offers, start = [], len(self._caveats)
        for items in self.workspace.plugins.ask_each(hook, kind, self.problems, context=self, **arguments):
            offers.append(Offer(items, self._caveats[start:]))
            del self._caveats[start:]
        return offers


def _from_best_sources(offered: list[Evidence]) -> list[Evidence]:
    best: dict[str, float] = {}
    for item in offered:
        best[item.source] = max(item.score, best.get(item.source, 0))
    least = max(best.values(), default=0) - _NEARLY_AS_GOOD
    kept = [item for item in offered if best[item.source] >= least]
    return sorted(kept, key=lambda item: (-best[item.source], item.source))
