import pickle
import tempfile

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.utils import estimator_checks

import patternner
from patternner.adapters.sklearn import EntityTagger
from tests.examples import STAFF, tagged

DOCUMENTS = [tagged(line) for line in STAFF.splitlines()[:6]]
TEXTS = [document.text for document in DOCUMENTS]
ENTITIES = [[entity[:3] for entity in document.entities] for document in DOCUMENTS]


@pytest.fixture
def tagger():
    return EntityTagger(language="da", support=2)  # without a pack, so that mining is quick


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
    ],
)
def test_scikit_learns_own_checks(check):
    check("EntityTagger", EntityTagger())


def test_it_learns_the_book_that_mine_does(tagger):
    book = patternner.mine(DOCUMENTS, language="da", support=2)
    assert tagger.fit(DOCUMENTS).book_.rules == book.rules
    assert clone(tagger).fit(np.array(TEXTS), ENTITIES).book_.rules == book.rules
    assert list(tagger.predict(DOCUMENTS)) == [own.entities for own in book.pipe(TEXTS)]
    assert tagger.score(TEXTS, ENTITIES) == patternner.evaluate(DOCUMENTS, book).overall.f1 == 1


def test_a_grid_search_in_two_processes(tagger):
    grid = {"min_score": [1.0, 0.0], "max_rules": np.array([500])}
    search = GridSearchCV(tagger, grid, cv=2, n_jobs=2, error_score="raise").fit(TEXTS, ENTITIES)
    assert search.best_params_["min_score"] == 0
    assert pickle.loads(pickle.dumps(search)).score(TEXTS, ENTITIES) == 1


def test_grouped_folds(tagger):
    folds = {"cv": GroupKFold(2), "groups": list("aabbab")}
    assert cross_val_score(tagger, DOCUMENTS, **folds).min() > 0.7
    found = cross_val_predict(tagger, TEXTS, ENTITIES, **folds)
    assert [own[-1][:3] for own in found] == [own[-1] for own in ENTITIES]


def test_renamed_types_are_scored_under_their_new_names(tagger):
    tagger.set_params(renames={"pers": "person", "loc": ""}).fit(DOCUMENTS)
    assert {entity.type for own in tagger.predict(TEXTS) for entity in own} == {"person"}
    assert tagger.score(DOCUMENTS) == 1


def test_a_pickle_holds_the_pack_and_leaves_nothing_behind(
    paper_book, sample, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    tagger = EntityTagger()
    tagger.book_ = paper_book
    copy = pickle.loads(pickle.dumps(tagger))
    assert list(copy.predict(sample[:5])) == list(tagger.predict(sample[:5]))
    ours, theirs = copy.book_.contents.pack, paper_book.contents.pack
    assert ours.files == theirs.files and ours.folder != theirs.folder
    assert not list(tmp_path.iterdir())


def test_mistakes_are_named(tagger):
    with pytest.raises(NotFittedError):
        tagger.predict(TEXTS)
    with pytest.raises(ValueError, match="the entities as y"):
        tagger.fit(TEXTS)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        tagger.fit(TEXTS, ENTITIES[1:])
    with pytest.raises(TypeError, match="one column"):
        tagger.fit(TEXTS[0], ENTITIES)
    with pytest.raises(TypeError, match="not list"):
        tagger.fit([text.split() for text in TEXTS], ENTITIES)
