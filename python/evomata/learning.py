"""Learning a small machine from noisy examples, with nothing to tune.

The best machine is the one that compresses the labels most, its own size included. Short climbs
look for it, at a ladder of sizes and for ever longer, until what it gets wrong looks like noise.
"""

import itertools
import math
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from evomata.errors import InputError, brief
from evomata.loop import Budget, Run, advance, choose_seed, choose_threads, trial_key
from evomata.machine import Machine
from evomata.methods.climb import Climb
from evomata.result import Result
from evomata.settings import checked
from evomata.table import NEXT
from evomata.tasks.examples import Examples

MAX_STATES = 512
#: Each about 1.3 times the last.
LADDER = (
    2,
    3,
    4,
    6,
    8,
    11,
    14,
    18,
    24,
    31,
    40,
    52,
    68,
    88,
    115,
    150,
    195,
    250,
    325,
    420,
    MAX_STATES,
)
#: Larger sizes are tried only when the best machine comes near them.
LARGEST_UNPROMPTED = 68
#: The default budget, in the units of `_Learning.cost`: about 45 seconds on two cores.
WORK = 1e11
#: One begins from the best so far, and one at random.
CHAINS = 2
#: Nats by which a larger machine must beat the best to replace it.
MARGIN = 3.0


@dataclass(frozen=True, repr=False)
class Learned:
    #: Minimal and complete.
    best: Machine
    #: On the labels that were held out, and played no part in the search or the choice. None if
    #: there were too few examples to hold any out.
    accuracy: float | None
    #: On the same labels, of always guessing the commonest one in training.
    baseline: float | None
    held_out: int
    training_accuracy: float
    #: False if the machine explains the labels no better than chance would.
    pattern: bool
    #: The rows, counted from 0, whose label the machine believes to be wrong.
    mislabelled: list[int]
    stopped: Literal["settled", "budget", "unfinished"]
    evaluations: int
    seed: int

    @property
    def states(self) -> int:
        return self.best.n_states

    def __repr__(self) -> str:
        return (
            f"<Learned: {self.states} states, accuracy {self.accuracy}, baseline {self.baseline}>"
        )

    def __str__(self) -> str:
        size = f"Learned a machine of {self.states} state{'s' * (self.states != 1)}."
        lines = [size if self.pattern else "No pattern was found in these examples."]
        if self.accuracy is None:
            lines.append(
                f"Nothing was held out. It fits {self.training_accuracy:.1%} of the labels."
            )
        else:
            lines.append(
                f"Accuracy on {self.held_out:,} held-out labels: {self.accuracy:.1%}; "
                f"always guessing the commonest label gives {self.baseline:.1%}."
            )
        if self.mislabelled:
            lines.append(f"It believes that {len(self.mislabelled):,} rows are mislabelled.")
        if self.stopped != "settled":
            lines.append(
                "The search ended before it settled, so more time may find a better machine."
            )
        return "\n".join(lines)


def learn(
    examples: Examples,
    *,
    max_states: int | None = None,
    holdout: float = 0.1,
    seed: int | None = None,
    threads: int | None = None,
    max_seconds: float | None = None,
    max_evaluations: int | None = None,
    progress: Callable[[Learned], object] | None = None,
) -> Learned:
    """Find a small machine that explains the examples, though some labels may be wrong.

    It chooses the size and stops by itself; a budget replaces its own limit on the effort.
    `holdout` is the share kept back to measure accuracy. Ctrl-C returns the best so far.
    """
    if not isinstance(examples, Examples):
        raise InputError(f"expected Examples, such as Examples.load(path), got {brief(examples)}")
    most = checked("max_states", max_states, Annotated[int, Meta(ge=1, le=MAX_STATES)] | None)
    share = checked("holdout", holdout, Annotated[float, Meta(ge=0, le=0.5)])
    budget = Budget(max_seconds=max_seconds, max_evaluations=max_evaluations)
    seed = choose_seed(seed)
    held = _hold_out(examples, share, seed)
    learning = _Learning(
        examples._keeping(~held), most or MAX_STATES, budget, seed, choose_threads(threads)
    )

    def report(stopped: Any) -> Learned:
        return _assess(examples, held, learning, stopped)

    try:
        for states, evaluations in learning.schedule():
            if not learning.climb(states, evaluations):
                return report("budget")
            if progress:
                progress(report("unfinished"))
    except KeyboardInterrupt:
        warnings.warn("interrupted: this is the best so far", RuntimeWarning, stacklevel=2)
        return report("unfinished")
    return report("settled")


@dataclass(frozen=True, kw_only=True)
class _Climb(Climb):
    """Its score is minus the nats that code the labels and, for compression, the states."""

    aim: Literal["likelihood", "compression"]
    begin_with: Any = field(default_factory=list)


class _Learning:
    def __init__(
        self, training: Examples, max_states: int, budget: Budget, seed: int, threads: int
    ) -> None:
        self.training, self.budget, self.seed, self.threads = training, budget, seed, threads
        self.deadline = time.monotonic() + (budget.max_seconds or math.inf)
        self.evaluations, self.work, self.climbs = 0, 0.0, 0
        inputs, outputs = len(training.signature.inputs), len(training.signature.outputs)
        cells = outputs * (1 if training.has_initial_output else inputs)
        self.max_states = max(1, min(max_states, 2**24 // cells, math.isqrt(2**24 // inputs)))
        self.best = self._run(_Climb(aim="compression", states=1, chains=1), 1)

    def cost(self, states: int) -> float:
        """Of one evaluation, in about the nanoseconds of one core."""
        nodes = len(self.training._sequences.symbols) / (
            5 if self.training.has_initial_output else 1
        )
        return (
            2_000
            + 2.5 * nodes
            + 0.4 * states * (min(nodes, 50_000) + 8 * states * len(self.training.signature.inputs))
        )

    def schedule(self) -> Iterator[tuple[int, int]]:
        """Sizes and evaluations for the climbs, until the search has settled."""
        for level in itertools.count():
            for states in self._ladder(level):
                yield states, 30 * states * min(2**level, 2 * states)
                if (level or states >= 14) and self._looks_explained():
                    before = self.best
                    yield from self._confirm()
                    if self.best is before:
                        return
            # A few rounds suffice for small machines, and for finding that there is no pattern.
            if level >= (
                3 if self.best.best.n_states == 1 else 6 + max(self._ladder(level), default=0) // 10
            ):
                return

    def _ladder(self, level: int) -> Iterator[int]:
        price = len(self.training.signature.inputs) + 1
        for smaller, states in itertools.pairwise((1, *LADDER)):
            reach = max(min(14 * 1.7**level, LARGEST_UNPROMPTED), 1.7 * self.best.best.n_states)
            # The states alone of a machine of this size would cost more than the best does in all.
            hopeless = price * math.lgamma(smaller + 2) > -self.best.score
            if states > reach or hopeless or smaller >= self.max_states:
                return
            yield min(states, self.max_states)

    def _confirm(self) -> Iterator[tuple[int, int]]:
        size = self.best.best.n_states
        for states in size + 1, size + 2 + size // 3, max(size - 1, 1):
            yield min(states, self.max_states), 100 * (size + 4)

    def _looks_explained(self) -> bool:
        """Whether the mistakes are few, and fall on all links alike, by a chi-squared test."""
        right, links = self.training._check(self.best.best)
        rate = 1 - right.mean()
        if rate == 0 or self.best.best.n_states == 1:
            return bool(rate == 0)
        totals, wrong = np.bincount(links), np.bincount(links, ~right)
        expected, wrong = rate * totals[totals > 0], wrong[totals > 0]
        excess = ((wrong - expected) ** 2 / (expected * (1 - rate))).sum() - len(expected)
        commonest = np.bincount(self.training._labels).max() / len(right)
        return bool(rate < 0.6 * (1 - commonest) and excess < 4 * math.sqrt(2 * len(expected)))

    def climb(self, states: int, evaluations: int) -> bool:
        """Explore with states for free, then shrink the find. False if the budget is spent."""
        shrinking = 10 * states
        allowed = (self.budget.max_evaluations or math.inf) - self.evaluations - shrinking
        if self.budget == Budget():
            allowed = (WORK - self.work) / self.cost(states)
        if allowed < CHAINS or time.monotonic() >= self.deadline:
            return False
        found = self.best
        for aim, budget in (
            ("likelihood", int(min(evaluations, allowed))),
            ("compression", shrinking),
        ):
            fits = found.best.n_states <= states
            begin_with = found.best._core.table()[:, :, NEXT].ravel().tolist() if fits else []
            method = _Climb.from_table(
                {"aim": aim, "states": states, "begin_with": begin_with, "chains": CHAINS}
            )
            found = self._run(
                method, budget, self.deadline if aim == "likelihood" else self.deadline + 0.5
            )
            self.work += found.evaluations * self.cost(states)
        if found.score > self.best.score + (
            MARGIN if found.best.n_states > self.best.best.n_states else 1e-3
        ):
            self.best = found
        return evaluations <= allowed and time.monotonic() < self.deadline

    def _run(self, method: _Climb, evaluations: int, deadline: float = math.inf) -> Result[Machine]:
        self.climbs += 1
        budget = Budget(max_evaluations=evaluations)
        run = Run(self.training, method, budget, self.seed, trial=self.climbs, threads=self.threads)
        advance([run])
        while not run.stopped and time.monotonic() < deadline:
            advance([run])
        result = run.result(finish=False)
        assert result is not None
        self.evaluations += result.evaluations
        return result


def _hold_out(examples: Examples, share: float, seed: int) -> NDArray[np.bool_]:
    """Which labels to keep back. Equal sequences stay together, or the test would be leaked."""
    (symbols, ends), lengths = examples._sequences, examples._sequences.lengths
    if not examples.has_initial_output and len(ends) < 20:
        places = np.arange(len(symbols)) - (ends - lengths).repeat(lengths)
        return np.asarray(places >= np.ceil((1 - share) * lengths).repeat(lengths))
    keys = [sequence.astype("<u2").tobytes() for sequence in np.split(symbols, ends[:-1])]
    by_length = sorted(set(keys), key=lambda key: (len(key), key))
    # The shortest sequences are few and say most about the start, so they are always learned from.
    eligible = sorted(
        by_length[len(by_length) // 10 + 1 :], key=lambda key: trial_key(seed, key.hex(), 0)
    )
    chosen = set(eligible[: int(share * len(by_length))] if len(by_length) >= 20 else ())
    held = np.array([key in chosen for key in keys])
    return held if examples.has_initial_output else held.repeat(lengths)


def _assess(
    examples: Examples, held: NDArray[np.bool_], learning: _Learning, stopped: Any
) -> Learned:
    found = learning.best.best
    machine = found.minimize()
    right = examples._check(machine)[0]
    guessed = examples._labels == np.bincount(examples._labels[~held]).argmax()
    # Several states have paid for themselves. A single one must clearly beat guessing.
    gained, lost = (right & ~guessed).sum(), (guessed & ~right).sum()
    noise = math.sqrt((gained + lost) * len(machine.inputs))
    pattern = bool(gained > lost and (found.n_states > 1 or gained - lost > 2 * noise))
    pattern = pattern or bool(right.all() and stopped == "settled" and not guessed.all())
    return Learned(
        best=machine,
        accuracy=float(right[held].mean()) if held.any() else None,
        baseline=float(guessed[held].mean()) if held.any() else None,
        held_out=int(held.sum()),
        training_accuracy=float(right[~held].mean()),
        pattern=pattern,
        mislabelled=examples.mistakes(machine) if pattern and machine.purpose != "predict" else [],
        stopped=stopped,
        evaluations=learning.evaluations,
        seed=learning.seed,
    )
