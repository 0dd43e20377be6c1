import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import patternner
from patternner.document import batches
from patternner.formats.source import ReadOptions
from patternner.formats.table import format_named
from patternner.runs.job import JobSpec
from patternner.runs.stream import RunListener, start_run
from patternner.workers import Pool
from tests.jobs import Fragile, die


@pytest.mark.parametrize("to", ["jsonl", "conll", "html"])
def test_batches_give_what_the_plain_calls_do(run, many, staff_book, to):
    paths = ["many.jsonl", "corpus", "new.txt"]
    documents = patternner.read(paths, on_error=lambda error: None)
    patternner.write(staff_book.pipe(documents), "jsonl", "plain.jsonl")
    ran = run(f"annotate {' '.join(paths)} --model book --to {to}")
    assert (ran.status, ran.err.count("error: many.jsonl:5")) == (1, 1)
    if to == "jsonl":
        assert ran.out == Path("plain.jsonl").read_text()
    else:
        assert ran.out == run(f"convert plain.jsonl --lang en --to {to}").out


def test_two_jobs_give_the_same_bytes_and_messages(run, many):
    command = "annotate many.jsonl corpus new.txt --model book --explain --map loc=place"
    alone = run(command)
    assert run(f"{command} --jobs 2") == alone
    assert alone.out.count('"explanations":[{') == 64 and '"id":"7~20"' in alone.out


def test_explanations_follow_each_text_on_a_terminal(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = run("annotate new.txt --model book --explain").out
    assert out.index("flew") < out.index("\n\nFound: pers “Mia Dunn”")


@pytest.mark.parametrize(("jobs", "bad"), [(1, ["faulty"]), (2, ["faulty", "fatal"])])
def test_a_bad_document_costs_only_itself(tmp_path, jobs, bad):
    texts = ["a", *bad, "b"]
    source, out, errors = tmp_path / "in.jsonl", tmp_path / "out.jsonl", []
    source.write_text("".join(json.dumps({"id": text, "text": text}) + "\n" for text in texts))
    spec = JobSpec(Fragile, language="en")
    with start_run([source], ReadOptions(), spec, jobs, RunListener(errors.append)) as run:
        run.write(format_named("jsonl"), out, resume=None)
    assert [document.text for document in patternner.read([out])] == ["A", "B"]
    assert [str(error).split("'")[1] for error in errors] == bad


@pytest.mark.parametrize("to", ["jsonl", "doccano", "csv"])
def test_a_document_that_cannot_be_written_costs_only_itself(run, to):
    deep = '{"id": "deep", "text": "Two.", "key": ' + "[" * 300 + "]" * 300 + "}"
    ran = run(f"annotate --model book --to {to}", f'{{"text": "One."}}\n{deep}\n{{"text": "End."}}')
    assert ran.status == 1 and "'deep' cannot be written" in ran.err
    assert "One." in ran.out and "End." in ran.out and "Two." not in ran.out


def test_a_worker_that_cannot_start_is_no_document_s_fault():
    with Pool(die, 1) as pool, pytest.raises(patternner.PatternnerError, match="as it started"):
        pool.call(repr)


UNGUARDED = """
import multiprocessing
from patternner.workers import Pool

def use_pool():
    with Pool(int, 1) as pool:
        print(pool.call(repr), flush=True)

print("script", flush=True)
daemon = multiprocessing.get_context("fork").Process(target=use_pool, daemon=True)
daemon.start()
daemon.join()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_workers_start_from_a_daemon_and_do_not_run_the_script(write):
    command = [sys.executable, write(UNGUARDED, "script.py")]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "script\n0\n"


def test_the_share_done_rises_to_the_whole(many):
    seen, spec = [], JobSpec(Fragile, language="en")
    listener = RunListener(lambda error: None, advance=lambda *progress: seen.append(progress))
    with start_run([many, "corpus"], ReadOptions(), spec, 1, listener) as run:
        list(run.documents())
    assert seen[0] == (0, None) and len(seen) > 5 and seen == sorted(seen) and seen[-1] == (63, 1)


def test_pipe_gives_the_same_with_two_jobs(staff_book, monkeypatch):
    monkeypatch.setattr("patternner.rulebook.batches", partial(batches, characters=100))
    texts = [f"Soon, Mia Dunn flew to Bern {number}." for number in range(20)]
    alone = list(staff_book.pipe(texts))
    assert list(staff_book.pipe(texts, jobs=2)) == alone
    assert all(document.entities for document in alone)


def test_pipe_reports_a_document_that_fails(staff_book):
    errors, broken = [], patternner.Document("Ada", (None,), "broken")
    done = staff_book.pipe(["One.", broken, "Two."], on_error=errors.append)
    assert [document.text for document in done] == ["One.", "Two."]
    assert ["'broken' was left out" in str(error) for error in errors] == [True]


def test_a_failure_that_ends_pipe_stops_its_workers(staff_book, monkeypatch):
    closed = []
    monkeypatch.setattr(Pool, "__exit__", lambda pool, *_: closed.append(pool.close()))
    with pytest.raises(patternner.PatternnerError) as raised:  # which keeps pipe's frame alive
        list(staff_book.pipe([patternner.Document("Ada", (None,), "broken")], jobs=2))
    assert closed and "'broken' was left out" in str(raised.value)


def test_the_main_process_of_several_jobs_needs_no_engine():
    script = "import sys, patternner.cli, patternner.runs.stream\n"
    script += "sys.exit('patternner.rulebook' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
