"""Hold the address that a model would read against the user's words."""

import re

from dma_core import Amend, Call, Confirm, Context, Refuse, Request

_SCHEME = re.compile(r"[a-z]+://(?:www\.)?|www\.", re.IGNORECASE)
_NO_NAME = re.compile(r"(?:localhost|[\d.]+|\[[\w:.]+\])(?::\d+)?")
"""Such a host holds none of the user's words. The policy decides whether it may be requested."""


def address_was_given(call: Call, request: Request, context: Context) -> Amend | Confirm | Refuse | None:
    """Send no file's name out as a host, and none that the model made up from your own affairs."""
    address = call.args["url"].strip().strip("<>\"'")
    scheme = _SCHEME.match(address)
    rest = address[scheme.end() :] if scheme else address
    host = re.split(r"[/?#]", rest)[0]
    if _NO_NAME.fullmatch(host) or (host and any(request.was_said(lead + host) for lead in ("://", "www."))):
        return None
    file = next((text for text in (rest, host) if request.was_said(text) and _is_a_file(text, request, context)), "")
    if file:
        return Amend(Call("read_file", {"path": file}))
    is_a_host = bool(re.fullmatch(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?", host))
    if is_a_host and request.was_said(host):
        return None
    names_a_file = any(_is_a_file(name, request, context) for name in re.findall(r"[\w-]+\.\w+", request.text))
    if is_a_host and not (names_a_file or request.mentions("own_affair")):
        return Confirm("Neither you nor a result gave this address, and it could carry your data out.")
    return Refuse("Nothing was requested: neither you nor a result gave that address. Give one, or ask for a search.")


def page_is_read(call: Call, request: Request, _context: Context) -> Amend | None:
    """Read the page that you want summarized or explained, where the model would give the writer only its address."""
    addresses = re.findall(r"https?://\S*[^\s.,;:!?)\"']", request.text)
    if call.args["kind"] not in ("summary", "answer") or len(addresses) != 1 or request.is_under_way:
        return None
    is_its_source = call.args.get("source", "") in addresses or not call.args.get("source")
    has_other_text = ":" in request.text.replace(addresses[0], "").rstrip(": ")
    is_about_the_page = call.args["kind"] == "summary" or call.args.get("source")
    is_meant = is_its_source and is_about_the_page and not has_other_text
    return Amend(Call("read_url", {"url": addresses[0]})) if is_meant else None


def _is_a_file(text: str, request: Request, context: Context) -> bool:
    """Say whether a text with no scheme names a file. Some endings, such as .md and .zip, are also domains."""
    if context.path(text).exists():
        return True
    return "/" not in text and bool(request.language.pattern("file_ending").search(text) or context.namesakes(text))
