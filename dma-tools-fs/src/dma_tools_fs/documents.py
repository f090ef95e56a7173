"""The lines of text in a file, whatever its format."""

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from xml.etree import ElementTree

from dma_core import DmaError
from dma_core.text import detect_encoding

DOCUMENTS = (".pdf", ".docx", ".odt", ".ods", ".odp")
MAX_PAGES = 300
MAX_XML = 50_000_000
_SAMPLE = 65536
_LONGEST_LINE = 20_000
_BODIES = ("word/document.xml", "content.xml")


def text_lines(file: BinaryIO, path: Path) -> Iterator[str] | None:
    """Give the lines of a text file, PDF, DOCX or ODT, or None for any other binary."""
    head = file.read(_SAMPLE)
    file.seek(0)
    if head.startswith(b"%PDF-"):
        return _pdf(file, path)
    if head.startswith(b"PK\x03\x04") and path.suffix.lower() in DOCUMENTS:
        return _office(file, path)
    encoding = detect_encoding(head)
    return plain_lines(file, encoding) if encoding else None


def plain_lines(file: BinaryIO, encoding: str) -> Iterator[str]:
    """Give lines from the file's current position, cutting endless ones so that memory stays bounded."""
    text = io.TextIOWrapper(file, encoding, "replace")
    while line := text.readline(_LONGEST_LINE):
        yield line.removeprefix("\ufeff")


def _pdf(file: BinaryIO, path: Path) -> Iterator[str]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = pypdf.PdfReader(file).pages
        for page in pages[:MAX_PAGES]:
            yield from page.extract_text().splitlines()
        if len(pages) > MAX_PAGES:
            yield f"[Only the first {MAX_PAGES} of {len(pages)} pages were read.]"
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError):
        raise DmaError(f"{path.name} is protected by a password. Open it in a PDF viewer.") from None
    except (pypdf.errors.PyPdfError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise DmaError(f"{path.name} is a damaged PDF. Try opening it in a PDF viewer.") from None


def _office(file: BinaryIO, path: Path) -> Iterator[str]:
    try:
        with zipfile.ZipFile(file) as archive:
            body = next(info for info in archive.infolist() if info.filename in _BODIES)
            if body.file_size > MAX_XML:
                raise DmaError(f"{path.name} is too large a document to read. Open it in its application.")
            text = "".join(_texts(ElementTree.fromstring(archive.read(body))))
    except (zipfile.BadZipFile, StopIteration, ElementTree.ParseError, RuntimeError, zlib.error, EOFError):
        raise DmaError(f"{path.name} is damaged or protected by a password. Open it in its application.") from None
    yield from filter(str.strip, re.sub(r"\n+\t", " | ", text).splitlines())


def _texts(element: ElementTree.Element) -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    if tag in ("del", "tracked-changes", "instrText", "tabs", "automatic-styles"):
        return
    yield {"tab": " ", "s": " ", "br": "\n", "line-break": "\n"}.get(tag, element.text or "")
    for index, child in enumerate(element):
        if index and child.tag.endswith(("}tc", "}table-cell")) and child.tag == element[index - 1].tag:
            yield "\t"
        yield from _texts(child)
        yield child.tail or ""
    if tag in ("p", "h"):
        yield "\n"
