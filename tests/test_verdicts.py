"""How often verdicts are right, over simulated studies whose truth is known."""

import numpy as np
import pytest

from evomata.search.result import History
from evomata.studies import statistics
from evomata.studies.statistics import Outcomes

BUDGET = 1_000


def unsolved(scores):
    return Outcomes(np.zeros(len(scores), bool), np.full(len(scores), BUDGET), scores)


def searches(rng, trials, budget=BUDGET, pace=300):
    """Trials that gain a point about every `pace` evaluations, and are solved by the fourth."""
    gains = np.ceil(rng.exponential(pace, (trials, 4))).astype(int).cumsum(axis=1)
    histories = []
    for times in gains:
        reached = np.append(1, times[times <= budget])
        histories.append(History.from_rows((n, at, n, 1, 0) for n, at in enumerate(reached)))
    scores = (gains <= budget).sum(axis=1).astype(float)
    return Outcomes(scores == 4, np.minimum(gains[:, -1], budget), scores, histories, budget)


EQUAL_ARMS = {
    "smooth": lambda rng, n: [unsolved(rng.normal(size=n)) for _ in "ab"],
    "tied": lambda rng, n: [unsolved(rng.binomial(2, 0.3, n) * 1.0) for _ in "ab"],
    "censored": lambda rng, n: [searches(rng, n) for _ in "ab"],
    "unequal budgets": lambda rng, n: [searches(rng, n, budget) for budget in (600, 3_000)],
    "unequal spread": lambda rng, n: [unsolved(rng.normal(0, sd, n + 9)) for sd in (1, 10)],
    "four arms": lambda rng, n: [unsolved(rng.normal(size=n)) for _ in "abcd"],
}


def verdicts(make, trials, studies):
    rng = np.random.default_rng(trials)
    for _ in range(studies):
        arms = dict(zip("abcd", make(rng, trials), strict=False))
        yield statistics.verdict(arms, statistics.compare_all(arms))


@pytest.mark.parametrize("trials", [2, 3, 5, 10, 50])
@pytest.mark.parametrize("kind", EQUAL_ARMS)
def test_equal_arms_differ_at_most_one_time_in_twenty(kind, trials):
    studies = 60 if trials == 50 else 300
    said = verdicts(EQUAL_ARMS[kind], trials, studies)
    mistakes = sum("no clear difference" not in verdict for verdict in said)
    # The allowance is three standard errors of the simulation itself.
    assert mistakes / studies <= 0.05 + 3 * np.sqrt(0.05 * 0.95 / studies)
    assert trials > 3 or kind == "unequal spread" or mistakes == 0


@pytest.mark.parametrize(
    ("make", "trials"),
    [
        (lambda rng, n: [unsolved(rng.normal(mean, 1, n)) for mean in (9, 0)], 4),
        (lambda rng, n: [unsolved(rng.normal(mean, 1, n)) for mean in (1.3, 0)], 20),
        (lambda rng, n: [searches(rng, n, pace=pace) for pace in (150, 450)], 15),
        (lambda rng, n: [searches(rng, n, 600, 150), searches(rng, n, 9_000, 450)], 15),
    ],
)
def test_plain_differences_are_found(make, trials):
    said = list(verdicts(make, trials, 100))
    assert sum(verdict.startswith("Arm a did better") for verdict in said) >= 90
    assert not any(verdict.startswith("Arm b") for verdict in said)
