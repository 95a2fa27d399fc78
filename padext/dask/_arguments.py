"""Turns the arguments of a call into one description for each side of each axis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import padext
from padext._spellings import read_array, read_axis, read_stat_length

STATISTICS = ("maximum", "mean", "median", "minimum")

Mode = str | Sequence[str | Sequence[str]]


@dataclass(frozen=True)
class Side:
    """One end of one axis, and how to fill its border."""

    before: bool
    width: int
    opposite_width: int
    mode: str
    option: Any  # this side's constant, end value, stat_length or reflect_type


def parse_sides(
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    pad_width: Any,
    mode: Mode,
    keywords: Mapping[str, Any],
) -> list[tuple[Side, Side]]:
    """The (before, after) sides of each axis. Raises what `np.pad` would raise."""
    widths = _parse_widths(pad_width, len(shape))
    mode = _as_lists(mode)
    _check_call(shape, dtype, widths, mode, keywords)
    modes = [mode] * len(shape) if isinstance(mode, str) else mode
    lengths = list(shape)

    def side(axis: int, end: int) -> Side:
        entry = modes[axis]
        name = entry if isinstance(entry, str) else entry[end]
        width = widths[axis][end]
        option = None
        if name != "constant" and 0 in lengths:
            name = "empty"  # there is nothing to read, and nothing to write
        elif width:
            option = _option(name, keywords, dtype, len(shape), axis, end)
        return Side(end == 0, width, widths[axis][1 - end], name, option)

    sides = []
    for axis in range(len(shape)):
        sides.append((side(axis, 0), side(axis, 1)))
        lengths[axis] += sum(widths[axis])
    return sides


def _as_lists(mode: Any) -> Any:
    """Turns each array or Series of names into a list, which is indexed by position."""
    if getattr(mode, "ndim", 0):
        mode = read_array(mode, "mode").tolist()
    return [_as_lists(entry) for entry in mode] if isinstance(mode, list | tuple) else mode


def _parse_widths(pad_width: Any, ndim: int) -> list[tuple[int, int]]:
    if isinstance(pad_width, dict):
        table = [(0, 0)] * ndim
        for axis, width in pad_width.items():
            table[read_axis(axis, ndim)] = _parse_widths(width, 1)[0]
        return table
    widths = read_array(pad_width, "pad_width")
    if widths.dtype.kind != "i":
        raise TypeError(f"pad_width must be of a signed integer type, not {widths.dtype}")
    if (widths < 0).any():
        raise ValueError(f"pad_width can't contain negative values, got {widths.min()}")
    try:
        return [(int(before), int(after)) for before, after in _pairs(widths, ndim)]
    except ValueError:
        raise ValueError(
            f"pad_width of shape {widths.shape} does not broadcast to ({ndim}, 2)"
        ) from None


def _pairs(values: Any, ndim: int) -> Sequence[Sequence[Any]]:
    """One pair for each axis: NumPy scalars, or Python's from a table, as in `np.pad`."""
    array = np.asarray(values)
    if array.ndim < 3 and array.size in (1, 2) and array.shape != (2, 1):
        return [(array.flat[0], array.flat[-1])] * ndim
    table: list[list[Any]] = np.broadcast_to(array, (ndim, 2)).tolist()
    return table


def _check_call(
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    widths: list[tuple[int, int]],
    mode: Any,
    keywords: Mapping[str, Any],
) -> None:
    """Makes the call on a miniature, so that a bad one fails now and not in a task."""
    if callable(mode):
        raise ValueError("mode must be a name: a Dask array can't be padded by a function")
    for keyword in ("out", "crop"):
        if keyword in keywords:
            raise ValueError(f"unsupported keyword argument for a Dask array: {keyword!r}")

    padded_shape = [length + sum(pair) for length, pair in zip(shape, widths, strict=True)]
    if math.prod(filter(None, padded_shape)) * dtype.itemsize > np.iinfo(np.intp).max:
        raise ValueError(f"pad_width gives the shape {tuple(padded_shape)}, too large to index")

    miniature = np.zeros([min(length, 2) for length in shape], dtype)
    with np.errstate(all="ignore"):
        padext.pad(miniature, np.minimum(widths, 1) if widths else 0, mode, **keywords)


def _option(
    mode: str, keywords: Mapping[str, Any], dtype: np.dtype[Any], ndim: int, axis: int, end: int
) -> Any:
    if mode == "constant":
        return _constant(keywords.get("constant_values", 0), dtype, ndim, axis, end)
    if mode == "linear_ramp":
        return _pairs(keywords.get("end_values", 0), ndim)[axis][end]
    if mode in STATISTICS and (lengths := keywords.get("stat_length")) is not None:
        return int(_pairs(read_stat_length(lengths), ndim)[axis][end])
    if mode in ("reflect", "symmetric"):
        return keywords.get("reflect_type")
    return None


def _constant(values: Any, dtype: np.dtype[Any], ndim: int, axis: int, end: int) -> NDArray[Any]:
    """One side's constant as a one-element array, converted by `padext.pad` itself."""
    nothing = np.empty([int(other != axis) for other in range(ndim)], dtype)
    value: NDArray[Any] = padext.pad(nothing, {axis: (1 - end, end)}, constant_values=values)
    return value
