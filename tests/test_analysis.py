import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evomata as em
from reference.machines import Link, Machine, Module, State
from strategies import build, machines, words

small = machines(inputs=["a", "b"], outputs=[0, 1], max_modules=2, max_states=3, initial=False)


@given(st.data(), machines())
def test_flatten_and_minimize_keep_behaviour(data, model):
    word, machine = data.draw(words(model)), build(model)
    for flat in machine.flatten(), machine.minimize():
        assert len(flat.module_sizes) == 1
        assert (flat.run(word), flat.initial_output) == (model.run(word), model.initial_output)
        assert flat.distinguish(machine) is None


@given(machines(inputs=["a", "b"], outputs=[0, 1], max_states=7) | machines(["a"], [0, 1], 1, 30))
def test_minimal_means_minimal(model):
    minimal = build(model).minimize()
    assert minimal.n_states == model.behaviours()
    assert minimal == build(model).flatten().minimize() == minimal.minimize()


@given(small, small)
def test_distinguish_gives_a_shortest_witness(first, second):
    everything = (w for length in range(9) for w in itertools.product("ab", repeat=length))
    shortest = next((w for w in everything if first.run(w) != second.run(w)), None)
    found = build(first).distinguish(build(second))
    assert (found is None) == (build(first).minimize() == build(second).minimize())
    if found is not None:
        assert first.run(found) != second.run(found)
    assert len(found) == len(shortest) if shortest else found is None or len(found) > 8


def ring(size, inputs=("a", "b"), outputs=(0, 1), initial=None):
    """Says 1 on every `size`-th a."""
    links = [
        {"a": Link(int(n == size - 1), (n + 1) % size, 0), "b": Link(0, n, 0)} for n in range(size)
    ]
    states = [State([row[symbol] for symbol in inputs]) for row in links]
    return build(Machine(list(inputs), list(outputs), [Module(0, states)], initial))


def test_distinguish_matches_symbols_by_name():
    assert ring(3).distinguish(ring(3, "ba", (1, 2, 0))) is None
    assert ring(4_096).distinguish(ring(4_095, "ba")) == ["a"] * 4_095
    assert ring(3).distinguish(ring(3, initial=0)) == []
    with pytest.raises(em.InputError, match="inputs differ"):
        ring(3).distinguish(ring(3, "a"))


def test_a_flat_form_past_the_limit_is_refused():
    main = [State([Link(n, (n + 1) % 200, 1), Link(n, n, 0)]) for n in range(200)]
    sub = [State([Link(n, (n + 1) % 200, 1), Link(0, 0, 0)]) for n in range(200)]
    machine = build(Machine(["a", "b"], list(range(200)), [Module(0, main), Module(0, sub)]))
    with pytest.raises(em.InputError, match="flat machine is too large"):
        machine.minimize()


@given(st.data(), machines())
def test_prune_keeps_just_what_the_sequences_reach(data, model):
    sequences = data.draw(st.lists(words(model, 8), max_size=3))
    pruned, reached = build(model).prune(sequences), {model.start()[:2]}
    for word in sequences:
        assert pruned.run(word) == model.run(word)
        position = model.start()
        for symbol in word:
            reached.add(position[:2])
            position = model.step(position, symbol)[1]
    assert pruned.n_states == len(reached)
