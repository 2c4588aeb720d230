import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evomata.studies import statistics
from evomata.studies.statistics import Curve, Outcomes


def outcomes(trials):
    """From (solved, evaluations, score)."""
    return Outcomes(*(np.array(column) for column in zip(*trials, strict=True)))


def censored(arm):
    return stats.CensoredData.right_censored(arm.evaluations, ~arm.solved)


def verdict(**arms):
    arms = {name: outcomes(trials) for name, trials in arms.items()}
    return statistics.verdict(arms, statistics.compare_all(arms))


trials = st.tuples(st.booleans(), st.integers(1, 12), st.sampled_from([0.0, 1.0, 2.0]))
arms = st.lists(trials, min_size=1, max_size=40).map(outcomes)


@given(arms, arms)
def test_the_tests_agree_with_scipy(a, b):
    table = [[arm.solved.sum(), (~arm.solved).sum()] for arm in (a, b)]
    assert statistics.fisher_exact(a, b) == pytest.approx(stats.fisher_exact(table).pvalue)
    interval = stats.binomtest(int(a.solved.sum()), len(a.solved)).proportion_ci()
    assert a.success_interval() == pytest.approx(tuple(interval))
    times, share = a.solved_by()
    assert share == pytest.approx(stats.ecdf(censored(a)).cdf.evaluate(times))
    with warnings.catch_warnings(action="ignore"):
        theirs = stats.logrank(censored(a), censored(b))
    p, first_sooner = statistics.log_rank(a, b)
    assert p == pytest.approx(theirs.pvalue if np.isfinite(theirs.statistic) else 1)
    assert p > 0.999 or first_sooner == (theirs.statistic > 0)


@given(arms, arms)
def test_the_effect_size_is_the_share_of_pairs_won(a, b):
    def ranks(arm):
        return [
            (s, -e if s else x)
            for s, e, x in zip(arm.solved, arm.evaluations, arm.scores, strict=True)
        ]

    wins = [(ours > theirs) + (ours == theirs) / 2 for ours in ranks(a) for theirs in ranks(b)]
    assert statistics.effect_size(a, b) == pytest.approx(np.mean(wins))


def test_students_t_agrees_with_scipy_and_is_sensible_without_variance():
    a, b = np.random.default_rng(0).normal(1e6, 1, (2, 9, 5))
    assert statistics.student_t(Curve.of(a), Curve.of(b[:4])) == pytest.approx(
        stats.ttest_ind(a, b[:4]).statistic
    )
    same, other = np.full((3, 2), 0.1), np.array([[0.1, 0.2]])
    np.testing.assert_equal(statistics.student_t(Curve.of(same), Curve.of(other)), [0, np.nan])


def test_failed_trials_are_censored_and_not_dropped():
    assert outcomes([(True, 10, 1)] + [(False, 99, 0)] * 2).median_evaluations() is None
    arm = outcomes([(True, 10, 1), (True, 20, 1), (True, 30, 1), (False, 99, 0), (False, 99, 0)])
    assert (arm.median_evaluations(), arm.evaluations_per_solution()) == (30, 86)


def test_the_verdict_in_each_kind_of_case():
    quick, slow = ([(True, first + n, 1.0) for n in range(20)] for first in (10, 60))
    low, high = ([(False, 99, first + n / 99) for n in range(20)] for first in (0, 1))
    assert verdict(a=low, b=quick).startswith(
        "Arm b solved more trials than a (100.0% against 0.0%"
    )
    assert verdict(a=[(False, 5, 0.0)] * 20, b=quick).endswith("with more evaluations to spend.")
    assert verdict(a=slow, b=quick).startswith("Arm b solved in fewer evaluations than a")
    assert verdict(a=high, b=low).startswith("Arm a ended with higher scores than b")
    assert verdict(a=quick, b=quick, c=slow).endswith("the other pairs show no clear difference.")
    assert "no clear difference" in verdict(a=[(False, 9, 1.0)] * 5, b=[(False, 9, 1.0)] * 5)
    assert "too few" in verdict(a=quick[:1], b=low[:1])
    assert "nothing to compare" in verdict(a=quick)
