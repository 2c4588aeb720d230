"""Your own method: a genetic algorithm whose crossover swaps whole states."""

from dataclasses import dataclass

import numpy as np

import evomata as em


@dataclass(frozen=True)
class GeneticAlgorithm(em.Method):
    population: int = 500
    states: int = 10
    crossover: float = 0.5  # the chance that an offspring has two parents

    def begin(self, space, rng):
        return Breeder(self, space, rng)


class Breeder:
    def __init__(self, settings, space, rng):
        self.settings, self.space, self.rng = settings, space, rng
        self.genes = space.to_arrays(space.random(settings.states, count=settings.population))

    def ask(self):
        return self.genes

    def tell(self, scores):
        count = len(scores)
        entrants = self.rng.integers(count, size=(2 * count, 4))  # each parent is the best of four
        parents = entrants[np.arange(2 * count), scores[entrants].argmax(axis=1)]
        children, mates = self.genes[parents[:count]], self.genes[parents[count:]]
        swapped = self.rng.random((count, 1, self.settings.states, 1)) < 0.5  # whole states
        swapped[self.rng.random(count) >= self.settings.crossover] = False
        children.output = np.where(swapped, mates.output, children.output)
        children.next = np.where(swapped, mates.next, children.next)
        self.genes = self.space.mutate(children)


if __name__ == "__main__":
    arms = {"crossover": GeneticAlgorithm(), "mutation only": GeneticAlgorithm(crossover=0)}
    print(em.study(em.Ant("santa-fe"), arms, trials=30, seed=1, max_evaluations=100_000))
