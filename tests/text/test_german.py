"""German gives every noun a capital, and none of them may pass for a name."""

import pytest

from patternner.document import Document
from patternner.learn.raw.phrases import capitalised_phrases, spans_of
from patternner.learn.raw.text import RawText
from patternner.text.analysis import Analyser
from patternner.text.dictionary import dictionary_status

TEXT = (
    "Gestern hat der Minister Bruno Kreisky in Wien mit den Arbeitern über die Löhne gesprochen. "
    "Die Regierung gibt dem Roten Kreuz ein Haus in der Stadt."
)


@pytest.mark.parametrize(
    ("words", "status"),
    [("haus stadt städte mutter regierung museum firma", "common"), ("berlin europas", "name")],
)
def test_the_dictionary_tells_nouns_from_names(words, status):
    assert set(map(dictionary_status("de"), words.split())) == {status}


def test_the_tagger_tells_them_apart():
    text = RawText([Document(TEXT)], Analyser("de"))
    proper = {word for word, is_so in zip(text.written, text.tagged("PROPN"), strict=True) if is_so}
    assert proper - {"Roten", "Kreuz"} == {"Bruno", "Kreisky", "Wien"}


def test_no_noun_of_raw_text_is_a_candidate_name():
    text = RawText([Document(TEXT)], Analyser("de"))
    start, end, _ = capitalised_phrases(text, spans_of([]))
    found = [" ".join(text.written[s:e]) for s, e in zip(start, end, strict=True)]
    assert found == ["Bruno Kreisky", "Wien", "Roten Kreuz"]
