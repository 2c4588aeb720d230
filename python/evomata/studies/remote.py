"""Running trials on any `concurrent.futures` executor.

A call works for about a second and returns its trials finished or as checkpoints, which are
submitted again. So a lost worker or Ctrl-C costs little, and workers need no shared disk.
"""

import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from concurrent import futures
from contextlib import contextmanager
from typing import Any, NamedTuple

from evomata.common.errors import InputError
from evomata.search.checkpoint import Checkpoint
from evomata.search.result import Result
from evomata.studies.local import Scheduler
from evomata.studies.plan import Job, Plan

CALL_SECONDS = 1.0
JOBS_IN_A_CALL = 8
#: Calls in flight, unless the caller's `threads` asks for more.
LEAST_CALLS = 32


class Reply(NamedTuple):
    results: dict[Job, Result[Any]]
    checkpoints: dict[Job, Checkpoint]
    unfinished: dict[Job, Result[Any]]


def work(plan: Plan, jobs: list[Job], checkpoints: dict[Job, Checkpoint]) -> Reply:
    """What a worker does in one call."""
    deadline = time.monotonic() + CALL_SECONDS
    results: dict[Job, Result[Any]] = {}
    scheduler = Scheduler(plan, jobs, dict(checkpoints), results, threads=1)
    scheduler.run(lambda: time.monotonic() >= deadline)
    return Reply(results, scheduler.checkpoints(), scheduler.unfinished())


class Dispatcher:
    """Has the interface of the local `Scheduler`."""

    def __init__(
        self,
        plan: Plan,
        jobs: Sequence[Job],
        checkpoints: MutableMapping[Job, Checkpoint],
        results: MutableMapping[Job, Result[Any]],
        threads: int,
        executor: futures.Executor,
    ) -> None:
        if isinstance(executor, futures.ProcessPoolExecutor):
            _check_picklable(plan)
        self._plan, self._checkpoints, self._results = plan, checkpoints, results
        self._executor, self._most_calls = executor, max(LEAST_CALLS, 2 * threads)
        size = max(1, min(JOBS_IN_A_CALL, len(jobs) // self._most_calls))
        self._waiting = deque(list(jobs[at : at + size]) for at in range(0, len(jobs), size))
        self._calls: dict[futures.Future[Reply], list[Job]] = {}
        self._unfinished: dict[Job, Result[Any]] = {}

    def run(self, between_slices: Callable[[], object]) -> None:
        try:
            while self._waiting or self._calls:
                self._submit()
                for call in futures.wait(self._calls, 0.1, futures.FIRST_COMPLETED).done:
                    self._receive(self._calls.pop(call), call.result())
                between_slices()
        finally:
            for call in self._calls:
                call.cancel()

    def checkpoints(self) -> dict[Job, Checkpoint]:
        return dict(self._checkpoints)

    def unfinished(self) -> dict[Job, Result[Any]]:
        return self._unfinished

    def _submit(self) -> None:
        while self._waiting and len(self._calls) < self._most_calls:
            jobs = self._waiting.popleft()
            checkpoints = {job: self._checkpoints[job] for job in jobs if job in self._checkpoints}
            self._calls[self._executor.submit(work, self._plan, jobs, checkpoints)] = jobs

    def _receive(self, jobs: list[Job], reply: Reply) -> None:
        self._results.update(reply.results)
        self._checkpoints.update(reply.checkpoints)
        self._unfinished.update(reply.unfinished)
        for job in reply.results:
            self._checkpoints.pop(job, None)
            self._unfinished.pop(job, None)
        if left := [job for job in jobs if job not in reply.results]:
            self._waiting.appendleft(left)


def _check_picklable(plan: Plan) -> None:
    parts = {"the task": plan.task} | {f"arm {arm!r}": method for arm, method in plan.arms.items()}
    for name, part in parts.items():
        try:
            pickle.dumps(part)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise InputError(
                f"{name} cannot be sent to other processes ({error}); "
                "define its functions and classes at the top level of a module"
            ) from None


@contextmanager
def dask_executor(address: str) -> Iterator[tuple[futures.Executor, int]]:
    """An executor on the Dask cluster at this address, and the cluster's number of threads."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install Evomata with its extra 'dask'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False), sum(client.nthreads().values())
