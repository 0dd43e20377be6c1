from itertools import product

import numpy as np
import pytest

from patternner.kernels.automaton import NO_STEP, Slots, repeated
from patternner.kernels.firing import fire, fire_cues
from patternner.kernels.items import ANY, END, START, word_items
from patternner.kernels.ragged import from_rows, ints


@pytest.mark.parametrize("seed", range(5))
def test_cues_fire_where_the_matcher_finds_them(seed):
    random = np.random.default_rng(seed)
    words = ints([0, *(word for n in range(1, 6) for word in (*random.integers(1, 4, n), 0))])
    of_word = from_rows([[START, END], [ANY, 3], [ANY, 3, 4], [ANY]])
    tokens = np.flatnonzero(words)
    items = word_items(ints(np.flatnonzero(words == 0)), words, of_word).adding(
        [(tokens, random.integers(3, 6, len(tokens)))]  # some items hold twice
    )
    tests = [*range(6), repeated(3)]
    cues = [
        (first, second, third, slot)
        for first, second, third in product(tests, [*tests, NO_STEP], [NO_STEP, 4])
        if second != NO_STEP or third == NO_STEP
        for slot in range(2 + (second != NO_STEP))
    ]
    steps, slot = ints(cues)[:, :3], ints(cues)[:, 3]
    expected = fire(steps, Slots(np.arange(len(slot)), slot), items, 6)
    found = fire_cues(steps, slot, items, 6)
    assert sorted(zip(*found, strict=True)) == sorted(zip(*expected, strict=True)) != []
