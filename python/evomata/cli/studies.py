"""The commands `run` and `init`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from evomata.cli.common import INTERRUPTED, Json, Seed, Threads, progress_bars

if TYPE_CHECKING:
    from evomata.studies.results import Study

_PRESETS = "modular-ant, freezing-ant, gep-mux or gep-xor"


def run(
    source: Annotated[str, Argument(metavar="PRESET|FILE.toml", help=f"{_PRESETS}; or a file.")],
    trials: Annotated[int | None, Option(help="In each arm. More extends a study.")] = None,
    seed: Seed = None,
    threads: Threads = None,
    out: Annotated[Path | None, Option(help="The run folder.  [default: runs/NAME]")] = None,
    report: Annotated[bool, Option(help="Write report.html and statistics.json.")] = True,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster there.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run a study, or resume it, and compare its arms."""
    import json
    from dataclasses import replace

    from evomata.experiment import run_plan
    from evomata.studies import config, exports, presets

    is_file = source not in presets.PRESETS and (Path(source).suffix or Path(source).exists())
    plan = config.read(source) if is_file else presets.find(source).plan()
    plan = replace(plan, trials=plan.trials if trials is None else trials)
    plan = replace(plan, seed=plan.seed if seed is None else seed)
    out = out or Path("runs", Path(source).stem)
    with ExitStack() as stack:
        executor = None
        if scheduler is not None:
            from evomata.studies.remote import dask_executor

            executor, threads = stack.enter_context(dask_executor(scheduler))
        progress = stack.enter_context(progress_bars(plan.trials))
        study = run_plan(plan, out, report, threads, executor, progress)
    if as_json:
        print(json.dumps(exports.summary(study) | {"out": str(out)}))
    elif study.complete:
        print(_describe(study, out, report))
    if not study.complete:
        print(f"Interrupted. All is saved in {out}; the same command goes on.", file=sys.stderr)
        raise Exit(INTERRUPTED)


def _describe(study: "Study", out: Path, report: bool) -> str:
    from evomata.formats.text import columns
    from evomata.studies import exports, presets

    parts = [str(study)]
    if published := presets.beside_published(study):
        preset, table = published
        parts += columns(table), preset.note
    names = ["report.html"] * report + [exports.best_file(arm) for arm in study.arms.values()]
    parts.append(f"Seed {study.seed}. Saved in {out}: {', '.join(names)}, trials.csv, history.csv")
    return "\n\n".join(parts)


def init(preset: Annotated[str, Argument(help=f"{_PRESETS}.")]) -> None:
    """Print a preset as a commented TOML file, to edit and run."""
    from evomata.studies import config, presets

    found = presets.find(preset)
    print(config.to_toml(found.plan(), f"{found.about}\nAfter {found.source}."), end="")
