"""SemEval-2010 task 8: two marked nominals in a sentence, and the relation between them."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from benchmarks.corpora.spans import trimmed
from patternner.document import Document, Relation

_FILES = {"train": "TRAIN_FILE.TXT", "test": "TEST_FILE_FULL.TXT"}
_RECORD = re.compile(r'^(\d+)\t"(.*)"\n([\w-]+)(?:\(e([12]),e([12])\))?$', re.MULTILINE)


def read(folder: Path, part: str) -> Iterator[Document]:
    """The label Other is no relation."""
    for name, marked, label, head, tail in _RECORD.findall(
        (folder / _FILES[part]).read_text("utf-8")
    ):
        pieces = re.split(r"</?e[12]>", marked)
        text, edges = "".join(pieces), list(accumulate(map(len, pieces)))
        nominals = (
            trimmed(text, edges[0], edges[1], "nominal"),
            trimmed(text, edges[2], edges[3], "nominal"),
        )
        relations = (Relation(label, int(head) - 1, int(tail) - 1),) if head else ()
        yield Document(text, nominals, name, relations)
