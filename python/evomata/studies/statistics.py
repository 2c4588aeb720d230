"""The statistics of a study.

Those behind the verdict use `scipy.special` alone, as importing `scipy.stats` takes about as long
as the whole main study. The tests check them against `scipy.stats`.
"""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

SIGNIFICANCE = 0.05

Floats = NDArray[np.float64]


class Curve(NamedTuple):
    trials: int
    mean: Floats
    #: The sum of squared deviations from the mean.
    squares: Floats

    @classmethod
    def of(cls, rows: Iterable[Floats]) -> Self:
        """One row at a time. Deviations from the first stay small, and are 0 for equal rows."""
        rows = iter(rows)
        first = next(rows, np.zeros(0))
        trials, total, squares = 1, np.zeros_like(first), np.zeros_like(first)
        for row in rows:
            trials += 1
            total += row - first
            squares += (row - first) ** 2
        return cls(trials, (first * trials + total) / trials, squares - total**2 / trials)


def student_t(first: Curve, second: Curve) -> Floats:
    """With pooled variance. Equal means give 0; NaN marks where there is no variance to go by."""
    difference = first.mean - second.mean
    variance = (first.squares + second.squares) / max(first.trials + second.trials - 2, 1)
    error = np.sqrt(variance * (1 / first.trials + 1 / second.trials))
    undefined = np.where(np.isclose(first.mean, second.mean, rtol=1e-12, atol=0), 0.0, np.nan)
    return np.divide(difference, error, out=undefined, where=error > 0)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How each of an arm's trials ended. An unsolved trial is censored at its evaluations."""

    solved: NDArray[np.bool_]
    evaluations: NDArray[np.int64]
    scores: Floats

    def success_interval(self) -> tuple[float, float]:
        """Clopper and Pearson's exact 95% interval for the chance of solving."""
        from scipy.special import betaincinv

        solved, failed = int(self.solved.sum()), int((~self.solved).sum())
        low = betaincinv(solved, failed + 1, SIGNIFICANCE / 2) if solved else 0
        high = betaincinv(solved + 1, failed, 1 - SIGNIFICANCE / 2) if failed else 1
        return float(low), float(high)

    def risk_table(self, times: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """At each count of evaluations: the trials that solve then, and those still searching."""
        solving = np.sort(self.evaluations[self.solved])
        events = solving.searchsorted(times, "right") - solving.searchsorted(times)
        searching = len(self.solved) - np.sort(self.evaluations).searchsorted(times)
        return events.astype(float), searching.astype(float)

    def solved_by(self) -> tuple[NDArray[np.int64], Floats]:
        """Kaplan and Meier's estimate: counts of evaluations, and the share solved by each."""
        times = np.unique(self.evaluations[self.solved])
        events, searching = self.risk_table(times)
        return times, 1 - np.cumprod(1 - events / searching)

    def median_evaluations(self) -> int | None:
        """The evaluations by which half are solved, or None if that is never."""
        times, share = self.solved_by()
        reached = times[share >= 0.5 - 1e-9]
        return int(reached[0]) if len(reached) else None

    def evaluations_per_solution(self) -> float | None:
        """All evaluations, the failed trials' too, over the number of solutions."""
        return float(self.evaluations.sum() / self.solved.sum()) if self.solved.any() else None


class Comparison(NamedTuple):
    first: str
    second: str
    #: Fisher's exact test of the success rates, two-sided.
    success_p: float
    #: The log-rank test of the evaluations to a solution.
    speed_p: float
    #: Whether it was the first arm that solved sooner than that test expects.
    first_sooner: bool
    #: Mann and Whitney's test of the final scores; None if any trial of the two was solved.
    score_p: float | None
    #: Vargha and Delaney's A: the chance that a trial of the first arm beats one of the second.
    effect: float


def compare_all(arms: Mapping[str, Outcomes]) -> list[Comparison]:
    comparisons = []
    for (first, a), (second, b) in itertools.combinations(arms.items(), 2):
        speed_p, first_sooner = log_rank(a, b)
        score_p = None if a.solved.any() or b.solved.any() else _mann_whitney(a, b)
        tests = fisher_exact(a, b), speed_p, first_sooner, score_p
        comparisons.append(Comparison(first, second, *tests, effect_size(a, b)))
    return comparisons


def fisher_exact(a: Outcomes, b: Outcomes) -> float:
    from scipy.special import gammaln

    solved, trials_a, trials_b = int(a.solved.sum() + b.solved.sum()), len(a.solved), len(b.solved)
    in_a = np.arange(max(0, solved - trials_b), min(trials_a, solved) + 1)
    cells = np.array([in_a, trials_a - in_a, solved - in_a, trials_b - solved + in_a])
    logs = -gammaln(cells + 1).sum(axis=0)
    chances = np.exp(logs - logs.max())
    as_extreme = logs <= logs[a.solved.sum() - in_a[0]] + 1e-7
    return float(chances[as_extreme].sum() / chances.sum())


def log_rank(a: Outcomes, b: Outcomes) -> tuple[float, bool]:
    from scipy.special import ndtr

    times = np.union1d(a.evaluations[a.solved], b.evaluations[b.solved])
    (events_a, searching_a), (events_b, searching_b) = a.risk_table(times), b.risk_table(times)
    events, searching = events_a + events_b, searching_a + searching_b
    share = searching_a / searching
    excess = float((events_a - events * share).sum())
    spread = events * share * (1 - share) * (searching - events) / np.maximum(searching - 1, 1)
    p = 2 * ndtr(-abs(excess) / np.sqrt(spread.sum())) if spread.sum() > 0 else 1
    return float(p), excess > 0


def _mann_whitney(a: Outcomes, b: Outcomes) -> float:
    from scipy.stats import mannwhitneyu

    all_equal = np.ptp(np.concatenate([a.scores, b.scores])) == 0
    return 1.0 if all_equal else float(mannwhitneyu(a.scores, b.scores).pvalue)


def effect_size(a: Outcomes, b: Outcomes) -> float:
    """Solving beats failing; then fewer evaluations win, or among failures the higher score."""

    def wins(ours: NDArray[np.number], theirs: NDArray[np.number]) -> float:
        theirs = np.sort(theirs)
        return float((theirs.searchsorted(ours) + theirs.searchsorted(ours, "right")).sum() / 2)

    total = float(a.solved.sum() * (~b.solved).sum())
    total += wins(-a.evaluations[a.solved], -b.evaluations[b.solved])
    total += wins(a.scores[~a.solved], b.scores[~b.solved])
    return total / (len(a.solved) * len(b.solved))


def verdict(arms: Mapping[str, Outcomes], comparisons: list[Comparison]) -> str:
    """Rests on whole trials only, and allows for the number of tests by Bonferroni's method."""
    tallies = ", ".join(f"{name} {_tally(arm)}" for name, arm in arms.items())
    if not comparisons:
        return f"With one arm there is nothing to compare: {tallies}."
    if min(len(arm.solved) for arm in arms.values()) < 2:
        return f"One trial an arm is too few to compare them: {tallies}."
    tests = sum(2 if pair.score_p is None else 1 for pair in comparisons)
    findings = [text for pair in comparisons if (text := _finding(pair, arms, tests))]
    if not findings:
        return f"These trials show no clear difference between the arms: {tallies}."
    rest = "; the other pairs show no clear difference" if len(findings) < len(comparisons) else ""
    return f"Arm {'; '.join(findings)}{rest}."


def _tally(arm: Outcomes) -> str:
    if arm.solved.any():
        return f"solved {arm.solved.sum()} of {len(arm.solved)}"
    return f"solved none of {len(arm.solved)} (mean best score {arm.scores.mean():.4g})"


def _finding(pair: Comparison, arms: Mapping[str, Outcomes], tests: int) -> str | None:
    def ranked(first_wins: bool) -> tuple[str, str, Outcomes, Outcomes]:
        winner, loser = (pair.first, pair.second)[:: 1 if first_wins else -1]
        return winner, loser, arms[winner], arms[loser]

    def adjusted(p: float) -> str:
        return "adjusted p < 0.001" if p * tests < 0.001 else f"adjusted p = {p * tests:.2g}"

    if pair.success_p * tests < SIGNIFICANCE:
        winner, loser, a, b = ranked(
            arms[pair.first].solved.mean() > arms[pair.second].solved.mean()
        )
        rates = f"{a.solved.mean():.1%} against {b.solved.mean():.1%}, {adjusted(pair.success_p)}"
        larger_budget = a.evaluations.max() > 1.1 * b.evaluations.max()
        caveat = ", though with more evaluations to spend" if larger_budget else ""
        return f"{winner} solved more trials than {loser} ({rates}){caveat}"
    if pair.speed_p * tests < SIGNIFICANCE:
        winner, loser, _, _ = ranked(pair.first_sooner)
        return f"{winner} solved in fewer evaluations than {loser} ({adjusted(pair.speed_p)})"
    if pair.score_p is not None and pair.score_p * tests < SIGNIFICANCE:
        winner, loser, a, b = ranked(pair.effect > 0.5)
        means = f"mean {a.scores.mean():.4g} against {b.scores.mean():.4g}"
        return f"{winner} ended with higher scores than {loser} ({means}, {adjusted(pair.score_p)})"
    return None
