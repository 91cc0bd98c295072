"""A name means one thing throughout the package."""

import ast
from collections import defaultdict
from pathlib import Path

import harness

# Each of these means the same wherever it is: the public subclass of a run, and a wire's own parts.
ALIKE = {"Run", "Reader", "_Event"}


def names_of_types(module):
    """Its classes, and the aliases at its top level, which are named like classes."""
    yield from (node.name for node in ast.walk(module) if isinstance(node, ast.ClassDef))
    for node in module.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                if name.lstrip("_")[:1].isupper() and not name.isupper():
                    yield name


def test_no_two_classes_or_type_aliases_share_a_name():
    root, homes = Path(harness.__file__).parent, defaultdict(list)
    for path in root.rglob("*.py"):
        for name in names_of_types(ast.parse(path.read_bytes())):
            homes[name].append(path.relative_to(root).as_posix())
    assert homes["Request"] and homes["Event"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1 and name not in ALIKE} == {}
