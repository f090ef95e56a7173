"""Imports point one way."""

import ast
import graphlib
from pathlib import Path

MODULES = {
    ".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__"): path
    for source in Path(__file__).parents[2].glob("dma-*/src")
    for path in source.rglob("*.py")
}


def imported(node):
    """Give what a module imports when it runs, inside functions too."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ImportFrom):
            yield from (name if (name := f"{child.module}.{a.name}") in MODULES else child.module for a in child.names)
        elif not (isinstance(child, ast.If) and "TYPE_CHECKING" in ast.dump(child.test)):
            yield from imported(child)


GRAPH = {name: set(imported(ast.parse(path.read_text()))) & MODULES.keys() - {name} for name, path in MODULES.items()}


def test_no_modules_import_each_other():
    assert len(list(graphlib.TopologicalSorter(GRAPH).static_order())) == len(MODULES) > 100


def test_only_the_commands_import_the_commands():
    assert not [name for name, others in GRAPH.items() if ".cli" not in name and any(".cli" in o for o in others)]
