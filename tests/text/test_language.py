import pytest

import patternner
from patternner.cli import main
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.packs.tagger import accuracy
from patternner.packs.treebanks import read_treebanks
from patternner.text.analysis import Analyser
from patternner.text.language import detect_language, language_code, language_mismatch
from patternner.text.places import TAGS
from tests.examples import tagged


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The children walked home through the rain with their neighbour.", "en"),
        ("Les enfants sont rentrés à la maison sous la pluie avec leur voisin.", "fr"),
        ("Die Kinder gingen mit ihrem Nachbarn durch den strömenden Regen nach Hause.", "de"),
        ("Los niños volvieron a casa bajo la lluvia con su vecino y el perro.", "es"),
        ("De kinderen liepen met hun buurman door de regen naar het huis.", "nl"),
        ("孩子们冒着雨和邻居一起回家。", "zh"),
    ],
)
def test_the_language_is_detected(text, language):
    assert detect_language([Document(text)]) == language


@pytest.mark.parametrize("text", ["", "12 34", "Børnene gik hjem gennem regnen med naboen."])
def test_an_unclear_language_is_asked_for(text):
    with pytest.raises(PatternnerError, match="--lang"):
        detect_language([Document(text)])


def test_language_codes():
    assert {language_code(given) for given in ("fr", "FR", "fr-FR", " fr_CA")} == {"fr"}
    for given in ("French", "../fr"):
        with pytest.raises(PatternnerError, match="not a language code"):
            language_code(given)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "She visited the museums", "she/PRON visit/VERB the/DET museum/NOUN"),
        ("fr", "Paul visitait les musées", "paul/PROPN visiter/VERB le/DET musée/NOUN"),
    ],
)
def test_lemmas_and_tags(language, text, expected):
    analysis = Analyser(language).analyse([Document(text)])
    pairs = zip(analysis.words.at[1:-1], analysis.tags[1:-1], strict=True)
    assert " ".join(f"{analysis.words.lemmas[word]}/{TAGS[tag]}" for word, tag in pairs) == expected


@pytest.mark.parametrize(
    ("treebank", "least"),
    [
        ("en-ewt", 0.93),
        ("fr-gsd", 0.93),
        ("de-gsd", 0.92),
        ("es-gsd", 0.92),
        ("nl-lassysmall", 0.88),
    ],
)
def test_the_tagger_on_unseen_text(corpora, treebank, least):
    language, files = treebank[:2], (corpora / "treebanks" / treebank).glob("*-test.conllu")
    sentences = list(read_treebanks(files))
    assert accuracy(Analyser(language).tagger, sentences, language) >= least


GERMAN = "Der Zug nach Basel war nicht pünktlich, und die Gäste mussten auf dem Bahnsteig warten."


@pytest.mark.parametrize(
    ("language", "text", "seeming"),
    [
        ("fr", GERMAN, "German"),
        ("fr", GERMAN.upper(), "German"),
        ("cs", GERMAN, "German"),
        ("de", GERMAN, None),
        ("zh", "The train to Basel was late, and the guests had to wait for it.", "English"),
        (
            "zh",
            "他在书里读到 to be or not to be, that is the question 这句话，想了很久。" * 2,
            None,
        ),
        ("en", "开往巴塞尔的火车晚点了，客人们只好在站台上等了很久。", "another script"),
        (
            "pt",
            "El tren no llegó, pero los viajeros esperaron con sus maletas en el andén.",
            "Spanish",
        ),
        ("fr", "Das ist gut.", None),
        ("fr", "Ursula von der Leyen, Jan van den Berg, Karl zu Solms, Weil am Rhein", None),
        ("en", "She sang 'Ich bin von Kopf bis Fuß auf Liebe eingestellt' at the end of it.", None),
        ("eu", GERMAN, None),
    ],
)
def test_text_in_another_language_is_doubted(language, text, seeming):
    doubt = language_mismatch([Document(text)], language)
    assert f"to be in {seeming}," in doubt if seeming else doubt is None


def test_a_book_warns_once_of_another_language(grammar):
    book = grammar('<loc> "Basel" </loc>', "fr")
    with pytest.warns(UserWarning, match="in German, but is read as French") as caught:
        book(GERMAN), list(book.pipe([GERMAN]))
    assert len(caught) == 1


def test_a_run_names_the_file_in_another_language(write, tmp_path, capsys):
    rules = write('language fr\n<loc> "Basel" </loc>')
    write("Le train pour Bâle était en retard, et il a fallu attendre sur le quai.", "in/a.txt")
    write(GERMAN, "in/b.txt")
    with pytest.raises(SystemExit):
        main(["annotate", str(tmp_path / "in"), "--grammar", str(rules)])
    (line,) = (line for line in capsys.readouterr().err.splitlines() if "German" in line)
    assert "b.txt: text in another language" in line and "more)" not in line


def test_a_grammar_gives_mining_its_language(write):
    rules = write('language de\n<loc> "Basel" </loc>')
    corpus = [tagged("Nach <loc>Basel</loc>.")]
    assert patternner.mine(corpus, grammars=[rules]).language == "de"
