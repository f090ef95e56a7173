"""read_url."""

import codecs
import html
import io
import logging
import mimetypes
import re
import warnings
from pathlib import Path
from urllib.parse import urlsplit

from dma_core import Context, DmaError, Plan, Result
from dma_core.files import FORMATS, Reader, Unreadable
from dma_core.text import clip, detect_encoding, excerpt
from dma_tools_web.arguments import ReadUrl
from dma_tools_web.fetching import Page, fetch

SIZE = 700
_TITLE_LENGTH = 80
_START_OF_MARKUP = 4096
_START_WITH_META = 8192
_MEDIA = ("image/", "audio/", "video/")
_WORDS_OF_A_QUESTION = 3
_FIRST_ERROR_STATUS = 400
_GONE_STATUSES = (404, 410)


def read_url(args: ReadUrl, context: Context) -> Plan:
    url = address = _address_in(args.url)
    if "://" not in url:
        is_local_or_numeric = re.match(r"localhost|[0-9.]+(:|/|$)", url)
        url = f"http://{url}" if is_local_or_numeric else f"https://{url}"

    def finish() -> Result:
        page = fetch(url, context)
        if page.status >= _FIRST_ERROR_STATUS:
            advice = "Check the address." if page.status in _GONE_STATUSES else "Try it in a browser."
            raise DmaError(f"{url} answered with status {page.status}. {advice}")
        title, text, left_out = main_text(page)
        if not text.strip():
            raise DmaError(f"{url} has no text that can be read without a browser.")
        question = re.sub(r"\S*(?:://|www\.)\S*", " ", args.question or context.request).replace(address, " ")
        text = excerpt(text.split("\n"), question, SIZE, tail=False)
        heading = clip(title, _TITLE_LENGTH) or url
        if "[…]" in text:
            heading += " (parts of the page)"
        return Result.found(f"{heading}:\n{text}" + (f"\n[{left_out}]" if left_out else ""))

    return Plan(f"Request {url}", finish, url=url)


def _address_in(text: str) -> str:
    """Give an address without its quotes, and without a question that a model copied after it."""
    first, *after = text.split() or [""]
    address = first.rstrip(",:") if "." in first and len(after) >= _WORDS_OF_A_QUESTION else text
    return address.strip().strip("<>\"'")


def main_text(page: Page) -> tuple[str, str, str]:
    """Give the title, the text without menus and other boilerplate, and a note of what could not be read."""
    ending = _document_ending(page)
    is_document = ending or page.kind.startswith(_MEDIA) or page.body.startswith(b"%PDF-")
    detected = None if is_document else detect_encoding(page.body)
    if detected is None:
        return _document(page, ending)
    text = _decode(page, detected)
    title, text = _article(text) if _is_html(page, text) else ("", text)
    return title, text, ""


def _document_ending(page: Page) -> str:
    """Give the ending of a format that is neither a web page nor plain text, if its type or address names one."""
    if "html" in page.kind:  # A login page may come from the address of a document.
        return ""
    endings = (mimetypes.guess_extension(page.kind) or "", Path(urlsplit(page.url).path).suffix.lower())
    return next((ending for ending in endings if FORMATS.get(ending) not in (None, "html", "text")), "")


def _document(page: Page, ending: str) -> tuple[str, str, str]:
    not_text = DmaError(f"{page.url} is not text but {page.kind or 'a binary file'}. Open it in a browser.")
    try:
        with Reader() as reader:
            document = reader.read(io.BytesIO(page.body), Path(f"page{ending}"))
    except Unreadable as error:  # Its advice is for a file.
        problem = DmaError(f"{page.url} {error.problem}. Open it in a browser.")
        raise not_text if error.cause == "binary" else problem from None
    if document.kind == "text" and page.kind.startswith(_MEDIA):
        raise not_text
    return document.title, "\n".join(document.lines), document.left_out


def decoded(page: Page) -> str:
    """Give a page's source as text."""
    return _decode(page, detect_encoding(page.body) or "utf-8")


def _decode(page: Page, detected: str) -> str:
    """Decode by the charset that the header or the page declares, unless the bytes are plainly Unicode."""
    is_unicode = detected.startswith(("utf-16", "utf-32")) or (detected == "utf-8" and not page.body.isascii())
    declared = None if is_unicode else _declared_codec(page)
    codec = declared or codecs.lookup(detected)
    text, _ = codec.decode(page.body, "replace")
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def _declared_codec(page: Page) -> codecs.CodecInfo | None:
    """Read the labels as a browser does. UTF-8 yields to another label, since servers declare it for every file."""
    import webencodings

    labels = [page.charset or ""]
    if meta := re.search(rb"<meta[^>]+charset=[\"']?([\w-]+)", page.body[:_START_WITH_META], re.IGNORECASE):
        label = meta[1].decode()
        if not label.lower().startswith("utf-16"):  # A tag that can be read as ASCII is wrong about that.
            labels.append(label)
    encodings = [encoding for encoding in map(webencodings.lookup, labels) if encoding]
    if not encodings:
        return None
    others = [encoding for encoding in encodings if encoding.name != "utf-8"]
    return (others or encodings)[0].codec_info


def _is_html(page: Page, text: str) -> bool:
    if "html" in page.kind:
        return True
    return page.kind != "text/plain" and bool(re.search(r"<(html|body)\b", text[:_START_OF_MARKUP], re.IGNORECASE))


def _article(text: str) -> tuple[str, str]:
    with warnings.catch_warnings(action="ignore"):  # It warns about a downloader that DMA does not use.
        import trafilatura

    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    text = re.sub(r"<(r[tp])\b[^<>]*>[^<]*</\1>", "", text)  # Reading aids above Japanese characters.
    title = re.search(r"<title[^<>]*>([^<]*)", text, re.IGNORECASE)
    body = trafilatura.extract(text, include_comments=False) or trafilatura.html2txt(f"<html>{text}</html>")
    return html.unescape(title[1]) if title else "", body
