"""The token scores of Fudan University's course on event extraction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import regex

from patternner.document import Document, Entity
from patternner.formats.columns.word_labels import argument_marks, trigger_marks, word_labels
from patternner.scoring.matches import MatchCounts

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_TOKEN = regex.compile(rf"[\w--{_UNSPACED}]+|\S", regex.VERSION1)


@dataclass(frozen=True, slots=True)
class TokenScores:
    """How the two sides agree, token by token, on triggers or on arguments."""

    hits: MatchCounts
    """A hit is a token that both sides label, with whatever types."""
    same_type: int
    total: int
    """All the tokens, with a label or without."""

    @property
    def type_correct(self) -> float:
        """The share of the hits whose type is right."""
        return self.same_type / self.hits.correct if self.same_type else 0.0

    @property
    def accuracy(self) -> float:
        """The share of the tokens that both sides label, or neither."""
        wrong = self.hits.gold + self.hits.predicted - 2 * self.hits.correct
        return 1 - wrong / self.total

    def as_dict(self) -> dict[str, Any]:
        return self.hits.as_dict() | {"type_correct": self.type_correct, "accuracy": self.accuracy}


def score_tokens(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, TokenScores]:
    """Triggers and arguments are two tasks, as in the course."""
    tasks = {"triggers": trigger_marks, "arguments": argument_marks}
    scores = {
        name: _score(gold, predicted, marks)
        for name, marks in tasks.items()
        if any(map(marks, gold))
    }
    return {name: score for name, score in scores.items() if score.total}


def _score(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    marks: Callable[[Document], list[Entity]],
) -> TokenScores:
    wanted = found = hits = same_type = total = 0
    for reference, prediction in zip(gold, predicted, strict=True):
        starts, ends = _tokens(reference)
        ours, theirs = (word_labels(marks(side), starts, ends) for side in (reference, prediction))
        shared = ours.keys() & theirs.keys()
        wanted, found, hits = wanted + len(ours), found + len(theirs), hits + len(shared)
        same_type += sum(ours[token] == theirs[token] for token in shared)
        total += len(starts)
    return TokenScores(MatchCounts(wanted, found, hits), same_type, total)


def _tokens(document: Document) -> tuple[list[int], list[int]]:
    """A text that comes without tokens is split the same way for every system and language."""
    if document.tokens:
        return document.tokens.starts.tolist(), document.tokens.ends.tolist()
    found = list(_TOKEN.finditer(document.text))
    return [token.start() for token in found], [token.end() for token in found]
