"""NLTK's chunk trees, in and out. A tree is a sentence, and each subtree an entity."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
from nltk.chunk import ChunkParserI
from nltk.tree import Tree

from patternner.arrays.ragged import ints, offsets_of
from patternner.document import Document, Entity, Tokens, nesting_levels
from patternner.formats.columns.joining import join, positions
from patternner.formats.columns.tokenised import TokenisedDocument
from patternner.formats.notes import Kind
from patternner.rulebook import RuleBook
from patternner.text.analysis import Analyser
from patternner.text.language import language_code
from patternner.text.places import TAGS

Leaf = str | tuple[str, str]
"""A word, alone or with its tag."""

_ROOT = "S"
_LEAF_TAGS = "nltk"
"""The name under which a document's tokens keep the tags that their leaves had."""
_analyser = cache(Analyser)


class Chunker(ChunkParserI):
    """A rule book where NLTK takes a chunker. The leaves that go in are those that come out."""

    def __init__(self, book: RuleBook) -> None:
        self.book = book

    def parse(self, tokens: Sequence[Leaf]) -> Tree:
        return self.parse_sents([tokens])[0]

    def parse_sents(self, sents: Iterable[Sequence[Leaf]]) -> list[Tree]:
        """Each sentence is read on its own. This is much faster than a call for each."""
        trees = [Tree(_ROOT, sentence) for sentence in sents]
        found = self.book.pipe(from_trees([tree]) for tree in trees)
        return [
            next(_trees(document, tree.leaves()), tree)
            for document, tree in zip(found, trees, strict=True)
        ]


def from_trees(trees: Tree | Iterable[Tree], id: str = "") -> Document:
    """One document, with a line for each tree. It keeps the trees' words as its tokens."""
    leaves: list[Leaf] = []
    chunks: list[tuple[int, int, str]] = []

    def collect(tree: Tree) -> None:
        for child in tree:
            if isinstance(child, Tree):
                first, place = len(leaves), len(chunks)
                collect(child)
                if first < len(leaves):
                    chunks.insert(place, (first, len(leaves) - 1, str(child.label())))
            else:
                leaves.append(child)

    sentences = []
    for tree in [trees] if isinstance(trees, Tree) else trees:
        first = len(leaves)
        collect(tree)
        if words := [leaf if isinstance(leaf, str) else leaf[0] for leaf in leaves[first:]]:
            sentences.append(words)
    if not all(word.strip() for words in sentences for word in words):
        raise ValueError("a leaf of these trees is blank. Remove it.")
    lines = list(map(join, sentences))
    starts, ends = positions(list(chain(*sentences)), [gap for _, gaps in lines for gap in gaps])
    tags = tuple("" if isinstance(leaf, str) else leaf[1] or "" for leaf in leaves)
    firsts = ints(offsets_of(list(map(len, sentences)))[:-1])
    return Document(
        "\n".join(text for text, _ in lines),
        tuple(Entity(int(starts[first]), int(ends[last]), name) for first, last, name in chunks),
        id,
        tokens=Tokens(starts, ends, firsts, lines={_LEAF_TAGS: tags} if any(tags) else {}),
    )


def to_trees(document: Document, language: str) -> list[Tree]:
    """A tree for each sentence, whose leaves are pairs of a word and its tag.

    Tokens and tags are the document's own, or else those that the language's pack gives.
    """
    analyser = _analyser(language_code(language))
    (document,) = analyser.splitter.with_tokens([document], cut=True)
    tokens = TokenisedDocument(document, _warn)
    tags = tokens.tokens.lines.get(_LEAF_TAGS) or tokens.tokens.tags
    if not tags:
        analysis = analyser.analyse([replace(document, entities=())])
        at = np.searchsorted(analysis.batch.starts, tokens.starts, side="right") - 1
        tags = tuple(TAGS[tag] if tag >= 0 else "" for tag in analysis.tags[at].tolist())
    return list(_trees(document, list(zip(tokens.words, tags, strict=True))))


def _trees(document: Document, leaves: Sequence[Leaf]) -> Iterator[Tree]:
    """A tree for each sentence, given a leaf for each token."""
    tokens = TokenisedDocument(document, _warn)
    chunks = {
        Entity(covered.start, covered.stop, entity.type)
        for entity in document.entities
        if (covered := tokens.covering(entity))
    }
    levels = nesting_levels(chunks)
    for chunk in sorted(chunks.difference(*levels)):
        _warn("loss", "entity that crosses another not written", chunk.type)
    # Each node stands at its first token, with the token after its last. The innermost are built
    # first, and then covered by those around them.
    nodes: list[tuple[Tree | Leaf, int]] = [(leaf, i + 1) for i, leaf in enumerate(leaves)]

    def tree(label: str, first: int, stop: int) -> Tree:
        children = []
        while first < stop:
            child, first = nodes[first]
            children.append(child)
        return Tree(label, children)

    for start, end, name, *_ in chain(*reversed(levels)):
        nodes[start] = tree(name, start, end), end
    inside = {token for chunk in chunks for token in range(chunk.start + 1, chunk.end)}
    return (tree(_ROOT, *sentence) for sentence in tokens.sentences(inside.__contains__))


def _warn(kind: Kind, what: str, detail: str = "") -> None:
    if kind == "loss":
        warnings.warn(f"{what}: {detail}", stacklevel=2)
