"""The kernels that search for rules."""

# ruff: noqa: F403
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # type checkers read the sources of the compiled module
    from patternner.kernels.mining.cues import *
    from patternner.kernels.mining.frequent_rules import *
    from patternner.kernels.mining.likelihood import *
    from patternner.kernels.mining.occurrences import *
    from patternner.kernels.mining.pair_patterns import *
    from patternner.kernels.mining.rule_forms import *
    from patternner.kernels.mining.rule_search import *
    from patternner.kernels.mining.sites import *
    from patternner.kernels.mining.tables import *
else:
    from patternner.kernels._mining import *
