"""The commands `learn`, `predict` and `export`."""

import sys
from pathlib import Path
from typing import Any

from click import argument, command, option

from evomata.cli import common
from evomata.common.errors import InputError, located, unknown

_EXPORTS = ("json", "dot", "svg", "c", "python", "text")


@command
@argument("file")
@option("--purpose", metavar="classify|transduce|predict", help="If the file leaves it open.")
@option("--max-states", type=int, help="At most.")
@option("--holdout", default=0.1, help="The share kept back to measure accuracy.")
@common.seconds
@common.seed
@common.threads
@common.machine_out("NAME")
@common.as_json
def learn(file: str, purpose: str | None, out: str | None, as_json: bool, **options: Any) -> None:
    """Learn a small machine from noisy examples.

    FILE is in the Abbadingo, StaMinA or CSV format, or holds one long sequence.
    """
    from evomata.cli.output import Output
    from evomata.learning.examples import Examples
    from evomata.learning.learn import learn

    output, examples = Output(out, Path(file).stem, [file]), Examples.load(file, purpose)
    line = "{0.states} states fit {0.training_accuracy:.1%} of the training labels"
    with common.following(line.format, output) as progress:
        learned = learn(examples, progress=progress, **options)
        output.save(learned.best)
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
    document |= output.as_json()
    text = f"{repr(examples)[1:-1]}\n{learned}"
    if lines:
        more = "... (--json lists all)" if len(lines) > 15 else ""
        text += f"\nTheir lines: {', '.join(map(str, lines[:15]))}{more}"
    text += f"\nSeed {learned.seed}. {output}"
    common.show(as_json, document, text, learned.stopped == "unfinished")


@command
@argument("machine")
@argument("file")
def predict(machine: str, file: str) -> None:
    """Print a machine's predictions, one a line.

    Each is a class, a trace's outputs, or the symbol that comes next. FILE may be in any form
    that learn reads, or have one sequence on each line. Its labels are ignored.
    """
    from evomata.learning.prediction import predict_file
    from evomata.machines.machine import Machine

    _print_exactly("".join(f"{line}\n" for line in predict_file(Machine.load(machine), file)))


@command
@argument("machine")
@option("--to", required=True, metavar="|".join(_EXPORTS), help="The format to print.")
@option("--minimize", is_flag=True, help="Export the smallest flat equivalent.")
@option("--name", default="machine", help="What each name in the C code begins with.")
def export(machine: str, to: str, minimize: bool, name: str) -> None:
    """Print a machine or network as code or a diagram."""
    from evomata.common import files
    from evomata.machines.machine import Machine
    from evomata.studies import catalogue

    if (to := to.lower()) not in _EXPORTS:
        raise unknown("format", to, _EXPORTS)
    with located(machine):
        text = files.read_text(machine)
        if files.looks_like_json(text):
            loaded = catalogue.candidate_from(files.parse_json(text))
        else:
            loaded = Machine.from_text(text)
        offered = [form for form in _EXPORTS if form == "text" or hasattr(loaded, f"to_{form}")]
        if to not in offered or (minimize and not isinstance(loaded, Machine)):
            kind = type(loaded).__name__.lower()
            raise InputError(f"a {kind} exports only as it is, and as {', '.join(offered)}")
        loaded = loaded.minimize() if minimize else loaded
        arguments = [name] if to == "c" else []
        _print_exactly(f"{loaded}\n" if to == "text" else getattr(loaded, f"to_{to}")(*arguments))


def _print_exactly(text: str) -> None:
    """In UTF-8 whatever the terminal's encoding, as this output goes to files and programs."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
