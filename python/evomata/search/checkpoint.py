"""A trial's saved state, and its stored form."""

import collections
import functools
import io
import pickle
import types
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from evomata.common.errors import InputError
from evomata.methods.driver import SearcherState

FORMAT, VERSION = "evomata.checkpoint", 2

#: Evomata's own classes that a searcher may hold. None of them acts on anything outside itself.
_VALUE_PACKAGES = ("evomata.machines.", "evomata.networks.", "evomata.spaces.", "evomata.methods.")


class Checkpoint(NamedTuple):
    #: A digest of the settings that it belongs to.
    settings: str
    seconds: float
    #: The core's part.
    snapshot: bytes
    #: The part of a method that is written in Python; still pickled if `is_stored`.
    state: Any
    #: Whether it was read from a file, where anything may have become of it.
    is_stored: bool = False

    def to_bytes(self) -> bytes:
        """All but the seconds."""
        state = self.state if self.is_stored else _pickled(self.state)
        return msgspec.msgpack.encode((FORMAT, VERSION, self.settings, self.snapshot, state))

    @classmethod
    def from_bytes(cls, seconds: float, stored: bytes) -> Self | None:
        """None for any other form, or version of this one."""
        try:
            *form, settings, snapshot, state = msgspec.msgpack.decode(
                stored, type=tuple[str, int, str, bytes, bytes]
            )
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None
        return cls(settings, seconds, snapshot, state, True) if form == [FORMAT, VERSION] else None

    def unpickled_state(self, fresh: SearcherState | None) -> Any:
        """The stored state, given that of a new trial of the same method.

        A pickle can call whatever it names. So this one may name only plain data, Evomata's values,
        and the classes and functions that the method brings along in any case.
        """
        own = {name: it for name, it in _named_by(fresh).items() if _is_python_code(it)}
        allowed = _plain_data() | own
        # The searcher's module may have further classes, of which it holds none at first.
        home = type(fresh.searcher).__module__ if fresh else None

        def find(module: str, name: str, look_up: Callable[[], Any]) -> Any:
            if (module, name) in allowed:
                return allowed[module, name]
            if module == home or module.startswith(_VALUE_PACKAGES):
                found = look_up()
                if isinstance(found, type) and found.__module__ == module:
                    return found
            raise pickle.UnpicklingError(f"it names {module}.{name}")

        try:
            state = _unpickled(self.state, find)
        except Exception as error:
            raise InputError(f"the searcher cannot be loaded safely: {error}") from None
        if type(state) is not type(fresh):
            raise InputError("the stored searcher is damaged")
        return state


def _pickled(state: Any) -> bytes:
    try:
        return pickle.dumps(state, protocol=4)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"a searcher must be picklable: {error}; define it at the top level of a module"
        ) from None


def _unpickled(data: bytes, find: Callable[[str, str, Callable[[], Any]], Any]) -> Any:
    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return find(module, name, functools.partial(super().find_class, module, name))

    return Unpickler(io.BytesIO(data)).load()


def _named_by(value: Any) -> dict[tuple[str, str], Any]:
    """The classes and functions that the value's pickle names."""
    named: dict[tuple[str, str], Any] = {}

    def note(module: str, name: str, look_up: Callable[[], Any]) -> Any:
        return named.setdefault((module, name), look_up())

    _unpickled(_pickled(value), note)
    return named


def _is_python_code(named: object) -> bool:
    """Unlike a built-in function such as `getattr`, which leads to everything else."""
    return isinstance(named, type | types.FunctionType)


@functools.cache
def _plain_data() -> dict[tuple[str, str], Any]:
    """Found from samples, as NumPy's names for these are private and change."""
    import random

    arrays = np.zeros(1), np.float64(0), np.random.default_rng(0), random.Random(0)
    containers = (
        collections.deque,
        collections.Counter,
        collections.OrderedDict,
        types.SimpleNamespace,
    )
    return _named_by(
        [arrays, containers, collections.defaultdict, list, dict, set, int, float, range]
    )
