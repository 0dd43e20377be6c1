"""Labels for raw text, from seeds, from annotated sentences and from a book's findings.

1. Candidates are phrases of the kinds that the answers are of, and whatever a book finds.
2. A classifier gives each distinct name a type, from all its mentions at once.
3. A book, if there is one, judges each mention, and the two are averaged.
4. Of likely mentions that overlap, the longest stays. Annotated sentences stay as they are.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans, covered, overlapping, painted, same_extent
from patternner.document import Document, outermost
from patternner.errors import PatternnerError
from patternner.kernels.engine import leftmost_longest
from patternner.layers.gold import number_types
from patternner.learn.raw.answers import annotation, located, seed_mentions
from patternner.learn.raw.candidates import CandidateNames
from patternner.learn.raw.classifier import classify
from patternner.learn.raw.phrases import (
    capitalised_phrases,
    heads_come_last,
    noun_phrases,
    numeric_phrases,
    spans_of,
)
from patternner.learn.raw.seeds import NOT_AN_ENTITY
from patternner.learn.raw.short_forms import definitions
from patternner.learn.raw.text import RawText
from patternner.learn.raw.weak_labels import spread

# Chosen on training and dev splits.
KIND_SHARE = 0.1
"""Phrases of a kind are candidates if over this share of some type's examples are of it."""
TRUST = (0, 100, 400, 1_000, 5_000), (0.1, 0.35, 0.45, 0.6, 0.8)
"""By the number of annotated entities, how much a book's judgement counts."""
BOOK_VOTES = 30
"""How many answers a book's findings are worth, for a type that has none."""


class Labelling:
    """Types are numbered from 1 as states, and state 0 is "not an entity"."""

    def __init__(
        self,
        text: RawText,
        raw_count: int,
        seeds: Mapping[str, str],
        findings: Sequence[Document] = (),
    ) -> None:
        """The text's first `raw_count` documents are raw, and the rest annotated. `findings` are
        the raw ones as a book annotates them."""
        self.text, self.raw_count = text, raw_count
        found = [outermost(document.entities) for document in findings]
        marked = (e.type for document in (*text.documents, *findings) for e in document.entities)
        states = number_types({*seeds.values(), *marked} - {NOT_AN_ENTITY})
        self.types = list(states)
        seeded, self.seeds_met = seed_mentions(
            text, {n: states.get(t, 0) for n, t in seeds.items()}
        )
        self._gold, self.is_annotated = annotation(text, raw_count, states)
        by_book = located(text, found + [[]] * (len(text.documents) - len(found)), states)
        scores = np.array([entity.score or 1.0 for some in found for entity in some])
        examples = Spans.joined([seeded.take(seeded.state > 0), self._gold])
        examples = examples if len(examples.start) else by_book
        if not len(examples.start):
            raise PatternnerError(
                "none of the seeds that have a type occurs in the text. Give a few names of each "
                "type as the text spells them, each with a tab and its type."
            )
        phrases, long, has_nouns = _phrases(text, examples)
        short = Spans(long.end + 1, long.end + 2, long.state)
        phrases = Spans.joined([phrases, long, short, seeded])
        is_kept = self._credible(by_book, scores, phrases)
        by_book, scores = by_book.take(is_kept), scores[is_kept]
        self.names = names = CandidateNames(text, Spans.joined([phrases, by_book, self._gold]))
        # A seed that is annotated with another type as well is judged like any other name.
        pairs = [
            (names.of(spans) * (len(states) + 1) + spans.state) for spans in (seeded, self._gold)
        ]
        disputed = names.of(self._gold)[~np.isin(pairs[1], pairs[0])]
        self.is_seed = np.isin(np.arange(len(names)), np.setdiff1d(names.of(seeded), disputed))
        answers = self._answers(seeded)
        self.is_answered = answers.sum(axis=1) > 0
        of_book = self._judgements(by_book, scores)
        votes = self._votes(of_book, answers) * bool(findings)
        by_name = classify(names, answers, (names.of(long), names.of(short)), has_nouns, votes)
        self.shares = by_name[names.mentions.state]
        """For each mention, the probability of each state."""
        if findings:
            annotated = sum(len(document.entities) for document in text.documents)
            trust = np.interp(annotated, *TRUST) if annotated else 0.5
            self.shares += (
                trust * (of_book - self.shares) * ~self.is_seed[names.mentions.state, None]
            )

    def spans(self) -> Spans:
        """The entities of the whole text."""
        shares = self.shares
        found = self.names.mentions._replace(state=ints(shares[:, 1:].argmax(axis=1) + 1))
        found = found.take((shares[:, 0] < 0.5) & ~self._in_annotation(found))
        found = found.take(leftmost_longest(found.start, found.end, found.state))
        return Spans.joined([found, self._gold])

    def documents(self) -> list[Document]:
        """The raw documents with their labels."""
        found = self.text.entities(self.spans(), self.types)
        return list(map(Document.with_entities, self.text.documents[: self.raw_count], found))

    def doubts(self) -> np.ndarray:
        """For each mention, the chance that its label is wrong."""
        return (1 - self.shares.max(axis=1)) * ~self._in_annotation(self.names.mentions)

    def _in_annotation(self, spans: Spans) -> np.ndarray:
        return self.is_annotated[self.text.sentence[spans.start]]

    def _credible(self, by_book: Spans, scores: np.ndarray, phrases: Spans) -> np.ndarray:
        """Which of a book's findings are candidates. To redraw a phrase, it must be surer than the
        phrases have proved to be on the annotated sentences."""
        recall = same_extent(self._gold, phrases).sum() / (len(self._gold.start) + 1)
        is_taken = covered(phrases.start, phrases.end, self.text.size)
        redraws = overlapping(by_book.start, by_book.end, is_taken)
        return same_extent(by_book, phrases) | (scores > np.where(redraws, recall, 0.5))

    def _judgements(self, by_book: Spans, scores: np.ndarray) -> np.ndarray:
        """For each mention, a book's probability of each state."""
        shares = np.zeros((len(self.names.mentions.start), len(self.types) + 1))
        shares[:, 0], rows = 1, self.names.numbers(by_book)
        shares[rows] = (1 - scores[:, None]) / len(self.types)
        shares[rows, by_book.state] = scores
        return shares

    def _votes(self, of_book: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """Weak labels from a book, for the states that no answer has."""
        totals = np.zeros_like(answers)
        np.add.at(totals, self.names.mentions.state, of_book)
        votes, best = np.zeros_like(answers), totals.argmax(axis=1)
        for state in np.flatnonzero(~answers.any(axis=0)):
            votes[:, state] = spread(best == state, BOOK_VOTES)
        return votes

    def _answers(self, seeded: Spans) -> np.ndarray:
        """For each name, the share of each state among the answers about it. In an annotated
        sentence a candidate that is not tagged is no entity, unless it is part of one."""
        names, gold, mentions = self.names, self._gold, self.names.mentions
        ends = painted(gold._replace(state=gold.end), self.text.size, 0)
        is_refused = self._in_annotation(mentions) & (ends[mentions.start] < mentions.end)
        is_refused &= ~same_extent(mentions, gold)
        tagged = Spans.joined([gold, mentions.take(is_refused).typed(0)])
        answers = np.zeros((len(names), len(self.types) + 1))
        np.add.at(answers, (names.of(tagged), tagged.state), 1)
        answers[self.is_seed] = 0
        # A seed outweighs one annotated mention, which counts in the raw text as well.
        answers[names.of(seeded), seeded.state] += 2.01
        return answers / answers.sum(axis=1, keepdims=True).clip(1)


def _phrases(text: RawText, examples: Spans) -> tuple[Spans, Spans, bool]:
    """The phrases of the kinds that some examples are of, the long forms among them, and whether
    they include noun phrases."""
    start, end, state = examples
    ends = np.stack([text.at[start], text.at[end - 1]])
    distinct = np.unique(np.vstack([ends, state]), axis=1, return_index=True)[1]

    def some_type_has(is_kind: np.ndarray) -> bool:
        counts = np.bincount(state[distinct])
        return bool((np.bincount(state[distinct], is_kind[distinct]) > KIND_SHARE * counts).any())

    is_numeric = np.array([word[:1].isdigit() for word in text.words])[ends].any(axis=0)
    head = end - 1 if heads_come_last(text) else start
    has_capital = text.is_capital[head] | [text.written[at].isupper() for at in head.tolist()]
    has_nouns = some_type_has(~has_capital & ~is_numeric)
    long = spans_of(definitions(text))
    parts = [capitalised_phrases(text, examples)]
    if has_nouns:
        parts.append(noun_phrases(text))
    if some_type_has(is_numeric & ~has_capital):
        parts.append(numeric_phrases(text))
    return Spans.joined(parts), long.take(text.is_capital[long.start] | has_nouns), has_nouns
