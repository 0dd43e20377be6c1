"""A grammar with a rule book: precedence, pass-through, and the book's own copy."""

import shutil
from dataclasses import replace

import pytest

import patternner
from patternner.errors import GrammarError
from patternner.files.resources import GRAMMARS
from patternner.rulebook import RuleBook
from patternner.rules.parse import parse_rules
from patternner.rules.spell import rule_id, spell_rule
from tests.examples import STAFF, contents, hand_made, markup, tagged

NAMES = """
<no entity> +1
<pers> shape:Xx +3
shape:Xx <in pers> shape:Xx +9
shape:Xx </pers> +3
<in pers> !shape:Xx -20
!shape:Xx <in pers> -20
<pers> !shape:Xx -20
"""
TRIP = "Soon, Mia Dunn flew to Bern last week."
TOWNS, FIRMS = ([f"Z{vowel}{letter}" for letter in "bcdfghjklmnq"] for vowel in "au")


def visits(towns, others):
    """Little but a grammar could tell the two kinds apart."""
    pairs = zip(towns, others, strict=True)
    return "\n".join(f"We like <loc>{town}</loc>. We like {thing}." for town, thing in pairs)


def mined_with(*grammars, corpus=STAFF, **options):
    options["without"] = ["lists", "learned lists"]  # a whole pack's take seconds to compile
    return patternner.mine([tagged(corpus)], language="en", grammars=grammars, **options)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ('<org> "Acme" </org>', "so <pers>Ada</pers> <org>Acme</org> left"),
        ('<_step> "Acme" </_step>', "so <pers>Ada Acme</pers> left"),
        ('never <pers> "May" </pers>', "in May we saw <pers>Theresa May</pers>"),
        ('<org> "Acme" </org> +9', "so <org>Acme</org> left"),
    ],
)
def test_the_book_fills_in_around_a_grammar(write, rules, expected):
    book = hand_made(NAMES).with_grammar(write(rules))
    assert markup(book(tagged(expected).text)) == expected


def test_never_bars_a_type_under_its_new_name(write):
    book = hand_made(NAMES).with_grammar(write('never <PER> "May" </PER>'))
    assert markup(book("in May")) == "in <pers>May</pers>"
    assert markup(book.renamed({"PER": "pers"})("in May")) == "in May"


def test_a_weighted_line_does_not_silently_read_the_books_list(write):
    with pytest.raises(GrammarError, match="would be the book's list"):
        hand_made(NAMES, city="Oslo").with_grammar(write("list city = Bern\n<loc> @city +1"))


def test_mining_weighs_a_grammar_and_passes_its_other_types_through(write):
    rules = '<pers> weather </pers>\n<time> last week </time>\n<word> "Dunn" </word>'
    assert markup(mined_with(write(rules))(f"{TRIP} The weather was bad.")) == (
        "Soon, <pers>Mia Dunn</pers> flew to <loc>Bern</loc> <time>last week</time>. "
        "The weather was bad."
    )


def test_mined_rules_test_the_grammars_entities(write):
    grammar = write(f"list m = {', '.join(TOWNS)}\n<_town> @m </_town>")
    book = mined_with(grammar, corpus=visits(TOWNS[1:], FIRMS[1:]))
    assert any("_town" in spell_rule(rule) for rule in book.rules)
    assert markup(book("We like Zab. We like Zub.")) == "We like <loc>Zab</loc>. We like Zub."


def test_mined_rules_name_the_pass_that_they_trust(write):
    passes = {"sure": TOWNS, "guesses": FIRMS}
    rules = (f"pass {n}:\nlist {n} = {', '.join(w)}\n<_x> @{n} </_x>" for n, w in passes.items())
    book = mined_with(write("\n".join(rules)), corpus=visits(TOWNS[1:], FIRMS[1:]))
    assert any("by:sure" in spell_rule(rule) for rule in book.rules)
    assert markup(book("We like Zab. We like Zub.")) == "We like <loc>Zab</loc>. We like Zub."
    _, guess = book.contents.grammar.rules
    by_id = f"<*> -1\n<whole loc> by:{rule_id(guess)}.word </loc> +3"
    book = RuleBook(replace(book.contents, rules=list(parse_rules(by_id, "mined.rules"))))
    assert markup(book("We like Zab. We like Zub.")) == "We like Zab. We like <loc>Zub</loc>."


def test_must_and_never_bind_a_weighed_book(write):
    book = mined_with(write('must <org> "Mia" "Dunn" </org>\nnever <loc> "Bern" </loc>'))
    found = markup(book("Soon, Mia Dunn flew to Bern."))
    assert "<org>Mia Dunn</org>" in found and "<loc>Bern</loc>" not in found
    barring = book.with_grammar(write("never <org> _ _ </org>", "other.rules"))
    assert "<org>" not in markup(barring("Soon, Mia Dunn flew to Bern."))


def test_new_names_hold_for_the_corpus_and_the_grammar(write):
    rules = '<TIME> last week </TIME>\n<WHEN> "Soon" </WHEN> +30'
    book = mined_with(write(rules), renames={"pers": "PER", "TIME": "date", "WHEN": "date"})
    assert {e.type for e in book(TRIP).entities} == {"PER", "loc", "date"}


@pytest.mark.parametrize("root", ["own/main.rules", "en", "with_shipped.rules", "by_path.rules"])
def test_a_book_carries_its_grammar(write, tmp_path, monkeypatch, root):
    write('include "../own/parts/days.rules"', "source/own/main.rules")
    write('list d from "../days.txt"\n<time> @d </time>', "source/own/parts/days.rules")
    write("last week\tD1", "source/own/days.txt")
    write('include "en"\n<verb> fly </verb>', "source/with_shipped.rules")
    write('include "link/en"', "source/by_path.rules")
    (tmp_path / "source/link").symlink_to(GRAMMARS)
    monkeypatch.chdir(tmp_path / "source")
    book = mined_with(root)
    book.save(tmp_path / "book")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("source")
    shutil.move("book", "elsewhere")
    copy = patternner.load("elsewhere")
    assert all(path.parts[0] == "elsewhere" for path in copy.contents.grammar.sources)
    assert "<time>last week</time>" in markup(book(TRIP))
    assert copy(TRIP) == book(TRIP)
    copy.save("again")
    assert contents(tmp_path / "again").keys() == contents(tmp_path / "elsewhere").keys()
