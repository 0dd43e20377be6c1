"""How much of a book's decisions its mined rules carry, against its cues."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import Document, outermost
from patternner.model.book import Book
from patternner.rules.locate import Locator
from patternner.rules.rule import Marker, Rule
from patternner.text.analysis import Analyser
from patternner.text.itemise import itemise
from patternner.text.wordlists import WordLists


class Shares(NamedTuple):
    entities: float
    """Of the outermost entities, those whose heaviest line at both ends is a mined rule."""
    weight: float
    """Of the positive weight on those entities' opening and closing markers, the mined rules'."""


def shares_of_mined_rules(book: Book, predicted: Sequence[Document]) -> Shares:
    """A mined rule is a line with a support. A tie goes to the cue, and an intercept is a cue."""
    heaviest, total = [], np.zeros(2)
    for reasons in _reasons(book, predicted):
        mined = [rule.own_weight for rule in reasons if rule.support is not None]
        cues = [rule.own_weight for rule in reasons if rule.support is None]
        heaviest.append(max(mined, default=0) > max(cues, default=0))
        total += sum(mined), sum(cues)
    if not total.any():
        return Shares(0.0, 0.0)
    at_both_ends = np.reshape(heaviest, (-1, 2)).all(axis=1)
    return Shares(float(at_both_ends.mean()), float(total[0] / total.sum()))


def _reasons(book: Book, predicted: Sequence[Document]) -> list[list[Rule]]:
    """For each outermost entity, the lines that speak for its opening, then for its closing."""
    rules = [rule for rule in book.rules if rule.level == 1 and (rule.own_weight or 0) > 0]
    locator, analyser = Locator(rules), Analyser(book.language, book.pack, book.settings)
    analysis = analyser.analyse(predicted)
    lists = WordLists(book.lists, analyser.splitter.tokeniser)
    gaps, slots = locator.fire(itemise(analysis, locator.vocabulary, lists, book.classes).items)
    entities = [outermost(document.entities) for document in predicted]
    names = [entity.type for own in entities for entity in own]
    starts, ends = analysis.batch.locate(entities)
    reasons: dict[tuple[int, Marker], list[Rule]] = {
        (int(gap), marker): []
        for start, end, name in zip(starts, ends, names, strict=True)
        for gap, marker in ((start, Marker("open", name)), (end, Marker("close", name)))
    }
    at_an_end = np.isin(gaps, np.append(starts, ends))
    for gap, slot in zip(gaps[at_an_end].tolist(), slots[at_an_end].tolist(), strict=True):
        if (place := (gap, locator.marks[slot].marker)) in reasons:
            reasons[place].append(rules[locator.rule[slot]])
    return list(reasons.values())
