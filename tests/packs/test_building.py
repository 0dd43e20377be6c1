from zlib import crc32

import numpy as np
import pytest

import patternner
from patternner import Document, PatternnerError, build_pack
from patternner.cli import main
from patternner.files.resources import PACKS
from patternner.packs.vectors import compress
from patternner.text.analysis import Analyser
from patternner.text.pack import Pack
from patternner.text.places import TAGS
from patternner.text.vectors import Vectors
from patternner.text.wordlists import entries, pack_lists
from tests.examples import tagged

pytest.importorskip("babel")
pytest.importorskip("wordfreq")

SEEN = ["København", "Aarhus", "Odense", "Danmark", "Europa", "Tyskland"]
UNSEEN = "Sverige"
OTHERS = ["Morgen", "Huset", "Vand", "Arbejde", "Penge", "Livet"]
SENTENCES = [
    "Den/DET gamle/ADJ hund/NOUN sover/VERB ./PUNCT",
    "Hun/PRON ser/VERB hr./NOUN Holm/PROPN ./PUNCT",
]


class StandIn:
    """An encoder that knows one thing: which words are places."""

    def encode(self, words, advance):
        advance(len(words))
        noise = [np.random.default_rng(crc32(word.encode())).normal(size=16) for word in words]
        is_place = np.isin(words, [*SEEN, UNSEEN])[:, None]
        return np.where(is_place, 3 + 0.1 * np.array(noise), noise)


def conllu(sentences):
    rows = (
        [f"{n}\t{pair.replace('/', chr(9) + '_' + chr(9))}" for n, pair in enumerate(s.split(), 1)]
        for s in sentences
    )
    return "".join("".join(row + "\t_" * 6 + "\n" for row in part) + "\n" for part in rows)


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "train.conllu"
    path.write_text(conllu(SENTENCES * 5), "utf-8")
    return path


@pytest.fixture(scope="module")
def pack(tmp_path_factory, treebank):
    out = tmp_path_factory.mktemp("packs") / "da"
    return build_pack("da", out, treebanks=[treebank], encoders=[StandIn()], words=3000)


def tags(analyser, text):
    return " ".join(TAGS[tag] for tag in analyser.analyse([Document(text)]).tags[1:-1])


def test_a_pack_has_conventions_a_tagger_lists_and_vectors(pack):
    analyser = Analyser("da", Pack.chosen(pack, "da"))
    assert tags(analyser, "Hun ser hr. Holm.") == "PRON VERB NOUN PROPN PUNCT"
    assert analyser.conventions.starters == {"Den", "Hun"}
    lists = pack_lists("da", pack)
    assert "Tyskland" in entries(lists["country"]) and "Paris" in entries(lists["city"])
    assert "dollar" in entries(lists["currency"])
    assert len(Vectors.load(pack / "vectors.npz").words) == 3000


def test_a_book_learns_from_the_vectors_and_then_needs_no_pack(pack, tmp_path):
    lines = [*(f"Vi ser <loc>{w}</loc> nu." for w in SEEN), *(f"Vi ser {w} nu." for w in OTHERS)]
    corpus = [tagged(line) for line in lines * 3]
    moved = pack.rename(tmp_path / "pack")
    try:
        book = patternner.mine(corpus, pack=moved, support=2, without=("lists", "affixes"))
        book.save(tmp_path / "book")
    finally:
        moved.rename(pack)
    book = patternner.load(tmp_path / "book")
    assert book.language == "da"
    assert book.contents.pack.files == Pack.read(pack).files
    assert [len(book(f"Vi ser {word} nu.").entities) for word in (UNSEEN, "Verden")] == [1, 0]
    with pytest.warns(UserWarning, match="Give --pack"):
        patternner.mine(corpus, language="da", earlier=book, without=("lists",))


def test_the_commands(treebank, tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        assert stop.value.code == 0
        return capsys.readouterr().err

    out, corpus = tmp_path / "da", tmp_path / "corpus.jsonl"
    said = run("pack", "da", "--out", out, "--words", 0, "--treebank", treebank, "--test", treebank)
    assert "100.0% of 50 words" in said and "that figure is too high" in said
    patternner.write([tagged("Hun ser hr. <pers>Holm</pers>.")] * 6, "jsonl", corpus)
    run("mine", corpus, "--pack", out, "--out", tmp_path / "book")
    assert (tmp_path / "book/pack/tagger.npz").read_bytes() == (out / "tagger.npz").read_bytes()


def test_building_again_keeps_what_was_edited(treebank, tmp_path):
    build_pack("da", tmp_path, words=0)
    edits = {"language.toml": 'abbreviations = "fx."', "lists/month.txt": "glugmåned"}
    for name, text in edits.items():
        (tmp_path / name).write_text(text, "utf-8")
    build_pack("da", tmp_path, treebanks=[treebank], words=0)
    assert {name: (tmp_path / name).read_text("utf-8") for name in edits} == edits
    assert (tmp_path / "tagger.npz").exists()


def test_the_pack_that_ships_supplies_what_another_lacks(tmp_path):
    pack = Pack.chosen(build_pack("fr-CA", tmp_path, words=0), "fr")
    assert pack.files == Pack.of("fr").files
    assert pack.vectors_path("fr") == PACKS / "fr" / "vectors.npz"


def test_a_wrong_folder_is_refused(pack, tmp_path):
    (tmp_path / "thesis.txt").touch()
    corpus = [tagged("<pers>Ada</pers> sover.")]
    with pytest.raises(PatternnerError, match="not a language pack"):
        build_pack("da", tmp_path, words=0)
    with pytest.raises(PatternnerError, match="no language pack here"):
        patternner.mine(corpus, language="da", pack=tmp_path)
    with pytest.raises(PatternnerError, match="for the language da, not sv"):
        build_pack("sv", pack, words=0)
    with pytest.raises(PatternnerError, match="for the language da, not sv"):
        patternner.mine(corpus, language="sv", pack=pack)


def test_a_language_that_wordfreq_lacks_gets_no_neighbours_words(tmp_path):
    with pytest.raises(PatternnerError, match="--words 0"):
        build_pack("eu", tmp_path / "eu", encoders=[StandIn()])
    assert not (tmp_path / "eu").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no sentences"),
        ("Hun sover.", "must be CoNLL-U"),
        ("1\tHun\tO\n", "no universal tag"),
        (conllu(["Hun/PRP"]), "no universal tag"),
        (conllu(["_/PRON _/VERB"]), "without its words"),
    ],
)
def test_a_faulty_treebank_is_named(tmp_path, text, cause):
    (path := tmp_path / "bad.conllu").write_text(text)
    with pytest.raises(PatternnerError, match=rf"bad\.conllu.*{cause}"):
        build_pack("da", tmp_path / "da", treebanks=[path], words=0)


def test_a_treebank_saved_on_windows(pack, treebank, tmp_path):
    (path := tmp_path / "a.conllu").write_text(
        treebank.read_text("utf-8"), "utf-8-sig", None, "\r\n"
    )
    again = build_pack("da", tmp_path / "da", treebanks=[path], words=0)
    assert Pack.read(again).files == Pack.read(pack).files


@pytest.mark.parametrize(
    ("language", "word"), [("de", "Straße"), ("el", "της"), ("nl", "IJs"), ("tr", "İçin")]
)
def test_words_are_spelled_as_in_texts(language, word):
    from patternner.packs.vocabulary import common_words

    assert word in common_words(language, 8000)


def test_compressed_vectors_keep_their_nearest_neighbours():
    random = np.random.default_rng(0)
    twins = np.repeat(random.normal(size=(200, 160)), 2, axis=0) + random.normal(0, 0.3, (400, 160))
    unit = compress(list(map(str, range(400))), [twins]).unit(slice(None))
    assert ((unit @ unit.T - np.eye(400)).argmax(axis=1) == np.arange(400) ^ 1).all()


def test_a_hugging_face_model(tmp_path):
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("torch")
    letters = "abcdefghijklmnopqrstuvwxyzæøå"
    letters += letters.upper()
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(model := tmp_path / "model")
    (model / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    (model / "tokenizer_config.json").write_text('{"do_lower_case": false}')

    out = build_pack("da", tmp_path / "da", encoders=[model], words=1000)
    assert Vectors.load(out / "vectors.npz").words[:2] == ["i", "I"]
    with pytest.raises(PatternnerError, match="the encoder knows only"):
        build_pack("ru", tmp_path / "ru", encoders=[model], words=1000)
    with pytest.raises(PatternnerError, match="cannot load the encoder"):
        build_pack("da", out, encoders=[out], words=1000)
