"""Applying a machine to a file of sequences, in the way that its purpose says."""

from pathlib import Path

from evomata.common import files
from evomata.common.errors import InputError, located
from evomata.learning import examples_file
from evomata.learning.examples import never_seen
from evomata.machines.machine import Machine


def predict_file(machine: Machine, path: files.PathLike) -> list[str]:
    """A class for each sequence, the outputs for each trace, or the guess after each symbol.

    A machine without a purpose gives all its outputs, as for traces.
    """
    known = {str(symbol): symbol for symbol in machine.inputs}
    purpose, lines = machine.purpose or "transduce", []
    with located(path):
        _, records = examples_file.parse(files.read_text(path), Path(path).suffix, purpose, known)
        for line, words, _ in records:
            if unknowns := set(words) - known.keys():
                error = never_seen(min(unknowns, key=words.index), machine)
                raise InputError(f"line {line}: {error}")
            outputs = list(map(str, machine.run(map(known.__getitem__, words))))
            if purpose == "classify":
                if not outputs and machine.initial_output is None:
                    raise InputError(
                        f"line {line}: the machine has no class for the empty sequence"
                    )
                lines.append(outputs[-1] if outputs else str(machine.initial_output))
            else:
                lines += outputs if purpose == "predict" else [" ".join(outputs)]
    return lines
