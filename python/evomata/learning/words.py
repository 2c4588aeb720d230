"""How the text of a sequence or a label is read, in any file of examples."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from evomata.common.errors import InputError, brief
from evomata.machines.table import Purpose


class Record(NamedTuple):
    line: int
    symbols: list[Any]
    #: A class, a list of outputs, or None.
    label: Any


Contents: TypeAlias = tuple[Purpose, Iterator[Record]]
Splitter: TypeAlias = Callable[[str], list[str]]

INPUT_HEADINGS = ("input", "inputs", "in")
SEQUENCE_HEADINGS = ("sequence", "sequences", "seq", "string", "word", "text", "symbol", "symbols")

_BETWEEN = re.compile(r"[\s,;|]+|->")
_EMPTY = ("ε", "λ", "[]", "()")
_UNLABELLED = ("", "?", "na", "n/a", "#n/a", "nan", "null")


def as_words(cell: str) -> list[str]:
    """Also reads a list as Python prints it."""
    if cell[:1] + cell[-1:] == "[]":
        return [word.strip("'\"") for word in _BETWEEN.split(cell[1:-1]) if word]
    return [] if cell in _EMPTY else [word for word in _BETWEEN.split(cell) if word]


def as_characters(cell: str) -> list[str]:
    return [] if cell in _EMPTY else list(cell)


def splitter(cells: Sequence[tuple[int, str]], known: Collection[str] = ()) -> Splitter:
    """Cells hold words with something between them, or else a symbol in each character.

    Each cell comes with its line. `known` are the symbols to expect, if any are.
    """
    for line, cell in cells:
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell):
            raise InputError(f"line {line}: a spreadsheet rounded this to {cell}; store it as text")
    spaced = next(((line, cell) for line, cell in cells if _BETWEEN.search(cell)), None)
    if not spaced:
        return as_words if any(len(symbol) > 1 for symbol in known) else as_characters
    counts = Counter(word for _, cell in cells[:5_000] for word in as_words(cell))
    if not known and len(counts) > max(20, counts.total() / 2):
        raise InputError(
            f"line {spaced[0]}: {brief(spaced[1])} has separate words, but read as words nearly "
            "every symbol in the file is unique; separate the symbols on all lines or on none"
        )
    return as_words


class Classes(dict[str, str | None]):
    """A label by its text. `1.0` is `1`, and `Yes` is whichever spelling came first."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def __missing__(self, cell: str) -> str | None:
        label = re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)
        if len(label) > 1:
            label = self._spellings.setdefault(label.casefold(), label)
        return self.setdefault(cell, None if cell.lower() in _UNLABELLED else label)
