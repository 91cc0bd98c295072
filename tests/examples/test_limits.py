"""An example is short, and uses only what the manual promises."""

import ast

import pytest

import harness
from tests.examples.helpers import EXAMPLES

PUBLIC = {f"harness.{name}" for name in [*harness.__all__, "errors", "errors.InputError"]}


def names_from_harness(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(value=ast.Name(id="harness"), attr=name):
                yield f"harness.{name}"
            case ast.Attribute(attr=name) if name.startswith("_") and not name.endswith("__"):
                if ast.unparse(node.value) != "self":
                    yield name
            case ast.ImportFrom(module=str(module)) if module.split(".")[0] == "harness":
                yield from (f"{module}.{each.name}" for each in node.names)
            case ast.alias(name=name, asname=alias) if name.startswith("harness.") or (
                name == "harness" and alias
            ):
                yield name


@pytest.mark.parametrize(
    "path",
    sorted(path for path in EXAMPLES.glob("*.py") if "mem0" not in path.name),
    ids=lambda path: path.name,
)
def test_an_example_is_under_60_lines_and_uses_only_public_names(path):
    source = path.read_text(encoding="utf-8")
    assert len(source.splitlines()) < 60
    assert set(names_from_harness(source)) <= PUBLIC


@pytest.mark.parametrize(
    "source", ["harness.state", "import harness.state", "from harness.state import State", "game._agent"]
)
def test_a_private_name_is_found(source):
    assert set(names_from_harness(source)) - PUBLIC
