"""Conventions of the source that no linter knows."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

import patternner
from patternner.rules.layers import LAYER_NAMES

PACKAGE = Path(patternner.__file__).parent
LAYER_CONSTANTS = {name.upper() for name in LAYER_NAMES}
# A layer knows itself, and the learner picks a method for each. In the formats, "entities" and
# "relations" are keys of other people's files.
MAY_NAME_LAYERS = ("layers", "learn", "formats")


@pytest.fixture(scope="module")
def modules():
    return {
        path.relative_to(PACKAGE): ast.parse(path.read_text("utf-8"))
        for path in sorted(PACKAGE.rglob("*.py"))
    }


def names_a_layer(node):
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name in LAYER_CONSTANTS
        case ast.Constant(str(value)):
            return value in LAYER_NAMES
        case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
            return any(map(names_a_layer, parts))
    return False


def lines_that_ask_for_a_layer(tree):
    return [
        node.lineno
        for node in ast.walk(tree)
        if (isinstance(node, ast.Compare) and any(map(names_a_layer, ast.iter_child_nodes(node))))
        or (isinstance(node, ast.MatchValue) and names_a_layer(node.value))
    ]


@pytest.mark.parametrize(
    "source",
    [
        "a == ENTITIES",
        "a in (b, layers.TRIGGERS)",
        "'relations' in a",
        "match a:\n case 'triggers': 0",
    ],
)
def test_a_branch_on_a_layer_is_noticed(source):
    assert lines_that_ask_for_a_layer(ast.parse(source))


def test_only_the_layers_ask_which_layer_they_have(modules):
    assert [
        f"{path}:{line}"
        for path, tree in modules.items()
        if path.parts[0] not in MAY_NAME_LAYERS
        for line in lines_that_ask_for_a_layer(tree)
    ] == []


def test_no_class_name_is_defined_twice(modules):
    homes = defaultdict(list)
    for path, tree in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(path))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
