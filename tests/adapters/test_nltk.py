import random

import pytest
from nltk import Tree

from patternner import Document, Entity
from patternner.adapters.nltk import Chunker, from_trees, to_trees
from tests.examples import markup, tagged


def tree(text):
    return Tree.fromstring(text, read_leaf=lambda leaf: tuple(leaf.split("/")))


def flat(trees):
    return [own.pformat(margin=1000) for own in trees]


def test_subtrees_are_entities():
    trees = [tree("(S the/DT (org Bank/NNP of/IN (loc Oslo/NNP)))"), Tree("S", ["It", "shut"])]
    assert markup(from_trees(trees)).strip() == "the <org>Bank of <loc>Oslo</loc></org>\nIt shut"
    assert from_trees(trees[0]).text == "the Bank of Oslo"


def test_random_trees_come_back_whole():
    chance = random.Random(0)

    def grown(depth):
        leaves = [("a", "DT"), ("New York", "NNP"), (".", "."), ("北京", "NR"), ("😀", "SYM")]
        return Tree(
            f"level{depth}" if depth else "S",
            [
                grown(depth + 1) if depth < 3 and chance.random() < 0.3 else chance.choice(leaves)
                for _ in range(chance.randint(1, 4))
            ],
        )

    for count in range(30):
        trees = [grown(0) for _ in range(count % 5)]
        assert to_trees(from_trees(trees), "en") == trees


def test_raw_text_gets_the_packs_tokens_and_tags():
    document = tagged("She saw <pers>Ada Quill</pers>. It rained.")
    assert flat(to_trees(document, "en")) == [
        "(S She/PRON saw/VERB (pers Ada/PROPN Quill/PROPN) ./PUNCT)",
        "(S It/PRON rained/VERB ./PUNCT)",
    ]


def test_a_crossing_entity_is_reported():
    document = Document("one two three", (Entity(0, 7, "a"), Entity(4, 13, "b")))
    with pytest.warns(UserWarning, match="crosses another"):
        (found,) = to_trees(document, "da")
    assert [own.label() for own in found.subtrees()] == ["S", "a"]


def test_a_book_is_a_chunker(grammar):
    chunker = Chunker(grammar('<pers> "Ada" "Quill" </pers>'))
    gold = tree("(S (pers Ada/NNP Quill/NNP) left/VBD)")
    assert chunker.parse(gold.leaves()) == gold
    assert chunker.accuracy([gold]).f_measure() == 1
    found = chunker.parse_sents([[], ["Ada"], ["Ada", "Quill"]])
    assert flat(found) == ["(S )", "(S Ada)", "(S (pers Ada Quill))"]
