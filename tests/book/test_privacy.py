"""A word is private unless the language has it as a common word and the corpus uses it as one."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import patternner
from patternner.book.contents import NAMES
from patternner.book.privacy import Privacy
from patternner.book.verdicts.entries import EntryVerdict
from patternner.book.word_lists import sides
from patternner.cli import main
from patternner.files.resources import PACKS
from patternner.rules.parse import parse_rules
from patternner.rules.spell import spell_rule
from patternner.text.analysis import Analyser
from patternner.text.learned_lists import entries_of, is_learned, knows_words
from patternner.text.pack import VECTORS
from patternner.text.spelling import normal
from patternner.text.vectors import Vectors
from patternner.text.vocabulary import Item
from tests.examples import tagged


def privacy(text, language="en"):
    analysis = Analyser(language).analyse([patternner.Document(text)])
    return Privacy(analysis, np.zeros(len(analysis.words.at), np.int32))


@pytest.mark.parametrize(
    ("language", "text", "private", "public"),
    [
        (
            "en",
            "Yesterday Mr Baker of 17 Thistle Lane, Reading, saw her nurse in March. Hunter left.",
            "Baker baker 17 Thistle Reading Hunter Quorn",
            "Yesterday Mr of saw her nurse March , table",
        ),
        (
            "en",
            "the nurse gave mark baker and john thistle their tablets in reading, room 9.",
            "mark baker john thistle reading 9",
            "the nurse gave and their tablets",
        ),
        ("en", "THE NURSE SAW ROSE CARTER IN DERBY.", "ROSE CARTER DERBY", "THE NURSE IN"),
        ("en", "The nurse saw carol mason.", "carol mason", "The nurse"),
        (
            "en",
            "A brown dog, a brown cat and a brown hen bit Ada Brown in Akron, Okla. at noon.",
            "Brown Ada Okla.",
            "brown dog",
        ),
        ("fr", "Le médecin du village a vu M. Boulanger très tôt.", "Boulanger", "Le du M. très"),
        (
            "es",
            "El médico vio a Pilar Cabrera en el hospital de Cuenca. Luego leyó El País.",
            "Pilar Cabrera Cuenca País",
            "el médico vio hospital de",
        ),
        (
            "de",
            "Die Ärztin sah Herrn Müller aus Siegen. Der Müller gab der jungen Ärztin zwei "
            "Tabletten von Siemens. Wir zählten Tabletten.",
            "Müller Siegen Siemens",
            "Die Ärztin Herrn sah Tabletten",
        ),
        (
            "zh",
            "患者欧阳明月住在杭州市文三路412号，我们给王小虎服用药物。",
            "欧阳明 月 杭州市 文三路 412 王小虎",
            "患者 我们 服用 药物",
        ),
        ("hi", "राम ने सीता को किताब दी।", "राम सीता", "ने को"),
        ("eu", "Gaur Mikel Etxeberria etorri da.", "Mikel Etxeberria etorri", "."),
    ],
)
def test_which_words_are_private(language, text, private, public):
    is_secret = privacy(text, language).is_secret
    assert [word for word in f"{private} {public}".split() if is_secret(word)] == private.split()


def test_a_new_kind_of_test_is_private_until_it_is_declared():
    is_private = privacy("The nurse left.").is_private
    assert is_private(Item("soundex", "N620")) and is_private(Item("doc.first", Item("new", "x")))
    assert not is_private(Item("shape", "Xx")) and is_private(Item("trigger", "quorn"))


@pytest.mark.parametrize(
    ("language", "text", "name", "words"),
    [
        ("en", "We saw Rose Hill. " + "A rose grew on a hill. " * 3, "rose hill", "a hill"),
        ("zh", "张伟来了。他很紧张。祖国伟大。", '"张" "伟"', '"紧" "张"'),
    ],
)
def test_harmless_tests_that_spell_a_name_are_private(language, text, name, words):
    rules = parse_rules(f"{name} <drug> +1\n{words} <drug> +1", "")
    assert list(map(privacy(text, language).quotes, rules)) == [True, False]


PEOPLE = ("Grace Porter", "Amadou Keita", "Frank Mason", "Ysolde Vantreight")
RECORDS = [
    f"We admitted {person}, aged 83, of 2714 Laurel Drive, Dayton. "
    f"The nurse gave {person} <drug>{drug}</drug> at night."
    for person, drug in product(PEOPLE, ("aspirin", "insulin", "heparin"))
]
IN_RECORDS = re.compile(
    r"grace|porter|amad|keita|frank|mason|ysol|vant|laurel|dayton|83|271|714|\*ton|\*ita", re.I
)


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize("case", [str, str.lower])
def test_names_and_numbers_that_are_not_annotated_stay_out_of_shared_files(names, case):
    documents = [tagged(case(record)) for record in RECORDS]
    book = patternner.mine(documents, language="en", support=2, names=names, without=("classes",))
    quoting = {rule.file for rule in book.rules if IN_RECORDS.search(spell_rule(rule))}
    assert quoting <= ({NAMES} if names else set())
    assert [entity.type for entity in book(documents[0].text).entities] == ["drug"]


def learned_lists(book):
    return {name: text for name, text in book.contents.lists.items() if is_learned(text)}


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize(
    ("language", "records", "secrets"),
    [
        (
            "en",
            [*RECORDS, "We saw Mr Vant, McVant, DeVant, LaVant, DuVant and LeVant in room 40417."],
            r"Ysolde|Vant|2714|40417",
        ),
        (
            "zh",
            [
                f"患者{name}住在40417号，编号QZXV，我们给他服用<drug>{drug}</drug>。"
                for name, drug in product(("欧阳曌翀", "王曌翀"), ("胰岛素", "肝素", "青霉素"))
            ],
            r"曌|翀|40417|QZXV",
        ),
    ],
)
def test_shared_lists_owe_no_entry_and_no_gap_to_a_name(names, language, records, secrets):
    documents = list(map(tagged, records))
    earlier = patternner.mine(documents[:3], language=language, preset="paper", names=names)
    # A verdict keeps a list in the book, whichever lists its rules test.
    noted = {(name, "x"): EntryVerdict("note") for name in ("name_word", "name_word_character")}
    earlier = patternner.RuleBook(replace(earlier.contents, entry_verdicts=noted))
    book = patternner.mine(documents, language=language, support=2, names=names, earlier=earlier)
    lists = learned_lists(book).values()
    shared = ["\n".join(sides(text)[0]) if names else text for text in lists]
    pack = set(map(normal, Vectors.load(PACKS / language / VECTORS).words))
    entries = {entry for text in shared for entry in entries_of(text)}
    assert not [entry for entry in entries - pack if re.search(secrets, entry)]
    assert pack <= {entry for text in filter(knows_words, shared) for entry in entries_of(text)}


def test_an_article_is_no_name_for_standing_in_one():
    bodies = ("Consejo", "Senado", "Cabildo", "Ateneo", "Congreso", "Liceo")
    texts = [f"Ayer votó el <org>{body}</org> y cerró el debate." for body in bodies]
    texts.append("Lo contó <org>El Mundo</org> ayer.")
    book = patternner.mine(map(tagged, texts), language="es", support=3, preset="cues")
    files = {rule.file for rule in book.rules if spell_rule(rule).startswith("el <org>")}
    assert files and NAMES not in files


def test_unmarked_people_of_a_real_corpus_stay_out_of_a_book_without_names(corpora, tmp_path):
    paths = sorted((corpora / "entities/multileg-en/train").glob("*.jsonl"))
    paths = [path for path in paths if path.stat().st_size < 20_000]
    documents = list(patternner.read(paths, language="en"))
    people = " ".join(
        d.text[e.start : e.end] for d in documents for e in d.entities if e.type == "PER"
    )
    ordinary = set(re.findall(r"\w+", " ".join(document.text for document in documents)))
    secrets = {word.lower() for word in re.findall(r"\w{4,}", people) if word.istitle()} - ordinary
    assert len(secrets) > 50
    options = ["--lang", "en", "--map", "PER=", "--no-names", "--support", "2"]
    with pytest.raises(SystemExit) as ended:
        main(["mine", *map(str, paths), *options, "--out", str(tmp_path)])
    assert not ended.value.code and len((book := patternner.load(tmp_path)).rules) > 20

    def quoted(*texts):
        return secrets.intersection(re.findall(r"\w+", " ".join(texts).lower()))

    files = [path for suffix in ("rules", "tsv", "toml") for path in tmp_path.glob(f"*.{suffix}")]
    assert not quoted(*(path.read_text("utf-8") for path in files))
    # The lists sort every word that comes with the language, whether the corpus has it or not.
    known = quoted(*Vectors.load(PACKS / "en" / VECTORS).words)
    assert len(secrets - known) > 10
    assert quoted(*learned_lists(book).values()) <= known
