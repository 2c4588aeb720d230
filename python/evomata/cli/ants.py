"""The commands for the ant."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, command, option

from evomata.cli import common
from evomata.common.errors import InputError, located

if TYPE_CHECKING:
    from evomata.cli.output import Output
    from evomata.tasks.ant.task import Ant

_ANT_OPTIONS = [
    option(
        "--trail",
        multiple=True,
        default=["john-muir"],
        help="john-muir, santa-fe, los-altos or a file. May be repeated.",
    ),
    option("--steps", default=600, help="Actions in one walk."),
    option("--start", metavar="X,Y", help="By default the trail's S, or 0,0."),
    option("--heading", default="east", help="east, south, west or north."),
    option(
        "--actions", default="left,right,move", help="What a search may use; wait is the fourth."
    ),
    option("--size", metavar="WIDTH,HEIGHT", help="For a file of x,y pairs."),
]


def _takes_an_ant(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that describe an ant, and passes on the ant in their place."""

    @functools.wraps(function)
    def with_ant(
        start: str | None, heading: str, actions: str, size: str | None, **rest: Any
    ) -> None:
        from evomata.tasks.ant.task import Ant

        settings = {
            "trail": rest.pop("trail"),
            "steps": rest.pop("steps"),
            "start": _pair("--start", start),
            "heading": heading.lower(),
            "actions": int(actions) if actions in ("3", "4") else _words(actions),
            "size": _pair("--size", size),
        }
        function(Ant.from_table(settings), **rest)

    return functools.reduce(lambda it, add: add(it), reversed(_ANT_OPTIONS), with_ant)


def _words(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def _pair(name: str, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    try:
        first, second = map(int, _words(text.replace("x", ",")))
    except ValueError:
        raise InputError(f"{name} takes two integers, as in 3,4; not {text!r}") from None
    return first, second


def _output(ant: "Ant", out: str | None, ending: str, starts: Iterable[str] = ()) -> "Output":
    from evomata.cli.output import Output

    trails = [trail.name for trail in ant.trails]
    name = "+".join(Path(trail).stem for trail in trails)[:100]
    return Output(out, name + ending, [*trails, *starts])


@command
@argument("machine")
@_takes_an_ant
@common.as_json
def score(ant: "Ant", machine: str, as_json: bool) -> None:
    """Walk a machine, JSON or DOT, and say what it ate."""
    from evomata.machines.machine import Machine

    loaded = Machine.load(machine)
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
    common.show(as_json, totals | {"trails": each}, "\n".join(map(line.format_map, each)))


@command
@_takes_an_ant
@option("--states", type=int, help="At most. By default 10, or as many as --from takes.")
@common.start
@option("--hints/--no-hints", default=True, help="Lean toward eating on sight.")
@option("--evaluations", "max_evaluations", type=int, help="Stop after this many.")
@common.seconds
@common.seed
@common.threads
@common.machine_out("TRAIL")
@common.as_json
def solve(
    ant: "Ant",
    states: int | None,
    starts: tuple[str, ...],
    hints: bool,
    out: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Search for a machine that eats all the food."""
    from evomata.methods.climb import Climb
    from evomata.search.evolve import evolve
    from evomata.spaces.machines import load_starts

    options["start"], output = load_starts(starts), _output(ant, out, "", starts)
    line = "{0.score:g} of {1} pellets, {0.evaluations:,} evaluations"
    with common.following(lambda so_far: line.format(so_far, ant.total_food), output) as progress:
        result = evolve(ant, Climb(states=states, hints=hints), progress=progress, **options)
        output.save(result.best)
    document = {
        "solved": result.solved,
        "evaluations": result.evaluations,
        "food": int(result.score),
        "last_meal": max(walk.last_meal for walk in ant.walks(result.best)),
        "total_food": ant.total_food,
        "states": result.best.n_states,
        "seed": result.seed,
    } | output.as_json()
    summary = (
        "{outcome}: {food} of {total_food} pellets by step {last_meal}, with {states} states, "
        "after {evaluations:,} evaluations.\nSeed {seed}. {output}"
    ).format(outcome="Solved" if result.solved else "Not solved", output=output, **document)
    common.show(as_json, document, f"{result.best}\n\n{summary}", result.stopped == "unfinished")


@command
@_takes_an_ant
@option("--max-states", type=int, help="Give up after this size.")
@option("--eat-on-sight", is_flag=True, help="Assume that the ant moves whenever food is ahead.")
@option("--fastest", is_flag=True, help="Find the fewest steps at the smallest size.")
@common.seconds
@common.threads
@common.machine_out("TRAIL-smallest")
@common.as_json
def smallest(ant: "Ant", out: str | None, as_json: bool, **options: Any) -> None:
    """Prove how few states can eat all the food.

    If it is stopped, the same command goes on from where it was.
    """
    from evomata.tasks.ant.proof import smallest

    output = _output(ant, out, "-smallest")
    folder = Path("runs") if output.is_pipe else output.path.parent
    line = "{1} states: {0.share_done:.1%} of the branches, {0.nodes:,} nodes"
    with common.following(lambda it: line.format(it, it.ruled_out + 1), output) as progress:
        proof = smallest(ant, progress=progress, checkpoints=folder, **options)
        if proof.best:
            output.save(proof.best)
    names = "states", "ruled_out", "steps", "fastest", "complete", "nodes", "assumptions"
    document = {name: getattr(proof, name) for name in names} | output.as_json()
    text = f"{proof.best}\n\n{proof}\n{output}" if proof.best else str(proof)
    more = "" if proof.complete else "\nThe same command goes on from here."
    common.show(as_json, document, text + more, proof.interrupted)
