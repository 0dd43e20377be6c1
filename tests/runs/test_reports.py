"""A run says what it did not do, keeps a better output, and can be traced to one book."""

import gzip
import hashlib
import json
import os
import shutil
from functools import partial
from pathlib import Path

import pytest

import patternner
from patternner.cli.inputs import open_book
from patternner.formats.source import ReadOptions
from patternner.runs.job import Job, JobSpec
from patternner.runs.stream import RunListener, start_run
from patternner.workers import Pool, WorkerDied
from tests.jobs import die, leave_a_folder

ANNOTATE = "annotate --model book"


@pytest.mark.parametrize(
    "command",
    [ANNOTATE, "convert --to jsonl", "check", "evaluate --model book", "mine --preset paper"],
)
def test_each_skipped_file_is_named_and_a_pipe_does_not_block(run, command):
    skipped = ["corpus/.draft.txt", "corpus/licence.txt", "corpus/note.md", "corpus/queue"]
    for name in skipped[:-1]:
        Path(name).write_text("Mia Dunn")
    os.mkfifo(skipped[-1])
    ran = run(f"{command} corpus")
    assert ran.status == 0 and "3 done, 4 skipped, 0 failed" in ran.err
    assert all(f"Skipped {name}: " in ran.err for name in skipped)


@pytest.mark.parametrize("command", [ANNOTATE, "convert --to jsonl"])
def test_a_run_ends_with_its_failures_and_counts(run, many, command):
    *_, failed, counts = run(f"{command} many.jsonl missing.txt").err.splitlines()
    assert set(failed.removeprefix("Failed: ").split(", ")) == {"many.jsonl:5", "missing.txt"}
    assert counts.startswith("Documents: 60 done, 0 skipped, 2 failed.")


@pytest.mark.parametrize("command", [ANNOTATE, "convert"])
def test_a_document_that_was_not_written_is_not_done(run, command):
    run(command := f"{command} corpus --to brat --out out")
    Path("out/b.ann").write_text("")
    ran = run(command)
    assert ran.status == 1 and "Failed: out/b.ann\nDocuments: 2 done, 0 skipped, 1" in ran.err


@pytest.mark.parametrize("name", ["in.jsonl.gz", "in.jsonl"])
@pytest.mark.parametrize("out", ["out.jsonl", "out.csv"])
@pytest.mark.parametrize("command", [ANNOTATE, "convert"])
def test_input_that_is_cut_off_does_not_replace_a_whole_output(
    run, small_batches, command, name, out
):
    lines = b"".join(b'{"text": "Mia Dunn left %d."}\n' % 7**number for number in range(60))
    data = gzip.compress(lines) if name.endswith(".gz") else lines
    Path(name).write_bytes(data)
    command = f"{command} {name} --out {out}"
    assert run(command).status == 0
    whole = Path(out).read_bytes()
    Path(name).write_bytes(data[:-30])
    ran, partial_out = run(command), out.replace(".", ".partial.")
    assert ran.status == 2 and partial_out in ran.err and "1 failed" in ran.err
    assert Path(out).read_bytes() == whole and whole.startswith(Path(partial_out).read_bytes())
    assert not list(Path().glob(".*"))


def test_one_bad_record_does_not_hold_back_the_output(run, many):
    Path("out.jsonl").write_text("earlier")
    assert run(f"{ANNOTATE} many.jsonl --out out.jsonl").status == 1
    assert Path("out.jsonl").read_text().count("\n") == 60


@pytest.mark.parametrize(
    ("out", "to"), [("a.html", "html"), ("a.CONLL", "conll"), ("a.csv", "csv"), ("a.out", "jsonl")]
)
def test_the_name_of_the_output_gives_its_format(run, out, to):
    run(f"{ANNOTATE} new.txt --out {out}")
    assert Path(out).read_bytes().decode() == run(f"{ANNOTATE} new.txt --to {to}").out


def test_a_name_that_promises_what_cannot_be_written_is_refused(run):
    assert run(f"{ANNOTATE} new.txt --out a.xlsx").status == 2 and not Path("a.xlsx").exists()


@pytest.mark.parametrize(
    "text",
    [
        "Mother\tO\nFather\tO\n",
        "Vitamin B-6\nHepatitis B-negative\nGroup O\n",
        "<pers>Mia</pers> paid <hidden>Mr Y</hidden> at R&amp;D.",
    ],
)
def test_plain_text_is_not_rewritten(run, text):
    Path("a.txt").write_text(text)
    for ran in (run(f"{ANNOTATE} a.txt"), run(ANNOTATE, text)):
        assert json.loads(ran.out)["text"] == text and "give --from" in ran.err


@pytest.mark.parametrize("text", ["Al B-X\nBo I-X\nleft O\n", "<PERS>Al Bo</PERS> left"])
def test_text_that_is_annotated_beyond_doubt_is_read_so(run, text):
    assert json.loads(run(ANNOTATE, text).out)["text"] == "Al Bo left"


def test_the_record_ties_each_output_to_its_book(run):
    run(f"{ANNOTATE} corpus --out out.jsonl --min-score 0.5")
    first = patternner.load("book").fingerprint
    assert run("""rules add '<loc> "Soon" </loc> +9' --model book""").status == 0
    ran = run(f"{ANNOTATE} corpus --out out.jsonl")
    old, new = map(json.loads, Path("out.jsonl.runs").read_text().splitlines())
    assert (old["book"]["fingerprint"], old["options"]["--min-score"]) == (first, 0.5)
    assert first != (second := new["book"]["fingerprint"])
    assert second in ran.err and second in run("check book").out
    checksum = hashlib.sha256(Path("out.jsonl").read_bytes()).hexdigest()
    assert new["sha256"] == {"out.jsonl": checksum}


def test_workers_that_start_again_have_the_book_of_the_run(run, write):
    grammar = write('<time> "Soon" </time>')
    spec = JobSpec(open_book, Path("book"), grammars=[grammar])
    with start_run(["new.txt"], ReadOptions(), spec, 2, RunListener(pytest.fail)) as job:
        shutil.rmtree("book")
        grammar.write_text('<other> "Soon" </other>')
        with pytest.raises(WorkerDied):
            job.pool.call(die)
        assert [job.pool.call(Job.describe) for _ in range(2)] == [job.book] * 2
        [document] = job.documents()
    assert [entity.type for entity in document.entities] == ["time", "pers", "loc"]


def test_workers_that_made_different_jobs_end_with_one():
    with Pool(partial(os.urandom, 8), 2) as pool:
        agreed = pool.agree(bytes.hex)
        assert {pool.call(bytes.hex) for _ in range(4)} == {agreed}


def test_a_worker_s_temporary_files_go_with_the_pool():
    with Pool(int, 1) as pool:
        assert (folder := Path(pool.call(leave_a_folder))).exists()
    assert not folder.exists()


@pytest.mark.parametrize(("others", "status"), [("", 0), ("new.txt", 2)])
def test_a_file_tagged_in_place_can_be_traced_to_its_book(run, others, status):
    (path := Path("corpus/a.xml")).write_text("<doc><p>Soon, Mia Dunn flew to Bern.</p></doc>")
    assert run(f"{ANNOTATE} {path} {others} --in-place").status == status
    record = json.loads(Path("corpus/_patternner.runs").read_text())
    assert record["book"]["fingerprint"] == patternner.load("book").fingerprint
    assert record["sha256"] == {"a.xml": hashlib.sha256(path.read_bytes()).hexdigest()}


def test_many_skipped_files_of_one_kind_take_one_line(run):
    for page in range(9):
        Path(f"corpus/page{page}.jpg").touch()
    ran = run("check corpus")
    assert ran.err.count("Skipped") == 1 and "page0.jpg and 8 like it: " in ran.err
