"""The filter: what `--support`, `--conf`, `--max-length` and `--max-rules` allow."""

from fractions import Fraction
from typing import NamedTuple

from patternner.errors import PatternnerError
from patternner.settings import Settings


class Thresholds(NamedTuple):
    """The bounds that a mined rule must meet. All are inclusive."""

    support: int
    confidence: Fraction
    length: int

    @classmethod
    def of(cls, settings: Settings) -> "Thresholds":
        """The confidence is taken as typed: 3 of 10 meets 0.3."""
        return cls(settings.support, Fraction(str(settings.confidence)), settings.length)

    def admit(self, support: int, occurrences: int) -> bool:
        """Whether a rule that is right in `support` of its `occurrences` may speak for a type."""
        is_confident = (
            support * self.confidence.denominator >= occurrences * self.confidence.numerator
        )
        return support >= self.support and is_confident

    def admit_exception(self, support: int, occurrences: int) -> bool:
        """Whether it may speak against the type: it must be frequent, and mostly wrong."""
        return occurrences >= self.support and 2 * support <= occurrences


def require_room(budget: int, intercepts: int) -> None:
    """Refuse a `--max-rules` that the intercepts alone would use up."""
    if budget <= intercepts:
        raise PatternnerError(
            f"--max-rules {budget} leaves no room for a rule, since the intercepts of these types "
            f"take {intercepts} weights. Raise it."
        )
