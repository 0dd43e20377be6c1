"""The kernels that read text, match, score, decode and train."""

# ruff: noqa: F403
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # type checkers read the sources of the compiled module
    from patternner.kernels.common.bits import *
    from patternner.kernels.common.symbols import *
    from patternner.kernels.engine.context import *
    from patternner.kernels.engine.elastic import *
    from patternner.kernels.engine.entities import *
    from patternner.kernels.engine.entries import *
    from patternner.kernels.engine.findings import *
    from patternner.kernels.engine.forward_backward import *
    from patternner.kernels.engine.itemise import *
    from patternner.kernels.engine.items import *
    from patternner.kernels.engine.joint import *
    from patternner.kernels.engine.lattice import *
    from patternner.kernels.engine.levels import *
    from patternner.kernels.engine.lines import *
    from patternner.kernels.engine.list_rows import *
    from patternner.kernels.engine.marginals import *
    from patternner.kernels.engine.markup import *
    from patternner.kernels.engine.match import *
    from patternner.kernels.engine.near import *
    from patternner.kernels.engine.outline import *
    from patternner.kernels.engine.outliner import *
    from patternner.kernels.engine.page import *
    from patternner.kernels.engine.passes import *
    from patternner.kernels.engine.positions import *
    from patternner.kernels.engine.reader import *
    from patternner.kernels.engine.repeats import *
    from patternner.kernels.engine.rows import *
    from patternner.kernels.engine.score import *
    from patternner.kernels.engine.sentences import *
    from patternner.kernels.engine.shares import *
    from patternner.kernels.engine.skipping import *
    from patternner.kernels.engine.spans import *
    from patternner.kernels.engine.spelling import *
    from patternner.kernels.engine.strings import *
    from patternner.kernels.engine.tokens import *
    from patternner.kernels.engine.train import *
    from patternner.kernels.engine.viterbi import *
    from patternner.kernels.engine.word_items import *
else:
    from patternner.kernels._engine import *
