"""The contract of a method."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from evomata import _core
from evomata.common.settings import Natural, Settings, checked
from evomata.methods.driver import Driver, Searcher, SearcherDriver
from evomata.methods.pickling import Pickling
from evomata.spaces.base import Space


class Method(Settings, ABC):
    """A way to search. Subclass it as a frozen dataclass, whose fields are its settings.

    A field named `generations` ends a trial after that generation, counted from 0.
    """

    #: The method's name in a study's files. By default it is that of the class that has `begin`.
    name: ClassVar[str]
    #: Raise this with any change that gives a seed another result.
    version: ClassVar[int] = 1
    #: Whether a search hands out the best as the task's `simplify` leaves it.
    simplifies_best: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" not in vars(cls) and ("begin" in vars(cls) or not hasattr(cls, "name")):
            cls.name = cls.__name__

    @abstractmethod
    def begin(self, space: Any, rng: "np.random.Generator") -> Searcher:
        """The searcher for one trial: a picklable object with `ask()` and `tell(scores)`.

        `space` is a MachineSpace or a NetworkSpace, as the task has it. A trial is repeatable if
        all of its randomness comes from `space` and `rng`.
        """

    @property
    def last_generation(self) -> int | None:
        generations = getattr(self, "generations", None)
        return None if generations is None else int(checked("generations", generations, Natural))

    @property
    def calls_user_code(self) -> bool:
        """If so, it stays on the caller's thread, and a study watches it for changes."""
        return True

    def trials_at_once(self, space: Space[Any]) -> int:
        """How many trials are best advanced in one call."""
        return 1

    def make_driver(self, space: Space[Any], setup: _core.Setup) -> Driver:
        """Begin a trial, as the loop does."""
        rng = np.random.default_rng(space.next_key())
        searcher = self.begin(space, rng)
        functions = {f"setting {name}": it for name, it in self.settings().items() if callable(it)}
        given = {"method": self, "searcher's class": type(searcher)} | functions
        pickling = Pickling(given, getattr(self.begin, "__globals__", {}))
        return SearcherDriver(searcher, space, setup, pickling)
