"""Carrying out a plan."""

from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from evomata.common.errors import InputError, attach_result
from evomata.search.loop import choose_seed
from evomata.studies import catalogue
from evomata.studies.folder import Folder
from evomata.studies.local import Scheduler
from evomata.studies.plan import Job, Plan
from evomata.studies.recorder import Progress, Recorder
from evomata.studies.results import Study

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from evomata.studies.remote import Dispatcher

#: How many stored candidates of each kind are scored again to see if a function has changed.
PROBES = 16


def conduct(
    plan: Plan,
    folder: Folder | None,
    threads: int,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
) -> Study:
    """Run whatever the folder lacks. After Ctrl-C the study is returned incomplete."""
    plan.check_arms()
    plan = folder.claim(plan) if folder else replace(plan, seed=choose_seed(plan.seed))
    recorder = Recorder(plan, folder, progress)
    if folder:
        probes = _probe(plan, folder, recorder)
        if not folder.holds_more_than(plan):
            folder.write_manifest(plan, probes)
    work = plan, recorder.unfinished(), recorder.checkpoints, recorder.results, threads
    runner: Scheduler | Dispatcher
    if executor is None:
        runner = Scheduler(*work)
    else:
        from evomata.studies import remote

        runner = remote.Dispatcher(*work, executor)

    def so_far() -> Study:
        results = runner.unfinished() | recorder.results
        return Study.collect(plan.configuration(), results, plan.task)

    try:
        runner.run(lambda: recorder.tick(runner.checkpoints))
    except KeyboardInterrupt:
        pass
    except Exception as error:
        attach_result(error, so_far())
        raise
    finally:
        recorder.close(runner.checkpoints)
    return so_far()


def _probe(plan: Plan, folder: Folder, recorder: Recorder) -> list[Any]:
    """Notice a change in a user's function, which no setting shows, by scoring candidates again.

    Returns the random candidates and scores that the manifest keeps for this.
    """
    task = plan.task
    if task.evaluator:
        return []
    if (manifest := folder.manifest()) is None:
        runs = (plan.start(Job(next(iter(plan.arms)), -number)) for number in range(1, PROBES + 1))
        candidates = list(islice(chain.from_iterable(run.ask() for run in runs), PROBES))
        return [[c.to_dict(), s] for c, s in zip(candidates, task.scores(candidates), strict=True)]
    probes = list(manifest.get("probes", []))
    known = [(catalogue.candidate_from(document), score) for document, score in probes]
    # Under noise a trial's best was partly lucky, so only the random candidates can be compared.
    results = [] if task.noisy else list(recorder.results.values())[:PROBES]
    known += [(result.best, result.score) for result in results]
    then, now = (
        np.array([score for _, score in known]),
        np.array(task.scores([c for c, _ in known])),
    )
    if task.noisy:
        changed = len(now) > 4 and abs((now - then).mean()) > 2 * (now - then).std() + 1e-9
    else:
        changed = not np.allclose(then, now, rtol=1e-12, atol=0)
    if changed:
        worst = abs(now - then).argmax()
        advice = "" if task.noisy else "; if it is random, make the task with noisy=True"
        raise InputError(
            f"{folder.path} holds a different study: a stored machine scored {then[worst]} and now "
            f"scores {now[worst]}. If the function has changed, choose another folder{advice}"
        )
    return probes
