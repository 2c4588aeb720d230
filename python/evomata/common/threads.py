"""How many threads to use."""

from typing import Annotated

from msgspec import Meta

from evomata import _core
from evomata.common.settings import checked


def choose_threads(threads: int | None) -> int:
    limits = Annotated[int, Meta(ge=1, le=_core.MAX_THREADS)]
    return _core.cores() if threads is None else int(checked("threads", threads, limits))
