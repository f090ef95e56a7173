"""Rules for words that point into the last listing: "the second one", "those", "in there"."""

import os
import re
from pathlib import Path

import attrs

from dma_core import Amend, Call, Context, Refuse, Request
from dma_core.files import Query, in_trash
from dma_tools_fs.kinds import of_kind
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.numerals import as_number, as_place
from dma_tools_fs.rules.names import SELECTING, has_name, subject_of, was_named, without_exception
from dma_tools_fs.spelling import is_file_name

_TAKING_SEVERAL = (*SELECTING, "extract", "restore", "count_in", "compare_files")


def place_in_listing(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Take "the second one" or "the first two" from the last listing, whichever file the model named."""
    keys = {"restore": ["name"], "compare_files": ["first"]}.get(call.tool, ["source", "path", "file"])
    key = next((key for key in keys if isinstance(call.args.get(key), str)), "")
    if not (key and _has_a_listing(call, request, context)) or _names_it(request, call.args[key]):
        return None
    if call.tool == "edit_file" and request.language.pattern("place_of_item").search(call.args["old"]):
        return None  # It is an item of a list, and no file.
    meant = listed_at(without_exception(request), request)
    if meant is None or (call.tool == "compare_files" and len(meant) == 1):
        return None
    if not meant:
        return Refuse("Nothing was done: the last listing has no such place. Give the file's name.")
    if call.tool not in _TAKING_SEVERAL and (len(meant) > 1 or call.tool in ("write_file", "make_folder")):
        return None
    call = call.with_args(second=None) if call.tool == "compare_files" else call
    return Amend(call.with_args(**{key: as_lines(meant, context)}))


def those_were_listed(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Take "those" or "them" to be all that was just listed, where the model chose other files or only some."""
    key = "name" if call.tool == "restore" else subject_of(call)
    those = request.language.pattern("those_files")
    found = those.search(without_exception(request)) or those.fullmatch(call.args[key])  # It also stands for "the lot".
    if not (found and _has_a_listing(call, request, context)) or found["part"] or listed_at(found.string, request):
        return None
    from dma_tools_fs.wording import parted

    wording = parted(call.args[key], context)
    is_copied = those.search(call.args[key])
    if not is_copied and _is_in_this_request(Path(wording.path), request):
        return None
    if not _was_listed_whole(request):
        return Refuse("Nothing was done, since I cannot tell which files those are. Say which.") if is_copied else None
    meant = of_kind(list(request.listed), found["noun"]) if found["noun"] else []
    call = call.with_args(**{key: as_lines(meant or list(request.listed), context)})
    return Amend(call if request.mentions("any_time") else call.with_args(days=None))


def there_was_listed(call: Call, request: Request, context: Context) -> Amend | None:
    """Take "in there" to be the folder that was just listed, where the model copied those words."""
    key, folder = subject_of(call), listed_folder(request)
    found = request.language.pattern("in_there").search(call.args[key])
    if not (found and folder) or FILE_WORDS.pattern("file_with_something").search(found.string[: found.start()]):
        return None
    text = f"{found.string[: found.start()]}in {context.show(folder)}{found.string[found.end() :]}"
    return Amend(call.with_args(**{key: text}))


def listed_folder(request: Request) -> Path | None:
    """Give the folder of the last listing, if all of its files are in one."""
    folders = {path.parent for path in request.listed}
    return folders.pop() if len(folders) == 1 else None


def as_lines(paths: list[Path], context: Context) -> str:
    return "\n".join(map(context.show, paths))


def _has_a_listing(call: Call, request: Request, context: Context) -> bool:
    """For `restore`, only a listing of the trash counts."""
    if call.tool == "restore" and request.listed:
        return any(item.file in request.listed for item in in_trash(context.settings))
    return bool(request.listed)


def _is_in_this_request(path: Path, request: Request) -> bool:
    """Say whether the request has its own words for the model's file or group, to which "them" points."""
    if is_file_name(path.name):
        return has_name(request.text, path)
    return was_named(path.name, attrs.evolve(request, earlier=(), results=""))


def _was_listed_whole(request: Request) -> bool:
    """Say whether the last result was the listing, and ended with its last file and not with "and 12 more"."""
    name, after = request.results.rpartition(request.listed[-1].stem)[1:]
    return bool(name) and not after.partition("\nFrom memory:")[0].rstrip().count("\n")


def _names_it(request: Request, path: str) -> bool:
    """Say whether this very request has a path's name, and not as part of the words for a place."""
    name = Path(path.strip()).stem
    is_place = request.language.pattern("place_in_list").fullmatch(name.replace("_", " "))
    return not is_place and has_name(request.text, Path(path.strip()))


def listed_at(text: str, request: Request) -> list[Path] | None:
    """Give the listed files at the places that a text names. None if it names no place, and [] if there is none."""
    for found in request.language.pattern("place_in_list").finditer(text):
        listed, noun = list(request.listed), found["noun"]
        if noun and not request.language.pattern("listed_thing").fullmatch(noun):
            listed = [path for path in listed if Query.parse(noun).score(path.name)]
        elif noun and noun.casefold().startswith(("file", "folder")):
            listed = [path for path in listed if os.path.isdir(path) == noun.casefold().startswith("folder")]
        if listed:  # Otherwise it is "the second line" or "last week".
            places = _places(found, len(listed), request)
            return [listed[place] for place in places] if all(0 <= at < len(listed) for at in places) else []
    return None


def _places(found: re.Match[str], length: int, request: Request) -> list[int]:
    if found["numbers"]:
        return [int(number) - 1 for number in re.findall(r"\d+", found["numbers"])]
    said = request.language.pattern("place_word").findall(found["places"].casefold())
    places = [length - 1 if word in request.language.words("last_choice") else as_place(word) for word in said]
    if not found["count"]:
        return places
    count = as_number(found["count"])
    start = places[0] - count + 1 if places[0] == length - 1 else places[0]
    return list(range(start, start + count))
