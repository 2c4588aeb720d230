"""Random machines to learn, and noisy examples of them."""

import random


def random_dfa(states, rng):
    """Next states and labels over two symbols. Just `states` states are reachable from state 0."""
    size = states * 5 // 4
    while True:
        following = [[rng.randrange(size), rng.randrange(size)] for _ in range(size)]
        reached = [0]
        for state in reached:
            reached += dict.fromkeys(to for to in following[state] if to not in reached)
        if len(reached) == states:
            return following, [rng.randrange(2) for _ in range(size)]


def label(dfa, word):
    following, labels = dfa
    state = 0
    for symbol in word:
        state = following[state][symbol]
    return labels[state]


def sample(dfa, rng, train=5_000, test=5_000, longest=15, noise=0.1):
    """Noisy training rows and clean unseen ones, uniform over all strings up to `longest`."""
    numbers = rng.sample(range(1, 2 ** (longest + 1)), train + test)
    words = [tuple(map(int, bin(number)[3:])) for number in numbers]
    noisy = [(word, label(dfa, word) ^ (rng.random() < noise)) for word in words[:train]]
    return noisy, [(word, label(dfa, word)) for word in words[train:]]


def problem(states, seed, **options):
    rng = random.Random(f"{states}/{seed}")
    return sample(random_dfa(states, rng), rng, **options)
