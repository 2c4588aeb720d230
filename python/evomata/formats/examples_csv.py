"""Examples in CSV: labelled sequences, traces in two cells, or a log with a step in each row."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple, TypeAlias

from evomata.errors import InputError, brief
from evomata.formats.spreadsheet import Row
from evomata.table import Purpose


class Record(NamedTuple):
    line: int
    symbols: list[Any]
    #: A class, a list of outputs, or None.
    label: Any


Contents: TypeAlias = tuple[Purpose, Iterator[Record]]
Splitter: TypeAlias = Callable[[str], list[str]]

_INPUT = ("input", "inputs", "in")
_OUTPUT = ("output", "outputs", "out")
SEQUENCE_HEADINGS = (*_INPUT, "sequence", "sequences", "seq", "string", "word", "symbol", "symbols")
_LABEL = (*_OUTPUT, "label", "labels", "class", "target", "accept", "accepted", "result")
_TRACE = ("trace", "session", "episode", "run", "case")
_INDEX = ("", "#", "id", "index", "row")
_ADVICE = "put the headings 'sequence' and 'label', or 'input' and 'output', on the first line"


class _Entry(NamedTuple):
    """The cells of a row that matter. Those that the file lacks are empty."""

    line: int
    sequence: str
    label: str
    trace: str


def splitter(cells: Collection[str], known: Collection[str]) -> Splitter:
    """Cells hold words with spaces or commas between them, or else a symbol in each character."""
    if any(re.search(r"[\s,]", cell) for cell in cells) or any(len(word) > 1 for word in known):
        return lambda cell: cell.replace(",", " ").split()
    return list


def parse(rows: list[Row], purpose: Purpose | None, known: Collection[str]) -> Contents:
    headings, rows = _split_off_headings(rows)

    def named(names: tuple[str, ...]) -> int | None:
        bare = (heading.removesuffix("id").strip(" _") for heading in headings)
        return next((at for at, heading in enumerate(bare) if heading in names), None)

    sequence, label, trace = named(SEQUENCE_HEADINGS), named(_LABEL), named(_TRACE)
    taken = sequence, label, trace
    rest = [at for at, name in enumerate(headings) if at not in taken and name not in _INDEX]
    if sequence is None and label is None:
        sequence, label, rows = _guess_columns(rows)
    elif sequence is None and len(rest) > 1:
        return "classify", _one_symbol_a_cell(rows, rest, label)
    elif len(rest) == 1:
        sequence, label = (rest[0] if column is None else column for column in (sequence, label))
    if sequence is None or (label is None and not known):
        raise InputError(f"each row needs a sequence and a label; {_ADVICE}")
    entries = [
        _Entry(line, *("" if at is None else cells[at] for at in (sequence, label, trace)))
        for line, cells in rows
    ]
    inputs_and_outputs = sequence == named(_INPUT) and label in (None, named(_OUTPUT))
    return _interpret(entries, inputs_and_outputs, purpose, known)


def _interpret(
    entries: list[_Entry], inputs_and_outputs: bool, purpose: Purpose | None, known: Collection[str]
) -> Contents:
    cells = {entry.sequence for entry in entries}
    for line, cell, _, _ in entries:
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell):
            raise InputError(
                f"line {line}: a spreadsheet has rounded this to {cell}; store it as text"
            )
    split = splitter(cells, known)
    if inputs_and_outputs and purpose != "classify":
        # In a log the inputs are few and recur, as whole sequences do not.
        recur = len(cells) ** 2 <= len(entries) or any(entry.trace for entry in entries)
        if cells <= set(known) if known else split is list and recur:
            return "transduce", _log(entries)
    lengths = [(len(split(entry.sequence)), len(split(entry.label))) for entry in entries[:200]]
    matching = [ins == outs for ins, outs in lengths if ins > 1]
    traces = 10 * sum(matching) > (2 if inputs_and_outputs else 9) * len(matching)
    if purpose == "transduce" or (traces and not purpose):
        return "transduce", (Record(e.line, split(e.sequence), split(e.label)) for e in entries)
    return "classify", (Record(e.line, split(e.sequence), _label(e.label)) for e in entries)


def _split_off_headings(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Also pads the rows to one width."""
    headings: list[str] = []
    for at, row in enumerate(rows[:6]):
        cells = [cell.lower() for cell in row.cells]
        if len(cells) > 1 and set(cells) & {*SEQUENCE_HEADINGS, *_LABEL}:
            # A label may well be "accepted", but a heading does not come again below itself.
            below = {pair for later in rows[at + 1 :] for pair in enumerate(later.cells)}
            if not any(pair in below for pair in enumerate(row.cells) if pair[1]):
                headings, rows = cells, rows[at + 1 :]
                break
    width = len(headings) or max((len(row.cells) for row in rows), default=0)
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(f"line {line} has {len(cells)} cells, but there are {width} headings")
        cells += [""] * (width - len(cells))
    return headings, rows


def _guess_columns(rows: list[Row]) -> tuple[int, int, list[Row]]:
    """Of two columns without known headings, the labels are those that repeat far more."""
    if (width := len(rows[0].cells) if rows else 0) != 2:
        raise InputError(f"it is unclear which of the {width} columns is the label; {_ADVICE}")
    variety = [len({row.cells[at] for row in rows}) for at in (0, 1)]
    if variety[0] == variety[1] or 2 * min(variety) > len(rows) + 1:
        raise InputError(f"it is unclear what the two columns hold; {_ADVICE}")
    label = variety.index(min(variety))
    sequence = 1 - label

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
    return sequence, label, rows


def _label(cell: str) -> str | None:
    """A spreadsheet may write a whole number as 1.0."""
    return None if cell in ("", "?") else re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)


def _one_symbol_a_cell(rows: list[Row], columns: list[int], label: int | None) -> Iterator[Record]:
    for line, cells in rows:
        symbols = [_label(cells[at]) or cells[at] for at in columns]
        while symbols and not symbols[-1]:
            symbols.pop()
        if "" in symbols:
            raise InputError(f"line {line}: there is an empty cell within the sequence")
        yield Record(line, symbols, None if label is None else _label(cells[label]))


def _log(entries: list[_Entry]) -> Iterator[Record]:
    traces: dict[str, Record] = {}
    for line, read, said, name in entries:
        if not read:
            raise InputError(f"line {line}: the input is missing")
        trace = traces.setdefault(name, Record(line, [], []))
        trace.symbols.append(read)
        trace.label.append(said)
    return iter(traces.values())
