"""A trial's saved state, and its stored form."""

import functools
import hmac
import os
import warnings
from contextlib import suppress
from typing import NamedTuple, Self

import msgspec

FORMAT, VERSION = "evomata.checkpoint", 2
KEY_BYTES = 32


class Checkpoint(NamedTuple):
    #: A digest of the settings that it belongs to.
    settings: str
    seconds: float
    #: The core's part, which the core checks.
    snapshot: bytes
    #: The pickled state of a method that is written in Python; otherwise empty.
    searcher: bytes
    #: Whether it was read from a file, where anything may have become of it.
    is_stored: bool = False

    def to_bytes(self) -> bytes:
        """All but the seconds."""
        parts = self.settings, self.snapshot, self.searcher, _signature(self.searcher)
        return msgspec.msgpack.encode((FORMAT, VERSION, *parts))

    @classmethod
    def from_bytes(cls, seconds: float, stored: bytes) -> Self | None:
        """None for any other form, and for a pickle that this user did not save."""
        try:
            *form, settings, snapshot, searcher, signature = msgspec.msgpack.decode(
                stored, type=tuple[str, int, str, bytes, bytes, bytes]
            )
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None
        if form != [FORMAT, VERSION]:
            return None
        if not hmac.compare_digest(signature, _signature(searcher)):
            message = "a trial starts again: its searcher was saved by another user or computer"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
            return None
        return cls(settings, seconds, snapshot, searcher, is_stored=True)


def _signature(pickled: bytes) -> bytes:
    """Loading a pickle can run any code, so one is trusted only if it bears this."""
    return hmac.digest(_users_key(), pickled, "sha256") if pickled else b""


@functools.cache
def _users_key() -> bytes:
    """A secret outside every run folder. Where none can be kept, it lasts for this process."""
    import tempfile

    import platformdirs

    path, fresh = platformdirs.user_state_path("evomata") / "checkpoint.key", os.urandom(KEY_BYTES)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
            draft.write(fresh)
            # Unlike a rename, this fails if there is a key already.
            os.link(draft.name, path)
    with suppress(OSError):
        if len(key := path.read_bytes()) == KEY_BYTES:
            return key
    return fresh
