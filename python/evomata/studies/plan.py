"""What a study is to do."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from evomata.common.errors import InputError, brief, located
from evomata.common.settings import checked
from evomata.methods.base import Method
from evomata.search.loop import ALGORITHMS_VERSION, Budget, Checkpoint, Run, check_pair, choose_seed
from evomata.tasks.base import BaseTask

MAX_TRIALS = 1_000_000
MAX_ARM_NAME = 60


class Job(NamedTuple):
    arm: str
    trial: int


@dataclass(frozen=True)
class Plan:
    task: BaseTask[Any]
    arms: Mapping[str, Method]
    trials: int = 50
    #: None until one is drawn, or taken from the run folder.
    seed: int | None = None
    budget: Budget = field(default_factory=Budget)

    def __post_init__(self) -> None:
        trials = checked("trials", self.trials, Annotated[int, Meta(ge=1, le=MAX_TRIALS)])
        object.__setattr__(self, "trials", trials)
        object.__setattr__(self, "seed", None if self.seed is None else choose_seed(self.seed))
        if not isinstance(self.arms, Mapping) or not self.arms:
            raise InputError(f"arms must map at least one name to a method, not {brief(self.arms)}")
        for name, method in self.arms.items():
            if not (isinstance(name, str) and name.isprintable()):
                raise InputError(f"an arm's name must be printable text, not {brief(name)}")
            if not 1 <= len(name.encode()) <= MAX_ARM_NAME:
                raise InputError(f"an arm's name takes 1 to {MAX_ARM_NAME} bytes: {brief(name)}")
            with located(f"arm {name!r}"):
                check_pair(self.task, method)

    def check_arms(self) -> None:
        """Refuse now whatever would be refused when an arm's turn comes."""
        for name, method in self.arms.items():
            with located(f"arm {name!r}"):
                Run(self.task, method, self.budget, seed=0)

    def jobs(self) -> list[Job]:
        return [Job(arm, trial) for arm in self.arms for trial in range(self.trials)]

    def start(self, job: Job, checkpoint: Checkpoint | None = None, threads: int = 1) -> Run[Any]:
        assert self.seed is not None
        run = Run(self.task, self.arms[job.arm], self.budget, self.seed, *job, threads)
        if checkpoint:
            run.resume(checkpoint)
        return run

    def configuration(self) -> dict[str, Any]:
        """Every setting, in the form of a configuration file."""
        arms = {name: {"method": arm.name} | arm.settings() for name, arm in self.arms.items()}
        task = {"kind": self.task.kind} | self.task.settings()
        top = {"trials": self.trials, "seed": self.seed} | self.budget.settings()
        return dict(json.loads(json.dumps(top | {"task": task, "arms": arms})))

    def identity(self) -> dict[str, Any]:
        """All that the result of a trial depends on."""
        identity = self.configuration() | {"algorithms": ALGORITHMS_VERSION}
        identity["task"] = {"kind": self.task.kind} | json.loads(json.dumps(self.task.describe()))
        del identity["trials"]
        return identity
