"""Examples to learn from: labelled sequences, traces, or one sequence to predict."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from evomata import _core, files
from evomata.errors import InputError, brief, located, unknown
from evomata.formats import examples_file
from evomata.formats.words import Record
from evomata.machine import Machine
from evomata.settings import Settings, checked, setting
from evomata.table import Packed, Purpose, Signature, Symbol, alphabet, as_symbol, as_word, in_order
from evomata.tasks.base import MachineTask

#: Each of a climb's chains on examples lives long, so there are few.
CHAINS = 4


def never_seen(symbol: object, machine: Machine) -> InputError:
    error = unknown("input", symbol, machine.inputs)
    return InputError(f"the machine has never seen this symbol: {error}")


class Examples(MachineTask):
    """The score is the number of labels that a machine gets right.

    The constructor takes (sequence, label) pairs; a string is a sequence of characters, and the
    label None marks a row to leave out. Rows may repeat and may contradict each other.
    """

    kind: ClassVar[str] = "examples"
    default_evaluations: ClassVar[int] = 100_000

    def __init__(self, rows: Iterable[tuple[Iterable[Symbol], Any]]) -> None:
        self._read("classify", _records(rows), "row", _python_symbol)

    @classmethod
    def traces(cls, rows: Iterable[tuple[Iterable[Symbol], Iterable[Symbol]]]) -> Self:
        """From (inputs, outputs) pairs of equal length."""
        return cls.__new__(cls)._read("transduce", _records(rows), "row", _python_symbol)

    @classmethod
    def sequence(cls, symbols: Iterable[Symbol]) -> Self:
        """From one sequence, in which each symbol is to be predicted from those before it."""
        return cls.__new__(cls)._read("predict", _records([(symbols, None)]), "row", _python_symbol)

    @classmethod
    def load(cls, path: files.PathLike, purpose: str | None = None) -> Self:
        """From an Abbadingo, StaMinA or CSV file. `purpose` settles what the file leaves open."""
        wanted = checked("purpose", purpose, Purpose | None)
        with located(path):
            found, records = examples_file.parse(files.read_text(path), Path(path).suffix, wanted)
            if wanted not in (None, found):
                raise InputError(f"these are examples to {found}, not to {wanted}")
            examples = cls.__new__(cls)._read(found, records, "line", as_word)
        examples._file = str(path)
        return examples

    def _read(
        self,
        purpose: Purpose,
        records: Iterable[Record],
        unit: str,
        convert: Callable[[Any], Symbol],
    ) -> Self:
        inputs = _Numbering(convert)
        outputs = inputs if purpose == "predict" else _Numbering(convert)
        read: list[int] = []
        labels: list[int] = []
        ends, rows, length = [], [], 0
        #: Each row's line in its file, or its position in its list.
        self.lines: list[int] = []
        for row, (line, symbols, label) in enumerate(records):
            self.lines.append(line)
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
        self._signature = Signature(
            inputs.alphabet("inputs"), outputs.alphabet("labels"), purpose=purpose
        )
        self._sequences = Packed(inputs.renumber(read), np.array(ends, np.uint32))
        self._labels = outputs.renumber(labels)
        self._rows, self._file = np.array(rows), ""
        return self

    def _keeping(self, kept: NDArray[np.bool_]) -> Self:
        """With only these labels, which for each trace must be its first ones."""
        symbols, lengths = self._sequences.symbols, self._sequences.lengths
        if self.has_initial_output:
            symbols, lengths, rows = symbols[kept.repeat(lengths)], lengths[kept], self._rows[kept]
        else:
            owners = np.arange(len(lengths)).repeat(lengths)
            symbols, lengths, rows = (
                symbols[kept],
                np.bincount(owners[kept], minlength=len(lengths)),
                self._rows,
            )
        part = type(self).__new__(type(self))
        vars(part).update(self.__getstate__(), _labels=self._labels[kept], _rows=rows)
        part._sequences = Packed(symbols, lengths.cumsum().astype(np.uint32))
        return part

    def __len__(self) -> int:
        """The number of labels: one for each labelled sequence, or for each step."""
        return len(self._labels)

    @property
    def signature(self) -> Signature:
        return self._signature

    @property
    def has_initial_output(self) -> bool:
        return self._signature.purpose == "classify"

    @property
    def goal(self) -> float:
        return len(self)

    @property
    def least_batch(self) -> int:
        return CHAINS

    @cached_property
    def judge(self) -> _core.Examples:
        counts = len(self._signature.inputs), len(self._signature.outputs)
        return _core.Examples(*counts, *self._sequences, self._labels, self.has_initial_output)

    def climb(self, settings: dict[str, Any], judge: Any, setup: str) -> _core.Trial:
        if judge is None:
            return super().climb(settings, judge, setup)
        return _core.climb_examples(
            json.dumps({"aim": "labels", "begin_with": []} | settings), judge, setup
        )

    def score(self, candidate: Machine) -> float:
        return float(self._check(candidate)[0].sum())

    def accuracy(self, machine: Machine) -> float:
        """The share of the labels that the machine gets right."""
        return self.score(machine) / len(self)

    def mistakes(self, machine: Machine) -> list[int]:
        """The rows, counted from 0, that have a label which the machine gets wrong."""
        rows = self._rows if self.has_initial_output else self._rows.repeat(self._sequences.lengths)
        return list(np.unique(rows[~self._check(machine)[0]]).tolist())

    def prune(self, machine: Machine) -> Machine:
        """The machine without the states and sub-modules that these examples never reach."""
        return machine._prune(self._inputs_of(machine))

    def simplify(self, candidate: Machine) -> Machine:
        return min(candidate.minimize(), candidate, key=lambda machine: machine.n_states)

    def _inputs_of(self, machine: Machine) -> Packed:
        """The sequences in the machine's own numbers. Symbols are matched as they are written."""
        if not isinstance(machine, Machine):
            raise InputError(f"expected a Machine, got {brief(machine)}")
        known = {str(symbol): number for number, symbol in enumerate(machine.inputs)}
        for symbol in self._signature.inputs:
            if str(symbol) not in known:
                raise never_seen(symbol, machine)
        numbers = np.array([known[str(symbol)] for symbol in self._signature.inputs], np.uint16)
        return Packed(numbers[self._sequences.symbols], self._sequences.ends)

    def _check(self, machine: Machine) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
        """For each label: whether the machine gives it, and 1 + the link that answers, or 0."""
        sequences = self._inputs_of(machine)
        outputs, links = (
            np.append(0, 1 + column.astype(np.int64)) for column in machine._core.trace(*sequences)
        )
        ours = {str(symbol): number for number, symbol in enumerate(self._signature.outputs)}
        spoken = (
            "" if machine.initial_output is None else str(machine.initial_output),
            *map(str, machine.outputs),
        )
        labels = np.array([ours.get(symbol, -1) for symbol in spoken])
        answering = (
            np.where(sequences.lengths, sequences.ends, 0)
            if self.has_initial_output
            else slice(1, None)
        )
        return labels[outputs[answering]] == self._labels, links[answering]

    def settings(self) -> dict[str, Any]:
        return (
            {"file": self._file, "purpose": self._signature.purpose}
            if self._file
            else self.describe()
        )

    def describe(self) -> dict[str, Any]:
        digest = hashlib.sha256(repr(self._signature).encode())
        for part in *self._sequences, self._labels:
            digest.update(part.astype("<u4").tobytes())
        return {"purpose": self._signature.purpose, "digest": digest.hexdigest()}

    def __repr__(self) -> str:
        signature, rows = self._signature, len(self._rows)
        skipped = (
            f" ({len(self.lines) - rows:,} unlabelled left out)" if len(self.lines) > rows else ""
        )
        return (
            f"<Examples to {signature.purpose}: {rows:,} sequences{skipped}, {len(self):,} labels, "
            f"inputs {brief(list(signature.inputs))}, outputs {brief(list(signature.outputs))}>"
        )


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
    if not isinstance(symbols, Iterable):
        raise InputError(f"expected a sequence, got {brief(symbols)}")
    return list(symbols.tolist() if isinstance(symbols, np.ndarray) and symbols.ndim else symbols)


def _records(rows: Any) -> Iterator[Record]:
    if isinstance(rows, str | Path):
        raise InputError("expected (sequence, label) pairs; to read a file, use Examples.load")
    for number, row in enumerate(_as_list(rows.items() if isinstance(rows, dict) else rows)):
        if not isinstance(row, tuple | list) or len(row) != 2 or not isinstance(row[0], Iterable):
            raise InputError(f"row {number}: expected a sequence and its label, got {brief(row)}")
        yield Record(number, _as_list(row[0]), row[1])


@dataclass(frozen=True, kw_only=True)
class ExamplesSource(Settings):
    """Examples in a configuration file."""

    file: str = field(metadata={"about": "Abbadingo, StaMinA or CSV"})
    purpose: Purpose | None = setting(
        None, "classify, transduce or predict, if the file leaves it open"
    )

    @classmethod
    def make_task(cls, table: dict[str, Any], folder: Path) -> Examples:
        source = cls.from_table(table)
        return Examples.load(folder / source.file, source.purpose)
