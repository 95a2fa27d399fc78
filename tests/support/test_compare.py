"""The comparison that the whole suite leans on notices what it should."""

import numpy as np
import pytest
from compare import Outcome, assert_same, assert_same_error, assert_same_padding

SQUARE = np.arange(4.0).reshape(2, 2)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (SQUARE.astype("f4"), SQUARE),
        (SQUARE.astype(SQUARE.dtype.newbyteorder()), SQUARE),
        (SQUARE.ravel(), SQUARE),
        (np.asfortranarray(SQUARE), SQUARE),
        (np.ma.array(SQUARE), SQUARE),
        (np.nextafter(SQUARE, 9), SQUARE),
        (np.array([-0.0]), np.array([0.0])),
        (np.array([complex(np.nan, 1)]), np.array([complex(np.nan, 2)])),
        (np.array([0], object), np.array([np.int64(0)], object)),
        (np.array([(1, 2)], "u1,f8"), np.array([(1, 3)], "u1,f8")),
        (np.array([2], "u1").view(bool), np.array([True])),
    ],
)
def test_a_difference_is_noticed(actual, expected):
    with pytest.raises(AssertionError):
        assert_same(actual, expected)


def test_the_sign_of_a_nan_is_ignored():
    assert_same(np.array([np.nan]), -np.array([np.nan]))


def test_another_exception_type_is_noticed():
    with pytest.raises(AssertionError):
        assert_same_error(Outcome(None, TypeError(), set()), Outcome(None, ValueError(), set()))


@pytest.mark.parametrize(
    ("mode", "actual", "warned"),
    [
        ("edge", [0, 0, 1], set()),
        ("edge", [0, 0, 0], {RuntimeWarning}),
        ("empty", [0, 1, 0], set()),
        ("linear_ramp", [1, 0, 0], set()),
    ],
)
def test_the_allowances_excuse_nothing_else(mode, actual, warned):
    expected = Outcome(np.zeros(3, int), None, set())
    with pytest.raises(AssertionError):
        assert_same_padding(Outcome(np.array(actual), None, warned), expected, [0], 1, mode, {})
