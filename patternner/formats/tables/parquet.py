"""Reading Parquet: a document on each row. pyarrow is imported only for these."""

import base64
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files.reading import is_compressed
from patternner.formats import exact_json
from patternner.formats.extras import import_extra
from patternner.formats.ids import id_key
from patternner.formats.source import ReadOptions, Source
from patternner.formats.standoff.records import Record
from patternner.formats.tables import huggingface

LAYERS = ("entities", "relations", "events")
OTHER_KEYS = "other_keys"
"""A JSON object, for the keys of other formats' records that fit no column."""
_READ_BYTES, _READ_ROWS = 250_000, 256


def import_arrow() -> Any:
    import_extra("pyarrow.parquet", "parquet")  # pyarrow does not import it itself
    return import_extra("pyarrow", "parquet")


class RowBatch(NamedTuple):
    """Consecutive rows of a file, as Arrow's record batch."""

    batch: Any
    first: int
    """The number of its first row in the file, from 1."""
    share: float
    """Of the file's rows, up to its end."""


class OtherColumns:
    """The columns that pass through. They stay in Arrow, and so keep their exact types, unless
    another format asks for their values."""

    def __init__(self, batch: Any, text_column: str) -> None:
        self.batch, self.text_column = batch, text_column
        self.has_named_ids = "id" in batch.schema.names and _is_text(batch.schema.field("id").type)
        taken = {text_column, "id"} if self.has_named_ids else {text_column}
        self.names = [name for name in batch.schema.names if name not in taken]
        self._values: dict[str, list[Any]] = {}

    def value(self, name: str, row: int) -> Any:
        if name not in self._values:
            self._values[name] = _convert_rows(_as_json, self.batch[name])
        if isinstance(value := self._values[name][row], Exception):
            raise PatternnerError(f"a cell of the column {name!r} cannot be read ({value}).")
        return value


class OtherCells(Mapping[str, Any]):
    """One row of the columns that pass through, as a document's `extra`."""

    def __init__(self, columns: OtherColumns, row: int) -> None:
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
    """A column's cells as JSON's values: times and decimals as strings, and bytes in Base64."""

    def as_string(value: object) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)

    types = import_arrow().types
    if types.is_timestamp(column.type) or types.is_time(column.type):
        column = column.cast("string")  # Python's own types have no nanoseconds
    return orjson.loads(orjson.dumps(column.to_pylist(), default=as_string))


def read(source: Source) -> Iterator[Document]:
    for rows in row_batches(source):
        yield from _read_batch(rows, source)


def read_detached(
    path: Path, name: str, rows: RowBatch, options: ReadOptions
) -> Iterator[Document]:
    """Read rows that were sent to a worker, where their file is not open."""
    return _read_batch(rows, Source(path, name, io.BytesIO(), options))


def row_batches(source: Source) -> Iterator[RowBatch]:
    """The file's rows, some hundred kilobytes at a time."""
    arrow, text_column = import_arrow(), source.column_name or "text"
    is_seekable = source.path.is_file() and not is_compressed(source.path)
    try:
        stream = source.stream if is_seekable else io.BytesIO(source.data())
        # With a buffer, a large row group is not read all at once.
        file = arrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
        if text_column not in names and not _holds_tokens(file.schema_arrow, source):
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
            if sum(part.nbytes for part in held) >= _READ_BYTES or done == file.metadata.num_rows:
                whole, held = arrow.concat_batches(held), []
                yield RowBatch(whole, done - whole.num_rows + 1, done / file.metadata.num_rows)
    except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise source.error(
            f"this is not a Parquet file, or a damaged one ({str(error).strip()}). Copy it again."
        ) from None


def _holds_tokens(schema: Any, source: Source) -> bool:
    """Whether its rows are those of Hugging Face."""

    def example(kind: Any) -> Any:
        if not hasattr(kind, "value_field"):
            return None
        return [{} if kind.value_type.num_fields else "" if _is_text(kind.value_type) else 0]

    keys = {field.name: example(field.type) for field in schema}
    return huggingface.is_row(keys, source.column_name)


def _read_batch(rows: RowBatch, source: Source) -> Iterator[Document]:
    read = _read_token_rows if _holds_tokens(rows.batch.schema, source) else _read_text_rows
    return read(rows, source)


def _read_token_rows(rows: RowBatch, source: Source) -> Iterator[Document]:
    batch = rows.batch
    features = huggingface.features_of(source, (batch.schema.metadata or {}).get(b"huggingface"))
    columns = OtherColumns(batch, "")

    def read_row(row: int) -> Document:
        place = source.within(f"row {rows.first + row}")
        try:
            keys = {name: columns.value(name, row) for name in batch.schema.names}
        except PatternnerError as error:
            raise place.error(f"{error} Correct it.") from None
        return huggingface.document(Record(keys, place, None, rows.first + row), features)

    return source.read_each(range(batch.num_rows), read_row)


def _read_text_rows(rows: RowBatch, source: Source) -> Iterator[Document]:
    batch, text_column = rows.batch, source.column_name or "text"
    annotation = [name for name in (*LAYERS, OTHER_KEYS) if name in batch.schema.names]
    wanted = (*annotation, id_key(batch.schema.names), text_column)
    selected = batch.select([name for name in batch.schema.names if name in wanted])
    records = _convert_rows(type(selected).to_pylist, selected)
    columns = OtherColumns(batch.drop_columns(annotation), text_column)
    nested = [name for name in columns.names if batch.schema.field(name).type.num_fields]

    def read_row(row: int) -> Document:
        place = source.within(f"row {rows.first + row}")
        if isinstance(keys := records[row], Exception):
            raise place.error(f"a cell cannot be read ({keys}). Correct it.")
        other_keys = _other_keys(keys.pop(OTHER_KEYS, None), place)
        document = Record(keys, place, None, rows.first + row).document()
        cells = OtherCells(columns, row)
        if nested and not document.entities:
            with suppress(PatternnerError):  # a cell that cannot be read can still be copied
                record = Record({name: cells[name] for name in nested}, place, None, 0)
                record.report_unread_annotation()
        return replace(document, extra={**cells, **other_keys} if other_keys else cells)

    return source.read_each(range(batch.num_rows), read_row)


def _convert_rows(convert: Callable[[Any], list[Any]], rows: Any) -> list[Any]:
    """Arrow's rows as Python's values, with an error in the place of one that has none."""
    try:
        return convert(rows)
    except (ValueError, OverflowError, TypeError) as error:
        if len(rows) == 1:
            return [error]
        return [_convert_rows(convert, rows.slice(row, 1))[0] for row in range(len(rows))]


def _other_keys(cell: Any, source: Source) -> dict[str, Any]:
    with suppress(orjson.JSONDecodeError):
        if isinstance(keys := exact_json.loads(cell or "{}"), dict):
            return keys
    raise source.error(f'"{OTHER_KEYS}" is not a JSON object. Rename that column.')
