"""Read the words by which files are chosen: "the PDFs in Downloads from last week except the newest"."""

import os
import re
from pathlib import Path

import attrs

from dma_core import Context
from dma_core.text import ENGLISH, stems, words
from dma_tools_fs.kinds import bare_kind, is_any_file, is_plural, is_type, items_of, of_kind
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.spelling import is_file_name, is_glob

_LIMITS = (
    ("naming", FILE_WORDS, "name_limit"),
    ("size", FILE_WORDS, "size_between"),
    ("size", ENGLISH, "file_size"),
    ("size", ENGLISH, "file_size"),  # "Over 1 MB and under 5 MB"
    ("time", ENGLISH, "file_time"),
    ("extreme", ENGLISH, "extreme_files"),
)
"""Each limit of a wording, with a pattern that finds it."""
_LONGEST = 400
_UP_TO_LAST_WILDCARD = re.compile(r".*[*?]\S*")


@attrs.frozen
class Wording:
    """The parts of a selection. Written as a string, it reads the same again."""

    place: str
    """A folder that exists, if one was named."""
    name: str
    """A path, a glob, several of those as lines, or words for a kind of file. If it is empty, the place is meant."""
    size: str = ""
    time: str = ""
    extreme: str = ""
    """Such as "the two newest"."""
    spared: str = ""
    naming: str = ""
    """Such as "starting with scan"."""

    def __str__(self) -> str:
        limits = " ".join(filter(None, [self.size, self.time, self.extreme, self.naming]))
        limited = ("\n" if "\n" in self.name else " ").join(filter(None, [self.path, limits]))
        return f"{limited} except {self.spared}" if self.spared else limited

    @property
    def path(self) -> str:
        return os.path.join(self.place, self.name) if self.name else self.place

    @property
    def narrows(self) -> bool:
        return bool(self.size or self.time or self.extreme or self.spared or self.naming)


def parted(text: str, context: Context) -> Wording:
    """Part a text into a wording. If something has the whole text as its path or its name, it is only that."""
    if os.path.lexists(context.path(text)):
        return Wording("", text)
    wording = read_wording(text, context)
    if wording.path != text and "/" not in text and very_named(text, context):
        return Wording("", text)
    return wording


def very_named(text: str, context: Context) -> list[Path]:
    """Give the paths in the home that have exactly this name, in any letter case."""
    name = context.path(text).name.casefold()
    return [path for path in context.namesakes(text) if path.name.casefold() == name]


def read_wording(text: str, context: Context) -> Wording:
    """Part a text into a wording, without looking for a file of that name."""
    rest, spared = _rest_and_spared(text)
    lines, _, last = rest.rpartition("\n")
    if lines:  # The last line may hold limits for those before it.
        other, limits = without_limits(last)
        is_limits = limits and is_any_file(other) and not os.path.lexists(context.path(last))
        return Wording("", lines, spared=spared, **limits) if is_limits else Wording("", rest, spared=spared)
    if len(rest) > _LONGEST or not rest:
        return Wording("", rest or text, spared=spared)
    place, rest = _place_and_rest(rest, context)
    if spared and not place:  # "All but the newest in Downloads"
        place, spared = _place_after_a_word(spared, context) or ("", spared)
    if place and ENGLISH.pattern("all_in_a_folder").fullmatch(rest):
        rest = "*"
    names = items_of(rest)
    if len(names) > 1 and all(map(is_file_name, names)) and not os.path.lexists(context.path(f"{place or '.'}/{rest}")):
        return Wording("", "\n".join(_placed(name, place, context) for name in names), spared=spared)
    name, limits = _name_and_limits(rest)
    if rest and not (name or limits or spared):  # "That in Downloads" is not the folder.
        return Wording("", text)
    return Wording(place, name if name or place else "files", spared=spared, **limits)


def _rest_and_spared(text: str) -> tuple[str, str]:
    """Part a text into what it takes and what it leaves out."""
    rest, spared = text, []
    if found := ENGLISH.pattern("except_word").search(text):
        rest, spared = text[: found.start()], [text[found.end() :].strip().removesuffix(")")]
    elif found := FILE_WORDS.pattern("all_but").match(text):
        rest, spared = text[: found.start("but")], [text[found.end() :].strip()]
    found = FILE_WORDS.pattern("not_of_a_kind").search(rest)
    if found and is_type(found["kind"]):
        rest, spared = f"{rest[: found.start()]}{rest[found.end() :].lstrip()}" or "files", [found["kind"], *spared]
    return rest.strip(), ", ".join(spared)


def extreme_of(found: re.Match[str]) -> str:
    """Write a match of `extreme_files` so that it can stand alone: "the oldest one", or "the oldest files"."""
    noun = ENGLISH.pattern("noun_after").match(found.string, found.end())
    phrase = f"the {found[0].casefold().removeprefix('the ')}"
    if found["count"] or found["count_after"]:
        return phrase
    return f"{phrase} files" if noun and is_plural(noun[0]) else f"{phrase} one"


def _name_and_limits(text: str) -> tuple[str, dict[str, str]]:
    """Take the limits out of a text. Words inside a file's name or a glob are no limits."""
    is_ranked = text.startswith("the ") and ENGLISH.pattern("extreme_files").match(text)
    if is_file_name(text) and not (is_ranked or FILE_WORDS.pattern("name_limit").search(text)):
        return text, {}
    glob = _UP_TO_LAST_WILDCARD.match(text)
    if not glob:
        rest, limits = without_limits(text)
        return bare_kind(rest), limits
    rest, limits = without_limits(text[glob.end() :])
    if not is_any_file(bare_kind(rest)):
        return text, {}
    lead = ENGLISH.pattern("extreme_files").match(glob[0])
    if lead:
        return glob[0][lead.end() :].strip(), limits | {"extreme": extreme_of(lead)}
    return bare_kind(glob[0]) if limits or rest.strip() else glob[0], limits


def without_limits(text: str) -> tuple[str, dict[str, str]]:
    """Give what is left of a text without its limits, and those."""
    limits: dict[str, str] = {}
    for limit, language, pattern in _LIMITS:
        found = language.pattern(pattern).search(text)
        if found:
            phrase = extreme_of(found) if limit == "extreme" else found[0]
            if limit == "naming" and found["called"]:  # That could not stand alone.
                phrase = f"with {found['called']} in the name"
            limits[limit] = f"{limits[limit]} and {phrase}" if limit in limits else phrase
            text = f"{text[: found.start()]} {text[found.end() :]}"
    if limits:
        text = re.sub(r"(?:\s*(?:,|\band\b))+\s*$", "", text)
    return " ".join(text.split()), limits


def _place_and_rest(text: str, context: Context) -> tuple[str, str]:
    """Find the folder in "Downloads/PDFs", "the PDFs in Downloads" or "Downloads from last week"."""
    ends = [found.start() for found in re.finditer(r"(?<=.)[/ ]|$", text)]
    end = next((end for end in reversed(ends) if _is_folder(text[:end], context)), 0)
    place, rest = text[:end], text[end + 1 :]
    if end and text[end : end + 1] != " ":
        return (place, rest) if "/" not in rest or is_glob(rest) else ("", text)
    named = _place_after_a_word(text, context)
    if named and not (end and named[1].startswith(place) and len(named[1]) < end):
        return named[0], named[1] or "files"
    # "Music theory notes" is no kind of file in Music.
    kind = bare_kind(without_limits(rest)[0])
    if end and (is_type(kind) or is_any_file(kind) or _has_several(place, kind, context)):
        return place, rest
    return "", text


def _has_several(place: str, kind: str, context: Context) -> bool:
    return is_plural(kind) and len(of_kind(list(context.path(place).iterdir()), kind)) > 1


def _place_after_a_word(text: str, context: Context) -> tuple[str, str] | None:
    """Find the folder that follows "in", "on" or "from", and give it with the rest of the text."""
    naming = FILE_WORDS.pattern("name_limit").search(text)
    spans = [(0, naming.start()), (naming.end(), len(text))] if naming else [(0, len(text))]
    starts = [found for span in spans for found in ENGLISH.pattern("before_a_place").finditer(text, *span)]
    for found in starts:
        before, after = FILE_WORDS.pattern("lying_there").sub("", text[: found.start()]), text[found.end() :].split(" ")
        for count in range(len(after), 0, -1):
            place = " ".join(after[:count]).rstrip(",")
            if _is_folder(place, context) and _ends_a_place(after[count:]):
                return place, " ".join([before, *after[count:]]).strip()
    for found in starts:  # A folder that was named without its own place.
        name, limits = without_limits(text[found.end() :])
        if words(name) and not (is_glob(name) or ENGLISH.pattern("file_time").match(text[found.start() :].strip())):
            folder = folder_called(name, context)
            if folder:
                return context.show(folder), " ".join([text[: found.start()], *limits.values()]).strip()
    return None


def _ends_a_place(following: list[str]) -> bool:
    """Say whether only limits follow a folder's name. "On home insurance" names no folder."""
    return not bare_kind(without_limits(" ".join(following))[0])


def place_in(text: str, context: Context) -> str:
    """Give the first folder that a sentence names after "in", "on" or "from", or ""."""
    for found in ENGLISH.pattern("before_a_place").finditer(text):
        after = text[found.end() :].split()
        for count in (4, 3, 2, 1):
            place = " ".join(after[:count]).rstrip(",.;!?")
            if _is_folder(place, context):
                return context.show(context.path(place))
    return ""


def folder_called(text: str, context: Context) -> Path | None:
    """Give the only folder in the home that "Taxes" or "my taxes folder" can be."""
    spoken = ENGLISH.pattern("spoken_folder").fullmatch(text)
    folders = [path for path in very_named(spoken[1], context) if path.is_dir()] if spoken and "/" not in text else []
    return folders[0] if len(folders) == 1 else None


def folder_with(subject: str, context: Context) -> Path | None:
    """Give the only folder whose name has all of these words, as "Lisbon in May" has "Lisbon"."""
    wanted = set(stems(subject))
    folders = [path for path in context.candidates(subject) if wanted <= set(stems(path.name)) and path.is_dir()]
    return folders[0] if wanted and len(folders) == 1 else None


def _is_folder(text: str, context: Context) -> bool:
    return bool(text.strip("\"'` ")) and not is_glob(text) and os.path.isdir(context.path(text))


def _placed(name: str, place: str, context: Context) -> str:
    inside = os.path.join(place, name)
    return inside if "/" not in name or os.path.lexists(context.path(inside)) else name
