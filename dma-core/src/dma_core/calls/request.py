"""A request, as a value."""

import enum
from collections.abc import Mapping
from pathlib import Path

import attrs

from dma_core.files.journal import new_request
from dma_core.language.other_languages import other_language_of
from dma_core.language.pack import ENGLISH, Language


class Origin(enum.Enum):
    """Who wrote a call, which decides how far it is trusted."""

    USER_WORDS = "user words"
    """A model wrote it for the user's words. Rules hold it against them, and only they vouch for an address."""
    USER_CALL = "user call"
    """The user wrote or taught it, so it runs as it stands, and vouches for its own addresses."""
    OTHER_PROGRAM = "other program"
    """Another program wrote it. It runs as it stands, and vouches for nothing."""


@attrs.frozen
class Request:
    """What the user asked, with what was said before it."""

    text: str
    origin: Origin = Origin.USER_WORDS
    earlier: tuple[str, ...] = ()
    """The user's earlier requests in this conversation."""
    results: str = ""
    """What tools, pipes and memory have brought into the conversation so far."""
    listed: tuple[Path, ...] = ()
    """The files of the last listing that the user was shown before this request, in its order."""
    facts: Mapping[str, str] = attrs.Factory(dict)
    """The facts that it stated and that code has kept, each with its receipt."""
    language: Language = ENGLISH
    undo_entry: str = attrs.Factory(new_request)
    """The journal's name for its changes, which one undo reverts together."""
    has_foreign_tools: bool = False
    """The model was told of a tool in another party's words. The conversation does not keep those."""
    is_under_way: bool = False
    """A call has run for it already, or text was piped in with it. The next call may work on that."""

    @property
    def is_english(self) -> bool:
        """It is in none of the other languages that DMA knows. A model puts some of their words into English."""
        return other_language_of(self.text) is None

    def mentions(self, pattern: str) -> bool:
        """Say whether the text has one of the language's patterns."""
        return bool(self.language.pattern(pattern).search(self.text))

    def was_typed(self, text: str) -> bool:
        """Say whether the user has typed a text in this conversation."""
        return any(text.casefold() in request.casefold() for request in (self.text, *self.earlier))

    def was_said(self, text: str) -> bool:
        """Say whether the user typed a text or a tool gave it, so that the model did not make it up."""
        return self.was_typed(text) or text.casefold() in self.results.casefold()
