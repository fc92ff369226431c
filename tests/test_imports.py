"""Imports point one way, and each heavy library has one door."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

from support import ROOT

PACKAGE = ROOT / "compactor"
# A part of the package may import only from the layers below its own.
LAYERS = [
    {"__main__"},
    {"cli", "__init__"},
    {"hosts", "summarizing"},
    {"memory"},
    {"api", "lookup"},
    {"files"},
    {"formats", "engines", "sizes"},
    {"pipeline", "fixed_size", "llm"},
    {"offline"},
    {"summary", "filtering"},
    {"rules"},
    {"transcript"},
    {"text"},
    {"secrets", "settings", "tokens"},
    {"accents", "chat", "errors", "limits", "fitted", "patterns", "room", "startup", "version"},
]
DOORS = {"typer": "cli", "rich": "cli", "litellm": "llm", "tiktoken": "tokens"}


def imports():
    """Each module with each one that it imports, also inside functions."""
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                yield module, node.module


def part_of(module):
    return [*module.split("."), "__init__"][1]


OWN = [(module, imported) for module, imported in imports() if imported.split(".")[0] == "compactor"]


def test_a_part_imports_only_from_lower_layers():
    depth = {part: number for number, layer in enumerate(LAYERS) for part in layer}
    crossing = [(module, imported) for module, imported in OWN if part_of(module) != part_of(imported)]
    assert [pair for pair in crossing if depth[part_of(pair[0])] >= depth[part_of(pair[1])]] == []


def test_no_modules_import_each_other():
    graph = TopologicalSorter()
    for module, imported in OWN:
        graph.add(module, imported)
    assert list(graph.static_order())


def test_each_heavy_library_is_imported_by_one_part():
    users = {(library, part_of(module)) for module, name in imports() if (library := name.split(".")[0]) in DOORS}
    assert users == set(DOORS.items())


def test_no_two_modules_or_classes_share_a_name():
    paths = [path for path in PACKAGE.rglob("*.py") if path.name != "__init__.py"]
    classes = [
        node.name for path in paths for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.ClassDef)
    ]
    assert [name for name, times in Counter([path.name for path in paths] + classes).items() if times > 1] == []
