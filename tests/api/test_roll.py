"""`roll` has the arguments, results and errors of `np.roll`."""

import numpy as np
import pytest
import strategies as gen
from compare import assert_same, assert_same_error, outcome_of, raises_naming
from hypothesis import given
from hypothesis import strategies as st
from strategies import sample

import padext

BLOCK = sample((3, 4, 5))


def check_roll(*args, **kwargs):
    actual, expected = (outcome_of(roll, *args, **kwargs) for roll in (padext.roll, np.roll))
    assert_same_error(actual, expected)
    if expected.error is None:
        assert_same(actual.value, expected.value)
    return actual.value


def check_roll_in_place(array, shift, axis):
    expected = np.roll(array, shift, axis)
    assert padext.roll(array, shift, axis, out=array) is array
    assert_same(array, expected, layout=False)


@pytest.mark.parametrize("layout", gen.LAYOUTS)
@pytest.mark.parametrize(
    ("shift", "axis"),
    [
        *((0, None), (7, None), (-67, None), ((1, 2), None), (0, 0), (1, -1), (-6, 1)),
        *((1, (0, 2)), ((1, 2), 1), ((1, 2, 3), (0, 1, 2)), ((1, 2), (2, -1)), ([1], [0, 1])),
        *((np.int8(-1), np.int64(1)), (np.array([1, 2]), np.array([0, 1])), (True, 0), (1, ())),
    ],
    ids=str,
)
def test_shifts_and_axes_broadcast_and_add_up(layout, shift, axis):
    array = gen.LAYOUTS[layout](BLOCK)
    assert not np.shares_memory(check_roll(array, shift, axis), array)


@pytest.mark.parametrize("layout", gen.LAYOUTS)
def test_the_result_has_numpys_strides(layout):
    array = gen.LAYOUTS[layout](BLOCK)
    for axis in (None, 1):
        assert padext.roll(array, 1, axis).strides == np.roll(array, 1, axis).strides


@pytest.mark.parametrize("dtype", gen.ALL_DTYPES, ids=str)
def test_every_dtype(dtype):
    check_roll(sample((3, 4), dtype), 5)
    check_roll(a=sample((3, 4), dtype), shift=(1, 2), axis=(0, 1))


@pytest.mark.parametrize("shift", [2**63 - 1, -(2**63), 2**64 + 3, -(10**30), np.uint64(2**64 - 1)])
def test_a_shift_of_any_size(shift):
    assert_same(padext.roll(BLOCK, shift, 2), np.roll(BLOCK, int(shift) % 5, 2))
    assert_same(padext.roll(BLOCK, (shift, shift), 2), np.roll(BLOCK, 2 * int(shift) % 5, 2))


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.2.0", reason="older NumPy refuses")
@pytest.mark.parametrize("shift", [1.0, -2.9, (1.5, 1.5), "2", np.nan, np.inf, None, "x"], ids=repr)
def test_a_shift_is_whatever_int_takes(shift):
    check_roll(BLOCK, shift, 2)


@pytest.mark.parametrize("array", [5, np.array(2.5), [], np.ones((0, 3)), [[1, 2], [3, 4]], "ab"])
def test_scalars_lists_and_empty_arrays(array):
    for axis in (None, 0, -1):
        check_roll(array, 1, axis)


@pytest.mark.parametrize(
    ("shift", "axis"),
    [(1, 3), (1, -4), (1, (0, 3)), (1, 1.0), (1, "0"), ((1, 2), (0, 1, 2)), ([[1]], 0), (None, 0)],
    ids=str,
)
def test_bad_arguments_raise_what_numpy_raises_and_write_nothing(shift, axis):
    assert check_roll(BLOCK, shift, axis) is None
    array = BLOCK.copy()
    with raises_naming((TypeError, ValueError), untouched=array):
        padext.roll(array, shift, axis, out=array)


@pytest.mark.parametrize("axis", [None, 1])
def test_subclasses_are_kept(axis):
    check_roll(BLOCK[0].view(np.matrix), 1, axis)
    masked = np.ma.masked_less(BLOCK, 0)
    assert_same(check_roll(masked, 1, axis).mask, np.roll(masked.mask, 1, axis))


@pytest.mark.parametrize(
    ("shape", "shift", "axis"),
    [
        ((700_001,), 3, 0),
        ((700_001,), -3, 0),
        ((700_001,), 350_000, 0),
        ((701, 900), 1000, None),
        ((701, 900), (350, -449), (0, 1)),
        ((2, 400_000), (1, 5), (0, 1)),
        ((200_000, 3), 1, 1),
    ],
)
@pytest.mark.parametrize("order", "CF")
def test_a_large_roll_in_place(shape, shift, axis, order):
    array = np.arange(np.prod(shape), dtype="i4").reshape(shape, order=order)
    check_roll_in_place(array, shift, axis)


@given(st.data(), gen.arrays(gen.ALL_DTYPES, gen.shapes(1, 4, 0, 6)))
def test_any_call_equals_numpy_in_place_too(data, array):
    moves = st.tuples(st.integers(-30, 30), st.integers(-array.ndim, array.ndim - 1))
    shift, axis = zip(*data.draw(st.lists(moves, min_size=1, max_size=4)), strict=True)
    axis = data.draw(st.sampled_from([axis, axis[0], None]))
    check_roll(array, shift, axis)
    if array.flags.writeable:
        check_roll_in_place(array, shift, axis)
