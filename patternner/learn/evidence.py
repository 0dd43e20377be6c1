"""The evidence in a corpus: every item that a mined rule may test, and training sets of those."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from patternner.arrays.items import Items, spread
from patternner.arrays.nesting import Interior
from patternner.arrays.ragged import Ragged, distinct, ints, offsets_of, ranges, side_by_side
from patternner.arrays.spans import Spans
from patternner.layers.entities.cascade import Cascade
from patternner.layers.frames import Frames
from patternner.layers.gold import GoldLevel, LayerGold
from patternner.learn.corpus import Corpus
from patternner.learn.pairs.pair_set import PairSet
from patternner.learn.training_set import TrainingSet, first_copies
from patternner.text.analysis import Analysis
from patternner.text.classes import ClassTable
from patternner.text.itemise import Itemised, itemise
from patternner.text.kinds import GRAMMAR_KINDS, kind_named, mined_kinds
from patternner.text.vocabulary import PARTS, Vocabulary, without_part
from patternner.text.wordlists import WordLists

FEWEST_HELD_OUT = 50
"""With fewer spans in its last tenth, no part of a corpus is held out."""
PREFIXES, SUFFIXES = (2, 3, 4), (1, 2, 3, 4)
# The attributes that cues may test on a related token, such as the first of its capitalised run.
LENT = ("lemma", "class 0", "class 2", "likely 0", "maybe 0")
CHINESE_LENT = ("form", "word", "word.class 0", "word.class 2", "word.likely 0")


@dataclass(frozen=True)
class Evidence:
    """The items of a whole corpus. `attributes` are as in TrainingSet."""

    items: Items
    attributes: Mapping[str, np.ndarray]
    vocabulary: Vocabulary
    lists_of_words: Collection[str] = ()
    """The learned ones. They are items of positions, since they differ from part to part."""

    def training_sets(self, gold: LayerGold) -> Iterator[TrainingSet]:
        """One for each level of a layer."""
        items, attributes = self.items, self.attributes
        if gold.spec.in_frames:
            attributes = self._attributes_in(gold.frames)
            items = self._items_in(gold.frames)
        if gold.spec.is_link:
            yield PairSet(items, attributes, self.vocabulary, *gold.levels[0], gold.frames.source)
        else:
            firsts = first_frames(gold, self.items.words)
            yield from Evidence(items, attributes, self.vocabulary)._levels(gold.levels, firsts)

    def _attributes_in(self, frames: Frames) -> dict[str, np.ndarray]:
        of_words = {name: items for name, items in self.attributes.items() if name != "entity"}
        attributes = {name: items[frames.source] for name, items in of_words.items()}
        if frames.unit is not None:
            attributes |= {f"first {name}": items[frames.first] for name, items in of_words.items()}
        number = self.vocabulary.number
        return attributes | {name: label.numbers(number) for name, label in frames.labels.items()}

    def _items_in(self, frames: Frames) -> Items:
        """In a frame, `[pers]` is an entity of the document, not one that the grammar found."""
        kept = np.arange(len(self.vocabulary))
        for kind in GRAMMAR_KINDS:
            kept[list(self.vocabulary.of_kind(kind).values())] = -1
        whole = self.items._replace(of_position=self.items.of_position.renumbered(kept))
        items = frames.items(whole, self.vocabulary.number)
        if frames.unit is None:
            return items
        # As when annotating, an entity that stands as one token has the lists of all its words.
        listed = np.full(len(self.vocabulary), -1)
        for value, number in self.vocabulary.of_kind("list").items():
            listed[number] = number if without_part(value) in self.lists_of_words else -1
        lengths = frames.source - frames.first
        held = self.items.of_position.renumbered(listed).take(ranges(frames.first, lengths))
        more = Ragged(held.offsets[offsets_of(lengths)], held.values)
        both = side_by_side(items.of_position, more)
        return items._replace(of_position=distinct(both, len(self.vocabulary)))

    def _levels(self, levels: Sequence[GoldLevel], firsts: np.ndarray) -> Iterator[TrainingSet]:
        """The first level is learned from the sentences that are the `firsts` of their kind. Each
        other has the spans of the level before it for its sentences."""
        edges = self.items.edges
        is_first = firsts == np.arange(len(firsts))
        sentences = np.flatnonzero(is_first)
        outer = Spans(edges[sentences] + 1, edges[sentences + 1], sentences)
        within = None  # for each outer span, the item for its type
        for spans, columns in levels:
            spans = spans.take(is_first[np.searchsorted(edges, spans.start) - 1])
            order, held_out = _shuffle(outer, spans)
            interior = Interior.of(outer.take(order))
            attributes = {name: items[interior.source] for name, items in self.attributes.items()}
            if within is not None:
                within = within[order]
                attributes["within"] = spread(within, interior.edges)
            items, inner = interior.items(self.items, within), interior.inward(spans)
            yield TrainingSet(
                items, attributes, self.vocabulary, inner, columns, interior.source, held_out
            )
            outer = spans
            within = self.vocabulary.numbers("within", columns.types)[spans.state - 1]


def gather_evidence(
    corpus: Corpus, lists: Mapping[str, str], classes: ClassTable | None, *, for_cues: bool
) -> Evidence:
    """The items of a corpus, without those that the settings bar. Only `for_cues` are items
    borrowed from related tokens, and more than a few affixes listed."""
    analysis, settings = corpus.analysis, corpus.inputs.settings
    words, is_chinese = analysis.words, bool(analysis.words.segments)
    # Most Japanese affixes are the whole word again, and would drown out the corpus's columns.
    if is_chinese or (settings.columns and words.language == "ja"):
        vocabulary = Vocabulary()
    else:
        vocabulary = Vocabulary(PREFIXES, SUFFIXES) if for_cues else Vocabulary((), (2, 3))
    word_lists = WordLists(lists, analysis.analyser.splitter.tokeniser)
    kinds = (*mined_kinds(chinese=is_chinese), "chunk")
    lent = (CHINESE_LENT if is_chinese else LENT) if for_cues else ()
    found = itemise(analysis, vocabulary, word_lists, classes, kinds, lent)
    if corpus.cascade:
        found = _with_grammar(found, corpus.cascade, analysis, vocabulary)
    lemmas, forms = found.by_word.get("lemma", -1), found.by_word["form"]
    by_word = found.by_word | {"spelling": np.where(lemmas >= 0, lemmas, forms)}
    attributes = {name: np.append(-1, column[1:])[words.at] for name, column in by_word.items()}
    allowed = _allowed_items(corpus, vocabulary)
    items = found.items._replace(
        of_word=found.items.of_word.renumbered(allowed),
        of_position=found.items.of_position.renumbered(allowed),
    )
    attributes = {name: allowed[held] for name, held in (attributes | found.by_position).items()}
    return Evidence(items, attributes, vocabulary)


def first_frames(gold: LayerGold, words: np.ndarray) -> np.ndarray:
    """For each frame of a layer of spans, the first with the same words, markers and anchors. Only
    that one counts, so that boilerplate does not pass for support. `words` are the batch's."""
    frames, (spans, columns) = gold.frames, gold.levels[0]
    marks = columns.gold(spans, frames.edges)[:-1, 0].astype(np.int64)
    if anchors := frames.labels.get("typed anchor"):
        marks += (anchors.column.astype(np.int64) + 1 << 10) * (int(words.max()) + 2)
    return first_copies(frames.edges, (words[frames.source].astype(np.int64) << 10) + marks)


def _shuffle(outer: Spans, spans: Spans) -> tuple[np.ndarray, int]:
    """An order for the `outer` spans, and how many come before those that are held out. These are
    the last of the text, if enough `spans` lie in them to judge by."""
    count = len(outer.start)
    learned = count - count // 10
    if learned == count or np.count_nonzero(spans.start >= outer.start[learned]) < FEWEST_HELD_OUT:
        learned = count
    order = np.append(np.random.default_rng(0).permutation(learned), np.arange(learned, count))
    return order, learned


def _allowed_items(corpus: Corpus, vocabulary: Vocabulary) -> np.ndarray:
    """For each item, and last for -1: its number, or -1 if no mined rule may test it."""
    settings = corpus.inputs.settings
    is_allowed = np.ones(len(vocabulary), np.bool_)
    if not settings.names:
        is_allowed &= ~corpus.privacy.private_items(vocabulary)
    if settings.without:
        ingredients = (kind_named(item.kind).ingredient for item in vocabulary.items)
        is_allowed &= [ingredient not in settings.without for ingredient in ingredients]
    return ints(np.append(np.where(is_allowed, np.arange(len(is_allowed)), -1), -1))


def _with_grammar(
    found: Itemised, cascade: Cascade, analysis: Analysis, vocabulary: Vocabulary
) -> Itemised:
    """What the grammar finds is evidence like any other, and an attribute for cues."""
    pairs = list(cascade.evidence(cascade.run(analysis), vocabulary))
    entity = np.full(len(found.items.words), -1)
    words = [n for value, n in vocabulary.of_kind("entity").items() if value.endswith(PARTS[0])]
    for positions, items in pairs:
        is_word = np.isin(items, words)
        entity[positions[is_word]] = items[is_word]
    by_position = found.by_position | {"entity": entity}
    return replace(found, items=found.items.adding(pairs), by_position=by_position)
