"""Precision and recall of the ids that a book learns from its corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import Document, RuleBook, mine, read

FOLDS = 5
HEADER = ("Corpus", "Entities", "Ids", "Seen", "Precision", "Recall", "Lookup's P", "Lookup's R")
Trial = tuple[Sequence[Document], RuleBook, Sequence[Document]]
"""A corpus, the book mined from it, and the held-out documents."""


def report(run: Run) -> Iterator[str]:
    yield "## Linking"
    yield (
        "An id is right if the gold has it on the same words. One on a mention that the gold "
        "leaves unlinked is wrong. `Seen` is the share of the gold's ids that the corpus has, "
        "which bounds recall. The lookup gives each spelling its commonest id. tei-zola-fr is one "
        f"chapter, cut into {FOLDS} parts that are held out in turn, and only its places have ids."
    )
    train, gold = run.documents("ajmc-en")
    ajmc = [(train, RuleBook(run.mined("ajmc-en").book), gold)]
    rows = [*_rows("tei-zola-fr", list(_zola(run))), *_rows("ajmc-en", ajmc)]
    yield table(HEADER, rows)


def _zola(run: Run) -> Iterator[Trial]:
    [chapter] = read(sorted((run.data / "entities" / "tei-zola-fr").glob("*.xml")))
    text = chapter.text
    cuts = [text.index(". ", len(text) * number // FOLDS) + 2 for number in range(1, FOLDS)]
    parts = [chapter.excerpt(start, end) for start, end in pairwise([0, *cuts, len(text)])]
    for number, part in enumerate(parts):
        progress(f"Mining tei-zola-fr without part {number + 1}")
        train = parts[:number] + parts[number + 1 :]
        yield train, mine(train, language="fr"), [part]


def _rows(corpus: str, trials: Sequence[Trial]) -> Iterator[list[str]]:
    for entities in ("the gold's", "as found"):
        linked, looked_up, seen = Counter[str](), Counter[str](), 0
        for train, book, gold in trials:
            found = book.predict(gold) if entities == "as found" else _linked(gold, book)
            linked += _counts(gold, found)
            looked_up += _counts(gold, _looked_up(found, train))
            known = {entity.ref for document in train for entity in document.entities}
            seen += sum(e.ref in known for document in gold for e in document.entities if e.ref)
        shares = seen / linked["gold"], *_scores(linked), *_scores(looked_up)
        yield [corpus, entities, f"{linked['gold']:,}", *map(percent, shares)]


def _linked(gold: Sequence[Document], book: RuleBook) -> list[Document]:
    """The gold's entities, as if the book had found just those."""
    step = book.annotator.names
    assert step
    return [
        step.extend(document.unannotated(), (e._replace(ref=None) for e in document.entities))
        for document in gold
    ]


def _looked_up(documents: Sequence[Document], train: Sequence[Document]) -> list[Document]:
    ids = defaultdict[tuple[str, str], Counter[str]](Counter)
    for document in train:
        for entity in document.entities:
            if entity.ref:
                ids[document.words(entity), entity.type][entity.ref] += 1
    commonest = {name: counts.most_common(1)[0][0] for name, counts in ids.items()}
    return [
        document.with_entities(
            entity._replace(ref=commonest.get((document.words(entity), entity.type)))
            for entity in document.entities
        )
        for document in documents
    ]


def _counts(gold: Sequence[Document], found: Sequence[Document]) -> Counter[str]:
    wanted, given = (
        {(n, *e[:2], e.ref) for n, document in enumerate(side) for e in document.entities if e.ref}
        for side in (gold, found)
    )
    return Counter(gold=len(wanted), given=len(given), right=len(wanted & given))


def _scores(counts: Counter[str]) -> tuple[float, float]:
    return counts["right"] / max(counts["given"], 1), counts["right"] / counts["gold"]
