"""The packages use each other only through `__all__`. import-linter checks the layers."""

import ast
from functools import cache
from pathlib import Path

import pytest

PACKAGES = {
    path.parent.name: path.parent
    for path in Path(__file__).parents[2].glob("packages/*/src/*/py.typed")
}
MAX_MODULES_IN_GIM_CORE = 15


def find_module_file(names):
    path = PACKAGES[names[0]].joinpath(*names[1:])
    return next((x for x in (path / "__init__.py", path.with_suffix(".py")) if x.is_file()), None)


@cache
def read_exports(*names):
    path = find_module_file(names)
    for node in ast.parse(path.read_bytes()).body if path else ():
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return ast.literal_eval(node.value)
    return []


def is_public(dotted_name):
    """Whether it is in, or is, a package's root or a direct sub-module with an `__all__`."""
    package, *names = dotted_name.split(".")
    if not names or names[0] in read_exports(package) or names[0].startswith("__"):
        return True
    exports = read_exports(package, names[0])
    return names[1] in exports if len(names) > 1 else bool(exports)


def list_references(source):
    """The dotted name of each import, and of each attribute access on an imported name."""
    nodes, bindings, references = list(ast.walk(ast.parse(source))), {}, set()
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and not node.level:
            imported = {x.asname or x.name: f"{node.module}.{x.name}" for x in node.names}
            bindings |= imported
            references.update(imported.values())
        elif isinstance(node, ast.Import):
            for alias in node.names:
                root = alias.name.partition(".")[0]
                bindings[alias.asname or root] = alias.name if alias.asname else root
                references.add(alias.name)
    for node in nodes:
        if isinstance(node, ast.Attribute):
            name, *attributes = ast.unparse(node).split(".")
            if name in bindings and all(map(str.isidentifier, attributes)):
                references.add(".".join([bindings[name], *attributes]))
    return references


def find_private_references(source, package):
    others = PACKAGES.keys() - {package}
    return {x for x in list_references(source) if x.split(".")[0] in others and not is_public(x)}


@pytest.mark.parametrize("package", sorted(PACKAGES))
def test_a_package_uses_only_the_exports_of_the_others(package):
    violations = [
        f"{path.relative_to(PACKAGES[package])}: {name}"
        for path in sorted(PACKAGES[package].rglob("*.py"))
        for name in find_private_references(path.read_bytes(), package)
    ]
    assert violations == []


@pytest.mark.parametrize(
    ("source", "is_violation"),
    [
        ("from gim_core import encode", False),
        ("from gim_core.read import read_surface", False),
        ("import gim_core\ngim_core.read.read_surface(path).faces", False),
        ("from gimdiff.cli import _private", False),
        ("from gim_core import _private", True),
        ("from gim_core import *", True),
        ("from gim_core.read import _private", True),
        ("from gim_core.geometry.topology import weld_vertices", True),
        ("from gim_vae.model import GeometryVAE", True),
        ("import gim_core.geometry.topology", True),
        ("import gim_core as core\ncore.geometry.topology.weld_vertices()", True),
        ("def run():\n    from gim_core import metrics\n    metrics._private()", True),
    ],
)
def test_private_references_are_detected(source, is_violation):
    assert bool(find_private_references(source, "gimdiff")) == is_violation


def test_few_modules_lie_directly_in_gim_core():
    assert 0 < len(list(PACKAGES["gim_core"].glob("*.py"))) <= MAX_MODULES_IN_GIM_CORE
