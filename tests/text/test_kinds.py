"""The table of the kinds of token test, and the lexicon that reads it."""

import subprocess
import sys

import numpy as np
import pytest

from patternner import Document
from patternner.rules.describe import describe
from patternner.rules.layers import ANCHORS
from patternner.rules.parse import parse_rules
from patternner.text import kinds
from patternner.text.analysis import Analyser
from patternner.text.classes import ClassTable
from patternner.text.itemise import WORD_KINDS
from patternner.text.lexicon import Lexicon, TableBuilder, WordItems, number_items
from patternner.text.places import FINDING_KINDS, RELATIVES
from patternner.text.vocabulary import ANY, Item, Vocabulary, item_rows
from patternner.text.words import WordValues

CLASSES = ClassTable.parse("word\tclass\tclass\tlikely\nAda\tname\t\tpers\n北京\tcity\n", "")


def run(program):
    return subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout


def test_the_table_has_the_kinds_that_kernels_and_layers_give():
    assert kinds.kinds_from(kinds.RELATIVE) == RELATIVES
    assert kinds.kinds_from(kinds.FINDINGS) == FINDING_KINDS
    assert kinds.kinds_from(kinds.ANCHOR) == ANCHORS


def test_every_allowed_value_has_its_english():
    for kind in kinds.KINDS.values():
        assert all(map(kind.describe, kind.values)), kind.name


@pytest.mark.parametrize("kind", [name for name, kind in kinds.KINDS.items() if kind.is_named])
def test_a_rule_with_any_value_can_be_put_in_english(kind):
    (rule,) = parse_rules(f"<descriptor> {kind}:odd +1", "")
    assert "odd" in describe(rule)


@pytest.mark.parametrize(
    ("language", "text"),
    [("en", "Ada met Dr. O'Neil-Jones, a VIP, on 4 May 1999."), ("zh", "李明在北京工作了12年。")],
)
def test_a_lexicon_finds_the_items_that_mining_numbered(language, text):
    words = Analyser(language).analyse([Document(text)]).words
    vocabulary = Vocabulary(prefixes=(1, 3), suffixes=(2,))
    columns = number_items(words, vocabulary, WORD_KINDS, CLASSES)
    vocabulary.close()
    mined = item_rows(list(columns.values()), len(words))
    found = WordItems(vocabulary, classes=CLASSES).of(words)
    assert np.array_equal(found.offsets, mined.offsets)
    assert np.array_equal(found.values, mined.values)


def test_a_lexicon_works_out_only_what_is_tested():
    vocabulary, builder = Vocabulary(), TableBuilder()
    for item in (Item("case", "capital"), Item("suffix", "da"), Item("suffix", "xAda")):
        vocabulary.add(item)
    builder.add(vocabulary)
    words = WordValues("en", {"form": ["Ada"]})
    (row,) = Lexicon(builder.finish(None, {}), "en").look_up(words)
    found = [vocabulary.items[number] for number in np.frombuffer(row, np.int32)[1:]]
    assert found == [ANY, Item("case", "capital"), Item("suffix", "da")]
    assert set(words) == {"form", "long shape", "case"}


def test_rules_that_need_no_dictionary_do_not_load_one():
    program = """
import sys
from tests.examples import hand_made
print(len(hand_made("<whole name> case:capital </name> +5")("we met Ada").entities))
print("simplemma" in sys.modules)
"""
    assert run(program).split() == ["1", "False"]
