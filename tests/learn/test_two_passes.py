"""A book that reads a document twice still gives one answer, and can say exactly why."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import patternner
from patternner.document import Document, Entity, outermost
from patternner.layers.entities import find as find_entities
from patternner.rules.rule import kinds_in
from patternner.text.itemise import itemise
from patternner.text.places import FINDING_KINDS
from tests.kernels.readings import listed


@pytest.fixture(scope="module")
def texts(sample):
    return [document.text for document in sample]


def assert_alike(ours, theirs):
    assert [entity[:3] for entity in ours] == [entity[:3] for entity in theirs]
    assert [e.score for e in ours] == pytest.approx([e.score for e in theirs], abs=2e-4)


def test_the_book_has_each_new_kind_of_rule(book):
    assert kinds_in(step for rule in book.rules for step in rule.steps) & {*FINDING_KINDS}
    assert any(rule.whole for rule in book.rules)
    assert any(not mark.marker.type for rule in book.rules for mark in rule.marks)


def test_results_do_not_depend_on_batching(book, texts):
    for together, alone in zip(book.pipe(texts), map(book, texts), strict=True):
        assert_alike(together.entities, alone.entities)


def test_a_long_document_reads_the_same_in_excerpts(book, texts, monkeypatch):
    document = Document("\n\n".join(Random(0).choices(texts, k=8 * len(texts))))
    whole, cuts, sure_part = book(document), [], find_entities.sure_part
    monkeypatch.setattr(find_entities, "EXCERPT_CHARACTERS", 5_000)
    monkeypatch.setattr(
        find_entities, "sure_part", lambda *places: cuts.append(sure_part(*places)) or cuts[-1]
    )
    assert_alike(book(document).entities, whole.entities)
    assert sum(sure > 0 for sure, _ in cuts) > 2


def test_annotating_sees_the_items_that_mining_would_with_the_final_lists(book, texts):
    odd = Document("PARIS-based Zorvekson, l’ami #1 of U.S. shape:Xx, met quavekly É.")
    draft = book.annotator.entities.draft([odd, *map(Document, texts[45:50])])
    rules, seen = book.explainer.compiler.entities, draft.workings.decoded.items
    vocabulary = rules.compiled.vocabulary
    mined = itemise(draft.analysis, vocabulary, rules.lists, None).items
    findings = {n for kind in FINDING_KINDS for n in vocabulary.of_kind(kind).values()}
    for position, word in enumerate(seen.words):
        assert sorted(seen.of_word.row(word)) == sorted(mined.of_word.row(word))
        assert {*seen.of_position.row(position)} - findings == {*mined.of_position.row(position)}


@pytest.mark.parametrize("name", ["book", "with_cues"])
def test_the_reasons_add_up_to_the_decoders_scores(name, texts, request):
    book = request.getfixturevalue(name)
    columns = book.explainer.compiler.entities.compiled.levels[0].columns
    for text in texts[45:49]:
        draft, account = book.annotator.entities.draft([Document(text)]), book.explain(text)
        batch, (_, scores, bonuses, *_) = draft.analysis.batch, draft.workings.decoded
        of_spans = dict(zip(listed(bonuses), bonuses.value, strict=True))
        missed = [account.why_not(*span) for span in account.spans_of("the")]
        for explanation in [*account.explanations(), *missed]:
            totals = []
            for reading in (explanation.chosen, explanation.rival):
                states = [columns.types.index(entity.type) + 1 for entity in reading.entities]
                spans = draft.found._make(
                    (*batch.locate([reading.entities]), np.array(states, int))
                )
                gold = columns.gold(spans, batch.edges)
                on_gaps = (np.take_along_axis(scores, gold, 1) * (gold >= 0)).sum(dtype=float)
                totals.append(on_gaps + sum(of_spans.get(span, 0) for span in listed(spans)))
            assert explanation.margin == pytest.approx(totals[0] - totals[1], abs=1e-4)
            assert explanation.margin >= 0


@pytest.mark.parametrize("name", ["book", "with_cues", "shipped"])
def test_giving_back_half_of_what_was_found_changes_none_of_the_rest(name, texts, request):
    book = patternner.load("en") if name == "shipped" else request.getfixturevalue(name)
    random, found = Random(0), list(book.pipe(texts)) * 3
    halves = [
        tuple(Entity(*e[:3]) for e in outermost(document.entities) if random.random() < 0.5)
        for document in found
    ]
    given = [replace(each, entities=half) for each, half in zip(found, halves, strict=True)]
    assert sum(map(len, halves)) > 300
    for before, after in zip(found, book.pipe(given), strict=True):
        assert [e[:3] for e in outermost(after.entities)] == [
            e[:3] for e in outermost(before.entities)
        ]
