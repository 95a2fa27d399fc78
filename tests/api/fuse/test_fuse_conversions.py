"""Fusing goes on after np.asarray, unless the function may need the true ndarray that it gives."""

import types
import warnings

import numpy as np
import pytest
from compare import assert_same
from fusing import check_fused, check_one_pass, count_passes, grid, heat
from numpy import asarray

import padext

SCALE = 2
SETTINGS = types.SimpleNamespace(scale=3)


def as_field(u):
    u = np.asanyarray(u, dtype=float)
    if u.ndim != 2:
        raise ValueError("a field has two axes")
    return u


@pytest.mark.parametrize(
    "function",
    [
        lambda u: heat(np.asarray(u)),
        lambda u: heat(asarray(u, np.float64)),
        lambda u: heat(np.ascontiguousarray(u)) * SCALE,
        lambda u: heat(as_field(u)) * SETTINGS.scale,
        lambda u, convert=np.float64: heat(padext.pad(np.asarray(u, convert), 1)),
    ],
)
def test_a_conversion_that_changes_nothing_costs_nothing(function):
    check_one_pass(function, grid(20, 20))


@pytest.mark.parametrize(
    "convert",
    ["np.asarray", "np.asanyarray", "np.ascontiguousarray", "np.asfortranarray", "np.array"],
)
@pytest.mark.parametrize(
    "given", ["u", "u.T", "u + 1", "u, 'f4'", "[u, u]", "u[0, 0]", "u, object"]
)
def test_a_conversion_copies_and_shares_as_in_numpy(convert, given):
    namespace = {"np": np}
    body = f"v = {convert}({given})\n w = v * 2\n v[...] = 1\n return v, w, v is u, u + 0"
    exec(f"def step(u):\n {body}", namespace)
    check_fused(namespace["step"], grid(4, 5))


def test_fusing_goes_on_after_a_conversion_that_copies():
    assert count_passes(lambda u: heat(np.asarray(u, "f4")), grid(9, 9)) == 1


def test_lists_and_memmaps_are_still_converted(tmp_path):
    check_fused(as_field, [[1, 2], [3, 4]])
    np.save(tmp_path / "u.npy", grid(4, 4))
    check_fused(lambda u: heat(np.asarray(u)), make=lambda: (np.load(tmp_path / "u.npy", "r"),))


def test_an_array_with_attributes_of_its_own_is_still_an_array(tmp_path):
    stored = np.memmap(tmp_path / "stored", "f8", "w+", shape=3)
    check_fused(lambda u: (np.asarray(u) + stored, stored.mode), grid(3))


def fill(u):
    np.random.default_rng(0).random(out=u)


class Filler:
    def fill(self, u):
        fill(u)

    def __eq__(self, other):
        return isinstance(other, Filler)

    __hash__ = None


def importing(u):
    from numpy.random import default_rng

    default_rng(0).random(out=np.asarray(u))


@pytest.mark.parametrize(
    ("function", "extra"),
    [
        (lambda u: fill(np.asarray(u)), ()),
        (lambda u, use: use(np.asarray(u)), (fill,)),
        (lambda u, uses: uses[0].fill(np.asarray(u)), ([Filler()],)),
        (lambda u, use=fill: use(np.asarray(u)), ()),
        (lambda u: type(np.asarray(u)) is np.ndarray, ()),
        (lambda u: np.ndarray.sum(np.asarray(u)), ()),
        (lambda u: np.ones((5, 5)).dot(np.ones(5), out=np.asarray(u)), ()),
        (lambda u: np.ones(5).cumsum(0, None, np.asarray(u)), ()),
        (lambda u: np.asarray(u).size + len(np.asarray.__name__), ()),
        (importing, ()),
    ],
)
def test_code_that_may_need_a_true_ndarray_gets_one(function, extra):
    check_fused(function, make=lambda: (grid(5), *extra))


def test_so_does_a_list_outside():
    kept = []
    padext.fuse(lambda u: kept.append(np.asarray(u * 2)))(grid(3))
    assert type(kept[0]) is np.ndarray


def test_explain_says_what_may_need_one():
    report = padext.fuse(lambda u: id(np.asarray(u))).explain(grid(3))
    assert "np.asarray ends fusing in this function, because it names id" in report


def test_names_may_be_given_to_other_things_between_calls(monkeypatch):
    def step(u):
        return as_field(u) * SCALE * SETTINGS.scale + offset

    fused, u, offset = padext.fuse(step), grid(4, 4), 0
    changes = [
        lambda: None,
        lambda: monkeypatch.setitem(globals(), "SCALE", 5),
        lambda: monkeypatch.setattr(SETTINGS, "scale", np.arange(4)),
        lambda: monkeypatch.setattr(np, "asanyarray", lambda u, dtype: -u),
        lambda: monkeypatch.setattr(as_field, "__code__", (lambda u: np.asarray(u) + 1).__code__),
        lambda: monkeypatch.setitem(globals(), "as_field", lambda u: fill(v := np.array(u)) or v),
    ]
    for offset, change in enumerate(changes):  # noqa: B007 - step reads it
        change()
        assert_same(fused(u), step(u))


def test_a_function_that_it_returns_sees_later_changes(monkeypatch):
    def scaler(u):
        u = np.asarray(u)
        return lambda: u * SCALE * SETTINGS.scale

    scaled = padext.fuse(scaler)(np.ones(2))
    monkeypatch.setitem(globals(), "SCALE", 5)
    monkeypatch.setattr(SETTINGS, "scale", 7)
    assert scaled().tolist() == [35, 35]


def test_a_helper_may_have_attributes():
    def helper(u):
        return u + 1

    helper.scale = 3
    check_fused(lambda u: helper(np.asarray(u)) * helper.scale, grid(3))


def test_a_branch_that_is_not_taken_loads_nothing():
    lazy = types.ModuleType("lazy")
    lazy.__getattr__ = pytest.fail
    check_fused(lambda u: lazy.gpu(u) if u is None else np.asarray(u) + 1, grid(3))


def test_a_function_may_rebind_a_global(monkeypatch):
    monkeypatch.setitem(globals(), "SCALE", 2)

    def count(u):
        global SCALE
        SCALE += len(np.asarray(u))

    padext.fuse(count)(grid(3))
    assert SCALE == 5


def test_a_warning_comes_from_the_functions_own_line_and_module():
    def step(u):
        return 1 / np.asarray(u * 0j, float)

    def warnings_of(function):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            warnings.filterwarnings("always", module=__name__)
            function(grid(3))
        return [(each.category, each.filename, each.lineno) for each in caught]

    assert len(warnings_of(step)) == 2
    assert warnings_of(padext.fuse(step)) == warnings_of(step)
