"""The errors that Evomata raises on purpose, and help in wording them."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from evomata._core import InputError

__all__ = [
    "ExecutorError",
    "InputError",
    "StorageError",
    "attach_result",
    "brief",
    "located",
    "unknown",
]


class StorageError(OSError):
    """A file could not be written. What was saved before is intact."""


class ExecutorError(ConnectionError):
    """A cluster or a pool of workers was lost. What was saved before is intact."""


def brief(value: object) -> str:
    """A value's repr, short enough for a message."""
    return reprlib.repr(value)


def unknown(what: str, given: object, valid: Iterable[object]) -> InputError:
    """The error for a name that is not among the valid ones, with the nearest that is."""
    import difflib

    names = {str(name).lower(): name for name in valid}
    nearest = difflib.get_close_matches(str(given)[:100].lower(), names, n=1, cutoff=0.5)
    choices = ", ".join(map(repr, list(names.values())[:24])) + ("..." if len(names) > 24 else "")
    hint = f"did you mean {names[nearest[0]]!r}?" if nearest else f"choose from {choices}"
    return InputError(f"unknown {what} {brief(given)}; {hint}")


def attach_result(error: Exception, so_far: object) -> None:
    """Keep the work that an exception cut short within its catcher's reach."""
    vars(error)["evomata_result"] = so_far
    error.add_note(f"This exception's attribute evomata_result holds {so_far!r}")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file's name, or a place in it, before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
