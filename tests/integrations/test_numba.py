"""`pad` and `fill_border` under `njit`: arguments, results and errors.

Each new combination of types costs a compilation, so the tests vary values under few signatures.
"""

import functools
import warnings

import numpy as np
import oracles
import pytest
from compare import (
    assert_same,
    assert_same_error,
    assert_same_padding,
    outcome_of,
    raises_naming,
)

import padext

numba = pytest.importorskip("numba")

MODES = list(oracles.KEYWORD_OF_MODE)
FILLING_MODES = [mode for mode in MODES if mode != "empty"]
DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16"]
KEYWORD_CASES = [
    ("constant", "constant_values", (1.5, 7.0)),
    ("linear_ramp", "end_values", (1.5, 7.0)),
    *((mode, "stat_length", (2, 3)) for mode in ("maximum", "minimum", "mean", "median")),
    *(
        (mode, "reflect_type", kind)
        for mode in ("reflect", "symmetric")
        for kind in ("odd", "even")
    ),
]


@functools.cache
def _compiled(name, *keywords):
    parameters = ", ".join(["array", "pad_width", "mode", *keywords])
    arguments = ", ".join(["array", "pad_width", "mode", *(f"{key}={key}" for key in keywords)])
    return numba.njit(eval(f"lambda {parameters}: padext.{name}({arguments})", {"padext": padext}))


def jitted_pad(array, pad_width, mode="constant", **kwargs):
    return _compiled("pad", *kwargs)(array, pad_width, mode, *kwargs.values())


def jitted_fill_border(padded, pad_width, mode="constant", **kwargs):
    return _compiled("fill_border", *kwargs)(padded, pad_width, mode, *kwargs.values())


def check(array, pad_width, mode="constant", *, out=None, **kwargs):
    """Holds a jitted call to the oracle in all but warnings, which jitted code does not give."""
    original = array if out is None else array.copy("K")
    expected = outcome_of(oracles.pad, array, pad_width, mode, **kwargs)
    expected.warnings = set()
    actual = outcome_of(jitted_pad, array, pad_width, mode, **kwargs, **_given(out=out))
    kwargs.pop("crop", None)
    try:
        assert_same_padding(actual, expected, original, pad_width, mode, kwargs, layout=out is None)
    except Exception as failure:
        failure.add_note(f"{array.dtype} {array.shape}, {pad_width!r}, {mode!r}, {kwargs}")
        raise
    assert out is None or expected.error or actual.value is out


def _given(**kwargs):
    return {name: value for name, value in kwargs.items() if value is not None}


def sample(shape, dtype="f8"):
    real, imaginary = np.random.default_rng(0).random((2, *shape)) * 100
    if dtype == "?":
        return real > 50
    return np.asarray(real + 1j * imaginary if dtype[0] == "c" else real).astype(dtype)


LAYOUTS = {
    "C": lambda array: array,
    "Fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[::-1, ..., ::2],
}

# ---- Results ----


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_mode_on_every_dtype(dtype):
    for mode in MODES:
        check(sample((5, 11), dtype), ((2, 7), (3, 1)), mode)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gets_numpys_order_and_sums(layout):
    for mode in MODES:
        check(LAYOUTS[layout](sample((19, 3, 21), "f4")), ((1, 2), (0, 4), (3, 1)), mode)


@pytest.mark.parametrize(("mode", "keyword", "value"), KEYWORD_CASES)
def test_keywords(mode, keyword, value):
    check(sample((5, 11)), ((2, 7), (3, 1)), mode, **{keyword: value})


def test_literal_arguments_and_defaults():
    def literals(a, mode="wrap", out=None):
        return (
            padext.pad(a, 1),
            padext.pad(a, [(1, 2), (0, 3)], "symmetric", reflect_type="odd"),
            padext.pad(pad_width=[[1], [2]], array=a, mode="mean", stat_length=None),
            padext.pad(a, (True, 2), ("edge", ("constant", "wrap")), constant_values=[1, 2]),
            padext.pad(a, (2, -1), mode, out=out, crop=True),
        )

    array = sample((3, 4))
    for actual, expected in zip(numba.njit(literals)(array), literals(array), strict=True):
        assert_same(actual, expected)


def test_a_transposed_argument_is_typed_and_laid_out_as_fortran():
    function = numba.njit(lambda a: padext.pad(a.T, 1, "edge"))
    assert_same(function(sample((3, 4))), np.pad(sample((3, 4)).T, 1, "edge"))
    assert function.nopython_signatures[0].return_type.layout == "F"


@pytest.mark.parametrize(
    "pad_width",
    [
        2,
        (3,),
        (np.int8(1), 2),
        ((1,), (2,)),
        ((1, 2),),
        np.array(2),
        np.array([1, 0, 2], "i2")[::-2],
        *(np.arange(1, 1 + r * c).reshape(r, c) for r, c in [(1, 1), (1, 2), (2, 1), (2, 2)]),
    ],
    ids=repr,
)
def test_spellings_of_pad_width(pad_width):
    check(sample((3, 4)), pad_width, "reflect")


def test_unsigned_widths_are_accepted_and_a_negated_one_cuts():
    array = sample((3, 4))
    assert_same(
        jitted_pad(array, (np.uint64(2), -1), crop=True), padext.pad(array, (2, -1), crop=True)
    )
    minus_one = np.uint64(2**64 - 1)
    assert_same(jitted_pad(array, (minus_one, 1), crop=True), padext.pad(array, (-1, 1), crop=True))
    assert_same(jitted_pad(array, np.array([minus_one]), crop=True), array[1:-1, 1:-1].copy())
    with raises_naming(ValueError, "pad_width", "negative"):
        jitted_pad(array, (minus_one, 1), crop=False)


def test_typed_list_of_widths():
    assert_same(jitted_pad(sample((3,)), numba.typed.List([1, 2])), np.pad(sample((3,)), (1, 2)))


def test_modes_for_each_axis_and_side():
    for first in FILLING_MODES:
        for second in FILLING_MODES:
            modes = (first, (second, "constant"))
            check(sample((4, 5)), ((2, 1), (3, 2)), modes, constant_values=((1, 2), (3, 4)))


def test_mode_may_be_cut_from_a_wide_string():
    function = numba.njit(lambda a, text: padext.pad(a, 1, text[1:]))
    for text in ("€wrap", "\U0001f600wrap"):
        assert_same(function(sample((3,)), text), np.pad(sample((3,)), 1, "wrap"))


def test_empty_and_zero_dimensional_arrays():
    for mode in MODES:
        check(sample(()), 2, mode)
        for pad_width in [((0, 0), (1, 2)), ((1, 0), (0, 0))]:
            check(sample((0, 3)), pad_width, mode)
    check(sample(()), -1)
    check(sample((0, 3)), ((0, 0), (1, 2)), "maximum", stat_length=(0, 0))


def test_crop():
    for mode in MODES:
        for before in range(-7, 8, 2):
            for after in range(-6, 7, 3):
                check(sample((5, 6)), ((before, after), (after, 1)), mode, crop=True)
    check(sample((5, 6)), ((1, -1), (0, 0)), crop=False)


def test_a_large_result():
    check(sample((800, 700)), ((2, 7), (3, 1)), "reflect")


# ---- Values ----

REALS = [0, -0.0, 1, -1, 0.1, -0.9, 2.9, 127, 128, -129, 255.9, 300, 2**31, -(2**31) - 1]
EXTREMES = [2**60 + 2**36 + 1, 2**63 - 1, -(2**63), 2**63, 2**64 - 1, 1e300, np.inf, np.nan]
QUICK_PAIRS = [
    ("u1", "i8"),
    ("i1", "u8"),
    ("u8", "f8"),
    ("i8", "f8"),
    ("i2", "f4"),
    ("f4", "i8"),
    ("f4", "i2"),
    ("f4", "c8"),
    ("c8", "c16"),
    ("?", "f8"),
]
ALL_PAIRS = [
    pytest.param(a, b, marks=() if (a, b) in QUICK_PAIRS else pytest.mark.slow)
    for a in DTYPES
    for b in DTYPES
]


def _values_of(dtype):
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        return [int(v) for v in REALS + EXTREMES if limits.min <= v <= limits.max]
    return REALS + EXTREMES + ([2j, 0.1 - 0.3j] if dtype[0] == "c" else [])


@numba.njit
def _with_values(array, mode, values):
    if mode == "constant":
        return padext.pad(array, 7, constant_values=values)
    return padext.pad(array, 7, mode, end_values=values)


@pytest.mark.parametrize(("dtype", "value_dtype"), ALL_PAIRS)
def test_values_convert_as_in_numpy_whether_scalar_or_table(dtype, value_dtype):
    array = sample((3, 4), dtype)
    is_complex_on_real = value_dtype[0] == "c" and dtype[0] != "c"
    for value in _values_of(value_dtype):
        for shape in [(1, 1), (2, 1)]:
            with warnings.catch_warnings(action="ignore"):
                values = np.full(shape, np.array(value, value_dtype))
            for mode in ["constant"] if is_complex_on_real else ["constant", "linear_ramp"]:
                kwargs = {oracles.KEYWORD_OF_MODE[mode]: values}
                expected = outcome_of(np.pad, array, 7, mode, **kwargs)
                actual = outcome_of(_with_values, array, mode, values)
                # NumPy calls the value of an invalid cast undefined.
                if mode == "constant" and dtype[0] == "u" and RuntimeWarning in expected.warnings:
                    assert_same_error(actual, expected)
                    continue
                expected.warnings = set()
                try:
                    assert_same_padding(actual, expected, array, 7, mode, kwargs)
                except Exception as failure:
                    failure.add_note(f"{mode}, {values!r}")
                    raise


@pytest.mark.parametrize(
    "values",
    [0.1, (1, 0.1), (np.float32(0.1), np.int8(3)), ((0.1, 0.2), (0.3, 4))],
    ids=repr,
)
def test_a_tuple_of_end_values_is_promoted_as_one_array(values):
    check(sample((5, 11), "f4"), ((7, 9), (11, 13)), "linear_ramp", end_values=values)


def test_stat_length_is_rounded_and_checked():
    for mode in ("maximum", "mean"):
        for lengths in [(2.5, 3.5), (0.4, 1.0), (-1.0, 1.0), (99.0, 1.0), (np.nan, 1.0)]:
            check(sample((5, 11)), ((2, 7), (3, 1)), mode, stat_length=lengths)


# ---- out and fill_border ----


@pytest.mark.parametrize("layout", LAYOUTS)
def test_out_is_written_and_returned(layout):
    for mode in MODES:
        out = LAYOUTS[layout](np.zeros((7, 9)))
        check(sample((4, 5)), ((1, 2), (3, 1)), mode, out=out, crop=False)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(5, 6), (40, 50)])
def test_shift_in_place(layout, shape):
    for mode in FILLING_MODES:
        array = LAYOUTS[layout](sample(shape))
        expected = oracles.pad(array, ((2, -2), (-3, 3)), mode, crop=True)
        jitted_pad(array, ((2, -2), (-3, 3)), mode, out=array, crop=True)
        assert_same(array, expected, layout=False)


@pytest.mark.parametrize("side", [4, 40])
def test_out_may_overlap_the_input(side):
    for mode in FILLING_MODES:
        for start in (0, 5):
            out = sample((side + 3, side + 4))
            array = out.reshape(-1)[start : start + side * side].reshape(side, side)
            check(array, ((1, 2), (3, 1)), mode, out=out, crop=False)


def test_out_may_hold_the_widths_and_values():
    out = np.array([2, 1, 7, 8, 9])
    jitted_pad(np.array([3, 4]), out[:2], constant_values=out[3:], out=out)
    assert out.tolist() == [8, 8, 3, 4, 9]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_fill_border(layout):
    for mode in FILLING_MODES:
        padded = LAYOUTS[layout](sample((19, 23)))
        expected = oracles.fill_border(LAYOUTS[layout](sample((19, 23))), ((1, 2), (4, 0)), mode)
        assert jitted_fill_border(padded, ((1, 2), (4, 0)), mode) is padded
        assert_same(padded, expected)


@pytest.mark.parametrize(("mode", "keyword", "value"), KEYWORD_CASES)
def test_fill_border_takes_the_keywords(mode, keyword, value):
    expected = oracles.fill_border(sample((9, 8)), 2, (mode, "wrap"), **{keyword: value})
    assert_same(jitted_fill_border(sample((9, 8)), 2, (mode, "wrap"), **{keyword: value}), expected)


# ---- Errors when the call runs ----


@pytest.mark.parametrize(
    ("pad_width", "crop", "kind", "fragment"),
    [
        ([[1, -1]], False, ValueError, "negative"),
        ([[-2, -2]], True, ValueError, "cuts more"),
        ([[-(2**63), 0]], True, ValueError, "pad_width"),
        ([[-(2**63) + 1] * 2], True, ValueError, "pad_width"),
        ([[2**63 - 1, 0]], False, ValueError, "too large"),
        ([[2**62, 2**62]], False, ValueError, "too large"),
        ([[2**40]], False, ValueError, "too big"),
        ([[-3, 0], [2**62, 0]], True, ValueError, "too big"),
        ([[2**28]], False, MemoryError, ""),
        ([[1, 2, 3]], False, ValueError, "broadcast"),
        ([[1], [2], [3]], False, ValueError, "broadcast"),
        ([[]], False, ValueError, "broadcast"),
    ],
)
def test_bad_widths_raise(pad_width, crop, kind, fragment):
    with raises_naming(kind, fragment):
        jitted_pad(sample((3, 4)), np.array(pad_width, np.int64), crop=crop)


@pytest.mark.parametrize(
    ("pad_width", "fragment"),
    [
        (((0, 0), (-1, 0)), "negative"),
        (((2, 2), (0, 0)), "axis 0"),
        (((2**63 - 1,) * 2,) * 2, "axis 0"),
    ],
)
def test_fill_border_refuses_bad_widths(pad_width, fragment):
    padded = sample((3, 4))
    with raises_naming(ValueError, "pad_width", fragment, untouched=padded):
        jitted_fill_border(padded, pad_width)


@pytest.mark.parametrize("mode", ["", "edg", "edges", "edge\0", "Edge", "ĕdge", "edge" * 100])
def test_unknown_mode(mode):
    with raises_naming(ValueError, "mode", "not supported"):
        jitted_pad(sample((3, 4)), ((1, 1), (1, 1)), mode)


def test_a_keyword_needs_a_mode_that_takes_it():
    for _, keyword, value in KEYWORD_CASES:
        with raises_naming(ValueError, "unsupported", "'wrap'", keyword):
            jitted_pad(sample((5, 11)), ((2, 7), (3, 1)), "wrap", **{keyword: value})
    with raises_naming(ValueError, "unsupported", "stat_length"):
        jitted_fill_border(sample((9, 8)), 2, ("edge", "wrap"), stat_length=(2, 3))


def test_complex_end_values_need_a_complex_array():
    with raises_naming(TypeError, "end_values", "complex"):
        _with_values(sample((3, 4), "f4"), "linear_ramp", np.ones((1, 1), "c8"))


def test_a_bad_out_is_left_untouched():
    array, pad_width = sample((4, 5)), ((1, 2), (3, 1))
    out = sample((7, 8))
    with raises_naming(ValueError, "out", "length 9 on axis 1, got 8", untouched=out):
        jitted_pad(array, pad_width, out=out, crop=False)
    for strides in [(0, 8), (64, 8)]:
        out = np.lib.stride_tricks.as_strided(sample((99,)), (7, 9), strides)
        with raises_naming(ValueError, "out", "overlap itself", untouched=out):
            jitted_pad(array, pad_width, out=out, crop=False)
        with raises_naming(ValueError, "padded", "overlap itself", untouched=out):
            jitted_fill_border(out, pad_width)


# ---- Errors when the call is compiled ----


@pytest.mark.parametrize(
    ("call", "fragment"),
    [
        (lambda a: padext.pad(a, 1.0), "`pad_width` must be of integral type"),
        (lambda a: padext.pad(a, [1.0, 2.0]), "`pad_width` must be of integral type"),
        (lambda a: padext.pad(a, True), "`pad_width` must be of integral type"),
        (lambda a: padext.pad(a, ((1, 2), 3)), "pad_width must be rectangular"),
        (lambda a: padext.pad(a, ()), "pad_width must be rectangular"),
        (lambda a: padext.pad(1.0, 1), "array must be an array"),
        (lambda a: padext.pad(a, 1, 3), "mode must be a name"),
        (lambda a: padext.pad(a, 1, ("edge",)), "mode has 1 entries"),
        (lambda a: padext.pad(a, 1, "edge", a), "too many positional"),
        (lambda a: padext.pad(a, 1, width=1), "unexpected keyword argument 'width'"),
        (lambda a: padext.pad(a, 1, crop="end"), "crop must be a bool"),
        (lambda a: padext.pad(a, 1, constant_values=None), "constant_values must be a number"),
        (lambda a: padext.pad(a, 1, "mean", stat_length=1j), "stat_length must be real"),
        (lambda a: padext.pad(a, 1, "reflect", reflect_type=1), "reflect_type must be a string"),
        (lambda a: padext.pad(a, 0, out=a), "out must be writeable"),
        (lambda a: padext.pad(a, 0, out=np.empty((3, 4), np.int8)), "out must have dtype float64"),
        (lambda a: padext.pad(a, 0, out=np.empty(12)), "out must have 2 axes"),
        (lambda a: padext.fill_border(a, 1), "padded must be writeable"),
    ],
)
def test_a_wrong_type_is_a_typing_error(call, fragment):
    array = sample((3, 4))
    array.flags.writeable = False
    with raises_naming(numba.TypingError, fragment):
        numba.njit(call)(array)
