"""`lax_pad`: low, high and interior padding."""

import numpy as np
import oracles
import pytest
import strategies as gen
from compare import assert_same, assert_same_error, outcome_of, raises_naming
from hypothesis import given
from hypothesis import strategies as st
from strategies import sample

import padext


@pytest.mark.parametrize(
    ("triple", "expected"),
    [
        ((1, 2, 0), [9, 1, 2, 3, 9, 9]),
        ((0, 0, 2), [1, 9, 9, 2, 9, 9, 3]),
        ((-1, 1, 1), [9, 2, 9, 3, 9]),
        ((-1, -4, 2), [9, 9]),
        ((4, -6, 1), [9, 9, 9]),
        ((-2, -3, 1), []),
    ],
)
def test_interior_padding_comes_first_then_the_ends_extend_or_cut(triple, expected):
    assert padext.lax_pad([1, 2, 3], 9, [triple]).tolist() == expected


def test_one_element_or_none_has_no_interior():
    assert padext.lax_pad([1], 9, [(1, 0, 2**62)]).tolist() == [9, 1]
    assert padext.lax_pad([], 9, [(1, 1, 5)]).tolist() == [9, 9]


def test_an_array_without_axes_gives_a_copy():
    assert_same(padext.lax_pad(np.array(2.5), 0, []), np.array(2.5))


def test_a_vast_interior_that_is_cut_away_is_never_built():
    assert padext.lax_pad([1, 2], 9, [(-(2**40), 1, 2**40)]).tolist() == [9, 2, 9]


def test_the_config_may_be_any_iterable():
    array, config = sample((2, 3)), [(1, 0, 1), (0, 2, 3)]
    expected = oracles.lax_pad(array, 0, config)
    columns = zip(*config, strict=True)
    for spelling in (tuple(config), iter(config), np.array(config), zip(*columns, strict=True)):
        result = padext.lax_pad(operand=array, padding_value=0, padding_config=spelling)
        assert_same(result, expected)


@pytest.mark.parametrize("dtype", ["u1", "i1", "i4", "f4", "U3", "O"])
@pytest.mark.parametrize("value", [-1, 300, 2.9, np.nan, 1e300, 1j, None, "2", np.array(3)])
def test_the_value_is_cast_as_constant_values_is(dtype, value):
    array = np.ones(1, dtype)
    actual = outcome_of(padext.lax_pad, array, value, [(1, 1, 0)])
    expected = outcome_of(np.pad, array, 1, constant_values=value)
    assert_same_error(actual, expected)
    if expected.error is None:
        assert_same(actual.value, expected.value)
        assert actual.warnings == expected.warnings


def test_the_value_must_be_a_scalar():
    with raises_naming((TypeError, ValueError), "padding_value"):
        padext.lax_pad([1, 2], (3, 4), [(1, 1, 0)])


def test_a_negative_interior_names_the_axis_and_the_value():
    with raises_naming(ValueError, "interior", "axis 1", -7):
        padext.lax_pad(np.ones((2, 2)), 0, [(0, 0, 0), (9, 9, -7)])


def test_a_negative_length_names_the_axis():
    with raises_naming(ValueError, "axis 1", 17):
        padext.lax_pad(np.ones((2, 7)), 0, [(0, 0, 0), (0, -17, 1)])


@pytest.mark.parametrize("count", [0, 1, 3])
def test_the_wrong_number_of_triples_is_never_broadcast(count):
    with raises_naming(ValueError, "padding_config", count, 2):
        padext.lax_pad(np.ones((2, 2)), 0, [(1, 1, 1)] * count)


@pytest.mark.parametrize("config", [1, None, [1], [(1, 1)], [(1, 1, 1, 1)], [(1, 1.0, 1)], ["abc"]])
def test_a_malformed_config_is_refused(config):
    with raises_naming((TypeError, ValueError), "padding_config"):
        padext.lax_pad([1, 2], 0, config)


@pytest.mark.parametrize("triple", [(0, 0, 2**63 - 1), (0, 0, 2**62), (2**62, 2**62, 0)])
def test_a_length_that_overflows_is_a_value_error(triple):
    with pytest.raises(ValueError):
        padext.lax_pad(np.ones(5), 0, [triple])


@given(st.data(), gen.arrays(gen.ALL_DTYPES, gen.shapes(1, 4, 0, 5)), st.booleans())
def test_any_call_equals_its_definition(data, array, into_out):
    config = data.draw(gen.lax_configs(array.shape))
    value = sample(1, array.dtype)[0]
    expected = oracles.lax_pad(array, value, config)
    out = None
    if into_out:
        out = data.draw(gen.layouts(gen.WRITABLE_LAYOUTS))(sample(expected.shape, array.dtype, 1))
    assert_same(padext.lax_pad(array, value, config, out=out), expected, layout=not into_out)
