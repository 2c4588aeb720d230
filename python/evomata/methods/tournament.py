"""The tournament selection of evolutionary programming, for many trials at once."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from evomata import _core
from evomata.errors import InputError

Opponents = Annotated[int, Meta(ge=1, le=1_000)]


def check_size(pool: int, opponents: int) -> None:
    if pool * opponents > _core.MAX_CONTESTS:
        raise InputError(
            f"{pool:,} machines with {opponents} opponents each pass the limit of "
            f"{_core.MAX_CONTESTS:,} contests a generation; use fewer of either"
        )


def together(pool: int, links: int) -> int:
    """Enough trials to spread NumPy's cost per call, and few enough to stay in the cache."""
    return max(1, min(8_000 // pool, 600_000 // (pool * links), 64))


def select(trials: Sequence[_core.Trial], opponents: int, coin_ties: bool) -> None:
    """Keep the better half of each pool that awaits selection."""
    waiting, reaches, words, lots = _core.contests(trials, opponents, coin_ties)
    if waiting:
        draws = words.view("<u4").reshape(opponents, -1)
        _core.keep(waiting, survivors(reaches, draws, lots.reshape(len(waiting), -1)))


def survivors(
    reaches: NDArray[np.uint32], draws: NDArray[np.uint32], lots: NDArray[np.uint64]
) -> NDArray[np.bool_]:
    """Which half of each pool goes on.

    A draw picks an opponent by rank, so a candidate wins just where the draw is within its reach,
    and no opponent is looked up. `lots` has a row for each pool, and orders equal counts of wins.
    """
    contests = (draws <= reaches).view(np.uint8)
    wins = np.add.reduce(contests, dtype=np.min_scalar_type(len(draws)))
    standings = wins.astype(np.uint64).reshape(lots.shape)
    standings <<= 64 - _core.WINS_BITS
    standings |= lots
    half = lots.shape[1] // 2
    return np.asarray(standings >= np.partition(standings, half)[:, half, None])
