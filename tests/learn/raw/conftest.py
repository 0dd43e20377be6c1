import pytest

import patternner


@pytest.fixture(scope="session")
def texts(sample):
    return [document.unannotated() for document in sample[:45]]


@pytest.fixture(scope="session")
def seeds(sample):
    """The first five people, places and organisations."""
    names = {d.words(e): e.type for d in sample[:45] for e in d.entities}
    return {
        name: type
        for type in ("pers", "loc", "org")
        for name in [name for name in names if names[name] == type][:5]
    }


@pytest.fixture(scope="session")
def learner(texts):
    return patternner.ActiveLearner(texts, "en")
