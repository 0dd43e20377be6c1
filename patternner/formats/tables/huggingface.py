"""Reading Hugging Face rows: a list of `tokens`, and a list of their tags."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import orjson

from patternner.document import Document, Entity, Span, Tokens
from patternner.formats.columns.joining import align, join, positions
from patternner.formats.columns.tags import OUTSIDE, Tag, parse_tag, spans
from patternner.formats.source import Source
from patternner.formats.standoff.records import Record, first_record, read_records
from patternner.formats.unannotated import UNANNOTATED

_TOKEN_KEYS = ("tokens", "words")
_TAG_KEYS = ("ner_tags", "ner_labels", "ner", "tags", "labels", "label", "entity_tags", "bio_tags")
_TEXT_KEYS = ("text", "full_text", "sentence")
_LONGEST_SENTENCE = 200
"""A row of more tokens is taken for a document, whose sentences are still to be found."""


class TokenRow(NamedTuple):
    """What a row came with, so that it is written back as the same row."""

    words: list[str]
    tokens: Tokens
    """Of the words that are not blank."""
    token_key: str
    tag_key: str
    features: Mapping[str, Any]
    """The data set's description of its columns, which names the tags that are numbers."""


def is_row(keys: Mapping[str, Any], chosen: str | None) -> bool:
    """Whether a record is a row of tokens. `chosen` is the key that --columns names: that of the
    tags or, in another format, of the text."""
    if chosen and not isinstance(keys.get(chosen, []), list):
        return False
    words = keys.get(_key_among(_TOKEN_KEYS, keys))
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        return False
    tags = keys.get(chosen or _key_among(_TAG_KEYS, keys))
    has_tags = isinstance(tags, list) and len(tags) == len(words)
    has_tags = has_tags and not any(isinstance(tag, list | dict) for tag in tags or ())
    return "text" not in keys or (has_tags and not keys.keys() & {"entities", "spans"})


def recognise(source: Source) -> bool:
    return is_row(first_record(source), source.column_name)


def read(source: Source) -> Iterator[Document]:
    return read_records(source, partial(document, features=features_of(source)))


def features_of(source: Source, metadata: bytes | None = None) -> dict[str, Any]:
    """The data set's description of its columns: from a Parquet file's metadata, or else from the
    dataset_info.json beside the file."""
    with suppress(OSError, orjson.JSONDecodeError, AttributeError, KeyError, TypeError, ValueError):
        info = orjson.loads(metadata or source.path.with_name("dataset_info.json").read_bytes())
        return dict(info.get("info", info)["features"])
    return {}


def tag_names(features: Mapping[str, Any], key: str) -> list[str]:
    """The names of a column's tags, in the order of their numbers."""
    match features.get(key):
        case {"feature": {"names": list() as names}} | [{"names": list() as names}]:
            return list(map(str, names))
    return []


def _key_among(choices: tuple[str, ...], keys: Mapping[str, Any]) -> str:
    return next((key for key in choices if isinstance(keys.get(key), list)), choices[0])


def document(record: Record, features: Mapping[str, Any]) -> Document:
    keys, chosen = record.keys, record.source.column_name
    token_key, tag_key = _key_among(_TOKEN_KEYS, keys), chosen or _key_among(_TAG_KEYS, keys)
    if chosen and not isinstance(keys.get(chosen), list):
        raise record.error(f'there is no list "{chosen}". Give --columns the key of the tags.')
    words, cells = keys.pop(token_key, None), record.take_list(keys, tag_key)
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise record.error(f'a row needs "{token_key}", a list of strings. Add it.')
    if cells and len(cells) != len(words):
        cause = f"it has {len(words)} tokens and {len(cells)} tags. Give each token one."
        raise record.error(cause)
    kept = [index for index, word in enumerate(words) if word.strip()]
    text, tokens = _text([words[index].strip() for index in kept], record)
    names = tag_names(features, tag_key)
    tags = [_tag(cells[index], names, tag_key, record) for index in kept] if cells else []
    starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
    marked = [(index, tag) for index, tag in enumerate(tags) if tag and tag is not OUTSIDE]
    unlabelled = [(index, Tag("I", UNANNOTATED)) for index, tag in enumerate(tags) if tag is None]
    entities = [Entity(starts[first], ends[last], name) for first, last, name in spans(marked)]
    passages = [Span(starts[first], ends[last]) for first, last, _ in spans(unlabelled)]
    if not cells:
        record.report_unread_annotation()
    return Document(
        text,
        tuple(entities),
        record.take_id(),
        tokens=tokens,
        extra=keys,
        unannotated_passages=tuple(passages),
        origin=TokenRow(words, tokens, token_key, tag_key, features),
    )


def _text(words: list[str], record: Record) -> tuple[str, Tokens]:
    """The row's text if its tokens spell it, and otherwise the tokens with blanks between."""
    text, gaps = join(words)
    indent = 0
    for key in _TEXT_KEYS:
        if not isinstance(given := record.keys.get(key), str) or not words:
            continue
        if spacing := align(words, given.strip()):
            text, gaps, indent = given, spacing, len(given) - len(given.lstrip())
            break
        if key == "text":
            record.note("repair", "text differs from its tokens", "the tokens are used")
    starts, ends = positions(words, gaps)
    sentences = np.zeros(len(words[:1]), np.int32) if len(words) <= _LONGEST_SENTENCE else None
    return text, Tokens(starts + indent, ends + indent, sentences)


def _tag(cell: Any, names: list[str], key: str, record: Record) -> Tag | None:
    """A cell's tag, or None where the row gives none, as test sets do with -1."""
    if cell is None or (type(cell) is int and cell < 0):
        return None
    if type(cell) is int and cell < len(names):
        cell = names[cell]
    if isinstance(cell, str) and not cell.strip().isdigit():
        if cell.strip() in ("_", "") or (tag := parse_tag(cell)) is OUTSIDE:
            return OUTSIDE
        record.source.check_type(tag.type, record.line)
        return tag
    raise record.error(
        f'"{key}" holds {str(cell)[:20]}, and the file has no name for that tag. Save the data set '
        "with to_parquet, which keeps the names; or put its dataset_info.json beside the file; or "
        "write the tags as strings, such as B-PER."
    )
