import warnings

import pytest

import patternner
from patternner.learn.first_mentions import tags_first_mentions_only, with_later_mentions
from tests.examples import markup, tagged


def first_only(document):
    firsts = {document.words(entity): entity for entity in reversed(document.entities)}
    return document.with_entities(sorted(firsts.values(), key=lambda entity: entity.start))


def filled(*texts):
    found = with_later_mentions(list(map(tagged, texts)), "en", wanted=True)
    return [markup(document).strip() for document in found]


def test_only_a_corpus_that_lacks_its_later_mentions_is_taken_for_one(sample):
    assert not tags_first_mentions_only(sample)
    assert tags_first_mentions_only(list(map(first_only, sample)))


def test_a_name_comes_back_whole_in_part_or_in_another_case():
    text = "<pers>madame Ada Quill</pers> of <loc>Oslo</loc>. Madame Ada Quill, Quill, Oslofjord."
    assert filled(text)[0].endswith("<pers>Madame Ada Quill</pers>, <pers>Quill</pers>, Oslofjord.")


def test_a_name_stays_in_its_document_only_if_each_document_tags_its_own():
    tags_ada = "<pers>Ada</pers> and Ada"
    assert filled(tags_ada, "Ada")[1] == "<pers>Ada</pers>"
    assert filled(tags_ada, tags_ada, tags_ada, "Ada")[3] == "Ada"


def test_mining_says_so_and_can_be_told_otherwise(sample):
    thinned = list(map(first_only, sample))
    with pytest.warns(UserWarning, match="only the first mention"):
        mended = patternner.mine(thinned, language="en", preset="paper")
    with warnings.catch_warnings(action="error"):
        plain = patternner.mine(thinned, language="en", preset="paper", first_mentions=False)
    given = sum(plain.summary.entities.values())
    assert given < sum(mended.summary.entities.values())
