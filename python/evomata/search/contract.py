"""Checks that a task or a method keeps its contract, for their authors to run in their tests."""

import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from evomata.common.errors import InputError, brief
from evomata.methods.base import Method
from evomata.methods.climb import Climb
from evomata.search.checkpoint import Checkpoint
from evomata.search.evolve import Search, evolve
from evomata.search.loop import Budget, Run, advance
from evomata.tasks.base import BaseTask


def check_task(task: BaseTask[Any], *, evaluations: int = 200) -> None:
    """Try what the task declares, on the candidates of a climb of so many `evaluations`.

    Its scores must be finite, and a deterministic task's must be those of `score`, in any batch,
    on the threads that it allows, after `simplify` and after pickling. Raises InputError, which
    names the first promise that is broken.
    """
    search, evaluator = Search(task, Climb(chains=8), seed=0), task.evaluator
    candidates: list[Any] = []
    scores: list[float] = []
    while len(candidates) < evaluations:
        batch = search.ask()
        candidates += batch
        scores += evaluator.scores(batch, key=len(candidates))
        search.tell(scores[-len(batch) :])
    copy = _round_trip(task, "the task")
    if not evaluator.deterministic:
        return

    def expect(found: list[float], fault: str) -> None:
        for candidate, first, second in zip(candidates, scores, found, strict=True):
            if first != second:
                raise InputError(f"{fault}: {brief(candidate)} gets {first}, and then {second}")

    again = evaluator.scores(candidates[::-1])[::-1]
    expect(again, "scores change from call to call, but the task is not declared noisy")
    expect([task.score(it) for it in candidates], "the evaluator disagrees with score")
    expect([task.score(task.simplified(it)) for it in candidates], "simplify changes a score")
    expect(copy.evaluator.scores(candidates), "pickling the task changes a score")
    if evaluator.thread_safe:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(lambda it: evaluator.scores([it])[0], candidates))
        expect(found, "the evaluator is declared thread-safe, but threads change a score")
    if task.best_possible is not None and task.best_possible != task.goal:
        expect([min(it, task.best_possible) for it in scores], "a score passes best_possible")


def check_method(method: Method, task: BaseTask[Any], *, evaluations: int = 5_000) -> None:
    """Run the method on a deterministic task a few times, for so many `evaluations`.

    It must propose only candidates that fit, give the same result for the same seed, and go on
    from a checkpoint as if unbroken. Raises InputError, which names the first promise that is
    broken.
    """
    run = Run(task, method, Budget(max_evaluations=evaluations), seed=0)
    if not run.evaluator.deterministic:
        raise InputError("a method can be checked only on a task that is not noisy")
    _round_trip(method, "the method")
    whole = evolve(task, method, seed=0, max_evaluations=evaluations)
    while not run.stopped and 2 * run.trial.counts[1] < whole.evaluations:
        advance([run])
    checkpoint = run.checkpoint()
    assert checkpoint is not None
    stored = Checkpoint.from_bytes(checkpoint.seconds, checkpoint.to_bytes())

    def expect(prepare: Callable[[Run[Any]], None], fault: str) -> None:
        again = Run(task, method, run.budget, seed=0)
        prepare(again)
        while not again.stopped:
            advance([again])
        if again.result() != whole:
            raise InputError(fault)

    expect(lambda _: None, "one seed gives different results; draw only on space and rng")
    assert stored is not None
    expect(
        lambda again: again.resume(stored),
        "a resumed trial ends differently; keep all of its state in the searcher",
    )


def _round_trip(value: Any, what: str) -> Any:
    try:
        return pickle.loads(pickle.dumps(value))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(f"{what} cannot be pickled, as other processes need: {error}") from None
