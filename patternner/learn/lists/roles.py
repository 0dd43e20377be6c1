"""The roles that a word can have in or beside a span, and the lists that are cut from them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.spans import Spans, painted
from patternner.text.english import with_article
from patternner.text.learned_lists import CHARACTERS, KNOWN, first_line

INSIDE, ALONE, STARTS, ENDS, BEFORE, AFTER, CONTINUES = ROLES = range(7)
NO_ROLE = -1


class Cut(NamedTuple):
    """A list for each type: the words that have a role in at least a share of their places."""

    role: int
    share: float
    name: str
    meaning: str


# The shares were chosen on dev splits.
CUTS = (
    Cut(INSIDE, 0.2, "maybe_{}", "can be part of {}"),
    Cut(INSIDE, 0.5, "likely_{}", "is usually part of {}"),
    Cut(INSIDE, 0.8, "surely_{}", "is nearly always part of {}"),
    Cut(ALONE, 0.2, "may_be_lone_{}", "can be {} by itself"),
    Cut(ALONE, 0.55, "lone_{}", "is usually {} by itself"),
    Cut(STARTS, 0.15, "may_start_{}", "can start {} of several words"),
    Cut(STARTS, 0.45, "starts_{}", "often starts {} of several words"),
    Cut(ENDS, 0.15, "may_end_{}", "can end {} of several words"),
    Cut(ENDS, 0.45, "ends_{}", "often ends {} of several words"),
    Cut(BEFORE, 0.25, "may_precede_{}", "can announce {}"),
    Cut(BEFORE, 0.5, "before_{}", "often announces {}"),
    Cut(AFTER, 0.25, "may_follow_{}", "can signal that {} has just ended"),
    Cut(AFTER, 0.5, "after_{}", "often signals that {} has just ended"),
    Cut(CONTINUES, 0.15, "may_continue_{}", "can be a later word of {}"),
    Cut(CONTINUES, 0.5, "continues_{}", "is often a later word of {}"),
)
NAMED, SOMETIMES_NAMED, RARELY_NAMED = 0.5, 0.3, 0.12
"""Shares inside a span of any type."""


class LearnedList(NamedTuple):
    """What a learned list is, without its entries."""

    name: str
    meaning: str
    """What each entry does: `is usually part of a pers entity`."""
    role: int
    type: str
    """Empty for a list that serves all types."""
    unit: str
    knows_words: bool = False
    """Whether it is one of the two that share all known words between them."""

    def header(self) -> list[str]:
        return [first_line(self.unit, self.meaning), *[KNOWN] * self.knows_words]


class Counts(NamedTuple):
    """What each position of the corpus adds to its word's counts, for some roles."""

    places: np.ndarray
    """Whether the word could have had those roles there."""
    states: list[np.ndarray]
    """For each role, the type for which it has it there, or 0."""


def counts_inside(spans: Spans, is_token: np.ndarray) -> Counts:
    """For the roles INSIDE, ALONE, STARTS and ENDS."""
    inside, first, last = _ends(spans, len(is_token))
    alone = first * (last > 0)
    return Counts(is_token, [inside, alone, first - alone, last - alone])


def counts_beside(spans: Spans, is_token: np.ndarray, looks_named: np.ndarray) -> Iterator[Counts]:
    """For BEFORE, AFTER and CONTINUES. The first two count only beside a span or a word that
    `looks_named`, since only there can they decide anything."""
    inside, first, last = _ends(spans, len(is_token))
    yield Counts(is_token & np.roll(looks_named | (first > 0), -1), [np.roll(first, -1)])
    yield Counts(is_token & np.roll(looks_named | (last > 0), 1), [np.roll(last, 1)])
    yield Counts(is_token & np.roll(inside > 0, 1), [inside * (first == 0)])


def _ends(spans: Spans, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each position, the state of the span that it is in, that it starts, and that it ends."""
    first, last = np.zeros((2, size), np.int32)
    first[spans.start], last[spans.end - 1] = spans.state, spans.state
    return painted(spans, size, 0), first, last


def lists_for(types: Sequence[str], noun: str, unit: str) -> list[LearnedList]:
    """The lists of a layer of spans, in the order of `members`. `noun` is what a span is."""
    rather = Cut(
        INSIDE, SOMETIMES_NAMED, "rather_{}", "looks more like part of {} than of another type"
    )
    spans = {type: with_article(noun if type == noun else f"{type} {noun}") for type in types}
    lists = [
        LearnedList(name.format(label), meaning.format(spans[type]), role, type, unit)
        for role, _, name, meaning in (*CUTS, rather)
        for type, label in zip(types, list_labels(types, noun), strict=True)
    ]
    names = ("name_word", "ordinary_word", "never_named")
    inside, outside, never = (
        names if noun == "entity" else (f"{part}_{noun}" for part in ("in", "not_in", "never_in"))
    )
    lists += [
        LearnedList(inside, f"is usually part of some {noun}", INSIDE, "", unit, True),
        LearnedList(outside, f"is usually no part of any {noun}", NO_ROLE, "", unit, True),
        LearnedList(never, f"is hardly ever part of any {noun}", NO_ROLE, "", unit),
    ]
    return named_for_unit(lists)


def named_for_unit(lists: Sequence[LearnedList]) -> list[LearnedList]:
    """Chinese has lists of words and of characters, which must differ in name."""
    return [
        learned._replace(name=f"{learned.name}_character")
        if learned.unit == CHARACTERS
        else learned
        for learned in lists
    ]


def members(shares: np.ndarray) -> np.ndarray:
    """(words, lists): which lists have each word, given its shares as (words, ROLES, types)."""
    inside = shares[:, INSIDE]
    named = inside.sum(axis=1, keepdims=True)
    is_best = np.arange(inside.shape[1]) == inside.argmax(axis=1)[:, None]
    rather = is_best & (named >= SOMETIMES_NAMED) & (inside.shape[1] > 1)
    cut = [shares[:, role] >= share for role, share, *_ in CUTS]
    return np.hstack([*cut, rather, named >= NAMED, named < NAMED, named < RARELY_NAMED])


def list_labels(types: Sequence[str], noun: str) -> list[str]:
    """Types as they stand in the names of lists, which are those of files too."""
    labels: list[str] = []
    for name in types:
        label = re.sub(r"\W+", "_", name)[:50].strip("_") or "type"
        while label.casefold() in map(str.casefold, labels):
            label += f"_{len(labels) + 1}"
        labels.append(label)
    return [label if noun in ("entity", label) else f"{label}_{noun}" for label in labels]
