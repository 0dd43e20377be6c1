"""Writing Parquet, a row group at a time."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.formats import exact_json
from patternner.formats.ids import id_key
from patternner.formats.notes import Remark
from patternner.formats.standoff import jsonl
from patternner.formats.tables.parquet import (
    LAYERS,
    OTHER_KEYS,
    OtherCells,
    OtherColumns,
    import_arrow,
)

_GROUP_CHARACTERS = 4_000_000


def dump_all(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    """The first row group settles the columns."""
    arrow, sink = import_arrow(), _Sink()
    layout, writer = None, None
    for group in _groups(documents):
        layout = layout or _TableBuilder(group)
        table = layout.table(group)
        writer = writer or arrow.parquet.ParquetWriter(sink, table.schema, compression="zstd")
        writer.write_table(table)
        yield sink.take()
    assert writer
    writer.close()
    yield sink.take()


def _groups(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """The documents in row groups. There is at least one, since an empty file still has columns."""
    group, size = list[Document](), 0
    for document in documents:
        if size >= _GROUP_CHARACTERS:
            yield group
            group, size = [], 0
        group.append(document)
        size += len(document.text) + 200
    yield group


class _Sink(io.RawIOBase):
    """A file for pyarrow to write to, whose bytes are passed on after each row group."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(self._pieces[-1])

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


class _TableBuilder:
    """The columns of one output: those of a Parquet input, or else made from the records' keys."""

    def __init__(self, group: Sequence[Document]) -> None:
        columns = [_columns_of(document) for document in group]
        self._given = columns[0] if columns and all(columns) else None
        self._kinds: dict[str, type] = {}
        for document in () if self._given else group:
            for key, value in document.extra.items():
                value = exact_json.plain(value)
                if _is_plain(value) and key not in ("id", "text", *LAYERS, OTHER_KEYS):
                    self._kinds.setdefault(key, type(value))

    def table(self, group: Sequence[Document]) -> Any:
        arrow = import_arrow()
        table = self._copy_rows(group, self._given) if self._given else self._make_rows(group)
        records = [jsonl.record_of(document) for document in group]
        for name, kind in _layer_types().items():
            cells = arrow.array([record.get(name, []) for record in records], arrow.list_(kind))
            table = table.append_column(name, cells)
        return table

    def _copy_rows(self, group: Sequence[Document], given: OtherColumns) -> Any:
        """The input's own rows, with each document's text and id put back."""
        arrow, parts = import_arrow(), []
        for columns, run in groupby(group, _columns_of):
            members = list(run)
            if not columns or columns.batch.schema != given.batch.schema:
                raise PatternnerError(
                    f"{members[0].id!r} has other columns than the first document, and a Parquet "
                    "file has one set. Write its file apart, or use --to jsonl."
                )
            extras = (document.extra for document in members)
            rows = [extra.row for extra in extras if isinstance(extra, OtherCells)]
            is_whole = rows == list(range(rows[0], rows[0] + len(rows)))
            spans = [(rows[0], len(rows))] if is_whole else [(row, 1) for row in rows]
            parts += [columns.batch.slice(*span) for span in spans]
        table = arrow.Table.from_batches(parts).replace_schema_metadata()
        written = {given.text_column: [document.text for document in group]}
        ids = [document.id for document in group]
        if given.has_named_ids:
            written.setdefault("id", ids)
        for name, cells in written.items():
            field, index = table.schema.field(name), table.schema.get_field_index(name)
            table = table.set_column(index, field, arrow.array(cells, field.type))
        has_ids = id_key(table.column_names) in table.column_names
        return table if has_ids else table.add_column(0, "id", [ids])

    def _make_rows(self, group: Sequence[Document]) -> Any:
        """Rows made from the documents' keys. What fits no column goes into one as JSON."""
        arrow = import_arrow()
        types = {str: "string", int: "int64", float: "float64", bool: "bool"}
        rows = []
        for document in group:
            row, leftover = dict[str, Any](id=document.id, text=document.text), {}
            for key, value in document.extra.items():
                value = exact_json.plain(value)
                if _is_plain(value) and type(value) is self._kinds.get(key):
                    row[key] = value
                elif key != "id" and (value is not None or key not in self._kinds):
                    leftover[key] = value
            if leftover:
                row[OTHER_KEYS] = exact_json.json_line(leftover, document).decode().rstrip()
            rows.append(row)
        kinds = {"id": str, "text": str, **self._kinds, OTHER_KEYS: str}
        schema = arrow.schema([(name, types[kind]) for name, kind in kinds.items()])
        return arrow.Table.from_pylist(rows, schema)


def _columns_of(document: Document) -> OtherColumns | None:
    return document.extra.columns if isinstance(document.extra, OtherCells) else None


def _is_plain(value: object) -> bool:
    return type(value) in (str, float, bool) or (type(value) is int and abs(value) < 2**63)


def _layer_types() -> dict[str, Any]:
    """The Arrow types of entities, relations and events, in the shapes of JSON Lines."""
    arrow = import_arrow()
    number, string = arrow.int32(), arrow.string()
    span = {"start": number, "end": number, "text": string}
    name, score = {"type": string}, {"score": arrow.float64()}
    link = {"head": number, "tail": number, "descriptor": arrow.struct(span | {"wording": string})}
    arguments = arrow.list_(arrow.struct({"role": string} | span | score))
    event = {"trigger": arrow.struct(span), "arguments": arguments}
    return {
        "entities": arrow.struct(span | name | score | {"ref": string}),
        "relations": arrow.struct(name | link | score),
        "events": arrow.struct(name | event | score),
    }
