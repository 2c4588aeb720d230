"""Seeds, and the keys from which all of a search's randomness is derived."""

import hashlib
import os
from typing import Annotated

from msgspec import Meta

from evomata.common.settings import checked


def choose_seed(seed: int | None) -> int:
    if seed is None:
        return int.from_bytes(os.urandom(4))
    return int(checked("seed", seed, Annotated[int, Meta(ge=0)]))


def trial_key(seed: int, arm: str, trial: int) -> int:
    """The root of all of one trial's randomness."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{trial}/{arm}".encode()).digest()[:8])
