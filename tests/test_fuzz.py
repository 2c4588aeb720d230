"""Mangled files and hostile values get an ordinary error: no crash, panic or hang.

Set EVOMATA_FUZZ_SECONDS to fuzz each reader for that long, from a fresh seed.
"""

import contextlib
import itertools
import json
import os
import random
import time

import numpy as np
import pytest

import evomata as em
import test_examples
import test_machine
import test_trail_files
from evomata import _core
from evomata.learning.prediction import predict_file
from evomata.studies import config, presets

SECONDS = float(os.environ.get("EVOMATA_FUZZ_SECONDS", 0))

MACHINE = em.Machine.from_dict(test_machine.WALK_THROUGH)
CLASSIFIER = em.learn(em.Examples(test_examples.ROWS * 9), seed=1).best
NETWORK = em.Network.from_genes([("DDDabab393257", [0.5] * 10)], inputs=2)
EXAMPLES = [*test_examples.FORMS.values(), "+ a\n- b b\n? a\n", "1 2\n1 2 a/x b/y\n", "abab\n"]
EXAMPLES += ["trace,input,output\n1,a,x\n1,b,y\n", "in;out\nup up;x y\n"]
READERS = {
    "machine": (em.Machine.load, [MACHINE.to_json(), CLASSIFIER.to_json()]),
    "dot": (em.Machine.load, [MACHINE.to_dot(), CLASSIFIER.to_dot()]),
    "network": (em.Network.load, [NETWORK.to_json()]),
    "trail": (em.Trail.load, list(test_trail_files.FORMS.values())),
    "pairs": (lambda path: em.Trail.load(path, (4, 3)), ["x,y\n1,0\n2,2\n", ".##.\n....\n....\n"]),
    "examples": (em.Examples.load, EXAMPLES),
    "sequence": (lambda path: em.Examples.load(path, "predict"), EXAMPLES),
    "predict": (lambda path: predict_file(CLASSIFIER, path), EXAMPLES),
    "truth table": (em.TruthTable.load, ["a,b,y\n0,0,1\n0,1,0\n", ",a,y\n0,0,-\n1,1,1\n", "0 1\n"]),
    "toml": (config.read, [config.to_toml(p.plan(), "") for p in presets.PRESETS.values()]),
}
SPLINTERS = [*'\n\r\t ,;"/|\\#.S01-[]{}=\0é²\u2028', "null", "true", "1e999", "-1", "[]", "{}"]
SPLINTERS += ["9" * 30, "9" * 5_000, "nan", '""', "\\ud800", "&#55296;", "->", "label", "\n\n"]


def mangled(text, rng):
    for _ in range(rng.randint(1, 4)):
        start, other = rng.randint(0, len(text)), rng.randint(0, len(text))
        end = start + rng.choice([0, 1, 1, 2, 5, 30])
        text = text[:start] + rng.choice(["", rng.choice(SPLINTERS), text[other:][:9]]) + text[end:]
    return text


@pytest.mark.parametrize("name", READERS)
def test_a_reader_reads_or_refuses_whatever_it_is_given(name, write):
    (read, samples), deadline = READERS[name], time.monotonic() + SECONDS
    rng, refused = random.Random(None if SECONDS else name), 0
    for count in itertools.count():
        if count >= 1_500 and time.monotonic() > deadline:
            break
        text = mangled(rng.choice(samples), rng)
        try:
            found = read(write(rng.choice(["file.txt", "file.csv"]), text))
        except em.InputError:
            refused += 1
            continue
        except BaseException as error:
            error.add_note(repr(text))
            raise
        if isinstance(found, em.Machine):
            assert em.Machine.from_text(found.to_json()) == found
    print(f"{name}: {count:,} files, {refused:,} refused")
    assert 0 < refused < count


def hostile_values():
    numbers = [0, 1, 2, 3, -1, 255, 65_535, 2**31, 2**64 - 1, 0.5, float("nan"), True, None]
    lists = [[], [0], [0, 1], [9, 9], [(1, 0)], [(65_535, 65_534)] * 2, [(0, 0)], [True]]
    shapes = [0, 1, 2, (0, 0), (1, 1), (2, 2), (1, 2, 5), (1, 0, 5), (2, 2, 0)]
    kinds = ["u1", "u2", "u4", "i8", "f8", "?"]
    arrays = [np.full(shape, fill, kind) for shape in shapes for kind in kinds for fill in (0, 2)]
    texts = ["", "{}", b"", b"\xff" * 99, (b"", 0), (b"ab", 1), (2, 1, 1, 1, False)]
    return numbers + lists + arrays + texts


def test_no_value_makes_a_binding_panic():
    """Each valid call has one or two arguments replaced. A panic is not an `Exception`."""
    machine, ant, words = MACHINE._core, em.Ant(steps=20).evaluator, np.array([0, 1], "u2")
    ends, ones = np.array([2], "u4"), np.ones(2, "u1")
    examples = em.Examples(test_examples.ROWS).evaluator
    trial = em.Search(em.Task("ab", "x"), em.ModularEP(parents=1))._run.trial
    calls = [
        (_core.Machine, machine.table(), machine.modules, None),
        (_core.Network, *NETWORK._core.parts),
        (_core.Ant, [(np.ones((2, 2), bool), 0, 0, 0)], 9, [2], 0.0),
        (_core.Examples, 2, 2, words, ends, words, False),
        (_core.TruthTable, 1, words, [True, False]),
        (_core.Episodes, [machine], 1),
        (_core.Episodes([machine], 1).step, np.zeros((1, 1), "i8")),
        (_core.Episodes([machine], 1).reset, np.ones((1, 1), bool)),
        (_core.check_size, 1, 1, 1),
        (machine.distinguish, machine, [0, 1], [0, 1]),
        (machine.trace, words, ends),
        (machine.prune, words, ends),
        (machine.run_records, ones, (b"\0\1", 1), [0, 1], (b"ab", 1), ones.copy()),
        (NETWORK._core.predict, words),
        (ant.walk, machine, 0, [0, 1], [0, 1]),
        (ant.score, [(1, 1)]),
        (ant.exhaust, 1, False, False, 1, lambda *_: False),
        (trial.tell, np.ones(1)),
        (trial.restore, trial.snapshot()),
        (_core.advance, [trial], 0.0),
        (_core.contests, [trial, trial], 1, False),
        (_core.parse_dot, "digraph {}"),
        (examples.merge_states, 9, 1.0),
        (examples.climbing_cost, 9),
        (_core.keep, [trial], np.ones((1, 2), bool)),
    ]
    values, rng, refused = hostile_values(), random.Random(0), 0
    for function, *valid in calls:
        # The valid call must get past the binding's signature, or its variants show nothing.
        with contextlib.suppress(em.InputError):
            function(*valid)
        for place, value in itertools.product(range(len(valid)), values):
            arguments = list(valid)
            arguments[rng.randrange(len(valid)) if rng.random() < 0.3 else place] = rng.choice(
                values
            )
            arguments[place] = value
            try:
                function(*arguments)
            except Exception:
                refused += 1
    assert refused > 5_000


@pytest.mark.parametrize(
    ("start", "task", "method"),
    [
        ("modular_ep", em.Ant(steps=20), em.ModularEP(parents=2)),
        ("freezing_ep", em.Ant(steps=20), em.FreezingEP(population=4)),
        ("climb_machines", em.Ant(steps=20), em.Climb()),
        ("climb_examples", em.Examples(test_examples.ROWS), em.Climb()),
        ("gep", em.TruthTable.parity(3), em.GEP(population=3)),
        ("climb_networks", em.TruthTable.parity(3), em.Climb()),
    ],
)
def test_no_setting_makes_a_trial_panic(monkeypatch, start, task, method):
    real, seen = getattr(_core, start), []
    monkeypatch.setattr(_core, start, lambda *arguments: seen.append(arguments) or real(*arguments))
    em.evolve(task, method, seed=1, threads=1, max_evaluations=50)
    ((settings, evaluator, setup),) = seen
    values = [0, 1, 3, -1, 0.5, 1e308, 2**40, 2**64 - 1, None, [], [0], [9_999], [[]], [[9_999]]]
    for key, value in itertools.product(json.loads(settings), values):
        with contextlib.suppress(em.InputError):
            trial = real(json.dumps(json.loads(settings) | {key: value}), evaluator, setup)
            for _ in range(3):
                _core.advance([trial], 1)
            assert trial.best
