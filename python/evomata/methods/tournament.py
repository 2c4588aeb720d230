"""The tournament selection of evolutionary programming, for many trials at once."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from evomata import _core
from evomata.common.errors import InputError
from evomata.methods.base import Method
from evomata.tasks.base import BaseTask, MachineTask

Opponents = Annotated[int, Meta(ge=1, le=1_000)]


class Pool(NamedTuple):
    #: Parents and offspring together.
    machines: int
    #: The most that one of them may have.
    states: int
    opponents: int


class Tournament(Method):
    """A method that keeps the better half of a pool of machines after each generation."""

    #: Whether a contest of equal scores is settled by a coin, and not won.
    coin_ties: ClassVar[bool]

    @property
    @abstractmethod
    def pool(self) -> Pool: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        machines, _, opponents = self.pool
        if machines * opponents > _core.MAX_CONTESTS:
            raise InputError(
                f"{machines:,} machines with {opponents} opponents each pass the limit of "
                f"{_core.MAX_CONTESTS:,} contests a generation; use fewer of either"
            )

    def together(self, task: BaseTask[Any]) -> int:
        """Enough trials to spread NumPy's cost per call, and few enough to stay in the cache."""
        machines, states, _ = self.pool
        links = machines * states * len(self._require(task, MachineTask).signature.inputs)
        return max(1, min(8_000 // machines, 1_200_000 // links, 64))

    def select(self, trials: Sequence[_core.Trial]) -> None:
        opponents = self.pool.opponents
        waiting, thresholds, words, tie_breakers = _core.contests(trials, opponents, self.coin_ties)
        if waiting:
            draws = words.view("<u4").reshape(opponents, -1)
            _core.keep(
                waiting, survivors(thresholds, draws, tie_breakers.reshape(len(waiting), -1))
            )


def survivors(
    thresholds: NDArray[np.uint32], draws: NDArray[np.uint32], tie_breakers: NDArray[np.uint64]
) -> NDArray[np.bool_]:
    """Which half of each pool goes on.

    A draw picks an opponent by rank, so a candidate wins just where the draw is within its
    threshold. `tie_breakers` has a row for each pool, and orders equal counts of wins.
    """
    contests = (draws <= thresholds).view(np.uint8)
    wins = np.add.reduce(contests, dtype=np.min_scalar_type(len(draws)))
    standings = wins.astype(np.uint64).reshape(tie_breakers.shape)
    standings <<= 64 - _core.WINS_BITS
    standings |= tie_breakers
    half = tie_breakers.shape[1] // 2
    return np.asarray(standings >= np.partition(standings, half)[:, half, None])
