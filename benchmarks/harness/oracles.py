"""The right answers for the calls that have no one-line NumPy equivalent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pad_by_axis(array: NDArray[Any], width: int, modes: Sequence[Any]) -> NDArray[Any]:
    for axis, entry in enumerate(modes):
        pairs = [(width, width) if other == axis else (0, 0) for other in range(array.ndim)]
        sides: Any = (entry, entry) if isinstance(entry, str) else entry
        before, after = sides
        padded = np.pad(array, pairs, before)
        if after != before:
            tail = (slice(None),) * axis + (slice(-width, None),)
            padded[tail] = np.pad(array, pairs, after)[tail]
        array = padded
    return array


def lax_pad(array: NDArray[Any], config: Sequence[tuple[int, int, int]]) -> NDArray[Any]:
    shape, data, kept = [], [], []
    for length, (low, high, interior) in zip(array.shape, config, strict=True):
        start = max(low, 0)
        stop = start + length + (length - 1) * interior
        shape.append(stop + max(high, 0))
        data.append(slice(start, stop, interior + 1))
        kept.append(slice(start - low, stop + high))
    extended = np.zeros(shape, array.dtype)
    extended[tuple(data)] = array
    return np.ascontiguousarray(extended[tuple(kept)])


def pad_adjoint(grad: NDArray[Any], pairs: Sequence[tuple[int, int]], mode: Any) -> NDArray[Any]:
    """Add each border element of `grad` to the element that np.pad copied it from."""
    for axis, (before, after) in enumerate(pairs):
        lanes = np.moveaxis(grad, axis, 0)
        length = len(lanes) - before - after
        folded = lanes[before : before + length].copy(order="K")
        if mode != "constant":
            sources = np.pad(np.arange(length), (before, after), mode)
            for position in (*range(before), *range(before + length, len(lanes))):
                folded[sources[position]] += lanes[position]
        grad = np.moveaxis(folded, 0, axis)
    return grad
