"""Networks and gene expression programming. A network is a list of genes."""

import copy
import itertools
from dataclasses import dataclass

from reference.randomness import stream

ARITY = {"U": 1, "D": 2, "T": 3, "Q": 4}
DIGITS = "0123456789"


@dataclass
class Gene:
    symbols: list
    #: In thousandths: ten weights, and maybe ten thresholds.
    values: list

    def as_tuple(self):
        scaled = tuple(value / 1000 for value in self.values)
        return "".join(self.symbols), scaled[:10], scaled[10:] or None


def fires(gene, row):
    letters = [symbol for symbol in gene.symbols if symbol.isalpha()]
    digits = [int(symbol) for symbol in gene.symbols if symbol.isdigit()]
    weight_digits, threshold_digits = digits[: len(letters) - 1], digits[len(letters) - 1 :]
    unclaimed = itertools.count(1)
    children = [[next(unclaimed) for _ in range(ARITY.get(letter, 0))] for letter in letters]

    def value(node):
        if letters[node] not in ARITY:
            return row[ord(letters[node]) - ord("a")]
        signals = [value(child) for child in children[node]]
        total = sum(signal * gene.values[weight_digits.pop()] for signal in signals)
        return total >= (gene.values[10 + threshold_digits.pop()] if gene.values[10:] else 1000)

    return bool(value(0))


def truth_table(network, inputs):
    rows = itertools.product((0, 1), repeat=inputs)
    return "".join("01"[any(fires(gene, row) for gene in network)] for row in rows)


def insert(symbols, fragment, at, end):
    """The rest of the domain moves up, and what passes its end is lost."""
    symbols[at:end] = (fragment + symbols[at:end])[: end - at]


def swap(first, second, start, end):
    first[start:end], second[start:end] = second[start:end], first[start:end]


class Gep:
    def __init__(self, method, inputs, rows):
        self.method, self.rows = method, rows
        self.head = method.head
        self.tree = self.head * max(map(ARITY.get, method.neurons)) + 1
        self.domains = [(self.tree, 2 * self.tree - 1)]
        self.domains += [(2 * self.tree - 1, 2 * self.tree - 1 + self.head)] * method.thresholds
        self.length = self.domains[-1][1]
        letters = "abcdefghijklmnop"[:inputs]
        self.alphabets = [method.neurons + letters] * self.head + [letters] * (
            self.tree - self.head
        )
        self.alphabets += [DIGITS] * (self.length - self.tree)

    def run(self, fitness, seed):
        """Yields each generation."""
        rng = stream(seed, 0, 0)
        population = [self.random_network(rng) for _ in range(self.method.population)]
        for generation in itertools.count(1):
            yield population
            rng = stream(seed, generation, 0)
            population = self.select(population, list(map(fitness, population)), rng)
            self.vary(population[1:], rng)

    def random_network(self, rng):
        alphabets = [self.method.neurons, *self.alphabets[1:]]
        texts = [[rng.pick(alphabet) for alphabet in alphabets] for _ in range(self.method.genes)]
        count = 10 * len(self.domains)
        return [Gene(text, [rng.between(-2000, 2000) for _ in range(count)]) for text in texts]

    def select(self, population, scores, rng):
        wheel = list(itertools.accumulate(s if s >= self.rows / 2 else 1 for s in scores))
        chosen = [max(range(len(scores)), key=lambda index: (scores[index], index))]
        for _ in population[1:]:
            drawn = rng.unit() * wheel[-1]
            chosen.append(sum(upto <= drawn for upto in wheel))
        return [copy.deepcopy(population[index]) for index in chosen]

    def vary(self, networks, rng):
        method, genes = self.method, [gene for network in networks for gene in network]
        for gene, at in self.bernoulli(
            itertools.product(genes, range(self.length)), method.mutation, rng
        ):
            gene.symbols[at] = rng.pick(self.alphabets[at])
        places = itertools.product(genes, range(10 * len(self.domains)))
        for gene, at in self.bernoulli(places, method.weight_mutation, rng):
            gene.values[at] = rng.between(-2000, 2000)

        def picked(share):
            count = min(len(networks), int(share * method.population + 0.5))
            for place in range(count):
                other = rng.between(place, len(networks) - 1)
                networks[place], networks[other] = networks[other], networks[place]
            return networks[:count]

        for name in "is", "ris", "weight", "gene":
            for network in picked(getattr(method, f"{name}_transposition")):
                getattr(self, f"{name}_transposition")(network, rng)
        for name in "gene", "intragenic", "one_point":
            chosen = picked(getattr(method, f"{name}_recombination"))
            for first, second in zip(chosen[::2], chosen[1::2], strict=False):
                getattr(self, f"{name}_recombination")(first, second, rng)

    @staticmethod
    def bernoulli(places, chance, rng):
        gap = rng.gap(chance)
        for place in places:
            gap -= 1
            if gap < 0:
                yield place
                gap = rng.gap(chance)

    def is_transposition(self, network, rng):
        if self.head > 1:
            source, start = rng.pick(network).symbols[: self.tree], rng.below(self.tree)
            fragment = source[start:][: rng.pick(self.method.is_lengths)]
            insert(rng.pick(network).symbols, fragment, rng.between(1, self.head - 1), self.head)

    def ris_transposition(self, network, rng):
        symbols, start = rng.pick(network).symbols, rng.below(self.head)
        length = rng.pick(self.method.ris_lengths)
        if neurons := [at for at in range(start, self.head) if symbols[at] in ARITY]:
            insert(symbols, symbols[neurons[0] : self.tree][:length], 0, self.head)

    def weight_transposition(self, network, rng):
        symbols = rng.pick(network).symbols
        for first, end in self.domains:
            fragment = symbols[rng.between(first, end - 1) : end][
                : rng.pick(self.method.weight_lengths)
            ]
            insert(symbols, fragment, rng.between(first, end - 1), end)

    def gene_transposition(self, network, rng):
        if len(network) > 1:
            network.insert(0, network.pop(rng.between(1, len(network) - 1)))

    def gene_recombination(self, first, second, rng):
        at = rng.below(len(first))
        swap(first, second, at, at + 1)

    def intragenic_recombination(self, first, second, rng):
        at, cut = rng.below(len(first)), rng.below(self.length + 1)
        cuts = sorted([cut, rng.another(range(self.length + 1), cut)])
        swap(first[at].symbols, second[at].symbols, *cuts)

    def one_point_recombination(self, first, second, rng):
        cut = rng.between(1, len(first) * self.length - 1)
        for number, (ours, theirs) in enumerate(zip(first, second, strict=True)):
            swap(ours.symbols, theirs.symbols, max(cut - number * self.length, 0), self.length)
