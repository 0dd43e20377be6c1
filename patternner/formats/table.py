"""The table of formats. To add one, write its module and give it a row here.

A row names its functions and does not import them, so a run loads only the formats that it uses.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import Any, BinaryIO, Literal, NamedTuple, TypeAlias

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files.reading import plain_name
from patternner.formats.notes import Remark
from patternner.formats.reporter import WriteReporter
from patternner.formats.source import Source, companion_file
from patternner.formats.unannotated import UNANNOTATED_PARTS

DumpAll: TypeAlias = Callable[[Iterable[Document], Remark], Iterator[bytes]]
WriteFile: TypeAlias = Callable[
    [Iterable[Document], BinaryIO, WriteReporter], Callable[[Path], None]
]
SourceTest: TypeAlias = Callable[[Source], object]


def _not_read(source: Source) -> Iterator[Document]:
    raise source.error("this format holds no text, and is only written. Give --from another.")


class Format(NamedTuple):
    """How a format is recognised, read and written."""

    name: str
    read: Callable[[Source], Iterator[Document]] = _not_read
    suffixes: tuple[str, ...] = ()
    """File names that settle the format. Of rows that share one, the last is the default."""
    sign: SourceTest = lambda source: False
    """A quick test that every file in the format passes, and that imports nothing."""
    confirm: SourceTest = lambda source: True
    """A closer look at a file that has the sign."""
    is_certain: SourceTest = lambda source: True
    """For a format that plain text can resemble: whether a file is in it beyond doubt."""
    has_line_records: bool = False
    """Whether each line can be a document, so that workers can parse a file in blocks."""

    dump: Callable[[Document, int | None, Remark], bytes] | None = None
    """One document as bytes, given its number in the output, or None if it is the only one."""
    dump_all: DumpAll | None = None
    """For a file that is more than its documents end to end."""
    dump_by_suffix: Mapping[str, DumpAll] = MappingProxyType({})
    """Takes the place of `dump_all` in a file with such a suffix."""
    write_file: WriteFile | None = None
    """Takes the place of `dump_all` if the format keeps something beside its file. It returns the
    function that saves that."""
    write_folder: Callable[[Iterable[Document], Path, WriteReporter], None] | None = None
    carries: tuple[str, ...] = ()
    """What its writer can hold besides the text. The rest is reported as not written."""
    tokens: Literal["", "kept", "cut"] = ""
    """Whether its writer needs tokens, and whether the input's own are cut to fit the entities."""
    writes_marks: bool = False
    """Whether what is unannotated reaches its writer as entities of special types."""

    @property
    def is_written(self) -> bool:
        return bool(self.dump or self.dump_all or self.write_file or self.write_folder)

    def recognises(self, source: Source) -> bool:
        return bool(self.sign(source) and self.confirm(source))


def _lazy(name: str, **keywords: Any) -> Callable[..., Any]:
    """The function `module:function` of this package, imported when it is first called."""
    module, function = name.split(":")
    load = cache(lambda: getattr(import_module(f"{__package__}.{module}"), function))
    return lambda *arguments: load()(*arguments, **keywords)


def _opens_with(pattern: bytes) -> SourceTest:
    return lambda source: re.match(pattern, source.head)


def _json_with(pattern: bytes) -> SourceTest:
    return lambda source: source.is_json and re.search(pattern, source.head)


def _text_with(pattern: str) -> SourceTest:
    return lambda source: re.search(pattern, source.sample)


def _read_huggingface(source: Source) -> Iterator[Document]:
    if (parquet := format_named("parquet")).recognises(source):
        return parquet.read(source)
    return _lazy("tables.huggingface:read")(source)


_JSON = (".jsonl", ".ndjson", ".json")
_LAYERS = ("entities", "relations", "descriptors", "events")
_LINKED = ("entities", "relations", "other keys")
_TAGGED = ("entities", "tokens", "lemmas and tags")
_INCEPTION = ("entities", "relations", "tokens", "ids of entities")
_SCORED = ("entities", "scores", "ids of entities")

# In the order in which they are tried.
INPUT_FORMATS = (
    Format(
        "brat",
        _lazy("standoff.brat:read"),
        sign=lambda source: (
            source.suffix == ".txt" and companion_file(source.path, ".ann").is_file()
        ),
        write_folder=_lazy("standoff.brat_output:write_folder"),
        carries=_LAYERS,
        writes_marks=True,
    ),
    Format(
        "docbin",
        _lazy("tools.docbin:read"),
        (".spacy",),
        dump_all=_lazy("tools.docbin:dump_all"),
        carries=(*_TAGGED, "ids of entities", UNANNOTATED_PARTS),
        tokens="cut",
    ),
    Format(
        "parquet",
        _lazy("tables.parquet:read"),
        (".parquet",),
        # The signature, and then the first field of a page header or of the footer.
        sign=_opens_with(b"PAR1\x15"),
        dump_all=_lazy("tables.parquet_output:dump_all"),
        carries=(*_LAYERS, "scores", "ids of entities", "other keys"),
        writes_marks=True,
    ),
    Format(
        "word",
        _lazy("documents.word:read"),
        (".docx",),
        sign=lambda source: source.head.startswith(b"PK") and b"word/document" in source.head,
    ),
    Format("pdf", _lazy("documents.pdf:read"), (".pdf",), sign=_opens_with(b"%PDF-")),
    Format(
        "html",
        _lazy("documents.web_page:read"),
        (".html", ".htm"),
        sign=_opens_with(rb"(?is)\s*+(?:<!--.{0,500}?-->\s*+)*+<(?:!doctype\s+)?html\b"),
    ),
    Format(
        "webanno",
        _lazy("tools.webanno:read"),
        sign=_opens_with(rb'\s*"?#FORMAT=WebAnno'),
        write_folder=_lazy("tools.webanno_output:write_folder"),
        carries=_INCEPTION,
        tokens="cut",
    ),
    Format(
        "xmi",
        _lazy("tools.uima.reading:read_xmi"),
        (".xmi", ".xml"),
        sign=lambda source: source.xml_root == "XMI" and b"uima/cas.ecore" in source.head,
        dump_all=_lazy("tools.uima.output:dump_all", format="xmi"),
        write_folder=_lazy("tools.uima.output:write_folder", format="xmi"),
        carries=_INCEPTION,
        tokens="cut",
    ),
    Format(
        "cas-json",
        _lazy("tools.uima.reading:read_json"),
        (".json",),
        sign=lambda source: (
            source.is_json
            and re.search(rb'"%(?:TYPES|FEATURE_STRUCTURES|VIEWS|HEADER)"\s*:', source.head[:1000])
        ),
        dump_all=_lazy("tools.uima.output:dump_all", format="cas-json"),
        write_folder=_lazy("tools.uima.output:write_folder", format="cas-json"),
        carries=_INCEPTION,
        tokens="cut",
    ),
    Format("inception", _lazy("tools.uima.archive:read"), (".zip",)),
    Format(
        "bioc",
        _lazy("standoff.bioc:read"),
        (".xml", *_JSON),
        sign=lambda source: source.xml_root == "collection" or b'"infons"' in source.head,
        confirm=_lazy("standoff.bioc:recognise"),
    ),
    Format(
        "i2b2",
        _lazy("standoff.i2b2:read"),
        (".xml",),
        sign=lambda source: source.xml_root and b"TEXT>" in source.head,
        confirm=_lazy("standoff.i2b2:recognise"),
    ),
    Format(
        "pubtator",
        _lazy("standoff.pubtator:read"),
        (".pubtator",),
        sign=_opens_with(rb"\s*[\w.:/-]+\|t\|"),
    ),
    Format(
        "spacy-pairs",
        _lazy("tools.spacy_pairs:read"),
        _JSON,
        # A list, a comment, an assignment, or the NER Annotator's object.
        sign=_opens_with(rb'(?s)\s*+(?:[\[(#]|[^\s=]++\s*=|\{.*?"classes")'),
        confirm=_lazy("tools.spacy_pairs:recognise"),
    ),
    Format(
        "dataturks",
        _lazy("tools.dataturks:read"),
        _JSON,
        sign=_json_with(rb'"content"\s*:'),
        confirm=_lazy("tools.dataturks:recognise"),
    ),
    Format(
        "huggingface",
        _read_huggingface,
        _JSON,
        sign=_json_with(rb'"(?:tokens|words)"\s*:'),
        confirm=_lazy("tables.huggingface:recognise"),
        dump_all=_lazy("tables.huggingface_output:dump_all"),
        dump_by_suffix={".parquet": _lazy("tables.huggingface_output:dump_parquet")},
        carries=("entities", "tokens", "other keys"),
        tokens="kept",
    ),
    Format(
        "prodigy",
        _lazy("tools.prodigy:read"),
        _JSON,
        sign=_json_with(rb'"(?:_input_hash|_view_id)"\s*:|"spans"\s*:\s*\[\s*\{\s*"'),
        confirm=_lazy("tools.prodigy:recognise"),
        has_line_records=True,
        dump=_lazy("tools.prodigy:dump"),
        carries=(*_LINKED, "scores", "tokens", "ids of entities"),
        tokens="cut",
    ),
    Format(
        "label-studio",
        _lazy("tools.label_studio:read"),
        _JSON,
        sign=_json_with(rb'"data"\s*:\s*\{|"(?:annotation_id|from_name)"\s*:'),
        dump_all=_lazy("tools.label_studio_output:dump_all"),
        carries=(*_LINKED, "scores", UNANNOTATED_PARTS),
    ),
    Format(
        "doccano",
        _lazy("tools.doccano:read"),
        has_line_records=True,
        dump_all=_lazy("tools.doccano:dump_all"),
        carries=_LINKED,
    ),
    Format(
        "jsonl",
        _lazy("standoff.jsonl:read"),
        _JSON,
        sign=lambda source: source.is_json,
        has_line_records=True,
        dump=_lazy("standoff.jsonl:dump"),
        carries=(*_LAYERS, "scores", "ids of entities", "other keys", UNANNOTATED_PARTS),
    ),
    Format(
        "hipe",
        _lazy("columns.hipe:read"),
        sign=_text_with(r"(?i)NE[-_ ]COARSE"),
        confirm=_lazy("columns.hipe:recognise"),
    ),
    Format(
        "course",
        _lazy("columns.course:read"),
        sign=_text_with(r'[\t ,;"][TA]_\S'),
        confirm=_lazy("columns.course:recognise"),
        dump=_lazy("columns.course:dump"),
        carries=("entities", "events", "tokens"),
        tokens="kept",
    ),
    Format(
        "conllu",
        _lazy("columns.conllu:read"),
        (".conllu", ".conll"),
        sign=_text_with(r"(?m)^1\t"),
        confirm=_lazy("columns.conllu:recognise"),
        dump=_lazy("columns.conllu:dump"),
        carries=_TAGGED,
        tokens="kept",
    ),
    Format(
        "treetagger",
        _lazy("columns.treetagger:read"),
        (".tt",),
        sign=_text_with(r"\t[^\t\n]+\t"),
        confirm=_lazy("columns.treetagger:recognise"),
        dump=_lazy("columns.treetagger:dump"),
        carries=_TAGGED,
        tokens="kept",
    ),
    Format(
        "csv",
        _lazy("tables.spreadsheet:read"),
        sign=lambda source: source.column_name is not None or source.suffix in (".csv", ".tsv"),
        confirm=_lazy("tables.spreadsheet:recognise"),
        dump_all=_lazy("tables.spreadsheet:dump_all", separator=","),
        carries=(*_SCORED, "other keys"),
    ),
    Format(
        "tsv",
        _lazy("tables.spreadsheet:read"),
        dump_all=_lazy("tables.spreadsheet:dump_all", separator="\t"),
        carries=(*_SCORED, "other keys"),
    ),
    Format(
        "conll",
        _lazy("columns.conll:read"),
        (".conll", ".iob", ".iob1", ".iob2", ".bio", ".bioes", ".bilou", ".bmes"),
        sign=_text_with(r"\b(?:[OB]\b|[IS]-)"),
        confirm=_lazy("columns.layout:has_tag_column"),
        is_certain=_lazy("columns.layout:is_surely_tagged"),
        dump=_lazy("columns.conll:dump"),
        carries=("entities", "tokens"),
        tokens="kept",
    ),
    Format(
        "xml",
        _lazy("xml.reading:read"),
        (".xml",),
        sign=_text_with(
            r"\A\s*<(?:\?xml|!DOCTYPE\s+(?!(?i:html))|(?:\w+:)?(?:TEI|teiCorpus)\b|colHAREM\b)"
        ),
        write_file=_lazy("xml.writing:write_file"),
        write_folder=_lazy("xml.writing:write_folder"),
        carries=("entities", "ids of entities", UNANNOTATED_PARTS),
    ),
    Format(
        "tei",
        _lazy("xml.reading:read", as_tei=True),
        (".tei",),
        write_file=_lazy("xml.writing:write_file", as_tei=True),
        write_folder=_lazy("xml.writing:write_folder", as_tei=True),
        carries=("entities", "ids of entities", UNANNOTATED_PARTS),
    ),
    Format(
        "inline",
        _lazy("documents.inline:read"),
        (".inline",),
        sign=_text_with("</"),
        confirm=_lazy("documents.inline:recognise"),
        is_certain=_lazy("documents.inline:is_certain"),
        dump=_lazy("documents.inline:dump"),
        carries=("entities",),
        writes_marks=True,
    ),
    Format(
        "text",
        _lazy("documents.text:read"),
        sign=lambda source: True,
        dump=_lazy("documents.text:dump"),
    ),
)
_OUTPUT_ONLY = (
    Format(
        "facts",
        dump_all=_lazy("tables.fact_tables:dump_relations"),
        dump_by_suffix={".tsv": _lazy("tables.fact_tables:dump_relations", separator="\t")},
        carries=(*_SCORED, "relations", "descriptors"),
    ),
    Format(
        "events",
        dump_all=_lazy("tables.fact_tables:dump_events"),
        dump_by_suffix={".tsv": _lazy("tables.fact_tables:dump_events", separator="\t")},
        carries=(*_SCORED, "events"),
    ),
    Format(
        "graphml",
        dump_all=_lazy("xml.graphml:dump_all"),
        carries=(*_SCORED, "relations", "descriptors"),
    ),
)
FORMATS = tuple(row.name for row in INPUT_FORMATS)
_BY_NAME = {row.name: row for row in (*INPUT_FORMATS, *_OUTPUT_ONLY)}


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
