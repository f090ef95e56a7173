"""Let through only those sentences of a reply that receipts and results support."""

import re
from typing import Literal

from dma_core.text import stems
from dma_core.text.words import words

_DONE = (
    "saved|written|wrote|created|deleted|removed|moved|copied|renamed|opened|launched|started|closed|added|appended|"
    "updated|edited|changed|replaced|stored|noted|recorded|remembered|forgotten|erased|trashed|installed|uninstalled|"
    "downloaded|sent|emailed|scheduled|set|turned|backed|restored|undone|reverted|executed|run|ran|made|put|"
    "organi[sz]ed|sorted|cleaned|cleared|emptied|printed|booked|ordered|enabled|disabled|muted|restarted|killed"
)
_TO_DO = (
    "save|create|delete|remove|move|copy|rename|open|launch|add|append|update|store|note|remember|forget|install|"
    "download|send|schedule|set|turn|remind|back up|run|keep (?:that|this|it) in mind|make a note"
)
_DOING = "saving|creating|deleting|removing|moving|copying|renaming|opening|launching|adding|installing|sending|setting"
_THINGS = (
    r"files?|folders?|director(?:y|ies)|notes?|apps?|memory|list|e-?mail|message|reminder|alarm|timer|trash|backup"
)
_THING = re.compile(rf"\b(?:{_THINGS}|it|them|that|your)\b|[~/]\w|\w\.[a-z]{{2,4}}\b", re.IGNORECASE)
_CLAIM = re.compile(
    rf"\bI(?:['’]ve| have| just| successfully)+(?: \w+ly| now| also| already)? (?:{_DONE})\b"
    rf"|\bI(?:['’]ll| will)(?: now)? (?:{_TO_DO})\b|\bI(?:['’]m| am)(?: now)? (?:{_DOING})\b"
    rf"|\bsuccessfully (?:{_DONE})\b|\b(?:{_DONE}) successfully\b|^\W*(?:all )?done\W*$"
    r"|^\W*(?:all set|consider it done)\b|\b(?:in the (?:trash|bin)|gone|taken care of) now\W*$",
    re.IGNORECASE,
)
# These also occur in stories and explanations, so they count only at the start of a reply or about DMA's kind of thing.
_OPENING_CLAIM = re.compile(
    rf"^\W*(?:(?:ok(?:ay)?|sure|done|alright|yes|got it)\W+)*(?:I |(?:{_THINGS}) )?"
    rf"(?!(?:set|run|put)\b)(?:{_DONE})\b(?! (?:by|in \d))|^\W*(?:{_DOING}) [^,]{{0,30}}(?:now\W*|\.\.\.|…)$",
    re.IGNORECASE,
)
_CLAIM_ABOUT_THING = re.compile(
    rf"\bI (?:{_DONE})\b|\b(?:(?:has|have|['’]s)(?: now)? been|(?:is|are) now)(?: \w+ly)? (?:{_DONE}|open|running)\b",
    re.IGNORECASE,
)
_NOT_ASSERTED = re.compile(r"\b(?:if|once|when|after|until|whether|unless|before)\b[^,]*$", re.IGNORECASE)
_END = re.compile(r"(?<!\d)[.!?]+[\"')]*[ \t]+|(?<=\d\d)\.[ \t]+|\n")
_LIST_MARK = re.compile(r"^\s*(?:\d{1,2}[.)]|[-*])\s+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_PATH = re.compile(r"(?:~|\B)/[\w./-]*\w|\b[\w-]{2,}\.[a-z]{2,4}\b")
_NAME = re.compile(r"(?<=[a-z,] )[\"'*]*([A-Z][a-z]{2,})")
_FRAME = "file contains content according says text following page note document remember memory told yes not name"

BEST_MATCH = " (the best match)"
"""Follows the name of a source that code chose, which the user must then be told."""
Verdict = Literal["", "claim", "unsupported", "retelling"]


def claims_action(sentence: str, *, first: bool = True) -> bool:
    """Say whether a sentence tells the user that something was, or is about to be, done."""
    found = _CLAIM.search(sentence) or (first and _OPENING_CLAIM.search(sentence))
    if not found and (first or re.search(rf"\b(?:{_THINGS})\b|[~/]\w", sentence)):
        found = _CLAIM_ABOUT_THING.search(sentence)
        subject = sentence if not found or found[0].startswith("I ") else sentence[: found.start()]
        if found and not _THING.search(subject) and len(words(sentence)) > 6:
            return False
    return bool(found and not sentence.rstrip().endswith("?") and not _NOT_ASSERTED.search(sentence[: found.start()]))


def unsupported_values(sentence: str, evidence: str) -> list[str]:
    """List the numbers, paths and names of a sentence that the evidence lacks."""
    sentence, folded = _LIST_MARK.sub("", sentence), evidence.casefold()
    numbers = {_plain(part) for number in _NUMBER.findall(evidence) for part in (number, *re.split("[.,]", number))}
    return [
        *(number for number in _NUMBER.findall(sentence) if _plain(number) not in numbers),
        *(text for text in _PATH.findall(sentence) + _NAME.findall(sentence) if text.casefold() not in folded),
    ]


def _plain(number: str) -> str:
    return re.sub(r"\.0+$", "", re.sub(r",(?=\d{3}\b)", "", number)).lstrip("0")


class Gate:
    """Checks a streamed reply a sentence at a time, and closes at the first that fails.

    `material` is what the reply should answer from. With `strict`, the question is about the user, so the model can
    know nothing beyond the evidence.
    """

    def __init__(self, request: str, evidence: str, material: str = "", *, strict: bool = False) -> None:
        self.verdict: Verdict = ""
        self.passed = ""
        self._asked = set(stems(f"{request} {_FRAME}"))
        self._topic = set(stems(request)) - set(stems(material.partition("\n")[0]))
        self._evidence = f"{request}\n{evidence}\n{material}"
        self._lines = [line for line in material.split("\n")[1:] if words(line)]
        self._source = material.partition("\n")[0]
        self._checks_values = strict or bool(material)
        self._strict = strict
        self._pending = ""

    def feed(self, text: str, *, last: bool = False) -> str:
        """Take more of the reply, and give what may be shown now."""
        self._pending += text
        before = len(self.passed)
        while not self.verdict and self._pending and ((end := _END.search(self._pending)) or last):
            cut = end.end() if end else len(self._pending)
            sentence, self._pending = self._pending[:cut], self._pending[cut:]
            self.verdict = self._judge(sentence)
            if not self.verdict:
                self.passed += sentence if self.passed else sentence.lstrip()
        return self.passed[before:]

    def falls_short(self) -> bool:
        """Say whether the reply used none of its material, missed the line that fits, or retold it with gaps."""
        said = set(stems(self.passed))
        lines = [own for line in self._lines if (own := set(stems(line)) - self._asked)]
        covered = sum(len(own & said) >= 0.6 * len(own) for own in lines)
        # Of each line: how much the reply took from it, and how many of the request's words it has.
        scores = [
            (len((own - self._asked) & said), len(own & self._topic)) for own in map(set, map(stems, self._lines))
        ]
        missed = bool(scores) and max(scores)[1] < max(fit for _, fit in scores)
        # With no question beyond the file's name, all of a short text is the answer.
        cut = (
            len(self._lines) == 1
            and self._topic <= set(stems(_FRAME))
            and set(_NUMBER.findall(self._lines[0])) - set(_NUMBER.findall(self.passed))
        )
        return not any(own & said for own in lines) or missed or bool(cut) or (1 < covered < len(lines) <= 12)

    def citation(self) -> str:
        """Give the guessed file or the web result that the reply drew on, so that the user can check it."""
        if BEST_MATCH in self._source:
            return f"Source: {self._source.partition(BEST_MATCH)[0]}"
        said = set(stems(self.passed)) - self._asked
        best = max(self._lines, key=lambda line: len(said & set(stems(line))), default="")
        return f"Source: {best}" if re.search(r" <https?://\S+> ", best) else ""

    def _judge(self, sentence: str) -> Verdict:
        own = words(_LIST_MARK.sub("", sentence))
        if len(self._lines) > 1 and own and own == words(_LIST_MARK.sub("", self._lines[0])):
            return "retelling"
        in_code = self.passed.count("```") % 2
        quoted = len(own) > 3 and " ".join(own) in " ".join(words("\n".join(self._lines)))
        if not (in_code or quoted) and claims_action(sentence, first=not self.passed.strip()):
            return "claim"
        # Advice that follows a refusal has made-up telephone numbers.
        refused = self.passed.startswith("I can't") and re.search(r"\d{4}", sentence)
        if (self._checks_values or refused) and not in_code and unsupported_values(sentence, self._evidence):
            return "unsupported"
        new = set(stems(sentence)) - self._asked
        if self._strict and not self._lines and (not new or 2 * len(new & set(stems(self._evidence))) <= len(new)):
            return "unsupported"
        return ""
