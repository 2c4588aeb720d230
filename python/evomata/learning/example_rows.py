"""Rows of examples, from a file or from Python, as arrays of numbers."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evomata import _core
from evomata.common.errors import InputError, brief
from evomata.learning.words import Record
from evomata.machines.table import (
    Packed,
    Purpose,
    Signature,
    Symbol,
    alphabet,
    as_symbol,
    as_word,
    in_order,
)

_ROWS = tuple, list
#: These come first, as asking whether something is iterable is slow.
_PLAIN = *_ROWS, str
_SEQUENCES = *_PLAIN, Iterable


class Numbered(NamedTuple):
    signature: Signature
    sequences: Packed
    labels: NDArray[np.uint16]
    #: For each sequence, its position among the rows. Unlabelled rows have no sequence.
    rows: NDArray[np.int64]
    #: For each row, its line in the file or its position in the list.
    lines: list[int]


def from_file(purpose: Purpose, records: Iterable[Record]) -> Numbered:
    return _number(purpose, records, "line", as_word)


def from_python(purpose: Purpose, rows: Any) -> Numbered:
    return _number(purpose, _records(rows), "row", _python_symbol)


def _number(
    purpose: Purpose, records: Iterable[Record], unit: str, convert: Callable[[Any], Symbol]
) -> Numbered:
    inputs = _Numbering(convert)
    outputs = inputs if purpose == "predict" else _Numbering(convert)
    read: list[int] = []
    labels: list[int] = []
    ends, rows, lines, length = [], [], [], 0
    for row, (line, symbols, label) in enumerate(records):
        lines.append(line)
        try:
            if (length := length + len(symbols) + 1) > _core.MAX_EXAMPLES_LENGTH:
                raise InputError(
                    f"the examples pass the limit of {_core.MAX_EXAMPLES_LENGTH:,} symbols"
                )
            if purpose == "predict":
                symbols, label = symbols[:-1], symbols[1:]
            elif purpose == "transduce" and len(label := _as_list(label)) != len(symbols):
                raise InputError(f"{len(symbols)} inputs have {len(label)} outputs")
            elif label is None:
                continue
            read += inputs.numbers(symbols)
            labels += outputs.numbers([label] if purpose == "classify" else label)
            ends.append(len(read))
            rows.append(row)
        except InputError as error:
            raise InputError(f"{unit} {line}: {error}") from None
    if not read:
        raise InputError("there are no labelled examples with any symbols")
    signature = Signature(inputs.alphabet("inputs"), outputs.alphabet("labels"), purpose=purpose)
    sequences = Packed(inputs.renumber(read), np.array(ends, np.uint32))
    return Numbered(signature, sequences, outputs.renumber(labels), np.array(rows), lines)


class _Numbering(dict[Any, int]):
    """Numbers symbols as they are met."""

    def __init__(self, convert: Callable[[Any], Symbol]) -> None:
        self._convert = convert
        self._symbols: list[Symbol] = []

    def __missing__(self, key: Any) -> int:
        if len(self) == _core.MAX_SYMBOLS:
            raise InputError(
                f"there are more than {_core.MAX_SYMBOLS} different symbols, the limit"
            )
        self._symbols.append(self._convert(key))
        return self.setdefault(key, len(self))

    def numbers(self, symbols: Iterable[Any]) -> list[int]:
        try:
            return list(map(self.__getitem__, symbols))
        except TypeError:
            raise InputError(
                "a symbol or label is a string or an integer; for traces use Examples.traces"
            ) from None

    def alphabet(self, name: str) -> tuple[Symbol, ...]:
        return alphabet(name, in_order(self._symbols))

    def renumber(self, numbers: list[int]) -> NDArray[np.uint16]:
        """The same symbols by their places in the alphabet."""
        places = {symbol: place for place, symbol in enumerate(in_order(self._symbols))}
        return np.array([places[symbol] for symbol in self._symbols], np.uint16).take(numbers)


def _python_symbol(value: object) -> Symbol:
    return int(value) if isinstance(value, bool | np.bool_) else as_symbol(value)


def _as_list(symbols: Any) -> list[Any]:
    if isinstance(symbols, _PLAIN):
        return list(symbols)
    if not isinstance(symbols, Iterable):
        raise InputError(f"expected a sequence, got {brief(symbols)}")
    return list(symbols.tolist() if isinstance(symbols, np.ndarray) and symbols.ndim else symbols)


def _records(rows: Any) -> Iterator[Record]:
    if isinstance(rows, str | Path):
        raise InputError("expected (sequence, label) pairs; to read a file, use Examples.load")
    for number, row in enumerate(_as_list(rows.items() if isinstance(rows, dict) else rows)):
        if not isinstance(row, _ROWS) or len(row) != 2 or not isinstance(row[0], _SEQUENCES):
            raise InputError(f"row {number}: expected a sequence and its label, got {brief(row)}")
        yield Record(number, _as_list(row[0]), row[1])
