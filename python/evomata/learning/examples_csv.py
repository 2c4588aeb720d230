"""Examples in CSV: labelled sequences, traces in two cells, or a log with a step in each row."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from evomata.common.errors import InputError, brief
from evomata.common.spreadsheet import Row
from evomata.learning import words
from evomata.learning.words import INPUT_HEADINGS, SEQUENCE_HEADINGS, Contents, Record, Splitter
from evomata.machines.table import Purpose

_OUTPUT = ("output", "outputs", "out")
#: In order of preference.
_LABEL = ("label", "labels", "class", "target", *_OUTPUT, "accept", "accepted", "result")
_TRACE = ("trace", "trace_id", "trace id", "session", "session_id", "sequence_id", "episode", "run")
_ADVICE = "use the headings 'sequence' and 'label'; for traces or a log, 'input' and 'output'"


class _Columns(NamedTuple):
    sequence: int
    label: int | None
    trace: int | None = None


class _Sheet:
    """Rows whose columns have been told apart."""

    def __init__(self, rows: list[Row], headings: list[str], columns: _Columns) -> None:
        self._rows, self._headings, self._columns = rows, headings, columns
        sequence, label, _ = columns
        #: The line, the sequence's cell and the label's.
        self.entries = [(n, row[sequence], "" if label is None else row[label]) for n, row in rows]
        self._heading = headings[sequence] if headings else ""
        self.has_inputs_and_outputs = self._heading in INPUT_HEADINGS and (
            label is None or headings[label] in _OUTPUT
        )

    def looks_like_a_log(self, known: Collection[str]) -> bool:
        """In a log the inputs are few and recur, as whole sequences do not."""
        if self._heading in SEQUENCE_HEADINGS or self._share_matching(words.as_words) >= 1 / 2:
            return False
        cells = {read for _, read, _ in self.entries}
        if known:
            return cells <= set(known)
        return len(cells) ** 2 <= len(self.entries) or self._columns.trace is not None

    def looks_like_traces(self, split: Splitter) -> bool:
        # Spelled out, a few class names may be as long as the sequences by chance.
        varied = split is words.as_words or len({said for _, _, said in self.entries}) > 4
        return self.has_inputs_and_outputs and varied and self._share_matching(split) > 1 / 3

    def _share_matching(self, split: Splitter) -> float:
        """Of the first sequences with several symbols, those that have as many outputs."""
        lengths = [(len(split(read)), len(split(said))) for _, read, said in self.entries[:200]]
        matching = [inputs == outputs for inputs, outputs in lengths if inputs > 1]
        return sum(matching) / max(len(matching), 1)

    def log(self) -> Iterator[Record]:
        trace = self._columns.trace
        for at, heading in enumerate(self._headings if trace is None else ()):
            values = {row.cells[at] for row in self._rows}
            if at not in self._columns and 1 < len(values) <= len(self._rows) / 2:
                raise InputError(
                    f"the column {heading!r} may tell traces apart; put the trace's name in a "
                    "column 'trace', or remove this one if all the rows are one trace"
                )
        traces: dict[str, Record] = {}
        for (line, read, said), row in zip(self.entries, self._rows, strict=True):
            if not read:
                raise InputError(f"line {line}: the input is missing")
            own = traces.setdefault("" if trace is None else row.cells[trace], Record(line, [], []))
            own.symbols.append(read)
            own.label.append(said)
        return iter(traces.values())


def parse(rows: list[Row], purpose: Purpose | None, known: Collection[str]) -> Contents:
    """With `known` inputs, the rows need no labels."""
    headings, rows = _split_off_headings(rows)
    if not rows:
        raise InputError("there are no rows below the headings")

    def named(*names: str) -> int | None:
        return next((headings.index(name) for name in names if name in headings), None)

    sequence, label = named(*INPUT_HEADINGS, *SEQUENCE_HEADINGS), named(*_LABEL)
    rest = [at for at in range(len(rows[0].cells)) if at not in (sequence, label)]
    rest = [at for at in rest if not (headings and _is_index(headings[at], rows, at))]
    if sequence is None and label is None:
        columns, rows = _guess_columns(rows, rest)
    elif sequence is None and len(rest) > 1:
        return "classify", _one_symbol_a_cell(rows, headings, rest, label)
    elif sequence is None and not rest:
        raise InputError(f"there is no column for the sequences; {_ADVICE}")
    elif sequence is None:
        columns = _Columns(rest[0], label)
    else:
        trace = named(*_TRACE)
        others = [at for at in rest if at != trace]
        columns = _Columns(
            sequence, others[0] if label is None and len(others) == 1 else label, trace
        )
    if columns.label is None and not known:
        raise InputError(f"there is no column for the labels; {_ADVICE}")
    return _interpret(_Sheet(rows, headings, columns), purpose, known)


def _interpret(sheet: _Sheet, purpose: Purpose | None, known: Collection[str]) -> Contents:
    if purpose != "classify" and sheet.looks_like_a_log(known):
        if not (purpose or sheet.has_inputs_and_outputs):
            hint = f"{_ADVICE}, or give the purpose"
            raise InputError(f"the sequences recur like the steps of a log; {hint}")
        return "transduce", sheet.log()
    split = words.splitter([(line, read) for line, read, _ in sheet.entries], known)
    if purpose == "transduce" or (not purpose and sheet.looks_like_traces(split)):
        traces = (Record(line, split(read), split(said)) for line, read, said in sheet.entries)
        return "transduce", traces
    classes = words.Classes()
    return "classify", (
        Record(line, split(read), classes[said]) for line, read, said in sheet.entries
    )


def _split_off_headings(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Also drops comments and repeats of the headings, and pads the rows to one width."""
    rows = [row for row in rows if not row.cells[0].startswith("# ")]
    headings: list[str] = []
    for at, row in enumerate(rows[:6]):
        cells = [cell.lower() for cell in row.cells]
        if set(cells) & {*INPUT_HEADINGS, *SEQUENCE_HEADINGS, *_LABEL}:
            later = [other for other in rows[at + 1 :] if other.cells != row.cells]
            # A label may well be "accepted", but a heading does not come again below itself.
            below = {pair for other in later for pair in enumerate(other.cells)}
            if not any(pair in below for pair in enumerate(row.cells) if pair[1]):
                headings, rows = cells, later
                break
    width = len(headings) or max((len(row.cells) for row in rows), default=0)
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(f"line {line} has {len(cells)} cells, but there are {width} headings")
        cells[:] = [*cells, *[""] * width][:width]
    return headings, rows


def _is_index(heading: str, rows: list[Row], column: int) -> bool:
    values = [row.cells[column] for row in rows]
    counts = values in ([str(n + first) for n in range(len(rows))] for first in (0, 1))
    is_id = heading in ("#", "id", "index", "row") or heading.endswith("_id")
    return counts or (is_id and len(set(values)) == len(values))


def _guess_columns(rows: list[Row], columns: list[int]) -> tuple[_Columns, list[Row]]:
    """Of two columns without known headings, the labels are those that repeat far more."""
    if len(columns) != 2:
        raise InputError(
            f"it is unclear which of the {len(columns)} columns is the label; {_ADVICE}"
        )
    variety = {at: len({row.cells[at] for row in rows}) for at in columns}
    label, sequence = sorted(columns, key=variety.__getitem__)
    if variety[sequence] < 2 * variety[label] - 1:
        raise InputError(f"it is unclear what the two columns hold; {_ADVICE}")

    def is_title(row: Row, later: list[Row]) -> bool:
        """It shares no label with the later rows, and has characters that their sequences lack."""
        unknowns = set(row.cells[sequence]).difference(*(r.cells[sequence] for r in later))
        is_new = all(row.cells[label] != other.cells[label] for other in later)
        if is_new and not row.cells[sequence] and len(later) > 20:
            cell = brief(row.cells[label])
            raise InputError(f"line {row.line}: {cell} may be a title or a label; {_ADVICE}")
        return bool(unknowns) and (is_new or not row.cells[label])

    for _ in range(5):
        rows = rows[len(rows) > 2 and is_title(rows[0], rows[1:]) :]
    return _Columns(sequence, label), rows


def _one_symbol_a_cell(
    rows: list[Row], headings: list[str], columns: list[int], label: int | None
) -> Iterator[Record]:
    if (
        len({re.sub(r"\d+", "", headings[at]) for at in columns if headings[at]} - {"unnamed: "})
        > 1
    ):
        names = brief([headings[at] for at in columns])
        raise InputError(f"it is unclear which of {names} holds the sequence; {_ADVICE}")
    classes = words.Classes()
    for line, cells in rows:
        symbols = [re.sub(r"^(\d+)\.0$", r"\1", cells[at]) for at in columns]
        while symbols and not symbols[-1]:
            symbols.pop()
        if "" in symbols:
            raise InputError(f"line {line}: there is an empty cell within the sequence")
        yield Record(line, symbols, None if label is None else classes[cells[label]])
