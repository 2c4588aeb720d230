"""Going on from earlier machines."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evomata as em
from own_methods import OnePlusMany, Scripted
from strategies import ACTIONS, SENSES, build, machines, seeds

ANT = em.Ant(steps=200)
METHODS = {
    "modular": em.ModularEP(parents=20),
    "freezing": em.FreezingEP(population=20),
    "climb": em.Climb(),
    "own": OnePlusMany(),
}


@pytest.fixture(params=METHODS)
def method(request):
    return METHODS[request.param]


@pytest.fixture(scope="module")
def good():
    return em.evolve(ANT, em.Climb(states=6), seed=1, max_evaluations=30_000).best


@given(st.data(), st.permutations("abc"), st.permutations([0, 1, 2]), seeds)
def test_a_start_of_any_fitting_size_keeps_its_behaviour(data, inputs, outputs, seed):
    start = build(data.draw(machines(inputs, outputs[:2], max_modules=3, max_states=3)))
    task = em.Task("abc", [0, 1, 2], initial_output=start.initial_output is not None)
    for method in [
        em.ModularEP(parents=3, max_states=[6, 5, 4, 4], min_states=4),
        em.ModularEP(parents=3, max_states=21, min_states=1),
        em.FreezingEP(population=4, frozen_links_cap=0.2),
        em.FreezingEP(population=4, freeze_chance=0),
        em.Climb(),
        em.Climb(states=40),
        OnePlusMany(shape={"states": [21, 3]}),
    ]:
        search = em.Search(task, method, start=start, seed=seed)
        assert [machine.distinguish(start) for machine in search.ask()] == [None] * len(
            search.ask()
        )
        for _ in range(4):
            search.tell(np.zeros(len(search.ask())))


@given(machines(SENSES, ACTIONS, max_modules=3, initial=False))
def test_the_core_scores_a_start_as_the_task_does(model):
    ant, start = em.Ant(actions=4), build(model)
    for method in em.ModularEP(parents=1), em.Climb():
        assert em.evolve(ant, method, start=start, max_evaluations=1).score == ant.score(start)


def test_a_search_goes_on_from_its_start_and_is_repeatable(method, good):
    result = em.evolve(ANT, method, start=good, seed=2, max_evaluations=500, threads=1)
    assert result.score == ANT.score(result.best) >= result.history[0].best == ANT.score(good)
    assert em.evolve(ANT, method, start=[good], seed=2, max_evaluations=500, threads=3) == result


def test_a_climb_gains_from_a_good_start(good):
    def mean_score(**start):
        runs = (em.evolve(ANT, seed=seed, max_evaluations=5_000, **start) for seed in range(30))
        return np.mean([run.score for run in runs])

    assert mean_score(start=good) > max(mean_score(), ANT.score(good)) + 0.5


@pytest.mark.parametrize("name", ["modular", "freezing", "climb"])
def test_every_machine_of_a_list_is_in_the_first_generation(name):
    starts = ANT.space().random(4, count=3)
    asked = em.Search(ANT, METHODS[name], start=starts).ask()
    assert [a.distinguish(b) for a, b in zip(asked[:3], starts, strict=True)] == [None] * 3


def test_no_start_is_lost_where_a_method_takes_only_one(good):
    starts = [*ANT.space().random(2, count=2), good]
    result = em.evolve(ANT, OnePlusMany(), start=starts, max_evaluations=3)
    assert (result.best.distinguish(good), result.evaluations) == (None, 3)


def test_a_method_may_need_its_start_in_a_study_of_a_python_task(tmp_path):
    task = em.Task("a", [0, 1], lambda machine: machine.run("a")[0])
    arms = {"a": Scripted(lambda space: space.mutate(space.starts), generations=2)}
    options = {"start": task.space().random(), "trials": 2, "out": tmp_path, "report": False}
    assert em.study(task, arms, **options).arms == em.study(task, arms, **options).arms


def test_a_machine_goes_on_from_examples_that_show_only_some_of_its_symbols(method):
    model = em.Task("abc", range(9)).space().random(6)
    examples = em.Examples.traces((word, model.run(word)) for word in ("ab", "ba"))
    assert em.evolve(examples, method, start=model).history[0].best == examples.goal
    with pytest.raises(em.InputError, match="gives the output"):
        em.evolve(em.Examples.traces([("abc", "xyz")]), method, start=model)


def test_frozen_marks_go_on_with_freezing():
    method = em.FreezingEP(generations=30, freeze_chance=1, unfreeze_chance=0)
    marked = em.evolve(ANT, method, seed=1).best
    assert "frozen_links" in marked.to_dict()["modules"][0]
    assert em.Search(ANT, em.FreezingEP(), start=marked).ask()[0] == marked
    assert (
        "frozen" not in em.Search(ANT, em.ModularEP(max_states=32), start=marked).ask()[0].to_json()
    )


@given(st.data(), st.booleans(), st.sampled_from([None, 4]))
def test_a_climb_on_examples_is_never_worse_than_its_start(data, classes, states):
    model = data.draw(machines("ab", [0, 1, 2], max_modules=1, max_states=4, initial=False))
    model.initial_output = 0 if classes else None
    start = build(model)
    words = ["ab", *data.draw(st.lists(st.text("ab", min_size=1, max_size=8), max_size=30))]
    rows = [(word, start.run(word)) for word in words] + [("aaa", [n] * 3) for n in range(3)]
    examples = (
        em.Examples((w, said[-1]) for w, said in rows) if classes else em.Examples.traces(rows)
    )
    result = em.evolve(examples, em.Climb(states=states), start=start, max_evaluations=4)
    assert result.score == examples.score(result.best) >= examples.score(start)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (em.Task("ab", ["move"]).space().random(2), r"start: .* inputs are \['a', 'b'\]"),
        (em.Task(SENSES, ["jump"]).space().random(2), "gives the output 'jump'"),
        (em.Ant(actions=4).space().random(9), "gives the output 'wait'"),
        (em.Task(SENSES, ["move"], initial_output=True).space().random(2), "has an initial output"),
        (em.TruthTable.parity(2).space().random(), "start takes a Machine"),
        ({"format": "evomata.machine"}, "start takes a Machine"),
        ([3], "start takes a Machine"),
        ("nowhere.json", "nowhere.json: cannot read"),
    ],
)
def test_a_start_that_does_not_fit_the_task_is_explained(method, start, message):
    with pytest.raises(em.InputError, match=message):
        em.evolve(ANT, method, start=start)


@pytest.mark.parametrize(
    ("method", "sizes", "message"),
    [
        (em.ModularEP(), 60, r"has 60 states.* allows 15 \+ 10 \+ 10. .* max_states"),
        (em.FreezingEP(max_states=5), [9, 9], r"has 9 \+ 9 states.* a flat form takes \d+"),
        (em.Climb(states=5), 30, "with states"),
        (OnePlusMany(), 30, "allows 10"),
        (em.ModularEP(hierarchical=True), [9, 9, 9], "start: .* not hierarchical"),
        (em.ModularEP(module_outputs=[["move"]] * 3), 9, "module_outputs rules out"),
        (em.ModularEP(parents=1), 3, "start has 2 machines"),
        (Scripted(lambda _: [ANT.space().random()]), 3, "ignores start"),
    ],
)
def test_a_start_that_does_not_fit_the_method_is_explained(method, sizes, message):
    with pytest.raises(em.InputError, match=message):
        em.evolve(ANT, method, start=ANT.space().random(sizes, count=2))


def test_a_task_may_need_an_initial_output_or_networks(good):
    with pytest.raises(em.InputError, match="needs a machine with an initial output"):
        em.Search(em.Task(SENSES, ACTIONS, initial_output=True), start=good)
    with pytest.raises(em.InputError, match="networks"):
        em.evolve(em.TruthTable.parity(2), start=good)


def test_the_start_is_part_of_a_study(good, tmp_path):
    options = {"trials": 2, "seed": 1, "max_evaluations": 100, "report": False, "out": tmp_path}
    study = em.study(ANT, METHODS, start=good, **options)
    firsts = {r.history[0].best for arm in study.arms.values() for r in arm.results.values()}
    assert firsts == {ANT.score(good)}
    assert em.Machine.from_dict(em.Study.load(tmp_path).configuration["start"][0]) == good
    assert em.study(ANT, METHODS, start=good, **options).arms == study.arms
    for other in None, ANT.space().random(3):
        with pytest.raises(em.InputError, match=r"different study \(start"):
            em.study(ANT, METHODS, start=other, **options)


def test_the_commands_go_on_from_json_and_dot(cli, write, good, tmp_path):
    good.save(tmp_path / "data/good.json")
    write("good.dot", good.to_dot())
    for name in "data/good.json", "good.dot":
        solved = cli.json("solve", "--steps", 200, "--from", name, "--evaluations", 1)
        assert solved["food"] == ANT.score(good)
    assert "with states" in cli("solve", "--from", "good.dot", "--states", 2, status=2)

    text = 'trials = 1\n[task]\nkind = "ant"\nsteps = 200\n[arms.a]\nmethod = "modular-ep"'
    write("plain.toml", text)
    write("data/started.toml", f'start = "good.json"\n{text}')
    for arguments in ["plain.toml", "--from", "good.dot"], ["data/started.toml"]:
        arm = cli.json("run", *arguments, "--no-report")["arms"]["a"]
        assert arm["mean_best"][0] == ANT.score(good)
    printed = cli("run", "modular-ant", "--trials", 1, "--no-report", "--from", "good.dot")
    assert "48 of 50" not in printed


def test_solve_never_replaces_the_machine_that_it_goes_on_from(cli, tmp_path):
    first = cli.json("solve", "--evaluations", 1, "--seed", 1)["out"]
    before = (tmp_path / first).read_text()
    second = cli.json("solve", "--from", first, "--seed", 1)["out"]
    assert "is also an input" in cli("solve", "--from", first, "--out", f"./{first}", status=2)
    assert (second, (tmp_path / first).read_text()) == ("runs/john-muir-1.json", before)
    assert json.loads((tmp_path / second).read_text()) != json.loads(before)
