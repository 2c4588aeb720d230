"""Noticing a change in a user's code, which no setting shows, by running it again."""

from collections.abc import Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from evomata.common.errors import InputError
from evomata.search.checkpoint import Checkpoint
from evomata.search.loop import Run, advance
from evomata.search.result import History, Result
from evomata.studies import catalogue
from evomata.studies.folder import Folder
from evomata.studies.plan import Job, Plan

#: How many random candidates, and how many trials' best, are scored again.
PROBES = 16
#: The longest that a trial is repeated for.
REPEAT_SECONDS = 1.0


def check_for_changes(
    plan: Plan,
    folder: Folder,
    results: Mapping[Job, Result[Any]],
    checkpoints: Mapping[Job, Checkpoint],
) -> list[Any]:
    """Refuse a folder whose task or methods behaved otherwise. Returns its manifest's probes."""
    if (manifest := folder.manifest()) is None:
        return _make_probes(plan)
    probes = list(manifest.get("probes", []))
    changes = (_changed_course(plan, arm, results, checkpoints) for arm in plan.arms)
    if change := _changed_score(plan, probes, results) or next(filter(None, changes), None):
        raise InputError(f"{folder.path} holds a different study: {change}")
    return probes


def _changed_course(
    plan: Plan, arm: str, results: Mapping[Job, Result[Any]], checkpoints: Mapping[Job, Checkpoint]
) -> str | None:
    """Repeats the first half of the arm's longest trial, in which its best changes most."""
    if not (plan.arms[arm].calls_user_code and plan.task.evaluator.deterministic):
        return None
    known = {job: result for job, result in results.items() if job.arm == arm} or {
        job: result
        for job, checkpoint in checkpoints.items()
        if job.arm == arm and (result := plan.begin(job, checkpoint).result(simplify=False))
    }
    if not known:
        return None
    job = max(known, key=lambda job: known[job].generations)
    last = known[job].generations // 2
    repeated = _repeat(plan.begin(job), last)
    # A method that does not even repeat itself cannot be compared.
    if _agree(repeated, known[job].history, last) or not _agree(
        repeated, _repeat(plan.begin(job), last), last
    ):
        return None
    return (
        f"trial {job.trial} of arm {arm!r} now takes another course. "
        "If its code has changed, choose another folder"
    )


def _repeat(run: Run[Any], last_generation: int) -> History:
    while not run.stopped and run.trial.counts[0] <= last_generation:
        advance([run])
        if run.has_begun and run.seconds > REPEAT_SECONDS:
            break
    result = run.result(simplify=False)
    assert result is not None
    return result.history


def _agree(first: History, second: History, last_generation: int) -> bool:
    """As far as both go."""
    generations = np.arange(min(first[-1].generation, second[-1].generation, last_generation) + 1)
    return np.array_equal(first.by_generation(generations), second.by_generation(generations))


def _make_probes(plan: Plan) -> list[Any]:
    """Candidates with their scores. The core's follow from the settings, so it needs none."""
    if (evaluator := plan.task.evaluator).core:
        return []
    # They come from an arm, as a function need not take machines of any other shape.
    runs = (plan.begin(Job(next(iter(plan.arms)), -number)) for number in range(1, PROBES + 1))
    candidates = list(islice(chain.from_iterable(run.ask()[0] for run in runs), PROBES))
    return [[c.to_dict(), s] for c, s in zip(candidates, evaluator.scores(candidates), strict=True)]


def _changed_score(plan: Plan, probes: list[Any], results: Mapping[Job, Result[Any]]) -> str | None:
    evaluator = plan.task.evaluator
    known = [(catalogue.candidate_from(document), score) for document, score in probes]
    # Under noise a trial's best was partly lucky, so only the random candidates can be compared.
    if evaluator.deterministic:
        known += [(result.best, result.score) for result in islice(results.values(), PROBES)]
    if not known:
        return None
    then = np.array([score for _, score in known])
    now = np.array(evaluator.scores([candidate for candidate, _ in known]))
    if evaluator.deterministic:
        changed = not np.allclose(then, now, rtol=1e-12, atol=0)
    else:
        changed = len(now) > 4 and abs((now - then).mean()) > 2 * (now - then).std() + 1e-9
    if not changed:
        return None
    worst = abs(now - then).argmax()
    advice = "; if it is random, make the task with noisy=True" if evaluator.deterministic else ""
    return (
        f"a stored machine scored {then[worst]} and now scores {now[worst]}. "
        f"If the function has changed, choose another folder{advice}"
    )
