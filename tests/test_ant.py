import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evomata as em
from reference import ants
from reference.machines import Link, Machine, Module, State
from strategies import ACTIONS, SENSES, ant_settings, build, build_ant, machines, seeds


def from_notation(table):
    actions = {"L": "left", "R": "right", "M": "move", "-": "wait"}
    rows = (row.split(",") for row in table.split())
    states = [
        State([Link(actions[cell[0]], int(cell[1:] or 0), 0) for cell in row]) for row in rows
    ]
    return build(Machine(SENSES, ACTIONS, [Module(0, states)]))


def test_the_published_machines_walk_as_published(cases):
    for case in cases["ant"]["cases"]:
        walk = em.Ant(case["trail"], case["steps"]).walk(from_notation(case["table"]))
        assert (walk.food, walk.last_meal) == (case["food"], case["last_meal"]), case


def test_the_standard_trails():
    trails = [em.Trail.load(name) for name in ("john-muir", "santa-fe", "los-altos")]
    assert [(t.size, t.total_food) for t in trails] == [((32, 32), 89)] * 2 + [((100, 100), 157)]


@given(st.data(), ant_settings(), st.permutations(SENSES), st.permutations(ACTIONS))
def test_a_whole_walk_agrees_with_the_reference(data, settings, inputs, outputs):
    model, ant = data.draw(machines(inputs, outputs)), build_ant(*settings)
    walk = ant.walk(build(model))
    expected = ants.walk(model, settings[0][0], *settings[1:])
    assert (walk.food, walk.last_meal, list(map(tuple, walk.path.tolist()))) == expected


@given(machines(SENSES, ACTIONS), ant_settings(most_trails=3))
def test_simplifying_keeps_every_walk(model, settings):
    machine, ant = build(model), build_ant(*settings)
    for simpler in ant.prune(machine), ant.simplify(machine):
        assert simpler.n_states <= machine.n_states
        assert [w.path.tolist() for w in ant.walks(simpler)] == [
            w.path.tolist() for w in ant.walks(machine)
        ]


def told_run(ant, method, seed):
    """The same search with every candidate walked plainly, in place of the tuned simulator."""
    search = em.Search(ant, method, seed=seed)
    while not search.done:
        search.tell([ant.score(machine) for machine in search.ask()])
    return search.result


@given(
    ant_settings(most_trails=2, most_side=40, most_steps=2_000),
    st.sampled_from([20, (5, 4, 4), (37, 3, 70), (3,) * 16]),
    seeds,
)
def test_the_tuned_simulator_agrees_with_the_plain_one(settings, sizes, seed):
    ant = build_ant(*settings, actions=4, time_bonus=0.5)
    method = em.ModularEP(parents=30, generations=4, max_states=sizes)
    tuned, plain = em.evolve(ant, method, seed=seed), told_run(ant, method, seed)
    assert (tuned.best, tuned.history) == (plain.best, plain.history)


@pytest.mark.parametrize(("side", "states"), [(1_024, 8), (33, 8_192)])
def test_the_tuned_simulator_at_the_stated_sizes(side, states):
    ant = em.Ant(
        np.random.default_rng(1).random((side, side)) < 0.3, 900, start=(side - 1, side - 1)
    )
    method = em.ModularEP(parents=10, generations=3, max_states=states, min_states=states)
    assert em.evolve(ant, method, seed=1).history == told_run(ant, method, 1).history


def test_food_under_the_start_is_eaten_at_step_0():
    walk = em.Ant([[1, 0, 0, 1]], 2).walk(from_notation("L0,L0"))
    assert (walk.meals, walk.last_meal) == ((0,), 0)


def test_an_ant_pickles_without_its_file(write):
    path = write("trail.txt", "S#.#\n")
    ant = em.Ant(path, 9)
    assert ant.score(from_notation("M0,M0")) == 2
    path.unlink()
    assert pickle.loads(pickle.dumps(ant)).score(from_notation("M0,M0")) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"trail": "jon-muir"}, "did you mean 'john-muir'"),
        ({"trail": [[0, 0]]}, "no food"),
        ({"trail": [[1, 0], [1]]}, "rows of 0 and 1"),
        ({"trail": []}, "rows of 0 and 1"),
        ({"trail": np.ones((1, 2_049))}, "1 to 2048"),
        ({"steps": 0}, "steps = 0"),
        ({"steps": 10**30}, "steps"),
        ({"steps": True}, "steps"),
        ({"start": (32, 0)}, "outside the 32 x 32"),
        ({"heading": "eats"}, "did you mean 'east'"),
        ({"actions": ["move", "lfet"]}, "did you mean 'left'"),
        ({"actions": ["left"]}, "'move' among them"),
        ({"time_bonus": float("nan")}, "finite"),
        ({"stpes": 5}, "did you mean 'steps'"),
    ],
)
def test_an_impossible_setting_is_named(settings, message):
    with pytest.raises(em.InputError, match=message):
        em.Ant(**settings)


def test_a_machine_that_is_no_ant_is_refused():
    for inputs, outputs in (["a", "b"], ["move"]), (SENSES, ["jump"]):
        machine = Machine(inputs, outputs, [Module(0, [State([Link(outputs[0], 0, 0)] * 2)])])
        with pytest.raises(em.InputError, match=r"inputs are|unknown action"):
            em.Ant().walk(build(machine))
