"""The commands for the ant."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from evomata.cli.common import Json, Seconds, Seed, Threads, show, status_line
from evomata.errors import InputError, located

if TYPE_CHECKING:
    from evomata.tasks.ant import Ant

Trails = Annotated[
    list[str] | None,
    Option(
        "--trail",
        help="john-muir (the default), santa-fe, los-altos or a file. May be repeated.",
    ),
]
Steps = Annotated[int, Option(help="Actions in one walk.")]
Start = Annotated[str | None, Option(metavar="X,Y", help="[default: the trail's S, or 0,0]")]
Heading = Annotated[str, Option(help="east, south, west or north.")]
Actions = Annotated[str, Option(help="What a search may use, of left, right, move and wait.")]
Size = Annotated[str | None, Option(metavar="WIDTH,HEIGHT", help="For a file of x,y pairs.")]

_THREE_ACTIONS = "left,right,move"


def _pair(option: str, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    try:
        first, second = map(int, text.lower().replace("x", ",").replace(",", " ").split())
    except ValueError:
        raise InputError(f"{option} takes two integers, as in 3,4; not {text!r}") from None
    return first, second


def _ant(
    trails: list[str] | None,
    steps: int,
    start: str | None,
    heading: str,
    actions: str,
    size: str | None,
) -> "Ant":
    from evomata.tasks.ant import Ant

    return Ant.from_table(
        {
            "trail": trails or "john-muir",
            "steps": steps,
            "start": _pair("--start", start),
            "heading": heading.lower(),
            "actions": int(actions)
            if actions in ("3", "4")
            else actions.lower().replace(",", " ").split(),
            "size": _pair("--size", size),
        }
    )


def score(
    machine: Annotated[Path, Argument(help="A machine file, JSON or DOT.")],
    trails: Trails = None,
    steps: Steps = 600,
    start: Start = None,
    heading: Heading = "east",
    actions: Actions = _THREE_ACTIONS,
    size: Size = None,
    as_json: Json = False,
) -> None:
    """Walk a machine over a trail, and say what it ate."""
    from evomata.machine import Machine

    ant, loaded = _ant(trails, steps, start, heading, actions, size), Machine.load(machine)
    with located(machine):
        walks = ant.walks(loaded)
    each = [
        {
            "trail": w.trail.name,
            "food": w.food,
            "last_meal": w.last_meal,
            "total_food": w.total_food,
        }
        for w in walks
    ]
    totals = {
        "food": sum(walk.food for walk in walks),
        "last_meal": max(walk.last_meal for walk in walks),
        "total_food": ant.total_food,
    }
    line = "{trail}: ate {food} of {total_food} pellets, the last at step {last_meal}"
    show(as_json, totals | {"trails": each}, "\n".join(map(line.format_map, each)))


def solve(
    trails: Trails = None,
    steps: Steps = 600,
    states: Annotated[int | None, Option(help="At most.  [default: 10]")] = None,
    seed: Seed = None,
    seconds: Seconds = None,
    evaluations: Annotated[int | None, Option(help="Stop after this many.")] = None,
    hints: Annotated[bool, Option(help="Lean toward eating on sight.")] = True,
    out: Annotated[Path, Option(help="Where to save the machine.")] = Path("runs/solve.json"),
    threads: Threads = None,
    start: Start = None,
    heading: Heading = "east",
    actions: Actions = _THREE_ACTIONS,
    size: Size = None,
    as_json: Json = False,
) -> None:
    """Search for a machine that eats all the food."""
    from evomata.files import check_writable
    from evomata.methods.climb import Climb
    from evomata.search import evolve

    ant = _ant(trails, steps, start, heading, actions, size)
    check_writable(out)
    with status_line() as status:
        result = evolve(
            ant,
            Climb(states=states, hints=hints),
            seed=seed,
            threads=threads,
            max_evaluations=evaluations,
            max_seconds=seconds,
            progress=lambda so_far: status(
                f"{so_far.score:g} of {ant.total_food} pellets, {so_far.evaluations:,} evaluations"
            ),
        )
    result.best.save(out)
    last_meal = max(walk.last_meal for walk in ant.walks(result.best))
    document = {
        "solved": result.solved,
        "evaluations": result.evaluations,
        "food": int(result.score),
        "last_meal": last_meal,
        "total_food": ant.total_food,
        "states": result.best.n_states,
        "seed": result.seed,
    }
    summary = (
        "{outcome}: {food} of {total_food} pellets by step {last_meal}, with {states} states, "
        "after {evaluations:,} evaluations.\nSeed {seed}. Saved as {out}"
    ).format(outcome="Solved" if result.solved else "Not solved", out=out, **document)
    show(as_json, document, f"{result.best}\n\n{summary}", result.stopped == "unfinished")


def smallest(
    trails: Trails = None,
    steps: Steps = 600,
    max_states: Annotated[int | None, Option(help="Give up after this size.")] = None,
    eat_on_sight: Annotated[
        bool, Option("--eat-on-sight", help="Assume that the ant moves whenever food is ahead.")
    ] = False,
    fastest: Annotated[
        bool, Option("--fastest", help="Find the fewest steps at that size.")
    ] = False,
    seconds: Seconds = None,
    out: Annotated[Path | None, Option(help="Where to save the machine.")] = None,
    threads: Threads = None,
    start: Start = None,
    heading: Heading = "east",
    actions: Actions = _THREE_ACTIONS,
    size: Size = None,
    as_json: Json = False,
) -> None:
    """Prove how few states can eat all the food."""
    from evomata import exact
    from evomata.files import check_writable

    ant = _ant(trails, steps, start, heading, actions, size)
    if out:
        check_writable(out)
    with status_line() as status:
        proof = exact.smallest(
            ant,
            max_states=max_states,
            eat_on_sight=eat_on_sight,
            fastest=fastest,
            threads=threads,
            max_seconds=seconds,
            progress=lambda so_far: status(
                f"{so_far.ruled_out + 1} states: {so_far.share_done:.1%} of the branches, "
                f"{so_far.nodes:,} nodes"
            ),
        )
    if proof.best and out:
        proof.best.save(out)
    names = "states", "ruled_out", "steps", "fastest", "complete", "nodes", "assumptions"
    text = f"{proof.best}\n\n{proof}" if proof.best else str(proof)
    show(as_json, {name: getattr(proof, name) for name in names}, text, proof.interrupted)
