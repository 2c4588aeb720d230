"""Truth tables in CSV: a column for each input, and a last one for the output."""

import re

from evomata.common import spreadsheet
from evomata.common.errors import InputError, brief
from evomata.common.spreadsheet import Row

_WORDS = {"false": False, "f": False, "no": False, "t": True, "true": True, "yes": True}
_OPEN = ("", "-", "x", "?", "*")
_INDEX_HEADINGS = ("", "#", "id", "index", "row", "no", "no.")
_OUTPUT_HEADINGS = ("output", "out", "target", "label", "class", "result")


def _bit(cell: str) -> bool | None:
    if re.fullmatch(r"[01]([.,]0*)?", cell):
        return cell[0] == "1"
    return _WORDS.get(cell.lower())


def parse(text: str) -> tuple[list[int], list[list[bool]]]:
    """The line of each row that has an output, and the row's bits with the output last."""
    if separator := spreadsheet.separator_of(text):
        rows = spreadsheet.rows(text, separator)
    else:
        rows = [Row(n, line.split()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    header: list[str] = []
    while rows and _is_heading(rows[0]):
        header = [cell.lower() for cell in rows.pop(0).cells]
    if not rows:
        raise InputError("the file has no rows of 0 and 1")
    width = max(len(row.cells) for row in rows[:2])
    columns = list(range(width))
    if len(header) == width:
        if header[0] in _INDEX_HEADINGS and [row.cells[0] for row in rows[:3]] in (
            list("012"),
            list("123"),
        ):
            del columns[0]
        if len(outputs := [name for name in header if name.startswith("out")]) > 1:
            raise InputError(f"a table has one output, but these look like several: {outputs}")
        columns.sort(key=lambda column: header[column] in _OUTPUT_HEADINGS)
    lines, table = [], []
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"line {line} has {len(cells)} cells, but the table has {width} columns"
            )
        if cells[columns[-1]].lower() in _OPEN:
            continue
        bits = []
        for column in columns:
            if (bit := _bit(cells[column])) is None:
                raise InputError(
                    f"line {line}, column {column + 1}: {brief(cells[column])} is not 0 or 1"
                )
            bits.append(bit)
        lines.append(line)
        table.append(bits)
    if not table:
        raise InputError("no row has an output of 0 or 1")
    return lines, table


def _is_heading(row: Row) -> bool:
    return all(_bit(cell) is None for cell in row.cells)
