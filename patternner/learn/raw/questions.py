"""What is most worth asking the user: names to type, and sentences to correct."""

import heapq
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patternner.document import Document
from patternner.learn.raw.labelling import Labelling
from patternner.learn.raw.seeds import NOT_AN_ENTITY
from patternner.learn.raw.text import name_key

# Chosen on training and dev splits.
FOR_ENTITIES = 0.1
"""What a likely entity adds to a name's doubt: the classifier may be sure, and wrong."""
REPEATED = 0.3
"""What is left of a word's doubt once a chosen sentence has it."""
OVERHEAD = 20
"""What it costs to start on a sentence, in tokens."""
CONTEXT = 8
"""Tokens on each side of an example."""


class NameSuggestion(NamedTuple):
    """A name to ask about. `before + name + after` is an example from the text."""

    name: str
    type: str
    """The guess; `-` for "not an entity"."""
    score: float
    """The probability of that."""
    count: int  # type: ignore[assignment]
    """Its mentions."""
    before: str
    after: str


def doubtful_names(labels: Labelling, asked: Container[str]) -> Iterator[NameSuggestion]:
    """Frequent names of doubtful type, the most useful first, but for those whose keys were
    `asked`. Of names with one head, the first stands for the rest until all heads have come."""
    names, text = labels.names, labels.text
    shares = np.zeros((len(names), len(labels.types) + 1))
    np.add.at(
        shares, names.mentions.state, labels.shares / names.counts[names.mentions.state, None]
    )
    worth = (1 - shares.max(axis=1) + FOR_ENTITIES * (1 - shares[:, 0])) * np.sqrt(names.counts)
    order = np.argsort(-worth, kind="stable")
    order = order[~labels.is_answered[order]]
    is_first = np.isin(np.arange(len(order)), np.unique(names.head[order], return_index=True)[1])
    seen = set()
    for number in np.append(order[is_first], order[~is_first]).tolist():
        mentions = names.mentions.take(names.mentions.state == number)
        edges = text.edges[text.sentence[mentions.start] + np.array([[0], [1]])]
        # The example is the mention with most words around it.
        room = np.minimum(mentions.start - edges[0], CONTEXT) + np.minimum(
            edges[1] - mentions.end, CONTEXT
        )
        best = int(room.argmax())
        start, end = int(mentions.start[best]), int(mentions.end[best])
        name = text.spelling(start, end)
        if (key := name_key(name)) in asked or key in seen:
            continue
        seen.add(key)
        first, past = max(edges[0, best] + 1, start - CONTEXT), min(edges[1, best], end + CONTEXT)
        before = text.spelling(first, end).removesuffix(name)
        after = text.spelling(start, past).removeprefix(name)
        guess = [NOT_AN_ENTITY, *labels.types][shares[number].argmax()]
        score, count = float(shares[number].max()), int(names.counts[number])
        yield NameSuggestion(name, guess, score, count, before, after)


def doubtful_sentences(labels: Labelling) -> Iterator[int]:
    """Sentences by their doubt for each token. A name that an earlier one has counts for less."""
    names, text = labels.names, labels.text
    start, _, name = names.mentions
    doubts = labels.doubts() + FOR_ENTITIES / 5 * (1 - labels.shares[:, 0])
    doubts *= (np.where(labels.is_answered, REPEATED, 1) * names.counts**0.25)[name]
    bounds, costs = start.searchsorted(text.edges), np.diff(text.edges) + OVERHEAD
    left = np.ones(len(text.words))
    heads = names.head[name]

    def worth(sentence: int) -> float:
        mentions = slice(bounds[sentence], bounds[sentence + 1])
        distinct = np.unique(heads[mentions], return_index=True)[1] + mentions.start
        return float(doubts[distinct] @ left[heads[distinct]] / costs[sentence])

    # A sentence's worth only falls, so it is worked out again only when it comes to the top.
    most = np.bincount(text.sentence[start], doubts, len(costs)) / costs
    heap = list(zip((-most).tolist(), range(len(costs)), strict=True))
    heapq.heapify(heap)
    while heap:
        _, sentence = heapq.heappop(heap)
        if heap and -(now := worth(sentence)) > heap[0][0] + 1e-9:
            heapq.heappush(heap, (-now, sentence))
            continue
        left[heads[bounds[sentence] : bounds[sentence + 1]]] *= REPEATED
        yield sentence


def tagged_sentences(
    labels: Labelling, order: Iterable[int], origins: list[int], asked: set[str]
) -> Iterator[Document]:
    """Some raw sentences with their labels, each once, but for those that are annotated or whose
    keys were `asked`. `origins` say where each raw document was cut from its whole."""
    text, documents, seen = labels.text, labels.documents(), set(asked)
    batch = text.batch
    for sentence in order:
        first, past = text.edges[sentence] + 1, text.edges[sentence + 1]
        number = text.document[first]
        if number >= labels.raw_count or labels.is_annotated[sentence]:
            continue
        start = int(batch.starts[first] - batch.origins[number])
        end = int(batch.ends[past - 1] - batch.origins[number])
        found = documents[number].excerpt(start, end)
        if (key := name_key(found.text)) not in seen:
            seen.add(key)
            yield replace(found, id=f"{found.id}@{origins[number] + start}")
