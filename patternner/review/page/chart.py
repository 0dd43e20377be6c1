"""Where the points of the curve of F1 go in its picture."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from patternner.review.page.scorer import Point


class Dot(NamedTuple):
    across: float
    """From 0 to 1, on a logarithmic scale that ends at the whole book."""
    point: Point


def dots(curve: Sequence[Point], lines: int) -> list[Dot]:
    fewest = curve[0].lines + 1 if curve else 1
    width = log((lines + 1) / fewest) or 1
    return [Dot(log((point.lines + 1) / fewest) / width, point) for point in curve]
