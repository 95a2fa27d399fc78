"""Which Numba types each argument may have. Values are checked when the call runs, in C."""

# Numba is not annotated.
# mypy: disable-error-code="import-untyped, import-not-found"

from typing import Any

import numpy as np
from numba import typeof, types
from numba.core.errors import TypingError
from numba.np.numpy_support import as_dtype

MAX_AXES = 64
TUPLES = (types.BaseTuple, types.LiteralList)  # Numba holds a list of mixed types as a tuple
RUN_TIME_SEQUENCES = (types.List, types.ListType, types.RangeType)
STRINGS = (types.UnicodeType, types.StringLiteral)
_NUMBERS = {
    types.boolean,
    *types.integer_domain,
    *types.real_domain,
    *types.complex_domain,
}


def is_omitted(argument: Any) -> bool:
    """`...` is the default of the modes' keywords, since None is a value to some."""
    return argument is ... or argument == types.ellipsis


def is_none(argument: Any) -> bool:
    return argument is None or argument == types.none


def given_type(argument: Any) -> Any:
    """The type of an argument, also if it is a default: the callee's own or its caller's."""
    if isinstance(argument, types.Omitted):
        argument = argument.value
    kind = argument if isinstance(argument, types.Type) else typeof(argument)
    return kind if isinstance(kind, types.LiteralList) else types.unliteral(kind)


def nested_shape(argument: Any, name: str) -> tuple[int, ...]:
    """The shape that NumPy would give a number or a nest of tuples."""
    if not isinstance(argument, types.BaseTuple):
        if types.unliteral(argument) not in _NUMBERS:
            raise TypingError(
                f"{name} must be a number, or a tuple, list or array of numbers, got {argument}"
            )
        return ()
    shapes = {nested_shape(item, name) for item in argument}
    if len(shapes) != 1:
        raise TypingError(f"{name} must be rectangular and not empty, got {argument}")
    return (len(argument), *shapes.pop())


def item_dtypes(argument: Any, name: str) -> list[np.dtype[Any]]:
    if isinstance(argument, (types.Array, *RUN_TIME_SEQUENCES)):
        return item_dtypes(argument.dtype, name)
    if isinstance(argument, TUPLES) and argument.types:
        return [dtype for item in argument.types for dtype in item_dtypes(item, name)]
    nested_shape(argument, name)
    return [as_dtype(types.unliteral(argument))]


def check_array(array: Any, name: str) -> None:
    if not isinstance(array, types.Array) or array.dtype not in _NUMBERS or array.ndim > MAX_AXES:
        raise TypingError(f"{name} must be an array of booleans or numbers, got {array}")


def check_writable(array: Any, name: str) -> None:
    check_array(array, name)
    if not array.mutable:
        raise TypingError(f"{name} must be writeable, but is read-only")


def check_out(out: Any, array: Any) -> None:
    check_writable(out, "out")
    if out.dtype != array.dtype:
        raise TypingError(f"out must have dtype {array.dtype}, got {out.dtype}")
    if out.ndim != array.ndim:
        raise TypingError(f"out must have {array.ndim} axes, got {out.ndim}")


def check_crop(crop: Any) -> None:
    if not isinstance(crop, types.Boolean | types.Integer):
        raise TypingError(f"crop must be a bool, got {crop}")


def checked_dtypes(argument: Any, name: str) -> list[np.dtype[Any]]:
    if not isinstance(argument, types.Array):
        nested_shape(argument, name)
    return item_dtypes(argument, name)


def check_widths(pad_width: Any) -> None:
    # Unlike NumPy, take unsigned widths: Numba makes the index of a prange one.
    kinds = {dtype.kind for dtype in item_dtypes(pad_width, "pad_width")}
    if kinds == {"b"} or not kinds <= set("biu"):
        raise TypingError(f"`pad_width` must be of integral type, got {pad_width}")


def _is_axis_mode(entry: Any) -> bool:
    if isinstance(entry, types.BaseTuple):
        return len(entry) == 2 and all(isinstance(name, STRINGS) for name in entry)
    return isinstance(entry, STRINGS)


def check_mode(mode: Any, ndim: int) -> None:
    if isinstance(mode, STRINGS):
        return
    if not isinstance(mode, types.BaseTuple) or not all(map(_is_axis_mode, mode)):
        raise TypingError(
            "mode must be a name, or a tuple or list with a name or a (before, after) pair for "
            f"each axis, got {mode}"
        )
    if len(mode) != ndim:
        raise TypingError(f"mode has {len(mode)} entries, but the array has {ndim} axes")


def check_keywords(
    constant_values: Any, end_values: Any, stat_length: Any, reflect_type: Any
) -> None:
    for name, values in (("constant_values", constant_values), ("end_values", end_values)):
        if not is_omitted(values):
            checked_dtypes(values, name)
    if not (is_omitted(stat_length) or is_none(stat_length)) and any(
        dtype.kind == "c" for dtype in checked_dtypes(stat_length, "stat_length")
    ):
        raise TypingError(f"stat_length must be real, got {stat_length}")
    if not (is_omitted(reflect_type) or isinstance(reflect_type, STRINGS)):
        raise TypingError(f"reflect_type must be a string, got {reflect_type}")
