"""spaCy's DocBin, the .spacy file that it trains from. spaCy is imported only for these."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from types import ModuleType
from typing import Any

import numpy as np

from patternner.document import Document, Entity, Span, Tokens, outermost, overlap_test
from patternner.errors import PatternnerError
from patternner.formats import limits
from patternner.formats.columns.joining import sentence_openers
from patternner.formats.columns.tagsets import UNIVERSAL
from patternner.formats.columns.tokenised import TokenisedDocument
from patternner.formats.extras import import_extra
from patternner.formats.notes import Remark
from patternner.formats.offsets import GivenSpan, Offsets, check_entities, trim
from patternner.formats.source import Source

_GROUP = "sc"
"""Where spaCy's span categoriser looks, and the only place for entities that overlap."""


def read(source: Source) -> Iterator[Document]:
    spacy, data = import_extra("spacy", "spacy"), source.data()
    try:
        _check_unpacked_size(data)
        stored = spacy.tokens.DocBin(store_user_data=True).from_bytes(data)
        docs = list(stored.get_docs(spacy.vocab.Vocab()))
        contents = [
            _document(doc, source.within(f"document {n}"), n) for n, doc in enumerate(docs, 1)
        ]
    except PatternnerError:
        raise
    except Exception as error:  # spaCy has no error of its own for a damaged file
        raise source.error(
            f"this is not a DocBin, or a damaged one ({type(error).__name__}). "
            "Save it again with DocBin.to_disk."
        ) from None
    yield from contents


def _check_unpacked_size(data: bytes) -> None:
    """Refuse a file that unpacks past the limit, before spaCy unpacks it whole."""
    unpacker, size = zlib.decompressobj(), 0
    while block := unpacker.decompress(data, 1 << 24):
        limits.check_size(size := size + len(block))
        data = unpacker.unconsumed_tail


def _document(doc: Any, source: Source, number: int) -> Document:
    text, group = doc.text, source.column_name or _GROUP
    for name in sorted(doc.spans.keys() - {group}):
        source.note("loss", "span group not read", f"give --columns {name} to read it")
    marked = {
        (span.start_char, span.end_char, span.label_): span.kb_id_
        for span in (*doc.spans.get(group, ()), *(() if source.column_name else doc.ents))
    }
    offsets = Offsets(text, [], source)
    entities = [
        Entity(*span, name or group, ref=ref or None)
        for (start, end, name), ref in marked.items()
        if (span := trim(text, offsets.locate(GivenSpan(start, end)), source, None))
    ]
    check_entities(entities, source)
    name = str(doc.user_data.get("id") or f"{source.name}-{number}")
    is_group_alone = group in doc.spans and (
        source.column_name or not doc.has_annotation("ENT_IOB")
    )
    passages = () if is_group_alone else tuple(_unannotated_passages(doc))
    return Document(
        text, tuple(entities), name, tokens=tokens_of(doc), unannotated_passages=passages
    )


def _unannotated_passages(doc: Any) -> Iterator[Span]:
    """spaCy tells a token that is outside any entity from one that nobody looked at."""
    for is_missing, run in groupby(_words(doc), key=lambda token: token.ent_iob == 0):
        if is_missing:
            tokens = list(run)
            yield Span(tokens[0].idx, tokens[-1].idx + len(tokens[-1]))


def _words(doc: Any) -> list[Any]:
    return [token for token in doc if not token.text.isspace()]


def tokens_of(doc: Any) -> Tokens:
    """The tokens of a spaCy `Doc`, with the sentences, lemmas and tags that it has."""
    words = _words(doc)
    starts = np.array([token.idx for token in words], np.int32)
    sentences = None
    if doc.has_annotation("SENT_START", require_complete=True) and len(words):
        sentences = sentence_openers(starts, [sentence.start_char for sentence in doc.sents])
    tags = tuple(token.pos_ if token.pos_ in UNIVERSAL else "" for token in words)
    return Tokens(
        starts,
        starts + np.array([len(token) for token in words], np.int32),
        sentences,
        tuple(token.lemma_ for token in words) if doc.has_annotation("LEMMA") else None,
        tags if any(tags) else None,
    )


def dump_all(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    spacy = import_extra("spacy", "spacy")
    stored, vocabulary = spacy.tokens.DocBin(store_user_data=True), spacy.vocab.Vocab()
    for document in documents:
        stored.add(_doc(TokenisedDocument(document, remark), spacy, vocabulary))
    yield stored.to_bytes()


def _bare_doc(
    tokens: TokenisedDocument, spacy: ModuleType, vocabulary: Any
) -> tuple[Any, list[int]]:
    """A `Doc` without entities, and the index that each of our tokens has in it."""
    text = tokens.document.text
    firsts = {first for first, _ in tokens.sentences()}
    # spaCy keeps one space with the token before it, and other blanks as tokens.
    words, spaces, places, at = [], [], [], 0
    for start, end in [*zip(tokens.starts, tokens.ends, strict=True), (len(text), len(text))]:
        if at < start:
            words.append(text[at:start])
            spaces.append(False)
        if start < end:
            places.append(len(words))
            words.append(text[start:end])
            spaces.append(text[end : end + 1] == " ")
            at = end + spaces[-1]
    opens = {0} | {places[first] for first in firsts if first}
    starts = [index in opens for index in range(len(words))]
    doc = spacy.tokens.Doc(vocabulary, words, spaces, sent_starts=starts)
    if tokens.tokens.lemmas or tokens.tokens.tags:
        for place, lemma, tag in zip(places, tokens.lemmas, tokens.parts_of_speech, strict=False):
            doc[place].lemma_, doc[place].pos_ = lemma, tag
    return doc, places


def _doc(tokens: TokenisedDocument, spacy: ModuleType, vocabulary: Any) -> Any:
    document = tokens.document
    doc, places = _bare_doc(tokens, spacy, vocabulary)
    spans = {
        entity: spacy.tokens.Span(
            doc, places[covered[0]], places[covered[-1]] + 1, entity.type, kb_id=entity.ref or 0
        )
        for entity in document.entities
        if (covered := tokens.covering(entity))
    }
    ents = spacy.util.filter_spans([spans[entity] for entity in outermost(spans)])
    is_unannotated = overlap_test(document.unannotated_passages)
    missing = {token.i for token in doc if is_unannotated(token.idx, token.idx + len(token))}
    missing -= {token.i for span in ents for token in span}
    doc.set_ents(ents, missing=[doc[index : index + 1] for index in missing], default="outside")
    if spans or not missing:  # an empty group would say that there is nothing to find
        doc.spans[_GROUP] = list(spans.values())
    if document.unannotated_types:
        tokens.remark("loss", "unannotated types not written", str(len(document.unannotated_types)))
    doc.user_data["id"] = document.id
    return doc
