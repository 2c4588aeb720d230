import hashlib
import itertools
import math

WORD = 2**64
GAMMA = 0x9E3779B97F4A7C15


class Draw:
    def between(self, low, high):
        return low + self.below(high - low + 1)

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def another(self, choices, current):
        drawn = choices[self.below(len(choices) - 1)]
        return choices[-1] if drawn == current else drawn


class Fraction(Draw):
    """One word, as a fraction. A choice takes the whole part of a product and leaves the rest."""

    def __init__(self, word):
        self.word = word

    def below(self, n):
        drawn, self.word = divmod(self.word * n, WORD)
        return drawn

    def weighted(self, weights):
        sums = list(itertools.accumulate(weights))
        return next(n for n, upto in enumerate(sums) if self.word <= upto / sums[-1] * WORD)

    def poisson(self, mean):
        return self.weighted([mean**count / math.factorial(count) for count in range(100)])


class Rng(Draw):
    """SplitMix64."""

    def __init__(self, key):
        self.state = key

    def bits(self):
        self.state = z = (self.state + GAMMA) % WORD
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
        z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
        return z ^ z >> 31

    def fraction(self):
        return Fraction(self.bits())

    def below(self, n):
        return self.fraction().below(n)

    def unit(self):
        return (self.bits() >> 11) / 2**53

    def chance(self, probability):
        return self.unit() < probability

    def distinct(self, n, count):
        """Yields each member with the rest of its fraction."""
        chosen = []
        for top in range(max(n - count, 0), n):
            drawn = (fraction := self.fraction()).below(top + 1)
            chosen.append(top if drawn in chosen else drawn)
            yield chosen[-1], fraction

    def normal(self):
        while True:
            x, y = 2 * self.unit() - 1, 2 * self.unit() - 1
            if 0 < (square := x * x + y * y) < 1:
                return x * math.sqrt(-2 * math.log(square) / square)

    def gap(self, chance):
        """How many items are passed over before one is picked with this chance."""
        drawn = ((self.bits() >> 12) + 0.5) / 2**52
        if chance in (0, 1):
            return 0 if chance else math.inf
        return int(math.log(drawn) * (1 / math.log1p(-chance)))


def stream(seed, *path, arm="", trial=0):
    key = int.from_bytes(hashlib.sha256(f"{seed}/{trial}/{arm}".encode()).digest()[:8])
    for index in path:
        key = Rng((key + index * GAMMA) % WORD).bits()
    return Rng(key)
