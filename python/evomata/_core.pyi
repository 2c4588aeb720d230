"""The Rust core. Symbols are numbers here, and settings are JSON."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, Literal, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

__all__ = [
    "MAX_CHAINS",
    "MAX_CHANGES",
    "MAX_CONTESTS",
    "MAX_EXACT_STATES",
    "MAX_EXAMPLES_LENGTH",
    "MAX_FRAGMENT",
    "MAX_GENES",
    "MAX_HEAD",
    "MAX_INPUTS",
    "MAX_LEARNED_STATES",
    "MAX_LINKS",
    "MAX_MEAN_OPERATORS",
    "MAX_MODULES",
    "MAX_PARENTS",
    "MAX_POPULATION",
    "MAX_SEARCHED_STATES",
    "MAX_SIDE",
    "MAX_STEPS",
    "MAX_SYMBOLS",
    "MAX_THREADS",
    "VERSION",
    "WINS_BITS",
    "Ant",
    "Episodes",
    "Examples",
    "InputError",
    "Machine",
    "MachineEvaluator",
    "Network",
    "Runner",
    "Trial",
    "TruthTable",
    "advance",
    "check_size",
    "climb_examples",
    "climb_machines",
    "climb_networks",
    "contests",
    "cores",
    "freezing_ep",
    "gep",
    "keep",
    "modular_ep",
    "parse_dot",
]

VERSION: Final[str]
MAX_CHAINS: Final[int]
MAX_CHANGES: Final[int]
MAX_CONTESTS: Final[int]
MAX_EXACT_STATES: Final[int]
MAX_EXAMPLES_LENGTH: Final[int]
MAX_FRAGMENT: Final[int]
MAX_GENES: Final[int]
MAX_HEAD: Final[int]
MAX_INPUTS: Final[int]
MAX_LEARNED_STATES: Final[int]
MAX_LINKS: Final[int]
MAX_MEAN_OPERATORS: Final[float]
MAX_MODULES: Final[int]
MAX_PARENTS: Final[int]
MAX_POPULATION: Final[int]
MAX_SEARCHED_STATES: Final[int]
MAX_SIDE: Final[int]
MAX_STEPS: Final[int]
MAX_SYMBOLS: Final[int]
MAX_THREADS: Final[int]
WINS_BITS: Final[int]

#: Inputs, head length, largest arity, genes, and whether there are thresholds.
_Layout: TypeAlias = tuple[int, int, int, int, bool]
#: Sources, weights and threshold.
_Neuron: TypeAlias = tuple[list[int], list[int], int]

class InputError(ValueError): ...

def cores() -> int: ...
def check_size(modules: int, states: int, inputs: int) -> None: ...
def parse_dot(
    text: str,
) -> tuple[dict[str, str], list[tuple[str, list[int]]], NDArray[np.uint32], list[str]]:
    """The graph's attributes, the nodes, the edges, and the values that these refer to.

    A node has its name, and its label, shape and peripheries; an edge its tail, head and label.
    """

@final
class Machine:
    def __new__(
        cls,
        table: NDArray[np.uint16],
        modules: Sequence[tuple[int, int]],
        initial_output: int | None,
    ) -> Self:
        """`table` is by state, input and column; each module is (size, start)."""
    def table(self) -> NDArray[np.uint16]: ...
    @property
    def modules(self) -> list[tuple[int, int]]: ...
    @property
    def initial_output(self) -> int | None: ...
    def flatten(self) -> Machine: ...
    def minimize(self) -> Machine: ...
    def distinguish(
        self, other: Machine, inputs: Sequence[int], outputs: Sequence[int | None]
    ) -> list[int] | None:
        """`inputs` and `outputs` give the other's number for each of this one's."""
    def trace(
        self, symbols: NDArray[np.uint16], ends: NDArray[np.uint32]
    ) -> tuple[NDArray[np.uint16], NDArray[np.uint32]]:
        """For sequences that lie one after the other: each symbol's output and link."""
    def prune(
        self, symbols: NDArray[np.uint16], ends: NDArray[np.uint32]
    ) -> tuple[Machine, list[int]]:
        """Also returns the modules that remain."""
    def run_records(
        self,
        symbols: NDArray[np.uint8],
        keys: tuple[bytes, int],
        numbers: Sequence[int],
        outputs: tuple[bytes, int],
        target: NDArray[np.uint8],
    ) -> int | None:
        """Records are (bytes, width). Returns the position of a symbol that is no key."""

@final
class Runner:
    """Runs a machine one symbol at a time."""

    def __new__(
        cls, machine: Machine, inputs: dict[Any, int], outputs: tuple[Any, ...]
    ) -> Self: ...
    def step(self, symbol: str | int) -> Any: ...
    def run(self, symbols: Iterable[str | int]) -> list[Any]: ...
    def reset(self) -> None: ...
    @property
    def module(self) -> int: ...
    @property
    def state(self) -> int: ...

@final
class Episodes:
    def __new__(cls, machines: Sequence[Machine], episodes: int) -> Self: ...
    def step(self, inputs: NDArray[np.int64]) -> NDArray[np.int64]: ...
    def reset(self, chosen: NDArray[np.bool_]) -> None: ...

@final
class Network:
    def __new__(cls, layout: _Layout, symbols: bytes, values: Sequence[int]) -> Self: ...
    @property
    def parts(self) -> tuple[_Layout, bytes, list[int]]: ...
    def circuits(self) -> list[tuple[list[_Neuron], int]]:
        """For each gene: its neurons, and the signal that is its output."""
    def predict(self, rows: NDArray[np.uint16]) -> NDArray[np.bool_]: ...

@disjoint_base
class MachineEvaluator: ...

@final
class Ant(MachineEvaluator):
    def __new__(
        cls,
        trails: Sequence[tuple[NDArray[np.bool_], int, int, int]],
        steps: int,
        actions: Sequence[int],
        time_bonus: float,
    ) -> Self:
        """Each trail is (food, x, y, heading)."""
    def walk(
        self, machine: Machine, trail: int, senses: Sequence[int], actions: Sequence[int]
    ) -> tuple[list[int], list[bool], NDArray[np.int32]]:
        """The steps of the meals, what was sensed, and the poses."""
    def score(self, walks: Sequence[tuple[int, int]]) -> float:
        """From each walk's food and last meal."""
    def exhaust(
        self,
        states: int,
        eat_on_sight: bool,
        fastest: bool,
        threads: int,
        go_on: Callable[[int, float], bool],
    ) -> tuple[Machine | None, bool, int, bool]:
        """A solution, whether the search was completed, its nodes, and whether Ctrl-C came."""

@final
class Examples(MachineEvaluator):
    def __new__(
        cls,
        inputs: int,
        outputs: int,
        symbols: NDArray[np.uint16],
        ends: NDArray[np.uint32],
        labels: NDArray[np.uint16],
        classes: bool,
    ) -> Self: ...
    def merge_states(self, max_states: int, effort: float) -> tuple[list[int], bool] | None:
        """The next states of an exact fit, and whether it is in doubt."""
    def climbing_cost(self, states: int) -> int: ...
    @property
    def max_states(self) -> int: ...

@final
class TruthTable:
    def __new__(cls, inputs: int, rows: NDArray[np.uint16], wanted: Sequence[bool]) -> Self: ...

@final
class Trial:
    def ask(self) -> list[Any]: ...
    def tell(self, scores: NDArray[np.float64]) -> None: ...
    @property
    def stop(self) -> Literal["goal", "generations", "evaluations"] | None: ...
    @property
    def counts(self) -> tuple[int, int, int]:
        """Complete generations, evaluations, and candidates simulated."""
    @property
    def best(self) -> tuple[Any, float] | None: ...
    @property
    def history(self) -> list[tuple[int, int, float, int, int]]: ...
    def snapshot(self) -> bytes: ...
    def restore(self, snapshot: bytes) -> None: ...

def modular_ep(settings: str, evaluator: MachineEvaluator | None, setup: str) -> Trial: ...
def freezing_ep(settings: str, evaluator: MachineEvaluator | None, setup: str) -> Trial: ...
def gep(settings: str, evaluator: TruthTable | None, setup: str) -> Trial: ...
def climb_machines(settings: str, evaluator: MachineEvaluator | None, setup: str) -> Trial: ...
def climb_networks(settings: str, evaluator: TruthTable | None, setup: str) -> Trial: ...
def climb_examples(settings: str, evaluator: Examples, setup: str) -> Trial: ...
def advance(trials: Sequence[Trial], seconds: float) -> None:
    """In each trial: one generation, and more until it awaits selection or `seconds` are up."""

def contests(
    trials: Sequence[Trial], rounds: int, coin_ties: bool
) -> tuple[list[Trial], NDArray[np.uint32], NDArray[np.uint64], NDArray[np.uint64]]:
    """The trials that await selection; and for their slots the thresholds, draws and tie_breakers.

    Draws are by round, two in a little-endian word. A pool's tie_breakers differ, and their leading
    `WINS_BITS` are 0.
    """

def keep(trials: Sequence[Trial], survives: NDArray[np.bool_]) -> None: ...
