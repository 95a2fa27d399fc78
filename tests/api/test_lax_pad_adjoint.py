"""`lax_pad_adjoint`: the gradients of `lax_pad` for its operand and its value."""

import numpy as np
import oracles
import pytest
import strategies as gen
from compare import assert_same, raises_naming
from hypothesis import given
from hypothesis import strategies as st

import padext


def test_the_operand_gets_its_own_places_and_the_value_the_rest():
    operand, value = padext.lax_pad_adjoint([1.0, 2, 4, 8, 16], [(1, 1, 1)])
    assert (operand.tolist(), value) == ([2, 8], 21)


def test_an_element_that_was_cut_gets_no_gradient():
    operand, value = padext.lax_pad_adjoint([1.0, 2, 4], [(-1, -1, 1)])
    assert (operand.tolist(), value) == ([0, 2, 0], 5)


def test_the_values_gradient_is_not_lost_beside_a_large_operand():
    assert padext.lax_pad_adjoint([np.inf, 1.0, 1e300], [(0, 0, 1)])[1] == 1


@given(st.data(), gen.shapes(1, 4, 0, 5), st.sampled_from(gen.FLOAT_DTYPES + gen.COMPLEX_DTYPES))
def test_any_call_is_the_transpose_of_lax_pad(data, shape, dtype):
    config = data.draw(gen.lax_configs(shape))
    size = np.prod(shape, dtype=int)
    source = oracles.lax_pad(np.arange(size).reshape(shape), -1, config)
    grad = data.draw(gen.arrays([dtype], st.just(source.shape)))
    expected = np.zeros(size, dtype)
    expected[source[source >= 0]] = grad[source >= 0]
    operand, value = padext.lax_pad_adjoint(grad, iter(config))
    assert_same(operand, expected.reshape(shape).copy(oracles.result_order(grad)))
    rest = grad[source < 0].astype(np.clongdouble)
    assert (np.shape(value), value.dtype) == ((), dtype)
    assert abs(value - rest.sum()) <= 8 * np.finfo(dtype).eps * np.abs(rest).sum()


@pytest.mark.parametrize(
    ("config", "fragments"),
    [
        ([(0, 0, 0), (17, 0, 0)], ["axis 1", 13]),
        ([(0, 0, 0), (0, 0, 4)], ["axis 1", 13]),
        ([(0, 0, 0), (0, 0, -7)], ["interior", -7]),
        ([(0, 0, 0)], ["padding_config", 1, 2]),
    ],
)
def test_a_config_that_cannot_have_given_this_shape_is_named(config, fragments):
    with raises_naming(ValueError, *fragments):
        padext.lax_pad_adjoint(np.ones((5, 13)), config)


def test_an_integer_gradient_is_a_type_error():
    with raises_naming(TypeError, "grad", "int32"):
        padext.lax_pad_adjoint(np.ones(3, "i4"), [(1, 1, 0)])
