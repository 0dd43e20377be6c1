from random import Random

import pytest

from patternner.document import Document
from patternner.errors import InputError
from patternner.files import cache
from patternner.text import wordlists
from patternner.text.analysis import Analyser
from patternner.text.itemise import itemise
from patternner.text.spelling import normal
from patternner.text.vocabulary import Vocabulary
from patternner.text.wordlists import WordLists, ambiguous_entries
from tests.examples import hand_made, markup

CITIES = """
<no entity> +1
<loc> @city.first +5
@city.word <in loc> @city.word +5
@city.last </loc> +5
<loc> !@city -20
<in loc> !@city -20
"""


def naive_search(words, lists):
    def fits(listed, word):
        return listed.lower() == word.lower() and (listed[0].islower() or word[0].isupper())

    found = set()
    for name, entries in lists.items():
        start = 0
        while start < len(words):
            rest = words[start:]
            fitting = [len(e) for e in entries if len(e) <= len(rest) and all(map(fits, e, rest))]
            if length := max(fitting, default=0):
                found |= {(start + k, f"{name}.word") for k in range(length)}
                found |= {(start, f"{name}.first"), (start + length - 1, f"{name}.last")}
            start += length or 1
    return found


def test_compiledfind_what_a_naive_search_finds():
    analyser = Analyser("xx")
    words = [spelled for c in "abcdef" for spelled in (c * 2, c.upper() + c, c.upper() * 2)]
    for seed in range(30):
        random, vocabulary = Random(seed), Vocabulary()
        lists = {
            name: [random.choices(words, k=random.randint(1, 3)) for _ in range(seed)]
            for name in ("city", "river")
        }
        texts = {name: "\n".join(map(" ".join, entries)) for name, entries in lists.items()}
        text = random.choices(words, k=60)
        analysis = analyser.analyse([Document(" ".join(text))])
        compiled = WordLists(texts, analyser.splitter.tokeniser)
        rows = itemise(analysis, vocabulary, compiled, None).items.of_position
        found = {
            (position - 1, vocabulary.items[item].value)
            for position, item in zip(rows.row_numbers(), rows.values, strict=True)
            if vocabulary.items[item].kind == "list"
        }
        assert found == naive_search(text, lists)


def test_a_list_may_have_comments_columns_and_any_spacing():
    cities = "# York\r\n\r\n  New   York \r\nSaint-E\u0301tienne\t17\r\nL’Aquila"
    book = hand_made(CITIES, city=cities)
    assert markup(book("York, NEW  YORK, new york, Saint-Étienne, L'Aquila, 17.")) == (
        "York, <loc>NEW  YORK</loc>, new york, <loc>Saint-Étienne</loc>, <loc>L'Aquila</loc>, 17."
    )


def test_a_list_on_one_line_is_refused():
    with pytest.raises(InputError, match="city:2: this entry has over 40 words"):
        hand_made(CITIES, city="Lima\n" + "Oslo, " * 50)("Oslo")


@pytest.mark.parametrize("seed", range(3))
def test_ambiguous_entries_against_brute_force(seed):
    choose = Random(seed)
    spellings = ["Zoé", "Zoe\u0301", "a b", "a\u00a0 b ", "ab", "l’eau", "l'eau", "# c", ""]
    lines = [(choose.choice(spellings), choose.choice(["Q1", "Q2", ""])) for _ in range(14)]
    names = [" ".join(normal(entry).split()) for entry, _ in lines]
    ids = {
        name: {ref for other, (_, ref) in zip(names, lines, strict=True) if other == name and ref}
        for name in names
    }
    expected = {name: refs for name, refs in ids.items() if len(refs) > 1 and name[:1] not in "#"}
    found = ambiguous_entries("".join(f"{entry}\t{ref}\n" for entry, ref in lines))
    assert {name: set(refs) for name, refs in found.items()} == expected


@pytest.mark.filterwarnings("ignore")
def test_a_long_list_is_split_once_for_each_text_and_tokeniser(
    grammar, write, monkeypatch, tmp_path
):
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr(wordlists, "LONG_LIST", 10)
    splits, split = [], wordlists._split
    monkeypatch.setattr(
        wordlists, "_split", lambda name, *rest: splits.append(name) or split(name, *rest)
    )

    def found(entries, **options):
        write(entries, "long.txt")
        book = grammar('list long from "long.txt"\n<x> @long </x>', **options)
        document = book("Go to St. Ives, Oslo or l'Isle.")
        return [(document.words(e), e.ref) for e in document.entities], book.grammar.warnings

    entries = "St. Ives\tQ1\nOslo\tQ2\nOslo\tQ3\n" + '"Lima"\n' * 22
    first = found(entries)
    assert first[0] == [("St. Ives", "Q1"), ("Oslo", None)] and "2 more such" in first[1][-1]
    assert found(entries) == first and splits.count("long") == 1
    assert found(entries + "Isle\tQ4")[0] == first[0]
    assert ("Isle", "Q4") in found(entries + "Isle\tQ4", language="fr")[0]
