import warnings

import pytest

import patternner
from patternner.document import Document, Span
from patternner.learn.unannotated import unannotated_stretches, without_unannotated_stretches
from tests.examples import tagged

FINISHED = "<pers>Ada Quill</pers> left <loc>Oslo</loc> for <loc>Lima</loc> in the rain. " * 40
UNFINISHED = "Ada Quill left Oslo for Lima in the rain. " * 40
NAMELESS = "It rained all day, and nobody left for anywhere. " * 40


def kept(*texts):
    with warnings.catch_warnings(action="ignore"):
        return without_unannotated_stretches(list(map(tagged, texts)))


def test_an_unfinished_file_is_left_out_and_one_without_names_is_not():
    documents = kept(FINISHED, UNFINISHED, FINISHED, NAMELESS)
    assert [len(document.entities) for document in documents] == [120, 120, 0]


def test_the_unfinished_half_of_a_file_is_marked():
    (document,) = kept(FINISHED + UNFINISHED)
    assert document.unannotated_passages == (Span(document.entities[-1].end, len(document.text)),)


def test_a_stretch_goes_on_over_documents_of_one_sentence():
    finished, unfinished = (text.split(". ")[:-1] for text in (FINISHED, UNFINISHED))
    assert len(kept(*finished, *unfinished)) == len(finished)


def test_names_that_are_often_left_untagged_tell_nothing():
    sometimes = FINISHED.replace("rain.", "rain. Ada Quill, Oslo and Lima are ships.")
    assert not unannotated_stretches([tagged(sometimes), tagged(UNFINISHED)])


def test_a_few_missed_names_do_not_condemn_a_long_text():
    assert not unannotated_stretches([tagged(FINISHED), tagged(UNFINISHED[:42] + NAMELESS * 5)])


def test_what_is_marked_already_is_not_reported():
    marked = Document(UNFINISHED, unannotated_passages=(Span(0, len(UNFINISHED)),))
    lacking = Document(UNFINISHED, unannotated_types=("pers", "loc"))
    assert not unannotated_stretches([tagged(FINISHED), marked, lacking])


def test_mining_does_not_learn_to_miss_the_names_of_unfinished_files(sample):
    assert not unannotated_stretches(sample)
    half = len(sample) // 2
    corpus = [*sample[:half], *(document.unannotated() for document in sample[half:])]
    with pytest.warns(UserWarning, match="never to have been annotated"):
        noticed = patternner.mine(corpus, language="en", max_rules=30)
    misled = patternner.mine(corpus, language="en", max_rules=30, first_mentions=False)
    recall = [patternner.evaluate(sample[half:], b).overall.recall for b in (noticed, misled)]
    assert recall[0] > recall[1] + 0.2
