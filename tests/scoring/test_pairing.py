from dataclasses import replace

import pytest

from patternner.document import Argument, Document, Event, Relation, Span
from patternner.errors import PatternnerError
from patternner.scoring import MatchCounts, compare, pair_documents


def documents(texts, ids):
    return [Document(text, id=id) for text, id in zip(texts, ids, strict=True)]


def test_pairs_by_id():
    gold = documents("xyz", "abc")
    assert pair_documents(gold, gold[::-1]) == (gold, gold)


@pytest.mark.parametrize(
    ("gold_ids", "ids"), [("ab", "cd"), ("ab", "bc"), ("aa", "aa"), (["", ""], ["", ""])]
)
def test_pairs_by_order_when_ids_do_not_match_or_repeat(gold_ids, ids):
    gold, found = documents("xy", gold_ids), documents("xy", ids)
    assert pair_documents(gold, found) == (gold, found)


@pytest.mark.parametrize(
    ("gold_ids", "ids", "message"),
    [
        ("abc", "ac", r"\(3 gold, 2 predicted\): gold document 'b' has no partner"),
        ("b", "ab", "predicted document 'a' has no partner"),
        ("abc", "12", "gold document 'c' has no partner"),
        (["", ""], [""], "gold document 2 has no partner"),
    ],
)
def test_the_document_left_over_is_named(gold_ids, ids, message):
    with pytest.raises(PatternnerError, match=message):
        pair_documents(documents(gold_ids, gold_ids), documents(ids, ids))


@pytest.mark.parametrize(
    ("text", "column"), [("Ada left . Bo went .", 4), ("Ada left.", 1), ("Ada left. Bo came.!", 9)]
)
def test_different_texts_are_refused_with_the_place(text, column):
    with pytest.raises(PatternnerError, match=f"'d1'.*line 2, column {column} "):
        pair_documents([Document("Ada left.\nBo came.", id="d1")], [Document(text)])


@pytest.mark.parametrize(
    "markup",
    [
        "( <pers>Ada Quill</pers> ) saw <loc>Oslo</loc> 's port .",
        "(<pers> Ada\nQuill </pers>)saw<loc>Oslo</loc>'sport.\n",
    ],
)
def test_offsets_carry_over_when_only_white_space_differs(tagged, markup):
    gold = tagged(" (<pers>Ada\u00a0 Quill</pers>)\r\nsaw <loc>Oslo</loc>'s port.")
    assert pair_documents([gold], [tagged(markup)]) == ([gold], [gold])


def test_an_entity_of_white_space_stays_a_wrong_prediction(tagged):
    paired = pair_documents([tagged("<pers>Ada</pers>")], [tagged("<pers>Ada</pers><x> </x>")])
    assert compare(*paired).overall == MatchCounts(gold=1, predicted=2, correct=1)


def test_descriptors_and_events_carry_over_too(tagged):
    def annotated(markup, shift):
        verb = Span(4 + shift, 10 + shift)
        return replace(
            tagged(markup),
            relations=(Relation("works_for", 0, 1, verb), Relation("knows", 0, 1)),
            events=(Event("Hire", verb, (Argument("Person", shift, 3 + shift),)),),
        )

    markup = "<pers>Ada</pers> joined <org>Acme</org>"
    gold = annotated(markup, 0)
    assert pair_documents([gold], [annotated("  " + markup, 2)]) == ([gold], [gold])
