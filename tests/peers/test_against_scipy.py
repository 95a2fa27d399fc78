"""`correlate` agrees with `scipy.ndimage.correlate` under the translated mode names."""

import pytest
from numpy.testing import assert_allclose
from strategies import sample

import padext

ndimage = pytest.importorskip("scipy.ndimage")

SCIPY_MODES = {
    "constant": "constant",
    "edge": "nearest",
    "reflect": "mirror",
    "symmetric": "reflect",
    "wrap": "wrap",
}


@pytest.mark.parametrize("mode", SCIPY_MODES)
@pytest.mark.parametrize(
    ("shape", "taps"),
    [((50,), (3,)), ((50,), (4,)), ((4,), (7,)), ((20, 31), (5, 2)), ((6, 7, 8), (3, 4, 3))],
    ids=str,
)
@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 1e-3), ("f8", 1e-11), ("c16", 1e-11)])
def test_correlate(mode, shape, taps, dtype, tolerance):
    array, weights = sample(shape, dtype), sample(taps, dtype, seed=1)
    kwargs = {"constant_values": 1.5} if mode == "constant" else {}
    # SciPy conjugates complex weights, and padext does not.
    expected = ndimage.correlate(array, weights.conj(), mode=SCIPY_MODES[mode], cval=1.5)
    actual = padext.correlate(array, weights, mode, **kwargs)
    assert_allclose(actual, expected, atol=tolerance, strict=True)
