"""Put a description such as "Einkaufsliste" into English, since the file may be named in either language."""

import functools
import re
from pathlib import Path

from dma_core import Context, FileMatch
from dma_core.files import Query, search
from dma_core.text import Language, words
from dma_tools_fs.spelling import is_bare, is_file_name, is_glob

_GLOSSARY = Language("glossary", Path(__file__).parent)
_SECONDS = 1
_CLEAR, _TIED = 0.85, 0.7


def list_in_english(text: str) -> str:
    """For "lista de la compra", give "shopping list". Unknown words stay. Of an English text, give ""."""
    list_words = _GLOSSARY.words("list_words")
    parted = re.sub(r"(?<=\w{3})(?=(?:liste|zettel)\b)", " ", " ".join(words(text)))
    rest = [word for word in parted.split() if word not in list_words]
    has_list_word = len(rest) < len(parted.split())
    names = _translations(" ".join(rest), "lists", is_foreign=has_list_word)
    is_a_list = has_list_word or (names and names[0] in ("shopping", "todo", "chores", "movies"))
    return f"{names[0]} list".strip() if names and is_a_list else ""


def folder_in_english(text: str) -> str:
    """For "carpeta de imágenes", give "Pictures". Of any text but such a name with its word for a folder, give ""."""
    rest = [word for word in words(text) if word not in _GLOSSARY.words("folder_words")]
    names = _translations(" ".join(rest), "folders") if len(rest) < len(words(text)) else []
    return names[0] if names and names[0] in _GLOSSARY.table("folders") else ""


def offered_in_english(description: str, context: Context) -> list[FileMatch]:
    """Offer the files that a paper's English names fit, unless a name has the description's own words."""
    if not is_bare(description) or is_glob(description) or is_file_name(description):
        return []
    names = _translations(" ".join(words(description)), "papers")
    if not names or _files_named(description, context):
        return []
    files = next((found for name in names if (found := _files_named(name, context))), [])
    if not files and (described := context.described(names[0])):
        files = [described]
    return [FileMatch(file, _TIED if files[1:] else _CLEAR, doubtful=len(files) > 1) for file in files]


def _files_named(text: str, context: Context) -> list[Path]:
    return list(filter(Path.is_file, search(Query.parse(text), context.home, seconds=_SECONDS).paths))


def _translations(text: str, table: str, *, is_foreign: bool = False) -> list[str]:
    """Give a text with each English name of its known phrases, and without its fillers."""
    pattern, english = _entries(table)
    phrases = pattern.findall(text)
    if not is_foreign and set(phrases) <= set(_GLOSSARY.words("also_english")):
        return []
    texts = [text]
    for phrase in phrases:
        texts = [re.sub(rf"\b{phrase}\b", name, one) for one in texts for name in english[phrase]][:8]
    fillers = _GLOSSARY.words("fillers")
    return [" ".join(word for word in one.split() if word not in fillers) for one in texts]


@functools.cache
def _entries(table: str) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    """Give a pattern that finds a table's phrases, the longest first, and the English names of each."""
    english = {
        phrase.strip(): names.split(", ")
        for names, phrases in _GLOSSARY.table(table).items()
        for phrase in phrases.split(",")
    }
    return re.compile(rf"\b(?:{'|'.join(sorted(english, key=len, reverse=True))})\b"), english
