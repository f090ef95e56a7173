"""read_url."""

import codecs
import html
import io
import logging
import re
import warnings

import attrs

from dma_core import Context, DmaError, Plan, Result
from dma_core.text import clip, decode, detect_encoding, excerpt
from dma_tools_web.fetching import Page, fetch

SIZE = 700
MAX_PAGES = 100
# Pages name the older and smaller of these encodings, and mean the larger.
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932"}


@attrs.frozen
class ReadUrl:
    """Read a web page."""

    url: str
    question: str = ""


def read_url(args: ReadUrl, context: Context) -> Plan:
    url = args.url.strip().strip("<>\"'")
    if "://" not in url:
        url = f"{'http' if re.match(r'localhost|[0-9.]+(:|/|$)', url) else 'https'}://{url}"

    def finish() -> Result:
        page = fetch(url, context)
        if page.status >= 400:
            advice = "Check the address." if page.status in (404, 410) else "Try it in a browser."
            raise DmaError(f"{url} answered with status {page.status}. {advice}")
        title, text = main_text(page)
        if not text.strip():
            raise DmaError(f"{url} has no text that can be read without a browser.")
        question = re.sub(r"\S*(?:://|www\.)\S*", " ", args.question or context.request).replace(args.url, " ")
        text = excerpt(text.split("\n"), question, SIZE, tail=False)
        return Result.found(f"{clip(title, 80) or url}{' (parts of the page)' * ('[…]' in text)}:\n{text}")

    return Plan(f"Request {url}", finish, url=url)


def main_text(page: Page) -> tuple[str, str]:
    """Give the title and the text, without menus and other boilerplate."""
    if page.body.startswith(b"%PDF-"):
        return "", _pdf(page)
    if detect_encoding(page.body[:4096]) is None or page.kind.startswith(("image/", "audio/", "video/")):
        raise DmaError(f"{page.url} is not text but {page.kind or 'a binary file'}. Open it in a browser.")
    text = decoded(page)
    if "html" not in page.kind and not (page.kind != "text/plain" and re.search(r"<(html|body)\b", text[:4096], re.I)):
        return "", text
    with warnings.catch_warnings(action="ignore"):  # It warns about a downloader that DMA does not use.
        import trafilatura

    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    text = re.sub(r"<(r[tp])\b[^<>]*>[^<]*</\1>", "", text)  # Reading aids above Japanese characters.
    title = re.search(r"<title[^<>]*>([^<]*)", text, re.IGNORECASE)
    body = trafilatura.extract(text, include_comments=False) or trafilatura.html2txt(f"<html>{text}</html>")
    return html.unescape(title[1]) if title else "", body


def decoded(page: Page) -> str:
    """Decode by the charset that the header or the page declares, unless the bytes say otherwise."""
    meta = re.search(rb"<meta[^>]+charset=[\"']?([\w-]+)", page.body[:8192], re.IGNORECASE)
    found = detect_encoding(page.body[:1_000_000]) or ""
    for declared in (
        () if found.startswith("utf") and not page.body.isascii() else (page.charset, meta and meta[1].decode())
    ):
        try:
            name = codecs.lookup(declared or "?").name
            if name != "utf-8":
                return page.body.decode(_SUPERSETS.get(name, name), "replace")
        except LookupError:
            continue
    return decode(page.body)


def _pdf(page: Page) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        return "\n".join(sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(page.body)).pages[:MAX_PAGES])
    except (pypdf.errors.PyPdfError, pypdf.errors.DependencyError, ValueError, LookupError, TypeError, AttributeError):
        raise DmaError(f"The PDF at {page.url} is damaged or protected by a password. Open it in a browser.") from None
