"""A person's brat or WebAnno file comes out as theirs, with only what was found added."""

import json
import re
from pathlib import Path

import pytest

from patternner.document import Argument, Document, Entity, Event, Relation, Span
from patternner.errors import PatternnerError
from patternner.formats import read, write
from tests.cli.conftest import run, staff_book  # noqa: F401

TEXT = "Soon, Mia Dunn flew to Bern. Acme (AC) hired Bo and then Cy."
ANN = """\
T7\torg 29 33\tAcme
T9\torg 35 37\tAC
*\tEquiv T7 T9
T3\tHire 39 44\thired
T4\tstaff 45 47;57 59\tBo Cy
E2\tHire:T3 Arg0:T7 Arg1:T4
A5\tCertainty E2 High
M1\tNegation E2
N3\tReference T7 Wiki:42\tAcme Ltd
#8\tAnnotatorNotes T9\tshort: for Acme?
R4\talias Short:T9 Long:T7\t
"""


def brat_faults(folder):
    """The rules of brat's projectconfig.py and verify_annotations.py that a writer can break."""
    declared, section = {}, None
    for line in (folder / "annotation.conf").read_text().splitlines()[1:]:
        if line.startswith("["):
            section = declared.setdefault(line[1:-1], {})
            continue
        name, _, arguments = line.partition("\t")
        keys = [re.fullmatch(r"(\S*?):\S+", part)[1] for part in arguments.split(", ") if part]
        section.setdefault(name, []).append(keys)
        if name != "<OVERLAP>" and not re.fullmatch(r"[a-zA-Z0-9_-]+", name):
            yield f"{name} is not appropriate for storage"
        yield from (f"{key} cannot be repeated" for key in keys if re.search(r"\d[*+]$", key))
    for path in folder.glob("*.ann"):
        text, lines = path.with_suffix(".txt").read_bytes().decode(), path.read_text().splitlines()
        keys = [line.split("\t")[0] for line in lines if line[0] != "*"]
        yield from (f"{key} is repeated" for key in set(keys) if keys.count(key) > 1)
        for line in lines:
            key, body, *quote = line.split("\t")
            name, *words = body.split()
            labels = [word.split(":")[0] for word in words]
            if key[0] == "T":
                edges = [map(int, part.split()) for part in " ".join(words).split(";")]
                is_sound = name in declared["entities"] | declared["events"]
                is_sound &= [" ".join(text[start:end] for start, end in edges)] == quote
            elif key[0] == "E":
                [roles] = declared["events"][name.split(":")[0]]
                is_sound = all(re.sub(r"\d*$", "", label) + "*" in roles for label in labels)
            elif key[0] in "R*":
                is_sound = name in declared["relations"]
                is_sound &= key == "*" or labels in declared["relations"][name]
            else:
                is_sound = key[0] in "N#" or name in declared["attributes"]
            if not is_sound or not set(re.findall(r"[ :]([TRE]\d+)\b", body)) <= set(keys):
                yield line


@pytest.fixture
def annotated(run):  # noqa: F811
    def annotated(options=""):
        Path("a.txt").write_text(TEXT)
        Path("a.ann").write_text(ANN)
        ran = run(f"annotate a.txt --model book --to brat --out out {options}")
        assert ran.status == 0 and not list(brat_faults(Path("out")))
        return Path("out/a.ann").read_text(), ran.err

    return annotated


def test_brat_keeps_its_lines_and_new_ones_follow(annotated, run):  # noqa: F811
    lines, messages = annotated()
    assert lines.startswith(ANN + "T10\tpers 6 14\tMia Dunn\n") and "loss" not in messages
    assert "attribute not read" in run("annotate a.txt --model book").err


def test_a_renamed_entity_keeps_its_id_and_a_dropped_one_takes_its_lines(annotated):
    assert annotated("--map org=firm")[0].startswith(ANN.replace("\torg ", "\tfirm "))
    lines, messages = annotated("--map org=")
    assert lines.split()[:3] == ["T7", "Event-argument", "29"] and "A5\tCertainty E2" in lines
    assert not re.search(r"T9|Equiv|R4", lines) and "line dropped" in messages


def test_replace_drops_all_of_a_persons_lines(annotated):
    assert re.fullmatch(r"(T\d\t(pers|loc|org) .*\n)+", annotated("--replace")[0])


def test_mended_offsets_are_written_as_mended(save, load, tmp_path):
    save("a.ann", "T5\tpers 5 11\tZoé Li\nA1\tSure T5\n")
    write(load("a.txt", "😀😀 Zoé\nLi").documents, "brat", tmp_path / "out")
    assert (tmp_path / "out/a.ann").read_text() == "T5\tpers 3 6;7 9\tZoé Li\nA1\tSure T5\n"


@pytest.mark.parametrize("name", ["pers.ind", "a:b", "股份", "a b", "a|<b>", "--", "7", "_x0041."])
def test_any_name_suits_brat_and_comes_back(tmp_path, name):
    arguments = tuple(Argument(role, 0, 1) for role in (name, name, "Arg0", "Arg1", "Arg1"))
    links = (Relation(name + "r", 0, 1),), (Event(name + "e", Span(2, 7), arguments),)
    document = Document("A binds B.", (Entity(0, 1, name), Entity(8, 9, name)), "a", *links)
    write([document], "brat", tmp_path)
    assert not list(brat_faults(tmp_path)) and list(read(tmp_path)) == [document]
    assert name != "股份" or "_x80A1__x4EFD_ | 股份\n" in (tmp_path / "visual.conf").read_text()


def test_the_configuration_covers_every_batch_until_a_person_edits_it(tmp_path):
    notes, conf = [], tmp_path / "annotation.conf"
    for name in ("pers", "org"):
        write([Document("Ada", (Entity(0, 3, name),), name)], "brat", tmp_path)
    assert not list(brat_faults(tmp_path))
    conf.write_text(edited := conf.read_text() + "# mine\n")
    write([Document("Rome", (Entity(0, 4, "loc"),))], "brat", tmp_path, report=notes.append)
    assert (conf.read_text(), notes[-1].detail) == (edited, "add loc")


def test_brats_samples_come_back_as_they_are(corpora, tmp_path):
    for folder in filter(Path.is_dir, (corpora / "formats/brat").iterdir()):
        write(read(folder), "brat", out := tmp_path / folder.name)
        assert not list(brat_faults(out))
        for path in folder.glob("*.ann"):
            assert (out / path.name).read_text().split() == path.read_text().split()


SHEET = """\
#FORMAT=WebAnno TSV 3.3
#T_SP=custom.Span|note|label
#T_SP=my.Mood|kind
#T_RL=custom.Relation|label|sure|BT_custom.Span


#Sentence.id=s1
#Text=Soon, Mia Dunn flew to Bern. Acme hired Bo
1-1\t0-4\tSoon\t_\t_\tglad[4]\t_\t_\t_\t
1-2\t4-5\t,\t_\t_\tglad[4]\t_\t_\t_\t
1-3\t6-9\tMia\t_\t_\t_\t_\t_\t_\t
1-4\t10-14\tDunn\t_\t_\t_\t_\t_\t_\t
1-5\t15-19\tflew\t_\t_\t_\t_\t_\t_\t
1-6\t20-22\tto\t_\t_\t_\t_\t_\t_\t
1-7\t23-27\tBern\t_\t_\t_\t_\t_\t_\t
1-8\t27-28\t.\t_\t_\t_\t_\t_\t_\t
1-9\t29-33\tAcme\told firm\torg\t_\t_\t_\t_\t
1-10\t34-39\thired\t_\t_\t_\t_\t_\t_\t
1-11\t40-42\tBo\t*\tstaff\t_\temploys\ttrue\t1-9\t
"""


def changed_rows(path):
    lines = path.read_text().split("\n")
    return [" ".join(line.split()[2:]) for line in lines if line not in SHEET.split("\n")]


def test_webanno_keeps_its_layers_and_gains_entities(run):  # noqa: F811
    Path("a.tsv").write_text(SHEET)
    assert "loss" not in run("annotate a.tsv --model book --to webanno --out out").err
    assert changed_rows(Path("out/a.tsv")) == [
        "Mia *[5] pers[5] _ _ _ _",
        "Dunn *[5] pers[5] _ _ _ _",
        "Bern * loc _ _ _ _",
    ]
    run("annotate a.tsv --model book --to webanno --out out --replace")
    assert not re.search("old firm|employs", text := Path("out/a.tsv").read_text())
    assert text.count("glad[4]") == 2


def test_an_overlaid_span_gets_a_number_and_its_relation_follows(load, tmp_path):
    [document] = load("a.tsv", SHEET).documents
    document = document.renamed({"staff": "pers"}).extended([Entity(29, 39, "deed")])
    write([document], "webanno", tmp_path / "out")
    assert changed_rows(tmp_path / "out/a.tsv") == [
        "Acme old firm[6]|*[5] org[6]|deed[5] _ _ _ _",
        "hired *[5] deed[5] _ _ _ _",
        "Bo * pers _ employs true 1-9[6_0]",
    ]


def test_a_file_without_a_layer_for_entities_gains_one(load, tmp_path):
    tags = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue"
    sheet = f"#FORMAT=WebAnno TSV 3.3\n{tags}\n\n\n#Text=Ada\n1-1\t0-3\tAda\tNNP\t\n"
    [document] = load("a.tsv", sheet).documents
    write([document.extended([Entity(0, 3, "pers")])], "webanno", tmp_path / "out")
    lines = (tmp_path / "out/a.tsv").read_text().splitlines()
    assert (lines[1], lines[-1]) == (tags, "1-1\t0-3\tAda\tNNP\t*\tpers\t")
    assert load(tmp_path / "out").entities == [("Ada", "pers")]


def test_links_to_a_dropped_span_are_not_left_dangling(load, tmp_path):
    frames = "#T_SP=my.Frame|ROLE_my.Frame:roles_my.FrameRolesLink|my.Span"
    sheet = f"#FORMAT=WebAnno TSV 3.3\n#T_SP=my.Span|label\n{frames}\n\n\n#Text=Ada\n"
    [document] = load("a.tsv", sheet + "1-1\t0-3\tAda\tpers\tagent\t1-1\t\n").documents
    with pytest.raises(PatternnerError, match="its layer Frame"):
        write([document.unannotated()], "webanno", tmp_path / "out")


def test_webannos_samples_come_back_as_they_are(corpora, tmp_path):
    for path in (corpora / "formats/webanno").rglob("*.tsv"):
        write(read(path), "webanno", tmp_path)
        assert (tmp_path / path.name).read_text() == path.read_text()


def test_a_renamed_prodigy_span_keeps_its_keys_and_a_finding_does_not_take_them(load, tmp_path):
    spans = [{"start": at, "end": at + 3, "label": f"t{at}", "by": at} for at in (0, 8)]
    tokens = [{"start": at, "end": at + 3} for at in (0, 4, 8)]
    task = {"text": "Ada met Bob", "spans": spans, "tokens": tokens}
    (document,) = load("a.jsonl", json.dumps(task)).documents
    document = document.renamed({"t0": "PER", "t8": ""}).extended([Entity(8, 11, "X", score=0.5)])
    write([document], "prodigy", tmp_path / "b.jsonl")
    written = json.loads((tmp_path / "b.jsonl").read_text())["spans"]
    assert [(span["label"], span.get("by")) for span in written] == [("PER", 0), ("X", None)]
