"""Learning a small machine from noisy examples, with nothing to tune."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from evomata import _core
from evomata.common.errors import InputError, brief
from evomata.common.seeds import choose_seed
from evomata.common.settings import checked
from evomata.common.threads import choose_threads
from evomata.learning.examples import Examples
from evomata.learning.holdout import split
from evomata.learning.size_search import SizeSearch
from evomata.machines.machine import Machine
from evomata.search.loop import Budget

Ending = Literal["settled", "budget", "unfinished"]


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
    stopped: Ending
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
        if not self.pattern and self.training_accuracy == 1:
            lines.append("Every label that was learned from is the same.")
        elif not self.pattern and self.accuracy is None:
            lines.append("They may be too few to show one.")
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
    most = checked(
        "max_states", max_states, Annotated[int, Meta(ge=1, le=_core.MAX_LEARNED_STATES)] | None
    )
    if not examples.evaluator.core:
        raise InputError("learn has its own objective; to go by a subclass's score, use evolve")
    share = checked("holdout", holdout, Annotated[float, Meta(ge=0, le=0.5)])
    budget = Budget(max_seconds=max_seconds, max_evaluations=max_evaluations)
    seed = choose_seed(seed)
    used, held = split(examples, share, seed)
    most = most or _core.MAX_LEARNED_STATES
    search = SizeSearch(examples.keeping(used), most, budget, seed, choose_threads(threads))

    def report(stopped: Ending) -> Learned:
        machine = search.best.minimize()
        right = examples.grade(machine).right
        guessed = examples.labels == np.bincount(examples.labels[used]).argmax()
        pattern = _shows_a_pattern(search.best, right, guessed, used, held)
        return Learned(
            best=machine,
            accuracy=float(right[held].mean()) if held.any() else None,
            baseline=float(guessed[held].mean()) if held.any() else None,
            held_out=int(held.sum()),
            training_accuracy=float(right[~held].mean()),
            pattern=pattern,
            mislabelled=examples.mistakes(machine)
            if pattern and machine.purpose != "predict"
            else [],
            stopped=stopped,
            evaluations=search.evaluations,
            seed=seed,
        )

    try:
        for states, evaluations in search.schedule():
            if not search.climb(states, evaluations):
                return report("budget")
            if progress:
                progress(report("unfinished"))
    except KeyboardInterrupt:
        warnings.warn("interrupted: this is the best so far", RuntimeWarning, stacklevel=2)
        return report("unfinished")
    return report("settled")


Flags = NDArray[np.bool_]


def _shows_a_pattern(
    machine: Machine, right: Flags, guessed: Flags, used: Flags, held: Flags
) -> bool:
    """Whether the machine beats guessing: clearly where it learned, and also where it did not."""
    if held.sum() >= 10 and not right[held].all() and right[held].sum() <= guessed[held].sum():
        return False
    gained, lost = (right & ~guessed)[used].sum(), (guessed & ~right)[used].sum()
    # Several states have already paid for themselves, and an exact fit needs no margin.
    has_paid = machine.n_states > 1 or right.all()
    return bool(
        gained - lost > (0 if has_paid else 2 * math.sqrt((gained + lost) * len(machine.inputs)))
    )
