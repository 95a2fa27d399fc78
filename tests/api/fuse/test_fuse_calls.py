"""What a fused function takes, what it sees, and what is left after the call."""

import collections
import contextlib
import copy
import dataclasses
import functools
import gc
import inspect
import pickle
import sys
import textwrap
import threading
import types
import typing
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from compare import assert_same
from engines import run_python
from fusing import check_fused, check_one_pass, count_passes, grid, heat, laplacian, true_array

import padext

Pair = collections.namedtuple("Pair", "u v")


def is_deferred(value):
    return isinstance(value, np.ndarray) and not issubclass(type(value), np.ndarray)


@padext.fuse
def documented(u, rate=0.1):
    """One step."""
    return heat(u, rate)


def test_the_function_keeps_its_name_signature_and_pickle():
    assert (documented.__name__, documented.__doc__) == ("documented", "One step.")
    assert str(inspect.signature(documented)) == "(u, rate=0.1)"
    assert pickle.loads(pickle.dumps(documented)) is documented
    assert_same(documented(rate=0.2, u=grid(5, 6)), heat(grid(5, 6), 0.2))


def test_a_function_that_is_fused_under_another_name_pickles():
    for fused in padext.fuse(heat), padext.fuse(functools.partial(heat, rate=0.1)):
        fused(grid(5, 6))
        copied = pickle.loads(pickle.dumps(fused))
        assert_same(copied(grid(5, 6)), heat(grid(5, 6)))
        assert copied.explain(grid(5, 6)).startswith("1 pass")


def test_a_scripts_function_reaches_a_pool(tmp_path):
    script = tmp_path / "script.py"
    source = """
        import multiprocessing, pickle, numpy as np, padext
        @padext.fuse
        def step(u, *, by=2):
            return u * by
        if __name__ == "__main__":
            assert pickle.loads(pickle.dumps(step)) is step
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.apply_async(step, [np.arange(3)]).get(200))
    """
    script.write_text(textwrap.dedent(source))
    printed = run_python(
        "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')", script
    )
    assert printed.strip() == "[0 2 4]"


def test_tools_for_functions_take_it_for_one():
    @padext.fuse
    def step(u: int, rate=0.1, *, more=1):
        pass

    assert inspect.getfullargspec(step) == inspect.getfullargspec(step.__wrapped__)
    assert typing.get_type_hints(step) == {"u": int}
    assert copy.copy(step) is copy.deepcopy(step) is step
    assert functools.lru_cache(step).explain(1).startswith("0 passes")
    assert not hasattr(step, "missing")


class Field:
    def __init__(self):
        self.u = grid(8, 8)

    def __call__(self, rate=0.1):
        self.u = heat(self.u, rate)


@pytest.mark.parametrize(
    "bind",
    [lambda field: field, lambda field: field.__call__, lambda f: functools.partial(f, rate=0.1)],
)
def test_what_a_bound_method_holds_is_deferred(bind):
    field = Field()
    fused = padext.fuse(bind(field))
    fused()
    assert fused.explain().startswith("1 pass")
    assert_same(field.u, heat(heat(grid(8, 8))))


def test_a_warning_about_the_caller_names_the_caller():
    @padext.fuse
    def outdated(u):
        warnings.warn("outdated", FutureWarning, stacklevel=2)

    with pytest.warns(FutureWarning) as caught:
        outdated(grid(3))
    assert caught[0].filename == __file__


def test_keywords_that_a_partial_holds_stay_real():
    u = grid(3)
    held = functools.partial(padext.fuse(lambda u: is_deferred(held.keywords["u"])), u=u)
    assert not held() and held.keywords["u"] is u


def generator():
    yield


async def coroutine():
    pass


@pytest.mark.parametrize(
    ("given", "cause"),
    [(3, "not int"), (generator, "generator"), (functools.partial(coroutine), "coroutine")],
)
def test_what_cannot_be_fused_is_refused(given, cause):
    with pytest.raises(TypeError, match=cause):
        padext.fuse(given)


def test_any_callable_can_be_fused():
    for function in functools.partial(heat, rate=0.3), np.sqrt, np.gradient, abs:
        check_fused(function, grid(6, 7))


def test_the_function_runs_on_every_call():
    settings = {"scale": 2}
    fused = padext.fuse(lambda u: u * settings["scale"] if u.max() > 5 else -u)
    u = np.arange(10.0)
    assert_same(fused(u), u * 2)
    settings["scale"] = 3
    assert_same(fused(u), u * 3)
    assert_same(fused(u[:3]), -u[:3])


def test_a_fused_function_joins_the_one_that_calls_it():
    inner = padext.fuse(laplacian)
    check_one_pass(lambda u: u + 0.1 * inner(u), grid(20, 20))
    check_fused(lambda u: u + inner(np.ones(u.shape)), grid(20, 20))
    check_fused(lambda u: padext.fuse(lambda v: v + u)(np.ones(u.shape)), grid(20, 20))


def test_endless_recursion_is_a_recursion_error():
    @padext.fuse
    def endless(u):
        return endless(np.ones(3))

    with pytest.raises(RecursionError):
        endless(np.ones(3))


@dataclasses.dataclass(slots=True, frozen=True)
class Slotted:
    u: np.ndarray


@pytest.mark.parametrize(
    ("hold", "take"),
    [
        (lambda u: u, lambda u: u),
        (lambda u: (1, u), lambda held: held[1]),
        (lambda u: Pair(u, 1), lambda held: held.u),
        (lambda u: [u], lambda held: held[0]),
        (lambda u: {"u": u}, lambda held: held["u"]),
        (lambda u: types.SimpleNamespace(u=u), lambda held: held.u),
        (Slotted, lambda held: held.u),
    ],
)
def test_an_array_that_an_argument_holds_is_deferred_for_the_call(hold, take):
    u = grid(4)
    holder = hold(u)
    fused = padext.fuse(lambda held: (is_deferred(take(held)), take(held)))
    for was_deferred, returned in fused(holder), fused(held=holder):
        assert was_deferred and returned is u and take(holder) is u


def test_a_memmap_is_deferred_and_stays_a_memmap(tmp_path):
    def step(u):
        u += 2 * u
        return isinstance(u, np.memmap), u + 1, u[1:], u.copy(), np.roll(u, 1), u.filename.name

    def make():
        u = np.memmap(tmp_path / str(len(list(tmp_path.iterdir()))), "f8", "w+", shape=5)
        u[:] = range(5)
        return (u,)

    check_fused(lambda u: step(u)[:-1], make=make)
    assert padext.fuse(is_deferred)(*make())


@pytest.mark.parametrize(
    "given", [np.ma.masked_less([1, 2], 2), np.array(["a"]), np.array([None]), np.ones(2, "m8[s]")]
)
def test_other_arrays_arrive_untouched(given):
    assert padext.fuse(lambda array: array is given or [array])(given) is True


def test_one_array_given_twice_is_one_array():
    u = grid(3)
    assert padext.fuse(lambda a, b: a is b)(u, u)


def test_a_deferred_array_describes_itself_without_being_computed():
    def describe(u):
        v = (u.T + 1)[::2, None]
        sizes = v.shape, v.ndim, v.size, v.itemsize, v.nbytes, v.strides, len(v), np.shape(v)
        flags = v.flags.c_contiguous, (u * 2).flags["C_CONTIGUOUS"]
        return isinstance(v, np.ndarray), str(v.dtype), sizes, flags, hasattr(v, "mask")

    check_fused(describe, grid(4, 6))
    assert count_passes(describe, grid(4, 6)) == 0


@pytest.mark.parametrize(
    "use",
    [
        repr,
        str,
        bytes,
        list,
        copy.copy,
        copy.deepcopy,
        np.fft.fft2,
        np.sum,
        np.array,
        np.asarray,
        np.linalg.qr,
        np.nonzero,
        lambda v: f"{v}",
        lambda v: v @ v.T,
        lambda v: divmod(v, 2),
        lambda v: v.tolist(),
        lambda v: v[[2, 0]],
        lambda v: v[v > 9],
        lambda v: float(v[1, 2]),
        lambda v: 3.0 in v,
        lambda v: v.view("i8"),
        lambda v: list(v.flat),
        lambda v: np.stack([v, v + 1]),
        lambda v: np.concatenate(collections.deque([v, v])),
        lambda v: np.add.reduce(v, 1),
        lambda v: np.add(v, 1, dtype="f4"),
        lambda v: np.from_dlpack(v),
        lambda v: pickle.loads(pickle.dumps(v)),
        lambda v: (v + np.ma.masked_less(np.arange(5), 2)).filled(0),
        lambda v: v * [1, 2, 3, 4, 5],
        lambda v: np.arange(50)[v.astype(int)],
        lambda v: np.pad(v, 2, "mean"),
        lambda v: np.pad(v, 2, "reflect", reflect_type="odd"),
        lambda v: padext.pad_to(v, 8),
        lambda v: padext.pad_stack([v, v[:2]]),
        lambda v: padext.unpad(v, 1),
        lambda v: padext.fill_border(v, 1, "wrap"),
        lambda v: padext.correlate(v, v[:3, :3]),
        lambda v: padext.windows(v, [(0, 0)], (2, 2)),
        lambda v: padext.lax_pad(v, 0, [(1, 1, 1)] * 2),
        lambda v: padext.pad_adjoint(v, 1),
        lambda v: padext.roll(v, 1, 0, out=v),
        lambda v: padext.pad(v, 1, dtype="f4", scale=2),
    ],
)
def test_anything_else_gets_real_arrays(use):
    check_fused(lambda u: use(u * 2), grid(4, 5))
    check_fused(use, grid(4, 5))


@pytest.mark.parametrize("arrange", [np.asfortranarray, lambda u: u.transpose(1, 2, 0)[::-1]])
def test_a_computed_array_has_the_strides_that_numpy_gives(arrange):
    def sums(u):
        arrays = u * 2, u.copy(), np.roll(u, 1, 0), np.pad(u, 1), u.astype("f4"), np.ones_like(u)
        return [(true_array(each).strides, each.sum(), each[::2].sum()) for each in arrays]

    check_fused(sums, make=lambda: (arrange(grid(20, 30, 10)),))


def test_mixed_orders_give_the_order_of_a_large_temporary():
    def sums(c, f):
        named = f * 2
        return [
            each.sum(1) for each in (f * 2 + c, c + f * 2, c - f * 2, named + c, f[:9] * 2 + c[:9])
        ]

    check_fused(sums, grid(300, 203), np.asfortranarray(grid(300, 203)))


def test_fusing_goes_on_after_a_numpy_function():
    assert count_passes(lambda u: heat(np.sort(u)), grid(9, 9)) == 1
    assert count_passes(lambda u: heat(u.cumsum(0)), grid(9, 9)) == 1


def test_a_function_that_insists_on_an_ndarray_gets_a_note():
    with pytest.raises((TypeError, ValueError)) as raised:
        padext.fuse(lambda u: np.random.default_rng().random(out=u))(grid(3))
    assert "np.asarray" in raised.value.__notes__[0]
    check_fused(lambda u: np.random.default_rng(1).random(out=np.asarray(u)), grid(3))


def test_results_are_real_inside_containers():
    def results(u):
        return {
            "a": [u + 1, (u * 2, {"b": [[u - 1]]})],
            "c": Pair(-u, u),
            "d": types.SimpleNamespace(u=+u),
        }

    result = check_fused(results, grid(3))
    assert result["a"][0].flags.owndata


def test_views_of_one_result_still_share_memory():
    def views(u):
        v = u + 1
        return v, v[1:], v, true_array(v), true_array(u)

    u = grid(4)
    whole, part, again, converted, given = padext.fuse(views)(u)
    assert part.base is whole and again is whole and converted is whole and given is u


class Solver:
    def __init__(self):
        self.u = grid(8, 8)
        self.history = []

    def step(self, fails=False):
        self.history.append({"u": self.u})
        self.u = heat(self.u)
        self.speed = abs(self.u)
        self.u[0] = 0
        if fails:
            raise KeyError


def test_what_a_method_assigns_is_real_afterwards():
    check_fused(Solver.step, Solver())


def test_that_holds_after_an_exception_too():
    plain, fused = Solver(), Solver()
    with pytest.raises(KeyError):
        plain.step(True)
    with pytest.raises(KeyError):
        padext.fuse(Solver.step)(fused, True)
    assert type(fused.u) is type(fused.history[0]["u"]) is np.ndarray
    assert_same(fused.u, plain.u)


LAST = None


def test_what_the_function_assigns_by_name_is_real_afterwards(monkeypatch):
    def step(u):
        global LAST
        nonlocal latest
        LAST, latest = (u + 1, 2), u + 2
        history.append({"u": u + 3})

    monkeypatch.setitem(globals(), "LAST", None)
    history, latest = [], None
    padext.fuse(step)(grid(3))
    assert type(LAST[0]) is type(latest) is type(history[0]["u"]) is np.ndarray


def test_arrays_are_found_among_many_items():
    def step(held):
        held.inner.arrays.insert(0, held.u + 1)
        return [[held.u * 2] for _ in range(25_000)]

    inner = types.SimpleNamespace(arrays=[0.0] * 100_000)
    result = padext.fuse(step)(types.SimpleNamespace(u=grid(2), log=[1] * 100_000, inner=inner))
    assert {type(each) for [each] in result} == {type(inner.arrays[0])} == {np.ndarray}


def test_a_long_history_is_not_read_again_after_each_call():
    class Entry:
        __slots__ = ["u"]

        def __getattr__(self, name):
            looked_at.append(self)
            raise AttributeError(name)

    looked_at, solver = [], Solver()
    solver.history += [Entry() for _ in range(5000)]
    padext.fuse(Solver.step)(solver)
    assert type(solver.history[-1]["u"]) is np.ndarray and len(looked_at) < 500


def test_an_array_that_is_left_elsewhere_acts_as_its_array():
    u = grid(5)
    expected = u * 2
    left = padext.fuse(lambda u: iter([u * 2]))(u)
    u[:] = 0
    [v] = left
    assert is_deferred(v)
    assert_same(v + 0, expected)
    v[1:] += 1
    expected[1:] += 1
    assert_same(np.asarray(v), expected)
    assert_same(padext.pad(v, 1), np.pad(expected, 1))
    assert_same(padext.fuse(np.negative)(v), -expected)


def test_a_call_keeps_nothing_alive():
    u = grid(50, 50)
    result = padext.fuse(lambda u: heat(true_array(heat(u)) + u))(u)
    references = weakref.ref(u), weakref.ref(result)
    del u, result
    gc.collect()
    assert [each() for each in references] == [None, None]


def test_repeated_calls_leak_nothing():
    @padext.fuse
    def step(solver, fails):
        np.asarray(solver.u)
        v = (np.sort(solver.u) + np.ones(8)).reshape(-1).astype(bool).astype("f4")
        solver.u += np.gradient(laplacian(solver.u))[0] * 0 * (v + 1).max()
        return np.pad(v, -1 if fails else 1), v[1:]

    def run(count):
        for i in range(count):
            with contextlib.suppress(ValueError):
                step(Solver(), i % 2)
        gc.collect()
        return sys.getallocatedblocks()

    # One leak in each call would be thousands. Python's cache of attributes moves by hundreds.
    before = run(3000)
    assert run(3000) - before < 1000


def test_the_function_may_hand_deferred_arrays_to_other_threads():
    def step(u):
        parts = [u * k for k in range(8)]
        with ThreadPoolExecutor(4) as pool:
            results = pool.map(heat, parts)
            own = heat(parts[3])
            return sum(results) + own

    check_fused(step, grid(200, 200))


def test_threads_may_share_a_function_and_an_argument():
    shared = {"u": grid(200, 200)}
    expected = heat(shared["u"])
    barrier = threading.Barrier(4)

    @padext.fuse
    def step(held):
        barrier.wait()
        return heat(held["u"]), held["u"]

    with ThreadPoolExecutor(4) as pool:
        for result, given in list(pool.map(step, [shared] * 40)):
            assert_same(result, expected)
            assert given is shared["u"]
