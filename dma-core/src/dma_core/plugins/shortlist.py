"""Choose, of any number of tools, the few that a request may need."""

import contextlib
import hashlib
import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence

from dma_core.calls.call import Effect
from dma_core.calls.schemas import argument_kinds, schema
from dma_core.calls.spec import ToolSpec, stems_of
from dma_core.errors import DmaError
from dma_core.indexing.meaning import Meaning
from dma_core.plugins.own_tools import own_tools
from dma_core.settings import Settings
from dma_core.system.storage import read_bytes, write_atomic
from dma_core.text import ENGLISH, stems

MOST_TOOLS = 5
# These were chosen on the development requests of benchmarks/shortlist.py.
_WEIGHT_OF_WORDS = 0.1
_BEHIND_THE_BEST = 0.1
"""Each tool on the list costs some twenty tokens, so one that is further behind the best is left off."""
_BEHIND_A_KNOWN_TOOL = 0.05
_GOOD_FIT = 0.28
"""A tool that fits this well is listed even if a known one fits better."""
_USUAL_COUNT, _RISE_OF_THE_BAR = 100, 0.08
"""The more tools there are, the better one of them fits by chance. The bar rises so much for ten times as many."""
_BEHIND_A_KNOWN_CHANGE, _FAR_BEHIND = 0.12, 0.3
"""Another program's tool gives way to a known one that fits so much better: soonest to a change, which has undo."""
_PATH = re.compile(r"(?<!\S)~?/\S*[^\s,.?!]")
_KEY_SIZE = 16
_MOST_SAVED = 5000


class Shortlist:
    """Ranks tools by meaning and by words. Their vectors are cached on disk, since a hundred take a second."""

    def __init__(self, settings: Settings, meaning: Meaning) -> None:
        self._meaning, self._uses_meaning = meaning, settings.embeddings
        self._path = settings.folders.cache / "embeddings" / "tools-1.bin"
        self._vectors: dict[bytes, bytes] = {}
        self._stems: dict[str, set[str]] = {}
        self._texts: dict[str, list[str]] = {}

    def choose(self, request: str, tools: Sequence[ToolSpec], known: Sequence[ToolSpec] = ()) -> list[ToolSpec]:
        """Give the best of `tools`, best first. A request that plainly suits a `known` tool needs none of them."""
        if self._uses_meaning or len(tools) > MOST_TOOLS:
            tools = _without_needless_own(request, tools, known)
        if not tools or (len(tools) <= MOST_TOOLS and not self._meaning.embedder):
            return list(tools)  # Words alone miss too much to leave one of so few out.
        chosen: dict[str, ToolSpec] = {}
        for job in _jobs(_without_paths(request)):
            scores = self.scores(job, [*tools, *known])
            own, rivals = scores[: len(tools)], scores[len(tools) :]
            bar = min(max(rivals, default=0) - _BEHIND_A_KNOWN_TOOL, _GOOD_FIT)
            bar += _RISE_OF_THE_BAR * math.log10(len(tools) / _USUAL_COUNT)
            least = max(max(own) - _BEHIND_THE_BEST, bar)
            best = sorted(range(len(tools)), key=lambda at: -own[at])[:MOST_TOOLS]
            if self._meaning.embedder:
                best = [at for at in best if own[at] >= _GOOD_FIT or tools[at].name not in own_tools()]
            least_for_others = _bar_for_other_programs(known, rivals)
            best = [at for at in best if own[at] >= least_for_others or tools[at].effect is not Effect.EXTERNAL]
            chosen |= {tools[at].name: tools[at] for at in best if own[at] >= least and own[at] > 0}
        return list(chosen.values())[: 2 * MOST_TOOLS]

    def scores(self, request: str, tools: Sequence[ToolSpec]) -> list[float]:
        """Say how well each tool fits a request."""
        shares = self._shared_words(request, tools)
        embedder = self._meaning.embedder
        if not embedder:
            return [_WEIGHT_OF_WORDS * share for share in shares]
        from dma_core.indexing.embeddings import similarities

        self.prepare(tools)
        texts = [self._texts_of(tool) for tool in tools]
        vectors = [self._vectors[_key(text)] for own in texts for text in own]
        cosines = iter(similarities(embedder.embed(request), vectors))
        scores = []
        for own, share in zip(texts, shares, strict=True):
            whole, name, description, *examples = itertools.islice(cosines, len(own))
            scores.append(max([(2 * whole + name + description) / 4, *examples]) + _WEIGHT_OF_WORDS * share)
        return scores

    def prepare(self, tools: Sequence[ToolSpec]) -> None:
        """Have the vectors of these tools at hand."""
        embedder = self._meaning.embedder
        needed = {_key(text): text for tool in tools for text in self._texts_of(tool)}
        if not embedder or needed.keys() <= self._vectors.keys():
            return
        self._vectors |= self._saved()
        missing = needed.keys() - self._vectors.keys()
        self._vectors |= {key: embedder.embed(needed[key]) for key in missing}
        if missing:
            records = [key + vector for key, vector in self._vectors.items()][-_MOST_SAVED:]
            with contextlib.suppress(OSError):  # Without the cache DMA is only slower.
                write_atomic(self._path, b"".join(records))

    def _texts_of(self, tool: ToolSpec) -> list[str]:
        if tool.name not in self._texts:
            self._texts[tool.name] = _texts(tool)
        return self._texts[tool.name]

    def _saved(self) -> dict[bytes, bytes]:
        from dma_core.indexing.embeddings import WIDTH

        try:
            data, size = read_bytes(self._path), _KEY_SIZE + WIDTH
        except (DmaError, OSError):
            return {}
        records = (data[start : start + size] for start in range(0, len(data) - size + 1, size))
        return {record[:_KEY_SIZE]: record[_KEY_SIZE:] for record in records}

    def _shared_words(self, request: str, tools: Sequence[ToolSpec]) -> list[float]:
        """Say, up to 1, how much of a request each tool's texts have. A rare word counts for more."""
        for tool in tools:
            if tool.name not in self._stems:
                self._stems[tool.name] = set(stems(" ".join(self._texts_of(tool))))
        asked = set(stems(request))
        shared = [asked & self._stems[tool.name] for tool in tools]
        counts = Counter(word for own in shared for word in own)
        rarest = math.log(1 + len(tools))
        return [min(1, sum(math.log(1 + len(tools) / counts[word]) for word in own) / (2 * rarest)) for own in shared]


def _without_needless_own(request: str, tools: Sequence[ToolSpec], known: Sequence[ToolSpec]) -> list[ToolSpec]:
    """Leave out each of DMA's own tools that the request has no word for, other than a known tool's.

    Rules lead to those tools anyway. A needless one makes a tuned model fail simple jobs, and loads the embedder.
    """
    common = " ".join([*ENGLISH.words("everyday"), *ENGLISH.table("user_folders").values()])
    asked = set(stems(request)).difference(stems(common), *map(stems_of, known))
    return [tool for tool in tools if tool.name not in own_tools() or not asked.isdisjoint(stems_of(tool))]


def _bar_for_other_programs(known: Sequence[ToolSpec], scores: Sequence[float]) -> float:
    """Give the score that an external tool needs, so that a request for DMA's own tools does not wait for its line."""
    leads = [_BEHIND_A_KNOWN_CHANGE if tool.effect is Effect.CHANGE else _FAR_BEHIND for tool in known]
    return max((score - lead for score, lead in zip(scores, leads, strict=True)), default=0)


def _without_paths(request: str) -> str:
    """Name each path by its kind. Its own words say what the job is done to, and hide what the job is."""
    return _PATH.sub(lambda path: "the file" if "." in path[0] else "the folder", request)


def _jobs(request: str) -> list[str]:
    """Give a request, and each further job that it joins to the first."""
    _, *others = ENGLISH.pattern("next_job").split(request)
    return [request, *(job for job in others[:2] if len(stems(job)) > 1)]


def _texts(tool: ToolSpec) -> list[str]:
    """Give what a request is compared with: all of a tool's words, its name, its description, and any further texts."""
    arguments = [" ".join(map(str, [name, *kind.get("enum", ())])) for name, kind in argument_kinds(tool).items()]
    name = tool.name.replace("_", " ")
    whole = f"{name}: {tool.description} {', '.join(arguments)}".replace("_", " ")
    in_full = str(schema(tool).get("description", "")).strip()
    return [whole, name, tool.description, *tool.examples, *([f"{name}: {in_full}"] if "\n" in in_full else [])]


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:_KEY_SIZE]
