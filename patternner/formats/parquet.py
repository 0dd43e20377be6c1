"""Parquet: a document on each row. pyarrow is imported only for these."""

import base64
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import orjson

from patternner.document import Document
from patternner.errors import InputError, PatternnerError
from patternner.files import is_compressed
from patternner.formats import jsonl
from patternner.formats.notes import Remark
from patternner.formats.records import Record
from patternner.formats.source import Source

_LAYERS = ("entities", "relations", "events")
_OTHER_KEYS = "other_keys"
"""A JSON object, for the keys of other formats' records that fit no column."""
_READ_BYTES, _READ_ROWS = 250_000, 256
_GROUP_CHARACTERS = 4_000_000


def _arrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise PatternnerError(
            "Parquet needs pyarrow. Run: pip install 'patternner[parquet]'"
        ) from None
    return pyarrow


class Rows(NamedTuple):
    batch: Any
    first: int
    """The number of its first row in the file, from 1."""
    share: float
    """Of the file's rows, up to its end."""


class _Columns:
    """The columns that pass through. They stay in Arrow, and so keep their exact types, unless
    another format asks for their values."""

    def __init__(self, batch: Any, text_column: str) -> None:
        self.batch, self.text_column = batch, text_column
        self.has_named_ids = "id" in batch.schema.names and _is_text(batch.schema.field("id").type)
        own = {text_column, *["id"] * self.has_named_ids}
        self.names = [name for name in batch.schema.names if name not in own]
        self._values: dict[str, list[Any]] = {}

    def value(self, name: str, row: int) -> Any:
        if name not in self._values:
            self._values[name] = _each(_as_json, self.batch[name])
        if isinstance(value := self._values[name][row], Exception):
            raise PatternnerError(f"a cell of the column {name!r} cannot be read ({value}).")
        return value


class _Cells(Mapping[str, Any]):
    def __init__(self, columns: _Columns, row: int) -> None:
        self.columns, self.row = columns, row

    def __getitem__(self, name: str) -> Any:
        return self.columns.value(name, self.row)

    def __contains__(self, name: object) -> bool:
        return name in self.columns.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns.names)

    def __len__(self) -> int:
        return len(self.columns.names)


def _is_text(kind: Any) -> bool:
    return str(kind) in ("string", "large_string", "string_view")


def _as_json(column: Any) -> list[Any]:
    def spelt(value: object) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)

    types = _arrow().types
    if types.is_timestamp(column.type) or types.is_time(column.type):
        column = column.cast("string")  # Python's own types have no nanoseconds
    return orjson.loads(orjson.dumps(column.to_pylist(), default=spelt))


def recognise(source: Source) -> bool:
    # The signature, and then the first field of a page header or of the footer.
    return source.head.startswith(b"PAR1\x15")


def read(source: Source) -> Iterator[Document]:
    for rows in row_batches(source):
        yield from documents(rows, source)


def row_batches(source: Source) -> Iterator[Rows]:
    arrow, text_column = _arrow(), source.column_name or "text"
    is_seekable = source.path.is_file() and not is_compressed(source.path)
    try:
        stream = source.stream if is_seekable else io.BytesIO(source.data())
        # With a buffer, a large row group is not read all at once.
        file = arrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
        if text_column not in names:
            raise source.error(
                f"no column is named {text_column!r}. Name the column of texts with --columns: "
                f"{', '.join(names)}."
            )
        if len(set(names)) < len(names):
            raise source.error("two columns have the same name. Rename one.")
        done, held = 0, []
        for batch in file.iter_batches(_READ_ROWS, use_threads=False):
            held.append(batch)
            done += batch.num_rows
            if sum(one.nbytes for one in held) >= _READ_BYTES or done == file.metadata.num_rows:
                whole, held = arrow.concat_batches(held), []
                yield Rows(whole, done - whole.num_rows + 1, done / file.metadata.num_rows)
    except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise source.error(
            f"this is not a Parquet file, or a damaged one ({str(error).strip()}). Copy it again."
        ) from None


def documents(rows: Rows, source: Source) -> Iterator[Document]:
    batch, text_column = rows.batch, source.column_name or "text"
    annotation = [name for name in (*_LAYERS, _OTHER_KEYS) if name in batch.schema.names]
    own = batch.select([n for n in batch.schema.names if n in (*annotation, "id", text_column)])
    columns = _Columns(batch.drop_columns(annotation), text_column)
    for row, keys in enumerate(_each(type(own).to_pylist, own)):
        place = source.within(f"row {rows.first + row}")
        try:
            if isinstance(keys, Exception):
                raise place.error(f"a cell cannot be read ({keys}). Correct it.")
            others = _other_keys(keys.pop(_OTHER_KEYS, None), place)
            document = Record(keys, place, None, rows.first + row).document()
        except InputError as error:
            source.options.fail(error)
            continue
        cells = _Cells(columns, row)
        yield replace(document, extra={**cells, **others} if others else cells)


def _each(convert: Callable[[Any], list[Any]], rows: Any) -> list[Any]:
    """Arrow's rows as Python's values, with an error in the place of one that has none."""
    try:
        return convert(rows)
    except (ValueError, OverflowError, TypeError) as error:
        if len(rows) == 1:
            return [error]
        return [own for row in range(len(rows)) for own in _each(convert, rows.slice(row, 1))]


def _other_keys(cell: Any, source: Source) -> dict[str, Any]:
    with suppress(orjson.JSONDecodeError):
        if isinstance(keys := orjson.loads(cell or "{}"), dict):
            return keys
    raise source.error(f'"{_OTHER_KEYS}" is not a JSON object. Rename that column.')


def dump_all(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    """The first row group settles the columns."""
    arrow, sink = _arrow(), _Sink()
    layout, writer = None, None
    for group in _groups(documents):
        layout = layout or _Layout(group)
        table = layout.table(group)
        writer = writer or arrow.parquet.ParquetWriter(sink, table.schema, compression="zstd")
        writer.write_table(table)
        yield sink.taken()
    assert writer
    writer.close()
    yield sink.taken()


def _groups(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """At least one, since a file with no rows still has columns."""
    group, size = list[Document](), 0
    for document in documents:
        if size >= _GROUP_CHARACTERS:
            yield group
            group, size = [], 0
        group.append(document)
        size += len(document.text) + 200
    yield group


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(self._pieces[-1])

    def taken(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


class _Layout:
    """The columns of one output: those of a Parquet input, or else made from the records' keys."""

    def __init__(self, group: Sequence[Document]) -> None:
        columns = [_columns_of(document) for document in group]
        self._given = columns[0] if columns and all(columns) else None
        self._kinds: dict[str, type] = {}
        for document in () if self._given else group:
            for key, value in document.extra.items():
                if _is_plain(value) and key not in ("id", "text", *_LAYERS, _OTHER_KEYS):
                    self._kinds.setdefault(key, type(value))

    def table(self, group: Sequence[Document]) -> Any:
        arrow = _arrow()
        table = self._passed(group, self._given) if self._given else self._made(group)
        records = [jsonl.record_of(document) for document in group]
        for name, kind in _layer_types().items():
            cells = arrow.array([record.get(name, []) for record in records], arrow.list_(kind))
            table = table.append_column(name, cells)
        return table

    def _passed(self, group: Sequence[Document], given: _Columns) -> Any:
        arrow, parts = _arrow(), []
        for columns, run in groupby(group, _columns_of):
            own = list(run)
            if not columns or columns.batch.schema != given.batch.schema:
                raise PatternnerError(
                    f"{own[0].id!r} has other columns than the first document, and a Parquet file "
                    "has one set. Write its file apart, or use --to jsonl."
                )
            rows = [one.extra.row for one in own if isinstance(one.extra, _Cells)]
            is_whole = rows == list(range(rows[0], rows[0] + len(rows)))
            spans = [(rows[0], len(rows))] if is_whole else [(row, 1) for row in rows]
            parts += [columns.batch.slice(*span) for span in spans]
        table = arrow.Table.from_batches(parts).replace_schema_metadata()
        written = {given.text_column: [document.text for document in group]}
        ids = [document.id for document in group]
        if given.has_named_ids:
            written.setdefault("id", ids)
        for name, cells in written.items():
            field = table.schema.field(name)
            table = table.set_column(
                table.schema.get_field_index(name), field, arrow.array(cells, field.type)
            )
        return table if "id" in table.column_names else table.add_column(0, "id", [ids])

    def _made(self, group: Sequence[Document]) -> Any:
        arrow = _arrow()
        types = {str: "string", int: "int64", float: "float64", bool: "bool"}
        rows = []
        for document in group:
            row, others = dict[str, Any](id=document.id, text=document.text), {}
            for key, value in document.extra.items():
                if _is_plain(value) and type(value) is self._kinds.get(key):
                    row[key] = value
                elif key != "id" and (value is not None or key not in self._kinds):
                    others[key] = value
            if others:
                row[_OTHER_KEYS] = jsonl.encoded(others, document).decode().rstrip()
            rows.append(row)
        kinds = {"id": str, "text": str, **self._kinds, _OTHER_KEYS: str}
        schema = arrow.schema([(name, types[kind]) for name, kind in kinds.items()])
        return arrow.Table.from_pylist(rows, schema)


def _columns_of(document: Document) -> _Columns | None:
    return document.extra.columns if isinstance(document.extra, _Cells) else None


def _is_plain(value: object) -> bool:
    return type(value) in (str, float, bool) or (type(value) is int and abs(value) < 2**63)


def _layer_types() -> dict[str, Any]:
    """The shapes of JSON Lines."""
    arrow = _arrow()
    number, string = arrow.int32(), arrow.string()
    span = {"start": number, "end": number, "text": string}
    name, score = {"type": string}, {"score": arrow.float64()}
    link = {"head": number, "tail": number, "descriptor": arrow.struct(span)}
    arguments = arrow.list_(arrow.struct({"role": string} | span | score))
    return {
        "entities": arrow.struct(span | name | score | {"ref": string}),
        "relations": arrow.struct(name | link | score),
        "events": arrow.struct(
            name | {"trigger": arrow.struct(span), "arguments": arguments} | score
        ),
    }
