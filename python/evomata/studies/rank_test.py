"""Whether one sample tends to lie above another, by the rank-sum test of Wilcoxon (1945).

SciPy's exact version allows no ties, and trials are often tied.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

#: Up to this many values in all, every way to divide them is counted. It takes about 10 ms.
MAX_EXACT = 120


class RankTest(NamedTuple):
    #: Two-sided.
    p: float
    #: The chance that a value of the first sample lies above one of the second. A tie counts half.
    effect: float


def rank_test(first: NDArray[Any], second: NDArray[Any]) -> RankTest:
    """The rank-sum test takes the samples to be equally spread, and Brunner and Munzel's (2000)
    takes them to be large. The higher p of the two holds in either case."""
    wins, losses = _shares_beaten(first, second), _shares_beaten(second, first)
    p = max(rank_sum_p(first, second), _brunner_munzel_p(wins, losses))
    return RankTest(p, float(wins.mean()))


def rank_sum_p(first: NDArray[Any], second: NDArray[Any]) -> float:
    from scipy.special import ndtr

    pooled = np.append(first, second)
    ordered, total, count = np.sort(pooled), len(pooled), len(first)
    # Twice each rank, so that the mean rank of a tie is a whole number too.
    ranks = ordered.searchsorted(pooled) + ordered.searchsorted(pooled, "right") - 1
    expected = count * (total - 1)
    deviation = abs(int(ranks[:count].sum()) - expected)
    if deviation == 0:
        return 1.0
    if total <= MAX_EXACT:
        ways = _ways_to_each_sum(np.sort(ranks).tolist(), count)
        return float(ways[abs(np.arange(len(ways)) - expected) >= deviation].sum() / ways.sum())
    spread = np.sqrt(count * (total - count) * ranks.var() / (total - 1))
    continuity = np.diff(np.unique(ranks)).min() / 2
    return float(min(1, 2 * ndtr(-(deviation - continuity) / spread)))


def _ways_to_each_sum(ascending: list[int], count: int) -> NDArray[np.float64]:
    """By sum: in how many ways `count` of the numbers add up to it."""
    ways = np.zeros((count + 1, sum(ascending[-count:]) + 1))
    ways[0, 0] = 1
    for seen, number in enumerate(ascending, 1):
        # Too few chosen cannot catch up any more, and nothing yet adds up to more than `end`.
        fewest, most = max(1, count - (len(ascending) - seen)), min(seen, count)
        end = sum(ascending[seen - most : seen]) + 1
        ways[fewest : most + 1, number:end] += ways[fewest - 1 : most, : end - number]
    return np.asarray(ways[count])


def _shares_beaten(ours: NDArray[Any], theirs: NDArray[Any]) -> NDArray[np.float64]:
    theirs = np.sort(theirs)
    return (theirs.searchsorted(ours) + theirs.searchsorted(ours, "right")) / (2 * len(theirs))


def _brunner_munzel_p(wins: NDArray[np.float64], losses: NDArray[np.float64]) -> float:
    """0 where it has no spread to go by, which leaves the matter to the rank-sum test."""
    from scipy.special import stdtr

    counts = np.array([len(wins), len(losses)])
    if counts.min() < 2 or not (np.ptp(wins) or np.ptp(losses)):
        return 0.0
    variances = np.array([wins.var(ddof=1), losses.var(ddof=1)]) / counts
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    return float(2 * stdtr(freedom, -abs(wins.mean() - 0.5) / np.sqrt(variances.sum())))
