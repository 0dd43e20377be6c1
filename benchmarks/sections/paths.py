"""Relations to a document's subject, with and without paths through known facts: the columns of
Culotta, McCallum and Betz. Then rerelem, whose relations span whole documents."""

import random
from collections.abc import Iterator, Sequence
from itertools import product

from benchmarks.corpora.catalogue import Split
from benchmarks.corpora.linked import RELATIONS
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import Document, mine
from patternner.formats.tables.facts import Fact
from patternner.layers.paths.fact_graph import FactGraph, facts_of
from patternner.layers.paths.items import Paths
from patternner.layers.relations.pairs import EntityPairs
from patternner.text.analysis import Analyser

SPLITS = {"culotta": "Released split", "culotta-apart": "Connected people apart"}
BOUNDS = {"CRFr": 0.0, "CRFr0.9": 0.9, "CRFr0.5": 0.5}

Link = tuple[int, int, int, str]
"""A document, a head, a tail and their relation."""


def report(run: Run) -> Iterator[str]:
    yield "## Subjects and paths"
    yield (
        "F1 per link of culotta-wikipedia, with entities given. The columns have the paper's "
        "names, but no system here chains its labels. ME is cues alone, and CRF0 the default book. "
        "The others are one book mined with `--paths`, which knows the training facts. In CRFr it "
        "adds what its first pass finds in the same paragraph, at any score or from the one named; "
        "in Whole run, what it finds in any paragraph from 0.5. CRFt knows all the gold facts of "
        "the held-out part too, and CRFt0.5 a random half. A link is reached if a path of gold "
        "facts, from either part, joins it to its subject."
    )
    rows = []
    for corpus, title in SPLITS.items():
        progress(f"Mining {corpus}, with and without paths")
        train, gold = _split(run, corpus)
        found = {name: _links(own) for name, own in _systems(train, gold)}
        wanted, reached = _links(gold), _reached(train, gold)
        within = {link for link in wanted if link[:3] in reached}
        rows.append([title, *(_f1(wanted, own) for own in found.values())])
        rows.append(
            [
                f"… links reached: {percent(len(within) / len(wanted))}% of the labelled",
                *(_f1(within, {x for x in own if x[:3] in reached}) for own in found.values()),
            ]
        )
    yield table(["Links", *found], rows)
    yield from _rerelem(run)


def _split(run: Run, corpus: str) -> Split:
    """A corpus with no dev split of its own learns from all of train when it is scored on test."""
    source = RELATIONS[corpus]
    train, gold = source.split(run.data, run.split)
    return source.documents(run.data, "train") if run.split == "test" else train, gold


def _systems(train: list[Document], gold: list[Document]) -> Iterator[tuple[str, list[Document]]]:
    for name, without in (("ME", ("rules",)), ("CRF0", ())):
        yield (
            name,
            mine(train, language="en", given_entities=True, without=without).predict(
                gold, given_entities=True
            ),
        )
    book = mine(train, language="en", given_entities=True, paths=True)

    def predict(facts: Sequence[Fact] = (), bound: float = 1.0) -> list[Document]:
        return book.with_facts(facts, fact_score=bound).predict(gold, given_entities=True)

    for name, bound in BOUNDS.items():
        yield name, predict(bound=bound)
    true = list(dict.fromkeys(_facts(gold)))
    yield "CRFt", predict(true)
    yield "CRFt0.5", predict(random.Random(0).sample(true, len(true) // 2))
    yield "Whole run", predict(_facts(predict(), 0.5))


def _facts(documents: Sequence[Document], min_score: float = 0.0) -> list[Fact]:
    return [fact for document in documents for fact in facts_of(document, min_score)]


def _reached(train: list[Document], gold: list[Document]) -> set[tuple[int, int, int]]:
    paths = Paths(FactGraph(_facts(train + gold)), gold)
    pairs = (product([n], [0], range(1, len(own.entities))) for n, own in enumerate(gold))
    return {pair for own in pairs for pair in own if paths.of_pair(*pair)}


def _rerelem(run: Run) -> Iterator[str]:
    progress("Mining rerelem")
    train, gold = _split(run, "rerelem")
    book = mine(train, language="pt", given_entities=True)
    line = EntityPairs.of(Analyser("pt").analyse(gold).batch, gold, book.summary.subjects)
    paired = set(line.candidates().keys())
    wanted, found = _links(gold), _links(book.predict(gold, given_entities=True))
    within = {link for link in wanted if link[:3] in paired}
    yield (
        "rerelem, with entities given and a seeded split by document. A relation is within reach "
        "if its entities are ever paired: in one sentence, or as a subject and another entity."
    )
    yield table(
        ["Relations", "Count", "Share", "F1"],
        [
            [name, f"{len(own):,}", percent(len(own) / len(wanted)), _f1(own, found)]
            for name, own in (("All", wanted), ("Within reach", within))
        ],
    )


def _links(documents: Sequence[Document]) -> set[Link]:
    return {
        (number, relation.head, relation.tail, relation.type)
        for number, document in enumerate(documents)
        for relation in document.relations
    }


def _f1(wanted: set[Link], found: set[Link]) -> str:
    return percent(2 * len(wanted & found) / max(len(wanted) + len(found), 1))
