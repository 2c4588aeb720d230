"""A method in one trial: the core's trial, and what Python does between its generations."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from evomata import _core
from evomata.common.errors import InputError, brief, located
from evomata.spaces.base import Space


class Searcher(Protocol):
    """A method's state in one trial. It must be picklable, and draw only on what `begin` got."""

    def ask(self) -> Any:
        """The candidates of the next generation, at least one: a list, or MachineArrays."""

    def tell(self, scores: NDArray[np.float64]) -> None:
        """Take the scores of the candidates that `ask` gave last, in their order."""


class SearcherState(NamedTuple):
    searcher: Searcher
    space: Space[Any]
    awaits_scores: bool


class Driver:
    """Drives a method that runs in the core."""

    def __init__(
        self,
        trial: _core.Trial,
        wrap: Callable[[Sequence[Any]], Sequence[Any]],
        select: Callable[[list[_core.Trial]], None] | None = None,
    ) -> None:
        self.trial, self.wrap, self._select = trial, wrap, select

    def before_generation(self, drivers: Sequence["Driver"]) -> None:
        """Make the trials of one method ready to go on. Calling this twice is harmless."""
        if self._select:
            self._select([driver.trial for driver in drivers])

    def after_generation(self) -> None:
        """Pass on the scores of a generation that has ended, if one has."""

    def save(self) -> tuple[bytes, Any] | None:
        """The core's snapshot and a copy of Python's state, or None if they are not in step."""
        snapshot = self.trial.snapshot()
        return None if snapshot is None else (snapshot, None)

    def restore(self, snapshot: bytes, state: Any) -> None:
        self.trial.restore(snapshot)


class SearcherDriver(Driver):
    """Drives a searcher in Python.

    It asks for a generation as soon as the last has been told, as only then does the trial know
    whether the budget has room for it.
    """

    def __init__(self, searcher: Searcher, space: Space[Any], setup: _core.Setup) -> None:
        if not all(callable(getattr(searcher, name, None)) for name in ("ask", "tell")):
            raise InputError(
                f"begin must return an object with ask and tell, not {brief(searcher)}"
            )
        super().__init__(space.external_trial(setup), space.wrap)
        self._searcher, self._space = searcher, space
        self._awaits_scores = False
        #: False while the searcher runs, and after an exception has cut it short.
        self._is_in_step = True
        self._exchange(always_ask=True)
        if space.ignored_starts:
            raise InputError("this method ignores start: it uses no space.random or space.starts")

    def before_generation(self, drivers: Sequence[Driver]) -> None:
        for driver in drivers:
            assert isinstance(driver, SearcherDriver)
            driver._exchange(always_ask=True)

    def after_generation(self) -> None:
        self._exchange(always_ask=False)

    def save(self) -> tuple[bytes, Any] | None:
        if not self._is_in_step or (snapshot := self.trial.snapshot()) is None:
            return None
        try:
            return snapshot, copy.deepcopy(
                SearcherState(self._searcher, self._space, self._awaits_scores)
            )
        except TypeError as error:
            raise InputError(f"a searcher must be picklable: {error}") from None

    def restore(self, snapshot: bytes, state: Any) -> None:
        searcher, space, awaits_scores = copy.deepcopy(state)
        self.trial.restore(snapshot)
        self._searcher, self._space, self._awaits_scores = searcher, space, awaits_scores
        self.wrap = space.wrap

    def _exchange(self, always_ask: bool) -> None:
        if not self.trial.awaits_caller:
            return
        self._is_in_step = False
        if self._awaits_scores:
            self._awaits_scores = False
            self._searcher.tell(self.trial.offered_scores())
        if always_ask or not self.trial.stop:
            candidates = self._searcher.ask()
            with located(f"{type(self._searcher).__name__}.ask"):
                self.trial.offer(self._space.unwrap(candidates))
            self._awaits_scores = True
        self._is_in_step = True
