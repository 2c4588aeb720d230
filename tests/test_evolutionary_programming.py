import copy
import itertools
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import evomata as em
from reference import ants, evolution, operators
from reference.randomness import Rng
from strategies import (
    ACTIONS,
    SENSES,
    ant_settings,
    build,
    build_ant,
    freezing_methods,
    machines,
    modular_methods,
    seeds,
    words,
)

INPUTS, OUTPUTS = ["a", "b", "c"], [0, 1, 2]


def arbitrary_scores(seed, choices=(-2, 0, 1, 1.5, 3)):
    rng = random.Random(seed)
    return lambda _: rng.choice(choices)


def assert_same_offspring(task, method, seed, generations):
    search = em.Search(task, method, seed=seed)
    for models, scores in itertools.islice(generations, method.generations + 1):
        asked = [machine.to_dict() for machine in search.ask()]
        for document in asked:
            for module in document["modules"]:
                module.pop("outputs", None)
        assert asked == [build(model).to_dict() for model in models]
        search.tell(scores)


@given(modular_methods(OUTPUTS), seeds, st.booleans())
def test_every_modular_offspring_is_the_references(method, seed, initial):
    expected = evolution.modular_ep(INPUTS, OUTPUTS, arbitrary_scores(seed), method, seed, initial)
    assert_same_offspring(em.Task(INPUTS, OUTPUTS, initial_output=initial), method, seed, expected)


@pytest.mark.parametrize("sizes", [[150], [23, 3, 70], [4] * 16])
def test_large_and_many_modules_vary_as_the_references(sizes):
    method = em.ModularEP(
        parents=20, generations=4, max_states=sizes, max_deleted=9, max_new_links=64
    )
    expected = evolution.modular_ep(INPUTS, OUTPUTS, arbitrary_scores(1), method, 1)
    assert_same_offspring(em.Task(INPUTS, OUTPUTS), method, 1, expected)


def test_each_operator_alone_is_the_references():
    method, applied = em.ModularEP(parents=300, generations=1, mean_operators=1), []
    expected = evolution.modular_ep(
        INPUTS, OUTPUTS, arbitrary_scores(1), method, 1, applied=applied
    )
    assert_same_offspring(em.Task(INPUTS, OUTPUTS), method, 1, expected)
    assert {names[0] for names in applied if len(names) == 1} == set(operators.OPERATORS)


@given(freezing_methods(), seeds, st.booleans(), st.sampled_from([None, 0, -1, 2, 10]))
def test_every_freezing_offspring_is_the_references_for_any_goal(method, seed, initial, goal):
    expected = evolution.freezing_ep(
        INPUTS, OUTPUTS, arbitrary_scores(seed), method, seed, goal, initial
    )
    task = em.Task(INPUTS, OUTPUTS, goal=goal, initial_output=initial)
    assert_same_offspring(task, method, seed, expected)


@given(
    modular_methods(ACTIONS) | freezing_methods(),
    ant_settings(2),
    st.sampled_from([0, 0.01]),
    seeds,
)
def test_a_whole_run_on_the_ant_is_the_references(method, settings, bonus, seed):
    ant = build_ant(*settings, actions=4, time_bonus=bonus)
    given = SENSES, ACTIONS, lambda model: ants.score(model, *settings, bonus), method, seed
    if isinstance(method, em.ModularEP):
        generations = evolution.modular_ep(*given)
    else:
        generations = evolution.freezing_ep(*given, ant.goal + bonus)
    everyone, curve = [], []
    for models, scores in itertools.islice(generations, method.generations + 1):
        everyone += zip(scores, models, strict=True)
        curve.append(max(score for score, _ in everyone))
        if curve[-1] >= ant.goal:
            break
    result = em.evolve(ant, method, seed=seed)
    assert result.history.by_generation(range(len(curve))).tolist() == curve
    assert (result.evaluations, result.solved) == (len(everyone), curve[-1] >= ant.goal)
    best = build(max(everyone, key=lambda pair: pair[0])[1])
    assert (result.best.module_sizes, result.best.distinguish(best)) == (best.module_sizes, None)


@given(st.data(), st.integers(1, 20), st.integers(1, 4), seeds, st.booleans())
def test_selection_is_the_references_for_any_scores(data, parents, opponents, seed, coin_ties):
    values = st.sampled_from(
        [st.sampled_from([0.0, -0.0, 1]), st.integers(-99, 99), st.floats(-1e300, 1e300)]
    )
    scores = arbitrary_scores(seed, data.draw(st.lists(data.draw(values), min_size=1)))
    both = {"opponents": opponents, "generations": 3}
    if coin_ties:
        method = em.FreezingEP(population=2 * parents, **both)
        expected = evolution.freezing_ep(INPUTS, OUTPUTS, scores, method, seed, None)
    else:
        method = em.ModularEP(parents=parents, **both)
        expected = evolution.modular_ep(INPUTS, OUTPUTS, scores, method, seed)
    assert_same_offspring(em.Task(INPUTS, OUTPUTS), method, seed, expected)


@pytest.mark.parametrize("coin_ties", [False, True])
def test_selection_by_rank_is_the_literal_tournament_in_distribution(coin_ties):
    """On the reference, whose every selection is the product's."""
    scores, rounds, rng = np.array([0, 1, 1, 1, 2, 5, 5, 9.0]), 10_000, np.random.default_rng(0)
    opponents = scores[rng.integers(0, 8, (rounds, 3, 8))]
    ties = (scores == opponents) & (rng.random(opponents.shape) < (0.5 if coin_ties else 1))
    standing = ((scores > opponents) | ties).sum(axis=1) + rng.random((rounds, 8))
    literal = standing > np.median(standing, axis=1, keepdims=True)
    draws = rng.integers(0, 2**32, (rounds, 4, 8), np.uint32)
    kept = [evolution.tournament(scores.tolist(), own, coin_ties) for own in draws.tolist()]
    ours = np.bincount(np.ravel(kept), minlength=8) / rounds
    assert ours == pytest.approx(literal.mean(axis=0), abs=0.025)


def families(method):
    """The modules of the first parents and of their offspring."""
    search = em.Search(em.Task(["a", "b"], OUTPUTS), replace(method, parents=5_000), seed=1)
    parents = search.ask()
    search.tell(np.zeros(len(parents)))
    return [
        [m.to_dict()["modules"] for m in pair] for pair in zip(parents, search.ask(), strict=True)
    ]


def assert_distributed(values, expected):
    counts = Counter(values)
    assert counts.keys() <= expected.keys()
    total, weight = counts.total(), sum(expected.values())
    frequencies = [total * share / weight for share in expected.values()]
    assert stats.chisquare([counts[value] for value in expected], frequencies).pvalue > 1e-4


def differences(before, after, column):
    cells = [
        [[*link, 0][column] for row in m["states"] for link in row.values()]
        for m in (before, after)
    ]
    return sum(ours != theirs for ours, theirs in zip(*cells, strict=True))


def test_random_machines_are_uniform_and_one_uniform_module_is_varied():
    pairs = families(em.ModularEP())
    parents = [parent for parent, _ in pairs]
    assert_distributed([len(m[0]["states"]) for m in parents], dict.fromkeys(range(3, 16), 1))
    assert_distributed([len(m[2]["states"]) for m in parents], dict.fromkeys(range(3, 11), 1))
    five = [m[0] for m in parents if len(m[0]["states"]) == 5]
    assert_distributed([module["start"] for module in five], dict.fromkeys(range(5), 1))
    links = [(*link, 0)[:3] for module in five for row in module["states"] for link in row.values()]
    assert_distributed(links, dict.fromkeys(itertools.product(OUTPUTS, range(5), range(3)), 1))
    changed = [tuple(n for n in range(3) if parent[n] != child[n]) for parent, child in pairs]
    assert_distributed([modules for modules in changed if modules], {(0,): 1, (1,): 1, (2,): 1})


@pytest.mark.parametrize(("modules", "column"), [(1, 0), (1, 1), (2, 2)])
def test_link_operators_come_a_poisson_number_of_times_and_change_one_to_four(modules, column):
    method = em.ModularEP(max_states=[40] * modules, min_states=40, mean_operators=0.6)
    counts = [differences(parent[0], child[0], column) for parent, child in families(method)]
    rate = 0.6 / (5 if modules == 1 else 6)
    # Past four changes, or with two operators, a link may change twice; that is too rare to show.
    once = stats.poisson.pmf(1, rate) / 4
    twice = stats.poisson.pmf(2, rate) / 16
    expected = {n: (once + (n - 1) * twice) / modules for n in range(1, 5)}
    expected[0] = 1 - (1 - stats.poisson.pmf(0, rate)) / modules
    expected[5] = 1 - sum(expected.values())
    assert_distributed([min(count, 5) for count in counts], expected)


@pytest.mark.parametrize(("off", "sign"), [("delete_chance", 1), ("add_chance", -1)])
def test_states_come_and_go_by_one_or_two_half_the_time(off, sign):
    pairs = families(em.ModularEP(max_states=20, **{off: 0}))
    sizes = [(len(parent[0]["states"]), len(child[0]["states"])) for parent, child in pairs]
    changes = [min(sign * (after - before), 3) for before, after in sizes if 6 <= before <= 17]
    none, one, two = stats.poisson.pmf([0, 1, 2], 3 / 5 / 2)
    expected = {0: none, 1: one / 2, 2: one / 2 + two / 4}
    assert_distributed(changes, expected | {3: 1 - sum(expected.values())})


def test_the_start_is_redrawn_half_the_time():
    pairs = families(em.ModularEP(max_states=4, min_states=4))
    moved = (1 - stats.poisson.pmf(0, 3 / 5 / 2)) * 3 / 4
    assert_distributed(
        [a[0]["start"] != b[0]["start"] for a, b in pairs], {True: moved, False: 1 - moved}
    )


def test_the_hierarchy_and_the_modules_own_outputs_hold():
    own = [["move"], ["left", "right"], ["left"]]
    method = em.ModularEP(hierarchical=True, module_outputs=own, generations=30)
    modules = em.evolve(em.Ant(), method, seed=1).best.to_dict()["modules"]
    for number, module in enumerate(modules):
        assert module["outputs"] == own[number]
        for output, _, control, *_ in (
            [*k, number] for row in module["states"] for k in row.values()
        ):
            assert output in own[number]
            assert control == 0 or control >= number


@given(freezing_methods(), seeds)
def test_no_mutation_alters_a_frozen_part_and_the_caps_hold_after_every_operator(method, seed):
    """On the reference, whose every offspring is the core's."""
    rng, (room,) = Rng(seed % 2**64), operators.rooms(INPUTS, OUTPUTS, [method.max_states], 1)
    machine = operators.random_machine(INPUTS, OUTPUTS, [room], False, rng)
    (module,) = machine.modules

    def frozen_parts():
        states = {id(state) for state in module.states if state.frozen}
        links = {
            (id(state), id(link), link.output, id(module.states[link.next]))
            for state in module.states
            for link in state.links
            if link.frozen
        }
        return states, links

    seen = [frozen_parts()]

    def watch(operator):
        seen.append(frozen_parts())
        assert operator == "marks" or seen[-1] == seen[-2]
        assert len(seen[-1][0]) <= method.frozen_states_cap * len(module.states)
        assert len(seen[-1][1]) <= method.frozen_links_cap * len(module.links)

    for _ in range(30):
        operators.vary_freezing(machine, room, method, 0.3, rng, watch)


@given(st.data(), machines())
def test_marks_never_change_behaviour(data, model):
    thawed = copy.deepcopy(model)
    for module in thawed.modules:
        for part in module.states + module.links:
            part.frozen = False
    word = data.draw(words(model))
    assert build(model).run(word) == build(thawed).run(word)
    assert build(model).distinguish(build(thawed)) is None


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        (em.ModularEP, {"parents": 0}, "parents = 0"),
        (em.ModularEP, {"parnets": 5}, "did you mean 'parents'"),
        (em.ModularEP, {"parents": 2**20, "opponents": 100}, "limit"),
        (em.ModularEP, {"parents": 2**20, "max_states": 4_096}, "limit"),
        (em.ModularEP, {"max_states": [15, 2]}, "below min_states"),
        (em.ModularEP, {"max_states": [8_000, 8_000]}, "add up to"),
        (em.ModularEP, {"max_states": []}, "max_states"),
        (em.ModularEP, {"mean_operators": float("inf")}, "mean_operators"),
        (em.ModularEP, {"add_chance": 1.5}, "add_chance"),
        (em.ModularEP, {"module_outputs": [["move"]]}, "each of the 3 modules"),
        (em.ModularEP, {"module_outputs": [["move"], [], ["move"]]}, "at least one"),
        (em.ModularEP, {"module_outputs": [["move"], ["wait"], ["move"]]}, "unknown output 'wait'"),
        (em.FreezingEP, {"population": 301}, "multiple of 2"),
        (em.FreezingEP, {"frozen_links_cap": 1}, "frozen_links_cap"),
    ],
)
def test_an_impossible_setting_is_named(method, settings, message):
    with pytest.raises(em.InputError, match=message):
        em.evolve(em.Ant(), method(**settings))
