"""Every way to annotate a short sentence, and what it scores: the slow and obvious decoder."""

from collections import Counter
from itertools import product

from scipy.special import softmax

from patternner.rules.columns import OneSpan
from patternner.rules.rule import FIRST, OUTSIDE, Marker

TYPES = ["loc", "pers"]


def annotations(length, start=0):
    """Every flat set of spans, each as its start, end and state."""
    if start == length:
        yield ()
        return
    yield from annotations(length, start + 1)
    for end, state in product(range(start + 1, length + 1), (1, 2)):
        yield from (((start, end, state), *rest) for rest in annotations(length, end))


def cells(annotation, length, columns, pairs=None):
    """The gap and column of each score that an annotation takes; None if it is impossible."""
    if len(annotation) > 1 and type(columns) is OneSpan:
        return None
    taken = []
    for gap in range(length + 1):
        markers = (
            *(Marker("close", TYPES[t - 1]) for _, end, t in annotation if end == gap),
            *(Marker("open", TYPES[t - 1]) for start, _, t in annotation if start == gap),
            *(Marker("inside", TYPES[t - 1]) for start, end, t in annotation if start < gap < end),
        ) or (OUTSIDE,)
        if pairs is None or len(markers) == 1:
            taken += [(gap, columns.markers.index(marker)) for marker in markers]
        elif markers in pairs:
            taken.append((gap, *columns.of_gap(markers)))
        else:
            return None
        if len(markers) == 2:
            follows = Marker("follows", markers[1].type, markers[0].type)
            taken += [(gap, column) for column in columns.known(follows)]
    if annotation and FIRST in columns.markers:
        taken.append((annotation[0][0], columns.markers.index(FIRST)))
    return tuple(zip(*taken, strict=True))


def scored_annotations(scores, columns, pairs=None, bonuses=None):
    """The total of each possible annotation. `bonuses` are by span."""
    length, bonuses = len(scores) - 1, Counter(bonuses)
    taken = {one: cells(one, length, columns, pairs) for one in annotations(length)}
    return {
        one: scores[places].sum(dtype=float) + sum(bonuses[span] for span in one)
        for one, places in taken.items()
        if places
    }


def with_probabilities(totals):
    return zip(totals, softmax(list(totals.values())), strict=True)


def listed(spans):
    """From columns of starts, ends and states."""
    return list(zip(*(column.tolist() for column in spans[:3]), strict=True))
