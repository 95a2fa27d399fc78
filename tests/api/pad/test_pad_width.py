"""The spellings of `pad_width` and `stat_length`."""

import numpy as np
import pytest
from compare import assert_same, check_pad, raises_naming
from strategies import MODES, STAT_MODES, sample

import padext

GRID = sample((3, 4))
TABLE = np.array([[1, 2], [3, 4]])


@pytest.mark.parametrize(
    "width",
    [
        *(2, np.int8(2), np.array(2), [2], [[2]], [1, 2], [[1, 2]], [[1], [2]], range(1, 3)),
        *((True, 2), (np.uint8(1), 2), (np.array(1), 2), [np.array([1, 2]), (3, 4)]),
        *(TABLE, TABLE.T, TABLE[::-1], TABLE.astype("i1"), TABLE.astype(">i4"), TABLE[:, :1]),
        *(np.broadcast_to(1, (2, 2)), TABLE.view(np.matrix), np.ma.array(TABLE)),
    ],
    ids=repr,
)
def test_whatever_is_signed_integers_and_broadcasts_is_taken(width):
    assert check_pad(GRID, width, "wrap") is not None


@pytest.mark.parametrize(
    "width",
    [
        *(True, (True, False), np.uint8(1), TABLE.astype("u4"), (np.uint64(1), 2), 2.0, (1, 2.0)),
        *(2**63, 2**64, (1, 2**63), (), [], [[]], None, (1, None), "1", 1j, {1, 2}),
        *(TABLE.astype(object), np.timedelta64(1, "s")),
    ],
    ids=repr,
)
def test_anything_but_signed_integers_is_a_type_error(width):
    with raises_naming(TypeError, "`pad_width` must be of integral type."):
        padext.pad(GRID, width)


def test_an_iterator_is_a_type_error():
    with raises_naming(TypeError, "pad_width"):
        padext.pad(GRID, iter([1, 2]))


@pytest.mark.parametrize(
    "width",
    [(1, 2, 3), [(1, 2)] * 3, [(1, 2, 3)] * 2, [[[1]]], [[[1, 2]]], [(1, 2), 3], [(1, 2), (3,)]],
    ids=repr,
)
def test_a_shape_that_does_not_broadcast_is_a_value_error(width):
    assert check_pad(GRID, width) is None


def test_a_flat_pair_is_before_and_after_but_a_column_is_one_width_for_each_axis():
    assert padext.pad(GRID, [1, 2]).shape == (6, 7)
    assert padext.pad(GRID, [[1], [2]]).shape == (5, 8)
    assert check_pad(GRID[0], [[1], [2]]) is None


@pytest.mark.parametrize("width", [-1, (1, -1), ((0, 0), (-1, 3)), -TABLE, {0: -1}, -(2**63)])
def test_a_negative_width_is_a_value_error(width):
    for mode in MODES:
        with raises_naming(ValueError, "index can't contain negative values"):
            padext.pad(GRID, width, mode)


@pytest.mark.parametrize("width", [2**63 - 1, 2**62, (2**63 - 1, 0), 2**40, 2**30])
def test_a_result_too_large_to_index_is_a_value_error(width):
    for mode in MODES:
        with pytest.raises(ValueError):
            padext.pad(GRID, width, mode)


@pytest.mark.parametrize("mode", MODES)
def test_a_result_too_large_to_allocate_is_a_memory_error(mode):
    with pytest.raises(MemoryError):
        padext.pad(GRID[0], 2**56, mode)


def test_an_empty_result_may_have_a_vast_axis():
    for mode in ("constant", "edge", "median"):
        assert padext.pad(np.zeros((0, 1)), ((0, 0), (0, 2**50)), mode).shape == (0, 2**50 + 1)


@pytest.mark.parametrize(
    ("width", "table"),
    [
        ({}, 0),
        ({1: 2}, ((0, 0), (2, 2))),
        ({-2: (1, 2), 1: 3}, ((1, 2), (3, 3))),
        ({0: [1, 2]}, ((1, 2), (0, 0))),
        ({np.int64(0): np.int32(1), 1: (np.int64(2), 0)}, ((1, 1), (2, 0))),
        ({1: 5, -1: (0, 1)}, ((0, 0), (0, 1))),
    ],
)
def test_a_dict_names_axes_on_every_numpy(width, table):
    assert_same(padext.pad(GRID, width, "edge"), np.pad(GRID, table, "edge"))


@pytest.mark.parametrize("axis", [2, -3])
def test_a_dict_axis_out_of_range_is_an_axis_error(axis):
    with raises_naming(np.exceptions.AxisError, axis):
        padext.pad(GRID, {axis: 1})


@pytest.mark.parametrize("width", [{0: 1.0}, {0: (1, 2, 3)}, {0: None}, {0: "1"}, {"0": 1}])
def test_a_malformed_dict_is_refused(width):
    with pytest.raises((TypeError, ValueError)):
        padext.pad(GRID, width)


@pytest.mark.parametrize("mode", STAT_MODES)
class TestStatLength:
    @pytest.mark.parametrize(
        "length",
        [None, 1, 1.5, 2.5, 2.6, True, np.uint8(2), 99, 2**62, (1, 99), [[1], [3]], TABLE / 1.1],
        ids=repr,
    )
    def test_it_is_rounded_and_clipped_to_the_axis(self, mode, length):
        assert check_pad(GRID, 2, mode, stat_length=length) is not None

    @pytest.mark.parametrize("length", [-1, (1, -1), -TABLE, (1, 2, 3), (None, 2), "2"], ids=repr)
    def test_a_bad_one_raises_what_numpy_raises(self, mode, length):
        assert check_pad(GRID, 2, mode, stat_length=length) is None

    @pytest.mark.parametrize("length", [0, 0.4, -0.4, (0, 2), ((1, 1), (2, 0))], ids=repr)
    def test_zero_is_an_error_or_nan_with_a_warning(self, mode, length):
        for width in (0, 2):
            for dtype in ("f8", "f2", "c8", "?"):
                result = check_pad(GRID.astype(dtype), width, mode, stat_length=length)
                assert (result is None) == (mode in ("maximum", "minimum"))
