"""Everything that the default method may test in a corpus, level by level."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from patternner.book.privacy import Privacy
from patternner.kernels.decode import Spans
from patternner.kernels.items import Items, Pairs, spread
from patternner.kernels.nesting import Interior
from patternner.kernels.ragged import Ragged, distinct, ints, offsets_of, ranges, side_by_side
from patternner.layers.entities.cascade import Cascade
from patternner.layers.frames import Frames
from patternner.layers.gold import GoldLevel, LayerGold
from patternner.learn.pairs.cues import PairSet
from patternner.learn.training_set import TrainingSet, first_copies
from patternner.rules.layers import ENTITIES, RELATIONS
from patternner.settings import Settings
from patternner.text.analysis import Analysis
from patternner.text.classes import ClassTable
from patternner.text.itemise import Itemised, itemise
from patternner.text.kinds import GRAMMAR_KINDS, mined_kinds
from patternner.text.vocabulary import PARTS, Vocabulary, without_part
from patternner.text.wordlists import WordLists

KINDS = mined_kinds(chinese=False)
CHINESE_KINDS = mined_kinds(chinese=True)
FEWEST_HELD_OUT = 50
PREFIXES, SUFFIXES = (2, 3, 4), (1, 2, 3, 4)
# What a token may learn of the tokens that it is related to.
LENT = ("lemma", "class 0", "class 2", "likely 0", "maybe 0")
CHINESE_LENT = ("form", "word", "word.class 0", "word.class 2", "word.likely 0")
_INGREDIENT_KINDS = {
    "words": ("form", "lemma"),
    "tags": ("tag",),
    "chunks": ("chunk",),
    "affixes": ("prefix", "suffix"),
    "runs": ("run",),
    "document": ("doc",),
}


@dataclass(frozen=True)
class Evidence:
    items: Items
    attributes: Mapping[str, np.ndarray]
    vocabulary: Vocabulary
    lists_of_words: Collection[str] = ()
    """The learned ones. They are items of positions, since each part of the corpus has its own."""

    def adding(self, pairs: Iterable[Pairs]) -> "Evidence":
        return replace(self, items=self.items.adding(pairs))

    def training_sets(self, lesson: LayerGold) -> Iterator[TrainingSet]:
        layer, frames, levels = lesson
        own = self if layer == ENTITIES else self._framed(frames)
        if layer == RELATIONS:
            yield PairSet(own.items, own.attributes, own.vocabulary, *levels[0], frames.source)
        else:
            yield from own._levels(levels, copies_in(lesson, self.items.words))

    def _framed(self, frames: Frames) -> "Evidence":
        """In a frame, `[pers]` is an entity of the document, and the grammar has had its say."""
        vocabulary = self.vocabulary
        kept = np.arange(len(vocabulary))
        kept[[item for kind in GRAMMAR_KINDS for item in vocabulary.of_kind(kind).values()]] = -1
        whole = self.items._replace(of_position=self.items.of_position.renumbered(kept))
        attributes = {
            name: own[frames.source] for name, own in self.attributes.items() if name != "entity"
        }
        if frames.unit is not None:
            attributes |= {
                f"first {name}": self.attributes[name][frames.first] for name in attributes
            }
        attributes |= {
            name: label.numbers(vocabulary.number) for name, label in frames.labels.items()
        }
        items = frames.items(whole, vocabulary.number)
        return replace(self, items=self._with_lists_of_units(items, frames), attributes=attributes)

    def _with_lists_of_units(self, items: Items, frames: Frames) -> Items:
        """As when annotating, an entity that stands as one token has the lists of all its words."""
        if frames.unit is None:
            return items
        listed = np.full(len(self.vocabulary), -1)
        for value, number in self.vocabulary.of_kind("list").items():
            listed[number] = number if without_part(value) in self.lists_of_words else -1
        lengths = frames.source - frames.first
        held = self.items.of_position.renumbered(listed).take(ranges(frames.first, lengths))
        more = Ragged(held.offsets[offsets_of(lengths)], held.values)
        both = side_by_side(items.of_position, more)
        return items._replace(of_position=distinct(both, len(self.vocabulary)))

    def _levels(self, levels: Sequence[GoldLevel], copies: np.ndarray) -> Iterator[TrainingSet]:
        edges = self.items.edges
        counted = copies == np.arange(len(copies))
        sentences = np.flatnonzero(counted)
        outer, labels = Spans(edges[sentences] + 1, edges[sentences + 1], sentences), None
        for spans, columns in levels:
            spans = spans.take(counted[np.searchsorted(edges, spans.start) - 1])
            order, held_out = _shuffled(outer, spans)
            interior, labels = (
                Interior.of(outer.take(order)),
                None if labels is None else labels[order],
            )
            items = interior.items(self.items, labels)
            attributes = {
                name: attribute[interior.source] for name, attribute in self.attributes.items()
            }
            if labels is not None:
                attributes["within"] = spread(labels, interior.edges)
            inner = interior.inward(spans)
            yield TrainingSet(
                items, attributes, self.vocabulary, inner, columns, interior.source, held_out
            )
            outer, labels = spans, self.vocabulary.numbers("within", columns.types)[spans.state - 1]


def _shuffled(outer: Spans, spans: Spans) -> tuple[np.ndarray, int]:
    """An order for the `outer` spans, and how many come before those that are held out. These are
    the last of the text, if enough `spans` lie in them to judge by."""
    count = len(outer.start)
    learned = count - count // 10
    if learned == count or np.count_nonzero(spans.start >= outer.start[learned]) < FEWEST_HELD_OUT:
        learned = count
    return np.append(
        np.random.default_rng(0).permutation(learned), np.arange(learned, count)
    ), learned


def copies_in(lesson: LayerGold, words: np.ndarray) -> np.ndarray:
    """For each frame, the first that is the same. Only that counts, so that boilerplate does not
    pass for support. `words` are those of the batch."""
    _, frames, (level, *_) = lesson
    if lesson.layer == RELATIONS:
        return np.arange(frames.size)
    gold = level.columns.gold(level.spans, frames.edges)[:-1, 0].astype(np.int64)
    if anchors := frames.labels.get("typed anchor"):
        gold += (anchors.column.astype(np.int64) + 1 << 10) * (int(words.max()) + 2)
    return first_copies(frames.edges, (words[frames.source].astype(np.int64) << 10) + gold)


def gather_evidence(
    analysis: Analysis,
    lists: WordLists,
    classes: ClassTable | None,
    privacy: Privacy,
    settings: Settings,
    cascade: Cascade | None,
    *,
    chunks: bool,
    cues: bool,
) -> Evidence:
    """Only `cues` borrow from related tokens, or test more than a few affixes."""
    words = analysis.words
    # Most Japanese affixes are the whole word again, and would drown out the corpus's columns.
    no_affixes = words.segments or (settings.columns and words.language == "ja")
    vocabulary = (
        Vocabulary()
        if no_affixes
        else Vocabulary(PREFIXES, SUFFIXES)
        if cues
        else Vocabulary((), (2, 3))
    )
    kinds, lent = (CHINESE_KINDS, CHINESE_LENT) if words.segments else (KINDS, LENT)
    found = itemise(analysis, vocabulary, lists, classes, kinds + ("chunk",) * chunks, lent * cues)
    if cascade:
        found = _with_grammar(found, cascade, analysis, vocabulary)
    barred = {kind for name in settings.without for kind in _INGREDIENT_KINDS.get(name, ())}
    allowed = (
        np.ones(len(vocabulary), bool) if settings.names else ~privacy.private_items(vocabulary)
    )
    if barred:
        allowed &= [item.kind.partition(".")[0] not in barred for item in vocabulary.items]
    numbers = ints(np.append(np.where(allowed, np.arange(len(allowed)), -1), -1))
    lemmas, forms = found.by_word.get("lemma", -1), found.by_word["form"]
    by_word = found.by_word | {"spelling": np.where(lemmas >= 0, lemmas, forms)}
    attributes = {name: np.append(-1, column[1:])[words.at] for name, column in by_word.items()}
    items = found.items._replace(
        of_word=found.items.of_word.renumbered(numbers),
        of_position=found.items.of_position.renumbered(numbers),
    )
    attributes = {
        name: numbers[attribute] for name, attribute in (attributes | found.by_position).items()
    }
    return Evidence(items, attributes, vocabulary)


def _with_grammar(
    found: Itemised, cascade: Cascade, analysis: Analysis, vocabulary: Vocabulary
) -> Itemised:
    """What the grammar finds is evidence like any other, and a attribute that rules can climb."""
    pairs = list(cascade.evidence(cascade.run(analysis), vocabulary))
    attribute = np.full(len(found.items.words), -1)
    words = [n for value, n in vocabulary.of_kind("entity").items() if value.endswith(PARTS[0])]
    for positions, items in pairs:
        own = np.isin(items, words)
        attribute[positions[own]] = items[own]
    return replace(
        found,
        items=found.items.adding(pairs),
        by_position=found.by_position | {"entity": attribute},
    )
