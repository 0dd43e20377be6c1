"""A rule that is typed into a book gets the warnings that it would get in a grammar."""

import pytest

import patternner
from tests.examples import tagged
from tests.verdicts.helpers import listed, write_rows


@pytest.fixture
def review(tmp_path):
    corpus = [tagged("Ayer vino <PER>Ana</PER> a <LOC>Lugo</LOC>.")] * 5
    patternner.mine(corpus, language="it", preset="paper").save(tmp_path / "it")
    return patternner.Review(tmp_path / "it")


@pytest.mark.parametrize(
    ("rule", "warning"),
    [
        ("<PER> PROPN+ </PER> +9", "no tagger for it, so no word is a PROPN"),
        ("<PER> chunk:NP +1", "no tagger for it"),
        ("<PERS> shape:Xx +1", "no type PERS, so this rule makes a new one. Did you mean PER?"),
        ("<firm> shape:Xx +1", "It had LOC, PER."),
        ("<PER> shape:Xxxx +1", "repeats collapsed"),
        ("<PER> elsewhere:PRE +1", "elsewhere:PRE never holds"),
        ("<PER> nearby:nothing +1", "Use LOC, PER."),
        ("<PER> place:first +1", "only in Chinese"),
    ],
)
def test_a_rule_that_cannot_match_or_makes_a_type_is_pointed_out(review, rule, warning):
    with pytest.warns(UserWarning, match=warning):
        key = review.add(rule)
    review.reject(key)
    with (review.folder / "mined.rules").open("a") as file:
        file.write(f"{rule}\n")
    (said,) = patternner.Review(review.folder).book.contents.warnings
    assert "mined.rules:" in said and warning in said


@pytest.mark.filterwarnings("error")
def test_a_sound_rule_is_not(review):
    review.add("<whole *> case:capital&elsewhere:nothing part.of:PER </*> -1")
    review.accept(review.add("<PER> shape:Xx </PER> +1"), *list(review.rules)[:3])


def test_every_command_that_takes_a_rule_warns(run):
    write_rows([{"id": "", "rule": "<loc> cities", "weight": "1", "verdict": "pin"}])
    for command, said in {
        "rules add '<prs> PROPN +1'": "Did you mean pers?",
        f"rules edit {next(iter(listed(run)))} '<pers> shape:Xxx'": "repeats collapsed",
        "rules import rules.csv": "the lemma of cities is city",
    }.items():
        assert run(f"{command} --model book").err.count(said) == 1
