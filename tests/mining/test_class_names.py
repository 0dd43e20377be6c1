import numpy as np

from patternner.mining.classes import InducedClasses, Tally
from patternner.text.vectors import Vectors


def test_half_of_a_secret_name_does_not_name_a_class():
    words = ["Lopez", "Garcia", "table", "chair"]
    vectors = Vectors(words, np.uint8([[0], [0], [1], [1]]), np.float32([[[1, 0], [0, 1]]]))
    tally = Tally(np.float32([[0, 3], [3, 0]]), ["pers"])
    classes = InducedClasses(vectors, ["Ruiz-Lopez", "table"], [tally], {"ruiz-lopez"})
    assert {value for kind, value in classes.items() if kind == "class"} == {"Garcia", "table"}
