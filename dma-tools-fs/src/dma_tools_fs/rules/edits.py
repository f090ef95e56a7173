"""Mend the file or the text of a write or an edit."""

import difflib
import operator
import re
from pathlib import Path

from dma_core import Amend, Call, Context, Refuse, Request
from dma_core.text import stems
from dma_tools_fs.rules.names import spoken_file

_CONFIGS = (".conf", ".cfg", ".ini", ".toml", ".yaml", ".yml", ".env", ".properties", ".config")
_LONGEST_REQUEST = 2000
_NEARLY_THE_SAME = 0.88
_RESPELLED = 0.8
_FIGURE = r"(?<![\w.,:/-])\d[\d.,]+\d(?![\w/-])"
_VALUES = (r"[^\s@,;]+@[^\s@,;]+", r"https?://[^\s,;]+", r"\+?\d(?:[\d.:/ -]*\d)?")
"""The kinds of value that a label is known from."""


def pattern_is_no_name(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Write to a pattern of the model's only if it matches one file whose name you said."""
    path = context.path(call.args["path"])
    if "*" not in path.name or path.exists() or request.was_said(path.name):
        return None
    from dma_tools_fs.plain_files import files_matching

    said = [file for file in files_matching(path) if all(map(request.was_said, re.split(r"[\W_]+", file.stem)))]
    if len(said) == 1 and call.tool != "write_file":
        return Amend(call.with_args(path=context.show(said[0])))
    return Refuse(f"{path.name} is a pattern, not a file's name. Say which file.")


def named_file_is_changed(call: Call, request: Request, context: Context) -> Amend | None:
    """Add to or edit the one file that your words name, where the model made a name up from them."""
    from dma_tools_fs.lists.locating import file_meant

    text = call.args["path"]
    if file_meant(text, context):
        return None
    made_up = Path(text.strip()).name.casefold() not in request.text.casefold() and "/" not in text.removeprefix("~/")
    named = context.named_in(request, text) if made_up and not request.mentions("starting_anew") else []
    file = named[0] if len(named) == 1 else spoken_file(text, request, context)
    return Amend(call.with_args(path=context.show(file))) if file else None


def text_as_typed(call: Call, request: Request, _context: Context) -> Amend | None:
    """Write a line as you typed it, where the model nearly copied it."""
    if len(request.text) >= _LONGEST_REQUEST or request.mentions("correcting"):
        return None
    name = "new" if call.tool == "edit_file" else "content"
    lines = [_as_typed(line, request) for line in call.args[name].split("\n")]
    return Amend(call.with_args(**{name: "\n".join(lines)}))


def figure_as_found(call: Call, request: Request, _context: Context) -> Amend | None:
    """Write a figure as a result of this request gave it, where the model got one digit wrong."""
    if not request.is_under_way:
        return None
    found = set(re.findall(_FIGURE, request.results))

    def as_found(figure: re.Match[str]) -> str:
        near = [own for own in found if len(own) == len(figure[0]) and sum(map(operator.ne, own, figure[0])) == 1]
        return near[0] if len(near) == 1 and not request.was_said(figure[0]) else figure[0]

    return Amend(call.with_args(content=re.sub(_FIGURE, as_found, call.args["content"])))


def lines_as_found(call: Call, request: Request, context: Context) -> Amend | None:
    """Write the lines that a result lists, where the model copied only the line above them."""
    last = context.last_result() if request.is_under_way else None
    heading, _, lines = last.text.partition(":\n") if last else ("", "", "")
    is_copied = lines and "\n" not in heading and call.args["content"].strip(" :.\n") == heading
    return Amend(call.with_args(content=lines)) if is_copied else None


def _as_typed(line: str, request: Request) -> str:
    typed, size = request.text.split(), len(line.split())
    if not size or line != line.strip() or request.was_said(line.rstrip(".!")):
        return line
    if size == 1:
        return _word_as_typed(line, request)
    spans = (" ".join(typed[at : at + n]) for n in range(size - 1, size + 2) for at in range(len(typed) - n + 1))
    # Signs that the request lacks show that the line was composed, as code is.
    signs = set(re.findall(r"[^\w ]", line))
    options = [span.strip("\"',;:") for span in spans if signs <= set(span)]
    return next(iter(difflib.get_close_matches(line, options, n=1, cutoff=_NEARLY_THE_SAME)), line)


def _word_as_typed(word: str, request: Request) -> str:
    """Mend a lone word that the model began rightly and ended otherwise. A spelling that it has corrected stays."""
    begun = [
        typed
        for typed in re.findall(r"\w+", request.text)
        if typed[:3].casefold() == word[:3].casefold() and stems(typed)
    ]
    if len(begun) != 1 or not word.isalpha():
        return word
    is_respelled = difflib.SequenceMatcher(None, word.casefold(), begun[0].casefold()).ratio() >= _RESPELLED
    has_lost_a_letter = any(word == begun[0][:at] + begun[0][at + 1 :] for at in _single_letters(begun[0]))
    return word if is_respelled and stems(word) != stems(begun[0]) and not has_lost_a_letter else str(begun[0])


def _single_letters(word: str) -> list[int]:
    """Give the places of the consonants that are not doubled. To drop one of those corrects no usual misspelling."""
    return [at for at, letter in enumerate(word) if letter not in word[at - 1 : at] + word[at + 1 : at + 2] + "aeiou"]


def value_after_label(call: Call, request: Request, context: Context) -> Amend | None:
    """For "change Tom's number to 555" or "set theme to dark", replace the value on that line, and not its label."""
    from dma_tools_fs.replacing import as_whole_words

    old, new = call.args["old"], "" if call.args.get("action") else call.args["new"]
    label, kind = as_whole_words(old), next((kind for kind in _VALUES if re.fullmatch(kind, new)), "")
    if not (old and new) or (kind and re.search(kind, old)):
        return None
    if re.search(label + request.language.pattern("replaced_with").pattern, request.text, re.IGNORECASE):
        return None
    if not kind:
        return _setting_changed(call, request, context)
    lines = re.findall(rf"(?i)({label}(?:[^\n,:=\t]{{0,20}}[,:=\t]| +(?=\d)))([^\n]*)", _text(call, context))
    if len(lines) != 1:
        return None
    lead, rest = lines[0]
    values = list(re.finditer(rf"(?<![\w@]){kind}(?![\w@])", rest))
    if len(values) != 1:
        return None
    lead += rest[: values[0].start()]
    return Amend(call.with_args(old=lead + values[0][0], new=lead + new))


def _setting_changed(call: Call, request: Request, context: Context) -> Amend | None:
    """Replace the one word after a key, unless the new text is that key in another spelling."""
    key, new = call.args["old"], call.args["new"]
    is_config = Path(call.args["path"]).suffix.lower() in _CONFIGS
    if is_config or "=" in new:  # The model may have written the whole line.
        new = re.sub(rf"(?i)^{re.escape(key)}[ \t:=]+(?=\S)", "", new)
    if request.mentions("renaming") or difflib.get_close_matches(new.casefold(), [key.casefold()]):
        return None
    between = r"(?:[ \t]*[:=][ \t]*|[ \t]+)" if new != call.args["new"] else r"[ \t]*[:=][ \t]*"
    lines = re.findall(rf"(?im)^[ \t]*({re.escape(key)}{between}[\"']?)([\w.-]+)[\"']?[ \t\r]*$", _text(call, context))
    return Amend(call.with_args(old="".join(lines[0]), new=lines[0][0] + new)) if len(lines) == 1 else None


def _text(call: Call, context: Context) -> str:
    from dma_tools_fs.plain_files import text_to_edit

    path = file_to_edit(call, context)
    return text_to_edit(path, context) if path else ""


def file_to_edit(call: Call, context: Context) -> Path | None:
    from dma_tools_fs.editing import described_file
    from dma_tools_fs.lists.locating import file_meant

    return file_meant(call.args["path"], context) or described_file(call.args["path"], context)
