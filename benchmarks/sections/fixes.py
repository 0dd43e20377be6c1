"""How many mistakes `fix --apply` mends in one step, and what that does to unseen text."""

import random
import time
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from benchmarks.corpora.catalogue import CONLL, CORPORA, WINER
from benchmarks.output import progress, table
from benchmarks.run import Run
from patternner import Document, Repairer, Review, RuleBook, Span, evaluate, mine
from patternner.document import outermost
from patternner.repair.corrections import sentences_around
from patternner.repair.mending import example_failures
from patternner.scoring.slots import overlapping_groups

MISTAKES = 50


def report(run: Run) -> Iterator[str]:
    yield "## Mending mistakes"
    yield (
        f"{MISTAKES} mistakes of the default book on dev, drawn at random and fixed one after "
        "another. Each step is `fix --apply` with the mistake's sentence as plain text with its "
        "gold tags, and with train and dev as the corpus. A mistake is mended if it is then gone "
        "from its document, and the sentence by itself is right too. Times are for proposing the "
        "repairs of one mistake as the review page does, in processor time."
    )
    columns = {name: _measure(run, name) for name in (CONLL, WINER)}
    rows = next(iter(columns.values()))
    yield table(
        ["", *columns], ([row, *(cells[row] for cells in columns.values())] for row in rows)
    )


def _measure(run: Run, name: str) -> dict[str, str]:
    train, dev = CORPORA[name].split(run.data, "dev")
    scored, folder = run.documents(name)[1], run.scratch / f"fixed-{name}"
    RuleBook(run.mined(name).book).save(folder)
    review = Review(folder)
    before = evaluate(scored, review.book).overall.f1
    queue = _mistakes(review.book, dev)
    random.Random(0).shuffle(queue)
    tried, mended, repairs, seconds = list[tuple[Document, Span]](), 0, 0, list[float]()
    for document, span in queue:
        if len(tried) == round(MISTAKES * run.scale):
            break
        if not _is_wrong(review.book, document, span):  # an earlier repair has mended it
            continue
        progress(f"Fixing mistake {len(tried) + 1} of {name}")
        tried.append((document, span))
        repairer = Repairer(review.book, [*train, *dev]).prepare()
        tagged = document.with_entities(outermost(document.entities))
        start = time.process_time()
        repairer.propose(repairer.correction(tagged, within=span))
        seconds.append(time.process_time() - start)
        sentence = tagged.excerpt(*sentences_around(tagged, span, review.book))
        mending = review.fix(Document(sentence.text, sentence.entities), repairer)
        if not (mending.left or _is_wrong(review.book, document, span)):
            mended, repairs = mended + 1, repairs + len(mending.repairs)
        else:
            progress(f"  not mended: {document.words(span)} {[p.remark for p in mending.left]}")
    again = mine(train, language=CORPORA[name].language, earlier=review.book)
    examples = len(again.contents.examples)
    tokens = np.count_nonzero(review.book.annotator.analyser.analyse([*train, *dev]).words.at)
    return {
        "Mended in one step": f"{mended} of {len(tried)}",
        "Repairs stored for their sentences": str(repairs),
        "Still right after the last step": str(sum(not _is_wrong(review.book, *m) for m in tried)),
        "F1 before": f"{100 * before:.2f}",
        "F1 after": f"{100 * evaluate(scored, review.book).overall.f1:.2f}",
        "F1 after mining again": f"{100 * evaluate(scored, again).overall.f1:.2f}",
        "Examples that hold then": f"{examples - len(list(example_failures(again)))} of {examples}",
        "Tokens of the corpus": f"{tokens:,}",
        "Proposals, median": f"{median(seconds):.2f} s",
        "Proposals, slowest": f"{max(seconds):.2f} s",
    }


def _mistakes(book: RuleBook, gold: Sequence[Document]) -> list[tuple[Document, Span]]:
    mistakes = []
    for document, found in zip(gold, book.predict(gold), strict=True):
        ours, theirs = ({e[:3] for e in outermost(side.entities)} for side in (document, found))
        for missing, wrong in overlapping_groups(ours - theirs, theirs - ours):
            starts, ends, _ = zip(*missing, *wrong, strict=True)
            mistakes.append((document, Span(min(starts), max(ends))))
    return mistakes


def _is_wrong(book: RuleBook, document: Document, span: Span) -> bool:
    others = (other for _, other in _mistakes(book, [document]))
    return any(other.start < span.end and span.start < other.end for other in others)
