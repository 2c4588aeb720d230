"""Examples to learn from: labelled sequences, traces, or one sequence to predict."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evomata import _core
from evomata.common import files
from evomata.common.errors import InputError, brief, located, unknown
from evomata.common.settings import checked, setting
from evomata.learning import example_rows, examples_file
from evomata.learning.space import ExamplesSpace
from evomata.machines.machine import Machine
from evomata.machines.table import Packed, Purpose, Signature, Symbol
from evomata.spaces.machines import MachineSpace
from evomata.tasks.base import MachineTask, TaskSettings
from evomata.tasks.evaluator import CoreEvaluator, Evaluator

#: Each of a climb's chains on examples lives long, so there are few.
CHAINS = 4


def never_seen(symbol: object, machine: Machine) -> InputError:
    error = unknown("input", symbol, machine.inputs)
    return InputError(f"the machine has never seen this symbol: {error}")


class Grades(NamedTuple):
    """By label."""

    #: Whether the machine gives it.
    right: NDArray[np.bool_]
    #: A number for the link that answers; 0 for the initial output.
    links: NDArray[np.uint32]


class Examples(MachineTask):
    """The score is the number of labels that a machine gets right.

    The constructor takes (sequence, label) pairs; a string is a sequence of characters, and the
    label None marks a row to leave out. Rows may repeat and may contradict each other.
    """

    kind: ClassVar[str] = "examples"
    space_type: ClassVar[type[MachineSpace]] = ExamplesSpace

    def __init__(self, rows: Iterable[tuple[Iterable[Symbol], Any]]) -> None:
        self._hold(example_rows.from_python("classify", rows))

    @classmethod
    def traces(cls, rows: Iterable[tuple[Iterable[Symbol], Iterable[Symbol]]]) -> Self:
        """From (inputs, outputs) pairs of equal length."""
        return cls.__new__(cls)._hold(example_rows.from_python("transduce", rows))

    @classmethod
    def sequence(cls, symbols: Iterable[Symbol]) -> Self:
        """From one sequence, in which each symbol is to be predicted from those before it."""
        return cls.__new__(cls)._hold(example_rows.from_python("predict", [(symbols, None)]))

    @classmethod
    def load(cls, path: files.PathLike, purpose: str | None = None) -> Self:
        """From an Abbadingo, StaMinA or CSV file. `purpose` settles what the file leaves open."""
        wanted = checked("purpose", purpose, Purpose | None)
        with located(path):
            found, records = examples_file.parse(files.read_text(path), Path(path).suffix, wanted)
            if wanted not in (None, found):
                raise InputError(f"these are examples to {found}, not to {wanted}")
            return cls.__new__(cls)._hold(example_rows.from_file(found, records), str(path))

    def _hold(self, numbered: example_rows.Numbered, file: str = "") -> Self:
        self._signature, self._sequences, self._labels, self._rows, self.lines = numbered
        self._file = file
        return self

    def keeping(self, kept: NDArray[np.bool_]) -> Self:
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
    def sequences(self) -> Packed:
        """The inputs, by their positions in the signature."""
        return self._sequences

    @property
    def labels(self) -> NDArray[np.uint16]:
        """One for each sequence or for each step, by their positions in the signature."""
        return self._labels

    @cached_property
    def core(self) -> _core.Examples:
        counts = len(self._signature.inputs), len(self._signature.outputs)
        return _core.Examples(*counts, *self._sequences, self._labels, self.has_initial_output)

    def make_evaluator(self) -> Evaluator[Machine]:
        return CoreEvaluator(self.core, self.space, least_batch=CHAINS)

    def grade(self, machine: Machine) -> Grades:
        """How the machine does on each label. Symbols are matched as they are written."""
        return self._grade(machine)

    def _grade(self, machine: Machine) -> Grades:
        inputs = self._input_numbers(machine)
        ours = {str(symbol): number for number, symbol in enumerate(self._signature.outputs)}
        labels = [ours.get(str(said)) for said in machine.outputs]
        return Grades(*self.core.grade(machine._core, inputs, labels))

    def score(self, candidate: Machine) -> float:
        return float(self._grade(candidate).right.sum())

    def accuracy(self, machine: Machine) -> float:
        """The share of the labels that the machine gets right."""
        return float(self.grade(machine).right.mean())

    def mistakes(self, machine: Machine) -> list[int]:
        """The rows, counted from 0, that have a label which the machine gets wrong."""
        rows = self._rows if self.has_initial_output else self._rows.repeat(self._sequences.lengths)
        return list(np.unique(rows[~self.grade(machine).right]).tolist())

    def prune(self, machine: Machine) -> Machine:
        """The machine without the states and sub-modules that these examples never reach."""
        numbers = np.array(self._input_numbers(machine), np.uint16)
        return machine._prune(Packed(numbers[self._sequences.symbols], self._sequences.ends))

    def simplify(self, candidate: Machine) -> Machine:
        return min(candidate.minimize(), candidate, key=lambda machine: machine.n_states)

    def _input_numbers(self, machine: Machine) -> list[int]:
        """The machine's number for each of these examples' inputs."""
        if not isinstance(machine, Machine):
            raise InputError(f"expected a Machine, got {brief(machine)}")
        known = {str(symbol): number for number, symbol in enumerate(machine.inputs)}
        for symbol in self._signature.inputs:
            if str(symbol) not in known:
                raise never_seen(symbol, machine)
        return [known[str(symbol)] for symbol in self._signature.inputs]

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


@dataclass(frozen=True, kw_only=True)
class ExamplesSource(TaskSettings):
    """Examples in a configuration file."""

    file: str = field(metadata={"about": "Abbadingo, StaMinA or CSV"})
    purpose: Purpose | None = setting(
        None, "classify, transduce or predict, if the file leaves it open"
    )

    @classmethod
    def make_task(cls, table: dict[str, Any], folder: Path) -> Examples:
        source = cls.from_table(table)
        return Examples.load(folder / source.file, source.purpose)
