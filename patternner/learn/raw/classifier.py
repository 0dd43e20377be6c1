"""The type of each candidate name, by logistic regression from the few whose type is known.

Types are states from 1, and state 0 is "not an entity". A name that nobody answered for is no
example of that: beside the answers, the regression is fitted only to weak labels, and then to its
own surest guesses.
"""

import numpy as np

from patternner.learn.raw.candidates import CandidateNames
from patternner.learn.raw.weak_labels import Groups, spread, weak_labels

# All chosen on training and dev splits.
PENALTY = 0.05
ROUNDS = 3
GUESSES, NOUN_GUESSES = 15, 4
"""How many answers a state's surest guesses are worth. Noun phrases drift more easily."""


def classify(
    names: CandidateNames,
    answers: np.ndarray,
    defined: tuple[np.ndarray, np.ndarray],
    has_nouns: bool,
    votes: np.ndarray,
) -> np.ndarray:
    """For each name, the probability of each state. `answers` are such rows too, of zeros where
    there is none. `defined` pairs the names of long forms with those of their short forms.
    `votes` are further weak labels."""
    is_answered, (long, short) = (answers.sum(axis=1) > 0), defined
    known = _through_definitions(names, answers, long, short)
    is_known, groups = known.sum(axis=1) > 0, Groups.of(names)
    features = names.features()
    weak = weak_labels(names, features, known, groups, has_nouns)
    weak += votes * ~is_known[:, None]
    guessed = np.zeros_like(weak)
    for _ in range(ROUNDS):
        shares = _fit_and_predict(features, known + weak + guessed)
        full, surnames = np.flatnonzero(groups.people), groups.surnames
        of_full = _means(names.last[full], shares[full], len(names.text.words))
        shares[surnames] = (shares[surnames] + 2 * of_full[names.last[surnames]]) / 3
        shares[is_known] = known[is_known]
        is_defined = np.isin(np.arange(len(names)), short) & ~is_answered
        shares[is_defined] = _means(short, shares[long], len(names))[is_defined]
        guessed = _surest(shares, is_known, has_nouns)
    return shares


def _through_definitions(
    names: CandidateNames, answers: np.ndarray, long: np.ndarray, short: np.ndarray
) -> np.ndarray:
    """An answer about a short form holds for its commonest long form, and the other way round."""
    known, is_open = answers.copy(), ~(answers.sum(axis=1) > 0)
    pairs, times = np.unique(np.stack([long, short]), axis=1, return_counts=True)
    long, short = pairs[:, np.lexsort((-names.counts[pairs[0]], -times))]
    commonest = np.unique(short, return_index=True)[1]
    long, short = long[commonest], short[commonest]
    for source, target in ((short, long), (long, short)):
        is_new = is_open[target] & ~is_open[source]
        known[target[is_new]] = answers[source[is_new]]
    return known


def _surest(shares: np.ndarray, is_known: np.ndarray, has_nouns: bool) -> np.ndarray:
    """Labels for the surer half of each state's names, with the same weight for every state. Among
    noun phrases, "not an entity" has enough already."""
    weight = NOUN_GUESSES if has_nouns else GUESSES
    labels, best, sure = np.zeros_like(shares), shares.argmax(axis=1), shares.max(axis=1)
    for state in range(int(has_nouns), shares.shape[1]):
        if (members := (best == state) & ~is_known).any():
            labels[:, state] = spread(members & (sure >= np.median(sure[members])), weight)
    return labels


def _means(groups: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    totals = np.zeros((count, rows.shape[1]))
    np.add.at(totals, groups, rows)
    return totals / np.bincount(groups, minlength=count).clip(1)[:, None]


def _fit_and_predict(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A row of `labels` has a weight for each state. A state that has none is never predicted."""
    from sklearn.linear_model import LogisticRegression

    rows, states = np.nonzero(labels)
    shares, seen = np.zeros_like(labels), np.unique(states)
    if len(seen) == 1:
        shares[:, seen] = 1
        return shares
    # With two classes there is one weight vector, which stands for the difference of two.
    model = LogisticRegression(
        C=(1 + (len(seen) == 2)) / PENALTY, fit_intercept=False, max_iter=300, tol=1e-3
    )
    model.fit(features[rows], states, labels[rows, states])
    shares[:, seen] = model.predict_proba(features)
    return shares
