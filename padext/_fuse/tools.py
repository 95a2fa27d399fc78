"""What the recorder needs from Python. src/python/fusion/tools.h lists the names that it reads."""

import builtins
import contextvars
import functools
import operator
import sys
import warnings
from types import CodeType
from typing import Any

import numpy as np

from padext import _padext
from padext._fuse import names, refusals, restore
from padext._fuse.explain import line_of
from padext._fuse.handlers import HANDLERS, HANDLERS_IF_PENDING

_umath: Any = sys.modules["numpy._core.umath"]

handlers, handlers_if_pending = HANDLERS, HANDLERS_IF_PENDING
where, numpy_pad, numpy_roll, memmap = np.where, np.pad, np.roll, np.memmap
pad, roll, square = _padext.pad, _padext.roll, np.square
getitem, setitem, contains = operator.getitem, operator.setitem, operator.contains
get_attribute, divide_with_remainder, modular_power = builtins.getattr, divmod, pow
filters_name, implementation_name, out_name, mode_name = "filters", "_implementation", "out", "mode"
route_name, find_route_name = "_route", "_find_route"
partial, captured_by = functools.partial, names.captured_by
explain_refusal, assign_row = refusals.explain_refusal, refusals.assign_row
may_misread_bytes, restore_deeply = refusals.may_misread_bytes, restore.restore_deeply
array_name, array_priority_name = "__array__", "__array_priority__"

# ---- Which calls can be recorded ----

# np.where is recorded as a ufunc of three operands.
numpy_ufuncs = frozenset(
    [np.where, _umath.clip]
    + [
        each
        for each in vars(np).values()
        if isinstance(each, np.ufunc) and each.nout == 1 and each.signature is None
    ]
)
# Those of np.pad and np.roll. NumPy refuses padext's own.
shared_keywords = frozenset(
    ["array", "a", "pad_width", "mode", "constant_values", "reflect_type", "shift", "axis"]
)
copy_modes = frozenset(["constant", "edge", "wrap", "reflect", "symmetric"])
takes_dict_widths = np.lib.NumpyVersion(np.__version__) >= "2.4.0"

# For each function or method's name, a bit for each positional argument that it may write. Of all
# others, any argument but the first may be an `out`.
writers: dict[object, int] = {
    **dict.fromkeys([np.copyto, np.put, np.put_along_axis, np.putmask, np.place], 0xFF),
    **dict.fromkeys([np.fill_diagonal, np.nan_to_num, np.median, np.nanmedian], 0xFF),
    **dict.fromkeys([np.percentile, np.nanpercentile, np.quantile, np.nanquantile], 0xFF),
    **dict.fromkeys(["fill", "sort", "partition", "put", "setfield", "byteswap"], 0xFF),
    **dict.fromkeys(["resize", "__setstate__"], 0xFF),
    **dict.fromkeys([np.dot, "dot", np.outer, np.take, "take"], 0xFC),
    **dict.fromkeys([np.vdot, np.inner, np.tensordot, np.einsum, np.convolve, np.where], 0),
    **dict.fromkeys([np.allclose, np.isclose, np.array_equal, np.shares_memory], 0),
}


def resolve(ufunc: Any, given: tuple[Any, ...]) -> tuple[np.dtype[Any], ...] | None:
    """The dtypes of a loop's operands. Python's own number types stand for weak scalars."""
    if ufunc is np.where:
        dtype = np.result_type(*(each() if isinstance(each, type) else each for each in given[1:]))
        return np.dtype(bool), dtype, dtype, dtype
    try:
        return tuple(ufunc.resolve_dtypes((*given, None)))
    except (TypeError, ValueError):
        return None


def _elides_temporaries() -> bool:
    """Whether this build of NumPy writes a sum over its large temporary operand."""
    shape = 2, 1 << 17
    return bool((np.zeros(shape, "u1", "F") + np.zeros(shape, "u1")).flags.f_contiguous)


elides_temporaries = _elides_temporaries()


class _Probe(np.ndarray[Any, Any]):
    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        # NumPy 2.0 squares a floating copy of integers, in place.
        return ufunc if not kwargs and ufunc in numpy_ufuncs else None


@functools.lru_cache(maxsize=256, typed=True)
def _ufunc_for_exponent(dtype: np.dtype[Any], exponent: Any) -> Any:
    """Each version of NumPy has its own short cuts, so this asks."""
    return np.ones(1, dtype).view(_Probe) ** exponent


_EXPONENTS = frozenset([int, float, bool, *(np.dtype(code).type for code in "?bBhHiIlLqQefd")])


def power_ufunc(base: Any, exponent: Any) -> Any:
    """The ufunc that `base ** exponent` calls, or None if that is not known."""
    if type(base) is not _padext._DeferredArray:
        return np.power if getattr(exponent, "ndim", 0) else None
    if type(exponent) in _EXPONENTS:
        return (
            _ufunc_for_exponent(base.dtype, exponent)
            if exponent in (-1, 0, 0.5, 1, 2)
            else np.power
        )
    is_array = type(exponent) in (_padext._DeferredArray, np.ndarray) and exponent.ndim > 0
    return np.power if is_array else None


# ---- Floating-point errors ----

# By NumPy's bit for each: its key in np.geterr, and its words in a warning.
_ERRORS = {
    1: ("divide", "divide by zero"),
    2: ("over", "overflow"),
    4: ("under", "underflow"),
    8: ("invalid", "invalid value"),
}


def watched_flags() -> int | None:
    """The errors that np.errstate warns of, or None if it does more than warn."""
    actions: dict[str, Any] = dict(np.geterr())
    if not {"warn", "ignore"}.issuperset(actions.values()):
        return None
    return sum(bit for bit, (key, _) in _ERRORS.items() if actions[key] == "warn")


# np.errstate sets this variable. Its value is compared by identity, to spare calls of np.geterr.
error_state = _umath._extobj_contextvar
default_error_state = contextvars.Context().run(error_state.get)
default_flags = contextvars.Context().run(watched_flags)
# warnings.catch_warnings replaces the module's filters; or, if it is aware of contexts, sets this.
warnings_namespace = vars(warnings)
warnings_context = builtins.getattr(warnings, "_warnings_context", None)


def give_warnings(counts: dict[tuple[tuple[CodeType | None, int], str, int], list[Any]]) -> None:
    """Warns from the lines that raised the flags. An entry is a serial, globals and a count."""
    for (site, operation, bits), entry in sorted(counts.items(), key=lambda item: item[1][0]):
        namespace = entry[1] or {}
        for problem in [words for bit, (_, words) in _ERRORS.items() if bits & bit] * entry[2]:
            warnings.warn_explicit(
                f"{problem} encountered in {operation}",
                RuntimeWarning,
                *line_of(site),
                module=namespace.get("__name__", "<string>"),
                registry=namespace.setdefault("__warningregistry__", {}),
            )
