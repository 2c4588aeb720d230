"""Keeping a second run out of a folder, until this process lets go or ends, however it ends."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from evomata.common.errors import InputError

_held: set["Lock"] = set()


class Lock:
    """It uses `flock`, as SQLite's kind of lock is lost when any code here closes the same file."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / ".evomata-lock"
        while True:
            self._file = self._path.open("a")
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._file.close()
                raise InputError(f"{folder} is in use by another run; let that end first") from None
            # The last holder may have removed the file just after it was opened here.
            if self.is_intact:
                _held.add(self)
                return
            self._file.close()

    @property
    def is_intact(self) -> bool:
        with suppress(FileNotFoundError):
            return os.path.samestat(os.fstat(self._file.fileno()), self._path.stat())
        return False

    def release(self) -> None:
        if self in _held and self.is_intact:
            self._path.unlink()
        _held.discard(self)
        self._file.close()


def _leave_to_the_parent() -> None:
    """A pool's worker may outlive the run that forked it."""
    while _held:
        _held.pop()._file.close()


os.register_at_fork(after_in_child=_leave_to_the_parent)
