"""What import-linter cannot say. Its contracts, in pyproject.toml, hold the layers and forbid circles."""

import ast
from pathlib import Path

import pytest

import dma_core
import dma_core.files
import dma_core.text

ROOT = Path(__file__).parents[2]
PLUGIN_FILES = sorted([*ROOT.glob("dma-tools-*/src/**/*.py"), *ROOT.glob("dma-mcp/src/**/*.py")])
# What docs/plugins.md names.
_MEMBERS = """request now home environ settings options stop memory show path locate described candidates namesakes
not_found named_in meant_by evidence may_read open is_foreign secrets is_secret_variable addresses last_change undo
all_described database meaning caveat is_secret_text is_answered
    take_piped last_result writer"""
PUBLIC_CONTEXT = set(_MEMBERS.split())


def nodes(paths, kind):
    return [(path, node) for path in paths for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, kind)]


def context_members():
    attributes = nodes(PLUGIN_FILES, ast.Attribute)
    return [(path, node) for path, node in attributes if getattr(node.value, "id", "") == "context"]


def test_at_most_eight_modules_are_loose_in_core():
    assert len(list(Path(dma_core.__file__).parent.glob("*.py"))) <= 8


def test_only_the_commands_import_the_commands():
    sources = [path for path in ROOT.glob("dma-*/src/**/*.py") if "cli" not in path.parts]
    assert not [path for path, node in nodes(sources, ast.ImportFrom) if "cli" in node.module.split(".")]


def test_tool_plugins_and_the_window_import_only_public_names():
    public = {module.__name__: set(module.__all__) for module in (dma_core, dma_core.files, dma_core.text)}
    files = [*PLUGIN_FILES, *ROOT.glob("dma-window/src/**/*.py")]
    imports = [node for _, node in nodes(files, ast.ImportFrom) if node.module.startswith("dma_core")]
    assert imports
    assert not [alias.name for node in imports for alias in node.names if alias.name not in public[node.module]]


def test_tool_plugins_use_only_the_public_members_of_a_context():
    assert {node.attr for _, node in context_members()} <= PUBLIC_CONTEXT


@pytest.mark.parametrize("member", sorted(PUBLIC_CONTEXT))
def test_each_public_member_of_a_context_is_in_the_manual(member):
    manual = (ROOT / "docs/plugins.md").read_text()
    assert f"`{member}`" in manual or f"`{member}(" in manual or f"`{member}." in manual


def test_only_the_tools_that_choose_passages_read_the_request():
    reads = [path.name for path, node in context_members() if node.attr == "request"]
    assert set(reads) == {"asking.py", "reading.py", "pages.py", "wikipedia.py", "manuals.py", "calling.py"}
    assert len(reads) <= 12
