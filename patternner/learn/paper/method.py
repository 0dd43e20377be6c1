"""The method of Nouvel, Antoine, Friburger and Soulet (2011).

Rules over lemmas and parts of speech are searched exhaustively and pass the informative filter. A
MaxEnt model then predicts each gap's markers from the rules that are triggered there.
"""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from patternner.arrays.automaton import Slots, fire
from patternner.arrays.items import Items, word_items
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.book.contents import Book
from patternner.book.verdicts.rules import ACCEPT
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.kernels.engine import NO_STEP
from patternner.kernels.mining import NO_MARK
from patternner.learn.assembly import BookParts, Learned, assemble_book
from patternner.learn.corpus import Corpus, MiningInputs
from patternner.learn.matches import GapFirings
from patternner.learn.paper.search import Found, Ladder, frequent_rules
from patternner.learn.reviewed import Reviewed, VerdictMatcher
from patternner.learn.thresholds import Thresholds, require_room
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Columns
from patternner.rules.layers import ENTITIES
from patternner.rules.rule import OUTERMOST, Both, GapClass, Mark, Pattern, Rule, WeightList
from patternner.rules.spell import rule_id
from patternner.settings import Progress
from patternner.text.analysis import Analysis
from patternner.text.lexicon import number_items
from patternner.text.places import TAGS
from patternner.text.vocabulary import ANY, END, START, Item, Vocabulary, item_rows

# Without this, every line would list every marker. It costs about 0.1 F1.
SMALLEST_WEIGHT = 0.05
IMPOSSIBLE = -100.0
# The optimiser needs about 300 bytes for each.
MOST_COEFFICIENTS = 10_000_000


def mine_as_published(
    documents: Sequence[Document], inputs: MiningInputs, progress: Progress
) -> Book:
    """Learn a rule book for the outermost entities."""
    corpus, settings = Corpus(documents, inputs, progress), inputs.settings
    spans, columns = corpus.gold[ENTITIES].levels[0]
    verdicts = VerdictMatcher(corpus, None)
    for_verdicts = TrainingSet(verdicts.items, {}, verdicts.vocabulary, spans, columns)
    reviewed = verdicts.match(OUTERMOST, for_verdicts)
    progress("Mining rules")
    tokens = item_hierarchy(corpus.analysis, spans, columns, _hidden_words(corpus))
    found, count = frequent_rules(tokens.ladder, Thresholds.of(settings), informative=True)
    if reviewed.verdicts:
        found = _without_reviewed(found, tokens, reviewed)
    progress(f"Weighing {len(found.support):,} informative rules")
    gaps = gap_examples(found, tokens, columns)
    rules = listed_rules(found, tokens, gaps, fit_maxent(gaps), columns, settings.max_rules)
    if kept := reviewed.kept().rules:
        present = set(map(rule_id, rules))
        rules += [rule for rule in kept if rule_id(rule) not in present]
    learned = Learned(rules, count, uninformative=count - len(found.support))
    return assemble_book(corpus, BookParts({OUTERMOST: learned}, {}))


def _hidden_words(corpus: Corpus) -> np.ndarray:
    """Whether each word is one that `--no-names` keeps out of the rules."""
    words, vocabulary = corpus.analysis.words, Vocabulary()
    if corpus.inputs.settings.names:
        return np.zeros(len(words), np.bool_)
    items = number_items(words, vocabulary, ("lemma", "form"))
    quoted = np.where(items["lemma"] >= 0, items["lemma"], items["form"])
    return corpus.privacy.private_items(vocabulary)[quoted]


class TokenHierarchy(NamedTuple):
    """A corpus as the search reads it: each token's items, from the general to the specific."""

    ladder: Ladder
    tests: list[Pattern]
    """What each of the ladder's numbers stands for."""
    items: Items


def item_hierarchy(
    analysis: Analysis, spans: Spans, columns: Columns, hidden: np.ndarray
) -> TokenHierarchy:
    """Each token as its part of speech and, below that, its lemma. Proper nouns have no lemma,
    nor have the words that are `hidden`."""
    words, tags = analysis.words, analysis.tags
    lemmas = [
        Item("lemma", lemma) if lemma else Item("form", form)
        for lemma, form in zip(words.lemmas, words.forms, strict=True)
    ]
    numbers = {lemma: number for number, lemma in enumerate(lemmas)}
    lemma_at = np.array([numbers[lemma] for lemma in lemmas])[words.at]
    keys, leaf_at = np.unique(lemma_at * (len(TAGS) + 1) + tags + 1, return_inverse=True)
    lemma, tag = np.divmod(keys, len(TAGS) + 1)
    tag -= 1
    tests: list[Pattern] = [ANY, START, END, *(Item("tag", name) for name in TAGS)]
    upper = np.where(tag >= 0, tag + tests.index(Item("tag", TAGS[0])), NO_STEP)
    lower = len(tests) + np.arange(len(keys))
    secret = np.bincount(lemma_at, hidden[words.at], len(words))[lemma] > 0
    lower[(tag == TAGS.index("PROPN")) | secret | (lemma == 0)] = NO_STEP
    # A lemma is spelled with its tag only if the corpus also has it with another.
    ambiguous = np.bincount(lemma)[lemma] > 1
    for number, its_tag, both in zip(lemma.tolist(), tag.tolist(), ambiguous.tolist(), strict=True):
        tests.append(Both((lemmas[number], Item("tag", TAGS[its_tag]))) if both else lemmas[number])
    levels = [upper, lower] if tag.max() >= 0 else [lower]
    is_token = words.at > 0
    steps = ints(np.stack(levels, axis=1)[leaf_at])
    marks = np.full((len(steps) + 1, 2), NO_MARK, np.int32)
    marks[spans.end, 0] = 2 * len(columns.types) + spans.state
    marks[spans.start, 1] = len(columns.types) + spans.state
    ladder = Ladder(steps, marks, is_token, ints(np.flatnonzero(is_token)))
    items = word_items(analysis.batch.edges, ints(leaf_at), item_rows(levels, len(keys)))
    return TokenHierarchy(ladder, tests, items)


def _without_reviewed(found: Found, corpus: TokenHierarchy, reviewed: Reviewed) -> Found:
    """Without the rules that fire just where a rejected or a pinned one does. An accepted rule that
    is found again stays, to be weighed again."""
    rule, step, side = np.nonzero(found.marks != NO_MARK)
    firings = fire(found.steps, Slots(rule, step), corpus.items, len(corpus.tests))
    fired = GapFirings(firings, ints(rule), ints(found.marks[rule, step, side]))
    barred = reviewed.only([verdict.kind != ACCEPT for verdict in reviewed.verdicts])
    return found.take(np.flatnonzero(~barred.bars(fired.fingerprints(len(found.support)))))


class Gaps(NamedTuple):
    """The MaxEnt model's examples."""

    features: Any
    """A sparse matrix: for each gap, the rules triggered there."""
    labels: np.ndarray
    classes: list[GapClass]
    rule_of_feature: np.ndarray


def gap_examples(found: Found, corpus: TokenHierarchy, columns: Columns) -> Gaps:
    from scipy.sparse import csr_matrix

    marks = corpus.ladder.marks
    slots = Slots(*np.nonzero((found.marks != NO_MARK).any(axis=2)))
    pairs, labels = np.unique(marks[1:-1], axis=0, return_inverse=True)
    classes = [tuple(columns.markers[m] for m in pair if m != NO_MARK) for pair in pairs]
    if len(slots.pattern) * len(classes) > MOST_COEFFICIENTS:
        raise PatternnerError(
            f"weighing {len(found.support):,} informative rules would fill memory. "
            "Raise --support or --conf, or lower --max-length."
        )
    firings = fire(found.steps, slots, corpus.items, len(corpus.tests))
    shape = (len(marks), max(len(slots.pattern), 1))
    features = csr_matrix((np.ones(len(firings.gap)), tuple(firings)), shape=shape)
    return Gaps(features[1:-1], labels, classes, slots.pattern)


def fit_maxent(gaps: Gaps) -> Any:
    """scikit-learn's multinomial logistic regression, with its weights rounded for reading."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    # Most gaps repeat another, so fit each distinct one once, with its count as its weight.
    digests = np.random.default_rng(0).integers(1 << 40, size=gaps.features.shape[1])
    keys = (gaps.features.astype(np.int64) @ digests) * len(gaps.classes) + gaps.labels
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    model = LogisticRegression(max_iter=300)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(gaps.features[first], gaps.labels[first], sample_weight=counts)
    if len(gaps.classes) > 2:  # adding a constant to a rule's weights changes no probability
        model.coef_ -= np.median(model.coef_, axis=0)
    model.coef_ = np.where(np.abs(model.coef_) < SMALLEST_WEIGHT, 0, model.coef_.round(2))
    model.intercept_ = model.intercept_.round(2)
    return model


def listed_rules(
    found: Found,
    corpus: TokenHierarchy,
    gaps: Gaps,
    model: Any,
    columns: Columns,
    budget: int | None,
) -> list[Rule]:
    """The rules with the model's weights, those that add most to the corpus's scores first."""
    coefficients, intercepts = model.coef_, model.intercept_
    if len(gaps.classes) == 2:  # scikit-learn then weighs only the second class
        coefficients, intercepts = np.vstack([0 * coefficients, coefficients]), [0, *intercepts]
    seen = dict(zip(gaps.classes, map(float, intercepts), strict=True))
    unseen = [(), *((marker,) for marker in columns.markers if marker.kind in ("open", "close"))]
    priors = tuple((dict.fromkeys(unseen, IMPOSSIBLE) | seen).items())
    weights = coefficients.T[: len(gaps.rule_of_feature)].copy()
    use = np.abs(weights) * found.support[gaps.rule_of_feature, None]
    if budget is not None:
        require_room(budget, len(priors))
        weights.flat[np.argsort(-use, axis=None, kind="stable")[budget - len(priors) :]] = 0
    lists: list[list[WeightList]] = [[] for _ in found.support]
    for rule, row in zip(gaps.rule_of_feature.tolist(), weights, strict=True):
        lists[rule].append(_weight_list(row, gaps.classes))
    usefulness = np.bincount(gaps.rule_of_feature, use.sum(axis=1), len(lists))
    rules = [Rule((), (Mark(0, columns.markers[0]),), (priors,))]
    for row in np.lexsort((-found.support, -usefulness)).tolist():
        support = int(found.support[row])
        steps = tuple(corpus.tests[step] for step in found.steps[row] if step != NO_STEP)
        marks = _marks(found.marks[row], columns)
        confidence = support / int(found.occurrences[row])
        if budget is None or any(lists[row]):
            rules.append(Rule(steps, marks, tuple(lists[row]), support, confidence))
    return rules


def _marks(marks: np.ndarray, columns: Columns) -> tuple[Mark, ...]:
    """One rule's row of `Found.marks`."""
    places = enumerate(marks.ravel().tolist())
    return tuple(Mark(place // 2, columns.markers[m]) for place, m in places if m != NO_MARK)


def _weight_list(row: np.ndarray, classes: Sequence[GapClass]) -> WeightList:
    used = np.flatnonzero(row)
    return tuple((classes[k], float(row[k])) for k in used[np.argsort(-row[used], kind="stable")])
