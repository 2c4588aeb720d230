"""Mangled files get an ordinary error: no crash, panic or hang.

Set EVOMATA_FUZZ_SECONDS to fuzz each reader for that long, from a fresh seed.
"""

import itertools
import os
import random
import time

import pytest

import evomata as em
import test_examples
import test_machine
import test_trail_files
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
