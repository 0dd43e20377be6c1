"""What the input or a grammar settles is read as if the book had found it."""

from dataclasses import replace

import pytest

from tests.examples import hand_made, markup, tagged

# "Herr" is an entity unless the gap after it opens one.
RULES = """
<*> -1
<in *> -9
<whole name> "Herr" </name> +2
"Herr" </name> -0.5
"Herr" <no entity> -3
"Herr" </*> "Cotta" -1
<whole name> "Cotta" </name> +6
<whole name> "Cotta" "zu" _+ "X" </name> +1
"""
BARE = "Mit Herr Cotta sprach er"
FOUND = "Mit Herr <name>Cotta</name> sprach er"


def test_an_entity_of_the_input_leaves_its_neighbours_as_they_were():
    book = hand_made(RULES, "de")
    assert markup(book(BARE)) == markup(book(tagged(FOUND))) == FOUND


@pytest.mark.parametrize("force", ["", "must"])
def test_so_does_one_of_a_grammar(write, force):
    book = hand_made(RULES, "de").with_grammar(write(f'{force} <name> "Cotta" </name>'))
    assert markup(book(BARE)) == FOUND


def test_the_input_prevails_over_never(write):
    book = hand_made(RULES, "de").with_grammar(write('never <name> "Cotta" </name>'))
    assert markup(book(tagged(FOUND))) == FOUND


def test_a_given_entity_that_the_book_would_never_find_leaves_true_scores_beside_it():
    book = hand_made(RULES + '"Herr" </name> "Cotta" +1', "de")
    short, long = (book(tagged(f"Herr <name>Cotta{' zu' * n}</name>")) for n in (0, 200))
    assert 0.5 < short.entities[0].score == long.entities[0].score < 1


def test_a_given_trigger_is_the_first_of_its_sentence():
    rules = "triggers:\n<Hire> -3\n<in Hire> -9\n<no earlier> +2\n<Hire> hire +2.5\n<Hire> pay +2"
    book = hand_made(rules)
    once = book("They hire and pay")
    given = replace(once, events=tuple(event._replace(score=None) for event in once.events))
    assert len(once.events) == 1 and book(given) == given
