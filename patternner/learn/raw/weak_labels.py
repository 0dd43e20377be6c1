"""Weak labels: names that probably share a seed's type, or that probably have none.

The pack's lists know people, places, languages and dates. Each of those groups takes the type whose
seeds are in it, or else none, so that seeds for people alone do not make every place a person.
"""

from typing import NamedTuple

import numpy as np

from patternner.learn.raw.candidates import CandidateNames
from patternner.learn.raw.phrases import VAGUE, is_person

# How many answers each set of weak labels is worth. Chosen on training and dev splits.
GROUP, CAPITALISED_WORDS, SAME_HEAD, OTHER_PHRASES, FREQUENT_WORDS = 4, 2, 20, 30, 20
LEAST_SHARE = 0.2
"""Of a type's answers, for a group to take it."""


class Groups(NamedTuple):
    """Which names look like each kind of thing."""

    people: np.ndarray
    """A given name and a surname."""
    surnames: np.ndarray
    """The last word of one of those, by itself."""
    countries: np.ndarray
    towns: np.ndarray
    languages: np.ndarray
    dates: np.ndarray

    @classmethod
    def of(cls, names: CandidateNames) -> "Groups":
        text, is_capitalised = names.text, names.is_capitalised
        countries = is_capitalised & names.listed("country")
        is_city = names.listed("city") & ~_is_ordinary(names) & (names.counts > 2)
        towns = is_capitalised & (is_city | names.listed("us_state")) & ~countries
        languages = is_capitalised & names.listed("language") & ~countries
        dates = text.listed("month", "weekday")[names.first]
        is_other = is_capitalised & ~(countries | towns | languages | dates)
        people = is_other & (names.length == 2) & is_person(text, names.first, names.last)
        surnames = is_other & (names.length == 1) & np.isin(names.last, names.last[people])
        return cls(people, surnames, countries, towns, languages, dates)


def weak_labels(
    names: CandidateNames, known: np.ndarray, groups: Groups, has_nouns: bool
) -> np.ndarray:
    """For each name, a weight for each state. An answer, which is a row of `known`, weighs 1."""
    labels, is_open = np.zeros_like(known), ~known.any(axis=1)

    def label(members: np.ndarray, state: int, weight: float) -> None:
        labels[:, state] += spread(members & is_open, weight)

    def state_of(members: np.ndarray) -> int:
        """The type that has the greatest share of its answers among the members, unless they are
        few, or fewer than the members that were refused."""
        votes = known[members].sum(axis=0)
        shares = votes / (known.sum(axis=0) + 1)
        best = int(shares[1:].argmax()) + 1
        is_clear = shares[best] >= LEAST_SHARE or votes[best] >= 3
        return best if is_clear and votes[best] >= votes[0] else 0

    is_grouped = np.any(groups, axis=0)
    places = (
        groups.countries | groups.towns | names.listed("city") & names.is_capitalised & ~is_grouped
    )
    is_personal = (
        names.listed("given_name", "surname") & names.is_capitalised & ~(is_grouped | places)
    )
    label(groups.people, state_of(groups.people | groups.surnames | is_personal), GROUP)
    for members in (groups.countries, groups.towns):
        label(members, state_of(places), GROUP)
    for members in (groups.languages, groups.dates):
        label(members, state_of(members), GROUP)
    is_number = (
        np.array([key[:1].isdigit() for key in names.keys], bool)
        & (names.length == 1)
        & ~is_grouped
    )
    label(is_number, state_of(is_number), GROUP)
    is_word = _is_ordinary(names) & (names.length == 1) & ~is_grouped
    label(is_word & names.is_capitalised, 0, CAPITALISED_WORDS)
    if has_nouns:
        # `muscular dystrophy` has the type of `myotonic dystrophy`. Most phrases have none.
        is_long = names.length > 1
        by_head = np.zeros((len(names.text.words), known.shape[1]))
        np.add.at(by_head, names.head[is_long], known[is_long])
        states = by_head.argmax(axis=1)[names.head] * is_long
        for state in range(1, known.shape[1]):
            label(states == state, state, SAME_HEAD)
        is_name = names.is_capitalised & np.any(groups[:4], axis=0)
        label((states == 0) & ~is_name, 0, OTHER_PHRASES)
        label(is_word & (names.counts > names.text.size / 2000), 0, FREQUENT_WORDS)
        # By itself, `syndrome` names no syndrome.
        label(
            is_word
            & by_head[names.head, 1:].any(axis=1)
            & (names.text.ranks[names.head] < VAGUE * 2),
            0,
            GROUP,
        )
    return labels


def spread(members: np.ndarray, weight: float) -> np.ndarray:
    """A weight shared by a sample of the members, none of which counts as much as an answer."""
    sample = np.random.default_rng(0).permutation(np.flatnonzero(members))[: int(40 * weight) + 100]
    weights = np.zeros(len(members))
    weights[sample] = min(weight / max(len(sample), 1), 0.5)
    return weights


def _is_ordinary(names: CandidateNames) -> np.ndarray:
    return names.over_words(names.text.is_common[:, None])[:, 0] == 1
