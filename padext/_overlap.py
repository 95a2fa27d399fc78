"""The exact test for arrays whose strides interleave."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_WORK = 100_000


def overlaps_itself(array: NDArray[Any]) -> bool:
    """Whether two elements share memory. Strides too tangled to decide count as overlapping."""
    block = np.asarray(array)
    # Two such elements first differ on some axis, and can be slid until one is at index 0 there.
    while block.ndim > 0:
        try:
            if np.shares_memory(block[:1], block[1:], _MOST_WORK):  # type: ignore[arg-type, misc, unused-ignore]
                return True
        except np.exceptions.TooHardError:
            return True
        block = block[0, ...]
    return False
