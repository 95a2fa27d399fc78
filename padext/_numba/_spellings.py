"""Turns the spellings whose size is known only at run time into those that the C functions read."""

# Numba is not annotated.
# mypy: disable-error-code="import-untyped, import-not-found, untyped-decorator"

import functools
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload, register_jitable

from padext._numba._arguments import RUN_TIME_SEQUENCES, TUPLES, check_widths, item_dtypes


def is_nest_of_numbers(kind: Any) -> bool:
    """Whether it is a list or a range, or a tuple that holds one of those or an array."""
    if isinstance(kind, TUPLES):
        return any(isinstance(item, types.Array) or is_nest_of_numbers(item) for item in kind.types)
    return isinstance(kind, (*RUN_TIME_SEQUENCES, types.LiteralList))


def is_nest_of_names(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(is_nest_of_names, kind.types))
    return isinstance(kind, (types.List, types.ListType, types.LiteralList))


@register_jitable
def unchanged(items: Any) -> Any:
    return items


@intrinsic
def present(_: Any, optional: Any) -> Any:
    """The value of an Optional that is not None."""
    kind = optional.type if isinstance(optional, types.Optional) else optional
    return kind(kind), lambda context, builder, signature, values: impl_ret_borrowed(
        context, builder, kind, values[0]
    )


def _named(function: Any, *closure: object) -> Any:
    """Cached code is linked by name, so closures that differ need names that differ."""
    function.__qualname__ += "".join(f"_{part}" for part in closure)
    return function


@functools.cache
def _mapped_tuple(convert: Any, count: int) -> Any:
    """A function of a sequence: the tuple of its first `count` items, converted."""
    if count == 0:
        return register_jitable(lambda items: ())
    first, last = _mapped_tuple(convert, count - 1), count - 1

    def mapped(items: Any) -> Any:
        return first(items) + (convert(items[last]),)  # noqa: RUF005

    return register_jitable(_named(mapped, convert.__qualname__, count))


# ---- Numbers ----


def _depths(kind: Any) -> set[int]:
    if isinstance(kind, TUPLES):
        return {depth + 1 for item in kind.types for depth in _depths(item)}
    if isinstance(kind, types.Array):
        return {kind.ndim}
    if isinstance(kind, RUN_TIME_SEQUENCES):
        return {depth + 1 for depth in _depths(getattr(kind, "dtype", types.intp))}
    return {0}


@functools.cache
def _array_maker(dtype: np.dtype[Any], name: str) -> Any:
    """A jitted `np.array(items, dtype)`, which Numba's own is only for lists of numbers."""
    uneven = f"{name} must be rectangular and not empty"

    def make(items: Any) -> Any:
        raise NotImplementedError("only for jitted code")

    def of_number(items: Any) -> Any:
        return np.full((), items, dtype)

    def of_array(items: Any) -> Any:
        return items.copy().astype(dtype)

    def of_numbers(items: Any) -> Any:
        line = np.empty(len(items), dtype)
        for index, item in enumerate(items):
            line[index] = item
        return line

    def of_rows(items: Any) -> Any:
        return stack([make(item) for item in items])

    def stack(rows: Any) -> Any:
        for row in rows:
            if row.shape != rows[0].shape:
                raise ValueError(uneven)
        if len(rows) == 0:
            raise ValueError(uneven)
        table = np.empty((len(rows),) + rows[0].shape, dtype)  # noqa: RUF005
        for index in range(len(rows)):
            table.reshape(len(rows), rows[0].size)[index] = rows[index].ravel()
        return table

    for function in (make, of_number, of_array, of_numbers, of_rows, stack):
        _named(function, dtype, name)
    register_jitable(stack)

    @overload(make, strict=False)
    def choose(items: Any) -> Any:
        if isinstance(items, TUPLES):
            rows = _mapped_tuple(make, len(items.types))
            return _named(lambda items: stack(rows(items)), dtype, name)
        if isinstance(items, RUN_TIME_SEQUENCES):
            return of_numbers if _depths(items) == {1} else of_rows
        return of_array if isinstance(items, types.Array) else of_number

    return make


def _optional_reader(kind: Any, name: str) -> Any:
    """Only stat_length may really be None, which is the same as a length that no axis reaches."""
    read, refusal = numbers_reader(kind.type, name), f"{name} must not be None"
    if name == "stat_length":
        dtype = np.dtype(np.float64)  # which holds any length that matters, and fractions
        make, endless = _array_maker(dtype, name), (1,) * max(_depths(kind.type), default=0)
        return register_jitable(
            lambda items: np.full(endless, np.inf) if items is None else make(present(items))
        )

    def required(items: Any) -> Any:
        if items is None:
            raise TypeError(refusal)
        return read(present(items))

    return register_jitable(_named(required, name))


def numbers_reader(kind: Any, name: str) -> Any:
    if isinstance(kind, types.Optional):
        return _optional_reader(kind, name)
    if not is_nest_of_numbers(kind):
        return unchanged
    if len(_depths(kind)) != 1:
        raise TypingError(f"{name} must be rectangular and not empty, got {kind}")
    if name == "pad_width":
        check_widths(kind)
        return _array_maker(np.dtype(np.int64), name)
    return _array_maker(np.result_type(*item_dtypes(kind, name)), name)


# ---- Names ----


def _as_pair(entry: Any) -> Any:
    raise NotImplementedError("only for jitted code")


@overload(_as_pair, strict=False)
def _choose_pair(entry: Any) -> Any:
    if not isinstance(entry, (types.List, types.ListType, *TUPLES)):
        return lambda entry: (str(entry), str(entry))

    def pair(entry: Any) -> Any:
        if len(entry) != 2:
            raise ValueError("mode for an axis must be a name or a (before, after) pair of names")
        return str(entry[0]), str(entry[1])

    return pair


def names_reader(kind: Any, ndim: int) -> Any:
    if not is_nest_of_names(kind):
        return unchanged
    pairs = _mapped_tuple(_as_pair, ndim)
    mismatch = f"mode is not supported: it must have an entry for each of the {ndim} axes"

    def read(entries: Any) -> Any:
        if len(entries) != ndim:
            raise ValueError(mismatch)
        return pairs(entries)

    return register_jitable(_named(read, ndim))
