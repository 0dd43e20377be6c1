"""Writing Hugging Face rows, in JSON Lines or Parquet: a row for each sentence, with IOB2 tags."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import orjson

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.formats.columns.tokenised import TokenisedDocument
from patternner.formats.exact_json import json_line
from patternner.formats.notes import Remark
from patternner.formats.standoff.jsonl import with_other_keys
from patternner.formats.tables.huggingface import TokenRow, tag_names
from patternner.formats.tables.parquet import import_arrow

_ROWS_AT_A_TIME = 5_000


def dump_all(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    for document in documents:
        yield from (json_line(row, document) for row in _rows(document, remark))


def _rows(document: Document, remark: Remark) -> Iterator[dict[str, Any]]:
    if isinstance(row := document.origin, TokenRow):
        tags = iter(TokenisedDocument(replace(document, tokens=row.tokens), remark).iob2())
        cells = [next(tags) if word.strip() else "" for word in row.words]
        following = "O"
        for index in reversed(range(len(cells))):  # a blank token may lie inside an entity
            inside = following if following.startswith("I-") else "O"
            cells[index] = following = cells[index] or inside
        keys = {"id": document.id, row.token_key: row.words, row.tag_key: cells}
        yield with_other_keys(keys, document)
        return
    tokens = TokenisedDocument(document, remark)
    cells = tokens.iob2()
    sentences = list(tokens.lines(cells))
    for number, (first, stop, _) in enumerate(sentences, 1):
        keys = {"id": "", "tokens": tokens.words[first:stop], "ner_tags": cells[first:stop]}
        name = f"{document.id}-{number}" if sentences[1:] else document.id
        yield with_other_keys(keys, document) | {"id": name}


def dump_parquet(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    arrow, origins = import_arrow(), list[TokenRow]()

    def rows() -> Iterator[dict[str, Any]]:
        for document in documents:
            if not origins and isinstance(document.origin, TokenRow):
                origins.append(document.origin)
            yield from _rows(document, remark)

    rest, strings = rows(), arrow.list_(arrow.string())
    empty = arrow.schema({"id": arrow.string(), "tokens": strings, "ner_tags": strings})
    try:
        groups = iter(lambda: list(islice(rest, _ROWS_AT_A_TIME)), [])
        tables = [arrow.Table.from_struct_array(arrow.array(group)) for group in groups]
        table = arrow.concat_tables(tables or [empty.empty_table()], promote_options="permissive")
        sink = io.BytesIO()
        arrow.parquet.write_table(_with_features(table, origins[0]) if origins else table, sink)
    except (arrow.ArrowException, OverflowError) as error:
        raise PatternnerError(
            f"the documents' other keys fit no Parquet columns ({error}). Write JSON Lines."
        ) from None
    yield sink.getvalue()


def _with_features(table: Any, row: TokenRow) -> Any:
    """The table with the input's description of its columns.

    Tags get the input's numbers if it has one for each. New numbers would differ from file to file,
    and `datasets` reads all the files of a data set by the names of the first.
    """
    arrow, features = import_arrow(), dict(row.features)
    numbers = {name: number for number, name in enumerate(tag_names(features, row.tag_key))}
    cells = table[row.tag_key].to_pylist()
    if numbers and all(tags is not None and numbers.keys() >= set(tags) for tags in cells):
        numbered = [[numbers[tag] for tag in tags] for tags in cells]
        column = arrow.array(numbered, arrow.list_(arrow.int64()))
        table = table.set_column(table.column_names.index(row.tag_key), row.tag_key, column)
    else:
        features.pop(row.tag_key, None)
    metadata = {"huggingface": orjson.dumps({"info": {"features": features}})}
    return table.replace_schema_metadata(metadata)
