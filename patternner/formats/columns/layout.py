"""The layout of a column file: what divides its cells, and which hold the token and the tag."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

from patternner.formats.columns.tags import OUTSIDE, UNTYPED, parse_tag
from patternner.formats.source import Columns, Source, split_lines

DOCUMENT_START = re.compile(
    r"""["\s\ufeff]*(?:-+\s*doc[-_ ]?start\s*-*|(?-i:DOCSTART))(?!\w)""", re.I
)

_SURE_SIGN = re.compile(
    r"^-DOCSTART-|^# (?:text|newdoc id) = "
    r"|[\t ,;][BI]-([^\W\d][^\s,;]*+)[^\n]{0,200}\n[^\n]{0,200}?[\t ,;][IELM]-\1(?![^\s,;])",
    re.MULTILINE,
)
_SAMPLE_ROWS = 2000
_SEPARATORS = {"\t": "tabs", " ": "spaces", ",": "commas", ";": "semicolons"}
_TOKEN_HEADINGS = {"token", "tokens", "word", "words", "form", "text", "mot", "palavra"}
_TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ne", "ner_tag", "ner_tags", "entity"}
_TAG_HEADINGS |= {"iob", "iob2", "bio", "ne-coarse-lit", "étiquette", "etiqueta"}
_CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_CHUNKS |= {"NC", "VC", "PC"}
_SENTENCE_HEADING = re.compile(
    r"(?:sent(?:ence)?|phrase|frase)[ _.-]*(?:#|id|idx|index|n[or]?|num(?:ber)?)?\.?"
)
_DOCUMENT_HEADING = re.compile(
    r"doc(?:ument)?[ _.-]*(?:#|id|idx|index|n[or]?|num(?:ber)?|name)?\.?"
)
_NO_VALUE = {"_", "-", "0"}
_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_QUOTED = re.compile(r'"(?:[^"]|"")+"')


class ColumnLayout(NamedTuple):
    """What was found out about one file. Columns count from 0 here, and from 1 for the user."""

    separator: str
    split: Callable[[str], list[str]]
    width: int
    token: int
    tag: int | None
    header: str | None = None
    types_alone: bool = False
    """Tags are PERSON, not B-PERSON."""
    sentence: int | None = None
    document: int | None = None
    """Columns that name each row's sentence and document, or only those of their first rows."""

    def __str__(self) -> str:
        if self.width == 1:
            return "tokens alone"
        tags = "no tags" if self.tag is None else f"tags in column {self.tag + 1}"
        header = ", under a header row" if self.header else ""
        for name, column in (("sentences", self.sentence), ("documents", self.document)):
            header += "" if column is None else f", with {name} named in column {column + 1}"
        return (
            f"tokens in column {self.token + 1} and {tags}, of {self.width} "
            f"divided by {_SEPARATORS[self.separator]}{header}"
        )


def is_surely_tagged(source: Source) -> bool:
    """A list of blood groups or vitamins may have O and B-12, but no I-X after a B-X."""
    return source.suffix in (".csv", ".tsv") or _SURE_SIGN.search(source.sample) is not None


def has_tag_column(source: Source) -> bool:
    """Whether the first lines look like tokens with their tags."""
    if source.suffix == ".tsv" and re.search(r"\tB-[A-Z]", source.sample):
        return True
    sample = _sample(split_lines(source.sample[:20_000]), 100)
    separator = _separator(sample)
    rows = _of_usual_width(list(map(splitter(separator, sample), sample)))
    if len(rows) < 2 or len(rows) < 0.6 * len(sample):
        return False
    if len(rows) >= 20 and {"B", "I"} <= {row[-1] for row in rows} <= {"B", "I", "O"}:
        return len(rows[0]) > 1
    # Portuguese sentences open with "O", so a first column counts only before a tab.
    is_table = separator == "\t" or (separator != " " and _header_width(sample, separator))
    columns = list(zip(*rows, strict=True))[not is_table :]
    return any(
        sum(_is_plain_tag(cell) or cell in _NO_VALUE for cell in cells) >= 0.6 * len(cells)
        and any(cell.strip() == "O" or cell.startswith(("B-", "I-", "S-")) for cell in cells)
        for cells in columns
    )


def find_layout(lines: Sequence[str], source: Source) -> ColumnLayout:
    """Work out the layout from the first rows, or take the columns that --columns names."""
    sample = _sample(lines, _SAMPLE_ROWS)
    separator = _separator(sample)
    split = splitter(separator, sample)
    rows = _of_usual_width(list(map(split, sample)))
    width = len(rows[0]) if rows else 1
    if width == 1 and not source.options.columns:
        return ColumnLayout("\t", _split_at_tabs, 1, 0, None)
    headings = [cell.strip().lower() for cell in rows[0]] if rows else []
    is_header = bool(rows) and _opens_with_header(rows, headings)
    header = next(line for line in sample if split(line) == rows[0]) if is_header else None
    columns = list(zip(*(rows[is_header:] or rows), strict=True))
    if source.options.columns:
        token, tag = _chosen_columns(source.options.columns, width, source)
    else:
        tag = _tag_column(columns, source)
        token = _token_column(columns, tag, headings if is_header else [])
    types_alone = tag is not None and _holds_types_alone(columns[tag])
    # Without a header, cells such as "Sentence: 1" say what their column is.
    names = headings if is_header else [_label_before_number(cell) for cell in headings]

    def column_headed(heading: re.Pattern[str]) -> int | None:
        free = (index for index in range(len(names)) if index not in (token, tag))
        return next((index for index in free if heading.fullmatch(names[index])), None)

    sentence, document = column_headed(_SENTENCE_HEADING), column_headed(_DOCUMENT_HEADING)
    return ColumnLayout(
        separator, split, width, token, tag, header, types_alone, sentence, document
    )


def _opens_with_header(rows: list[list[str]], headings: list[str]) -> bool:
    """A first row without tags that names the tags' column, or the tokens' above tagged rows."""
    if any(map(_is_plain_tag, rows[0])):
        return False
    if _TAG_HEADINGS.intersection(headings):
        return True
    return bool(_TOKEN_HEADINGS.intersection(headings)) and any(map(_is_plain_tag, rows[-1]))


def _chosen_columns(chosen: Columns, width: int, source: Source) -> tuple[int, int | None]:
    if isinstance(chosen, str):
        raise source.error("its columns go by number. Give the token's and the tag's, such as 1,4.")
    token, tag = chosen
    if not (1 <= token <= width and 0 <= tag <= width) or token == tag:
        raise source.error(
            f"columns {token} and {tag} were asked for, and its rows have {width}. "
            "Name the token's column and then the tag's, counting from 1, or 0 for no tags."
        )
    return token - 1, tag - 1 if tag else None


def _label_before_number(cell: str) -> str:
    match = re.fullmatch(r"(\D+?)[ :_-]*\d+", cell)
    return match[1] if match else ""


def _sample(lines: Sequence[str], size: int) -> list[str]:
    """The first lines that are surely meant as rows."""
    rows = (line for line in lines if line.strip(" \t,;") and not DOCUMENT_START.match(line))
    return list(islice((row for row in rows if row[0] != "#"), size)) or [
        line for line in lines[:size] if line.startswith("#") and "\t" in line
    ]


def _separator(sample: list[str]) -> str:
    """The separator that sets off a tag most often, or else one that most rows have."""
    head = sample[:100]
    for separator in ",;":
        if _header_width(head, separator):
            return separator

    def merit(separator: str) -> tuple[int, bool]:
        divided = [line for line in head if separator in line.strip(" ")]
        tagged = sum(any(map(_is_plain_tag, line.split(separator))) for line in divided)
        return tagged, separator in " \t" and 2 * len(divided) > len(head)

    return max(_SEPARATORS, key=merit)


def _header_width(sample: list[str], separator: str) -> int:
    """How many cells a row near the top has that names the token's and the tag's column, or 0."""
    for line in sample[:5]:
        headings = [cell.strip().lower() for cell in _split_csv(line, separator)]
        if _TOKEN_HEADINGS.intersection(headings) and _TAG_HEADINGS.intersection(headings):
            return len(headings)
    return 0


def splitter(separator: str, sample: list[str]) -> Callable[[str], list[str]]:
    """The function that cuts a line into cells, given some lines that show how cells are quoted."""
    if separator == " ":
        return _split_at_spaces
    if separator != "\t":
        return partial(_split_csv, separator=separator, width=_header_width(sample, separator))
    # Spreadsheets put quotes round some cells; in other files a quote is a token like any other.
    cells = {cell for line in sample if '"' in line for cell in line.split("\t")}
    if '"' not in cells and cells & {'""""', '","', '"O"'}:
        return _split_quoted
    return _split_at_tabs


def _split_at_tabs(line: str) -> list[str]:
    return line.rstrip("\t").split("\t")


def _split_quoted(line: str) -> list[str]:
    return [
        cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
        for cell in _split_at_tabs(line)
    ]


def _split_at_spaces(line: str) -> list[str]:
    # Not str.split(), which would also cut a token at a no-break space.
    cells = line.split(" ")
    if "" in cells or "\t" in line:
        return list(filter(None, line.replace("\t", " ").split(" ")))
    return cells


def _split_csv(line: str, separator: str, width: int = 0) -> list[str]:
    """Empty cells at the end are dropped, but for those under a header of this `width`."""
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [line]
    is_title = not any(cells[1:])
    while len(cells) > (1 if is_title else width) and not cells[-1]:
        cells.pop()
    return cells


def _of_usual_width(rows: list[list[str]]) -> list[list[str]]:
    widths = Counter(map(len, rows))
    usual = max(widths, key=widths.__getitem__, default=0)
    return [row for row in rows if len(row) == usual]


def _is_plain_tag(cell: str) -> bool:
    """O, or a tag with its place and a type, unlike the words "I", "e-mail" and "I-95"."""
    cell = cell.strip(' "')
    tag = parse_tag(cell)
    return cell == "O" or (
        tag.place != "" and len(cell) > 2 and not cell.islower() and tag.type[:1].isalpha()
    )


def _holds_types_alone(cells: Sequence[str]) -> bool:
    tags = [tag for tag in map(parse_tag, cells) if tag != OUTSIDE]
    return 2 * sum(not tag.place and tag.type[:1].isalpha() for tag in tags) > len(tags)


def _tag_column(columns: list[tuple[str, ...]], source: Source) -> int | None:
    """The first column of entity tags: later ones hold inner entities or a tagger's guesses."""
    candidates: dict[int, set[str]] = {}
    for index in [*range(1, len(columns)), 0]:
        cells = columns[index]
        tags = list(map(parse_tag, cells))
        marked = 2 * sum(tag.place != "" for tag in tags) > len(tags)
        if index and not marked and index == len(columns) - 1:
            # Even if most cells are wrong, it is better to refuse them than to find no tags.
            opens = any(_is_plain_tag(cell) for cell in cells if cell.startswith("B-"))
            marked = opens or 6 * cells.count("O") >= len(cells)
        if marked and (index or not candidates):
            candidates[index] = {tag.type for tag in tags if tag != OUTSIDE}
    entities = [index for index, types in candidates.items() if not types or types - _CHUNKS]
    # B and I alone, beside tags with types, mark words or phrases.
    ranked = sorted(entities, key=lambda i: (not candidates[i], candidates[i] == {UNTYPED}))
    ranked = ranked or list(candidates)
    for index in ranked[1:]:
        detail = f"column {index + 1}; give --columns to read it in place of {ranked[0] + 1}"
        source.note("loss", "further tag column not read", detail)
    return ranked[0] if ranked else None


def _token_column(columns: list[tuple[str, ...]], tag: int | None, headings: list[str]) -> int:
    """The one that the header names, or else the first that does not number or group the rows."""
    candidates = [index for index in range(len(columns)) if index != tag]
    for index in candidates:
        if headings and headings[index] in _TOKEN_HEADINGS:
            return index
    for index in candidates:
        cells = columns[index]
        repeats = sum(cell in ("", above) for above, cell in pairwise(cells))
        if not all(map(_NUMBER.fullmatch, cells)) and 2 * repeats < len(cells):
            return index
    return candidates[0]
