import _thread

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evomata as em
from reference import ants
from strategies import ACTIONS, SENSES, ant_settings, build, build_ant, machines, seeds


def brute_force(grid, steps, start, heading, actions, eat_on_sight, max_states):
    """The fewest states that clear the trail, and the fewest steps with them."""
    for states in range(1, max_states + 1):
        everyone = ants.every_machine(states, actions, eat_on_sight)
        walks = (ants.walk(machine, grid, steps, start, heading) for machine in everyone)
        if times := [walk.last_meal for walk in walks if walk.food == sum(map(sum, grid))]:
            return states, min(times)
    return None, None


@settings(max_examples=120)
@given(
    ant_settings(most_side=5, most_steps=30),
    st.sampled_from([(ACTIONS[:3], False, 2), (ACTIONS, True, 2), (ACTIONS[1:3], True, 3)]),
)
def test_the_exact_search_agrees_with_brute_force(trail, rules):
    (actions, eat_on_sight, max_states), ((grid,), *rest) = rules, trail
    ant, options = (
        build_ant(*trail, actions=actions),
        {"max_states": max_states, "eat_on_sight": eat_on_sight},
    )
    states, steps = brute_force(grid, *rest, *rules)
    any_speed, fastest = em.smallest(ant, **options), em.smallest(ant, fastest=True, **options)
    assert (fastest.states, fastest.steps, any_speed.states) == (states, steps, states)
    assert fastest.ruled_out == (states - 1 if states else max_states)
    for proof in any_speed, fastest:
        assert proof.complete
        assert not states or (proof.best.n_states, ant.score(proof.best)) == (states, ant.goal)


@given(
    machines(SENSES, ACTIONS[:3], max_modules=1, max_states=3),
    ant_settings(most_side=20, most_steps=120),
)
def test_the_bound_never_rules_out_a_machine_that_exists(model, trail):
    """The trail is cut down to what the machine ate, and the steps to what it took."""
    walk = build_ant(*trail).walk(build(model))
    if walk.last_meal:
        eaten = walk.trail.food & False
        eaten[tuple(walk.path[list(walk.meals), ::-1].T)] = True
        ant = build_ant([eaten], walk.last_meal, *trail[2:])
        if ant.score(build(model)) == ant.goal:
            assert em.smallest(ant, max_states=3).states <= build(model).n_states


def test_five_states_clear_santa_fe_in_333_steps_on_any_threads():
    ant = em.Ant("santa-fe", 340)
    proofs = [em.smallest(ant, eat_on_sight=True, fastest=True, threads=n) for n in (2, 7)]
    assert (proofs[0].states, proofs[0].steps, proofs[0].best) == (5, 333, proofs[1].best)
    for assumption in "(0, 0) facing east", "left, right, move", "always moving", "340 steps":
        assert assumption in str(proofs[0])


def test_a_stopped_search_claims_only_what_it_proved():
    ant = em.Ant(steps=200)
    timed = em.smallest(ant, max_seconds=0.2)
    with pytest.warns(RuntimeWarning, match="interrupted"):
        pressed = em.smallest(ant, progress=lambda _: _thread.interrupt_main())
    for proof in timed, pressed:
        assert (proof.states, proof.complete) == (None, False)
        assert proof.ruled_out < 6
        assert f"open whether {proof.ruled_out + 1} state" in str(proof)


@settings(max_examples=20)
@given(seeds)
def test_climb_returns_a_pruned_minimal_machine(seed):
    ant = em.Ant("santa-fe")
    result = em.evolve(ant, seed=seed)
    assert (result.solved, ant.walk(result.best).food) == (True, 89)
    assert (
        result.best.n_states == result.best.minimize().n_states == ant.prune(result.best).n_states
    )


def test_the_hint_to_eat_on_sight_rules_nothing_out():
    def states(ant, eat_on_sight):
        return em.smallest(ant, max_states=2, eat_on_sight=eat_on_sight).states

    rng = np.random.default_rng(0)
    trails = (em.Ant(rng.random((5, 5)) < 0.4, 100) for _ in range(500))
    ant = next(ant for ant in trails if states(ant, False) and not states(ant, True))
    assert em.evolve(ant, em.Climb(states=2), seed=0, max_evaluations=100_000).solved
