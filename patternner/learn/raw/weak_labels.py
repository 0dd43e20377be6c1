"""Weak labels: names that probably share a seed's type, or that probably have none.

The pack's lists know people, places, languages and dates. Each of those groups takes the type whose
seeds are in it, or else none, so that seeds for people alone do not make every place a person.
"""

from typing import NamedTuple

import numpy as np

from patternner.learn.raw.candidates import CandidateNames
from patternner.learn.raw.phrases import VAGUE, is_person
from patternner.learn.raw.word_vectors import normalised

# How many answers each set of weak labels is worth. Chosen on training and dev splits.
GROUP, CAPITALISED_WORDS, SAME_HEAD, OTHER_PHRASES, FREQUENT_WORDS = 4, 2, 20, 30, 20
LEAST_SHARE = 0.2
"""Of a type's answers, for a group to take it."""


class Groups(NamedTuple):
    """Which names look like each kind of thing."""

    people: np.ndarray
    """A given name or an initial, and a surname."""
    surnames: np.ndarray
    """The last word of one of those, by itself."""
    countries: np.ndarray
    towns: np.ndarray
    languages: np.ndarray
    dates: np.ndarray
    numbers: np.ndarray

    @classmethod
    def of(cls, names: CandidateNames) -> "Groups":
        text, is_capitalised, is_word = names.text, names.is_capitalised, names.length == 1
        countries = is_capitalised & names.listed("country")
        is_city = names.listed("city") & ~_is_ordinary(names) & (names.counts > 2)
        towns = is_capitalised & (is_city | names.listed("us_state")) & ~countries
        languages = is_capitalised & names.listed("language") & ~countries
        is_other = is_capitalised & ~(countries | towns | languages)
        people = is_other & (names.length == 2) & is_person(text, names.first, names.last)
        surnames = is_other & is_word & np.isin(names.last, names.last[people])
        dates = text.is_date[names.first] & ~(people | surnames)
        numbers = is_word & np.array([key[:1].isdigit() for key in names.keys], np.bool_)
        return cls(people, surnames, countries, towns, languages, dates, numbers)


def weak_labels(
    names: CandidateNames, features: np.ndarray, known: np.ndarray, groups: Groups, has_nouns: bool
) -> np.ndarray:
    """For each name, a weight for each state. An answer, which is a row of `known`, weighs 1."""
    labels, is_open = np.zeros_like(known), ~known.any(axis=1)

    def label(members: np.ndarray, state: int, weight: float) -> None:
        labels[:, state] += spread(members & is_open, weight)

    def state_of(members: np.ndarray) -> int:
        """The type of most mentions of the members that were answered for, unless those are few
        among its answers, or fewer than the members that were refused."""
        votes = known[members].sum(axis=0)
        is_clear = votes >= np.minimum(LEAST_SHARE * (known.sum(axis=0) + 1), 3).clip(votes[0])
        is_clear[0] = False
        return int((names.counts[members] @ known[members] * is_clear).argmax())

    personal, places = _people_and_places(names, features, groups)
    label(groups.people, state_of(personal), 2 * GROUP)
    label(groups.countries, state_of(places), GROUP)
    # A town may as well stand for its team, and then the answers must decide.
    votes = known[places & ~groups.countries].sum(axis=0)
    if votes.sum() < 5 or votes.max() > 0.8 * votes.sum():
        label(groups.towns, state_of(places), GROUP)
    for members in (groups.languages, groups.dates, groups.numbers):
        label(members, state_of(members), GROUP)
    is_other = ~np.any(groups, axis=0)
    is_word = _is_ordinary(names) & (names.length == 1) & is_other
    label(is_word & names.is_capitalised, 0, CAPITALISED_WORDS)
    # `muscular dystrophy` has the type of `myotonic dystrophy`, and one `Party` that of another.
    has_head = (names.length > 1) & is_other & (names.text.is_common[names.head] | has_nouns)
    by_head = np.zeros((len(names.text.words), known.shape[1]))
    np.add.at(by_head, names.head[has_head], known[has_head])
    states = by_head.argmax(axis=1)[names.head] * has_head
    for state in range(1, known.shape[1]):
        label(states == state, state, SAME_HEAD if has_nouns else GROUP)
    if has_nouns:  # most of which name nothing: by itself, not even `syndrome` does
        label((states == 0) & is_other, 0, OTHER_PHRASES)
        label(is_word & (names.counts > names.text.size / 2000), 0, FREQUENT_WORDS)
        is_head = (by_head[:, 1:].sum(axis=1) > 0) & (names.text.ranks < 2 * VAGUE)
        label(is_word & is_head[names.head], 0, GROUP)
    return labels


def spread(members: np.ndarray, weight: float) -> np.ndarray:
    """A weight shared by a sample of the members, none of which counts as much as an answer."""
    sample = np.random.default_rng(0).permutation(np.flatnonzero(members))[: int(40 * weight) + 100]
    weights = np.zeros(len(members))
    weights[sample] = min(weight / max(len(sample), 1), 0.5)
    return weights


def _people_and_places(
    names: CandidateNames, features: np.ndarray, groups: Groups
) -> tuple[np.ndarray, np.ndarray]:
    """The names that any list has for a person, and for a place. One such as `Clinton`, which is in
    both, is what the text uses it like."""
    people, places = groups.people | groups.surnames, groups.countries | groups.towns
    is_listed = names.is_capitalised & ~groups.languages & ~groups.dates
    ends_person = (names.length == 1) & np.isin(names.last, names.last[groups.people])
    may_be_person = people | is_listed & (names.listed("given_name", "surname") | ends_person)
    may_be_place = places | is_listed & names.listed("city")
    person, place = normalised(np.stack([people, places]).astype(np.float32) @ features)
    like_person = (features @ (person - place) > 0) & ~groups.countries
    return may_be_person & (like_person | ~may_be_place), may_be_place & ~(
        like_person & may_be_person
    )


def _is_ordinary(names: CandidateNames) -> np.ndarray:
    return names.over_words(names.text.is_common[:, None])[:, 0] == 1
