"""Padding by NumPy's array operations, for what has no kernel.

That is callable modes, and arithmetic on dtypes such as object and timedelta64. The C front end has
checked the arguments, and it applies any cut and `out` afterwards.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from padext import _padext

Array = NDArray[Any]

_STATISTICS: dict[str, Callable[..., Array]] = {
    "maximum": np.max,
    "minimum": np.min,
    "mean": np.mean,
    # On NumPy 2.0, the median of objects in Fortran order leaks a reference.
    "median": lambda window, **options: np.median(window.copy(), **options),
}


class Side(NamedTuple):
    mode: str
    width: int
    value: Any
    stat_length: int
    is_odd: bool


def _by_axis(fields: Sequence[tuple[Any, ...]]) -> list[tuple[Side, Side]]:
    sides = [Side(*each) for each in fields]
    return list(zip(sides[::2], sides[1::2], strict=True))


def _embed(array: Array, axes: Sequence[tuple[Side, Side]]) -> Array:
    widths = [(before.width, after.width) for before, after in axes]
    padded: Array = _padext.pad(array, widths or 0, "empty")
    return padded


def pad_with_callable(
    array: Array,
    fields: Sequence[tuple[Any, ...]],
    widths_are_table: bool,
    function: Callable[..., object],
    keywords: dict[str, Any],
) -> Array:
    array, axes = np.asarray(array), _by_axis(fields)
    padded = _embed(array, axes)
    padded.fill(0)
    _padext.unpad(padded, [(b.width, a.width) for b, a in axes] or 0)[...] = array
    for axis, (before, after) in enumerate(axes):
        widths: Any = [before.width, after.width]
        if not widths_are_table:
            widths = tuple(np.array(widths, dtype=np.intp))
        lanes = np.moveaxis(padded, axis, -1)
        # Not np.ndindex, which leaks a reference on NumPy 2.0.
        for index in itertools.product(*map(range, lanes.shape[:-1])):
            function(lanes[index] if index else lanes[...], widths, axis, keywords)
    return padded


def _reflect_oddly(data: Array, mode: str, before: int, after: int) -> Array:
    """Extends axis 0 in rounds, each as far as the whole periods filled so far."""
    skipped = int(mode == "reflect")
    period = len(data) - skipped
    while before or after:
        reach = (len(data) - skipped) // period * period
        head, tail = min(before, reach), min(after, reach)
        grown = _padext.pad(data, {0: (head, tail)}, "empty")
        if head:
            grown[:head] = 2 * data[:1] - data[skipped : skipped + head][::-1]
        if tail:
            grown[-tail:] = 2 * data[-1:] - data[::-1][skipped : skipped + tail]
        data, before, after = grown, before - head, after - tail
    return data


def _border(data: Array, sides: tuple[Side, Side], is_after: bool) -> Any:
    """What one side's border is assigned, along axis 0."""
    side = sides[is_after]
    if side.mode == "linear_ramp":
        edge = data[-1 if is_after else 0, ...]
        ramp = np.linspace(side.value, edge, side.width, endpoint=False, dtype=data.dtype)
        return ramp[::-1] if is_after else ramp
    if side.mode in _STATISTICS:
        count = min(side.stat_length, len(data))
        window = data[len(data) - count :] if is_after else data[:count]
        statistic = _STATISTICS[side.mode](window, axis=0, keepdims=True)
        if np.issubdtype(data.dtype, np.integer):
            np.round(statistic, out=statistic)
        return statistic
    before, after = sides[0].width, sides[1].width
    if side.is_odd and len(data) > 1:
        extended = _reflect_oddly(data, side.mode, before, after)
    else:
        extended = _padext.pad(data, {0: (before, after)}, side.mode)  # type: ignore[arg-type, call-overload, unused-ignore]
    return extended[len(extended) - after :] if is_after else extended[:before]


def pad(array: Array, fields: Sequence[tuple[Any, ...]]) -> Array:
    array, axes = np.asarray(array), _by_axis(fields)
    padded = _embed(array, axes)
    inside = [slice(b.width, b.width + n) for (b, _), n in zip(axes, array.shape, strict=True)]
    for axis, sides in enumerate(axes):
        # The earlier axes are padded already, and the later ones not yet.
        block = padded[(slice(None),) * (axis + 1) + tuple(inside[axis + 1 :])]
        lanes = np.moveaxis(block, axis, 0)
        data = lanes[inside[axis]]
        borders = lanes[: inside[axis].start], lanes[inside[axis].stop :]
        for is_after, (side, border) in enumerate(zip(sides, borders, strict=True)):
            if side.mode == "constant":
                np.moveaxis(border, 0, axis)[...] = side.value
            elif side.mode != "empty" and data.size:
                border[...] = _border(data, sides, bool(is_after))
    return padded
