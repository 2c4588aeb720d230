"""The user's own task: a Python function of a machine, or of a whole population."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from evomata import _core
from evomata.common.errors import InputError, brief
from evomata.common.seeds import choose_seed
from evomata.common.settings import checked
from evomata.machines.machine import Machine
from evomata.machines.population import Population
from evomata.machines.table import Signature, Symbol, alphabet
from evomata.tasks.base import MachineTask
from evomata.tasks.evaluator import Evaluator, FunctionEvaluator

#: A random function is watched for so many calls before a state counts as unused.
PRUNING_SAMPLES = 1_000


class Task(MachineTask):
    """Machines over your own alphabets, scored by your own function. Higher is better.

    `fitness` takes a `Machine` and returns a number; with `vectorized` it takes a `Population`
    and returns one for each machine. A `Search` needs none. A score of `goal` or more ends a
    search. With `initial_output`, machines say something before their first input.

    A random function should have a parameter `seed`, without a default, and draw only on that. If
    it cannot, say `noisy`. Either way the score that is reported comes from fresh samples.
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
        self._goal: float | None = checked("goal", goal, float | None)
        self._vectorized: bool = checked("vectorized", vectorized, bool)
        noisy = checked("noisy", noisy, bool)
        self._initial_output: bool = checked("initial_output", initial_output, bool)
        kind = _PopulationEvaluator if vectorized else FunctionEvaluator
        self._evaluator: Evaluator[Machine] = kind(
            _no_fitness if fitness is None else fitness, noisy
        )

    @property
    def signature(self) -> Signature:
        return self._signature

    @property
    def goal(self) -> float | None:
        return self._goal

    @property
    def noisy(self) -> bool:
        return not self._evaluator.deterministic

    @property
    def has_initial_output(self) -> bool:
        return self._initial_output

    def score(self, candidate: Machine, seed: int | None = None) -> float:
        """One call of the function. If that takes a seed, it gets this one or a random one."""
        return self._evaluator.scores([candidate], choose_seed(seed))[0]

    def make_evaluator(self) -> Evaluator[Machine]:
        return self._evaluator

    def prune(self, machine: Machine) -> Machine:
        """The machine without the states and sub-modules that `fitness` never reaches."""
        if self._vectorized:
            raise InputError(
                "a vectorized task cannot watch one machine; use machine.prune(sequences)"
            )
        watched = _Watched(machine._core, machine._signature)
        evaluator, seeds = self.evaluator, range(PRUNING_SAMPLES if self.noisy else 1)
        scores = [evaluator.scores([watched], seed) for seed in seeds]
        pruned = machine.prune(watched.sequences)
        is_faithful = bool(watched.sequences)
        if evaluator.deterministic or evaluator.repeatable:
            is_faithful = [evaluator.scores([pruned], seed) for seed in seeds] == scores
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
            "noisy": self.noisy,
            "initial_output": self._initial_output,
        }


def _no_fitness(_candidate: object) -> float:
    raise InputError("this task has no fitness function; give it one, or use a Search")


class _PopulationEvaluator(FunctionEvaluator[Machine]):
    """Calls a function once for a whole batch."""

    least_batch = 64
    collect = Evaluator.collect

    def evaluate(self, candidates: Sequence[Machine], key: int) -> Any:
        return self._seeding.bind(self._function, key)(Population(candidates))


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
