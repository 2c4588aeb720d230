"""Which labels to learn from, and which to keep back for measuring accuracy."""

import itertools
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomata.common.seeds import trial_key
from evomata.learning.examples import Examples

#: With fewer sequences than this, no whole one is held out.
LEAST_SEQUENCES = 20


def split(
    examples: Examples, share: float, seed: int
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each label: whether it is learned from, and whether it is held out.

    Copies of a sequence are not independent. They stay on one side, or the test would be leaked,
    and are learned from once, or noise that was copied would look like a pattern.
    """
    (symbols, ends), lengths = examples.sequences, examples.sequences.lengths
    keys = _keys(symbols, ends)
    if examples.has_initial_output:
        labels, spread = examples.labels.tolist(), np.ones_like(lengths)
    else:
        labels, spread = _keys(examples.labels, ends), lengths
    distinct = sorted(set(keys), key=lambda key: (len(key), key))
    if len(distinct) >= LEAST_SEQUENCES:
        # The shortest sequences are few and say most about the start, so they are always learned.
        longer = sorted(
            distinct[len(distinct) // 10 + 1 :], key=lambda k: trial_key(seed, k.hex(), 0)
        )
        chosen = set(longer[: int(share * len(distinct))])
        held = np.array([key in chosen for key in keys]).repeat(spread)
    else:
        # The end of each trace. A class is at place 0, and so is never held out.
        places = np.arange(spread.sum()) - (spread.cumsum() - spread).repeat(spread)
        held = places >= np.ceil((1 - share) * spread).repeat(spread)
    return _representatives(keys, labels).repeat(spread) & ~held, held


def _keys(numbers: NDArray[np.uint16], ends: NDArray[np.uint32]) -> list[bytes]:
    packed, offsets = numbers.astype("<u2").tobytes(), [0, *(2 * ends).tolist()]
    return [packed[start:end] for start, end in itertools.pairwise(offsets)]


def _representatives(keys: list[bytes], labels: list[Any]) -> NDArray[np.bool_]:
    """One row for each sequence's commonest label, or for each of them if several tie."""
    rows = dict(zip(zip(keys, labels, strict=True), range(len(keys)), strict=True))
    counts, most = Counter(zip(keys, labels, strict=True)), defaultdict[bytes, int](int)
    for (key, _), count in counts.items():
        most[key] = max(most[key], count)
    chosen = np.zeros(len(keys), bool)
    chosen[[row for pair, row in rows.items() if counts[pair] == most[pair[0]]]] = True
    return chosen
