"""The published method's search and filter, without the weighing that follows them.

python -m benchmarks.search CORPUS LANGUAGE SUPPORT CONFIDENCE LENGTH
"""

import json
import sys
import time
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from patternner import Document, read
from patternner.layers.entities.layer import Entities
from patternner.layers.gold import AnnotatedBatch
from patternner.learn.paper.method import item_hierarchy
from patternner.learn.paper.search import Ladder, frequent_rules
from patternner.learn.thresholds import Thresholds
from patternner.text.analysis import Analyser


def paper_ladder(documents: Sequence[Document], language: str) -> Ladder:
    analysis = Analyser(language).analyse(documents, around_entities=True)
    (outermost,) = Entities().gold(AnnotatedBatch(documents, analysis.batch)).levels
    return item_hierarchy(analysis, *outermost, np.zeros(len(analysis.words), np.bool_)).ladder


def main() -> None:
    corpus, language, support, confidence, length = sys.argv[1:]
    ladder = paper_ladder(list(read([corpus], language=language)), language)
    thresholds = Thresholds(int(support), Fraction(confidence), int(length))
    start = time.perf_counter()
    kept, found = frequent_rules(ladder, thresholds, informative=True)
    seconds = time.perf_counter() - start
    print(json.dumps({"found": found, "informative": len(kept.support), "seconds": seconds}))


if __name__ == "__main__":
    main()
