import gzip
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from patternner.runs.resume import Journal, open_journal

COMMAND = "annotate many.jsonl --model book"
# The kill comes when the draft has a batch, and a scrap, beyond the last checkpoint.
KILLED = """
import os, signal, sys
from patternner.cli import main
from patternner.formats import batching, source
from patternner.runs import resume

batching.BATCH_BYTES = source._BLOCK_BYTES = 400
resume.CHECKPOINT_SECONDS, end_batch = 0, resume.Journal.end_batch

def end_or_die(journal):
    if journal.batches == 3:
        journal.draft.write(b'{"id": "cut sh')
        journal.draft.flush()
        os.kill(os.getpid(), signal.SIGKILL)
    end_batch(journal)

resume.Journal.end_batch = end_or_die
main(sys.argv[1:])
"""


@pytest.fixture
def interrupt(run, many, monkeypatch):
    """Stop a command after three batches, as a full disk would."""

    def end_or_fail(journal, end_batch=Journal.end_batch):
        if journal.batches == 3:
            raise OSError(28, "No space left on device")
        end_batch(journal)

    def interrupt(command):
        with monkeypatch.context() as patch:
            patch.setattr(Journal, "end_batch", end_or_fail)
            assert "No space left" in run(command).err

    return interrupt


def hidden():
    return [path.name for path in Path().glob(".*")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_resumes_to_the_same_bytes(run, many):
    whole = run(f"{COMMAND} --out whole.jsonl")
    Path("out.jsonl").write_text("earlier")
    arguments = [sys.executable, "-c", KILLED, *COMMAND.split(), "--out", "out.jsonl"]
    assert subprocess.run(arguments, capture_output=True).returncode == -signal.SIGKILL
    assert Path("out.jsonl").read_text() == "earlier"
    resumed = run(f"{COMMAND} --out out.jsonl --resume")
    assert Path("out.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()
    assert (resumed.status, hidden()) == (1, [])  # the broken line came before the kill
    assert resumed.err.startswith("Resuming after") and resumed.err.endswith(whole.err)


@pytest.mark.parametrize("to", ["conll", "jsonl"])
def test_numbering_and_compression_go_on(run, interrupt, to):
    run(f"{COMMAND} --to {to} --out whole.gz")
    interrupt(f"{COMMAND} --to {to} --out out.gz")
    assert "Resuming" in run(f"{COMMAND} --to {to} --out out.gz --resume").err
    assert Path("out.gz").read_bytes() == Path("whole.gz").read_bytes()
    assert gzip.decompress(Path("out.gz").read_bytes()).decode() == run(f"{COMMAND} --to {to}").out


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("many.jsonl", "", "the input"),
        ("book/mined.rules", "", "the book or a grammar"),
        ("new.txt", "--min-score 0.5", "--min-score"),
    ],
)
def test_a_change_is_refused_and_the_draft_stays(run, interrupt, file, options, cause):
    interrupt(f"{COMMAND} --out out.jsonl")
    with Path(file).open("a") as stream:
        stream.write("\n")
    ran = run(f"{COMMAND} --out out.jsonl --resume {options}")
    assert ran.status == 2 and f"because {cause} changed" in ran.err
    assert len(hidden()) == 1 and not Path("out.jsonl").exists()


def test_without_resume_a_run_starts_again(run, interrupt):
    interrupt(f"{COMMAND} --out out.jsonl --to conll")
    run(f"{COMMAND} --out out.jsonl")
    assert (Path("out.jsonl").read_text(), hidden()) == (run(COMMAND).out, [])


def test_with_nothing_to_resume_a_run_starts(run):
    assert run("annotate new.txt --model book --out out.jsonl --resume").status == 0
    assert "Mia Dunn" in Path("out.jsonl").read_text()


def test_two_runs_do_not_share_a_draft(run):
    with open_journal(Path("out.jsonl"), {}, resume=False) as journal:
        journal.draft.write(b"first")
        assert "another run" in run("annotate new.txt --model book --out out.jsonl").err
    assert Path("out.jsonl").read_text() == "first"


@pytest.mark.parametrize("rest", ["new.txt", "--out out", "new.txt --to csv --out out"])
def test_what_cannot_be_resumed_is_refused(run, rest):
    ran = run(f"annotate --model book --resume {rest}", "Hello.")
    assert ran.status == 2 and "--resume" in ran.err and not Path("out").exists()
