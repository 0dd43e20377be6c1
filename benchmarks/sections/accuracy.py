"""F1 against CRFsuite, with the same settings on every corpus."""

from collections.abc import Iterator
from itertools import islice
from statistics import median

from benchmarks.corpora.catalogue import CORPORA
from benchmarks.output import percent, table
from benchmarks.reasons import reason_counts
from benchmarks.run import Outcome, Run
from patternner import Document, RuleBook
from patternner.document import outermost
from patternner.text.analysis import Analyser

NESTED = "litbank-en"
LONG, FEWEST_LONG = 8, 20
EXPLAINED = 500
PEERS = ("CRFsuite", "CRFsuite with classes")


def report(run: Run) -> Iterator[str]:
    yield "## Accuracy"
    yield (
        "F1. CRFsuite has patternner's tokens, lemmas and predicted tags, and in the second of its "
        "columns the word classes of `--preset cues` too. It finds no nested entities. *Rules* are "
        "those of the outermost level. *Reasons* is the median number of rules that speak for an "
        f"entity, over the first {EXPLAINED} found. Nothing was tuned on ajmc-en. The test for "
        "unannotated stretches was made with the training file of newseye-de in view."
    )
    rows = []
    for corpus in CORPORA:
        book, outcome = run.mined(corpus)
        rules = sum(rule.level == 1 for rule in book.rules)
        reasons = median(islice(reason_counts(RuleBook(book), outcome.gold), EXPLAINED))
        rows.append([corpus, *_scores(run, corpus), f"{rules:,}", f"{reasons:g}"])
        if corpus == NESTED:
            rows.append([f"{corpus}, all entities", *_scores(run, corpus, nested=True), "", ""])
    yield table(("Corpus", "Default", "`--preset cues`", *PEERS, "Rules", "Reasons"), rows)
    yield f"F1 on entities of over {LONG} tokens, in the corpora that have {FEWEST_LONG} to score."
    yield table(("Corpus", "Entities", "Default", "`--preset cues`", *PEERS), _long_rows(run))


def _outcomes(run: Run, corpus: str) -> list[Outcome | None]:
    books = run.mined(corpus), run.mined(corpus, preset="cues")
    systems = *books, run.crf(corpus), run.crf_with_classes(corpus)
    return [system and system.outcome for system in systems]


def _scores(run: Run, corpus: str, *, nested: bool = False) -> list[str]:
    return [percent(each.f1(nested=nested)) if each else "–" for each in _outcomes(run, corpus)]


def _long_rows(run: Run) -> Iterator[list[str]]:
    for corpus in CORPORA:
        analyser = Analyser(CORPORA[corpus].language)
        gold = _only_long(run.documents(corpus)[1], analyser)
        if (count := sum(len(document.entities) for document in gold)) >= FEWEST_LONG:
            scores = (
                percent(Outcome(gold, _only_long(each.predicted, analyser)).f1()) if each else "–"
                for each in _outcomes(run, corpus)
            )
            yield [corpus, f"{count:,}", *scores]


def _only_long(documents: list[Document], analyser: Analyser) -> list[Document]:
    entities = [outermost(document.entities) for document in documents]
    start, end = analyser.splitter.split(documents).locate(entities)
    is_long = iter((end - start > LONG).tolist())
    return [
        document.with_entities([entity for entity in outer if next(is_long)])
        for document, outer in zip(documents, entities, strict=True)
    ]
