"""How long a user who starts from raw text waits, beside CRFsuite's training."""

from collections.abc import Iterator

from benchmarks.corpora.catalogue import CONLL
from benchmarks.output import table
from benchmarks.run import Run
from benchmarks.sections.effort import GoldUser
from benchmarks.timing import time_call
from patternner import ActiveLearner


def report(run: Run) -> Iterator[str]:
    train, _ = run.documents(CONLL)
    user, learner = GoldUser(train), ActiveLearner([d.unannotated() for d in train], "en")
    seeds = user.commonest(5)
    done = user.corrected(learner.suggest_sentences(1_000, seeds), 2_000)
    jobs = {
        "Suggest 20 names": lambda: learner.suggest_names(20, seeds),
        "Mine from seeds": lambda: learner.mine(seeds),
        "Mine from seeds and 2,000 annotated tokens": lambda: learner.mine(seeds, done),
    }
    peer = run.crf(CONLL).seconds
    seconds = {name: time_call(job) for name, job in jobs.items()}
    yield "## A round on raw text"
    yield f"On the 204,000 tokens of {CONLL}, which take CRFsuite {peer:.1f} s to train on."
    rows = ([name, f"{taken:.1f}", f"{taken / peer:.2f}"] for name, taken in seconds.items())
    yield table(("Job", "Seconds", "Share of CRFsuite's training"), rows)
