"""Reads the arguments of the Dask and PyTensor integrations as `np.pad` reads them."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import NDArray


def read_array(value: Any, name: str) -> NDArray[Any]:
    """`np.asarray`, which reads every container by position, but its errors name the argument."""
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} can't be read as an array: {error}") from error
    except (TypeError, RuntimeError) as error:  # a tensor on a GPU, or with a gradient
        raise TypeError(f"{name} can't be read as an array: {error}") from error


def read_stat_length(value: Any) -> NDArray[np.intp]:
    return np.asarray(np.round(read_array(value, "stat_length")), np.intp)


def read_axis(key: Any, ndim: int) -> int:
    """The axis that a key of a `pad_width` dict names."""
    try:
        axis = operator.index(key)
    except TypeError:
        raise TypeError(f"the keys of pad_width must be integers, not {key!r}") from None
    return normalize_axis_index(axis, ndim, "pad_width")
