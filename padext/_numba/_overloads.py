"""What Numba compiles in place of `padext.pad` and `padext.fill_border`."""

# Numba is not annotated.
# mypy: disable-error-code="import-untyped, import-not-found, untyped-decorator"

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

import padext
from padext._numba import _abi, _arguments, _spellings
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
    _arguments.checked_dtypes(given_type(pad_width), "pad_width")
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


def _pad_into_new(array: Any) -> Any:
    is_fortran = array.layout == "F" and array.ndim > 1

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


def _readers(array: Any, pad_width: Any, mode: Any, *keywords: Any) -> list[Any] | None:
    """For the widths, the modes and each keyword, a function that simplifies its spelling; or None
    if all are simple."""
    names = ("constant_values", "end_values", "stat_length", "reflect_type")
    readers = [
        _spellings.numbers_reader(given_type(pad_width), "pad_width"),
        _spellings.names_reader(given_type(mode), array.ndim),
        *map(_spellings.numbers_reader, map(given_type, keywords), names),
    ]
    return readers if any(reader is not _spellings.unchanged for reader in readers) else None


def _pad_simplified(readers: list[Any]) -> Any:
    widths, modes, constants, ends, lengths, reflection = readers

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
        return padext.pad(
            array,
            widths(pad_width),
            modes(mode),
            out=out,
            crop=crop,
            constant_values=constants(constant_values),
            end_values=ends(end_values),
            stat_length=lengths(stat_length),
            reflect_type=reflection(reflect_type),
        )

    return pad


def _pad_into_out_or_new(array: Any) -> Any:
    into_out = register_jitable(_pad_into_out)
    into_new = register_jitable(_pad_into_new(array))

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
        keywords = (constant_values, end_values, stat_length, reflect_type)
        if out is None:
            return into_new(array, pad_width, mode, None, crop, *keywords)
        return into_out(array, pad_width, mode, _spellings.present(out), crop, *keywords)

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
    padding = (array, pad_width, mode, constant_values, end_values, stat_length, reflect_type)
    if readers := _readers(*padding):
        return _pad_simplified(readers)
    _check_padding(*padding)
    if _arguments.is_none(given_type(out)):
        return _pad_into_new(array)
    if isinstance(out, types.Optional):
        _arguments.check_out(out.type, array)
        return _pad_into_out_or_new(array)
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


def _fill_border_simplified(readers: list[Any]) -> Any:
    widths, modes, constants, ends, lengths, reflection = readers

    def fill_border(
        padded: Any,
        pad_width: Any,
        mode: Any = "constant",
        constant_values: Any = ...,
        end_values: Any = ...,
        stat_length: Any = ...,
        reflect_type: Any = ...,
    ) -> Any:
        return padext.fill_border(
            padded,
            widths(pad_width),
            modes(mode),
            constant_values=constants(constant_values),
            end_values=ends(end_values),
            stat_length=lengths(stat_length),
            reflect_type=reflection(reflect_type),
        )

    return fill_border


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
    padding = (padded, pad_width, mode, constant_values, end_values, stat_length, reflect_type)
    if readers := _readers(*padding):
        return _fill_border_simplified(readers)
    _check_padding(*padding)
    return _fill_border
