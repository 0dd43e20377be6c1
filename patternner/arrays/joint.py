"""The parts and the terms of the joint search, which `kernels/engine/joint.py` describes."""

from __future__ import annotations

from typing import NamedTuple

from patternner.lazy import np


class Space(NamedTuple):
    """The parts of some sentences, in the order in which they are decided."""

    sentences: np.ndarray
    """The first part of each sentence, then the number of parts."""
    resumes: np.ndarray
    """For each part, the first one that it rules out. It rules out all from there to itself, so
    a segment follows an answer that ends before it starts. A link has its own number."""
    needs: np.ndarray
    """(parts, 2): the segments that a link joins, or NONE."""
    forced: np.ndarray
    """The segments that every answer holds. No other segment overlaps them."""


class Terms(NamedTuple):
    offsets: np.ndarray
    """For each part, the range of the terms whose last part it is."""
    others: np.ndarray
    """(terms, 2): the other parts of each, or NONE."""
    feature: np.ndarray
    value: np.ndarray
    """A term adds its value times its feature's weight."""
