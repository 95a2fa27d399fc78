"""`lax_pad` and both adjoints agree with JAX."""

import numpy as np
import pytest
import strategies as gen
from compare import assert_same
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from strategies import sample

import padext

jax = pytest.importorskip("jax")

# JAX compiles each new shape, so it gets a fraction of the profile's examples.
few_examples = settings(max_examples=settings().max_examples // 4)


def pull_back(function, grad, *inputs):
    """The forward result and the gradient of each input, compiled as one program."""

    def both(grad, *inputs):
        result, vjp = jax.vjp(function, *inputs)
        return result, *vjp(grad)

    return [np.asarray(part) for part in jax.jit(both)(grad, *inputs)]


@few_examples
@given(st.data(), gen.arrays(["?", "u1", "i4", "f4", "c8"], gen.shapes(1, 3, 0, 5)))
def test_lax_pad(data, array):
    config, value = data.draw(gen.lax_configs(array.shape)), array.dtype.type(7)
    expected = np.asarray(jax.lax.pad(array, value, config))
    assert_same(padext.lax_pad(array, value, config), expected, layout=False)


@few_examples
@given(st.data(), gen.arrays(["f4"], gen.shapes(1, 3)))
def test_lax_pad_adjoint(data, array):
    config = data.draw(gen.lax_configs(array.shape))
    grad = sample(padext.lax_pad(array, 0, config).shape, "f4")
    _, operand, value = pull_back(
        lambda x, v: jax.lax.pad(x, v, config), grad, array, np.float32(0)
    )
    ours = padext.lax_pad_adjoint(grad, config)
    assert_allclose(ours[0], operand, strict=True)
    assert_allclose(ours[1], value, atol=1e-6 * np.abs(grad).sum())


@pytest.mark.parametrize(
    ("mode", "kwargs"),
    [*gen.FILLING_VARIANTS.values(), *((mode, {"stat_length": (2, 3)}) for mode in gen.STAT_MODES)],
    ids=str,
)
def test_pad_adjoint(mode, kwargs):
    array, width = sample((4, 5), "f4"), ((1, 3), (4, 2))
    grad = sample((8, 11), "f4", seed=1)
    forward, expected = pull_back(lambda x: jax.numpy.pad(x, width, mode, **kwargs), grad, array)
    assert_allclose(forward, np.pad(array, width, mode, **kwargs), atol=1e-4)
    actual = padext.pad_adjoint(grad, width, mode, array=array, **kwargs)
    assert_allclose(actual, expected, atol=1e-4, strict=True)


@pytest.mark.parametrize("mode", ["maximum", "minimum"])
def test_pad_adjoint_shares_ties(mode):
    array, grad = (sample((4, 5), "u1") % 3).astype("f4"), sample((6, 7), "f4")
    _, expected = pull_back(lambda x: jax.numpy.pad(x, 1, mode), grad, array)
    assert_allclose(padext.pad_adjoint(grad, 1, mode, array=array), expected, atol=1e-4)


def test_pad_adjoint_for_constant_values():
    array, grad = sample((4, 5), "f4"), sample((7, 8), "f4")

    def forward(array, values):
        return jax.numpy.pad(array, (1, 2), constant_values=[list(pair) for pair in values])

    *_, expected = pull_back(forward, grad, array, np.zeros((2, 2), "f4"))
    assert_allclose(padext.pad_adjoint(grad, (1, 2), return_values=True)[1], expected, atol=1e-4)
