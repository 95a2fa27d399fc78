"""What `roll` leaves to Python: unusual spellings, and array subclasses."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

_MOST_ITERATED_AXES = 10_000


def shift_of_each_axis(lengths: Sequence[int], shift: Any, axis: Any) -> list[int]:
    """How far each axis rolls, from 0 up to its length. An `axis` of None is axis 0."""
    if isinstance(axis, Iterator):
        axis = list(islice(axis, _MOST_ITERATED_AXES + 1))
        if len(axis) > _MOST_ITERATED_AXES:
            raise ValueError(f"axis must end, but has more than {_MOST_ITERATED_AXES} entries")
    axes = normalize_axis_tuple(0 if axis is None else axis, len(lengths), allow_duplicate=True)
    pairs = np.broadcast(shift, axes)
    if pairs.ndim > 1:
        raise ValueError("'shift' and 'axis' should be scalars or 1D sequences")
    totals = [0] * len(lengths)
    for amount, index in pairs:
        totals[index] += int(amount)
    return [total % max(length, 1) for total, length in zip(totals, lengths, strict=True)]


def roll_subclass(array: NDArray[Any], shift: Any, axis: Any) -> NDArray[Any]:
    """Rolls by the array's own indexing, so that what it carries, such as a mask, rolls too."""
    if axis is None:
        (amount,) = shift_of_each_axis([array.size], shift, None)
        return roll_subclass(array.ravel(), amount, 0).reshape(array.shape)
    shifts = shift_of_each_axis(array.shape, shift, axis)
    rolled = array
    for index, amount in enumerate(shifts):
        if amount:
            source, rolled = rolled, np.empty_like(array)
            earlier = (slice(None),) * index
            rolled[(*earlier, slice(amount, None))] = source[(*earlier, slice(-amount))]
            rolled[(*earlier, slice(amount))] = source[(*earlier, slice(-amount, None))]
    if rolled is array:
        rolled = np.empty_like(array)
        rolled[...] = array
    return rolled
