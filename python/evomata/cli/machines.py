"""The commands `learn`, `predict` and `export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evomata.cli.common import Json, Seconds, Seed, Threads, show, status_line
from evomata.errors import InputError, located, unknown

_EXPORTS = ("json", "dot", "svg", "c", "python", "text")


def learn(
    file: Annotated[Path, Argument(help="Examples: Abbadingo, StaMinA or CSV; or one sequence.")],
    purpose: Annotated[
        str | None,
        Option(metavar="classify|transduce|predict", help="Only if the file leaves it open."),
    ] = None,
    max_states: Annotated[int | None, Option(help="At most.")] = None,
    holdout: Annotated[float, Option(help="The share kept back to measure accuracy.")] = 0.1,
    seed: Seed = None,
    seconds: Seconds = None,
    threads: Threads = None,
    out: Annotated[Path, Option(help="Where to save the machine.")] = Path("runs/learned.json"),
    as_json: Json = False,
) -> None:
    """Learn a small machine from examples, some of which may be wrong."""
    from evomata import learning
    from evomata.files import check_writable
    from evomata.tasks.examples import Examples

    examples = Examples.load(file, purpose)
    check_writable(out)
    with status_line() as status:
        learned = learning.learn(
            examples,
            max_states=max_states,
            holdout=holdout,
            seed=seed,
            max_seconds=seconds,
            threads=threads,
            progress=lambda so_far: status(
                f"{so_far.states} states fit {so_far.training_accuracy:.1%} of the training labels"
            ),
        )
    learned.best.save(out)
    names = (
        "states",
        "accuracy",
        "baseline",
        "pattern",
        "held_out",
        "evaluations",
        "stopped",
        "seed",
    )
    lines = [examples.lines[row] for row in learned.mislabelled]
    document = {name: getattr(learned, name) for name in names} | {"mislabelled_lines": lines}
    text = f"{learned}\nSeed {learned.seed}. Saved as {out}"
    show(as_json, document, text, learned.stopped == "unfinished")


def predict(
    machine: Annotated[Path, Argument(help="A machine file, JSON or DOT.")],
    file: Annotated[
        Path, Argument(help="Sequences, in any form that learn reads. Labels are ignored.")
    ],
) -> None:
    """Print one prediction a line: a class, a trace's outputs, or the symbol that comes next."""
    from evomata.machine import Machine
    from evomata.prediction import predict_file

    lines = predict_file(Machine.load(machine), file)
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())


def export(
    machine: Annotated[Path, Argument(help="A machine file, JSON or DOT; or a network file.")],
    to: Annotated[str, Option(metavar="|".join(_EXPORTS), help="The format to print.")],
    minimize: Annotated[
        bool, Option("--minimize", help="Export the smallest flat equivalent.")
    ] = False,
    name: Annotated[str, Option(help="What each name in the C code begins with.")] = "machine",
) -> None:
    """Print a machine as a diagram, as code or in another format."""
    from evomata import files, network
    from evomata.machine import Machine

    if (to := to.lower()) not in _EXPORTS:
        raise unknown("format", to, _EXPORTS)
    with located(machine):
        text = files.read_text(machine)
        loaded: Machine | network.Network
        if network.FORMAT in text and files.parse_json(text).get("format") == network.FORMAT:
            loaded = network.Network.from_dict(files.parse_json(text))
            if minimize or to in ("c", "python"):
                raise InputError(
                    "a network exports as json, dot, svg or text, and is not minimised"
                )
        else:
            loaded = Machine.from_text(text)
            loaded = loaded.minimize() if minimize else loaded
        arguments = [name] if to == "c" else []
        exported = f"{loaded}\n" if to == "text" else getattr(loaded, f"to_{to}")(*arguments)
    sys.stdout.buffer.write(exported.encode())
