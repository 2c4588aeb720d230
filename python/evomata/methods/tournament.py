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
    if pool * (opponents + 1) > _core.MAX_DRAWS:
        raise InputError(
            f"{pool:,} machines with {opponents} opponents each pass the limit of "
            f"{_core.MAX_DRAWS:,} contests a generation; use fewer of either"
        )


def together(pool: int, links: int) -> int:
    """Enough trials to spread NumPy's cost per call, and few enough to stay in the cache."""
    return max(1, min(8_000 // pool, 600_000 // (pool * links), 64))


def select(trials: Sequence[_core.Trial], opponents: int, coin_ties: bool) -> None:
    """Keep the better half of each pool that awaits selection."""
    waiting, scores, bits = _core.contests(trials, opponents + 1)
    if waiting:
        draws = bits.astype("<u8", copy=False).view("<u4").reshape(len(waiting), opponents + 1, -1)
        _core.keep(waiting, survivors(scores, draws, coin_ties))


def survivors(
    scores: NDArray[np.float64], draws: NDArray[np.uint32], coin_ties: bool
) -> NDArray[np.bool_]:
    """Which half of each row of scores goes on.

    `draws[trial, :, slot]` are uniform 32-bit numbers: one for each contest, and a last one that
    orders equal counts of wins. A draw picks the opponent by rank, so a contest is won just
    where the draw falls among the ranks that the candidate beats, and no opponent is looked up.
    """
    pool = scores.shape[1]
    beaten_halves = _beaten_halves(scores, coin_ties)
    highest_winning_draw = (((beaten_halves << 31) - 1) // pool).astype(np.uint32)
    wins = np.add.reduce(draws[:, :-1] <= highest_winning_draw[:, None], axis=1, dtype=np.uint16)
    # The slot makes every key unique, so the result cannot depend on how NumPy partitions.
    slot_bits = pool.bit_length()
    keys = (wins.astype(np.int64) << 32 | draws[:, -1]) << slot_bits | np.arange(pool)
    return np.asarray(keys >= np.partition(keys, pool // 2)[:, pool // 2, None])


def _beaten_halves(scores: NDArray[np.float64], coin_ties: bool) -> NDArray[np.int64]:
    """Twice the number of contests that each would expect to win against its whole row."""
    trials, pool = scores.shape
    levels = _levels(scores) + pool * np.arange(trials)[:, None]
    equal = np.bincount(levels.ravel(), minlength=scores.size).reshape(scores.shape)
    halves: NDArray[np.int64] = 2 * equal.cumsum(axis=1) - (equal if coin_ties else 0)
    return np.asarray(halves.take(levels))


def _levels(scores: NDArray[np.float64]) -> NDArray[np.int64]:
    """Integers below the row's length, ordered and tied as the scores are."""
    if scores.min() >= 0 and scores.max() < scores.shape[1]:
        whole = scores.astype(np.int64)
        if (whole == scores).all():
            return whole
    order = scores.argsort(axis=1) + scores.shape[1] * np.arange(len(scores))[:, None]
    ascending = scores.take(order)
    rises = np.zeros(scores.shape, np.int64)
    np.not_equal(ascending[:, 1:], ascending[:, :-1], out=rises[:, 1:])
    levels = np.empty_like(rises)
    levels.ravel()[order] = rises.cumsum(axis=1)
    return levels
