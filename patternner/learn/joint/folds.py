"""The examples that the joint search learns from: held-out documents, with a book's proposals.

A book is too sure of the text that it was mined from. What a book mined on the other folds
proposes for a fold is as wrong as it will be on new text.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patternner.book.compiled.annotator import Annotator
from patternner.book.contents import Book
from patternner.document import Document
from patternner.kernels.engine import NONE
from patternner.layers.context import LayerContext
from patternner.layers.frames import Mentions
from patternner.layers.joint.search import JointSearch, Problem
from patternner.settings import Progress

ENOUGH_RELATIONS = 3000
"""Once the folds have so many, no more are made."""


class Fold(NamedTuple):
    """The search problem of some documents, with its right answer."""

    problem: Problem
    gold: np.ndarray
    """Whether each part of the problem's space belongs to the answer."""
    annotated: tuple[int, int] = (0, 0)
    """How many entities and relations its documents have, proposed or not."""


def held_out_folds(
    documents: Sequence[Document],
    count: int,
    mine: Callable[[Sequence[Document]], Book],
    progress: Progress,
    seed: int = 0,
) -> Iterator[Fold]:
    """Up to `count` folds, each with its share of the documents that have relations."""
    order = np.random.default_rng(seed).permutation(len(documents)).tolist()
    order.sort(key=lambda i: not documents[i].relations)
    documents = [replace(document, events=()) for document in documents]
    relations = 0
    for fold in range(count):
        if relations >= ENOUGH_RELATIONS:
            return
        progress(f"Joint search: mining without fold {fold + 1} of {count}")
        held = set(order[fold::count])
        book = mine([document for i, document in enumerate(documents) if i not in held])
        yield _fold(book, [documents[i] for i in sorted(held)])
        relations += sum(len(documents[i].relations) for i in held)


def search_in(book: Book, gold: Sequence[Document]) -> JointSearch:
    """The search that a book would make in some documents if they had no annotation."""
    annotator, given = Annotator.of(book), book.settings.given_entities
    blank = [
        replace(document, entities=document.entities if given else (), relations=())
        for document in gold
    ]
    return JointSearch(LayerContext(annotator.plan.layers, annotator.entities, blank))


def _fold(book: Book, gold: Sequence[Document]) -> Fold:
    """A gold entity or relation that the book does not propose is no part of the gold answer."""
    search = search_in(book, gold)
    (mentions, *_), _, _, links, names = search.problem.proposals
    keys = _keys(mentions)
    true = Mentions.of(search.context.batch, [document.entities for document in gold])
    entities = dict(zip(true.keys(), _keys(true), strict=True))
    relations = {
        (entities.get((number, head)), entities.get((number, tail)), name)
        for number, document in enumerate(gold)
        for name, head, tail, *_ in document.relations
    }
    ends = zip(links.head.tolist(), links.tail.tolist(), links.relation.tolist(), strict=True)
    wanted = set(entities.values())
    right = [key in wanted for key in keys]
    right += [(keys[head], keys[tail], names[name]) in relations for head, tail, name in ends]
    answer = _answer(search.problem, np.array(right, np.bool_))
    return Fold(search.problem, answer, (len(wanted), len(relations)))


def _keys(mentions: Mentions) -> list[tuple[int, int, str]]:
    start, end, state = (column.tolist() for column in mentions.spans)
    return list(zip(start, end, (mentions.types[number] for number in state), strict=True))


def _answer(problem: Problem, right: np.ndarray) -> np.ndarray:
    """The right parts as an answer that the search could give: with every forced segment, and
    without a part that an earlier one rules out, as a nested entity is."""
    _, space, part, terms, _ = problem
    gold, latest = right[np.argsort(part)] | space.forced, NONE
    for number in np.flatnonzero(gold).tolist():
        its_terms = slice(terms.offsets[number], terms.offsets[number + 1])
        rivals = terms.others[its_terms, 1][terms.feature[its_terms] == 0]  # 0 is FORBIDDEN
        needs = space.needs[number][space.needs[number] != NONE]
        is_possible = latest < space.resumes[number] and gold[needs].all()
        gold[number] = is_possible and not gold[rivals].any()
        if gold[number]:
            latest = number
    return gold
