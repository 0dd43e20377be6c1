"""CRFsuite at its fastest: regular-expression tokens, and no lemmas or tags.

python -m benchmarks.crf_fast MODEL TEXT_FILE JSONL_FILE
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import pycrfsuite

from benchmarks import crf

SENTENCE = re.compile(r"\S.*?(?:[.!?](?= +[A-Z])|$)", re.MULTILINE)
TOKEN = re.compile(r"\w+(?:[-.,]\w+)*|'s\b|\S")
_describe = cache(crf.describe)


def train(sentences: Iterable[tuple[Sequence[str], Sequence[str]]], model: Path) -> None:
    """Learn from each sentence's forms and IOB2 tags."""
    crf.train(((list(map(_describe, forms)), tags) for forms, tags in sentences), model)


def entities(tagger: pycrfsuite.Tagger, text: str) -> Iterator[dict[str, object]]:
    for sentence in SENTENCE.finditer(text):
        tokens = list(TOKEN.finditer(text, *sentence.span()))
        for first, last, name in crf.find(tagger, [_describe(token[0]) for token in tokens]):
            start, end = tokens[first].start(), tokens[last].end()
            yield {"start": start, "end": end, "type": name, "text": text[start:end]}


def main() -> None:
    model, source, out = map(Path, sys.argv[1:])
    text = source.read_text("utf-8")
    found = list(entities(crf.open_model(model), text))
    out.write_text(json.dumps({"id": source.stem, "text": text, "entities": found}) + "\n")


if __name__ == "__main__":
    main()
