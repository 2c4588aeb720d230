"""What the loop asks of a method."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

from msgspec import Meta

from evomata import _core
from evomata.common.errors import InputError
from evomata.common.settings import Settings
from evomata.machines.table import Signature
from evomata.networks.notation import NEURONS
from evomata.tasks.base import BaseTask, MachineTask

T = TypeVar("T")

States = Annotated[int, Meta(ge=1, le=_core.MAX_SEARCHED_STATES)]
Genes = Annotated[int, Meta(ge=1, le=_core.MAX_GENES)]
Head = Annotated[int, Meta(ge=1, le=_core.MAX_HEAD)]
Neurons = Annotated[str, Meta(pattern=rf"^[{NEURONS}]+\Z")]


class Started(NamedTuple):
    trial: _core.Trial
    #: Turns one of the trial's candidates into the value that users see.
    wrap: Callable[[Any], Any]


class Method(Settings, ABC):
    """A search method's settings. A trial's state lives in the core."""

    #: The method's name in a configuration file.
    name: ClassVar[str]

    @abstractmethod
    def start(self, task: BaseTask[Any], evaluator: Any, setup: str) -> Started:
        """Begin a trial. `evaluator` and `setup` are passed on to the core."""

    @property
    def last_generation(self) -> int | None:
        """The generation at which a trial ends, if the method has the setting `generations`."""
        return getattr(self, "generations", None)

    def together(self, task: BaseTask[Any]) -> int:
        """How many trials are best advanced in one call."""
        return 1

    def select(self, trials: Sequence[_core.Trial]) -> None:
        """Choose survivors, unless the core does. Calling this twice must be harmless."""

    def finish(self, task: BaseTask[Any], best: Any) -> Any:
        """The best candidate as it is handed out. Its score must stay the same."""
        return best

    def _require(self, task: object, kind: type[T]) -> T:
        if not isinstance(task, kind):
            raise InputError(f"{type(self).__name__} cannot work on a {type(task).__name__}")
        return task

    def _core_settings(self, **derived: Any) -> str:
        return json.dumps(self.settings() | derived)


def machine_shape(
    task: MachineTask,
    signature: Signature,
    max_states: Sequence[int],
    min_states: int,
    hierarchical: bool = False,
) -> dict[str, Any]:
    """The machines to search among, as the core reads it."""
    outputs = signature.module_outputs or [signature.outputs] * len(max_states)
    return {
        "inputs": len(signature.inputs),
        "outputs": [[signature.output_numbers[symbol] for symbol in own] for own in outputs],
        "max_states": max_states,
        "min_states": min_states,
        "hierarchical": hierarchical,
        "initial_output": task.has_initial_output,
    }


def network_form(inputs: int, neurons: str) -> dict[str, Any]:
    return {"inputs": inputs, "arities": [NEURONS.index(neuron) + 1 for neuron in neurons]}
