"""Hill climbing with restarts: the default search, for machines and networks alike."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar

from msgspec import Meta

from evomata import _core
from evomata.common.errors import InputError
from evomata.common.settings import Count, setting
from evomata.machines.machine import Machine
from evomata.methods.base import (
    Genes,
    Head,
    Method,
    Neurons,
    Started,
    States,
    machine_shape,
    network_form,
)
from evomata.networks.network import Network
from evomata.tasks.base import BaseTask, MachineTask
from evomata.tasks.truth_table.task import TruthTable

DEFAULT_STATES = 10


@dataclass(frozen=True, kw_only=True)
class Climb(Method):
    """Chains that each take any neighbour that is no worse, and start again when stuck.

    A setting that is left unset is chosen to suit the task.
    """

    name: ClassVar[str] = "climb"

    states: States | None = setting(None, "of a machine, at most")
    hints: bool = setting(True, "lean toward the task's hints: an ant's is to eat on sight")
    genes: Genes | None = setting(None, "of a network")
    head: Head | None = setting(None, "symbols in the head of a network's gene")
    neurons: Neurons | None = setting(None, "of a network: U, D, T and Q take 1 to 4 inputs")
    thresholds: bool | None = setting(None, "evolve each neuron's threshold")
    chains: Annotated[int, Meta(ge=1, le=_core.MAX_CHAINS)] | None = setting(
        None, "to begin with; more are added as attempts end"
    )
    patience: Count | None = setting(None, "steps without gain before a restart; unset, it adapts")

    def start(self, task: BaseTask[Any], evaluator: Any, setup: str) -> Started:
        chains = self.chains or task.least_batch
        if isinstance(task, TruthTable):
            self._refuse("a truth table", "states")
            form = self._core_settings(least_chains=chains, **self._network_form(task))
            return Started(_core.climb_networks(form, evaluator, setup), Network)
        task = self._require(task, MachineTask)
        self._refuse("a task for machines", "genes", "head", "neurons", "thresholds")
        signature, states = task.signature, self.states or DEFAULT_STATES
        hints = [task.hints.get(symbol) if self.hints else None for symbol in signature.inputs]
        settings = self.settings() | machine_shape(task, signature, [states], states)
        settings["hints"] = [
            None if hint is None else signature.output_numbers[hint] for hint in hints
        ]
        trial = task.climb(settings | {"least_chains": chains, "states": states}, evaluator, setup)
        return Started(trial, partial(Machine, signature=signature))

    def finish(self, task: BaseTask[Any], best: Any) -> Any:
        return task.simplify(best)

    def _network_form(self, task: TruthTable) -> dict[str, Any]:
        if task.needs_thresholds and self.thresholds is False:
            raise InputError("this table wants 1 for all-zero input, which takes thresholds")
        return network_form(task.inputs, self.neurons or "DDTTTQQQ") | {
            "genes": self.genes or task.inputs + 2,
            "head": self.head or min(task.inputs + 1, 8),
            "thresholds": task.needs_thresholds if self.thresholds is None else self.thresholds,
        }

    def _refuse(self, what: str, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise InputError(f"Climb's setting {name!r} has no meaning for {what}")
