"""The measures of two shared tasks, in which a document is one given pair of entities."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from patternner.document import Document, Relation
from patternner.scoring import MatchCounts, compare


def semeval_macro_f1(gold: Sequence[Document], predicted: Sequence[Document]) -> float:
    """The mean F1 of the relations, without Other. A wrong direction is a wrong answer."""
    answers = [replace(own, relations=_best(own.relations)) for own in predicted]
    scores = compare(gold, answers).relations
    assert scores
    return fmean(own.f1 for own in scores.by_type.values() if own.gold)


def iberlef_exact(gold: Sequence[Document], predicted: Sequence[Document]) -> MatchCounts:
    """Test 1 compares a descriptor's words, not its place, and gives the pair's direction.

    A descriptor that is not in its sentence still counts as one to find.
    """
    found = correct = 0
    for reference, prediction in zip(gold, predicted, strict=True):
        wanted = _words(reference.extra["descriptor"])
        for relation in _best([own for own in prediction.relations if own.descriptor]):
            assert relation.descriptor
            words = _words(prediction.text[slice(*relation.descriptor)])
            found += 1
            correct += len(words) == len(wanted) and set(words) <= set(wanted)
    return MatchCounts(len(gold), found, correct)


def _best(relations: Sequence[Relation]) -> tuple[Relation, ...]:
    """Both tasks take one answer for a pair."""
    return (max(relations, key=lambda own: own.score or 0.0),) if relations else ()


def _words(text: str) -> list[str]:
    """In lower case, without accents, and with no punctuation but brackets."""
    plain = unicodedata.normalize("NFD", text.lower()).replace("(", "( ")
    return re.sub(r"[^a-z0-9() ]", "", plain).split()
