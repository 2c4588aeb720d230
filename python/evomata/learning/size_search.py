"""The search for the machine that compresses the labels most, its own size included.

State merging comes first, and ends the search if it leaves no doubt. Otherwise short climbs look,
at growing sizes and for ever longer, until what the best machine gets wrong looks like noise.
"""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from evomata import _core
from evomata.learning.examples import Examples
from evomata.learning.holdout import split
from evomata.learning.space import next_states
from evomata.machines.machine import Machine
from evomata.methods.driver import Driver
from evomata.methods.native import NativeMethod
from evomata.search.loop import Budget, Run, advance
from evomata.search.result import Result
from evomata.spaces.base import Space

#: Each about 1.3 times the last.
SIZES = (2, 3, 4, 6, 8, 11, 14, 18, 24, 31, 40, 52, 68, 88, 115, 150, 195, 250, 325, 420, 512)
#: Larger sizes are tried only when the best machine comes near them.
LARGEST_UNPROMPTED = 68
#: The default budget, in about the nanoseconds of one core: under a minute on two cores.
WORK = 1e11
#: The share of that after which a search gives up that has found nothing at all, or nothing
#: better than a merged machine too large for its climbs.
WORK_FOR_NOTHING = 0.05
#: One begins from the best so far, and one at random.
CHAINS = 2
#: Nats by which a larger machine must beat the best to replace it.
MARGIN = 3.0
#: A merged machine is taken at once if it makes the labels' code so many times shorter, or if
#: merging makes so many times fewer mistakes than one state on labels that it has not seen.
CONVINCING, FORESIGHT = 10, 50
#: A merged machine of fewer states is checked against a climb at a smaller size.
LEAST_UNCHECKED = 32
#: With less time than this, merging gives up sooner.
SECONDS_FOR_FULL_MERGING = 2.0
#: Of a time budget, what is kept for shrinking the last find.
SHRINKING_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class _Climb(NativeMethod):
    """Its score is minus the nats that code the labels and, for compression, the states."""

    objective: Literal["likelihood", "compression"]
    states: int
    chains: int
    #: The next states of the machine that the first chain begins from.
    begin_with: list[int] = field(default_factory=list)

    def _native_driver(self, space: Space[Any], setup: _core.Setup) -> Driver:
        assert isinstance(setup.evaluator, _core.Examples)
        steps = setup.evaluator.neighbourhood(self.states, self.objective, [self.begin_with])
        return Driver(_core.climb(setup, steps, self.chains, None), space.wrap)


def _beats(found: Result[Machine], best: Result[Machine]) -> bool:
    return found.score > best.score + (MARGIN if found.best.size > best.best.size else 1e-3)


class SizeSearch:
    def __init__(
        self, training: Examples, max_states: int, budget: Budget, seed: int, threads: int
    ) -> None:
        self.evaluations = 0
        self._training, self._budget, self._seed, self._threads = training, budget, seed, threads
        seconds = budget.max_seconds or math.inf
        self._end = time.monotonic() + seconds
        self._last_start = self._end - min(SHRINKING_SECONDS, seconds / 10)
        self._work, self._most_work, self._climbs = 0.0, WORK, itertools.count()
        self._inputs = len(training.signature.inputs)
        self._max_states = min(max_states, training.core.max_states)
        self._climbed = self._run(
            training, _Climb(objective="compression", states=1, chains=1), 1, math.inf
        )
        #: Kept apart, as it may fit noise, and would then lead the climbs astray.
        self._merged = self._climbed

    @property
    def best(self) -> Machine:
        if _beats(self._merged, self._climbed) and not self._looks_explained():
            return self._merged.best
        return self._climbed.best

    def schedule(self) -> Iterator[tuple[int, int]]:
        """Sizes and evaluations for the climbs, until the search has settled."""
        if self._merge():
            # A small machine can fit one wrong label unnoticed, but is also quick to check.
            if (size := self._merged.best.n_states) < LEAST_UNCHECKED:
                states = max(1, min(size - 1, 14))
                yield states, 20 * states
            if not self._looks_explained():
                return
        for level in itertools.count():
            states = 0
            for states in self._sizes(level):
                yield states, 30 * states * min(2**level, 2 * states)
                if (level or states >= 14) and self._looks_explained():
                    before = self._climbed.best
                    yield from self._confirm()
                    if self._climbed.best is before:
                        return
            nothing = self._climbed.best.n_states == 1 and self._work > WORK_FOR_NOTHING * WORK
            if level >= (3 if nothing else 6 + states // 10):
                return

    def climb(self, states: int, evaluations: int) -> bool:
        """Explore with states for free, then shrink the find. False if the budget is spent."""
        shrinking = 10 * states
        allowed = (self._budget.max_evaluations or math.inf) - self.evaluations - shrinking
        if self._budget == Budget():
            allowed = (self._most_work - self._work) / self._training.core.climbing_cost(states)
        if allowed < CHAINS or time.monotonic() >= self._last_start:
            return False
        exploring = self._from(self._climbed.best, "likelihood", states)
        found = self._run(
            self._training, exploring, int(min(evaluations, allowed)), self._last_start
        )
        found = self._run(
            self._training, self._from(found.best, "compression", states), shrinking, self._end
        )
        if _beats(found, self._climbed):
            self._climbed = found
        return evaluations <= allowed and time.monotonic() < self._last_start

    def _merge(self) -> bool:
        """Try state merging, and say whether its machine is convincing."""
        if not (found := self._merged_from(self._training)):
            return False
        self._merged, doubtful = found
        if self._training.accuracy(best := self.best) < 1:
            return False
        compresses = CONVINCING * self._merged.score > self._climbed.score
        if compresses and best.n_states > LARGEST_UNPROMPTED:
            self._most_work *= WORK_FOR_NOTHING
        return not doubtful and (compresses or self._merging_foresees())

    def _merging_foresees(self) -> bool:
        """Whether merging on most labels gets the rest right, where guessing would not."""
        used, rest = split(self._training, 0.1, self._seed)
        if not (found := self._merged_from(self._training.keeping(used))):
            return False
        merged, guessed = (
            (~self._training.grade(result.best).right[rest]).sum()
            for result in (found[0], self._climbed)
        )
        return bool(FORESIGHT * (merged + 0.5) < guessed)

    def _merged_from(self, examples: Examples) -> tuple[Result[Machine], bool] | None:
        if self.evaluations == self._budget.max_evaluations:
            return None
        effort = min(1, (self._end - time.monotonic()) / SECONDS_FOR_FULL_MERGING)
        if not (merged := examples.core.merge_states(self._max_states, effort)):
            return None
        links, doubtful = merged
        states = len(links) // self._inputs
        scoring = _Climb(objective="compression", states=states, begin_with=links, chains=1)
        return self._run(examples, scoring, 1, math.inf), doubtful

    def _sizes(self, level: int) -> Iterator[int]:
        for smaller, states in itertools.pairwise((1, *SIZES)):
            reach = max(min(14 * 1.7**level, LARGEST_UNPROMPTED), 1.7 * self._climbed.best.n_states)
            # No code gives the links of a larger machine for less than this.
            least_cost = (smaller + 1) * (1 + (self._inputs - 1) * math.log(smaller + 1) / 2)
            if states > reach or least_cost > -self._climbed.score or smaller >= self._max_states:
                return
            yield min(states, self._max_states)

    def _confirm(self) -> Iterator[tuple[int, int]]:
        size = self._climbed.best.n_states
        for states in size + 1, size + 2 + size // 3, max(size - 1, 1):
            yield min(states, self._max_states), 100 * (size + 4)

    def _looks_explained(self) -> bool:
        """Whether the mistakes are few, and fall on all links alike, by a chi-squared test."""
        right, links = self._training.grade(self._climbed.best)
        rate = 1 - right.mean()
        if rate == 0 or self._climbed.best.n_states == 1:
            return bool(rate == 0)
        totals, wrong = np.bincount(links), np.bincount(links, ~right)
        expected, wrong = rate * totals[totals > 0], wrong[totals > 0]
        excess = ((wrong - expected) ** 2 / (expected * (1 - rate))).sum() - len(expected)
        commonest = np.bincount(self._training.labels).max() / len(right)
        return bool(rate < 0.6 * (1 - commonest) and excess < 4 * math.sqrt(2 * len(expected)))

    @staticmethod
    def _from(
        machine: Machine, objective: Literal["likelihood", "compression"], states: int
    ) -> _Climb:
        fits = machine.n_states <= states
        begin_with = next_states(machine) if fits else []
        return _Climb(objective=objective, states=states, begin_with=begin_with, chains=CHAINS)

    def _run(
        self, examples: Examples, method: _Climb, evaluations: int, deadline: float
    ) -> Result[Machine]:
        budget, number = Budget(max_evaluations=evaluations), next(self._climbs)
        run = Run(examples, method, budget, self._seed, trial=number, threads=self._threads)
        while not run.stopped and not (run.has_begun and time.monotonic() >= deadline):
            advance([run])
        result = run.result(simplify=False)
        assert result is not None
        self.evaluations += result.evaluations
        self._work += result.evaluations * self._training.core.climbing_cost(method.states)
        return result
