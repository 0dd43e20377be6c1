"""Starting from raw text: F1 against the user's effort, with the gold answering for the user."""

import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from statistics import mean

from matplotlib.figure import Figure

from benchmarks import crf_analysed
from benchmarks.corpora.catalogue import CONLL, CORPORA, RAW_ONLY
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import ActiveLearner, Document, RuleBook, compare, evaluate, mine
from patternner.document import outermost
from patternner.learn.raw.sample import passages_of
from patternner.names.spelling import NameSearch
from patternner.text.analysis import Analyser

SEEDS_PER_TYPE = {CONLL: 5, "ncbi-disease-en": 10, "europeana-fr": 5, "btc-en": 5}
UNTUNED = "europeana-fr", "btc-en"
RUNS, RAW_SHARE = 3, 0.9
NAMES, NAMES_A_ROUND = (50, 200), 25
TOKENS, TOKENS_A_ROUND = (2_000, 5_000), 1_000
PICTURE = "f1-by-effort.png"

BY_NAMES, SUGGESTED, RANDOM = "answers about names", "suggested sentences", "random sentences"
ALONE, PEER = "random sentences alone", "CRFsuite on random sentences"
Points = Iterator[tuple[tuple[str, int], float]]
Curves = dict[tuple[str, int], float]
"""F1 by the kind of effort and its amount."""


class GoldUser:
    """Answers from the annotation of the text."""

    def __init__(self, documents: list[Document]) -> None:
        self._documents = {d.id: d.with_entities(outermost(d.entities)) for d in documents}

    def commonest(self, count: int) -> dict[str, str]:
        """The commonest names of each type. A name that has two is a seed of the commoner."""
        documents = self._documents.values()
        names = Counter((d.words(e), e.type) for d in documents for e in d.entities)
        seeds: dict[str, str] = {}
        for (name, type), _ in names.most_common():
            if name not in seeds and list(seeds.values()).count(type) < count:
                seeds[name] = type
        return seeds

    def types(self, names: list[str]) -> dict[str, str]:
        """What each name is in most of its places outside longer names: a type, or `-`."""
        votes, search = {name: Counter[str]() for name in names}, NameSearch(names)
        for document in self._documents.values():
            for (start, end), name in search.find(document.text):
                around = [e for e in document.entities if e.start <= start and end <= e.end]
                if not around or around[0][:2] == (start, end):
                    votes[name][around[0].type if around else "-"] += 1
        return {name: max(tally, key=tally.get, default="-") for name, tally in votes.items()}

    def corrected(self, sentences: list[Document], tokens: int) -> list[Document]:
        """The first of some sentences, with their gold entities, up to a number of tokens."""
        done = []
        for sentence in sentences:
            if (tokens := tokens - _size([sentence])) < 0:
                break
            id, _, start = sentence.id.rpartition("@")
            done.append(self._documents[id].excerpt(int(start), int(start) + len(sentence.text)))
        return done


def report(run: Run) -> Iterator[str]:
    results = {corpus: _mean_curves(run, corpus) for corpus in SEEDS_PER_TYPE}
    run.figures.mkdir(parents=True, exist_ok=True)
    _plot(results).savefig(run.figures / PICTURE, dpi=130)
    rows = {
        "The five commonest names of each type (ten for ncbi)": (BY_NAMES, 0),
        f"and {NAMES[-1]} answers about names": (BY_NAMES, NAMES[-1]),
        f"The seeds and {TOKENS[-1]:,} tokens of suggested sentences": (SUGGESTED, TOKENS[-1]),
        "The seeds and as many tokens drawn at random": (RANDOM, TOKENS[-1]),
        "Those random sentences alone, without seeds or raw text": (ALONE, TOKENS[-1]),
        "CRFsuite on those random sentences": (PEER, TOKENS[-1]),
    }
    yield "## Starting from raw text"
    yield (
        f"Mean F1 of {RUNS} runs. In each, the raw text is a seeded {RAW_SHARE:.0%} of the "
        "training documents, and their annotation answers for the user: "
        f"{NAMES_A_ROUND} names or "
        f"{TOKENS_A_ROUND:,} tokens a round. A name's answer is what it is in most of its places "
        f"outside longer names. Nothing was tuned on {' or '.join(UNTUNED)}."
    )
    cells = ([label, *(percent(f1[key]) for f1 in results.values())] for label, key in rows.items())
    yield table(["Effort", *results], cells)
    yield f"![F1 against the number of answers and of annotated tokens]({PICTURE})"


def _mean_curves(run: Run, corpus: str) -> Curves:
    scores = defaultdict(list)
    for seed in range(RUNS):
        trial = Trial(run, corpus, seed)
        with warnings.catch_warnings(action="ignore"):
            for key, f1 in chain(trial.by_names(), trial.suggested(), trial.at_random()):
                progress(f"{corpus}, run {seed + 1}, {key[1]:,} {key[0]}: {percent(f1)}")
                scores[key].append(f1)
    return {key: mean(values) for key, values in scores.items()}


class Trial:
    """One run on one corpus."""

    def __init__(self, run: Run, corpus: str, seed: int) -> None:
        source = (CORPORA | RAW_ONLY)[corpus]
        train, self._gold = source.split(run.data, run.split)
        train = _some_documents(train, seed)
        self._user, self._model = GoldUser(train), run.scratch / "effort.crfsuite"
        self._learner = ActiveLearner([d.unannotated() for d in train], source.language)
        self._seeds = self._user.commonest(SEEDS_PER_TYPE[corpus])

    def by_names(self) -> Points:
        answers = dict(self._seeds)
        for asked in range(0, NAMES[-1] + 1, NAMES_A_ROUND):
            if asked:
                questions = self._learner.suggest_names(NAMES_A_ROUND, answers)
                answers |= self._user.types([question.name for question in questions])
            if asked in (0, *NAMES):
                yield (BY_NAMES, asked), self._f1(self._learner.mine(answers))

    def suggested(self) -> Points:
        learner, done = self._learner, list[Document]()
        for tokens in range(TOKENS_A_ROUND, TOKENS[-1] + 1, TOKENS_A_ROUND):
            book = learner.first_book(done)
            asked = learner.suggest_sentences(TOKENS_A_ROUND // 2, self._seeds, done, book=book)
            done += self._user.corrected(asked, tokens - _size(done))
            if tokens in TOKENS:
                yield (SUGGESTED, tokens), self._f1(learner.mine(self._seeds, done))

    def at_random(self) -> Points:
        learner, analyser = self._learner, Analyser(self._learner.language)
        drawn = learner.random_sentences(TOKENS[-1], self._seeds)
        for tokens in TOKENS:
            done = self._user.corrected(drawn, tokens)
            crf_analysed.train(done, analyser, None, self._model)
            found = crf_analysed.predict(self._gold, analyser, None, self._model)
            yield (PEER, tokens), compare(self._gold, found).overall.f1
        yield (RANDOM, TOKENS[-1]), self._f1(learner.mine(self._seeds, done))
        yield (ALONE, TOKENS[-1]), self._f1(mine(done, language=learner.language))

    def _f1(self, book: RuleBook) -> float:
        return evaluate(self._gold, book).overall.f1


def _some_documents(documents: list[Document], seed: int) -> list[Document]:
    """A seeded share of them. A corpus that marks none is cut into passages."""
    if len(documents) < 10:
        documents = [passage.document for passage in passages_of(documents)]
    chosen = random.Random(seed).sample(range(len(documents)), int(RAW_SHARE * len(documents)))
    return [replace(documents[number], id=str(number)) for number in sorted(chosen)]


def _size(documents: list[Document]) -> int:
    """These corpora come with a blank between tokens."""
    return sum(len(document.text.split()) for document in documents)


def _plot(results: dict[str, Curves]) -> Figure:
    figure = Figure(figsize=(11, 5.6), layout="constrained")
    panels = figure.subplots(2, len(results), sharey=True)
    for (corpus, f1), by_names, by_tokens in zip(results.items(), *panels, strict=True):
        for colour, kind in enumerate((BY_NAMES, SUGGESTED, RANDOM, ALONE, PEER)):
            points = {amount: score for (name, amount), score in f1.items() if name == kind}
            points = {0: f1[BY_NAMES, 0], **points} if kind == SUGGESTED else points
            axes = by_names if kind == BY_NAMES else by_tokens
            scores = [100 * score for score in points.values()]
            axes.plot(list(points), scores, marker="o", color=f"C{colour}", label=kind)
            axes.grid(alpha=0.3)
        by_names.set(title=corpus, xlabel="Answers about names")
        by_tokens.set(xlabel="Annotated tokens")
    for axes in panels[:, 0]:
        axes.set_ylabel("F1")
    figure.legend(*panels[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
