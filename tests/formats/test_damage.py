"""Seeded fuzzing: whatever is done to a file, reading it gives sound documents or our own error."""

import json
import random
import zlib

import pytest

from patternner.errors import InputError
from patternner.formats import FORMATS, read, write
from tests.formats.test_hipe import HIPE
from tests.formats.test_standoff import BIOC, DATATURKS, I2B2, MEDTATOR, PAIR, PUBTATOR
from tests.formats.test_tools import CONLLU, LABEL_STUDIO, PRODIGY, TABLE, TREETAGGER, WEBANNO

XMI = """<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore"
xmlns:c="http:///c.ecore"><c:S xmi:id="2" sofa="1" begin="0" end="3" label="x"/>
<c:R xmi:id="3" sofa="1" Governor="2" Dependent="2"/><c:Token xmi:id="4" sofa="1" end="3"/>
<cas:Sofa xmi:id="1" sofaString="Ada"/><cas:View sofa="1" members="2 3 4"/></xmi:XMI>"""
STRUCTURED = {
    "huggingface": [{"id": 1, "text": "Ada ran", "tokens": ["Ada", "ran"], "tags": ["B-x", -1]}],
    "dataturks": list(map(json.loads, DATATURKS.splitlines())),
    "spacy-pairs": [PAIR, PAIR],
    "bioc": {"documents": [{"id": "1", "infons": {}, "passages": [{
        "offset": 0, "text": "Ada",
        "annotations": [{"id": "a", "text": "Ada", "locations": [{"offset": 0, "length": 3}]}],
        "relations": [{"infons": {"type": "r"}, "nodes": [{"refid": "a"}, {"refid": "a"}]}]}]}]},
    "cas-json": {"%FEATURE_STRUCTURES": [{"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaString": "Ada"},
        {"%ID": 2, "%TYPE": "c.S", "@sofa": 1, "begin": 0, "end": 3, "label": "x"}],
        "%VIEWS": {"_InitialView": {"%SOFA": 1, "%MEMBERS": [2]}}},
    "label-studio": json.loads(LABEL_STUDIO),
    "prodigy": list(map(json.loads, PRODIGY.splitlines())),
}  # fmt: skip
SAMPLES = {
    "hipe.tsv": HIPE,
    "bioc.xml": BIOC,
    "i2b2.xml": I2B2,
    "medtator.xml": MEDTATOR,
    "a.pubtator": PUBTATOR,
    "a.xmi": XMI,
    "a.py": f"DATA = [{tuple(PAIR)!r}]",
    "a.conll": "-DOCSTART- O\n\n# text = Ada, Bo\n1\tAda\tB-x\n2\t,\tO\n3\tBo\tS-y\n",
    "b.conll": 'word,tag\nAda,B-x\n",",O\n\nBo,I-x\n',
    "a.inline": '<doc id="d">\n<x>Ada <entity type="y">&amp;&#65;</entity></x>\n</doc>',
    "a.jsonl": '{"text":"Ada Bo","label":[[0,3,"x"]],"relations":[{"type":"r","head":0,"tail":0}]}',
    "a.ann": "T1\tx 0 3;4 6\tAda Bo\nT2\ty 4 6\tBo\nR1\tr Arg1:T1 Arg2:T2\nE1\ty:T2 A:T1 B:E1\n",
    "a.conllu": CONLLU,
    "a.tt": TREETAGGER,
    "a.tsv": WEBANNO,
    "a.csv": TABLE,
    "b.csv": 'text,entities\nAda,"[{""start"":0,""end"":3,""type"":""x""}]"\n',
    "a.json": LABEL_STUDIO,
    "b.jsonl": PRODIGY,
}
ROUNDS = 200


def assert_sound(path, format=None):
    errors = []
    for document in read([path], format=format, on_error=errors.append):
        assert all(0 <= e.start < e.end <= len(document.text) for e in document.entities)
        assert all(max(r.head, r.tail) < len(document.entities) for r in document.relations)
    assert all(isinstance(error, InputError) for error in errors)


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_text(save, name):
    rng = random.Random(0)
    save("a.txt", "Ada Bo")
    formats = [None] * 40 + [format for format in FORMATS if format != "docbin"]
    for _ in range(ROUNDS):
        pieces = list(SAMPLES[name])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(pieces) + 1)
            pieces[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(
                ["", *'\t\n\r "#<:;,-09O\0😀|[_\\.']
            )
        assert_sound(save(name, "".join(pieces)), rng.choice(formats))


@pytest.mark.parametrize("format", STRUCTURED)
def test_json_values_of_the_wrong_type(save, format):
    rng = random.Random(0)

    def damaged(value):
        if rng.random() < 0.04:
            return rng.choice([None, 1, -1, 2.5, True, "", "x", [], [1], [[]], {}, [{}]])
        if isinstance(value, dict):
            return {key: damaged(item) for key, item in value.items() if rng.random() < 0.98}
        return list(map(damaged, value)) if isinstance(value, list) else value

    for _ in range(ROUNDS):
        assert_sound(save("a.json", json.dumps(damaged(STRUCTURED[format]))), format)


def test_a_damaged_docbin(load, save, tmp_path):
    pytest.importorskip("spacy")
    rng = random.Random(0)
    write(load("a.tt", TREETAGGER).documents, "docbin", tmp_path / "a.spacy")
    whole = zlib.decompress((tmp_path / "a.spacy").read_bytes())
    for _ in range(ROUNDS):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.randrange(256)
        assert_sound(save("a.spacy", zlib.compress(data)))
