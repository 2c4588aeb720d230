"""The command line. Each command imports what it needs when it runs, to start quickly."""

import os
import sys
import warnings

import typer

from evomata.cli import ants, machines, studies
from evomata.errors import InputError, StorageError

app = typer.Typer(
    help="Evolve small, readable state machines.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(studies.run, studies.init),
    *(ants.solve, ants.smallest, ants.score),
    *(machines.learn, machines.predict, machines.export),
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from evomata import __version__

        print(f"evomata {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Print the version."
    ),
) -> None:
    pass


def main() -> None:
    # Nothing here multiplies matrices, and idle BLAS threads spin on the cores that we need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.filterwarnings("ignore", "interrupted:")
    try:
        app(prog_name="evomata")
    except InputError as error:
        _fail(str(error), 2)
    except StorageError as error:
        _fail(f"{error}. What was saved is intact; put that right and run the command again", 1)
    except MemoryError:
        _fail("there is not enough memory for this input", 1)


def _fail(message: str, status: int) -> None:
    print(f"evomata: {message}", file=sys.stderr)
    sys.exit(status)
