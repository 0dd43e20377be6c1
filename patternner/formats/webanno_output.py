"""Writing WebAnno TSV 3.3: a folder with a file for each document."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from patternner.document import Document
from patternner.files import replacing_folder
from patternner.formats.clerk import Clerk
from patternner.formats.folders import SIGNATURE, file_name, refuse_unrelated
from patternner.formats.tokenised import Tokenised
from patternner.formats.webanno import NAMED_ENTITY

_SIGN = ".patternner"
_IN_VALUES = re.compile(r"[\\\[\]|_;*\t\n\r]|->")
_IN_TEXT = re.compile(r"[\\\t\r\f]")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_LETTERS = {"\t": "t", "\n": "n", "\r": "r", "\f": "f"}


def write_folder(documents: Iterable[Document], out: Path, clerk: Clerk) -> None:
    refuse_unrelated(out, _SIGN, lambda file: file.suffix == ".tsv")
    names: set[str] = set()
    with replacing_folder(out) as folder:
        for document in documents:
            lines = "\n".join([*_lines(Tokenised(document, clerk.remark)), ""])
            name = file_name(document.id, names, clerk.remark)
            (folder / f"{name}.tsv").write_bytes(lines.encode())
        (folder / _SIGN).write_bytes(f"{SIGNATURE}\n".encode())


def _escape(text: str, reserved: re.Pattern[str] = _IN_VALUES) -> str:
    return reserved.sub(lambda found: "\\" + _LETTERS.get(found[0], found[0]), text)


def _in_units(offsets: list[int], text: str) -> list[int]:
    """As Java counts, in UTF-16 units."""
    wide = [found.start() for found in _TWO_UNITS.finditer(text)]
    return [offset + bisect_left(wide, offset) for offset in offsets] if wide else offsets


def _lines(tokens: Tokenised) -> Iterator[str]:
    document, sentences = tokens.document, tokens.sentences()
    yield "#FORMAT=WebAnno TSV 3.3"
    yield f"#T_SP={NAMED_ENTITY}|identifier|value"
    if document.relations:
        yield f"#T_RL=webanno.custom.Relation|label|BT_{NAMED_ENTITY}"
    yield ""
    addresses = [
        f"{sentence}-{token}"
        for sentence, (first, stop) in enumerate(sentences, 1)
        for token in range(1, stop - first + 1)
    ]
    width = 4 if document.relations else 2
    cells, unmarked = _cells(tokens, addresses, width), "_\t" * width
    starts, ends = (_in_units(own, document.text) for own in (tokens.starts, tokens.ends))
    for first, stop in sentences:
        text = document.text[tokens.starts[first] : tokens.ends[stop - 1]]
        yield ""
        yield from (f"#Text={line}" for line in _escape(text, _IN_TEXT).split("\n"))
        for token in range(first, stop):
            word = _escape(document.text[tokens.starts[token] : tokens.ends[token]])
            values = cells.get(token, unmarked)
            yield f"{addresses[token]}\t{starts[token]}-{ends[token]}\t{word}\t{values}"


def _cells(tokens: Tokenised, addresses: list[str], width: int) -> dict[int, str]:
    """The columns of each token that has something stacked in one, with a tab after each."""
    document = tokens.document
    cells = defaultdict[int, list[list[str]]](lambda: [[] for _ in range(width)])
    covered = list(map(tokens.covering, document.entities))
    stacked = Counter(token for own in covered for token in own)
    # Only an annotation that is long or shares a token has a number.
    numbers = [
        number if sum(stacked[token] for token in own) > 1 else 0
        for number, own in enumerate(covered, 1)
    ]
    for entity, own, number in zip(document.entities, covered, numbers, strict=True):
        for column, value in enumerate((entity.ref, entity.type)):
            cell = (_escape(value) if value else "*") + (f"[{number}]" if number else "")
            for token in own:
                cells[token][column].append(cell)
    for name, head, tail, *_ in document.relations:
        if covered[head] and covered[tail]:
            ends = f"[{numbers[head]}_{numbers[tail]}]" if numbers[head] or numbers[tail] else ""
            cells[covered[tail][0]][2].append(_escape(name))
            cells[covered[tail][0]][3].append(addresses[covered[head][0]] + ends)
    return {
        token: "".join(f"{'|'.join(column) or '_'}\t" for column in columns)
        for token, columns in cells.items()
    }
