"""Random scores: what is reported is true, and a function with a seed is repeatable."""

import pickle
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import evomata as em
from own_methods import OnePlusMany

METHODS = [
    em.Climb(states=3),
    em.ModularEP(parents=20),
    em.FreezingEP(population=20),
    OnePlusMany(),
]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)


def ones(machine):
    return sum(machine.run([0, 1, 1, 0, 0, 0, 1, 1])) / 8


def blurred(function=ones, **options):
    """A task whose true score is `function`, under noise that differs for every call."""
    rng = random.Random(0)
    return em.Task([0, 1], [0, 1], lambda m: function(m) + rng.gauss(0, 1), noisy=True, **options)


def echo(machine, seed, lag=1):
    word = random.Random(seed).choices([0, 1], k=6)
    return float(machine.run(word)[-1] == word[-1 - lag])


ECHO = em.Task([0, 1], [0, 1], echo)


@each_method
@pytest.mark.parametrize("truth", [lambda _: 0, ones], ids=["pure noise", "signal"])
def test_the_score_is_unbiased_and_its_error_is_the_right_size(method, truth):
    task = blurred(truth)
    results = [em.evolve(task, method, seed=seed, max_evaluations=400) for seed in range(60)]
    errors = [(it.score - truth(it.best)) / it.standard_error for it in results]
    assert abs(np.mean(errors)) < 0.4
    assert 0.7 < np.std(errors) < 1.3


@each_method
def test_a_goal_is_reached_only_if_it_can_be(method):
    for seed in range(5):
        options = {"seed": seed, "max_evaluations": 5_000}
        assert not em.evolve(blurred(goal=1.05), method, **options).solved
        easy = em.evolve(blurred(goal=0.4), method, **options)
        assert easy.solved
        assert min(easy.score, ones(easy.best)) >= 0.4


def test_equal_arms_have_no_winner_and_the_champion_no_luck():
    arms = {"climb": em.Climb(), "ep": em.ModularEP(parents=50)}
    task, winners, champions = blurred(lambda _: 0), 0, []
    for seed in range(20):
        study = em.study(task, arms, trials=8, seed=seed, max_evaluations=300)
        winners += "no clear difference" not in study.verdict
        champions += [arm.champion for arm in study.arms.values()]
    assert winners <= 3
    assert abs(np.mean([it.score / it.standard_error for it in champions])) < 0.5


@each_method
def test_rivals_share_a_seed_and_a_fresh_sample_has_its_own(method):
    calls = []
    task = em.Task([0, 1], [0, 1], lambda m, seed: calls.append(seed) or echo(m, seed))
    result = em.evolve(task, method, seed=1, max_evaluations=2_000)
    seeds, counts = np.unique(calls, return_counts=True)
    assert len(calls) == result.simulated + result.fresh_samples
    assert np.count_nonzero(np.diff(calls)) == len(seeds) - 1
    assert result.fresh_samples <= (counts == 1).sum() < result.fresh_samples + 50
    assert 0 <= seeds[0] < seeds[-1] < 2**31


def test_a_seed_with_a_default_is_left_alone():
    task = em.Task([0, 1], [0, 1], lambda machine, seed=7: seed)
    result = em.evolve(task, seed=1, max_evaluations=50)
    assert (task.noisy, result.score, result.standard_error, result.fresh_samples) == (0, 7, 0, 0)


def test_a_vectorized_function_gets_a_seed_too():
    task = em.Task(
        [0, 1], [0, 1], lambda all_, seed: [echo(it, seed) for it in all_], vectorized=True, goal=1
    )
    best = em.evolve(task, em.Climb(states=2), seed=1).best
    assert all(echo(best, seed) for seed in range(200))


def test_ask_and_tell_gives_what_evolve_does_though_it_is_pickled():
    search = em.Search(ECHO, em.ModularEP(parents=20), seed=1, max_evaluations=300)
    while not search.done:
        machines = search.ask()
        search = pickle.loads(pickle.dumps(search))
        search.tell([echo(machine, search.sample_seed) for machine in machines])
    assert search.result == em.evolve(ECHO, em.ModularEP(parents=20), seed=1, max_evaluations=300)


def test_a_seeded_study_repeats_resumes_and_knows_its_function(tmp_path):
    arms = {method.name: method for method in METHODS}
    options = {"trials": 2, "seed": 1, "max_evaluations": 1_000, "report": False}
    expected, calls = em.study(ECHO, arms, **options).arms, iter(range(1, 10**9))
    with ThreadPoolExecutor(2) as pool:
        assert em.study(ECHO, arms, **options, executor=pool).arms == expected

    def interrupted(machine, seed):
        if next(calls) == 9_000:
            raise KeyboardInterrupt
        return echo(machine, seed)

    with pytest.warns(RuntimeWarning, match="interrupted"):
        em.study(em.Task([0, 1], [0, 1], interrupted), arms, **options, out=tmp_path)
    assert em.study(ECHO, arms, **options, out=tmp_path).arms == expected
    assert em.Study.load(tmp_path).arms == expected
    changed = em.Task([0, 1], [0, 1], lambda machine, seed: echo(machine, seed, lag=2))
    with pytest.raises(em.InputError, match="different study"):
        em.study(changed, arms, **options, out=tmp_path)


def test_a_function_without_a_seed_is_known_by_its_means(tmp_path):
    options = {"trials": 2, "seed": 1, "max_evaluations": 2_000, "report": False, "out": tmp_path}
    task = blurred()
    for _ in range(10):
        em.study(task, {"a": em.Climb()}, **options)
    with pytest.raises(em.InputError, match="different study"):
        em.study(blurred(lambda machine: 1 - ones(machine)), {"a": em.Climb()}, **options)


@pytest.mark.parametrize("noisy", [False, True])
def test_max_seconds_ends_a_generation_of_a_slow_function(noisy):
    calls = []
    task = em.Task([0], [0], lambda _: calls.append(time.sleep(0.02)) or 0, noisy=noisy)
    result = em.evolve(task, em.ModularEP(parents=300), seed=1, max_seconds=0.2)
    assert (result.stopped, len(calls) < 100) == ("seconds", True)
