"""`pad` equals `np.pad` on generated calls, valid or not."""

import numpy as np
import strategies as gen
from compare import check_pad
from hypothesis import given
from hypothesis import strategies as st

ODD_VALUES = st.sampled_from(
    [
        *(0, 1, -1, 300, -129, 70000, 2**31, 2**63 - 1, 2**63, 2**64, True),
        *(2.9, -2.9, -0.0, 1e10, 1e300, float("nan"), float("inf"), 1j, 2 + 0j, None, "2", "x"),
        *(np.uint8(200), np.int8(-3), np.float16(0.1), np.float32(0.1), np.longdouble(1) / 3),
    ]
)
RAMP_ENDS = st.sampled_from(
    [0, 1, 100, True, 0.1, 99.5, np.uint8(7), np.int16(7), np.float16(0.1), np.float32(0.1)]
)


def nestings(leaves):
    """Sequences of any shape, ragged ones too."""
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner), max_leaves=6
    )


def check_drawn_call(data, array, names):
    mode = data.draw(st.sampled_from(names))
    width = data.draw(gen.pad_widths(array.ndim))
    check_pad(array, width, mode, **data.draw(gen.keywords(mode, array.ndim)))


@given(st.data(), gen.arrays(gen.ALL_DTYPES))
def test_copy_modes_on_any_dtype(data, array):
    mode = data.draw(st.sampled_from(gen.COPY_MODES))
    check_pad(array, data.draw(gen.pad_widths(array.ndim, 14)), mode)


@given(st.data(), gen.arrays(gen.NUMERIC_DTYPES + gen.SWAPPED_DTYPES))
def test_any_mode_and_keyword_on_numbers(data, array):
    check_drawn_call(data, array, gen.MODES)


@given(st.data(), gen.arrays(extreme=True))
def test_any_mode_and_keyword_on_extreme_numbers(data, array):
    check_drawn_call(data, array, gen.FILLING_MODES)


@given(st.data(), gen.arrays(shape=gen.shapes(1, 3, 1, 24)))
def test_statistics_of_longer_lanes(data, array):
    check_drawn_call(data, array, gen.STAT_MODES)


@given(st.data(), gen.arrays(shape=gen.shapes(1, 3, 0, 2)))
def test_arrays_with_empty_and_single_axes(data, array):
    check_drawn_call(data, array, gen.MODES)


@given(st.data(), gen.arrays(gen.ALL_DTYPES, gen.shapes(1, 3, 1, 3)))
def test_any_constant_is_converted_or_refused_as_numpy_does(data, array):
    values = data.draw(gen.spellings(ODD_VALUES, array.ndim))
    check_pad(array, data.draw(gen.tables(st.integers(0, 2), array.ndim)), constant_values=values)


@given(st.data(), gen.arrays(shape=gen.shapes(1, 3)))
def test_end_values_of_any_type_and_spelling(data, array):
    ends = data.draw(gen.spellings(RAMP_ENDS, array.ndim))
    check_pad(array, data.draw(gen.pad_widths(array.ndim, 50)), "linear_ramp", end_values=ends)


@given(
    gen.shapes(0, 3, 1, 2),
    nestings(st.integers(0, 3) | st.sampled_from([True, 2.0, None, "1", np.uint8(1), np.int8(2)])),
)
def test_any_nesting_of_pad_width_is_taken_or_refused_as_numpy_does(shape, width):
    check_pad(gen.sample(shape), width, "edge")


@given(
    gen.shapes(1, 3, 2, 4),
    st.sampled_from(
        [("constant", "constant_values"), ("linear_ramp", "end_values"), ("mean", "stat_length")]
    ),
    nestings(st.integers(1, 3) | st.sampled_from([1.5, 2.5, True])),
)
def test_any_nesting_of_a_keyword_is_taken_or_refused_as_numpy_does(shape, call, value):
    mode, keyword = call
    check_pad(gen.sample(shape), 2, mode, **{keyword: value})
