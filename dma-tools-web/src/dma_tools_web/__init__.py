"""Search, pages and manuals. A tool's code is imported when it is called."""

from pathlib import Path

from dma_core import Effect, RowGenerator, Rule, Tool, hookimpl
from dma_tools_web.arguments import DocsLookup, ReadUrl, WebSearch, WikiLookup
from dma_tools_web.rules import address_was_given, page_is_read


@hookimpl
def dma_tools() -> list[Tool]:
    searches = {"weather in Tallinn tomorrow?": WebSearch("weather Tallinn tomorrow")}
    pages = {"summarize https://example.org/a": ReadUrl("https://example.org/a")}
    return [
        Tool("web_search", WebSearch, "dma_tools_web.searching:web_search", Effect.NETWORK, examples=searches),
        Tool(
            "read_url", ReadUrl, "dma_tools_web.pages:read_url", Effect.NETWORK, plans=True, timeout=45, examples=pages
        ),
        Tool(
            "wiki_lookup",
            WikiLookup,
            "dma_tools_web.wikipedia:wiki_lookup",
            Effect.NETWORK,
            timeout=45,
            examples={"look up Fjord on wikipedia": WikiLookup("Fjord")},
        ),
        Tool(
            "docs_lookup",
            DocsLookup,
            "dma_tools_web.manuals:docs_lookup",
            Effect.READ,
            examples={"check the manual: rsync -z": DocsLookup("rsync -z")},
        ),
    ]


@hookimpl
def dma_rules() -> list[Rule]:
    return [Rule("page-is-read", page_is_read, ["compose"]), Rule("address-was-given", address_was_given, ["read_url"])]


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("web", Path(__file__).with_name("banks"))]
