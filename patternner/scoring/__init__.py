"""Compare predicted entities, relations and events with gold ones."""

from patternner.scoring.confusion import NO_MARKER
from patternner.scoring.matches import MatchCounts
from patternner.scoring.pairing import pair_documents
from patternner.scoring.report import Report, compare
from patternner.scoring.slots import COSTS, Costs, SlotErrors

__all__ = [
    "COSTS",
    "NO_MARKER",
    "Costs",
    "MatchCounts",
    "Report",
    "SlotErrors",
    "compare",
    "pair_documents",
]
