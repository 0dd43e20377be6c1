"""The books that ship, on test sets that they were not made from."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.output import percent, table
from benchmarks.run import Run
from benchmarks.sections.casing import cased
from patternner import Document, compare, load, read
from patternner.document import outermost
from patternner.scoring import Report, pair_documents

CORE = ("pers", "loc", "org")
CASES = (str.upper, str.lower)
UNIVERSAL_NER = (("en", "ewt"), ("pt", "bosque"), ("zh", "gsdsimp"))


def report(run: Run) -> Iterator[str]:
    yield "## The books that ship"
    if run.split != "test":
        yield "This section has only test sets, so it runs only with `--split test`."
        return
    gold, casen = fenec(run.data)
    yield (
        "FENEC, outermost entities. The slot error rate (SER) is on its eight coarse types, and F1 "
        "on persons, places and organisations. CasEN's output is as FENEC's authors published it."
    )
    yield fenec_table(gold, {"patternner": load("fr").predict(gold), "CasEN": casen})
    yield "Universal NER test files: persons, places and organisations."
    rows = (_universal_row(run.data, *corpus) for corpus in UNIVERSAL_NER)
    yield table(("Corpus", "Precision", "Recall", "F1"), rows)
    yield "F1 on copies of those files in one case."
    rows = (_cased_row(run.data, *corpus) for corpus in UNIVERSAL_NER if corpus[0] != "zh")
    french = (_french_f1([cased(each, case) for each in gold]) for case in CASES)
    yield table(("Corpus", "Capitals", "Lower case"), [*rows, ["FENEC", *map(percent, french)]])


def fenec(data: Path) -> tuple[list[Document], list[Document]]:
    """The gold documents and CasEN's, with coarse types."""
    sides = (list(read([data / "entities/fenec-fr" / side])) for side in ("gold", "casen"))
    gold, casen = pair_documents(*sides)
    return list(map(_coarse, gold)), list(map(_coarse, casen))


def fenec_table(gold: list[Document], systems: dict[str, list[Document]]) -> str:
    gold, systems = _outermost(gold), {name: _outermost(own) for name, own in systems.items()}

    def row(name: str, part: slice) -> list[str]:
        own = [found[part] for found in systems.values()]
        rates = (compare(gold[part], found).slot_errors.rate for found in own)
        scores = (compare(_core(gold[part]), _core(found)).overall.f1 for found in own)
        return [name, *map(percent, (*rates, *scores))]

    header = ["Document", *(f"{measure}, {name}" for measure in ("SER", "F1") for name in systems)]
    rows = [row(document.id, slice(i, i + 1)) for i, document in enumerate(gold)]
    return table(header, [*rows, row("All", slice(None))])


def _french_f1(gold: list[Document]) -> float:
    found = load("fr").predict(gold)
    return compare(_core(_outermost(gold)), _core(_outermost(found))).overall.f1


def _universal_row(data: Path, language: str, treebank: str) -> list[str]:
    scores = _universal_report(language, _universal_gold(data, language, treebank)).overall
    figures = scores.precision, scores.recall, scores.f1
    return [f"uner-{language}-{treebank}", *map(percent, figures)]


def _cased_row(data: Path, language: str, treebank: str) -> list[str]:
    gold = _universal_gold(data, language, treebank)
    copies = ([cased(each, case) for each in gold] for case in CASES)
    figures = (_universal_report(language, copy).overall.f1 for copy in copies)
    return [f"uner-{language}-{treebank}", *map(percent, figures)]


def _universal_gold(data: Path, language: str, treebank: str) -> list[Document]:
    folder = data / "entities" / f"uner-{language}-{treebank}"
    return list(map(_coarse, read([folder / f"{language}_{treebank}-ud-test.iob2"])))


def _universal_report(language: str, gold: list[Document]) -> Report:
    """These corpora mark no functions, so a place inside one counts as an outermost entity."""
    return compare(_core(gold), _core(load(language).predict(gold)))


def _coarse(document: Document) -> Document:
    names = {entity.type: entity.type.partition(".")[0].lower() for entity in document.entities}
    return document.renamed({old: "pers" if new == "per" else new for old, new in names.items()})


def _outermost(documents: Sequence[Document]) -> list[Document]:
    return [document.with_entities(outermost(document.entities)) for document in documents]


def _core(documents: Sequence[Document]) -> list[Document]:
    return [d.with_entities(e for e in d.entities if e.type in CORE) for d in documents]
