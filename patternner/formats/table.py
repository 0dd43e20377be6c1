"""The formats. To add one, write its module and give it a row here."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Literal, NamedTuple, TypeAlias

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files.reading import plain_name
from patternner.formats import recognition, xml
from patternner.formats.columns import conll, conllu, course, hipe, treetagger
from patternner.formats.documents import inline, pdf, text, web_page, word
from patternner.formats.notes import Remark
from patternner.formats.reporter import WriteReporter
from patternner.formats.source import Source
from patternner.formats.standoff import bioc, brat, brat_output, i2b2, jsonl, pubtator
from patternner.formats.standoff.records import looks_like_json
from patternner.formats.tables import (
    fact_tables,
    huggingface,
    huggingface_output,
    parquet,
    parquet_output,
    spreadsheet,
)
from patternner.formats.tools import (
    dataturks,
    docbin,
    doccano,
    label_studio,
    label_studio_output,
    prodigy,
    spacy_pairs,
    uima,
    webanno,
    webanno_output,
)
from patternner.formats.unannotated import UNANNOTATED_PARTS
from patternner.formats.xml import graphml

DumpAll: TypeAlias = Callable[[Iterable[Document], Remark], Iterator[bytes]]


class Format(NamedTuple):
    name: str
    read: Callable[[Source], Iterator[Document]]
    recognise: Callable[[Source], bool]
    suffixes: tuple[str, ...] = ()
    """File names that settle the format. Of rows that share one, the last is the default."""
    carries: tuple[str, ...] = ()
    """What its writer can hold besides the text."""
    dump: Callable[[Document, int | None, Remark], bytes] | None = None
    """One document as bytes, given its number in the output, or None if it is the only one."""
    write_folder: Callable[[Iterable[Document], Path, WriteReporter], None] | None = None
    dump_all: DumpAll | None = None
    """For a file that is more than its documents end to end."""
    tokens: Literal["", "kept", "cut"] = ""
    """Whether its writer needs tokens, and whether the input's own are cut to fit the entities."""
    dump_by_suffix: Mapping[str, DumpAll] = MappingProxyType({})
    """Takes the place of `dump_all` in a file with such a suffix."""
    writes_marks: bool = False
    """Whether what is unannotated reaches its writer as entities of special types."""
    is_certain: Callable[[Source], bool] = lambda source: True
    """For a format that plain text can resemble: whether a file is in it beyond doubt."""

    @property
    def is_written(self) -> bool:
        return bool(self.dump or self.dump_all or self.write_folder)


_LAYERS = ("entities", "relations", "descriptors", "events")
_JSON = (".jsonl", ".ndjson", ".json")
_LINKED = ("entities", "relations", "other keys")
_TAGGED = ("entities", "tokens", "lemmas and tags")


def _read_huggingface(source: Source) -> Iterator[Document]:
    return (parquet if parquet.recognise(source) else huggingface).read(source)


# In the order in which they are tried.
_TABLE = (
    Format(
        "brat",
        brat.read,
        brat.recognise,
        (),
        _LAYERS,
        write_folder=brat_output.write_folder,
        writes_marks=True,
    ),
    Format(
        "docbin",
        docbin.read,
        lambda source: False,
        (".spacy",),
        (*_TAGGED, "ids of entities", UNANNOTATED_PARTS),
        dump_all=docbin.dump_all,
        tokens="cut",
    ),
    Format(
        "parquet",
        parquet.read,
        parquet.recognise,
        (".parquet",),
        (*_LAYERS, "scores", "ids of entities", "other keys"),
        dump_all=parquet_output.dump_all,
        writes_marks=True,
    ),
    Format("word", word.read, word.recognise, (".docx",)),
    Format("pdf", pdf.read, pdf.recognise, (".pdf",)),
    Format("html", web_page.read, web_page.recognise, (".html", ".htm")),
    Format(
        "webanno",
        webanno.read,
        webanno.recognise,
        (),
        ("entities", "relations", "tokens", "ids of entities"),
        write_folder=webanno_output.write_folder,
        tokens="cut",
    ),
    *(
        Format(
            name,
            partial(uima.read, name),
            partial(uima.recognise, name),
            suffixes,
            ("entities", "relations", "tokens", "ids of entities"),
            write_folder=partial(uima.write_folder, name),
            dump_all=partial(uima.dump_all, name),
            tokens="cut",
        )
        for name, suffixes in (("xmi", (".xmi", ".xml")), ("cas-json", (".json",)))
    ),
    Format("inception", partial(uima.read, "inception"), lambda source: False, (".zip",)),
    Format("bioc", bioc.read, bioc.recognise, (".xml", *_JSON)),
    Format("i2b2", i2b2.read, i2b2.recognise, (".xml",)),
    Format("pubtator", pubtator.read, pubtator.recognise, (".pubtator",)),
    Format("spacy-pairs", spacy_pairs.read, spacy_pairs.recognise, _JSON),
    Format("dataturks", dataturks.read, dataturks.recognise, _JSON),
    Format(
        "huggingface",
        _read_huggingface,
        huggingface.recognise,
        _JSON,
        ("entities", "tokens", "other keys"),
        dump_all=huggingface_output.dump_all,
        tokens="kept",
        dump_by_suffix={".parquet": huggingface_output.dump_parquet},
    ),
    Format(
        "prodigy",
        prodigy.read,
        prodigy.recognise,
        _JSON,
        (*_LINKED, "scores", "tokens", "ids of entities"),
        prodigy.dump,
        tokens="cut",
    ),
    Format(
        "label-studio",
        label_studio.read,
        label_studio.recognise,
        _JSON,
        (*_LINKED, "scores", UNANNOTATED_PARTS),
        dump_all=label_studio_output.dump_all,
    ),
    Format("doccano", doccano.read, lambda source: False, (), _LINKED, dump_all=doccano.dump_all),
    Format(
        "jsonl",
        jsonl.read,
        looks_like_json,
        _JSON,
        (*_LAYERS, "scores", "ids of entities", "other keys", UNANNOTATED_PARTS),
        jsonl.dump,
    ),
    Format("hipe", hipe.read, hipe.recognise),
    Format(
        "course",
        course.read,
        course.recognise,
        (),
        ("entities", "events", "tokens"),
        course.dump,
        tokens="kept",
    ),
    Format(
        "conllu",
        conllu.read,
        conllu.recognise,
        (".conllu", ".conll"),
        _TAGGED,
        conllu.dump,
        tokens="kept",
    ),
    Format(
        "treetagger",
        treetagger.read,
        treetagger.recognise,
        (".tt",),
        _TAGGED,
        treetagger.dump,
        tokens="kept",
    ),
    *(
        Format(
            name,
            spreadsheet.read,
            spreadsheet.recognise,
            (),
            ("entities", "scores", "ids of entities", "other keys"),
            dump_all=partial(spreadsheet.dump_all, separator),
        )
        for name, separator in (("csv", ","), ("tsv", "\t"))
    ),
    Format(
        "conll",
        conll.read,
        conll.recognise,
        (".conll", ".iob", ".iob1", ".iob2", ".bio", ".bioes", ".bilou", ".bmes"),
        ("entities", "tokens"),
        conll.dump,
        tokens="kept",
        is_certain=conll.is_certain,
    ),
    *(
        Format(
            name,
            partial(xml.read, as_tei=name == "tei"),
            xml.recognise,
            (f".{name}",),
            ("entities", "ids of entities", UNANNOTATED_PARTS),
            write_folder=partial(xml.write_folder, as_tei=name == "tei"),
            dump_all=partial(xml.dump_all, as_tei=name == "tei"),
        )
        for name in ("xml", "tei")
    ),
    Format(
        "inline",
        inline.read,
        inline.recognise,
        (".inline",),
        ("entities",),
        inline.dump,
        is_certain=inline.is_certain,
        writes_marks=True,
    ),
    Format("text", text.read, lambda source: True, dump=text.dump),
)
FORMATS = tuple(row.name for row in _TABLE)


def _not_read(source: Source) -> Iterator[Document]:
    raise source.error("this format holds no text, and is only written. Give --from another.")


_FACTS = ("entities", "scores", "ids of entities")
_EXPORTS = tuple(
    Format(
        name,
        _not_read,
        lambda source: False,
        carries=(*_FACTS, *layers),
        dump_all=dump_all,
        dump_by_suffix={".tsv": tabbed} if tabbed else {},
    )
    for name, layers, dump_all, tabbed in (
        ("facts", ("relations", "descriptors"), *fact_tables.RELATION_WRITERS),
        ("events", ("events",), *fact_tables.EVENT_WRITERS),
        ("graphml", ("relations", "descriptors"), graphml.dump_all, None),
    )
)
_BY_NAME = {row.name: row for row in (*_TABLE, *_EXPORTS)}

# Read as one of the above, these would give nonsense without an error.
_NOT_READ = {
    "standoff annotation outside an .ann file": re.compile(r"\AT\d+\t\S+ \d+ \d+\t"),
    "RTF": re.compile(r"\A\{\\rtf"),
    "binary, or UTF-16 without a byte-order mark (see --encoding)": re.compile("\0"),
}


def format_named(name: str) -> Format:
    if name not in _BY_NAME:
        raise PatternnerError(f"there is no format named {name!r}. Use {', '.join(_BY_NAME)}.")
    return _BY_NAME[name]


def writable_format(name: str) -> Format:
    if not (row := format_named(name)).is_written:
        written = ", ".join(row.name for row in _BY_NAME.values() if row.is_written)
        raise PatternnerError(f"{name} is only read. Write one of {written}.")
    return row


def formats_for_path(path: Path) -> list[str]:
    """The formats that a file of this name is taken to hold, the default first."""
    suffix = plain_name(path).suffix.lower()
    rows = reversed(_BY_NAME.values())
    return [row.name for row in rows if suffix in (*row.suffixes, f".{row.name}")]


def recognised(source: Source) -> Format:
    row = _closest(source)
    if row.name in ("jsonl", "xml", "inline", "text"):  # these take almost anything
        recognition.check(source, row.name)
    return row


def _closest(source: Source) -> Format:
    if rows := [row for row in _TABLE if source.suffix in row.suffixes]:
        return next(row for row in rows if row is rows[-1] or row.recognise(source))
    for name in ("brat", "parquet", "word", "pdf", "html"):  # known without decoding any text
        if format_named(name).recognise(source):
            return format_named(name)
    for name, sign in _NOT_READ.items():
        if sign.search(source.sample[:5000]):
            raise source.error(
                f"this looks like {name}, which patternner does not read. Convert it to one of "
                f"{', '.join(FORMATS)}, or give --from if it is one of them."
            )
    row = next(row for row in _TABLE if row.recognise(source))
    expects_text = source.options.book_types is not None and not source.options.columns
    if expects_text and not row.is_certain(source):
        detail = f"give --from {row.name} if it is annotated"
        source.note("doubt", f"looks like {row.name}, but was read as plain text", detail)
        return format_named("text")
    return row
