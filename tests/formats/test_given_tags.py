import pytest

import patternner
from patternner.errors import PatternnerError
from patternner.settings import Settings
from patternner.text.analysis import Analyser
from patternner.text.places import TAGS


def tagged(lemma, entity):
    return f"We\tPP\twe\tO\nsaw\tVVD\t{lemma}\tO\nOak\tNP\t<unknown>\t{entity}\n.\tSENT\t.\tO\n"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_form_keeps_each_of_its_given_lemmas(load, language):
    documents = load("a.tt", tagged("see", "O") + tagged("saw", "O")).documents
    analysis = Analyser(language, settings=Settings(given_tags=True)).analyse(documents)
    pairs = zip(analysis.words.at, analysis.tags, strict=True)
    found = [f"{analysis.words.lemmas[word]}/{TAGS[tag]}" for word, tag in pairs if word]
    assert " ".join(found) == "we/PRON see/VERB oak/PROPN /PUNCT we/PRON saw/VERB oak/PROPN /PUNCT"


def test_a_book_uses_given_lemmas_and_refuses_input_without_them(load, tmp_path):
    corpus = load("a.tt", (tagged("see", "B-pers") + tagged("saw", "O")) * 10).documents
    patternner.mine(corpus, language="en", preset="paper", given_tags=True).save(tmp_path / "book")
    book = patternner.load(tmp_path / "book")
    assert [e[:3] for e in book.predict(corpus)[0].entities] == [e[:3] for e in corpus[0].entities]
    with pytest.raises(PatternnerError, match="lacks lemmas or parts of speech"):
        book("We saw Oak.")
