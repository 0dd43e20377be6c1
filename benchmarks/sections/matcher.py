"""The matcher against spaCy's, and what a very large word list costs."""

import os
import random
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import pairwise
from statistics import median
from timeit import timeit
from unittest.mock import patch

import numpy as np
from spacy.matcher import Matcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

from benchmarks.corpora.catalogue import WINER, WINER_SAMPLE
from benchmarks.output import progress, table
from benchmarks.run import Run
from benchmarks.timing import time_call
from patternner import RuleBook
from patternner.arrays.automaton import Slots, index, match
from patternner.arrays.ragged import ints
from patternner.files import cache
from patternner.rules.conditions import Conditions
from patternner.rules.graph import GraphBuilder
from patternner.rules.rule import Both, Pattern
from patternner.text.analysis import Analyser, Analysis
from patternner.text.itemise import itemise
from patternner.text.places import TAGS
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.wordlists import WordLists

PATTERNS, ENTRIES, ROUNDS = 3_673, 1_000_000, 7
ATTRIBUTES = {"lemma": "LEMMA", "tag": "POS", "form": "ORTH"}
Steps = tuple[Pattern, ...]


def report(run: Run) -> Iterator[str]:
    yield "## The matcher"
    yield from _against_spacy(run)
    yield from _with_a_large_list(run)


def _against_spacy(run: Run) -> Iterator[str]:
    rules = run.mined(WINER_SAMPLE, preset="paper", support=2, confidence=0.3).book.rules
    mined = (rule.steps for rule in rules if rule.support and all(map(_attributes, rule.steps)))
    patterns = list(dict.fromkeys(mined))[:PATTERNS]
    analyser = Analyser("fr")
    analysis = analyser.analyse(run.documents(WINER)[1])
    ours, theirs = _our_matcher(patterns, analysis, analyser), _spacy_matcher(patterns, analysis)
    progress("Timing spaCy's Matcher")
    matches = set(zip(*(column.tolist() for column in ours()), strict=True))
    if matches != set(theirs()):
        raise AssertionError("spaCy's Matcher and patternner's found different matches")
    tokens = np.count_nonzero(analysis.words.at)
    own, peer = time_call(ours), time_call(theirs)
    yield (
        f"{len(patterns):,} mined patterns of lemmas, tags and punctuation, on {tokens:,} tokens "
        f"of WiNER. Both matchers get the same tokens, lemmas and tags, and find the same "
        f"{len(matches):,} matches. patternner's time includes turning the words into items."
    )
    yield table(
        ("Matcher", "Tokens a second", "Times as fast"),
        [
            (f"spaCy {version('spacy')}", f"{tokens / peer:,.0f}", "1"),
            ("patternner", f"{tokens / own:,.0f}", f"{peer / own:,.0f}"),
        ],
    )


def _attributes(step: Pattern) -> dict[str, str]:
    """A test as spaCy writes it, or nothing for one that it lacks."""
    tests = step.tests if isinstance(step, Both) else (step,)
    if all(isinstance(test, Item) and test.kind in ATTRIBUTES for test in tests):
        return {ATTRIBUTES[kind]: value for kind, value in tests}
    return {}


def _our_matcher(
    patterns: list[Steps], analysis: Analysis, analyser: Analyser
) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
    """Each matcher gives the start and the pattern of every match."""
    vocabulary = Vocabulary()
    conditions = Conditions(vocabulary)
    graph = GraphBuilder(conditions.number)
    numbers = ints([graph.add(steps) for steps in patterns])
    vocabulary.close()
    slots, no_lists = (
        Slots(numbers, np.zeros_like(numbers)),
        WordLists({}, analyser.splitter.tokeniser),
    )
    automaton = index(graph.graph(), slots, len(vocabulary), conditions.clauses())
    return lambda: match(automaton, itemise(analysis, vocabulary, no_lists, None).items)


def _spacy_matcher(
    patterns: list[Steps], analysis: Analysis
) -> Callable[[], list[tuple[int, int]]]:
    vocab = Vocab()
    matcher = Matcher(vocab)
    for number, steps in enumerate(patterns):
        matcher.add(str(number), [list(map(_attributes, steps))])
    number_of = {vocab.strings[str(number)]: number for number in range(len(patterns))}
    sentences = spacy_sentences(vocab, analysis)
    return lambda: [
        (first + start, number_of[key])
        for first, sentence in sentences.items()
        for key, start, _ in matcher(sentence)
    ]


def spacy_sentences(vocab: Vocab, analysis: Analysis) -> dict[int, Doc]:
    """The same tokens, lemmas and tags, by each sentence's first position."""
    words, edges = analysis.words, analysis.batch.edges.tolist()
    return {
        left + 1: Doc(
            vocab,
            words=[words.forms[word] for word in words.at[left + 1 : right]],
            lemmas=[words.lemmas[word] or " " for word in words.at[left + 1 : right]],
            pos=[TAGS[tag] for tag in analysis.tags[left + 1 : right]],
        )
        for left, right in pairwise(edges)
    }


def _with_a_large_list(run: Run) -> Iterator[str]:
    texts = [document.text for document in run.documents(WINER)[0]]
    plain = RuleBook(run.mined(WINER_SAMPLE).book)
    (run.scratch / "names.txt").write_text("\n".join(_entries(texts)), encoding="utf-8")
    grammar = run.scratch / "names.rules"
    plain(texts[0])
    progress(f"Timing a list of {ENTRIES:,} entries")
    loadings = []
    with patch.dict(os.environ, {cache.VARIABLE: str(run.scratch / "list-cache")}):
        for edit in ("\n<Product> @name 'ltd' </Product>", ""):
            grammar.write_text(f'list name from "names.txt"\n<Product> @name </Product>{edit}')
            start = time.perf_counter()
            listed = plain.with_grammar(grammar)
            listed(texts[0])
            loadings.append(time.perf_counter() - start)
    hits = sum(e.ref is not None for document in listed.pipe(texts) for e in document.entities)
    # In turns, so that a change in the machine's load falls on both alike.
    times = [
        [timeit(lambda book=book: list(book.pipe(texts)), number=1) for book in (plain, listed)]
        for _ in range(ROUNDS)
    ]
    without, with_list = map(median, zip(*times, strict=True))
    yield (
        f"A mined book on {sum(map(len, texts)):,} characters of WiNER, alone and with a grammar "
        f"whose rule uses a synthetic list of {ENTRIES:,} entries with ids ({hits:,} found). "
        f"Times are medians of {ROUNDS} runs."
    )
    yield table(
        ("Without the list", "With it", "Ratio", "Loading the list", "Again, after an edit"),
        [
            (
                f"{without:.2f} s",
                f"{with_list:.2f} s",
                f"{with_list / without:.2f}",
                *(f"{seconds:.1f} s" for seconds in loadings),
            )
        ],
    )


def _entries(texts: list[str]) -> Iterator[str]:
    """Distinct names of one to three words, of the text or made of two halves of its words."""
    chance = random.Random(0)
    words = sorted({w.capitalize() for text in texts for w in text.split() if w.isalpha()})
    halves = ((chance.choice(words), chance.choice(words)) for _ in range(ENTRIES // 4))
    pool = words + [a[: len(a) // 2 + 1] + b[len(b) // 2 :] for a, b in halves]
    names: dict[str, None] = {}
    while len(names) < ENTRIES:
        names[" ".join(chance.choices(pool, k=chance.randint(1, 3)))] = None
    return (f"{name}\tN{number}" for number, name in enumerate(names))
