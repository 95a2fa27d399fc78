"""What Numba compiles in place of `padext.pad` and `padext.fill_border`."""

# Numba is not annotated.
# mypy: disable-error-code="import-untyped, import-not-found, untyped-decorator"

from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

import padext
from padext._numba import _abi, _arguments
from padext._numba._arguments import given_type


@register_jitable
def _raise(error: int, message: str) -> None:
    if error == _abi.VALUE_ERROR:
        raise ValueError(message)
    if error == _abi.TYPE_ERROR:
        raise TypeError(message)
    if error == _abi.OVERFLOW_ERROR:
        raise OverflowError(message)
    raise MemoryError(message)


def _check_padding(array: Any, pad_width: Any, mode: Any, *keywords: Any) -> None:
    _arguments.check_widths(given_type(pad_width))
    _arguments.check_mode(given_type(mode), array.ndim)
    _arguments.check_keywords(*map(given_type, keywords))


def _pad_into_out(
    array: Any,
    pad_width: Any,
    mode: Any = "constant",
    out: Any = None,
    crop: Any = False,
    constant_values: Any = ...,
    end_values: Any = ...,
    stat_length: Any = ...,
    reflect_type: Any = ...,
) -> Any:
    modes = (mode, constant_values, end_values, stat_length, reflect_type)
    error, message = _abi.pad((array, pad_width, out, False, crop, *modes))
    if error:
        _raise(error, message)
    return out


def _pad_into_new(is_fortran: bool) -> Any:
    def pad(
        array: Any,
        pad_width: Any,
        mode: Any = "constant",
        out: Any = None,
        crop: Any = False,
        constant_values: Any = ...,
        end_values: Any = ...,
        stat_length: Any = ...,
        reflect_type: Any = ...,
    ) -> Any:
        error, message, shape = _abi.result_shape(array, pad_width, crop)
        if not error:
            if is_fortran:
                result = np.empty(shape[::-1], array.dtype).T
            else:
                result = np.empty(shape, array.dtype)
            modes = (mode, constant_values, end_values, stat_length, reflect_type)
            error, message = _abi.pad((array, pad_width, result, True, crop, *modes))
            if not error:
                return result
        # Numba leaks what is alive when a callee raises, so nothing may be needed after this.
        _raise(error, message)
        raise AssertionError

    return pad


# Numba cannot compile keyword-only parameters, so only these two signatures have them.
@overload(padext.pad, strict=False)
def _choose_pad(
    array: Any,
    pad_width: Any,
    mode: Any = "constant",
    *,
    out: Any = None,
    crop: Any = False,
    constant_values: Any = ...,
    end_values: Any = ...,
    stat_length: Any = ...,
    reflect_type: Any = ...,
) -> Any:
    _arguments.check_array(array, "array")
    _arguments.check_crop(given_type(crop))
    _check_padding(array, pad_width, mode, constant_values, end_values, stat_length, reflect_type)
    if _arguments.is_none(given_type(out)):
        return _pad_into_new(array.layout == "F" and array.ndim > 1)
    _arguments.check_out(out, array)
    return _pad_into_out


def _fill_border(
    padded: Any,
    pad_width: Any,
    mode: Any = "constant",
    constant_values: Any = ...,
    end_values: Any = ...,
    stat_length: Any = ...,
    reflect_type: Any = ...,
) -> Any:
    error, message = _abi.fill_border(
        (padded, pad_width, mode, constant_values, end_values, stat_length, reflect_type)
    )
    if error:
        _raise(error, message)
    return padded


@overload(padext.fill_border, strict=False)
def _choose_fill_border(
    padded: Any,
    pad_width: Any,
    mode: Any = "constant",
    *,
    constant_values: Any = ...,
    end_values: Any = ...,
    stat_length: Any = ...,
    reflect_type: Any = ...,
) -> Any:
    _arguments.check_writable(padded, "padded")
    _check_padding(padded, pad_width, mode, constant_values, end_values, stat_length, reflect_type)
    return _fill_border
