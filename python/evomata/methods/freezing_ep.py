"""Evolutionary programming with freezing and unfreezing.

P. J. Angeline, "Evolutionary Algorithms and Emergent Intelligence", thesis, 1993, chapter 5.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar

from msgspec import Meta

from evomata import _core
from evomata.common.settings import Chance, Count, Natural, setting
from evomata.machines.machine import Machine
from evomata.methods.base import Started, States, machine_shape
from evomata.methods.tournament import Opponents, Pool, Tournament
from evomata.tasks.base import BaseTask, MachineTask

Cap = Annotated[float, Meta(ge=0, le=0.99)]


@dataclass(frozen=True, kw_only=True)
class FreezingEP(Tournament):
    """Offspring inherit marks, set and cleared at random, that shield parts from mutation.

    The defaults are those of the source's freezing arm. `freeze_chance=0` gives its plain arm.
    """

    name: ClassVar[str] = "freezing-ep"
    coin_ties: ClassVar[bool] = True

    population: Annotated[int, Meta(ge=2, le=2 * _core.MAX_PARENTS, multiple_of=2)] = setting(
        300, "the better half stays, and each of them has one offspring"
    )
    opponents: Opponents = setting(5, "that each machine meets in selection")
    generations: Natural = setting(5_000, "at most, after the random one")
    max_states: States = setting(32, "of a machine, which is flat")
    freeze_chance: Chance = setting(0.1, "that an offspring has one state and some links frozen")
    unfreeze_chance: Chance = setting(0.2, "that it then has one state and some links unfrozen")
    max_freeze_links: Count = setting(5, "links frozen at once")
    max_unfreeze_links: Count = setting(5, "links unfrozen at once")
    frozen_states_cap: Cap = setting(0.75, "the largest share of the states that may be frozen")
    frozen_links_cap: Cap = setting(0.75, "the largest share of the links that may be frozen")
    state_chance: Chance = setting(0.5, "that a mutation adds or deletes a state, not a link")
    output_chance: Chance = setting(0.5, "that a link's output is redrawn, not its next state")

    def start(self, task: BaseTask[Any], evaluator: Any, setup: str) -> Started:
        task = self._require(task, MachineTask)
        shape = machine_shape(task, task.signature, [self.max_states], min_states=1)
        settings = self._core_settings(
            **shape, parents=self.population // 2, best_possible=task.best_possible
        )
        trial = _core.freezing_ep(settings, evaluator, setup)
        return Started(trial, partial(Machine, signature=task.signature))

    @property
    def pool(self) -> Pool:
        return Pool(self.population, self.max_states, self.opponents)
