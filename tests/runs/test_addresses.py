"""Input and output at addresses give what local files give."""

import gzip
import json
import re
import sys
from pathlib import Path

import pytest

import patternner
from patternner.runs.resume import Journal
from tests.examples import contents

ANNOTATE = "annotate {} --model book"


def local(folder):
    return {name.as_posix(): data for name, data in contents(Path(folder)).items()}


def without_records(files):
    return {
        name: data for name, data in files.items() if not name.endswith((".runs", ".gitignore"))
    }


def test_a_folder_is_read_as_on_a_disk(run, many, bucket, write):
    run("convert corpus --to brat --out in/brat")
    run("convert corpus --to tei --out in/tei")
    run("convert many.jsonl --out in/deep/er/rows.parquet")
    write('persName = "who"', "in/.patternner-tags.toml")
    write("Soon, Zoé Dunn flew to Bern.", "in/50% of #1? [é] *.txt")
    Path("in/lines.jsonl.gz").write_bytes(gzip.compress(many.read_bytes()))
    bucket.put("in")
    bucket.write("in/deep/", b"")  # as a web console marks a folder
    here, there = (run(f"{ANNOTATE.format(path)} --jobs 2") for path in ("in", f"{bucket}/in/"))
    assert '"who"' in here.out and "Zoé" in here.out
    assert (there.status, there.out, there.err.replace(f"{bucket}/", "")) == here


@pytest.mark.parametrize(
    "out", ["out/a.jsonl.gz", "out/a.parquet", "out --to brat", "out --to tei"]
)
def test_output_is_written_as_on_a_disk(run, bucket, out):
    for _ in range(2):
        for place in (out, f"{bucket}/{out}"):
            assert run(f"{ANNOTATE.format('new.txt corpus')} --out {place}").status == 0
    written = bucket.contents("out")
    assert written.keys() | {".patternner-added/.gitignore"} >= local("out").keys()
    assert without_records(written) == without_records(local("out"))
    [record] = (data for name, data in written.items() if name.endswith(".runs"))
    assert len(record.splitlines()) == 2


def test_other_commands_and_python_take_addresses(run, bucket, write):
    write("id,name\np1,Mia Dunn\n", "people.csv")
    for path in ("corpus", "people.csv"):
        bucket.put(path)
    for command in ("evaluate {} --model book", "check {}", "names show Oslo {} --model book"):
        here, there = (run(command.format(path)) for path in ("corpus", f"{bucket}/corpus"))
        assert there.out.replace(f"{bucket}/", "").split() == here.out.split() != []
    assert run(f"mine {bucket}/corpus --lang en --preset paper").status == 0
    assert '"p1"' in run(f"{ANNOTATE.format('new.txt')} --register {bucket}/people.csv").out
    documents = list(patternner.read(f"{bucket}/corpus"))
    assert documents == list(patternner.read(Path("corpus").absolute().as_uri()))
    for out in (f"{bucket}/copy.jsonl", f"memory://{bucket.name}/deep/copy.jsonl"):
        patternner.write(documents, "jsonl", out)
        assert list(patternner.read(out)) == documents
    bucket.delete("corpus/a.txt")
    assert len(list(patternner.read(f"{bucket}/corpus"))) == 2


def test_tags_are_added_in_place_and_stay_deleted(run, bucket):
    run(f"convert new.txt --to tei --out {bucket}/tei/new.xml")
    run(f"{ANNOTATE.format(f'{bucket}/tei')} --in-place")
    tagged = bucket.contents("tei")["new.xml"]
    corrected, count = re.subn(rb"<placeName.*?>Bern</placeName>", b"Bern", tagged)
    bucket.write("tei/new.xml", corrected)
    assert run(f"{ANNOTATE.format(f'{bucket}/tei')} --in-place").status == 0
    assert (count, bucket.contents("tei")["new.xml"]) == (1, corrected)


def test_one_machine_resumes(run, many, bucket, monkeypatch):
    expected = run(ANNOTATE.format("many.jsonl")).out.encode()
    bucket.put("many.jsonl")
    command = f"{ANNOTATE.format(f'{bucket}/many.jsonl')} --out {bucket}/out/found.jsonl"
    end_batch = Journal.end_batch

    def stop(journal):
        end_batch(journal)
        if journal.batches == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "end_batch", stop)
        run(command)
    assert not bucket.contents("out")
    assert "Resuming after" in run(f"{command} --resume").err
    assert bucket.contents("out")["found.jsonl"] == expected
    assert not list(Path().glob(".*.resume"))


def test_nothing_is_lost(run, many, bucket):
    bucket.put("corpus")
    for out in ("corpus", "corpus/a.txt", "corpus/b.txt --to jsonl"):
        assert (
            "would replace the input"
            in run(f"convert {bucket}/corpus --to text --out {bucket}/{out}").err
        )
    bucket.write("out/found.jsonl", b"earlier")
    bucket.write("cut.jsonl.gz", gzip.compress(many.read_bytes())[:-20])
    assert run(f"convert new.txt {bucket}/cut.jsonl.gz --out {bucket}/out/found.jsonl").status == 2
    written = bucket.contents("out")
    assert written["found.jsonl"] == b"earlier"
    assert json.loads(written["found.partial.jsonl"].splitlines()[0])["id"] == "new"
    run(f"convert new.txt --to brat --out {bucket}/brat")
    bucket.write("brat/new.ann", b"corrected")
    assert "was changed" in run(f"{ANNOTATE.format('new.txt')} --to brat --out {bucket}/brat").err
    assert bucket.contents("brat")["new.ann"] == b"corrected"


def test_faults_are_named(run, bucket, monkeypatch):
    ran = run(ANNOTATE.format(f"{bucket}/absent.txt"))
    assert ran.status == 2 and f"{bucket}/absent.txt: cannot be read: no such" in ran.err
    ran = run(f"convert new.txt --out {bucket}x/found.jsonl")
    assert ran.status == 2 and "found.jsonl cannot be written" in ran.err
    assert f"{bucket.name}x" not in str(bucket.client.list_buckets())
    assert "names nothing" in run(ANNOTATE.format("s3://")).err
    assert "written only locally" in run(f"mine corpus --out {bucket}/book").err
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    pytest.importorskip("s3fs").S3FileSystem.clear_instance_cache()
    for command in (f"{bucket}/in", f"new.txt --out {bucket}/found.jsonl"):
        ran = run(ANNOTATE.format(command))
        assert ran.status == 2 and "credentials" in ran.err


def test_the_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "upath", None)
    assert "patternner[remote]" in run(ANNOTATE.format("memory://texts")).err
