"""Random inputs for the property tests, and the step from the reference's values to Evomata's."""

from hypothesis import strategies as st

import evomata as em
from reference.machines import Link, Machine, Module, State

SENSES = ["empty", "food"]
ACTIONS = ["left", "right", "move", "wait"]
AWKWARD = [
    'say "hi"',
    "<C-v>",
    "*/",
    "int",
    "class",
    "é",
    "a/b",
    "??/",
    "\\",
    " x ",
    "",
    "a\nb",
    "0",
]
AWKWARD += ["->", "&#47;", "{a|b}", "</svg>", "a b", "a_b", "%s", "label", "__start0", "😀", -3, 7]

seeds = st.integers(0, 2**64)
chances = st.sampled_from([0, 0.1, 0.5, 0.9, 1])


def build(machine):
    return em.Machine.from_dict(machine.document())


def alphabets(most=4):
    return st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=most, unique=True)


@st.composite
def machines(draw, inputs=None, outputs=None, max_modules=4, max_states=5, initial=True):
    inputs, outputs = inputs or draw(alphabets()), outputs or draw(alphabets())
    # Uniform tables wander further than the ones that Hypothesis favours.
    rng = draw(st.randoms(use_true_random=True))
    count, modules = draw(st.integers(1, max_modules)), []
    for _ in range(count):
        size = draw(st.integers(1, max_states))

        def link(size=size):
            return Link(
                rng.choice(outputs), rng.randrange(size), rng.randrange(count), rng.random() < 0.2
            )

        states = [State([link() for _ in inputs], rng.random() < 0.2) for _ in range(size)]
        modules.append(Module(rng.randrange(size), states))
    initial_output = draw(st.sampled_from([None, *outputs])) if initial else None
    return Machine(list(inputs), list(outputs), modules, initial_output)


def words(machine, most=30):
    return st.lists(st.sampled_from(machine.inputs), max_size=most)


@st.composite
def grids(draw, most=12):
    width, height = draw(st.integers(1, most)), draw(st.integers(1, most))
    density, rng = draw(st.sampled_from([0.05, 0.3, 0.9])), draw(st.randoms(use_true_random=True))
    grid = [[int(rng.random() < density) for _ in range(width)] for _ in range(height)]
    grid[rng.randrange(height)][rng.randrange(width)] = 1
    return grid


@st.composite
def ant_settings(draw, most_trails=1, most_side=12, most_steps=150):
    """The grids, the steps, the start and the heading's number."""
    trails = draw(st.lists(grids(most_side), min_size=1, max_size=most_trails))
    x = draw(st.integers(0, min(len(grid[0]) for grid in trails) - 1))
    y = draw(st.integers(0, min(map(len, trails)) - 1))
    return trails, draw(st.integers(1, most_steps)), (x, y), draw(st.integers(0, 3))


def build_ant(trails, steps, start, heading, **more):
    return em.Ant(
        trails, steps, start=start, heading=["east", "south", "west", "north"][heading], **more
    )


@st.composite
def modular_methods(draw, outputs):
    least = draw(st.integers(1, 3))
    sizes = draw(st.lists(st.integers(least, 7), min_size=1, max_size=4))
    own = st.lists(st.sampled_from(outputs), min_size=1, unique=True)
    counts = ["max_added", "max_deleted", "max_new_links", "max_new_outputs", "max_new_controls"]
    return em.ModularEP(
        parents=draw(st.integers(1, 12)),
        opponents=draw(st.integers(1, 5)),
        generations=draw(st.integers(0, 6)),
        max_states=sizes,
        min_states=least,
        mean_operators=draw(st.sampled_from([0, 0.7, 3, 9])),
        hierarchical=draw(st.booleans()),
        module_outputs=draw(st.none() | st.tuples(*[own] * len(sizes))),
        **{name: draw(chances) for name in ["add_chance", "delete_chance", "start_chance"]},
        **{name: draw(st.integers(1, 5)) for name in counts},
    )


@st.composite
def freezing_methods(draw):
    names = ["freeze_chance", "unfreeze_chance", "state_chance", "output_chance"]
    caps = st.sampled_from([0, 0.3, 0.75, 0.99])
    return em.FreezingEP(
        population=2 * draw(st.integers(1, 8)),
        opponents=draw(st.integers(1, 5)),
        generations=draw(st.integers(0, 10)),
        max_states=draw(st.integers(1, 8)),
        max_freeze_links=draw(st.integers(1, 6)),
        max_unfreeze_links=draw(st.integers(1, 6)),
        frozen_states_cap=draw(caps),
        frozen_links_cap=draw(caps),
        **{name: draw(chances) for name in names},
    )
