"""CRFsuite for events: one pass for a sentence's triggers, then one for each trigger's arguments.

A document is one sentence. Words have the features that the peer has for entities.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import pycrfsuite

from benchmarks import crf, crf_analysed
from patternner import compare
from patternner.arrays.ragged import ints
from patternner.document import Argument, Document, Entity, Event, Span, Tokens
from patternner.formats.columns.tags import parse_tag, spans
from patternner.formats.columns.tokenised import TokenisedDocument
from patternner.text.analysis import Analyser

THRESHOLDS = (None, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1)
# Hyphens part words, because a trigger is often half of one: "drug-induced".
_TOKEN = re.compile(r"\w+|\S")
_PAUSES = {mark.encode() for mark in ",;:.，；：。"}
_BOTH = "&"  # joins the types of a trigger that has several into one label
_TRIGGERS, _ARGUMENTS = "triggers.crfsuite", "arguments.crfsuite"

Features = list[list[bytes]]
Found = tuple[int, int, str]
"""A first token, a last token and a type."""


class Variant(NamedTuple):
    """A token is labelled if it is this likely to have a label. None is the likeliest sequence."""

    trigger_threshold: float | None = None
    argument_threshold: float | None = None
    at_least_one: bool = False
    """Whether a sentence with no trigger gets its likeliest token as one."""

    def __str__(self) -> str:
        stages = {"triggers": self.trigger_threshold, "arguments": self.argument_threshold}
        parts = [f"{stage} from {bound}" for stage, bound in stages.items() if bound]
        return ", ".join(parts + ["at least one trigger"] * self.at_least_one) or "no change"


_PLAIN = Variant()


class _Sentence(NamedTuple):
    document: Document
    tokens: Tokens
    words: Sequence[crf.Word]

    def tokenised(self, marks: Iterable[Entity]) -> TokenisedDocument:
        marked = Document(self.document.text, tuple(marks), tokens=self.tokens)
        return TokenisedDocument(marked, lambda *_: None)

    def span(self, first: int, last: int) -> Span:
        return Span(int(self.tokens.starts[first]), int(self.tokens.ends[last]))


def train(documents: Sequence[Document], analyser: Analyser, folder: Path) -> None:
    triggers, arguments = (pycrfsuite.Trainer("lbfgs", crf.PARAMETERS, False) for _ in range(2))
    for sentence in _sentences(documents, analyser):
        roles = defaultdict[Entity, list[Entity]](list)
        for event in sentence.document.events:
            own = (Entity(a.start, a.end, a.role) for a in event.arguments)
            roles[Entity(*event.trigger, event.type)] += own
        types = defaultdict[Span, list[str]](list)
        for start, end, name, *_ in sorted(roles):
            types[Span(start, end)].append(name)
        joined = (Entity(*span, _BOTH.join(names)) for span, names in types.items())
        features, marked = crf.sentence_features(sentence.words), sentence.tokenised(joined)
        triggers.append(features, marked.iob2())
        for trigger, marks in roles.items():
            if covered := marked.covering(trigger):
                found = covered[0], covered[-1], trigger.type
                tags = sentence.tokenised(marks).iob2()
                arguments.append(_around(found, sentence.words, features), tags)
    triggers.train(str(folder / _TRIGGERS))
    arguments.train(str(folder / _ARGUMENTS))


class Peer:
    """The models that `train` left in a folder."""

    def __init__(self, analyser: Analyser, folder: Path) -> None:
        self._analyser = analyser
        self._triggers = crf.open_model(folder / _TRIGGERS)
        self._arguments = crf.open_model(folder / _ARGUMENTS)

    def predict(self, documents: Sequence[Document], variant: Variant = _PLAIN) -> list[Document]:
        return [
            replace(sentence.document, events=tuple(self._events(sentence, variant)))
            for sentence in _sentences(documents, self._analyser)
        ]

    def best_variant(self, dev: Sequence[Document]) -> Variant:
        """The best for typed triggers, and with those the best for arguments."""

        def f1(variant: Variant, measure: str) -> float:
            return compare(dev, self.predict(dev, variant)).headlines[measure].f1

        variants = (Variant(bound, None, one) for one in (False, True) for bound in THRESHOLDS)
        best = max(variants, key=lambda variant: f1(variant, "typed triggers"))
        variants = (best._replace(argument_threshold=bound) for bound in THRESHOLDS)
        return max(variants, key=lambda variant: f1(variant, "arguments"))

    def _events(self, sentence: _Sentence, variant: Variant) -> Iterator[Event]:
        features = crf.sentence_features(sentence.words)
        joined = _find(self._triggers, features, variant.trigger_threshold, variant.at_least_one)
        for trigger in [(*ends, name) for *ends, names in joined for name in names.split(_BOTH)]:
            around = _around(trigger, sentence.words, features)
            found = _find(self._arguments, around, variant.argument_threshold)
            roles = (Argument(role, *sentence.span(first, last)) for first, last, role in found)
            yield Event(trigger[2], sentence.span(*trigger[:2]), tuple(roles))


def _sentences(documents: Sequence[Document], analyser: Analyser) -> Iterator[_Sentence]:
    analysis = analyser.analyse([replace(own, tokens=_tokens(own.text)) for own in documents])
    words, batch = crf_analysed.described_words(analysis, None), analysis.batch
    for document, tokens, own in zip(
        documents, batch.tokens(), crf_analysed.sentences(batch), strict=True
    ):
        yield _Sentence(document, tokens, words[own])


def _tokens(text: str) -> Tokens:
    """For Chinese the analyser keeps only the sentence, and splits it into characters."""
    starts, ends = zip(*(token.span() for token in _TOKEN.finditer(text)), strict=True)
    return Tokens(ints(starts), ints(ends), ints([0]))


def _around(trigger: Found, words: Sequence[crf.Word], features: Features) -> Features:
    """Each token's features, with the trigger and where the token lies from it."""
    first, last, name = trigger
    kind, lower = name.encode(), b" ".join(word.lower for word in words[first : last + 1])
    clauses = [0, *accumulate(word.lower in _PAUSES for word in words)]
    rows = []
    for i, (word, own) in enumerate(zip(words, features, strict=True)):
        side = b"before" if i < first else b"after" if i > last else b"in"
        place = b"%b %d" % (side, max(first - i, i - last, 0).bit_length())
        clause = b"%b %d" % (side, min(abs(clauses[i] - clauses[first]), 3))
        rows.append(
            [
                *own,
                b"place=" + place,
                b"clause=" + clause,
                b"type=%b %b" % (kind, side),
                b"type,place=%b %b" % (kind, place),
                b"type,word=%b %b" % (kind, word.lower),
                b"trigger=%b %b" % (lower, side),
                b"side,word=%b %b" % (side, word.lower),
            ]
        )
    return rows


def _find(
    tagger: pycrfsuite.Tagger, features: Features, threshold: float | None, forced: bool = False
) -> list[Found]:
    tagger.set(features)
    tags = tagger.tag() if threshold is None else ["O"] * len(features)
    if threshold is not None or (forced and set(tags) == {"O"}):
        chances = [1 - tagger.marginal("O", i) for i in range(len(tags))]
        bound = min(threshold or 1.0, max(chances) if forced else 1.0)
        labels = [label for label in tagger.labels() if label != "O"]
        for i in (i for i, chance in enumerate(chances) if chance >= bound):
            tags[i] = max((tagger.marginal(label, i), label) for label in labels)[1]
    return list(spans(((i, parse_tag(tag)) for i, tag in enumerate(tags) if tag != "O"), set()))
