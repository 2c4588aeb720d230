"""What the loop asks of a task."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from evomata import _core
from evomata.common.errors import InputError, brief
from evomata.common.files import PathLike
from evomata.common.settings import Settings
from evomata.machines.machine import Machine
from evomata.machines.table import Signature, Symbol


class Candidate(Protocol):
    #: What `size` counts.
    unit: ClassVar[str]

    @property
    def size(self) -> int: ...
    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self: ...
    def to_dict(self) -> dict[str, Any]: ...
    def save(self, path: PathLike) -> None: ...


C = TypeVar("C", bound=Candidate)


def as_scores(values: Any, count: int) -> NDArray[np.float64]:
    """`count` finite numbers, or an error that says what is wrong with the values."""
    try:
        scores = np.asarray(list(values) if isinstance(values, Iterator) else values)
    except ValueError:
        scores = np.array(None)
    if scores.dtype.kind not in "biuf":
        raise InputError(f"expected {count} scores, each one number, got {brief(values)}")
    if scores.shape != (count,):
        raise InputError(
            f"expected {count} scores, one for each candidate, got shape {scores.shape}"
        )
    if not (finite := np.isfinite(scores)).all():
        at = finite.argmin()
        raise InputError(f"score {at} is {scores[at]}; give a finite number, a low one for failure")
    return scores.astype(float)


class BaseTask(ABC, Generic[C]):
    """Scores candidates. Higher is better."""

    #: The task's name in a configuration file.
    kind: ClassVar[str]
    #: The budget of a search that has no other.
    default_evaluations: ClassVar[int] = 100_000

    @property
    @abstractmethod
    def goal(self) -> float | None:
        """The score that ends a search, if there is one."""

    @property
    def best_possible(self) -> float | None:
        return self.goal

    @property
    def noisy(self) -> bool:
        """Whether survivors are to be scored again in each generation."""
        return False

    @property
    def least_batch(self) -> int:
        """How many candidates it takes for a call of `score_all` to be worth its cost."""
        return 1

    @property
    def evaluator(self) -> Any:
        """The core's scorer for this task, or None if `score_all` must be called."""
        return None

    @abstractmethod
    def score(self, candidate: C) -> float:
        """One candidate's score."""

    def score_all(self, candidates: Sequence[C], scores: list[float]) -> None:
        """Append each score as it is known, so that the first ones outlive a failure."""
        for candidate in candidates:
            scores.append(self.score(candidate))

    def scores(self, candidates: Sequence[C]) -> list[float]:
        scores: list[float] = []
        self.score_all(candidates, scores)
        return scores

    def simplify(self, candidate: C) -> C:
        """A candidate with the same score that is no larger."""
        return candidate

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """How the task was made, for JSON. Data is given by its name."""

    def describe(self) -> dict[str, Any]:
        """All that scores depend on, for JSON. Data is given by its digest."""
        return self.settings()

    def __getstate__(self) -> dict[str, Any]:
        """The core's objects cannot be pickled, and are rebuilt on first use."""
        return {name: value for name, value in vars(self).items() if name != "evaluator"}


class TaskSettings(Settings):
    """What the table `[task]` of a configuration file is read into."""

    @classmethod
    def make_task(cls, table: dict[str, Any], folder: Path) -> Any:
        """Usually the settings are the task. Data files are looked for relative to `folder`."""
        return cls.from_table(table)


class MachineTask(BaseTask[Machine]):
    """A task for every method that makes machines."""

    @property
    @abstractmethod
    def signature(self) -> Signature:
        """The alphabets of the machines that a search makes."""

    @property
    def has_initial_output(self) -> bool:
        """Whether those machines say something before their first input."""
        return False

    @property
    def hints(self) -> Mapping[Symbol, Symbol]:
        """For some inputs, the output that is usually best. A search may lean toward it."""
        return {}

    @property
    def evaluator(self) -> _core.MachineEvaluator | None:
        return None

    def climb(self, settings: dict[str, Any], evaluator: Any, setup: str) -> _core.Trial:
        """Begin a climb. A task that knows better steps than random ones can offer them here."""
        return _core.climb_machines(json.dumps(settings), evaluator, setup)
