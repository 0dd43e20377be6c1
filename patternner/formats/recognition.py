"""Annotation in formats that patternner does not read, which must never pass for bare text.

What is known for certain is refused by name. What only looks like annotation is reported.
"""

import re
from itertools import pairwise

from patternner.formats.source import Source
from patternner.formats.xml_root import root_name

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
_OFFSETS_IN_XML = re.compile(
    r"""<([\w:.-]++)(?=[^<>]*\s(?:start|begin|from|offset)\w*=["']\d+["'])"""
    r"""(?=[^<>]*\s(?:end|to|length)\w*=["']\d+["'])"""
    r"|<(start|begin|offset)\w*>\d+</",
    re.IGNORECASE,
)


def check(source: Source, format: str) -> None:
    """For a file that is about to be read as `format`, for want of a closer match."""
    is_prose = format in ("text", "inline")  # the others are not decoded as a whole
    sample = source.sample[:20_000] if is_prose else source.head[:20_000].decode("latin-1")
    root = root_name(source)
    found: list[tuple[str, str]] = []
    if root in ("TEI", "teiCorpus"):
        return
    if root and format in ("xml", "inline", "text"):
        found += [(_BY_ROOT[root], _CONVERT)] if root in _BY_ROOT and format == "xml" else []
        found += [(name, _CONVERT) for name, sign in _IN_XML.items() if re.search(sign, sample)]
        if not found and (match := _OFFSETS_IN_XML.search(sample)):
            detail = f"<{match[1] or match[2]}> gives offsets, which are not read as entities"
            source.note("loss", "annotation of an unknown format not read", detail)
    if format == "jsonl":
        found += [
            (name, step) for name, (sign, step) in _IN_JSON.items() if re.search(sign, sample)
        ]
    elif is_prose:
        found += [(name, _CONVERT) for name, sign in _IN_TEXT.items() if re.search(sign, sample)]
        if not found and _quotes_offsets(sample):
            detail = "rows with offsets are read as text"
            source.note("loss", "annotation of an unknown format not read", detail)
    for name, step in found:
        raise source.error(
            f"this looks like {name}, which patternner does not read. {step}, or give --from text "
            "to have it read as it stands."
        )


def _quotes_offsets(text: str) -> bool:
    """Whether a row has two numbers, and beside them a string that is as long as they are apart."""
    for line in text.splitlines():
        cells = line.split("\t")[:20]
        lengths = {len(cell) for cell in cells if len(cell) > 1 and not cell.isdigit()}
        pairs = pairwise(cells)
        if any(
            int(b) - int(a) in lengths
            for a, b in pairs
            if (a + b).isdecimal() and a and b and len(a + b) < 18
        ):
            return True
    return False
