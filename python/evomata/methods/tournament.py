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
    highest_winning_draws = _highest_winning_draws(scores, coin_ties)
    contests = (draws[:, :-1] <= highest_winning_draws[:, None]).view(np.uint8)
    wins = np.add.reduce(contests, axis=1, dtype=np.min_scalar_type(draws.shape[1]))
    # The slot makes every key unique, so the result cannot depend on how NumPy partitions.
    keys = wins.astype(np.int64)
    keys <<= 32
    keys |= draws[:, -1]
    keys <<= pool.bit_length()
    keys |= np.arange(pool)
    return np.asarray(keys >= np.partition(keys, pool // 2)[:, pool // 2, None])


def _highest_winning_draws(scores: NDArray[np.float64], coin_ties: bool) -> NDArray[np.uint32]:
    trials, pool = scores.shape
    levels, count = _levels(scores)
    levels += count * np.arange(trials)[:, None]
    equal = np.bincount(levels.ravel(), minlength=trials * count).reshape(trials, count)
    # Twice the contests that each level would expect to win against the whole pool.
    halves = 2 * equal.cumsum(axis=1) - (equal if coin_ties else 0)
    return np.asarray((((halves << 31) - 1) // pool).astype(np.uint32).take(levels))


def _levels(scores: NDArray[np.float64]) -> tuple[NDArray[np.int64], int]:
    """Small integers, ordered and tied within each row as the scores are; and their bound."""
    highest = scores.max()
    if scores[0, 0].is_integer() and scores.min() >= 0 and highest < scores.shape[1]:
        whole = scores.astype(np.int64)
        if (whole == scores).all():
            return whole, int(highest) + 1
    order = scores.argsort(axis=1)
    order += scores.shape[1] * np.arange(len(scores))[:, None]
    ascending = scores.take(order)
    rises = np.zeros(scores.shape, np.int64)
    np.not_equal(ascending[:, 1:], ascending[:, :-1], out=rises[:, 1:])
    levels = np.empty_like(rises)
    levels.ravel()[order] = rises.cumsum(axis=1, out=rises)
    return levels, int(rises[:, -1].max()) + 1
