"""What the sections on speed share: real and synthetic inputs, a book and the peer's model."""

import json
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks import crf_analysed, crf_fast, synthetic
from benchmarks.corpora.catalogue import CONLL, CONLL_SAMPLE, CORPORA, WINER
from benchmarks.output import progress
from benchmarks.run import Run
from benchmarks.timing import Usage, time_module
from patternner import read
from patternner.text.analysis import Analyser

SOURCES = {"en": CONLL, "fr": WINER}
"""The corpus whose sentences are recombined, for each language."""
SENTENCES_PER_DOCUMENT = 15
REAL_TEXT = {
    "en": ("gum-en", "litbank-en", "multileg-en", "wikigold-en", "ncbi-disease-en", "btc-en"),
    "fr": (WINER, "msner-fr"),
}
TREEBANKS = {"en": "en-ewt/*-train.conllu", "fr": "fr-*/*.conllu"}
"""These corpora, end to end, are the text that does not repeat."""


class Learners(NamedTuple):
    corpus: str
    book: Path
    mining: Usage
    model: Path
    """CRFsuite's."""
    training_seconds: float


@cache
def learners(run: Run) -> Learners:
    """The default book and the peer, learned from CoNLL-2003, or at a small scale its sample."""
    corpus = CONLL if run.scale >= 1 else CONLL_SAMPLE
    book, model = run.scratch / "book", run.scratch / "fast.crfsuite"
    # The sample goes first, so that the dictionary is in the cache before the clock starts.
    time_module("patternner", "mine", "--out", run.scratch / "sample", repeats=1)
    path = CORPORA[corpus].train_path(run.data)
    mining = time_module("patternner", "mine", path, "--lang", "en", "--out", book)
    progress("Timing CRFsuite's training")
    sentences, start = tagged_sentences(run, corpus), time.perf_counter()
    crf_fast.train(sentences, model)
    return Learners(corpus, book, mining, model, time.perf_counter() - start)


@cache
def tagged_sentences(run: Run, corpus: str) -> list[synthetic.Tagged]:
    train, _ = run.documents(corpus)
    batch = Analyser(CORPORA[corpus].language).splitter.split(train, around_entities=True)
    forms = [batch.forms[word] for word in batch.words.tolist()]
    tags = crf_analysed.iob2_tags(train, batch)
    return [(forms[own], tags[own]) for own in crf_analysed.sentences(batch)]


@cache
def sentences(run: Run, language: str, tokens: int) -> list[str]:
    progress(f"Making {tokens:,} tokens of synthetic text")
    corpus = tagged_sentences(run, SOURCES[language])
    return list(map(synthetic.as_written, synthetic.recombined(corpus, tokens)))


def texts(run: Run, language: str, tokens: int) -> list[str]:
    return list(map(synthetic.paragraphs, _by_document(sentences(run, language, tokens))))


@cache
def _real_sentences(run: Run, language: str) -> list[tuple[str, int]]:
    """Each with the blanks that follow it, and with its number of tokens as the peer counts."""
    corpora = (chain(*run.documents(corpus)) for corpus in REAL_TEXT[language])
    treebanks = read(sorted((run.data / "treebanks").glob(TREEBANKS[language])))
    text = "\n\n".join(dict.fromkeys(document.text for document in chain(*corpora, treebanks)))
    starts = [sentence.start() for sentence in crf_fast.SENTENCE.finditer(text)]
    sentences = [text[start:end] for start, end in pairwise([*starts, len(text)])]
    return [(sentence, len(crf_fast.TOKEN.findall(sentence))) for sentence in sentences]


def real_sentences(run: Run, language: str, tokens: int) -> tuple[list[str], int]:
    """The first that have so many tokens, or all that there are; and how many they have."""
    sentences, counts = zip(*_real_sentences(run, language), strict=True)
    totals = list(accumulate(counts))
    last = min(bisect_left(totals, tokens), len(totals) - 1)
    return list(sentences[: last + 1]), totals[last]


def real_file(run: Run, language: str, tokens: int) -> Path:
    path = run.scratch / f"real-{language}-{tokens}.txt"
    path.write_text("".join(real_sentences(run, language, tokens)[0]), "utf-8")
    return path


@cache
def text_file(run: Run, language: str, tokens: int) -> Path:
    """One document."""
    path = run.scratch / f"{language}-{tokens}.txt"
    path.write_text(synthetic.paragraphs(sentences(run, language, tokens)), "utf-8")
    return path


@cache
def jsonl_file(run: Run, language: str, tokens: int) -> Path:
    """The same sentences as many documents."""
    path = run.scratch / f"{language}-{tokens}.jsonl"
    records = ({"id": f"d{i}", "text": text} for i, text in enumerate(texts(run, language, tokens)))
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


@cache
def corpus_file(run: Run, tokens: int) -> Path:
    """English with its entities, in CoNLL columns."""
    path = run.scratch / f"corpus-{tokens}.conll"
    tagged = list(synthetic.recombined_with_tags(tagged_sentences(run, CONLL), tokens))
    with path.open("w", encoding="utf-8") as file:
        for document in _by_document(tagged):
            file.write("-DOCSTART-\tO\n\n")
            for forms, tags in document:
                file.writelines([*map("{}\t{}\n".format, forms, tags), "\n"])
    return path


def seconds_for_each(function: Callable[[str], object], inputs: Sequence[str]) -> float:
    start = time.perf_counter()
    for text in inputs:
        function(text)
    return (time.perf_counter() - start) / len(inputs)


def _by_document(sentences: list) -> Iterator[list]:
    firsts = range(0, len(sentences), SENTENCES_PER_DOCUMENT)
    return (sentences[first : first + SENTENCES_PER_DOCUMENT] for first in firsts)
