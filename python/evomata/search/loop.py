"""The one loop: seeds, budgets and slices of work, for every task and method."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, NamedTuple

import numpy as np
from msgspec import Meta

from evomata import _core
from evomata.common.errors import InputError, brief
from evomata.common.settings import Count, Settings, checked, setting
from evomata.methods.base import Method
from evomata.search.result import History, Result, Stop
from evomata.tasks.base import BaseTask, C

#: Raise this with any change that makes a seed give another result.
ALGORITHMS_VERSION = 2
#: How long a trial may run between two looks from the loop.
SLICE_SECONDS = 0.02


@dataclass(frozen=True, kw_only=True)
class Budget(Settings):
    max_evaluations: Count | None = setting(None, "for each trial; generations are never split")
    max_seconds: Annotated[float, Meta(gt=0)] | None = setting(
        None, "for each trial; unlike the other budgets, this makes a run unrepeatable"
    )


class Checkpoint(NamedTuple):
    seconds: float
    snapshot: bytes


def choose_seed(seed: int | None) -> int:
    if seed is None:
        return int.from_bytes(os.urandom(4))
    return int(checked("seed", seed, Annotated[int, Meta(ge=0)]))


def choose_threads(threads: int | None) -> int:
    limits = Annotated[int, Meta(ge=1, le=_core.MAX_THREADS)]
    return _core.cores() if threads is None else int(checked("threads", threads, limits))


def check_pair(task: object, method: object) -> None:
    if not isinstance(task, BaseTask):
        raise InputError(f"expected a task, such as Ant() or Task(...), got {brief(task)}")
    if not isinstance(method, Method):
        raise InputError(f"expected a method, such as ModularEP() or Climb(), got {brief(method)}")


def trial_key(seed: int, arm: str, trial: int) -> int:
    """The root of all of one trial's randomness."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{trial}/{arm}".encode()).digest()[:8])


class Run(Generic[C]):
    """One trial under way. Between any two calls to the core it can be saved or abandoned."""

    def __init__(
        self,
        task: BaseTask[C],
        method: Method,
        budget: Budget,
        seed: int,
        arm: str = "",
        trial: int = 0,
        threads: int = 1,
        told: bool = False,
    ) -> None:
        """`told` leaves the scoring to the caller even if the core could do it."""
        check_pair(task, method)
        unlimited = method.last_generation is None and budget == Budget()
        evaluator = None if told else task.evaluator
        setup = {
            "key": trial_key(seed, arm, trial),
            "goal": task.goal,
            "generations": method.last_generation,
            "evaluations": task.default_evaluations if unlimited else budget.max_evaluations,
            "noisy": task.noisy,
            "threads": threads if evaluator else 1,
        }
        self.task, self.method, self.budget, self.seed = task, method, budget, seed
        self.trial, self._wrap = method.start(task, evaluator, json.dumps(setup))
        self.seconds = 0.0
        #: The scored part of a generation that an exception cut short.
        self._cut_short: list[tuple[C, float]] = []

    @property
    def has_begun(self) -> bool:
        """Whether the first generation is complete."""
        return self.trial.counts[0] > 0

    @property
    def stopped(self) -> Stop | None:
        limit = self.budget.max_seconds
        return self.trial.stop or (
            "seconds" if limit and self.seconds >= limit and self.has_begun else None
        )

    def ask(self) -> list[C]:
        self.method.select([self.trial])
        return list(map(self._wrap, self.trial.ask()))

    def score_generation(self) -> None:
        """One generation on a task that is scored in Python."""
        candidates = self.ask()
        scores: list[float] = []
        try:
            self.task.score_all(candidates, scores)
            self.trial.tell(np.array(scores, float))
        except BaseException:
            self._cut_short = list(zip(candidates, scores, strict=False))
            raise

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.seconds, self.trial.snapshot())

    def resume(self, checkpoint: Checkpoint) -> None:
        self.trial.restore(checkpoint.snapshot)
        self.seconds = checkpoint.seconds

    def result(self, finish: bool = True) -> Result[C] | None:
        """The outcome so far, or None if nothing has been scored."""
        generations, evaluations, simulated = self.trial.counts
        rows, leader = self.trial.history, self.trial.best
        leaders = [(self._wrap(leader[0]), leader[1])] if leader else []
        if not (leaders := leaders + self._cut_short):
            return None
        if rows and rows[-1][0] < generations - 1:
            rows.append((generations - 1, evaluations, *rows[-1][2:]))
        best, score = max(leaders, key=lambda pair: pair[1])
        return Result(
            best=self.method.finish(self.task, best) if finish else best,
            score=score,
            stopped=self.stopped or "unfinished",
            generations=max(generations - 1, 0),
            evaluations=evaluations + len(self._cut_short),
            simulated=simulated + len(self._cut_short),
            history=History.from_rows(rows),
            seed=self.seed,
        )


def advance(runs: Sequence[Run[Any]]) -> None:
    """Do one bounded slice of work on runs that share their task and method."""
    began = time.perf_counter()
    method = runs[0].method
    if runs[0].task.evaluator:
        trials = [run.trial for run in runs]
        method.select(trials)
        _core.advance(trials, SLICE_SECONDS)
    else:
        for run in runs:
            run.score_generation()
    share = (time.perf_counter() - began) / len(runs)
    for run in runs:
        run.seconds += share
