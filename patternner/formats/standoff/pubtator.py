"""PubTator: an article's title and abstract, then a line for each mention."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

from patternner.document import Document
from patternner.formats.source import Source, split_lines
from patternner.formats.standoff.records import Record

_TEXT = re.compile(r"([^\s|]+)\|([a-z]\w*)\|(.*)", re.DOTALL)
_ARTICLE = re.compile(r"[^\t|]*")
_OFFSET = re.compile(r"[0-9]{1,18}")
_NO_CONCEPT = ("", "-", "-1", "None")


def read(source: Source) -> Iterator[Document]:
    lines = ((n, line) for n, line in enumerate(split_lines(source.text()), 1) if line.strip())
    articles = groupby(lines, lambda pair: _ARTICLE.findall(pair[1])[0].strip())
    return source.read_each(articles, partial(_document, source))


def _document(source: Source, article: tuple[str, Iterable[tuple[int, str]]]) -> Document:
    """`article` is its id, and its lines with their numbers."""
    name, lines = article[0], list(article[1])
    passages: list[str] = []
    entities: list[dict[str, Any]] = []
    for number, line in lines:
        cells = line.rstrip().split("\t")
        if passage := _TEXT.fullmatch(line.lstrip()):
            passages.append(passage[3])
        elif not passages:
            cause = f"{line[:60]!r} follows no title of its article. Put `ID|t|Title` before it."
            raise source.error(cause, number)
        elif len(cells) >= 5 and all(map(_OFFSET.fullmatch, cells[1:3])):
            _, start, end, quote, kind = cells[:5]
            entity = {"start": int(start), "end": int(end), "text": quote, "type": kind}
            if cells[5:] and cells[5] not in _NO_CONCEPT:
                entity["ref"] = cells[5]
            if cells[6:]:
                source.note("loss", "columns after a mention's id not read", line=number)
            entities.append(entity)
        elif len(cells) in (4, 5) and not cells[1].isdigit():
            source.note("loss", "relation between concepts not read", repr(cells[1]), number)
        else:
            source.note("loss", "line that is no mention not read", line=number)
    # Offsets leave room for one character after the title, which is a line of its own. Blanks at
    # its end count, unless they were added later.
    texts = ["\n".join(map(str.rstrip, passages)).rstrip(), "\n".join(passages).rstrip()]

    def matching_quotes(text: str) -> int:
        return sum(text.startswith(entity["text"], entity["start"]) for entity in entities)

    text = max(texts, key=matching_quotes)
    keys = {"id": name, "text": text, "entities": entities}
    return Record(keys, source, lines[0][0], 1).document("text")
