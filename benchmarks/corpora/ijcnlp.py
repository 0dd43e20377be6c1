"""The relation descriptors of Li, Jiang, Chieu and Chai: a sentence for each pair in it."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from benchmarks.corpora.catalogue import Split
from benchmarks.corpora.spans import joined
from patternner.document import RELATED, Document, Entity, Relation, Span

FOLDS, INNER_FOLDS = 10, 4
_TYPES = {"New York Times.txt": ("PER", "ORG"), "Wikipedia.txt": ("PER", "PER")}
_LONGEST_NAME = 7
_NAME = re.compile(r"\S+(?: [^\w\s]+ _\S*| \.| 's\S*)*")
_PAIR = ("arg1", "arg2")


def read_all(path: Path) -> list[Document]:
    """`extra` has each token's coarse tag and chunk, and a number for the sentence."""
    # Stray bytes of Wikipedia.txt are in no encoding.
    blocks = path.read_text("latin-1").strip().split("\n\n")
    instances = [[line.split("\t") for line in block.split("\n")] for block in blocks]
    sentences = _sentence_numbers([[row[1] for row in rows[1:]] for rows in instances])
    documents = []
    for ((name, _), *rows), sentence in zip(instances, sentences, strict=True):
        _, words, tags, chunks, labels = zip(*rows, strict=True)
        text, tokens = joined(words)
        spans = list(map(Span, tokens.starts.tolist(), tokens.ends.tolist()))
        pair = [
            Entity(*spans[words.index(word)], kind)
            for word, kind in zip(_PAIR, _TYPES[path.name], strict=True)
        ]
        entities = tuple(sorted(pair))
        head, tail = map(entities.index, pair)
        marked = [span for span, label in zip(spans, labels, strict=True) if label != "O"]
        relations = (
            (Relation(RELATED, head, tail, Span(marked[0].start, marked[-1].end)),)
            if marked
            else ()
        )
        extra = {"sentence": sentence, "tags": list(tags), "chunks": list(chunks)}
        documents.append(Document(text, entities, name, relations, tokens=tokens, extra=extra))
    return documents


def folds(
    documents: Sequence[Document], count: int = FOLDS, seed: int = 0, *, by_sentence: bool = True
) -> Iterator[Split]:
    """Seeded folds. The paper's were random: a sentence could be on both sides."""
    groups = [own.extra["sentence"] if by_sentence else i for i, own in enumerate(documents)]
    order = sorted(set(groups))
    random.Random(seed).shuffle(order)
    for fold in range(count):
        held = set(order[fold::count])
        yield (
            [own for own, group in zip(documents, groups, strict=True) if group not in held],
            [own for own, group in zip(documents, groups, strict=True) if group in held],
        )


def inner_folds(documents: Sequence[Document], *, by_sentence: bool = True) -> Iterator[Split]:
    """For choosing settings: other folds, of all but the first two."""
    _, _, *rest = (held for _, held in folds(documents))
    return folds([own for fold in rest for own in fold], INNER_FOLDS, 1, by_sentence=by_sentence)


def read(path: Path, part: str) -> list[Document]:
    """One fixed split, for work on the method: the first fold is test, and the second dev."""
    test, dev, *train = (held for _, held in folds(read_all(path)))
    return {"test": test, "dev": dev, "train": [own for fold in train for own in fold]}[part]


def _sentence_numbers(instances: Sequence[Sequence[str]]) -> list[int]:
    numbers = list(range(len(instances)))
    for i, j in combinations(range(len(instances)), 2):
        if numbers[i] != numbers[j] and _is_same_sentence(instances[i], instances[j]):
            kept, merged = sorted((numbers[i], numbers[j]))
            numbers = [kept if number == merged else number for number in numbers]
    return numbers


def _is_same_sentence(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether they differ only where either has hidden a name."""
    if not (one and other):
        return not (one or other)
    steps = {(1, 1)} if one[0] == other[0] else set()
    if one[0] in _PAIR:
        steps |= {(1, length) for length in _name_lengths(other)}
    if other[0] in _PAIR:
        steps |= {(length, 1) for length in _name_lengths(one)}
    return any(_is_same_sentence(one[i:], other[j:]) for i, j in steps)


def _name_lengths(words: Sequence[str]) -> list[int]:
    """A name is one token, unless it was cut again at punctuation, as in `lund_ & _holt`."""
    ends = range(1, min(len(words), _LONGEST_NAME) + 1)
    return [end for end in ends if _NAME.fullmatch(" ".join(words[:end]))]
