import numpy as np

from patternner.files.resources import PACKS
from patternner.learn.cues.classes import InducedClasses, TypeCounts
from patternner.text.pack import VECTORS
from patternner.text.vectors import Vectors


def test_half_of_a_secret_name_does_not_name_a_class():
    words = ["Lopez", "Garcia", "table", "chair"]
    vectors = Vectors(words, np.uint8([[0], [0], [1], [1]]), np.float32([[[1, 0], [0, 1]]]))
    tally = TypeCounts(np.float32([[0, 3], [3, 0]]), ["pers"])
    classes = InducedClasses(vectors, ["Ruiz-Lopez", "table"], [tally], {"ruiz-lopez"})
    assert {value for kind, value in classes.items() if kind == "class"} == {"Garcia", "table"}


def test_one_more_word_in_the_corpus_leaves_most_classes_as_they_were():
    vectors = Vectors.load(PACKS / "en" / VECTORS)
    vectors = Vectors(vectors.words[:4000], vectors.codes[:4000], vectors.codebooks)

    def classes(forms):
        tally = TypeCounts(np.ones((len(forms), 2), np.float32), ["pers"])
        items = InducedClasses(vectors, forms, [tally], set()).items()
        return {value for kind, value in items if kind == "class"}

    before, after = classes(vectors.words[1000:2500]), classes(vectors.words[999:2500])
    assert len(before & after) > 0.8 * len(before)
