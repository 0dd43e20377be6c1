"""What a reviewer waits for, and whether the page's estimate of F1 can be trusted."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from http.client import HTTPConnection
from importlib.metadata import version
from itertools import cycle, islice, pairwise
from json import dumps, loads
from pathlib import Path
from statistics import median
from timeit import repeat
from urllib.parse import urlsplit

import numpy as np
from spacy import blank
from spacy.matcher import Matcher
from spacy.tokens import Doc

from benchmarks.corpora.catalogue import CONLL, WINER
from benchmarks.output import progress, table
from benchmarks.run import Run
from benchmarks.sections.matcher import spacy_sentences
from patternner import Document, Review, RuleBook, evaluate, write
from patternner.review.concordances.search import Concordance
from patternner.review.page.api.rules import LINES
from patternner.review.teaching.estimate import FEWEST_ENTITIES, f1_interval, sentence_counts
from patternner.text.analysis import Analyser
from patternner.text.casing import spellings_in

PROPN = {"POS": "PROPN"}
# Each rule, and the same as spaCy writes it.
RULES = {
    "président <Person> PROPN": [{"LEMMA": "président"}, PROPN],
    '"M." <Person> PROPN PROPN </Person>': [{"ORTH": "M."}, PROPN, PROPN],
    "à <Location> PROPN+ </Location>": [{"LEMMA": "à"}, {**PROPN, "OP": "+"}],
    "('en' | 'depuis') <Date> NUM </Date>": [{"LOWER": {"IN": ["en", "depuis"]}}, {"POS": "NUM"}],
    "<Location> *ville </Location>": [{"TEXT": {"REGEX": "ville$"}}],
    "DET NOUN ADP <Organization> PROPN": [{"POS": "DET"}, {"POS": "NOUN"}, {"POS": "ADP"}, PROPN],
    # Nearly every sentence has a match, so the index saves nothing.
    "<Person> PROPN+ </Person>": [{**PROPN, "OP": "+"}],
}
REPEATS, VERDICTS, DRAWS = 7, 60, 1000


def report(run: Run) -> Iterator[str]:
    folder, corpus = run.scratch / "reviewed", run.scratch / "reviewed.jsonl"
    RuleBook(run.mined(WINER).book).save(folder)
    write(run.documents(WINER)[0], "jsonl", corpus)
    yield "## The review page"
    yield from _concordances(run, Review(folder))
    yield from _waits(folder, corpus)
    yield (
        "The range that the page gives for a book's F1, against its F1 on the whole test split, "
        f"over {DRAWS:,} draws of sentences from that split. A draw counts if it has the "
        f"{FEWEST_ENTITIES} entities that the page asks for."
    )
    yield table(
        ("Corpus", "Sentences", "The range holds the F1", "Its median width"),
        (
            (name, *row)
            for name in (CONLL, WINER)
            for row in coverage(RuleBook(run.mined(name).book), run.documents(name)[1])
        ),
    )


def coverage(book: RuleBook, documents: Sequence[Document]) -> Iterator[tuple[str, str, str]]:
    f1, sentences = evaluate(documents, book).overall.f1, []
    for document in book.annotator.analyser.splitter.with_tokens(documents):
        starts = document.tokens.starts[document.tokens.sentences].tolist()
        sentences += (document.excerpt(*span) for span in pairwise([*starts, len(document.text)]))
    counts, chance = sentence_counts(sentences, book.predict(sentences)), np.random.default_rng(0)
    for size in (10, 25, 100):
        draws = (chance.choice(counts, size, replace=False) for _ in range(DRAWS))
        low, high = np.array([f1_interval(d) for d in draws if d[:, 0].sum() >= FEWEST_ENTITIES]).T
        holds = np.mean((low <= f1) & (f1 <= high))
        yield str(size), f"{holds:.0%}", f"{100 * np.median(high - low):.0f}"


def _concordances(run: Run, review: Review) -> Iterator[str]:
    progress("Timing concordances")
    documents, vocab = run.documents(WINER)[0], blank("fr").vocab
    concordance = Concordance(review.book.contents, documents)
    analysis = Analyser("fr").analyse(documents, around_entities=True)
    analysis = analysis.in_usual_case(spellings_in(review.book.contents.lists))  # as rules see it
    sentences = list(spacy_sentences(vocab, analysis).values())
    yield (
        f"A book of {len(review.book.rules):,} lines, and {np.count_nonzero(analysis.words.at):,} "
        "tokens of WiNER, analysed beforehand for both sides. patternner's time is for parsing the "
        f"rule, finding and judging every match, and looking up {LINES} of them; spaCy's is for "
        f"finding the matches, which are as many. Medians of {REPEATS} runs, in processor time."
    )
    yield table(
        ("Rule", "Matches", "patternner", f"spaCy {version('spacy')}", "Share"),
        (_against_spacy(text, review, concordance, sentences) for text in RULES),
    )


def _against_spacy(
    text: str, review: Review, concordance: Concordance, sentences: list[Doc]
) -> list[str]:
    def ours() -> int:
        (hits,) = concordance.find([review.parse(text)])
        concordance.lines(hits, np.arange(min(LINES, len(hits.gaps))))
        return len(hits.gaps)

    def theirs() -> int:
        matcher, repeats = Matcher(sentences[0].vocab), "+" in text
        matcher.add("rule", [RULES[text]], greedy="LONGEST" if repeats else None)
        return sum(len(matcher(sentence)) for sentence in sentences)

    if (matches := ours()) != theirs():
        raise AssertionError(f"spaCy's Matcher found other matches for {text}")
    own, peer = _processor_time(ours), _processor_time(theirs)
    rule = "`" + text.replace("|", "\\|") + "`"
    return [rule, f"{matches:,}", _ms(own), _ms(peer), f"{own / peer:.3f}"]


def _waits(folder: Path, corpus: Path) -> Iterator[str]:
    progress("Timing the page's answers")
    keys = list(Review(folder).rules)[:VERDICTS]
    command = [sys.executable, "-m", "patternner", "review", "--model", folder, corpus]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            connection = HTTPConnection(urlsplit(server.stdout.readline().strip()).netloc)
            starting = time.perf_counter() - start
            waits: dict[str, list[float]] = {
                "A verdict": [],
                "The next rule": [],
                "A typed rule": [],
            }
            for key, text in zip(keys, islice(cycle(RULES), VERDICTS), strict=True):
                waits["The next rule"].append(_wait(connection, "rule", key=key))
                waits["A typed rule"].append(_wait(connection, "try", text=text))
                waits["A verdict"].append(_wait(connection, "verdict", key=key, kind="reject"))
                _wait(connection, "scores")
                time.sleep(0.4)  # long enough for rescoring to start
        finally:
            server.terminate()
    yield (
        f"The same book and corpus behind `patternner review`, which starts in {starting:.1f} s. "
        f"Time by the clock until the whole answer arrives, over {VERDICTS} rejections, while the "
        "corpus is scored again in the background. A verdict is on disk by then."
    )
    yield table(
        ("Request", "Median", "Slowest"),
        ((name, _ms(median(own)), _ms(max(own))) for name, own in waits.items()),
    )


def _wait(connection: HTTPConnection, path: str, **body: str) -> float:
    start = time.perf_counter()
    connection.request("POST", f"/api/{path}", dumps(body), {"Content-Type": "application/json"})
    if error := loads(connection.getresponse().read()).get("error"):
        raise AssertionError(error)
    return time.perf_counter() - start


def _processor_time(function: Callable[[], object]) -> float:
    return median(repeat(function, timer=time.process_time, number=1, repeat=REPEATS))


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:.1f} ms"
