"""CSV as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from evomata.common.errors import InputError

_SEPARATORS = ",;\t"
_SAMPLE = 200
_TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum:?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


def separator_of(text: str) -> str | None:
    """The separator that cuts most lines into the same number of cells, if any cuts them."""
    sample = text[:100_000].split("\n")[:_SAMPLE]

    def agreement(separator: str) -> tuple[int, bool]:
        try:
            widths = Counter(len(row) for row in csv.reader(sample, delimiter=separator))
        except csv.Error:
            return 0, False
        # Commas also stand inside cells, in lists and decimals, so they lose a tie.
        return max((n for width, n in widths.items() if width > 1), default=0), separator != ","

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best)[0] else None


def rows(text: str, separator: str) -> list[Row]:
    """The rows that hold anything, with their cells trimmed and empty outer columns dropped."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        found = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    found = [row for row in found if any(row.cells) and not row.cells[0].lower().startswith("sep=")]
    filled = {column for row in found for column, cell in enumerate(row.cells) if cell}
    kept = slice(min(filled, default=0), max(filled, default=0) + 1)
    _refuse_totals(found)
    return [Row(line, cells[kept]) for line, cells in found]


def _refuse_totals(found: list[Row]) -> None:
    for line, cells in found[-1:]:
        first = next(cell for cell in cells if cell)
        if _TOTAL.fullmatch(first) and not any(first in row.cells for row in found[:-1]):
            advice = "delete it, or move it up if it is data"
            raise InputError(f"line {line}: this looks like a row of totals; {advice}")
