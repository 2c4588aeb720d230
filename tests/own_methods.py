"""Methods as users write them. They are at the top level, so that they can be pickled."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import evomata as em


@dataclass(frozen=True)
class OnePlusMany(em.Method):
    """For machines and networks alike: the best of some mutants replaces its parent."""

    offspring: int = 20
    shape: Any = None

    def begin(self, space, rng):
        return Lineage(space, rng, space.random(**self.shape or {}), self.offspring)


class Lineage:
    def __init__(self, space, rng, first, offspring):
        self.space, self.rng, self.offspring = space, rng, offspring
        self.parent, self.score, self.asked = first, -np.inf, [first]

    def ask(self):
        return self.asked

    def tell(self, scores):
        best = self.rng.choice(np.flatnonzero(scores == scores.max()))
        if scores[best] >= self.score:
            self.parent, self.score = self.asked[best], scores[best]
        self.asked = [self.space.mutate(self.parent) for _ in range(self.offspring)]


@dataclass(frozen=True)
class Scripted(em.Method):
    """Asks for whatever a function of the space gives, and logs the calls."""

    propose: Any
    log: Any = None
    generations: int | None = None

    def begin(self, space, rng):
        return Script(self, space)


@dataclass
class Script:
    method: Scripted
    space: Any

    def ask(self):
        asked = self.method.propose(self.space)
        if self.method.log is not None:
            self.method.log.append(asked)
        return asked

    def tell(self, scores):
        if self.method.log is not None:
            self.method.log.append(scores)


@dataclass(frozen=True, kw_only=True)
class Inverted(em.ModularEP):
    """Wraps a built-in searcher, and turns it against the task."""

    def begin(self, space, rng):
        return Negating(super().begin(space, rng))


@dataclass
class Negating:
    inner: Any

    def ask(self):
        return self.inner.ask()

    def tell(self, scores):
        self.inner.tell(-scores)


def truncation(scores, rng):
    return np.argsort(-scores, kind="stable")[: len(scores) // 2]


def roulette(scores, rng):
    weights = scores - scores.min() + 1
    return rng.choice(len(scores), len(scores) // 2, p=weights / weights.sum())
