"""The user's own task: a Python function of a machine, or of a whole population."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from evomata import _core
from evomata.common.errors import InputError, brief
from evomata.common.settings import checked
from evomata.machines.machine import Machine
from evomata.machines.population import Population
from evomata.machines.table import Signature, Symbol, alphabet
from evomata.tasks.base import MachineTask
from evomata.tasks.evaluator import Evaluator, FunctionEvaluator, as_score


class Task(MachineTask):
    """Machines over your own alphabets, scored by your own function. Higher is better.

    `fitness` takes a `Machine` and returns a number; with `vectorized` it takes a `Population`
    and returns one for each machine. A `Search` needs none. A score of `goal` or more ends a
    search. With `noisy`, survivors are scored again in each generation and keep the mean. With
    `initial_output`, machines say something before their first input.
    """

    kind: ClassVar[str] = "function"

    def __init__(
        self,
        inputs: Iterable[Symbol],
        outputs: Iterable[Symbol],
        fitness: Callable[[Any], Any] | None = None,
        *,
        goal: float | None = None,
        vectorized: bool = False,
        noisy: bool = False,
        initial_output: bool = False,
    ) -> None:
        if fitness is not None and not callable(fitness):
            raise InputError(f"fitness must be a function, not {brief(fitness)}")
        self._signature = Signature(alphabet("inputs", inputs), alphabet("outputs", outputs))
        self._fitness = _no_fitness if fitness is None else fitness
        self._goal: float | None = checked("goal", goal, float | None)
        self._vectorized: bool = checked("vectorized", vectorized, bool)
        self._noisy: bool = checked("noisy", noisy, bool)
        self._initial_output: bool = checked("initial_output", initial_output, bool)

    @property
    def signature(self) -> Signature:
        return self._signature

    @property
    def goal(self) -> float | None:
        return self._goal

    @property
    def noisy(self) -> bool:
        return self._noisy

    @property
    def has_initial_output(self) -> bool:
        return self._initial_output

    def score(self, candidate: Machine) -> float:
        if self._vectorized:
            return self.make_evaluator().scores([candidate])[0]
        return as_score(self._fitness(candidate))

    def make_evaluator(self) -> Evaluator[Machine]:
        kind = _PopulationEvaluator if self._vectorized else FunctionEvaluator[Machine]
        return kind(self._fitness, not self._noisy)

    def prune(self, machine: Machine) -> Machine:
        """The machine without the states and sub-modules that `fitness` never reaches."""
        if self._vectorized:
            raise InputError(
                "a vectorized task cannot watch one machine; use machine.prune(sequences)"
            )
        watched = _Watched(machine._core, machine._signature)
        score = self.score(watched)
        pruned = machine.prune(watched.sequences)
        is_faithful = bool(watched.sequences) if self._noisy else self.score(pruned) == score
        if not is_faithful:
            raise InputError(
                "pruning would change the score, so fitness uses the machine by other means than "
                "its run and runner, or is random; use machine.prune(sequences)"
            )
        return pruned

    def settings(self) -> dict[str, Any]:
        return {
            "inputs": self._signature.inputs,
            "outputs": self._signature.outputs,
            "goal": self._goal,
            "vectorized": self._vectorized,
            "noisy": self._noisy,
            "initial_output": self._initial_output,
        }


def _no_fitness(_candidate: object) -> float:
    raise InputError("this task has no fitness function; give it one, or use a Search")


class _PopulationEvaluator(Evaluator[Machine]):
    """Calls a function once for a whole batch."""

    least_batch = 64

    def __init__(self, function: Callable[[Population], Any], deterministic: bool) -> None:
        self._function, self.deterministic = function, deterministic

    def evaluate(self, candidates: Sequence[Machine], key: int) -> Any:
        return self._function(Population(candidates))


class _Watched(Machine):
    """A machine that keeps every input sequence that it is given."""

    def __init__(self, core: _core.Machine, signature: Signature) -> None:
        super().__init__(core, signature)
        self.sequences: list[list[Symbol]] = []

    def runner(self) -> Any:
        return _WatchedRunner(super().runner(), self.sequences)

    def run(self, symbols: Any) -> Any:
        if hasattr(symbols, "tolist"):
            self.sequences.append(symbols.tolist())
        return super().run(symbols)


class _WatchedRunner:
    def __init__(self, runner: _core.Runner, sequences: list[list[Symbol]]) -> None:
        self._runner, self._sequences = runner, sequences
        self.reset()

    def reset(self) -> None:
        self._runner.reset()
        self._read: list[Symbol] = []
        self._sequences.append(self._read)

    def step(self, symbol: Symbol) -> Any:
        self._read.append(symbol)
        return self._runner.step(symbol)

    def run(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        return list(map(self.step, symbols))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._runner, name)
