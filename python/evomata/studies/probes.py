"""Noticing a change in a user's code, which no setting shows, by running it again."""

from collections.abc import Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from evomata.common.errors import InputError
from evomata.common.settings import digest
from evomata.search.loop import Budget, Run
from evomata.search.result import Result
from evomata.studies import catalogue
from evomata.studies.folder import Folder
from evomata.studies.plan import Job, Plan

#: How many random candidates, and how many trials' best, are scored again.
PROBES = 16
#: A fingerprint covers so many generations, which is two selections in every built-in method.
FINGERPRINT_GENERATIONS = 4
#: And so many candidates of each.
FINGERPRINT_CANDIDATES = 1_000


def check_for_changes(
    plan: Plan, folder: Folder, results: Mapping[Job, Result[Any]]
) -> dict[str, Any]:
    """Refuse a folder whose task or methods behaved otherwise. Returns what its manifest keeps."""
    users_arms = [name for name, method in plan.arms.items() if method.calls_user_code]
    fingerprints = {arm: _fingerprint(plan, arm) for arm in users_arms}
    if (manifest := folder.manifest()) is None:
        return {"probes": _make_probes(plan), "fingerprints": fingerprints}
    kept = {"probes": manifest.get("probes", []), "fingerprints": manifest.get("fingerprints", {})}
    for arm, fingerprint in fingerprints.items():
        # A method that does not even repeat itself cannot be compared.
        if kept["fingerprints"].get(arm) != fingerprint == _fingerprint(plan, arm):
            raise InputError(
                f"{folder.path} holds a different study: arm {arm!r} now proposes other "
                "candidates. If its code has changed, choose another folder"
            )
    if change := _changed_score(plan, kept["probes"], results):
        raise InputError(f"{folder.path} holds a different study: {change}")
    return kept


def _fingerprint(plan: Plan, arm: str) -> str:
    """A digest of what the method proposes when it is told the same made-up scores."""
    run = Run(plan.task, plan.arms[arm], Budget(), seed=0, told=True, starts=plan.starts)
    rng, proposed = np.random.default_rng(0), []
    for generation in range(FINGERPRINT_GENERATIONS):
        if generation:
            run.tell(rng.random(run.trial.pending).tolist())
        if generation and run.stopped == "generations":
            break
        proposed.append(digest([it.to_dict() for it in run.ask()[0][:FINGERPRINT_CANDIDATES]]))
    return digest(proposed)


def _make_probes(plan: Plan) -> list[Any]:
    """Candidates with their scores. The core's scores follow from the settings, and need none."""
    if (evaluator := plan.task.evaluator).core:
        return []
    first = next(iter(plan.arms.values()))
    runs = (Run(plan.task, first, Budget(), seed) for seed in range(PROBES))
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
