"""How often the taggers that ship are right, and what a language pack adds to a book."""

from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.output import percent, progress, table
from benchmarks.run import Outcome, Run
from patternner import build_pack, mine
from patternner.packs.tagger import accuracy
from patternner.packs.treebanks import read_treebanks
from patternner.text.analysis import Analyser

TREEBANKS = ("en-ewt", "fr-gsd", "pt-bosque", "de-gsd", "es-gsd", "nl-lassysmall")
DANISH = "uner-da-ddt"


def report(run: Run) -> Iterator[str]:
    yield "## Language packs"
    yield "Taggers, on gold tokens and always on a test file that they did not learn from."
    yield table(["Treebank", "Tokens", "Accuracy"], _tagger_rows(run))
    yield from _danish(run)


def _tagger_rows(run: Run) -> Iterator[list[str]]:
    for treebank in TREEBANKS:
        sentences = list(read_treebanks((run.data / "treebanks" / treebank).glob("*-test.conllu")))
        analyser = Analyser(treebank[:2])
        assert analyser.tagger is not None
        share = accuracy(analyser.tagger, sentences, analyser.language)
        yield [treebank, f"{sum(map(len, sentences)):,}", percent(share)]


def _danish(run: Run) -> Iterator[str]:
    if not all(map(find_spec, ("babel", "torch", "transformers", "wordfreq"))):
        yield "The Danish pack was not built: it needs the extra `packs`."
        return
    progress("Building a Danish pack")
    pack = build_pack("da", run.scratch / "da")
    train, gold = run.documents(DANISH)
    outcomes = {
        "No pack": run.mined(DANISH).outcome,
        "`--pack`": Outcome(gold, mine(train, pack=pack).predict(gold)),
    }
    yield "F1 with the pack of `patternner pack da`, built with no treebank."
    yield table(["Corpus", *outcomes], [[DANISH, *(percent(o.f1()) for o in outcomes.values())]])
