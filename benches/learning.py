"""Learning random automata from examples, beside AALpy's state merging."""

import multiprocessing
import os
import statistics

import evomata as em
import targets
from harness import duration, heading, row, timed

SECONDS = 60
#: States, targets, and how the examples are drawn.
PROBLEMS = [
    (10, 20, {}),
    (20, 20, {}),
    (30, 10, {}),
    (50, 4, {}),
    (10, 20, {"train": 5_000, "noise": 0}),
    (100, 5, {"train": 40_000, "noise": 0}),
]


def evomata(train, test):
    machine = em.learn(em.Examples(train), seed=1, max_seconds=SECONDS).best
    return machine.n_states, em.Examples(test).accuracy(machine)


def aalpy(train, test, algorithm):
    from aalpy.learning_algs import run_EDSM, run_RPNI

    learn = {"RPNI": run_RPNI, "EDSM": run_EDSM}[algorithm]
    rows = [(word, bool(label)) for word, label in train]
    dfa = learn(rows, "dfa", input_completeness="self_loop", print_info=False)

    def accepts(word):
        state = dfa.initial_state
        for symbol in word:
            state = state.transitions[symbol]
        return bool(state.is_accepting)

    return dfa.size, statistics.mean(accepts(word) == label for word, label in test)


def within_the_time(*arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(aalpy, arguments).get(SECONDS)
        except multiprocessing.TimeoutError:
            return None


def report(problem, name, runs):
    if not (done := [(*found, seconds) for found, seconds in runs if found]):
        return row(problem, name, f"0 of {len(runs)}", "", "", f"over {SECONDS} s")
    states, accuracy, seconds = map(statistics.median, zip(*done, strict=True))
    solved = f"{sum(accuracy >= 0.99 for _, accuracy, _ in done)} of {len(runs)}"
    return row(problem, name, solved, f"{states:g}", f"{accuracy:.1%}", duration(seconds))


def run():
    """Set TARGETS to any word for other targets."""
    heading("Target", "Learner", "Solved", "Median states", "Median accuracy", "Median time")
    for states, count, options in PROBLEMS:
        problems = [
            targets.problem(states, f"{os.getenv('TARGETS')}{n}", **options) for n in range(count)
        ]
        name = f"{states} states" + (f", {options['train']:,} clean strings" if options else "")
        report(name, "Evomata", [timed(lambda data=data: evomata(*data)) for data in problems])
        if states == 10 or options:
            for algorithm in "RPNI", "EDSM":
                runs = [timed(lambda: within_the_time(*problems[0], algorithm))]  # noqa: B023
                report(name, f"AALpy {algorithm}", runs)
