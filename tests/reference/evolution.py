"""Evolutionary programming. Each function yields every generation's newcomers and their scores."""

import copy
import itertools
from fractions import Fraction

from reference import operators
from reference.randomness import WORD, stream


def tournament(scores, draws, coin_ties):
    """The surviving slots. `draws` has a row of 32-bit numbers a contest, and one to order ties."""
    ranked = sorted(scores)

    def wins(slot, draw):
        place = Fraction(draw * len(scores), 2**32)
        opponent = ranked[int(place)]
        if opponent != scores[slot] or not coin_ties:
            return scores[slot] >= opponent
        # Given that the opponent is an equal, which half of the equals it is in is a fair coin.
        return place - ranked.index(opponent) < Fraction(ranked.count(opponent), 2)

    def standing(slot):
        return sum(wins(slot, row[slot]) for row in draws[:-1]), draws[-1][slot], slot

    return sorted(sorted(range(len(scores)), key=standing)[len(scores) // 2 :])


def _evolve(make, vary, fitness, seed, parents, opponents, starts_full, coin_ties):
    pool = {slot: make(stream(seed, 0, slot)) for slot in range(parents * (1 + starts_full))}
    scores = {slot: fitness(machine) for slot, machine in pool.items()}
    yield list(pool.values()), list(scores.values())
    for generation in itertools.count(1):
        survivors = list(range(parents))
        if len(pool) > parents:
            order, *rounds = (stream(seed, generation, WORD - 1, n) for n in range(1 + opponents))
            draws = [
                [half for _ in range(parents) for half in divmod(rng.bits(), 2**32)[::-1]]
                for rng in rounds
            ]
            draws.append(
                [order.bits() >> 16 + (2 * parents - 1).bit_length() for _ in range(2 * parents)]
            )
            survivors = tournament([scores[slot] for slot in sorted(pool)], draws, coin_ties)
        vacant = [slot for slot in range(2 * parents) if slot not in survivors]
        before = list(scores.values())
        for number, (parent, slot) in enumerate(zip(survivors, vacant, strict=True)):
            pool[slot] = copy.deepcopy(pool[parent])
            vary(pool[slot], scores[parent], before, stream(seed, generation, number))
            scores[slot] = fitness(pool[slot])
        yield [pool[slot] for slot in vacant], [scores[slot] for slot in vacant]


def modular_ep(inputs, outputs, fitness, method, seed, initial_output=False, applied=None):
    """`applied` collects the operators behind each offspring."""
    limits = method.max_states, method.min_states, method.hierarchical, method.module_outputs
    rooms = operators.rooms(inputs, outputs, *limits)

    def make(rng):
        return operators.random_machine(inputs, outputs, rooms, initial_output, rng)

    def vary(machine, _score, _all_scores, rng):
        names = operators.vary_modular(machine, rooms, method, rng)
        if applied is not None:
            applied.append(names)

    return _evolve(make, vary, fitness, seed, method.parents, method.opponents, False, False)


def temperature(score, all_scores, best_possible):
    best = max(all_scores if best_possible is None else [*all_scores, best_possible])
    worst = min([*all_scores, 0] if best_possible and best_possible > 0 else all_scores)
    return (best - score) / (best - worst) if best > worst else 0


def freezing_ep(inputs, outputs, fitness, method, seed, best_possible, initial_output=False):
    rooms = operators.rooms(inputs, outputs, [method.max_states], 1)

    def make(rng):
        return operators.random_machine(inputs, outputs, rooms, initial_output, rng)

    def vary(machine, score, all_scores, rng):
        heat = temperature(score, all_scores, best_possible)
        operators.vary_freezing(machine, rooms[0], method, heat, rng)

    return _evolve(make, vary, fitness, seed, method.population // 2, method.opponents, True, True)
