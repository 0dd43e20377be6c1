"""Word classes for a corpus, made from a language pack's vectors.

Clustering the corpus's words puts the classes where its distinctions are; every word of the
pack then joins the nearest class, which is how rules reach names that the corpus never had.
"""

from collections.abc import Container, Sequence, Set
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from patternner.kernels.engine import fold
from patternner.layers.gold import LayerGold
from patternner.learn.corpus import Corpus
from patternner.text.classes import ClassTable, spelling_in
from patternner.text.kinds import GUESSES
from patternner.text.vectors import Vectors
from patternner.text.vocabulary import Item

SIZES = (64, 128, 256, 1024)
ROUNDS = 4
RIDGE = 1.0
SHARES = (0.12, 0.3, 0.5, 0.75)
"""The predicted share of a word's occurrences in one type at which each of GUESSES holds."""
_FREQUENCY_BANDS = {"top": 300, "high": 3_000, "middle": 20_000, "low": 80_000, "rare": 1 << 30}
_CHUNK = 4096
_CROWD = 10
"""A class that so many words of the corpus made gives none of them away by its name."""


class Column(NamedTuple):
    """One column of the table of classes."""

    kind: str
    names: list[str]
    cells: np.ndarray
    """For each word of the pack, an index into `names`, or -1."""


class TypeCounts(NamedTuple):
    """What one layer marks of each word."""

    counts: np.ndarray
    """(words, 1 + types): how often each word is in no span, and in one of each type."""
    types: Sequence[str]


class InducedClasses:
    def __init__(
        self,
        vectors: Vectors,
        forms: Sequence[str],
        tallies: Sequence[TypeCounts],
        secret: Set[str],
        earlier: ClassTable | None = None,
    ) -> None:
        """`forms` are the corpus's words. Each of the `tallies` gives guesses of their types.
        `secret` holds, in lower case, the words that must not be given away.
        The classes of an `earlier` table keep their names and members, for verdicts that use them.
        """
        self._vectors, self._earlier = vectors, earlier
        spellings = [spelling_in(vectors.rows, form) for form in forms]
        rows = np.array([vectors.rows.get(spelling, -1) for spelling in spellings])
        self._seen, inverse = np.unique(rows[rows >= 0], return_inverse=True)
        totals = []
        for counts, types in tallies:
            totals.append(
                TypeCounts(np.zeros((len(self._seen), counts.shape[1]), np.float32), types)
            )
            np.add.at(totals[-1].counts, inverse, counts[rows >= 0])
        self._counts = totals[0].counts.sum(axis=1)
        self._columns = [_frequencies(vectors.ranks)]
        if len(self._seen):
            self._columns += self._classify(totals, _secret_spellings(secret, forms, spellings))

    def items(self) -> set[Item]:
        return {Item(kind, name) for kind, names, _ in self._columns for name in names}

    def table(self, items: Container[Item] | None = None) -> ClassTable:
        """With `items`, those for every word of the pack. Without, all for the corpus's words."""
        rows = self._seen if items is None else np.arange(len(self._vectors.words))
        kinds, cells = [], []
        for kind, names, column in self._columns:
            kept = [name if items is None or Item(kind, name) in items else "" for name in names]
            if any(kept) or kind == "class":  # their order tells the sizes apart
                kinds.append(kind)
                cells.append(np.array([*kept, ""], object)[column[rows]].tolist())
        words = np.array(self._vectors.words, object)[rows].tolist()
        return ClassTable(
            kinds, dict(zip(words, map("\t".join, zip(*cells, strict=True)), strict=False))
        )

    def _classify(self, tallies: Sequence[TypeCounts], secret: Container[str]) -> list[Column]:
        seen, random = self._vectors.unit(self._seen), np.random.default_rng(0)
        # Lots are drawn for the pack's words, not the corpus's, so that a corrected corpus starts
        # from nearly the same centres and keeps most of its classes, and so of its rules.
        lots = {size: self._vectors.lots(random)[self._seen] for size in SIZES}
        centres = [
            _cluster(seen, seen[np.argsort(lots[size])[:size]])
            for size in SIZES
            if size == SIZES[0] or 2 * size <= len(seen)
        ]
        fits = zip(*(_regress(seen, tally.counts) for tally in tallies), strict=True)
        regression, left_out = map(np.hstack, fits)
        count = len(self._vectors.words)
        nearest = np.empty((len(centres), count), np.int32)
        closeness = np.empty((len(centres), count), np.float32)
        shares = np.empty((count, left_out.shape[1]), np.float32)
        for first in range(0, count, _CHUNK):
            rows = slice(first, first + _CHUNK)
            chunk = self._vectors.unit(rows)
            shares[rows] = chunk @ regression[:-1] + regression[-1]
            for i, of_size in enumerate(centres):
                similarity = chunk @ of_size.T
                nearest[i, rows] = best = similarity.argmax(axis=1)
                closeness[i, rows] = similarity[np.arange(len(best)), best]
        shares[self._seen] = left_out
        taken = set(self._earlier.class_names if self._earlier else ())
        classes = [
            Column("class", self._names(cells, close, taken, secret), cells)
            for cells, close in zip(nearest, closeness, strict=True)
        ]
        if self._earlier:
            kept = self._earlier.class_columns(self._vectors.words)
            classes = [_overlay(*pair) for pair in zip_longest(classes, kept)]
        parts = np.split(shares, np.cumsum([len(tally.types) for tally in tallies]), axis=1)
        for tally, part in zip(tallies, parts, strict=False):
            classes += _guesses(part, list(tally.types))
        return classes

    def _names(
        self, classes: np.ndarray, closeness: np.ndarray, taken: set[str], secret: Container[str]
    ) -> list[str]:
        """Name each class after a word near its centre that is common, above all in the corpus.

        A secret word gets no such favour, and may not name a class that few corpus words made,
        since its name would then tell what the corpus holds.
        """
        words = self._vectors.words
        favour = [0 if words[row].lower() in secret else 0.08 for row in self._seen.tolist()]
        typical = closeness - 0.06 * np.log(self._vectors.ranks + 500)
        typical[self._seen] += favour * np.log1p(self._counts)
        order = np.argsort(classes - typical / 8)
        bounds = np.searchsorted(classes[order], np.arange(classes.max() + 2))
        makers = np.bincount(classes[self._seen], minlength=len(bounds))
        names = []
        for number in range(len(bounds) - 1):
            barred = secret if makers[number] < _CROWD else ()
            members = (words[row] for row in order[bounds[number] : bounds[number + 1]])
            free = (
                w for w in members if w.isalpha() and w not in taken and w.lower() not in barred
            )
            names.append(next(free, f"class{len(taken)}"))
            taken.add(names[-1])
        return names


def induce_classes(corpus: Corpus, earlier: ClassTable | None = None) -> InducedClasses | None:
    """None, if the language's pack has no vectors."""
    if not corpus.vectors:
        return None
    words = corpus.analysis.words
    forms, tallies = words.forms, [_type_counts(corpus, gold) for gold in corpus.gold.values()]
    if words.segments:  # a character and its word are counted alike
        forms = forms + words.segments.words
        tallies = [TypeCounts(np.vstack([counts, counts]), types) for counts, types in tallies]
    return InducedClasses(corpus.vectors, forms, tallies, corpus.privacy.secrets, earlier)


def _type_counts(corpus: Corpus, gold: LayerGold) -> TypeCounts:
    """What a word's vector should tell of a layer: the types of the spans that hold the word, or
    the relations of which it is the head or the tail."""
    words, frames, level = corpus.analysis.words.at, gold.frames, gold.levels[0]
    if gold.spec.is_link:
        anchor = frames.labels["anchor"].column
        places = np.flatnonzero(anchor >= 0)
        relation = level.states(frames.size + 1)[frames.frame_of(places) + 1]
        places, relation = places[relation > 0], relation[relation > 0]
        words, states = words[frames.source[places]], 2 * relation - 1 + anchor[places]
        types = [f"{name}.{side}" for name in level.columns.types for side in ("head", "tail")]
    else:
        # A trigger's type or an argument's role may have the name of an entity's type.
        suffix = f".{gold.spec.noun}" if gold.spec.in_frames and gold.spec.nests else ""
        states, types = corpus.states_in(gold), [name + suffix for name in level.columns.types]
    size, width = len(corpus.analysis.words), len(types) + 1
    counts = np.bincount(words.astype(np.int64) * width + states, minlength=size * width)
    return TypeCounts(counts.reshape(size, width), types)


def _secret_spellings(secret: Set[str], forms: Sequence[str], spellings: Sequence[str]) -> Set[str]:
    """With the words of the pack that stand only for secret ones, as `Lopez` for `Ruiz-Lopez`."""
    hidden, public = set[str](), set[str]()
    for form, spelling in zip(forms, spellings, strict=True):
        (hidden if fold(form) in secret else public).add(spelling.lower())
    return secret | (hidden - public)


def _overlay(new: Column | None, earlier: Sequence[str] | None) -> Column:
    """Each word stays in its earlier class, if it had one that a rule used."""
    if earlier is None:
        assert new
        return new
    names = new.names if new else []
    numbers = {name: len(names) + i for i, name in enumerate(sorted(set(earlier) - {""}))}
    cells = np.array([numbers.get(name, -1) for name in earlier])
    return Column(
        "class", [*names, *numbers], np.where(cells < 0, new.cells, cells) if new else cells
    )


def _cluster(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The centres that spherical k-means finds. scikit-learn has none, and is slow to import."""
    from scipy.sparse import csr_matrix

    for _ in range(ROUNDS):
        chunks = np.split(points, range(_CHUNK, len(points), _CHUNK))
        nearest = np.concatenate([(chunk @ centres.T).argmax(axis=1) for chunk in chunks])
        ones = np.ones(len(points), np.float32)
        sums = csr_matrix((ones, (nearest, np.arange(len(points))))) @ points
        sums = sums[sums.any(axis=1)]
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return centres


def _regress(points: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression from a word's vector to its share of each type. Also returns what it
    would say of each word had it not seen it, so that rules trust it no more than they should."""
    totals = counts.sum(axis=1, keepdims=True)
    shares = counts[:, 1:] / np.maximum(totals, 1)
    design = np.hstack([points, np.ones((len(points), 1), np.float32)])
    known = design * (totals > 0)  # a word that is in no related pair says nothing of relations
    solve = np.linalg.inv(known.T @ known + RIDGE * np.eye(design.shape[1])).astype(np.float32)
    regression = solve @ (design.T @ shares)
    leverage = np.einsum("ij,ij->i", known @ solve, known)[:, None]
    return regression, (design @ regression - leverage * shares) / (1 - leverage)


def _guesses(shares: np.ndarray, types: list[str]) -> list[Column]:
    """Each word's likeliest type at each of SHARES, and then its second likeliest."""
    best = shares.argmax(axis=1)
    top = np.take_along_axis(shares, best[:, None], axis=1)[:, 0]
    columns = [
        Column(kind, types, np.where(top >= share, best, -1))
        for kind, share in zip(GUESSES, SHARES, strict=True)
    ]
    np.put_along_axis(shares, best[:, None], -1, axis=1)
    runner_up = np.where(shares.max(axis=1) >= SHARES[0], shares.argmax(axis=1), -1)
    return [*columns, Column(GUESSES[0], types, runner_up)]


def _frequencies(ranks: np.ndarray) -> Column:
    bands = np.searchsorted(list(_FREQUENCY_BANDS.values()), ranks)
    return Column("frequency", list(_FREQUENCY_BANDS), bands)
