"""Look up the items of words that are new, a table at a time."""

import cython
from cython.cimports.cpython.unicode import PyUnicode_AsUCS4

from patternner.kernels.common.buffers import IntList
from patternner.kernels.common.types import Index
from patternner.kernels.engine.strings import RowMap


@cython.final
@cython.cclass
class WordItemFinder:
    """It never leaves for Python's code, so threads can share it."""

    start: bytes
    tables: list
    codes: IntList
    starts: IntList
    ends: IntList
    form_bounds: IntList
    numbers: IntList
    found: IntList
    values: IntList
    """The rows of each table and then each word, as their bounds and their values."""
    items: IntList

    def __init__(self, start: bytes, tables: list) -> None:
        """Each word's items are `start`, and then what each of the `tables` has for it."""
        self.start, self.tables = start, tables
        self.codes, self.starts, self.ends = IntList(), IntList(), IntList()
        self.form_bounds, self.numbers, self.found = IntList(), IntList(), IntList()
        self.values, self.items = IntList(), IntList()

    def of(self, forms: list, columns: list) -> list:
        """A table's column is each word's value or the empty string; or else the length of the
        affix that is its value, which is negative for a suffix."""
        count: Index = len(forms)
        rows = [b""] * count
        self.codes.size = self.values.size = 0
        self.form_bounds.fill(1, 0)
        for form in forms:
            self.form_bounds.append(self._spell(form))
        self.found.fill(1, 0)
        for column in range(len(columns)):
            self._set_spans(columns[column], count)
            self._look_up(self.tables[column])
        for word in range(count):
            self.items.size = 0
            for column in range(len(columns)):
                cell = column * count + word
                for i in range(self.found.values[cell], self.found.values[cell + 1]):
                    self.items.append(self.values.values[i])
            as_bytes = cython.cast(cython.p_char, cython.address(self.items.values[0]))
            rows[word] = self.start + as_bytes[: 4 * self.items.size]
        return rows

    @cython.cfunc
    def _spell(self, text: str) -> Index:
        """Add to `codes`. Returns how many there are then."""
        codes, size = self.codes, len(text)
        codes.reserve(size + 1)
        free = cython.address(codes.values[codes.size])
        PyUnicode_AsUCS4(text, cython.cast(cython.pointer[cython.Py_UCS4], free), size + 1, 0)
        codes.size += size
        return codes.size

    @cython.cfunc
    def _set_spans(self, column: object, count: Index) -> None:
        """Where each word's value stands in `codes`."""
        bounds, starts, ends = self.form_bounds, self.starts, self.ends
        self.codes.size, starts.size, ends.size = bounds.values[count], 0, 0
        if isinstance(column, list):
            for value in column:
                starts.append(self.codes.size)
                ends.append(self._spell(value))
            return
        length: Index = cython.cast(Index, column)
        for word in range(count):
            start, end = bounds.values[word], bounds.values[word + 1]
            size = abs(length) if abs(length) <= end - start else 0
            starts.append(start if length > 0 else end - size)
            ends.append(start + size if length > 0 else end)

    @cython.cfunc
    def _look_up(self, table: RowMap) -> None:
        numbers, starts, ends, rows = self.numbers, self.starts, self.ends, table.rows
        table.keys.find_all(self.codes, starts, ends, numbers)
        for word in range(numbers.size):  # apart, so that the waits for memory overlap
            is_found = numbers.values[word] >= 0 and starts.values[word] < ends.values[word]
            starts.values[word] = rows.offsets[numbers.values[word] * is_found]
            ends.values[word] = rows.offsets[(numbers.values[word] + 1) * is_found]
        for word in range(numbers.size):
            for i in range(starts.values[word], ends.values[word]):
                self.values.append(rows.values[i])
            self.found.append(self.values.size)
