import gzip
import json
import zlib

import pytest

from patternner.errors import InputError
from patternner.formats import limits, write


def test_a_compressed_folder_reads_as_the_plain_one(save, load, tmp_path):
    files = {
        "a.txt": "Ada",
        "a.ann": "T1\tpers 0 3\tAda\n",
        "b.conll": "Bo B-pers\n",
        "README": ".",
    }
    for name, content in files.items():
        save(f"plain/{name}", content)
        save(f"packed/{name}.gz", gzip.compress(content.encode()))
    assert load(tmp_path / "packed").documents == load(tmp_path / "plain").documents


def test_output_is_compressed_by_its_name(load, tmp_path):
    write(load("a.txt", "Hi").documents, "text", tmp_path / "out.txt.gz")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()) == b"Hi"


@pytest.mark.parametrize("content", [b"plain", gzip.compress(b"cut short" * 9, mtime=0)[:-9]])
def test_a_broken_gzip_file_is_named(load, content):
    with pytest.raises(InputError, match=r"a\.txt\.gz: this is not a whole gzip file"):
        load("a.txt.gz", content)


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.txt", bytes),
        ("a.txt.gz", gzip.compress),
        ("a.jsonl.gz", gzip.compress),
        ("a.spacy", zlib.compress),
    ],
)
def test_size_counts_after_decompression(load, monkeypatch, name, pack):
    if name == "a.spacy":
        pytest.importorskip("spacy")
    monkeypatch.setattr(limits, "LARGEST_FILE", 1_500_000)
    with pytest.raises(InputError, match="more than 1,500,000 bytes"):
        load(name, pack(b"word " * 500_000))


def test_a_document_past_a_limit_is_named_and_the_rest_are_read(load, monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_DOCUMENT", 300)
    deep = {"text": "a" * 300, "label": [[0, end, "x"] for end in range(1, 200)]}
    records, errors = [{"text": "a" * 301}, deep, {"text": "Hi"}], []
    loaded = load("a.jsonl", "\n".join(map(json.dumps, records)), on_error=errors.append)
    assert [document.text for document in loaded.documents] == ["Hi"]
    assert "'a-1' has 301 characters" in errors[0].cause
    assert "'a-2' has entities nested more than 100" in errors[1].cause


def test_what_an_edition_keeps_beside_its_texts_is_not_read(load, save, tmp_path):
    save("edition/letter.txt", "Dear Ada")
    save("edition/schema/tei.rng", "<grammar><a>See <name>Ada</name>.</a></grammar>")
    save("edition/page 1.JPG", b"\xff\xd8\xff\xe0" + bytes(range(256)))
    save("edition/build.sh", "echo Oslo")
    assert [document.id for document in load(tmp_path / "edition").documents] == ["letter"]
