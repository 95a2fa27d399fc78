"""Objects, variable-width strings and records of objects go through every function."""

import gc
import sys
from fractions import Fraction

import numpy as np
import oracles
import pytest
import strategies as gen
from compare import assert_same, check_pad
from strategies import sample

import padext

# Each takes the module (ours or the oracles), a (4, 5) array and a mode.
CALLS = {
    "pad": lambda lib, a, mode: lib.pad(a, (2, 7), mode),
    "crop": lambda lib, a, mode: lib.pad(a, ((6, -7), (-1, 3)), mode, crop=True),
    "axis_modes": lambda lib, a, mode: lib.pad(a, 2, (("wrap", mode), mode)),
    "pad_to": lambda lib, a, mode: lib.pad_to(a, (7, 3), mode, align="center", crop=True),
    "fill_border": lambda lib, a, mode: lib.fill_border(a, 1, mode),
    "lax_pad": lambda lib, a, mode: lib.lax_pad(a, a[0, 0], [(1, -1, 2), (-2, 3, 1)]),
}

every_dtype = pytest.mark.parametrize("dtype", gen.REFERENCE_DTYPES, ids=str)
every_copy_mode = pytest.mark.parametrize("mode", gen.COPY_MODES)


@every_dtype
@pytest.mark.parametrize("name", CALLS)
def test_each_function_equals_its_definition(name, dtype):
    for mode in gen.COPY_MODES:
        for layout in gen.WRITABLE_LAYOUTS.values():
            actual, expected = (
                CALLS[name](lib, layout(sample((4, 5), dtype)), mode) for lib in (padext, oracles)
            )
            assert_same(actual, expected)


@every_dtype
@every_copy_mode
def test_out_and_shifts_in_place(dtype, mode):
    array = sample((4, 5), dtype)
    check_pad(array, 1, mode, out=sample((7, 6), dtype, seed=1).T)
    check_pad(array, (2, -2), mode, crop=True, out=array)
    check_pad(array[:2, :3], 1, mode, out=array)


@every_dtype
@every_copy_mode
def test_pad_stack(dtype, mode):
    items = [sample(shape, dtype, seed) for seed, shape in enumerate([(2, 3), (4, 1), (1, 2)])]
    expected = oracles.pad_stack(items, None, mode)[0]
    assert_same(padext.pad_stack(items, None, mode), expected)
    assert_same(padext.pad_stack(items, None, mode, out=sample((3, 4, 3), dtype)), expected)


@every_dtype
@pytest.mark.parametrize(("shift", "axis"), [(7, None), (1, 0), ((1, -2), (0, 1))])
def test_roll(dtype, shift, axis):
    array = sample((4, 5), dtype)
    expected = np.roll(array, shift, axis)
    assert_same(padext.roll(array, shift, axis), expected)
    assert_same(padext.roll(array, shift, axis, out=array), expected)


@every_dtype
def test_unpad(dtype):
    array = sample((4, 5), dtype)
    assert_same(padext.unpad(padext.pad(array, 2), 2), array, layout=False)


@pytest.mark.parametrize("variant", gen.VALUE_VARIANTS)
def test_value_modes_on_objects_with_every_option(variant):
    mode, kwargs = gen.VARIANTS[variant]
    array = sample((4, 5), object) * Fraction(1, 7)
    check_pad(array, 2, mode, out=np.empty((8, 9), object), **kwargs)
    check_pad(array, (3, -4), mode, crop=True, **kwargs)
    check_pad(array, 2, (("edge", mode), "wrap"), **kwargs)
    for name in ("pad_to", "fill_border"):
        actual, expected = (
            getattr(lib, name)(array.copy(), 7 if name == "pad_to" else 1, mode, **kwargs)
            for lib in (padext, oracles)
        )
        assert_same(actual, expected)
    items = [array, array[:2]]
    expected = oracles.pad_stack(items, None, mode, **kwargs)[0]
    assert_same(padext.pad_stack(items, None, mode, **kwargs), expected)


def test_an_empty_border_of_objects_is_safe_to_read():
    assert padext.pad([None, 1], 1, "empty").tolist() == [None, None, 1, None]


@every_copy_mode
def test_strings_outlive_the_array_they_came_from(mode):
    array = np.array(["long " * 99, None, "s"], np.dtypes.StringDType(na_object=None))
    expected, result = np.pad(array, 4, mode), padext.pad(array, 4, mode)
    array[...] = "overwritten " * 20
    del array
    assert_same(result, expected)
    result[0] = "another " * 9
    assert_same(result[1:], expected[1:])


@pytest.mark.parametrize("dtype", [object, [("n", "i1"), ("o", object)]], ids=str)
@pytest.mark.parametrize("name", [*CALLS, "out", "pad_stack", "roll"])
def test_each_element_holds_exactly_one_reference(name, dtype):
    calls = CALLS | {
        "out": lambda lib, a, mode: lib.pad(a, (1, -1), mode, crop=True, out=a),
        "pad_stack": lambda lib, a, mode: lib.pad_stack([a, a[:2]], None, mode),
        "roll": lambda lib, a, mode: lib.roll(a, 3, out=a),
    }
    token = object()
    baseline = sys.getrefcount(token)
    for mode in gen.COPY_MODES:
        array = np.zeros((4, 5), dtype)
        (array if dtype is object else array["o"])[...] = token
        result = calls[name](padext, array, mode)
        del array
        held = np.count_nonzero((result if dtype is object else result["o"]) == token)
        if sys.getrefcount(token) != baseline + held:
            gc.collect()
        assert sys.getrefcount(token) == baseline + held
        del result
    assert sys.getrefcount(token) == baseline
