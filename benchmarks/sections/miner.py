"""The miner's speed against mlxtend, and its memory at low thresholds."""

import json
from collections.abc import Iterator
from math import inf

from benchmarks.corpora.catalogue import CORPORA, WINER, WINER_SAMPLE
from benchmarks.output import mebibytes, progress, table
from benchmarks.run import Run
from benchmarks.search import paper_ladder
from benchmarks.timing import REPEATS, time_call, time_module
from benchmarks.windows import Itemsets, has_marker, windows
from patternner import Settings
from patternner.learn.paper.search import frequent_rules
from patternner.learn.thresholds import Thresholds

USUAL = Settings(preset="paper")
DEMANDING = Settings(preset="paper", support=3, confidence=0.3, max_length=6)


def report(run: Run) -> Iterator[str]:
    yield "## The miner"
    yield from _against_mlxtend(run)
    yield from _at_low_thresholds(run)


def in_words(corpus: str, settings: Settings) -> str:
    return (
        f"{corpus} at support {settings.support}, confidence {settings.confidence} "
        f"and {settings.length} tokens"
    )


def _against_mlxtend(run: Run) -> Iterator[str]:
    ladder = paper_ladder(run.documents(WINER_SAMPLE)[0], CORPORA[WINER_SAMPLE].language)
    thresholds = Thresholds.of(USUAL)
    rules, count = frequent_rules(ladder, thresholds, informative=False)
    ours = time_call(lambda: frequent_rules(ladder, thresholds, informative=True))
    rows = [["patternner, search and filter", f"{count:,} rules", "", f"{ours:.3f}", ""]]
    every = windows(ladder, USUAL.length)
    for name, chosen in (("all windows", every), ("marked windows", [*filter(has_marker, every)])):
        progress(f"Timing fpgrowth over {name}")
        theirs = inf
        for sparse in (False, True):
            itemsets = Itemsets(chosen, USUAL.support, sparse=sparse)
            theirs = min(theirs, time_call(itemsets.search))
        rows.append(
            [
                f"mlxtend `fpgrowth`, {name}",
                f"{len(itemsets):,} itemsets",
                f"{itemsets.agreeing(rules):,} of {count:,}",
                f"{theirs:.3f}",
                f"{theirs / ours:.0f}",
            ]
        )
    yield (
        f"{in_words(WINER_SAMPLE, USUAL)}; medians of {REPEATS} runs. Only the call to `fpgrowth` "
        "is timed, on a table cleared of rare items, dense or sparse as is faster. It cannot be "
        "kept from also finding sets with holes. Windows with a marker are enough for supports, "
        "but confidences need them all."
    )
    yield table(["Miner", "Found", "Supports that agree", "Seconds", "Times slower"], rows)


def _at_low_thresholds(run: Run) -> Iterator[str]:
    corpus = CORPORA[WINER]
    usage = time_module(
        "benchmarks.search",
        *(corpus.train_path(run.data), corpus.language),
        *(DEMANDING.support, DEMANDING.confidence, DEMANDING.length),
        repeats=1,
    )
    search = json.loads(usage.output)
    yield (
        f"All of {in_words(WINER, DEMANDING)}; one run, in a process that also reads and analyses "
        "the corpus."
    )
    cells = {
        "Rules": f"{search['found']:,}",
        "Informative": f"{search['informative']:,}",
        "Search and filter": f"{search['seconds']:.1f} s",
        "Whole process": f"{usage.seconds:.1f} s",
        "Peak memory": mebibytes(usage.peak_bytes),
    }
    yield table(list(cells), [list(cells.values())])
