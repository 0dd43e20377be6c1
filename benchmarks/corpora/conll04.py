"""CoNLL04 as SpERT keeps it: tokens, entities by token number, relations by entity number."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora.spans import joined
from patternner.document import Document, Entity, Relation


def read(folder: Path, part: str) -> Iterator[Document]:
    for record in json.loads((folder / "conll04.json").read_bytes())[part]:
        text, tokens = joined(record["tokens"])
        entities = tuple(
            Entity(int(tokens.starts[e["start"]]), int(tokens.ends[e["end"] - 1]), e["type"])
            for e in record["entities"]
        )
        relations = tuple(Relation(**relation) for relation in record["relations"])
        yield Document(text, entities, str(record["orig_id"]), relations, tokens=tokens)
