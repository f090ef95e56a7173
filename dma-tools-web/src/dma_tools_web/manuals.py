"""docs_lookup: man pages, and Python docstrings read from source without importing it."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import attrs

from dma_core import Context, DmaError, Result
from dma_core.text import clip, excerpt

SIZE = 700
_FILLERS = (
    "man page pages manual docs doc documentation for of the a an how to do does what is in on use i command "
    "module function python python3 option flag"
)


@attrs.frozen
class DocsLookup:
    """Read a man page or Python docs."""

    query: str


def docs_lookup(args: DocsLookup, context: Context) -> Result:
    terms = re.findall(r"(?<![\w-])[A-Za-z_][\w.+-]*", args.query.replace("()", ""))
    names = [term.rstrip(".") for term in terms if term.lower() not in _FILLERS.split()] or terms
    python_first = "python" in args.query.lower()
    for name in names[:3]:
        sources = (_python_docs, _man_page) if python_first or "." in name else (_man_page, _python_docs)
        for source in sources:
            if text := source(name, args.query, context):
                return Result.found(text)
    raise DmaError(f"No man page or Python documentation is installed for {clip(args.query, 80)}. Try a web search.")


def _man_page(name: str, query: str, context: Context) -> str:
    man = shutil.which("man", path=context.environ.get("PATH"))
    if not man:
        return ""
    environ = {**context.environ, "MANWIDTH": "2000", "MANPAGER": "cat", "MANOPT": "", "GROFF_NO_SGR": "1"}
    # "git commit" has its own page.
    for page in [*(f"{name}-{word}" for word in re.findall(rf"{re.escape(name)} ([a-z]+)", query)), name]:
        done = subprocess.run(
            [man, "--", page], env=environ, cwd="/", capture_output=True, stdin=subprocess.DEVNULL, timeout=15
        )
        text = re.sub(r".\x08", "", done.stdout.decode(errors="replace")).replace("‐", "-").replace("−", "-")
        if done.returncode == 0 and "NAME" in text:
            paragraphs = [" ".join(part.split()) for part in re.split(r"\n\s*\n|\n(?= {3,7}-)", text)[1:]]
            flags = re.findall(r"(?<!\S)--?\w[\w-]*", f"{query} {context.request}")
            flags += [f"-{letter}" for flag in flags if flag[1] != "-" for letter in flag[1:]]
            about = [
                p
                for p in paragraphs
                if set(flags) & set(re.findall(r"--?[\w-]+", re.split(r" [A-Za-z][a-z]", p)[0])) and p[0] == "-"
            ]
            question = f"{query} {context.request}".replace(name, " ")
            body = (
                excerpt(about, "", SIZE, tail=False)
                if about
                else excerpt(
                    paragraphs[1:], re.sub(rf"\b(?:{_FILLERS.replace(' ', '|')})\b", "", question), SIZE, tail=False
                )
            )
            return f"man {page} (parts):\n{clip(paragraphs[0].removeprefix('NAME '), 120)}\n{body}"
    return ""


def _python_docs(name: str, query: str, _context: Context) -> str:
    parts = name.split(".")
    if not all(part.isidentifier() for part in parts):
        return ""
    # "json dumps" means json.dumps, if there is one.
    longer = [[*parts, word] for word in re.findall(rf"{re.escape(name)} (\w+)", query)]
    for path in (*longer, parts):
        if text := _from_source(path) or _built_in(path):
            return f"Python, {'.'.join(path)}:\n{excerpt(text.splitlines(), '', SIZE, tail=False)}"
    return ""


def _built_in(parts: list[str]) -> str:
    """Read the docstring of what is written in C and is in memory already."""
    owner = sys.modules.get(parts[0]) if parts[0] in sys.stdlib_module_names else None
    found: object = owner or sys.modules["builtins"]
    for part in parts[1:] if owner else parts:
        found = vars(found).get(part) if hasattr(found, "__dict__") else None
    return (found.__doc__ or "") if found is not None else ""


def _from_source(parts: list[str], depth: int = 0) -> str:
    if parts[:2] == ["os", "path"]:
        parts = ["posixpath", *parts[2:]]
    for count in range(len(parts), 0, -1):
        for file in _module_files(parts[:count]):
            try:
                node: ast.AST | None = ast.parse(file.read_bytes())
            except (SyntaxError, ValueError, OSError):
                continue
            module = node
            for part in parts[count:]:
                node = next((child for child in getattr(node, "body", ()) if getattr(child, "name", "") == part), None)
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                arguments = (
                    f"{node.name}({ast.unparse(node.args)})\n"
                    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
                    else ""
                )
                return arguments + (ast.get_docstring(node) or "")
            package = parts[: count if file.name == "__init__.py" else count - 1]
            for origin in _origins(module, package, parts[count]) if module and depth < 3 else ():
                if text := _from_source([*origin, *parts[count + 1 :]], depth + 1):
                    return text
    return ""


def _origins(module: ast.AST, package: list[str], name: str) -> Iterator[list[str]]:
    """Give where a module may have imported a name from."""
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom):
            base = (package[: len(package) - node.level + 1] if node.level else []) + (node.module or "").split(".")
            for alias in node.names:
                if alias.name == "*" or (alias.asname or alias.name) == name:
                    yield [*filter(None, base), name if alias.name == "*" else alias.name]


def _module_files(parts: list[str]) -> Iterator[Path]:
    system = sorted(Path("/usr/lib").glob("python3*/*-packages"))
    for folder in dict.fromkeys(
        [*(Path(sysconfig.get_path(key)) for key in ("stdlib", "purelib")), *map(Path, filter(None, sys.path)), *system]
    ):
        base = folder.joinpath(*parts)
        yield from (file for file in (base / "__init__.py", base.with_suffix(".py")) if file.is_file())
