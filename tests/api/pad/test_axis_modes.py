"""A mode for each axis, and for each side of an axis."""

import numpy as np
import pytest
import strategies as gen
from compare import assert_same, check_pad, raises_naming
from hypothesis import given
from hypothesis import strategies as st
from strategies import sample

import padext

FIELD = sample((4, 5))


def test_axes_are_padded_in_order_each_with_its_mode():
    expected = np.pad(np.pad(FIELD, ((2, 2), (0, 0)), "edge"), ((0, 0), (2, 2)), "wrap")
    assert_same(padext.pad(FIELD, 2, ("edge", "wrap")), expected)
    assert_same(padext.pad(FIELD, 2, ["edge", ["wrap", "wrap"]]), expected)


def test_each_side_is_what_its_mode_alone_gives():
    assert padext.pad([1, 2, 3], 2, [("constant", "symmetric")]).tolist() == [0, 0, 1, 2, 3, 3, 2]


def test_a_side_never_sees_the_other_sides_border():
    assert padext.pad([1, 2], (1, 5), [("constant", "wrap")]).tolist() == [0, 1, 2, 1, 2, 1, 2, 1]


@pytest.mark.parametrize("variant", gen.FILLING_VARIANTS)
def test_one_name_repeated_is_that_mode(variant):
    mode, kwargs = gen.VARIANTS[variant]
    expected = np.pad(FIELD, (3, 9), mode, **kwargs)
    assert_same(padext.pad(FIELD, (3, 9), (mode, (mode, mode)), **kwargs), expected)


@pytest.mark.parametrize("first", gen.FILLING_MODES)
@pytest.mark.parametrize("order", "CF")
def test_every_two_modes_on_two_axes_and_on_two_sides(first, order):
    array = sample((3, 10), "f4").copy(order)
    for second in gen.FILLING_MODES:
        check_pad(array, ((7, 2), (3, 12)), (first, second))
        check_pad(array, ((7, 2), (3, 12)), [(first, second)] * 2)
        if {first, second} & {"reflect", "symmetric"}:
            check_pad(array, ((17, 12), (3, 40)), [(first, second)] * 2, reflect_type="odd")


def test_empty_leaves_only_its_own_side_undefined():
    check_pad(FIELD, 2, (("empty", "edge"), "wrap"))


def test_a_keyword_is_accepted_if_one_of_the_modes_takes_it():
    modes = (("constant", "mean"), ("linear_ramp", "reflect"))
    kwargs = {"constant_values": 3, "stat_length": 2, "end_values": 5, "reflect_type": "odd"}
    assert check_pad(FIELD, 2, modes, **kwargs) is not None


def test_a_keyword_that_no_mode_takes_is_refused():
    with raises_naming(ValueError, "stat_length"):
        padext.pad(FIELD, 1, ("edge", "constant"), stat_length=1)


@pytest.mark.parametrize("count", [0, 1, 3])
def test_the_wrong_number_of_modes_is_never_broadcast(count):
    with raises_naming(ValueError, "mode", count, 2):
        padext.pad(FIELD, 1, ["edge"] * count)


def test_a_pair_for_one_axis_must_be_nested():
    with raises_naming(ValueError, "mode", 1, 2):
        padext.pad([1, 2], 1, ("edge", "wrap"))


def test_an_unknown_name_is_named():
    with raises_naming(ValueError, "nearest"):
        padext.pad(FIELD, 1, ("edge", ("wrap", "nearest")))


@pytest.mark.parametrize(
    "entry", [(), ("edge",), ("edge",) * 3, None, 1, len, (("edge",) * 2,) * 2]
)
def test_an_entry_is_a_name_or_a_pair_of_names(entry):
    with raises_naming((TypeError, ValueError), "mode"):
        padext.pad(FIELD, 1, ("edge", entry))


def test_an_empty_axis_extended_by_constant_can_be_padded_along_another():
    empty = np.zeros((0, 3))
    assert (check_pad(empty, 1, ("constant", "mean"), constant_values=4) == 4).all()
    assert (check_pad(empty.T, 1, ("wrap", "constant"), constant_values=4) == 4).all()
    with raises_naming(ValueError, "empty axis 0"):
        padext.pad(empty, 1, ("edge", "constant"))


@given(st.data(), gen.arrays(gen.NUMERIC_DTYPES + gen.SWAPPED_DTYPES))
def test_any_modes_with_any_keywords(data, array):
    mode = data.draw(gen.axis_modes(array.ndim))
    width = data.draw(gen.pad_widths(array.ndim))
    check_pad(array, width, mode, **data.draw(gen.keywords(mode, array.ndim)))
