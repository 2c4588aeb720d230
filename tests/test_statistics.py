import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evomata.studies import statistics
from evomata.studies.rank_test import rank_sum_p, rank_test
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


@given(arms)
def test_the_summaries_agree_with_scipy(arm):
    interval = stats.binomtest(int(arm.solved.sum()), len(arm.solved)).proportion_ci()
    assert arm.success_interval() == pytest.approx(tuple(interval))
    times, share = arm.solved_by()
    assert share == pytest.approx(stats.ecdf(censored(arm)).cdf.evaluate(times))


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=6)] * 2)
def test_the_exact_test_counts_every_division_of_tied_values(first, second):
    ranks, count = stats.rankdata(first + second), len(first)
    deviations = [
        abs(sum(chosen) - count * ranks.mean()) for chosen in itertools.combinations(ranks, count)
    ]
    share = np.mean(np.array(deviations) >= deviations[0] - 1e-9)
    assert rank_sum_p(np.array(first), np.array(second)) == pytest.approx(share)


@pytest.mark.parametrize(("count", "method"), [(4, "exact"), (50, "exact"), (90, "asymptotic")])
def test_the_rank_test_agrees_with_scipy(count, method):
    rng = np.random.default_rng(count)
    for spread in (1, 1, 5, 5):
        a, b = rng.normal(0, spread, count), rng.normal(0.3, 1, count + 3)
        theirs = stats.mannwhitneyu(a, b, method=method).pvalue
        assert rank_sum_p(a, b) == pytest.approx(theirs)
        assert rank_test(a, b).p == pytest.approx(max(theirs, stats.brunnermunzel(a, b).pvalue))


@given(arms, arms)
def test_the_effect_size_is_the_share_of_pairs_won(a, b):
    def ranks(arm):
        return [
            (s, -e if s else x)
            for s, e, x in zip(arm.solved, arm.evaluations, arm.scores, strict=True)
        ]

    wins = [(ours > theirs) + (ours == theirs) / 2 for ours in ranks(a) for theirs in ranks(b)]
    assert statistics.compare_all({"a": a, "b": b})[0].effect == pytest.approx(np.mean(wins))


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
    assert verdict(a=low, b=quick).startswith("Arm b did better than a, winning 100% of all")
    assert verdict(a=slow, b=quick).startswith("Arm b did better than a")
    assert verdict(a=high, b=low).startswith("Arm a did better than b")
    assert "no clear difference" in verdict(a=[(False, 9, 1.0)] * 5, b=[(False, 9, 1.0)] * 5)
    assert "no clear difference between the arms, and are too few" in verdict(
        a=quick[:3], b=low[:3]
    )
    assert "nothing to compare" in verdict(a=quick)
    assert verdict(a=slow, b=quick, c=quick, d=low).splitlines() == [
        "The arms from best to worst:",
        "1. b solved all 20 (median 19 evaluations); clearly better than a, d.",
        "2. c solved all 20 (median 19 evaluations); clearly better than all below it.",
        "3. a solved all 20 (median 69 evaluations); clearly better than d.",
        "4. d solved none of 20 (mean best score 0.09596).",
        "Any other difference in this order may be chance.",
    ]


def test_one_solved_trial_does_not_hide_the_scores_of_the_rest():
    low = [(True, 50, 89.0)] + [(False, 99, 40.0 + n / 9) for n in range(19)]
    assert verdict(a=low, b=[(False, 99, 86.0)] * 20).startswith("Arm b did better than a")
