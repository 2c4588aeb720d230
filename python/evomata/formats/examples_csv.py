"""Examples in CSV: labelled sequences, traces in two cells, or a log with a step in each row."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from evomata.errors import InputError, brief
from evomata.formats import words
from evomata.formats.spreadsheet import Row
from evomata.formats.words import INPUT_HEADINGS, SEQUENCE_HEADINGS, Contents, Record
from evomata.table import Purpose

_OUTPUT = ("output", "outputs", "out")
#: In order of preference.
_LABEL = ("label", "labels", "class", "target", *_OUTPUT, "accept", "accepted", "result")
_TRACE = ("trace", "trace_id", "trace id", "session", "session_id", "sequence_id", "episode", "run")
_ADVICE = "use the headings 'sequence' and 'label'; for traces or a log, 'input' and 'output'"


class _Columns(NamedTuple):
    sequence: int
    label: int | None
    trace: int | None = None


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
    return _interpret(rows, headings, columns, purpose, known)


def _interpret(
    rows: list[Row],
    headings: list[str],
    columns: _Columns,
    purpose: Purpose | None,
    known: Collection[str],
) -> Contents:
    reads = [(line, cells[columns.sequence]) for line, cells in rows]
    says = ["" if columns.label is None else cells[columns.label] for _, cells in rows]
    heading = headings[columns.sequence] if headings else ""
    in_and_out = heading in INPUT_HEADINGS and (
        columns.label is None or headings[columns.label] in _OUTPUT
    )
    cells = {cell for _, cell in reads}
    # In a log the inputs are few and recur, as whole sequences do not.
    recur = (
        cells <= set(known) if known else len(cells) ** 2 <= len(rows) or columns.trace is not None
    )
    if purpose != "classify" and heading not in SEQUENCE_HEADINGS:
        samples = [
            (words.as_words(read), words.as_words(said))
            for (_, read), said in zip(reads[:200], says, strict=False)
        ]
        several = [len(read) == len(said) for read, said in samples if len(read) > 1]
        if recur and not (several and 2 * sum(several) >= len(several)):
            if not (in_and_out or purpose):
                raise InputError(
                    f"the sequences recur like the steps of a log; {_ADVICE}, or give the purpose"
                )
            return "transduce", _log(rows, headings, columns)
    split = words.splitter(reads, known)
    pairs = [(line, split(read), said) for (line, read), said in zip(reads, says, strict=True)]
    matching = [len(read) == len(split(said)) for _, read, said in pairs[:200] if len(read) > 1]
    # Spelled out, a few class names may be as long as the sequences by chance.
    varied = split is words.as_words or len(set(says)) > 4
    if purpose == "transduce" or (
        not purpose and in_and_out and varied and 3 * sum(matching) > len(matching)
    ):
        return "transduce", (Record(line, read, split(said)) for line, read, said in pairs)
    classes = words.Classes()
    return "classify", (Record(line, read, classes[said]) for line, read, said in pairs)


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
        strangers = set(row.cells[sequence]).difference(*(r.cells[sequence] for r in later))
        is_new = all(row.cells[label] != other.cells[label] for other in later)
        if is_new and not row.cells[sequence] and len(later) > 20:
            cell = brief(row.cells[label])
            raise InputError(f"line {row.line}: {cell} may be a title or a label; {_ADVICE}")
        return bool(strangers) and (is_new or not row.cells[label])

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


def _log(rows: list[Row], headings: list[str], columns: _Columns) -> Iterator[Record]:
    for at, heading in enumerate(headings if columns.trace is None else ()):
        if at not in columns and 1 < len({row.cells[at] for row in rows}) <= len(rows) / 2:
            raise InputError(
                f"the column {heading!r} may tell traces apart; put the trace's name in a column "
                "'trace', or remove this one if all the rows are one trace"
            )
    traces: dict[str, Record] = {}
    for line, cells in rows:
        read, said, name = ("" if at is None else cells[at] for at in columns)
        if not read:
            raise InputError(f"line {line}: the input is missing")
        trace = traces.setdefault(name, Record(line, [], []))
        trace.symbols.append(read)
        trace.label.append(said)
    return iter(traces.values())
