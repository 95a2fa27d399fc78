"""NumPy's functions and methods, in terms of what the recorder defers.

A handler gets the arguments of the call, of which the first is a deferred array. It returns
NotImplemented for anything unusual, wrong calls included, and NumPy then works on real arrays.
"""

import functools
import itertools
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from padext._padext import (
    _compute,
    _deferred_copy,
    _deferred_reduce,
    _deferred_reshape,
    _deferred_transpose,
    _DeferredArray,
    _is_view,
    roll,
)

Array = Any  # a deferred one
Handler = Callable[..., Any]

_WHOLE = (slice(None),)
_NOTHING = object()
_TYPES_OF_ENDS = frozenset([int, float, np.float32, np.float64, np.ndarray, _DeferredArray])
_ORDERS = "C", "F", "A", "K"
_COUNT = type(np.count_nonzero([1]))  # an int until NumPy 2.3


def _is_integer(value: object) -> bool:
    return type(value) is int or isinstance(value, np.integer)


def _is_axis(axis: Any, array: Array) -> bool:
    return _is_integer(axis) and bool(-array.ndim <= axis < array.ndim)


def _along(axis: int, start: int | None, stop: int | None) -> tuple[slice, ...]:
    return (*_WHOLE * axis, slice(start, stop))


# ---- New arrays ----


def _new(like: Array, content: Any, dtype: Any, order: Any) -> Any:
    if type(order) is not str or order not in _ORDERS:
        return NotImplemented
    return _deferred_copy(like, content, like.dtype if dtype is None else np.dtype(dtype), order)


def _are_needless(keywords: dict[str, Any], **defaults: str) -> bool:
    """Whether they change nothing for an array of no subclass."""
    return all(
        type(value) is bool if key == "subok" else type(value) is str and value == defaults.get(key)
        for key, value in keywords.items()
    )


def _astype(
    a: Array, /, dtype: Any = None, order: Any = "K", *rest: Any, copy: Any = True, **other: Any
) -> Any:
    if (
        dtype is None
        or rest
        or not _are_needless(other, casting="unsafe")
        or type(copy) is not bool
    ):
        return NotImplemented
    if not copy and np.dtype(dtype) == a.dtype:
        return a if order == "K" and not other else NotImplemented
    return _new(a, a, dtype, order)


def _copier(default_order: str) -> Handler:
    def copy(a: Array, /, order: Any = default_order, *rest: Any, **other: Any) -> Any:
        return NotImplemented if rest or not _are_needless(other) else _new(a, a, None, order)

    return copy


def _full_like(
    a: Array, /, fill_value: Any, dtype: Any = None, order: Any = "K", *rest: Any, **other: Any
) -> Any:
    return NotImplemented if rest or not _are_needless(other) else _new(a, fill_value, dtype, order)


def _filled_with(value: int) -> Handler:
    return lambda a, /, *args, **kwargs: _full_like(a, value, *args, **kwargs)


def _fill(a: Array, /, *args: Any, **other: Any) -> Any:
    if len(args) != 1 or other or type(args[0]) not in (int, float, bool):
        return NotImplemented
    a[...] = args[0]
    return None


def _clip(a: Array, /, *args: Any, **kwargs: Any) -> Any:
    """What the method runs, which chooses a ufunc in a way that has changed between versions."""
    return sys.modules["numpy._core._methods"]._clip(a, *args, **kwargs)


def _roll_flat(a: Array, /, shift: Any = None, axis: Any = None, *rest: Any, **other: Any) -> Any:
    """The recorder rolls along axes. What leaves the end of a row here enters the next."""
    is_usual = 1 < a.ndim <= 3 and a.__class__ is np.ndarray
    if axis is not None or rest or other or not _is_integer(shift) or not is_usual:
        return NotImplemented
    # Each part of the result is a roll along all the axes: its index, the shifts, and the carry.
    parts: list[tuple[tuple[slice, ...], tuple[int, ...], int]] = [((), (), int(shift))]
    for length in a.shape[:0:-1]:
        parts = [
            ((span, *index), (left % length, *shifts), left // length + carry)
            for index, shifts, left in parts
            for span, carry in ((slice(left % length, None), 0), (slice(left % length), 1))
            if left % length or not carry
        ]
    result: Array = np.empty_like(a, order="C")
    for index, shifts, left in parts:
        rolled: Array = roll(a, (left % len(a), *shifts), tuple(range(a.ndim)))
        result[..., *index] = rolled[..., *index]
    return result


# ---- Differences ----


@functools.cache
def _neighbours(axis: int) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    return _along(axis, 1, None), _along(axis, None, -1)


def _joined(a: Array, axis: int, prepend: Any = _NOTHING, append: Any = _NOTHING) -> Any:
    """As np.diff concatenates them."""
    given = {side: end for side, end in enumerate([prepend, append]) if end is not _NOTHING}
    is_in_c_order = all(outer > inner for outer, inner in itertools.pairwise((*a.strides, 0)))
    is_usual = is_in_c_order and min(a.shape) > 1 and a.__class__ is np.ndarray
    if not is_usual or not all(type(end) in _TYPES_OF_ENDS for end in given.values()):
        return NotImplemented
    ends = {
        side: end if isinstance(end, np.ndarray) else np.asarray(end) for side, end in given.items()
    }
    widths = [[0, 0] for _ in a.shape]
    for side, end in ends.items():
        widths[axis][side] = width = end.shape[axis] if end.ndim == a.ndim else 1
        fits = end.shape in ((), (*a.shape[:axis], width, *a.shape[axis + 1 :]))
        if not fits or width == 0 or end.dtype.kind not in "biufc":
            return NotImplemented
    dtype = np.result_type(a.dtype, *(end.dtype for end in ends.values()))
    joined = np.pad(a.astype(dtype, copy=False), widths)
    for side, end in ends.items():
        span = (-widths[axis][1], None) if side else (0, widths[axis][0])
        joined[_along(axis, *span)] = end
    return joined


def _diff(a: Array, /, n: Any = 1, axis: Any = -1, *rest: Any, **ends: Any) -> Any:
    shape = a.shape
    if (
        rest
        or not (type(n) is type(axis) is int or (_is_integer(n) and _is_integer(axis)))
        or not (-len(shape) <= axis < len(shape) and 0 < n < shape[axis])
    ):
        return NotImplemented
    axis = int(axis) % len(shape)
    if ends and (a := _joined(a, axis, **ends)) is NotImplemented:
        return a
    later, earlier = _neighbours(axis)
    is_boolean = a.dtype.kind == "b"
    for _ in range(n):
        a = a[later] != a[earlier] if is_boolean else a[later] - a[earlier]
    return a


def _derivative(f: Array, axis: int, step: Any, edge_order: int) -> Array:
    part = functools.partial(_along, axis % f.ndim)
    start, end = part(0, 1), part(-1, None)
    result = np.empty_like(f)
    result[part(1, -1)] = (f[part(2, None)] - f[part(None, -2)]) / (2.0 * step)
    first, second, last_but_one, last = f[start], f[part(1, 2)], f[part(-2, -1)], f[end]
    if edge_order == 1:
        result[start] = (second - first) / step
        result[end] = (last - last_but_one) / step
    else:
        result[start] = -1.5 / step * first + 2.0 / step * second + -0.5 / step * f[part(2, 3)]
        result[end] = 0.5 / step * f[part(-3, -2)] + -2.0 / step * last_but_one + 1.5 / step * last
    return result


def _gradient(f: Array, /, *steps: Any, axis: Any = None, edge_order: Any = 1) -> Any:
    axes = range(f.ndim) if axis is None else axis if type(axis) in (tuple, list) else (axis,)
    steps = (steps or (1.0,)) * len(axes) if len(steps) < 2 else steps
    if not (
        f.dtype.kind in "iuf"
        and f.__class__ is np.ndarray
        and type(edge_order) is int
        and edge_order in (1, 2)
        and all(_is_axis(each, f) and f.shape[each] > 2 for each in axes)
        and 0 < len(steps) == len(axes) == len({each % f.ndim for each in axes})
        and all(isinstance(step, int | float | np.integer | np.floating) for step in steps)
    ):
        return NotImplemented
    f = f if f.dtype.kind == "f" else f.astype(np.float64)
    results = tuple(_derivative(f, *each, edge_order) for each in zip(axes, steps, strict=True))
    return results if len(results) > 1 else results[0]


# ---- Reductions of a whole array ----


def _are_all_axes(axis: Any, a: Array) -> bool:
    axes = axis if type(axis) is tuple else (axis,)
    are_valid = len(axes) == a.ndim and all(_is_axis(each, a) for each in axes)
    return are_valid and len({each % a.ndim for each in axes}) == a.ndim


def _extreme(result: Any, a: Array) -> Any:
    """None is a zero. Its sign is beyond doubt only if no zero is negative."""
    if result is not None:
        return result
    return NotImplemented if (np.signbit(a) & (a == 0)).any() else a.dtype.type(0)


def _reducer(ufunc: np.ufunc | None, finish: Callable[[Any, Array], Any]) -> Handler:
    def reduce(a: Array, /, axis: Any = None, *rest: Any, out: Any = None, **other: Any) -> Any:
        if not (axis is None or _are_all_axes(axis, a)) or out is not None or rest or other:
            return NotImplemented
        result = _deferred_reduce(a, ufunc)
        return result if result is NotImplemented else finish(result, a)

    return reduce


_max = _reducer(np.maximum, _extreme)
_min = _reducer(np.minimum, _extreme)
_any = _reducer(None, lambda count, a: np.bool_(count > 0))
_all = _reducer(None, lambda count, a: np.bool_(count == a.size))
_count = _reducer(None, lambda count, a: _COUNT(count))


def _count_nonzero(a: Array, /, *rest: Any, **other: Any) -> Any:
    """With an axis, the count has another type."""
    return NotImplemented if rest or other else _count(a)


# ---- Views ----


def _integers(given: tuple[Any, ...]) -> tuple[int, ...] | None:
    """Integers that were given one by one, or as one sequence."""
    values = given[0] if len(given) == 1 and type(given[0]) in (tuple, list) else given
    return tuple(map(int, values)) if all(map(_is_integer, values)) else None


def _transpose(a: Array, /, *given: Any, **other: Any) -> Any:
    is_reversed = not given or (len(given) == 1 and given[0] is None)
    axes = tuple(reversed(range(a.ndim))) if is_reversed else _integers(given)
    return NotImplemented if other or axes is None else _deferred_transpose(a, axes)


def _swapaxes(a: Array, /, *given: Any, **other: Any) -> Any:
    if other or len(given) != 2 or not all(_is_axis(axis, a) for axis in given):
        return NotImplemented
    axes = list(range(a.ndim))
    axes[given[0]], axes[given[1]] = axes[given[1]], axes[given[0]]
    return _deferred_transpose(a, axes)


def _reshape(a: Array, /, *given: Any, order: Any = "C", **other: Any) -> Any:
    shape = _integers(given)
    if other or order != "C" or not shape:
        return NotImplemented
    known = -math.prod(shape)
    if shape.count(-1) == 1 and known > 0:
        shape = tuple(a.size // known if length == -1 else length for length in shape)
    if [n for n in shape if n != 1] != [n for n in a.shape if n != 1] or a.size == 1:
        return _deferred_reshape(a, shape)
    squeezed = a[tuple(0 if length == 1 else slice(None) for length in a.shape)]
    return squeezed[tuple(None if length == 1 else slice(None) for length in shape)]


def _ravel(a: Array, /, *rest: Any, **other: Any) -> Any:
    return NotImplemented if rest or other else _deferred_reshape(a, [a.size])


def _squeeze(a: Array, /, *rest: Any, **other: Any) -> Any:
    return NotImplemented if rest or other else _reshape(a, [n for n in a.shape if n != 1])


def _expand_dims(a: Array, /, axis: Any) -> Any:
    if not _is_integer(axis) or not -a.ndim - 1 <= axis <= a.ndim:
        return NotImplemented
    return a[(slice(None),) * (axis % (a.ndim + 1)) + (None,)]


class _Flags:
    """Answers from the shape and the strides where it can, and else computes the array."""

    def __init__(self, array: Array) -> None:
        vars(self)["_array"] = array

    def _is_dense(self, step: int) -> bool:
        expected = self._array.itemsize
        for length, stride in list(zip(self._array.shape, self._array.strides, strict=True))[
            ::step
        ]:
            if length != 1 and stride != expected:
                return False
            expected *= length
        return True

    def _real(self) -> Any:
        return _compute(self._array).flags

    def __getattr__(self, name: str) -> Any:
        if name in ("c_contiguous", "contiguous", "f_contiguous", "fortran"):
            return self._is_dense(-1 if name[0] == "c" else 1)
        return getattr(self._real(), name)

    def __getitem__(self, key: str) -> Any:
        is_layout = key in ("C_CONTIGUOUS", "F_CONTIGUOUS")
        return getattr(self, key.lower()) if is_layout else self._real()[key]

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._real(), name, value)

    def __setitem__(self, key: str, value: Any) -> None:
        self._real()[key] = value

    def __repr__(self) -> str:
        return repr(self._real())


def _own_code(*functions: Any) -> dict[object, Handler]:
    """For functions that only use attributes, methods and indexing, so need no real array."""
    return {function: function._implementation for function in functions}


# By NumPy's function, or by the name of a method or an attribute.
HANDLERS: dict[object, Handler] = {
    "astype": _astype,
    np.astype: lambda a, /, *dtype, **copy: (
        _astype(a, *dtype, **copy)
        if len(dtype) == 1 and copy.keys() <= {"copy"}
        else NotImplemented
    ),
    "copy": _copier("C"),
    np.copy: _copier("K"),
    np.empty_like: _filled_with(0),
    np.zeros_like: _filled_with(0),
    np.ones_like: _filled_with(1),
    np.full_like: _full_like,
    "clip": _clip,
    roll: _roll_flat,
    np.diff: _diff,
    np.gradient: _gradient,
    **_own_code(np.clip),
}

# On a real array, NumPy itself does these as well and sooner.
HANDLERS_IF_PENDING: dict[object, Handler] = {
    **dict.fromkeys(["max", np.max, np.amax], _max),
    **dict.fromkeys(["min", np.min, np.amin], _min),
    **dict.fromkeys(["any", np.any], _any),
    **dict.fromkeys(["all", np.all], _all),
    np.count_nonzero: _count_nonzero,
    "fill": _fill,
    **dict.fromkeys(["transpose", "T"], _transpose),
    "swapaxes": _swapaxes,
    "reshape": _reshape,
    **dict.fromkeys(["ravel", np.ravel], _ravel),
    "squeeze": _squeeze,
    np.expand_dims: _expand_dims,
    np.fliplr: lambda m: m[:, ::-1] if m.ndim > 1 else NotImplemented,
    np.flipud: lambda m: m[::-1],
    "real": lambda a: a if a.dtype.kind != "c" else NotImplemented,
    "flags": _Flags,
    "base": lambda a: NotImplemented if _is_view(a) else None,
    "device": lambda a: "cpu",
    "__array_priority__": lambda a: 0.0,
    np.result_type: lambda *given: np.result_type(
        *(each.dtype if isinstance(each, np.ndarray) else each for each in given)
    ),
    **_own_code(np.flip, np.transpose, np.swapaxes, np.moveaxis, np.reshape, np.squeeze),
    **_own_code(np.shape, np.ndim, np.size, np.real, np.iscomplexobj, np.isrealobj),
}
