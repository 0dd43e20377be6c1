"""What a user's type checker sees. mypy checks this file, and nothing runs it."""

from collections.abc import Iterator
from typing import assert_type

import patternner
from patternner import Argument, Document, Entity, Event, Relation, RuleBook, Span
from patternner.adapters.nltk import from_trees
from patternner.adapters.sklearn import EntityTagger

book = assert_type(patternner.load("en"), RuleBook)
document = assert_type(book("Ada Quill flew to Oslo."), Document)
assert_type(book.pipe(["Oslo", document]), Iterator[Document])
assert_type(document.entities[0], Entity)
assert_type(document.entities[0].score, float | None)
assert_type(document.relations[0], Relation)
assert_type(document.events[0], Event)
assert_type(document.events[0].trigger, Span)
assert_type(document.events[0].arguments[0], Argument)

corpus = list(patternner.read(["corpus"]))
assert_type(patternner.mine(corpus, support=3), RuleBook)
assert_type(patternner.evaluate(corpus, book).overall.f1, float)
patternner.write(corpus, "jsonl", "found.jsonl")
assert_type(EntityTagger().fit(["Oslo"], [[(0, 4, "loc")]]).book_, RuleBook)
assert_type(from_trees([]), Document)

# Each of these is a mistake, and mypy fails on an `ignore` that it does not need.
patternner.lode("en")  # type: ignore[attr-defined]
book(b"Oslo")  # type: ignore[arg-type]
EntityTagger(suport=3)  # type: ignore[call-arg]
patternner.mine(corpus, suport=3)  # type: ignore[call-arg]
patternner.mine(corpus, support="3")  # type: ignore[arg-type]
