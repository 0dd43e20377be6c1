"""A register as a table, with a row for each entry or for each of its names."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from patternner.formats.register.entry import RegisterEntry, entry_of
from patternner.formats.source import Source
from patternner.formats.tables.cells import TableRow, all_rows, split_rows, unguard

_HEADINGS = {
    "id": r"(xml:?)?id|identifier|identifiant|key|ref|ur[il]|qid|wikidata|gnd|viaf|geonames",
    "name": r"(full |preferred |main )?(name|label)|(pers|place|org)name|nom|nome|nombre|naam|名称",
    "forename": r"forename|(first|given) ?name|prénom|vorname",
    "surname": r"surname|(last|family) ?name|nom de famille|nachname",
    "variants": r"((name )?variante?[sn]?|alias(es)?|(other|alt\w*) ?(name|label)s?)( ?\d+)?",
    "type": r"type?|kind|category|class|tipo|类型",
    "sex": r"sexe?|gender",
}
_FIRST_ROWS = 20


def find_header(text: str) -> tuple[str, TableRow, dict[str, list[int]]] | None:
    """The separator, the row that heads the names and the ids, and the columns of each field."""
    for separator in "\t;,|":
        with suppress(csv.Error):
            for row in islice(split_rows(text[:100_000], separator), _FIRST_ROWS):
                headings = [re.sub(r"[\s_-]+", " ", _clean(cell)).casefold() for cell in row.cells]
                columns = {
                    field: [
                        n for n, heading in enumerate(headings) if re.fullmatch(pattern, heading)
                    ]
                    for field, pattern in _HEADINGS.items()
                }
                # Beside a column `id`, one such as `viaf` is only further information.
                columns["id"].sort(key=lambda n: not re.fullmatch("(xml:?)?id", headings[n]))
                if columns["id"] and (columns["name"] or columns["surname"]):
                    return separator, row, columns
    return None


def table_entries(source: Source) -> Iterator[tuple[int, RegisterEntry]]:
    if not (found := find_header(text := source.text())):
        raise source.error(
            "this is neither TEI nor a table with the headings 'name' and 'id'. Put those on its "
            "first row. 'type' and 'variants' may stand beside them.",
            1,
        )
    separator, header, columns = found
    if columns["forename"] and not columns["surname"]:  # as in Prénom, Nom
        columns["surname"], columns["name"] = columns["name"], []
    for line, row in all_rows(text, separator, header, source):
        if line < header.line:
            source.note("repair", "row above the header skipped", line=line)
        cells = list(map(_clean, row))
        if line <= header.line or cells == list(map(_clean, header.cells)):
            continue
        if any(cells[len(header.cells) :]):
            advice = "Put quotes round a name that holds the separator."
            raise source.error(f"this row has more cells than the header. {advice}", line)
        cells += [""] * len(header.cells)
        values = {field: [cells[n] for n in numbers] or [""] for field, numbers in columns.items()}
        names = [*values["name"], f"{values['forename'][0]} {values['surname'][0]}"]
        names += (name for cell in values["variants"] for name in re.split("[;|\n]", cell))
        yield (
            line,
            entry_of(
                values["id"][0], values["type"][0], names, values["surname"], values["sex"][0]
            ),
        )


def _clean(cell: str) -> str:
    return unguard(cell.replace("\ufeff", "").strip())
