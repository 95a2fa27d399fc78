"""`pad` equals `np.pad` over the whole grid of mode, dtype and layout."""

import numpy as np
import pytest
from compare import assert_same, check_pad
from strategies import ALL_DTYPES, LAYOUTS, NUMERIC_DTYPES, VARIANTS, sample

import padext

every_variant = pytest.mark.parametrize("variant", VARIANTS)


@every_variant
@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_every_mode_dtype_and_layout(variant, dtype):
    mode, kwargs = VARIANTS[variant]
    original = sample((3, 4, 5), dtype)
    for layout in LAYOUTS.values():
        check_pad(layout(original), ((1, 2), (5, 1), (2, 7)), mode, **kwargs)


@every_variant
def test_limits_nans_infinities_and_signed_zeros(variant):
    mode, kwargs = VARIANTS[variant]
    for dtype in NUMERIC_DTYPES:
        for seed, shape in enumerate([(2,), (5,), (2, 9), (11, 3)]):
            check_pad(sample(shape, dtype, seed, extreme=True), (2, 3), mode, **kwargs)


@every_variant
def test_widths_many_times_the_length(variant):
    mode, kwargs = VARIANTS[variant]
    for length in (1, 2, 3, 7):
        for width in [(100, 0), (0, 101), (3, 250), (250, 17)]:
            check_pad(sample(length), width, mode, **kwargs)
        check_pad(sample((length, 3), "f4"), ((40, 9), (11, 50)), mode, **kwargs)


@every_variant
@pytest.mark.parametrize("ndim", [5, 9, 32, 33, 64])
def test_many_axes(variant, ndim):
    mode, kwargs = VARIANTS[variant]
    shape, widths = [1] * ndim, [(0, 0)] * ndim
    shape[0], shape[ndim // 2], shape[-1] = 2, 3, 2
    widths[0], widths[1], widths[-1] = (1, 0), (1, 1), (2, 3)
    array = sample(shape)
    if mode == "median" and ndim > 32:
        # NumPy's median stops at 32 axes, so it gets only those that matter.
        axes = [0, 1, ndim // 2, ndim - 1]
        expected = np.pad(array.reshape([shape[i] for i in axes]), [widths[i] for i in axes], mode)
        assert_same(padext.pad(array, widths, mode), expected.reshape(np.pad(array, widths).shape))
    else:
        check_pad(array, widths, mode, **kwargs)


@every_variant
def test_empty_arrays(variant):
    mode, kwargs = VARIANTS[variant]
    for shape in [(0,), (0, 3), (3, 0), (0, 0), (2, 0, 3)]:
        check_pad(np.zeros(shape), 0, mode, **kwargs)
        check_pad(np.zeros(shape), (0, 2), mode, **kwargs)
        check_pad(np.zeros(shape), [(1, 2) if n else (0, 0) for n in shape], mode, **kwargs)


@every_variant
def test_the_input_is_neither_changed_nor_shared(variant):
    mode, kwargs = VARIANTS[variant]
    array = sample((9, 11))
    for width in (0, 2):
        result = check_pad(array, width, mode, **kwargs)
        assert result.flags.writeable and result.flags.owndata
        assert_same(array, sample((9, 11)))


@pytest.mark.parametrize("size", [1, 2, 3, 5, 7, 16, 17, 33, 100, 1000, 5000])
def test_elements_of_any_size(size):
    array = sample((3, 4), f"S{size}")
    array.view(np.uint8)[...] = sample((3, 4 * size), "u1")
    check_pad(array, (2, 5), constant_values=(b"abc" * size, b"z"))
    for mode in ("edge", "reflect", "symmetric", "wrap"):
        check_pad(array, (2, 5), mode)


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_elements_of_no_size(mode):
    check_pad(np.zeros((2, 3), []), 2, mode)


@pytest.mark.parametrize("value", [0, 0.0, -0.0, 1])
@pytest.mark.parametrize("order", "CF")
def test_a_large_result_that_is_mostly_border(value, order):
    check_pad(sample((20, 30)).copy(order), ((300, 100), (0, 500)), constant_values=value)
    check_pad(sample((20, 30)).copy(order), 250, constant_values=((0, 0), (0, value)))
