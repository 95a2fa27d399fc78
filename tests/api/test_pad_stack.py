"""`pad_stack`: one batch from items of different shapes."""

import numpy as np
import oracles
import pytest
import strategies as gen
from compare import assert_same, assert_same_error, outcome_of, raises_naming
from hypothesis import given
from hypothesis import strategies as st
from strategies import sample

import padext

RAGGED = [[1, 2, 3], [4], [5, 6]]


def check_pad_stack(items, **kwargs):
    actual = outcome_of(padext.pad_stack, items, return_mask=True, return_lengths=True, **kwargs)
    expected = outcome_of(oracles.pad_stack, items, **kwargs)
    assert_same_error(actual, expected)
    for ours, defined in zip(actual.value or (), expected.value or (), strict=True):
        assert_same(ours, defined)


def test_items_are_padded_to_the_longest():
    assert_same(padext.pad_stack(RAGGED), np.array([[1, 2, 3], [4, 0, 0], [5, 6, 0]]))


def test_it_pads_at_one_end_and_truncates_at_either():
    assert padext.pad_stack(RAGGED, 2, crop=True).tolist() == [[1, 2], [4, 0], [5, 6]]
    assert padext.pad_stack(RAGGED, 2, crop="end").tolist() == [[2, 3], [4, 0], [5, 6]]
    assert padext.pad_stack(RAGGED, 2, align="end", crop="start").tolist()[:2] == [[1, 2], [0, 4]]


def test_the_longest_length_is_rounded_up_to_the_multiple():
    assert padext.pad_stack(RAGGED, multiple_of=4).shape == (3, 4)


def test_the_mask_comes_before_the_lengths():
    mask = np.array([[1, 1], [1, 0], [1, 1]], bool)
    lengths = np.array([2, 1, 2], np.intp)
    for flags, extras in [
        ({"return_mask": True}, [mask]),
        ({"return_lengths": True}, [lengths]),
        ({"return_mask": True, "return_lengths": True}, [mask, lengths]),
    ]:
        result = padext.pad_stack(RAGGED, 2, crop=True, **flags)
        assert type(result) is tuple
        for actual, expected in zip(result[1:], extras, strict=True):
            assert_same(actual, expected)


def test_out_is_the_batch_of_the_tuple():
    out = np.empty((3, 3), int)
    assert padext.pad_stack(RAGGED, return_mask=True, out=out)[0] is out


def test_items_may_be_rows_of_out():
    out = np.arange(1, 10).reshape(3, 3)
    padext.pad_stack([out[2], out[0, :1], out[1, 1:]], out=out)
    assert out.tolist() == [[7, 8, 9], [1, 0, 0], [5, 6, 0]]


def test_any_iterable_will_do():
    expected = padext.pad_stack(RAGGED)
    for items in (tuple(RAGGED), iter(RAGGED), map(np.array, RAGGED), map(tuple, RAGGED), expected):
        assert_same(padext.pad_stack(items), expected)


@pytest.mark.parametrize(
    "items",
    [
        [[1, 2], [2.5]],
        [[1, 2.5], [3]],
        [[True], [False, True]],
        [[True], [2, True]],
        [[1], [1j, 2]],
        [[2**63], [1, 2]],
        [[2**63], [2**64 - 1, 2**63]],
        [[2**70], [1, 2]],
        [[np.float32(1)], [np.float32(2), np.float32(3)]],
        [[[1, 2]], [[3], [4]]],
        [np.ones(2, "u1"), np.ones(1, "i1")],
        [np.ones(2, "f4"), [1]],
        [np.ones(2, ">i4"), np.ones(1, ">i4")],
        [["a"], ["bcd", "e"]],
        [[], [1, 2]],
        [[], np.ones(2, "u1")],
        [np.ones(0), [1, 2]],
        [[], []],
    ],
    ids=repr,
)
def test_the_dtype_is_the_result_type_of_the_items_but_for_empty_lists(items):
    check_pad_stack(items)


@pytest.mark.parametrize("dtype", ["i2", "i8", "f2", "f4", ">f8", "c8", object])
def test_a_given_dtype_wins(dtype):
    check_pad_stack(RAGGED, dtype=dtype, constant_values=-1)
    check_pad_stack([np.array(item) for item in RAGGED], dtype=dtype, mode="edge")


def test_the_constant_is_cast_to_the_dtype_of_the_batch():
    assert np.isnan(padext.pad_stack(RAGGED, dtype=float, constant_values=np.nan)[1, 1:]).all()


def test_the_batch_is_c_ordered_whatever_the_items_are():
    assert padext.pad_stack([sample((3, 4)).T, sample((2, 2)).T]).flags.c_contiguous


@pytest.mark.parametrize("variant", gen.FILLING_VARIANTS)
def test_each_item_is_padded_from_its_own_values(variant):
    mode, kwargs = gen.VARIANTS[variant]
    items = [
        layout(sample((n, 22 - n), "f4", n)) for n, layout in enumerate(gen.LAYOUTS.values(), 7)
    ]
    check_pad_stack(items, mode=mode, align="center", **kwargs)
    check_pad_stack(items, target=10, mode=mode, crop="end", **kwargs)
    check_pad_stack(RAGGED, target=7, mode=mode, align="center", **kwargs)


def test_many_sequences():
    lengths = sample(600, "u1") // 2
    items = [np.arange(length) + index for index, length in enumerate(lengths)]
    check_pad_stack(items, constant_values=-1)
    check_pad_stack([item.tolist() for item in items], target=64, align="end", crop=True)


@pytest.mark.parametrize("items", [[], (), iter([])], ids=type)
def test_no_items_is_a_value_error(items):
    with pytest.raises(ValueError):
        padext.pad_stack(items)


def test_something_that_is_not_iterable_is_a_type_error():
    with pytest.raises(TypeError):
        padext.pad_stack(3)


def test_an_error_from_the_iterable_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        padext.pad_stack([1 / n] for n in (1, 0))


@pytest.mark.parametrize(
    ("item", "kwargs", "fragments"),
    [
        (np.ones((2, 2, 2), int), {}, [1, 3]),
        (5, {}, [0, 1]),
        ([1] * 17, {"target": 4}, [17, 4]),
        ([], {"mode": "edge"}, ["empty"]),
        ([[1], [2, 3]], {}, []),
    ],
    ids=["more_axes", "no_axes", "too_long", "empty", "ragged"],
)
def test_an_error_about_an_item_names_its_index_and_writes_nothing(item, kwargs, fragments):
    out = sample((30, 4), int)
    with raises_naming(ValueError, 29, *fragments, untouched=out):
        padext.pad_stack([[1, 2, 3, 4]] * 29 + [item], out=out, **kwargs)


def test_an_item_that_does_not_fit_the_dtype_is_named_and_writes_nothing():
    out = sample((30, 2), "i1")
    with raises_naming((TypeError, ValueError), 29, untouched=out):
        padext.pad_stack([[1, 2]] * 29 + [[None]], dtype="i1", out=out)


@given(st.data(), st.sampled_from(gen.NUMERIC_DTYPES), st.integers(1, 3))
def test_any_batch_equals_its_definition(data, dtype, ndim):
    item = gen.arrays([dtype], gen.shapes(ndim, ndim))
    items = data.draw(st.lists(item, min_size=1, max_size=4))
    mode = data.draw(gen.modes(ndim))
    geometry = data.draw(gen.geometries(ndim))
    check_pad_stack(items, mode=mode, **geometry, **data.draw(gen.keywords(mode, ndim)))


@given(st.lists(st.lists(st.integers(-9, 9), max_size=9), min_size=1), gen.geometries(1))
def test_any_lists_of_integers(items, geometry):
    check_pad_stack(items, constant_values=(-1, -2), **geometry)
