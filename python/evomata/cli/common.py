"""Options and output that the commands share."""

import itertools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from click import get_current_context, option
from click.core import ParameterSource

from evomata.common.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

INTERRUPTED = 130

as_json = option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
seed = option("--seed", type=int, help="Makes the run repeatable. Drawn if not given.")
threads = option("--threads", type=int, help="All cores if not given. Never changes a result.")
seconds = option("--seconds", "max_seconds", type=float, help="Stop after this long.")
start = option(
    "--from", "starts", multiple=True, metavar="FILE", help="Go on from a machine. May be repeated."
)


def machine_out(default: str | None) -> Callable[[F], F]:
    def check(_context: object, _option: object, path: str | None) -> str | None:
        from evomata.common.files import check_writable

        if path is not None:
            check_writable(path)
        return path

    help_ = "Where to save the machine."
    return option("--out", default=default, metavar="FILE", callback=check, help=help_)


def spare_inputs(out: str, inputs: Sequence[str]) -> str:
    """Where to save without replacing one of the inputs: a default `out` gives way to them."""

    def is_input(path: Path) -> bool:
        return path.exists() and any(path.samefile(given) for given in inputs)

    path = Path(out)
    if not is_input(path):
        return out
    if get_current_context().get_parameter_source("out") is not ParameterSource.DEFAULT:
        raise InputError(f"{out} is also an input; choose another file with --out")
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return str(next(free for free in numbered if not free.exists()))


def show(as_json: bool, document: Mapping[str, Any], text: str, interrupted: bool = False) -> None:
    """Print a command's result, and end as Ctrl-C asks if that is what cut it short."""
    import json

    print(json.dumps(document) if as_json else text)
    if interrupted:
        sys.exit(INTERRUPTED)


@contextmanager
def progress_bars(total: int) -> Iterator[Callable[[Mapping[str, int]], None] | None]:
    """A bar for each name, on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    label = progress.TextColumn("{task.description}", markup=False)
    layout = (
        label,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*layout, console=Console(stderr=True), transient=True) as bars:
        known: dict[str, progress.TaskID] = {}

        def update(done: Mapping[str, int]) -> None:
            for name, count in done.items():
                if name not in known:
                    known[name] = bars.add_task(name, total=total)
                bars.update(known[name], completed=count)

        yield update


@contextmanager
def status_line(describe: Callable[[Any], str]) -> Iterator[Callable[[Any], None] | None]:
    """One changing line, on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda so_far: status.update(Text(describe(so_far)))
