"""Questions about casts that only NumPy can answer."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from padext import _padext


def _is_kept(value: Any, stored: Any, dtype: np.dtype[Any]) -> bool:
    if dtype.kind in "SU":
        return bool(stored == np.asarray(value).astype(dtype.kind))
    if dtype.kind in "mM":
        # A number counts the dtype's own units, and NaT equals nothing.
        exact = np.asarray(value, dtype.kind) if isinstance(value, str) else np.asarray(value)
        return exact.dtype.kind != dtype.kind or bool(stored == exact or np.isnat(exact))
    return isinstance(value, str | bytes) or bool(stored.item() == np.asarray(value).item())


def warn_if_changed(keyword: str, values: Any, dtype: np.dtype[Any]) -> None:
    """Warns of the first constant or end value that a batch of this dtype cannot hold."""
    for value in np.asarray(values).flat:
        if keyword == "end_values":
            # A ramp may end on a fraction, so long as it stays in range.
            if dtype.kind not in "iu" or not isinstance(value, np.integer | np.floating):
                continue
            if np.iinfo(dtype).min <= value.item() <= np.iinfo(dtype).max:
                continue
            outcome = "is out of range for"
        else:
            try:
                with np.errstate(all="ignore"):
                    real = value.real if isinstance(value, np.complexfloating) else value
                    stored = _padext.pad(np.empty(0, dtype), (1, 0), constant_values=real)[0]
            except (OverflowError, TypeError, ValueError):
                continue  # the value of a side in another mode
            if _is_kept(value, stored, dtype):
                continue
            outcome = f"becomes {stored.item()!r} in"
        warnings.warn(
            f"{keyword} {np.asarray(value).item()!r} {outcome} the batch's dtype {dtype}; "
            "pass a dtype= that can hold it",
            stacklevel=2,
        )
        return


def ranking_dtype(array: NDArray[Any]) -> np.dtype[Any]:
    """A floating type in which distinct 64-bit integers of `array` stay distinct."""
    largest = max(-int(array.min(initial=0)), int(array.max(initial=0)))
    for dtype in np.dtype(np.float64), np.dtype(np.longdouble):
        if largest <= 2 ** (np.finfo(dtype).nmant + 1):
            return dtype
    raise ValueError(
        f"array holds an integer of size {largest}, which no floating type on this platform can "
        "tell from its neighbours"
    )
