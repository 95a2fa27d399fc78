"""`crop=True`: extend by the positive widths, then cut by the negative ones."""

import itertools

import numpy as np
import oracles
import pytest
import strategies as gen
from compare import assert_same, check_pad, raises_naming
from hypothesis import given
from hypothesis import strategies as st
from strategies import sample

import padext

every_variant = pytest.mark.parametrize("variant", gen.FILLING_VARIANTS)
VAST = 840 * 10**9  # a whole number of periods for every short axis


def test_a_shift_fills_one_end_and_drops_the_other():
    assert padext.pad([1, 2, 3, 4], (1, -1), crop=True).tolist() == [0, 1, 2, 3]


def test_a_wrapped_shift_is_a_rotation():
    assert padext.pad([1, 2, 3, 4], (-1, 1), "wrap", crop=True).tolist() == [2, 3, 4, 1]


def test_the_border_is_made_from_elements_that_are_then_cut():
    assert padext.pad([1, 2, 9], (1, -1), "maximum", crop=True).tolist() == [9, 1, 2]


def test_a_ramps_face_includes_the_lanes_that_are_cut():
    result = check_pad([[49, 0]], ((49, 0), (0, -1)), "linear_ramp", crop=True)
    assert result[:4, 0].tolist() == [0, 0, 1, 3]


def test_a_mean_keeps_its_order_of_summation_when_one_lane_is_left():
    check_pad(sample((200, 3), "f4"), ((1, 1), (-1, -1)), "mean", crop=True)
    check_pad(sample((3, 200), "f4").T, ((1, 1), (-1, -1)), "mean", crop=True)


def test_a_pure_cut_is_a_copy():
    array = sample((5, 5))
    assert not np.shares_memory(check_pad(array, -1, crop=True), array)


@pytest.mark.parametrize("width", [-1, [-1, 2], [[-1], [1]], np.array([[0, -2]]), {-1: (-1, 0)}])
def test_every_spelling_admits_negative_widths(width):
    assert check_pad(sample((4, 5)), width, "edge", crop=True) is not None


def test_without_crop_a_negative_width_is_refused():
    with raises_naming(ValueError, "negative"):
        padext.pad([1, 2], (1, -1), crop=False)


def test_a_cut_longer_than_the_axis_names_the_axis_and_both_values():
    with raises_naming(ValueError, "axis 1", 13, 17):
        padext.pad(np.ones((2, 13)), ((0, 0), (0, -17)), crop=True)


@pytest.mark.parametrize("width", [(-(2**63), -(2**63)), (-(2**63), 0), (2**63 - 1, 2**63 - 1)])
def test_widths_that_overflow_are_refused(width):
    with pytest.raises(ValueError):
        padext.pad([1, 2, 3], width, crop=True)


def test_an_empty_axis_still_needs_constant_to_be_extended():
    assert check_pad(np.zeros(0), (3, -1), crop=True, constant_values=(4, 5)).tolist() == [4, 4]
    with raises_naming(ValueError, "empty axis"):
        padext.pad(np.zeros(0), (3, -1), "edge", crop=True)


@every_variant
def test_every_window_of_a_short_lane(variant):
    mode, kwargs = gen.VARIANTS[variant]
    for length in (1, 2, 4):
        for width in itertools.product(range(-10, 11), repeat=2):
            if sum(width) < 4:
                check_pad(sample(length, "f4"), width, mode, crop=True, **kwargs)


@every_variant
def test_windows_inside_an_edge_a_corner_or_the_data(variant):
    mode, kwargs = gen.VARIANTS[variant]
    before, across, inside, after = (9, -11), (2, -3), (-1, -2), (-12, 10)
    for order in "CF":
        array = sample((5, 6)).copy(order)
        for width in itertools.product([before, across, inside, after], repeat=2):
            check_pad(array, width, mode, crop=True, **kwargs)


@pytest.mark.parametrize("mode", [*gen.COPY_MODES, *gen.STAT_MODES])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_vast_border_that_is_cut_away_is_never_built(mode, sign):
    array = sample((3, 5))
    far, near = sign * (VAST + 1), sign * 121
    expected = oracles.pad(array, (near, -near), mode, crop=True)
    assert_same(padext.pad(array, (far, -far), mode, crop=True), expected)


@pytest.mark.parametrize("dtype", ["i8", "f8"])
@pytest.mark.parametrize("far", [VAST, -VAST])
def test_a_vast_odd_reflection_continues_a_line(dtype, far):
    line = np.arange(4, dtype=dtype)
    result = padext.pad(line, (far, -far), "reflect", reflect_type="odd", crop=True)
    assert_same(result, line - far)


def test_a_vast_ramp_starts_from_its_end_value():
    result = padext.pad([2.0**41] * 3, (2**40, -(2**40)), "linear_ramp", crop=True)
    assert result.tolist() == [0, 2, 4]


@every_variant
def test_a_shift_in_place(variant):
    mode, kwargs = gen.VARIANTS[variant]
    for layout in gen.WRITABLE_LAYOUTS.values():
        for shifts in [(0, 0), (2, 0), (0, -2), (1, -3), (-4, 5), (7, -15)]:
            array = layout(sample((5, 6), "f4"))
            check_pad(array, [(k, -k) for k in shifts], mode, crop=True, out=array, **kwargs)


@pytest.mark.parametrize("mode", gen.COPY_MODES)
@pytest.mark.parametrize(
    ("shape", "shifts"),
    [
        ((400_000,), (7,)),
        ((400_000,), (-150_001,)),
        ((600, 700), (-3, 400)),
        ((3, 150_000), (1, -9)),
    ],
)
def test_a_shift_in_place_of_more_than_its_scratch(mode, shape, shifts):
    array = np.arange(np.prod(shape), dtype="i4").reshape(shape)
    check_pad(array, [(k, -k) for k in shifts], mode, crop=True, out=array)


@given(st.data(), gen.arrays(gen.ALL_DTYPES))
def test_any_window_in_a_copy_mode(data, array):
    mode = data.draw(st.sampled_from([*gen.COPY_MODES, "empty"]))
    check_pad(array, data.draw(gen.crop_widths(array.shape)), mode, crop=True)


@given(st.data(), gen.arrays())
def test_any_window_in_any_mode(data, array):
    mode = data.draw(gen.modes(array.ndim))
    kwargs = data.draw(gen.keywords(mode, array.ndim))
    check_pad(array, data.draw(gen.crop_widths(array.shape)), mode, crop=True, **kwargs)


@given(st.data(), gen.arrays(layout=gen.WRITABLE_LAYOUTS))
def test_any_shift_in_place(data, array):
    mode = data.draw(gen.modes(array.ndim, gen.COPY_MODES) | gen.modes(array.ndim))
    width = [(k, -k) for k in data.draw(st.tuples(*[st.integers(-8, 8)] * array.ndim))]
    check_pad(array, width, mode, crop=True, out=array, **data.draw(gen.keywords(mode, array.ndim)))
