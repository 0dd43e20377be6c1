"""A CAS in a .ser file, which is all that INCEpTION's project backups hold by default.

It is UIMA's CASCompleteSerializer in Java's serialisation, at times compressed with Snappy. The
stream is only parsed, into arrays: a type system, and a heap on which each structure is its type's
code and then a cell for each feature, inherited ones first.
"""

import struct
from collections import defaultdict
from functools import cache
from typing import Any

from patternner.formats import limits
from patternner.formats.extras import import_extra
from patternner.formats.tools.uima.structures import Cas, Structure, cas_of

_SNAPPY = b"\xff\x06\0\0sNaPpY"
_NUMBERS = ("Float", "Boolean", "Byte", "Short", "Long", "Double")
"""Types whose cells are of no use here."""


def from_serialised(data: bytes) -> Cas:
    type_system, contents = _parts(data)
    types, features = _strings(type_system["typeNames"]), _strings(type_system["featureNames"])
    strings = _strings(contents["stringTable"])
    parents, declarations = type_system["typeInheritance"], type_system["featDecls"]
    heap, index = contents["heapArray"], contents["fsIndex"]
    declared = defaultdict[int, list[tuple[str, int]]](list)
    for code in range(1, len(features)):
        declared[declarations[3 * code]].append((features[code], declarations[3 * code + 1]))

    @cache
    def cells_of(code: int) -> list[tuple[str, int]]:
        return (cells_of(parents[code]) if parents[code] else []) + declared[code]

    def value(cell: int, kind: int) -> Any:
        if "uima.cas.String" in (types[kind], types[parents[kind]]):
            return strings[cell]
        if types[kind] == "uima.cas.StringArray" and cell:  # its length, and then its items
            return [strings[item] for item in heap[cell + 2 : cell + 2 + heap[cell + 1]]]
        return None if types[kind].removeprefix("uima.cas.") in _NUMBERS else cell or None

    def structure(address: int) -> Structure:
        cells = enumerate(cells_of(heap[address]), address + 1)
        values = ((name, value(heap[cell], kind)) for cell, (name, kind) in cells)
        return Structure(address, types[heap[address]], {k: v for k, v in values if v is not None})

    # The number of views; then the sofas, and each view's members, all behind their counts.
    structures = list(map(structure, index[2 : (at := 2 + index[1])]))
    sofas, views = {sofa.features["sofaNum"]: sofa.id for sofa in structures}, {}
    for number in range(1, index[0] + 1):
        views[sofas.get(number, 0)] = members = list(index[at + 1 : at + 1 + index[at]])
        structures += map(structure, members)
        at += 1 + index[at]
    return cas_of(structures, views)


def _parts(data: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields of the serialised type system, and those of the contents."""
    otherwise = "export the project with UIMA CAS XMI or JSON as secondary format"
    cramjam = import_extra("cramjam", "inception", otherwise)
    javaobj = import_extra("javaobj.v2", "inception", otherwise)
    try:
        if data.startswith(_SNAPPY):
            data = bytes(cramjam.snappy.decompress(data))
            limits.check_size(len(data))
        whole = _fields(javaobj.loads(data))
    except (cramjam.DecompressionError, EOFError, OSError, struct.error) as error:
        raise ValueError(type(error).__name__) from None
    return _fields(whole["casMgrSer"]), _fields(whole["casSer"])


def _strings(array: Any) -> list[Any]:
    return [string and string.value for string in array]


def _fields(instance: Any) -> dict[str, Any]:
    by_class = instance.field_data.values()
    return {field.name: value for fields in by_class for field, value in fields.items()}
