"""What process pools and Dask need beyond the interface of `concurrent.futures`."""

import logging
import multiprocessing
import signal
import threading
from collections.abc import Iterator
from concurrent import futures
from contextlib import contextmanager
from importlib import metadata
from typing import Any

import evomata
from evomata.common.errors import ExecutorError, InputError, brief


def as_executor(given: Any) -> Any:
    """A Dask client has `submit` too, but its futures are of another kind."""
    executor = given.get_executor(pure=False) if hasattr(given, "get_executor") else given
    if not hasattr(executor, "submit"):
        raise InputError(f"executor must be an executor or a Dask client, not {brief(given)}")
    return executor


@contextmanager
def dask_client(address: str) -> Iterator[tuple[Any, int]]:
    """A client of the cluster at this address, and the threads that it has so far."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install Evomata with its extra 'dask'") from None
    # What goes wrong reaches us as an exception, and Dask would log it again with tracebacks.
    logging.disable(logging.CRITICAL)
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client, sum(client.nthreads().values())


def releases(executor: futures.Executor) -> set[str]:
    """Those of Evomata on a Dask cluster's workers, or ours for any other executor.

    Dask's worker dies of a call that it cannot unpickle, so this one names nothing of ours.
    """
    if (client := _client_of(executor)) is None:
        return {evomata.__version__}
    try:
        return set(client.run(metadata.version, "evomata").values())
    except OSError:
        raise futures.BrokenExecutor from None


@contextmanager
def watching(executor: futures.Executor) -> Iterator[None]:
    """Turn each way in which an executor can be lost into one error."""
    client = _client_of(executor)
    try:
        yield
    except Exception as error:
        is_lost = isinstance(error, futures.CancelledError | futures.BrokenExecutor)
        if not (is_lost or _is_closed(client)):
            raise
    else:
        if not _is_closed(client):
            return
    raise ExecutorError(f"the {'scheduler' if client else 'pool of workers'} was lost") from None


def _client_of(executor: futures.Executor) -> Any:
    """None unless the executor is Dask's."""
    return getattr(executor, "_client", None)


def _is_closed(client: Any) -> bool:
    return bool(getattr(client, "status", "running") != "running")


@contextmanager
def sparing_new_workers() -> Iterator[None]:
    """Ctrl-C reaches every process on the terminal, and an idle worker answers with a traceback.

    A pool starts its workers when it is given work, and they inherit the signals held back here.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def interruptible_only_now() -> Iterator[None]:
    """In a pool's worker, let Ctrl-C end this call, which the pool reports quietly, and no more."""
    if not (
        multiprocessing.parent_process() and threading.current_thread() is threading.main_thread()
    ):
        yield
        return
    # Ignoring the signal also drops one that was held back.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
