"""GUM's nested mentions: brackets under `Entity` in the last column of CoNLL-U."""

import re
from collections.abc import Iterator
from pathlib import Path

import conllu

from patternner import Document, Entity
from patternner.arrays.ragged import ints
from patternner.document import Tokens

# `(4-place-...` opens mention 4 and `4)` closes it. One of a single word closes at once.
_BRACKET = re.compile(r"\((?P<opened>\d+)-(?P<type>[a-z]+)[^()]*(?P<alone>\))?|(?P<closed>\d+)\)")


def read(folder: Path) -> Iterator[Document]:
    return map(_document, sorted(folder.glob("*.conllu")))


def _document(path: Path) -> Document:
    forms, starts, ends, sentences, entities = [], [], [-1], [], []
    unclosed: dict[str, list[tuple[int, str]]] = {}
    for sentence in conllu.parse(path.read_text("utf-8")):
        sentences.append(len(forms))
        for word in sentence.filter(id=lambda number: isinstance(number, int)):
            forms.append(word["form"])
            starts.append(ends[-1] + 1)
            ends.append(starts[-1] + len(word["form"]))
            for bracket in _BRACKET.finditer((word["misc"] or {}).get("Entity", "")):
                mentions = unclosed.setdefault(bracket["opened"] or bracket["closed"], [])
                if bracket["opened"]:
                    mentions.append((starts[-1], bracket["type"]))
                if bracket["alone"] or bracket["closed"]:
                    start, name = mentions.pop()
                    entities.append(Entity(start, ends[-1], name))
    tokens = Tokens(ints(starts), ints(ends[1:]), ints(sentences))
    return Document(" ".join(forms), tuple(entities), path.stem, tokens=tokens)
