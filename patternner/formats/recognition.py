"""Recognising a file's format from its name and its first bytes.

Annotation in a format that patternner does not read must never pass for bare text. What is known
for certain is refused by name, and what only looks like annotation is reported.
"""

import re
from itertools import pairwise

from patternner.formats.source import Source
from patternner.formats.table import FORMATS, INPUT_FORMATS, Format, format_named

_KNOWN_UNDECODED = ("brat", "parquet", "word", "pdf", "html")
"""Formats that are recognised without decoding any text."""
_CATCH_ALL = ("jsonl", "xml", "inline", "text")
"""Formats that take almost anything, and so might take foreign annotation."""
# Read as one of our formats, these would give nonsense without an error.
_NOT_READ = {
    "standoff annotation outside an .ann file": r"\AT\d+\t\S+ \d+ \d+\t",
    "RTF": r"\A\{\\rtf",
    "binary, or UTF-16 without a byte-order mark (see --encoding)": "\0",
}
_CONVERT = "Convert it to a format that patternner reads, such as jsonl, conll or brat"
_BY_ROOT = {
    "GateDocument": "GATE's XML",
    "knowtator-project": "Knowtator's XML",
    "source_file": "ACE's APF",
    "deft_ere": "DEFT's ERE",
    "NAF": "NAF",
    "KAF": "KAF",
    "FoLiA": "FoLiA",
    "D-Spin": "WebLicht's TCF",
    "paula": "PAULA",
    "CAS": "UIMA's XCAS",
}
_IN_XML = {
    "Knowtator's XML": r"<annotations\s+textSource=",
    "Anafora's XML": r"<entity>\s*<id>[^<]*</id>\s*<span>\d",
    "the XML of the DDI and PPI corpora": r"<entity\s[^<>]*\bcharOffset=",
    "CoreNLP's XML": r"<CharacterOffsetBegin>",
}
_IN_JSON = {
    "UIMA's legacy JSON": (
        r'"_referenced_fss"\s*:|"_views"\s*:\s*\{',
        "Export it as CAS JSON 0.4 or XMI",
    ),
    "the training JSON of spaCy 2": (
        r'\A\s*\[\s*\{[^{]*"paragraphs"\s*:\s*\[\s*\{\s*"(?:raw|sentences)"',
        "Make a .spacy file of it with `spacy convert`",
    ),
}
_IN_TEXT = {
    "i2b2's concept file": r'\Ac=".*" \d+:\d+ \d+:\d+\|\|t="',
    "OpenNLP's name finder format": r"<START(?::[^\s<>]+)?> [^<>\n]+ <END>",
    "words with their tags after a slash": r"(?:(?<!\S)\S+[/|](?:O|[BI]-\w+)\s+){4}",
}
_OFFSETS_IN_XML = (
    r"""(?i)<([\w:.-]++)(?=[^<>]*\s(?:start|begin|from|offset)\w*=["']\d+["'])"""
    r"""(?=[^<>]*\s(?:end|to|length)\w*=["']\d+["'])"""
    r"|<(start|begin|offset)\w*>\d+</"
)


def recognise(source: Source) -> Format:
    row = _closest_format(source)
    if row.name in _CATCH_ALL and source.xml_root not in ("TEI", "teiCorpus"):
        _check_for_foreign_annotation(source, row.name)
    return row


def _closest_format(source: Source) -> Format:
    if rows := [row for row in INPUT_FORMATS if source.suffix in row.suffixes]:
        return next((row for row in rows[:-1] if row.recognises(source)), rows[-1])
    for row in map(format_named, _KNOWN_UNDECODED):
        if row.recognises(source):
            return row
    if name := _first_found(_NOT_READ, source.sample[:5000]):
        raise source.error(
            f"this looks like {name}, which patternner does not read. Convert it to one of "
            f"{', '.join(FORMATS)}, or give --from if it is one of them."
        )
    row = next(row for row in INPUT_FORMATS if row.recognises(source))
    expects_text = source.options.book_types is not None and not source.options.columns
    if expects_text and not row.is_certain(source):
        detail = f"give --from {row.name} if it is annotated"
        source.note("doubt", f"looks like {row.name}, but was read as plain text", detail)
        return format_named("text")
    return row


def _check_for_foreign_annotation(source: Source, format: str) -> None:
    """For a file that is about to be read as `format`, for want of a closer match."""

    def refuse(name: str | None, advice: str = _CONVERT) -> None:
        if name:
            raise source.error(
                f"this looks like {name}, which patternner does not read. {advice}, or give "
                "--from text to have it read as it stands."
            )

    is_prose = format in ("text", "inline")  # the others are not decoded as a whole
    sample = source.sample[:20_000] if is_prose else source.head[:20_000].decode("latin-1")
    if format == "jsonl":
        for name, (sign, advice) in _IN_JSON.items():
            if re.search(sign, sample):
                refuse(name, advice)
        return
    if format == "xml":
        refuse(_BY_ROOT.get(source.xml_root))
    if source.xml_root:
        refuse(_first_found(_IN_XML, sample))
        if match := re.search(_OFFSETS_IN_XML, sample):
            detail = f"<{match[1] or match[2]}> gives offsets, which are not read as entities"
            source.note("loss", "annotation of an unknown format not read", detail)
    if is_prose:
        refuse(_first_found(_IN_TEXT, sample))
        if any(map(_quotes_offsets, sample.splitlines())):
            detail = "rows with offsets are read as text"
            source.note("loss", "annotation of an unknown format not read", detail)


def _first_found(signs: dict[str, str], text: str) -> str | None:
    return next((name for name, sign in signs.items() if re.search(sign, text)), None)


def _quotes_offsets(line: str) -> bool:
    """Whether a row has two numbers, and beside them a string that is as long as they are apart."""
    cells = line.split("\t")[:20]
    lengths = {len(cell) for cell in cells if len(cell) > 1 and not cell.isdigit()}
    return any(
        int(end) - int(start) in lengths
        for start, end in pairwise(cells)
        if start.isdecimal() and end.isdecimal() and len(start + end) < 18
    )
