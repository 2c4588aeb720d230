"""The tiger problem of Kaelbling, Littman and Cassandra (1998), from sampled episodes alone.

A tiger is behind one of two doors. Listening costs 1, and is right 85% of the time. The tiger's
door costs 100 and the other earns 10, and then the tiger is placed again. The best policy is worth
19.37, and one episode's score has a standard deviation of about 30.
"""

import itertools
import random
from collections import Counter

import evomata as em

SIDES, ACCURACY, DISCOUNT, STEPS = ("left", "right"), 0.85, 0.95, 100


def reward(action, tiger):
    return -1 if action == "listen" else -100 if action == tiger else 10


def episode(machine, seed):
    chance, step = random.Random(seed).random, machine.runner().step
    action, tiger, total = machine.initial_output, chance() < 0.5, 0
    for time in range(STEPS):
        total += DISCOUNT**time * reward(action, SIDES[tiger])
        # Both are drawn in every step, so that machines with one seed meet the same luck.
        hearing, placing = chance(), chance()
        if action == "listen":
            heard = tiger == (hearing < ACCURACY)
        else:
            heard, tiger = hearing < 0.5, placing < 0.5
        action = step(SIDES[heard])
    return total


def exact_value(machine):
    """Of an endless episode, from the chance of each situation. The search never sees it."""
    arrays, total = TASK.space().to_arrays([machine]), 0
    actions = TASK.signature.outputs
    chances = {(arrays.start[0, 0], machine.initial_output, tiger): 0.5 for tiger in (0, 1)}
    for time in range(400):
        before, chances = chances, Counter()
        for (state, action, tiger), chance in before.items():
            total += DISCOUNT**time * chance * reward(action, SIDES[tiger])
            for heard, then in itertools.product((0, 1), repeat=2):
                hearing = ACCURACY if heard == tiger else 1 - ACCURACY
                link = 0, 0, state, heard
                chances[arrays.next[link], actions[arrays.output[link]], then] += chance * (
                    hearing * (then == tiger) if action == "listen" else 0.25
                )
    return total


TASK = em.Task(SIDES, ["listen", *SIDES], episode, initial_output=True)


def main():
    result = em.evolve(TASK, seed=1)
    print(result, result.best.minimize(), f"Exact value {exact_value(result.best):.2f}", sep="\n")
    return result


if __name__ == "__main__":
    main()
