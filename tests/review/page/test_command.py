"""What `patternner review` opens, by what it is given."""

from pathlib import Path

import pytest

from patternner.review.page import server
from tests.cli.conftest import run, staff_book  # noqa: F401


@pytest.fixture
def review(run, monkeypatch):  # noqa: F811
    """The workspace that the command would serve, or else its message."""
    served = []
    monkeypatch.setattr(server, "serve", lambda workspace, *_: served.append(workspace))

    def review(arguments):
        ran = run(f"review {arguments}")
        return served.pop() if served else ran.err

    return review


def test_only_a_new_book_or_one_with_answers_is_taught(review):
    assert review("--model new new.txt --lang en").teacher.answers.folder == Path("new-answers")
    assert not review("--model book new.txt").teacher  # a round would replace that book
    Path("book-answers").mkdir()
    assert review("--model book/ new.txt").teacher
    assert not review("--model book corpus").teacher


def test_names_are_those_of_the_texts_and_scores_those_of_the_corpus(review):
    Path("places.csv").write_text("id,name\nQ70,Bern\n")
    session = review("--model book corpus --text new.txt --register places.csv").session
    assert session.is_annotated
    assert {found.name: found.ids for found in session.names.names()} == {
        "Mia Dunn": [],
        "Bern": ["Q70"],
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--model new corpus", "`patternner mine` learns one"),
        ("--model corpus new.txt", "is not a rule book"),
        ("--model book new.txt --lang fr", "is a book for en"),
    ],
)
def test_a_mix_up_is_explained(review, arguments, cause):
    assert cause in review(arguments)
