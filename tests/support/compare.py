"""The one comparison with NumPy. It knows the documented differences, and no others."""

import warnings
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import oracles
import pytest

import padext

# NumPy 2.2 and older round a floating mean of more than one block differently.
OLD_MEAN = np.lib.NumpyVersion(np.__version__) < "2.3.0"
OLD_MEAN_BLOCK = 8192


def _differing(actual, expected, zero_sign):
    """True where the bits differ, but for NaN payloads and a record's or longdouble's padding."""
    dtype = expected.dtype
    if dtype.names is not None:
        found = np.zeros(expected.shape, bool)
        for name in dtype.names:
            field = _differing(actual[name], expected[name], zero_sign)
            found |= field.any(axis=tuple(range(expected.ndim, field.ndim)))
        return found
    if dtype.kind == "c":
        real = _differing(actual.real, expected.real, zero_sign)
        return real | _differing(actual.imag, expected.imag, zero_sign)
    if dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            same = actual == expected
            if zero_sign:
                same &= np.signbit(actual) == np.signbit(expected)
            return ~(same | (np.isnan(actual) & np.isnan(expected)))
    if dtype.hasobject:
        pairs = zip(actual.ravel().tolist(), expected.ravel().tolist(), strict=True)
        same = [a is b or (type(a) is type(b) and repr(a) == repr(b)) for a, b in pairs]
        return ~np.array(same, bool).reshape(expected.shape)
    a, b = (np.frombuffer(x.tobytes(), np.uint8) for x in (actual, expected))
    return (a != b).reshape(expected.size, dtype.itemsize).any(axis=1).reshape(expected.shape)


def assert_same(actual, expected, *, layout=True, defined=True, zero_sign=True):
    """Same dtype, shape and bytes; with `layout`, the same class and memory order too.

    `defined` masks the elements that count, and `zero_sign=False` lets 0.0 stand for -0.0.
    """
    assert actual.dtype == expected.dtype, f"dtype {actual.dtype!r}, not {expected.dtype!r}"
    assert actual.dtype.metadata == expected.dtype.metadata, "the dtype's metadata differs"
    assert actual.shape == expected.shape, f"shape {actual.shape}, not {expected.shape}"
    if layout:
        assert type(actual) is type(expected), f"{type(actual)}, not {type(expected)}"
        orders = [(x.flags.c_contiguous, x.flags.f_contiguous) for x in (actual, expected)]
        assert orders[0] == orders[1], f"strides {actual.strides}, not {expected.strides}"
    actual, expected = np.asarray(actual), np.asarray(expected)
    # ravel(), because NumPy 2.0 cannot take the bytes of a strided array of over 32 axes.
    if not expected.dtype.hasobject and actual.ravel().tobytes() == expected.ravel().tobytes():
        return
    wrong = np.asarray(_differing(actual, expected, zero_sign) & defined)
    if wrong.any():
        first = tuple(np.argwhere(wrong)[0].tolist())
        raise AssertionError(
            f"{wrong.sum()} of {wrong.size} elements differ, first at {first}: "
            f"{actual[first]!r}, not {expected[first]!r}"
        )


@dataclass
class Outcome:
    """All that a caller sees of a call."""

    value: object
    error: Exception | None
    warnings: set


def outcome_of(function, /, *args, **kwargs):
    value = error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = function(*args, **kwargs)
        except Exception as raised:
            error = raised
    return Outcome(value, error, {warning.category for warning in caught})


def _public_type(error):
    return next(c for c in type(error).__mro__ if c.__module__ in ("builtins", "numpy.exceptions"))


def assert_same_error(actual, expected, *, message=False, several_faults=False):
    """Both outcomes raised the same type, or neither raised. `message` compares the texts too."""
    if expected.error is None:
        if actual.error is not None:
            raise actual.error
        return
    told = f"got {actual.error!r}, expected {expected.error!r}"
    if several_faults or isinstance(expected.error, AssertionError):
        assert isinstance(actual.error, TypeError | ValueError | type(expected.error)), told
        assert not isinstance(actual.error, AssertionError), told
        return
    assert isinstance(actual.error, _public_type(expected.error)), told
    assert not message or str(expected.error) in str(actual.error), told


def _has_both_zeros(array):
    if array.dtype.kind == "c":
        return _has_both_zeros(array.real) or _has_both_zeros(array.imag)
    return array.dtype.kind == "f" and len(set(np.signbit(array[array == 0]).tolist())) == 2


class _Allowance:
    """The documented differences that apply to one valid call of `pad`."""

    def __init__(self, array, pad_width, mode, kwargs):
        self.array, self.mode, self.kwargs = array, mode, kwargs
        self.widths = oracles.width_pairs(pad_width, array.ndim)
        self.sides = oracles.mode_pairs(mode, array.ndim)
        self.modes = {name for pair in self.sides for name in pair if isinstance(name, str)}

    def _border_depth(self, counts=lambda name: True):
        """For each element of the result, the number of axes on whose border it lies."""
        depth = np.zeros((), np.intp)
        for length, (before, after), (first, second) in zip(
            self.array.shape, self.widths, self.sides, strict=True
        ):
            position = np.arange(-before, length + after)
            outside = ((position < 0) & counts(first)) | ((position >= length) & counts(second))
            depth = depth[..., None] + outside
        return depth

    def _uncastable_ramp(self):
        """Where an integer ramp is NaN or out of range before its cast; None if nowhere."""
        if "linear_ramp" not in self.modes or self.array.dtype.kind not in "iu":
            return None
        positive = [(max(b, 0), max(a, 0)) for b, a in self.widths]
        floats = self.array.astype(np.float64)
        whole = outcome_of(oracles.pad, floats, positive, self.mode, **self.kwargs).value
        limits = np.iinfo(self.array.dtype)
        bad = ~((whole >= float(limits.min)) & (whole < float(limits.max + 1)))
        oracles.unpad(bad, positive)[...] = False
        if not bad.any():
            return None
        cuts = [(min(b, 0), min(a, 0)) for b, a in self.widths]
        return oracles.pad(bad, cuts, crop=True)

    def defined(self):
        defined = np.True_
        if "empty" in self.modes:
            defined = self._border_depth(lambda name: name == "empty") == 0
        if (uncastable := self._uncastable_ramp()) is not None:
            # The corners are computed from the undefined values.
            defined = defined & ~uncastable & (self._border_depth() < 2)
        return defined

    def zero_sign_is_fixed(self, expected):
        if not self.modes & {"maximum", "minimum"}:
            return True
        return not (_has_both_zeros(self.array) or _has_both_zeros(expected))

    def mean_may_round(self):
        long_axis = max(self.array.shape, default=0) > OLD_MEAN_BLOCK
        return OLD_MEAN and "mean" in self.modes and self.array.dtype.kind in "fc" and long_axis

    def excuses(self, actual, expected):
        """Whether two different sets of warning categories are both right."""
        if actual ^ expected != {RuntimeWarning}:
            return False
        unwritten = (
            self.array.size == 0
            or any(min(pair) <= 0 for pair in self.widths)
            or any(first != second for first, second in self.sides)
        )
        return (unwritten and actual < expected) or self._uncastable_ramp() is not None


def assert_same_padding(actual, expected, array, pad_width, mode, kwargs, *, layout=True):
    """`actual` and `expected` are outcomes of `pad(array, pad_width, mode, **kwargs)`."""
    assert_same_error(actual, expected)
    if expected.error is not None:
        return
    allowance = None
    if actual.warnings != expected.warnings:
        allowance = _Allowance(np.asarray(array), pad_width, mode, kwargs)
        assert allowance.excuses(actual.warnings, expected.warnings), (
            f"warned {actual.warnings or 'nothing'}, expected {expected.warnings or 'nothing'}"
        )
    try:
        return assert_same(actual.value, expected.value, layout=layout)
    except AssertionError:
        allowance = allowance or _Allowance(np.asarray(array), pad_width, mode, kwargs)
    defined = allowance.defined()
    if allowance.mean_may_round() and actual.value.shape == expected.value.shape:
        bound = 64 * np.finfo(expected.value.dtype).eps * np.abs(array).max()
        in_border = allowance._border_depth() > 0
        defined = defined & ~(in_border & (np.abs(actual.value - expected.value) <= bound))
    zero_sign = allowance.zero_sign_is_fixed(expected.value)
    assert_same(actual.value, expected.value, layout=layout, defined=defined, zero_sign=zero_sign)


def check_pad(
    array, pad_width, mode="constant", *, crop=False, out=None, several_faults=False, **kwargs
):
    """Holds one call of `padext.pad` to its oracle, errors and warnings too. Returns its result."""
    options = {"crop": True} if crop else {}
    expected = outcome_of(oracles.pad, array, pad_width, mode, **options, **kwargs)
    original = array
    if out is not None:
        options["out"] = out
        original = np.array(array)
    actual = outcome_of(padext.pad, array, pad_width, mode, **options, **kwargs)
    try:
        if expected.error is not None:
            is_numpy_call = not (crop or isinstance(mode, tuple | list) or type(pad_width) is dict)
            assert_same_error(
                actual, expected, message=is_numpy_call, several_faults=several_faults
            )
            return None
        assert_same_padding(actual, expected, original, pad_width, mode, kwargs, layout=out is None)
        assert out is None or actual.value is out, "`out` was not returned"
    except Exception as failure:
        described = array
        if isinstance(array, np.ndarray):
            described = f"<{array.dtype}, shape {array.shape}, strides {array.strides}>"
        failure.add_note(f"pad({described}, {pad_width!r}, {mode!r}, crop={crop}, **{kwargs})")
        raise
    return actual.value


@contextmanager
def raises_naming(kind, *fragments, untouched=None):
    """The block raises `kind`, its message has every fragment, and `untouched` keeps its values."""
    before = None if untouched is None else np.array(untouched)
    with pytest.raises(kind) as caught:
        yield
    missing = [fragment for fragment in fragments if str(fragment) not in str(caught.value)]
    assert not missing, f"{caught.value!r} does not mention {missing}"
    if untouched is not None:
        assert_same(untouched, before, layout=False)


def check_correlate(array, weights, mode="constant", *, out=None, **kwargs):
    """Holds one call to the defining sum, within the rounding of that sum. Returns its result."""
    source, weights = np.array(array), np.asarray(weights)
    order = oracles.result_order(np.asarray(array))
    taps = np.count_nonzero(weights)
    exact, magnitude = oracles.correlate(source, weights, mode, **kwargs)
    result = padext.correlate(array, weights, mode, out=out, **kwargs)
    assert result.dtype == oracles.correlate_dtype(source, weights)
    assert result.shape == source.shape
    assert result.flags[order] if out is None else result is out
    wrong = ~(np.abs(result - exact) <= (taps + 4) * np.finfo(result.dtype).eps * magnitude)
    assert not wrong.any(), (
        f"{wrong.sum()} elements are off, first at {np.argwhere(wrong)[0]}: "
        f"{source.dtype} {source.shape}, weights {weights.shape}, {mode!r}, {kwargs}"
    )
    return result
