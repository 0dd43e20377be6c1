import subprocess
from collections import Counter
from random import Random

import msgpack
import numpy as np
import pytest

from patternner.document import Entity
from patternner.files import cache
from patternner.files.serialisation import deserialise, serialise
from patternner.kernels.engine import RowMap, StringMap


def round_trip(value):
    return deserialise(memoryview(bytearray(serialise(value))))


def test_plain_data_comes_back():
    plain = {
        "words": ["a", "", "é\ud800", "a\nb"],
        "": [b"ab", b""],
        (1, "key"): (1, None, True, float("-inf"), np.float64(0.1)),
        "counts": Counter("aab"),
    }
    assert round_trip(plain) == plain


def test_a_named_tuple_keeps_its_class():
    [entity] = round_trip([Entity(0, 3, "pers")])
    assert (type(entity), entity) == (Entity, Entity(0, 3, "pers"))


@pytest.mark.parametrize(
    "array",
    [np.arange(6, dtype=np.float32).reshape(2, 3).T, np.zeros((0, 4), np.int8), np.array(True)],
)
def test_an_array_comes_back(array):
    back = round_trip(array)
    assert (back.dtype, back.shape, back.tolist()) == (array.dtype, array.shape, array.tolist())


def test_cached_arrays_are_not_copied_and_suit_the_kernels(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path))
    cache.keep_value("arrays", ["odd", np.ones(3, np.int8), np.ones((5, 2))])
    for array in cache.fetch_value("arrays")[1:]:
        assert array.flags.carray and not array.flags.owndata


def test_a_class_that_is_named_in_the_bytes_is_never_called(monkeypatch):
    def tuple_of(module, name):
        document = msgpack.packb(msgpack.ExtType(1, msgpack.packb([module, name, "x"])))
        return deserialise(memoryview(len(document).to_bytes(16) + document))

    monkeypatch.setattr(subprocess, "Popen", pytest.fail)
    assert tuple_of("subprocess", "Popen") == ("x",)
    with pytest.raises(TypeError, match="not a subtype of tuple"):
        tuple_of("patternner.document", "Document")


@pytest.mark.parametrize("size", [0, 1, 30, 3_000])
def test_a_table_of_strings_reads_as_the_dict_that_it_came_from(size):
    random = Random(size)
    words = [
        "".join(random.choices("aé\n股😀\ud800", k=random.randrange(7))) for _ in range(2 * size)
    ]
    table = dict(zip(words[:size], words[size:], strict=True))
    strings = round_trip(StringMap.of(table))
    rows = round_trip(RowMap.of({word: bytes(4 * len(text)) for word, text in table.items()}))
    for word in (*words, "z"):
        assert (word in strings, strings.get(word, 0)) == (word in table, table.get(word, 0))
        assert rows.get(word) == bytes(4 * len(table.get(word, "")))
    assert list(strings.items()) == list(table.items())
