"""Options and output that the commands share."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Exit, Option

INTERRUPTED = 130

Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int | None, Option(help="Makes the run repeatable. Drawn if not given.")]
Threads = Annotated[int | None, Option(help="All cores if not given. Never changes a result.")]
Seconds = Annotated[float | None, Option(help="Stop after this long.")]


def show(as_json: bool, document: Mapping[str, Any], text: str, interrupted: bool = False) -> None:
    """Print a command's result, and end as Ctrl-C asks if that is what cut it short."""
    import json

    print(json.dumps(document) if as_json else text)
    if interrupted:
        raise Exit(INTERRUPTED)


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
def status_line() -> Iterator[Callable[[str], None]]:
    """One changing line, on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda text: status.update(Text(text))
