"""One small book that has entities, relations and events."""

import random

import pytest

import patternner
from patternner import Argument, Document, Entity, Event, Relation, Span
from tests.examples import tagged
from tests.layers.stories import mined
from tests.verdicts.conftest import run  # noqa: F401

PEOPLE = ["Ada", "Ben", "Eva", "Tom", "Ivo", "Ann", "Kim"]
FIRMS = ["Acme", "Globex", "Initech", "Hooli", "Vandelay"]
# Each with whether its person works for its firm, and the trigger of a Hire.
SENTENCES = [
    ("{0} works for {1}.", True, ""),
    ("{1} hired {0} today.", True, "hired"),
    ("Then {0} joined {1}.", True, "joined"),
    ("{0} criticised {1}.", False, ""),
]


def story(seed, count):
    chance = random.Random(seed)
    for number in range(count):
        pattern, works, word = SENTENCES[number % len(SENTENCES)]
        names = f"<pers>{chance.choice(PEOPLE)}</pers>", f"<org>{chance.choice(FIRMS)}</org>"
        plain = tagged(pattern.format(*names))
        person, firm = sorted(plain.entities, key=lambda entity: entity.type, reverse=True)
        at = plain.text.find(word)
        roles = Argument("Person", *person[:2]), Argument("Employer", *firm[:2])
        events = (Event("Hire", Span(at, at + len(word)), roles),) * bool(word)
        relations = (Relation("works_for", 0, 1),) * works
        yield Document(plain.text, (Entity(*person), firm), f"d{number}", relations, events)


@pytest.fixture(scope="session")
def small_folder(tmp_path_factory):
    """A book with entities, relations and events, beside its corpus and some other texts."""
    folder = tmp_path_factory.mktemp("layers")
    patternner.write(story(0, 60), "jsonl", folder / "train.jsonl")
    patternner.write(story(1, 8), "jsonl", folder / "dev.jsonl")
    book = mined(folder / "train.jsonl", support=3, max_rules=800)
    book.save(folder / "book")
    return folder


@pytest.fixture(scope="session")
def book(small_folder):
    return patternner.load(small_folder / "book")
