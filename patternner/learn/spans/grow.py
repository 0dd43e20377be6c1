"""Learn the short book of one level: grow it in rounds, and let held-out text say how far."""

from collections.abc import Iterator

import numpy as np

from patternner.learn.matches import Matched
from patternner.learn.spans.draft import SHARPNESS, Selection
from patternner.settings import Progress

USUAL_SIZE, LARGEST_SIZE = 300, 2_000
GROWTH = 0.35
"""The share of rules that a round adds."""
REPAYS = 0.1
"""A book passes its usual size if its last round took this much off the held-out loss of each
entity, and more than chance would."""
OVERFITS = 0.05
"""It goes back to a smaller size if the held-out loss has since risen by this share."""
FIRST_PASS_FROM = 40
"""With fewer rules, what the book finds is no evidence."""
DECIMALS = 2


def select_rules(selection: Selection, most: int | None, progress: Progress) -> list[Matched]:
    """The mined rules, the most useful first, and then those that verdicts keep. `most` bounds
    the mined ones."""
    sentences = len(selection.corpus.edges) - 1
    progress("Choosing rules")
    size = _grow(selection, most)
    progress(f"Weighing {min(size, len(selection.rules)):,} rules")
    selection.run_first_pass()
    selection.grow(sentences, max(size // 5, 10), size + max(size // 5, 10))
    selection.settle(sentences, size)
    selection.run_first_pass()
    selection.settle(sentences, size)
    return list(_weighted(selection))


def _grow(selection: Selection, most: int | None) -> int:
    """Without the held-out sentences, somewhat past the size that it returns."""
    corpus, limit = selection.corpus, USUAL_SIZE if most is None else most
    learned, sentences = corpus.held_out, len(corpus.edges) - 1
    entities = np.count_nonzero(corpus.spans.start > corpus.edges[learned])
    sizes, losses, target = list[int](), list[float](), 2
    while target < (ceiling := limit + max(limit // 4, 20)):
        target = min(target + max(8, int(GROWTH * target)), ceiling)
        if target > FIRST_PASS_FROM and len(sizes) % 2 == 0:
            selection.run_first_pass()
        # A few rules need only a sample of the corpus, which is in random order.
        sample = min(learned, int(np.searchsorted(corpus.edges, 20_000 + 800 * target)))
        selection.grow(sample, target - len(selection.rules), target)
        sizes.append(len(selection.rules))
        losses.append(
            selection.likelihood(learned, sentences).loss(selection.weights)[0]
            if learned < sentences
            else 0
        )
        if len(sizes) > 2 and sizes[-1] <= sizes[-3] < target / 2:
            break
        is_full = most is None and target == ceiling and sizes[-1] > limit
        if is_full and losses[-2] - losses[-1] > REPAYS * entities + np.sqrt(entities):
            limit = min(2 * limit, LARGEST_SIZE)
    is_good = np.array(losses) <= (1 + OVERFITS) * min(losses)
    return limit if is_good[-1] else min(limit, max(np.array(sizes)[is_good].tolist()))


def _weighted(selection: Selection) -> Iterator[Matched]:
    kept, first = selection.kept, len(selection.kept.verdicts)
    weights = (selection.weights / SHARPNESS).round(DECIMALS)
    # What a rule is worth to the book, but more for one that speaks often.
    worth = selection.worth[first:] * np.sqrt(
        [rule.proposal.support + 1 for rule in selection.rules]
    )
    for number in np.argsort(-worth, kind="stable").tolist():
        (candidate, sign, *_), (_, start, end) = selection.rules[number]
        rule = selection.tests.rule(candidate)
        weight = sign * max(abs(float(weights[first + number])), 10.0**-DECIMALS)
        yield Matched(
            rule._replace(weight=weight), np.stack([start, end][: len(rule.marks)], axis=1)
        )
    rules = kept.reweighed(weights[:first], 10.0**-DECIMALS)
    yield from (Matched(rule, gaps) for rule, (_, gaps) in zip(rules, kept.matched, strict=True))
