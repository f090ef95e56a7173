"""A loopback server that plays the search engine, Wikipedia and every page of a scene."""

import contextlib
import html
import json
import re
import socket
import threading
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from dma_core.text import stems
from dma_data.scripts import Fixture

_Response = tuple[int, str, str]


@contextlib.contextmanager
def serving(scene: Sequence[Fixture]) -> Iterator[str]:
    """Serve a scene, and give the server's URL."""
    state = next((fixture.text.lower() for fixture in scene if fixture.word == "web"), "")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            status, kind, body = _respond(scene, state, self.headers["Host"] + self.path, form)
            if state != "broken":
                self.send_response(status)
                self.send_header("Content-Type", f"{kind}; charset=utf-8")
                self.send_header("Location", self.path)
                self.end_headers()
                with contextlib.suppress(ConnectionError):  # The client hangs up on a page that is too large.
                    self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, format: str, *args: Any) -> None:
            """Stay quiet."""

    if state == "offline":
        with socket.socket() as reserved:  # Bound but not listening, so connections are refused.
            reserved.bind(("127.0.0.1", 0))
            yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
        return
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _respond(scene: Sequence[Fixture], state: str, address: str, form: str) -> _Response:
    if state in ("blocked", "garbled"):
        return 429 if state == "blocked" else 200, "text/html", "<p>Please try again.</p>"
    for page in scene:
        if page.word == "page" and _bare(page.subject) == _bare(address):
            return _page(page)
    query = set(stems(" ".join(parse_qs(form or urlsplit(address).query).get("q", []))))
    found = [f for f in scene if f.word in ("result", "wiki", "page") and query & set(stems(f"{f.subject} {f.text}"))]
    articles = {fixture.subject: fixture for fixture in scene if fixture.word == "wiki"}
    if form:
        results = {fixture.subject for fixture in found if fixture.word == "result"}
        listed = [fixture for fixture in found if fixture.word != "page" or fixture.subject not in results]
        return 200, "text/html", "".join(map(_result, listed)) or '<div class="no-results">No results.</div>'
    if "/rest.php/" in address:
        pages = [{"key": fixture.subject, "title": fixture.subject} for fixture in found if fixture.word == "wiki"]
        return 200, "application/json", json.dumps({"pages": pages})
    if article := articles.get(unquote(address.partition("/page/summary/")[2])):
        kind = "disambiguation" if "disambiguation" in article.traits else "standard"
        return 200, "application/json", json.dumps({"type": kind, "extract": article.text})
    return 404, "text/html", "<p>Not found.</p>"


def _page(page: Fixture) -> _Response:
    status = next((int(trait) for trait in page.traits if trait.isdecimal()), 200)
    if "huge" in page.traits or "\0" in page.text or page.text.startswith("%PDF") or not page.text:
        return status, "application/octet-stream", "x" * 11_000_000 if "huge" in page.traits else page.text
    title, *paragraphs = map(html.escape, page.text.split("\n"))
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs or [title])
    return (
        status,
        "text/html",
        f"<html><head><title>{title}</title></head><body><article>{body}</article></body></html>",
    )


def _result(fixture: Fixture) -> str:
    title, _, text = html.escape(fixture.text).partition("\n")
    url = html.escape(fixture.subject)
    if fixture.word == "wiki":
        title, text, url = url, f"{title} {text}", f"https://en.wikipedia.org/wiki/{url.replace(' ', '_')}"
    link = f'<a class="result__a" href="{url}">{title}</a>'
    return f'<div class="web-result">{link}<a class="result__snippet">{text}</a></div>'


def _bare(url: str) -> str:
    return re.sub(r"^(https?://)?(www\.)?|/$", "", unquote(url))
