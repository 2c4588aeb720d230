"""An ant's walks, as the data that `replay.js` plays."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evomata.machines.machine import Machine
from evomata.tasks.ant.task import SENSES, Ant

#: A longer walk is replayed only this far.
MAX_REPLAY_STEPS = 20_000


def replays(ant: Ant, machine: Machine) -> Iterator[dict[str, Any]]:
    for walk in ant.walks(machine):
        runner, steps = machine.runner(), []
        for saw_food in walk.saw_food[:MAX_REPLAY_STEPS]:
            state = f"m{runner.module}s{runner.state}"
            steps.append([state, SENSES[saw_food], runner.step(SENSES[saw_food])])
        yield {
            "trail": walk.trail.name,
            "size": walk.trail.size,
            "food": np.flatnonzero(walk.trail.food).tolist(),
            "gaps": np.flatnonzero(walk.trail.gaps).tolist(),
            "poses": np.column_stack([walk.path, walk.headings])[: len(steps) + 1].tolist(),
            "meals": walk.meals,
            "steps": steps,
        }
