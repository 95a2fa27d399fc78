"""Exceptions come from their own lines, and warnings by the time the call returns."""

import signal
import traceback
import warnings

import numpy as np
import pytest
from compare import assert_same
from fusing import check_fused, check_one_pass, grid, heat
from isolation import isolated
from system import interrupt_in

import padext


def failure_of(function):
    u = grid(4, 5, dtype="u1")
    with pytest.raises(Exception) as raised:
        function(u)
    frames = traceback.extract_tb(raised.tb)
    return (
        raised.type,
        str(raised.value),
        [f.lineno for f in frames if f.name == "step"],
        u.tolist(),
    )


@pytest.mark.parametrize(
    "line",
    [
        "v + v[1:]",
        "v + 300",
        "v * -1",
        "v + 'a'",
        "v += 0.5",
        "v[0] += v",
        "v[9]",
        "v[0, 0, 0]",
        "v[::0]",
        "v[1.5:]",
        "v[0] = 300",
        "v[0] = v[:2]",
        "v[v[1:] > 0] = 0",
        "-(v > 0)",
        "v.astype(int) ** -1",
        "2 ** (v.astype(int) - 50)",
        "bool(v)",
        "len(v[0, 0])",
        "v.missing",
        "v.reshape(7)",
        "v.astype('nonsense')",
        "v.astype(bool, casting='safe')",
        "v.max(axis=2)",
        "np.pad(v, -1)",
        "np.pad(v, 1, 'nonsense')",
        "np.pad(v, 1, crop=True)",
        "np.pad(v, 1, ['edge', 'wrap'])",
        "padext.pad(v, -9, crop=True)",
        "np.roll(v, 1, 2)",
        "np.diff(v, -1)",
        "np.gradient(v[:1])",
        "np.broadcast_to(v, (2, 4, 5))[0] = v + 1",
        "with np.errstate(divide='raise'): 1 / (v - v)",
    ],
)
def test_an_exception_is_numpys_from_the_same_line(line):
    namespace = dict(globals())
    exec(f"def step(u):\n u += u // 2\n v = u + 1\n {line}\n u += 1", namespace)
    assert failure_of(padext.fuse(namespace["step"])) == failure_of(namespace["step"])


def warnings_of(function, *args):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        function(*args)
    return [(each.category, str(each.message), each.filename, each.lineno) for each in caught]


@pytest.mark.parametrize("size", [3, 100_000])
def test_a_warning_names_its_own_line_and_follows_its_errstate(size):
    def step(u):
        a = 1 / u
        with np.errstate(invalid="ignore", under="warn"):
            b = a - a
            c = (u + 1e-300) * 1e-300
        d = (u + 1e300) * 1e300
        e = np.log(u - 1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            f = 2 / u
        return np.maximum(b + c, d) + e + f, (u + 1e300).astype("f4"), 1 // u.astype(int)

    u = np.arange(float(size))
    expected = warnings_of(step, u)
    assert len(expected) == 8
    assert warnings_of(padext.fuse(step), u) == expected


@pytest.mark.parametrize("make_target", [lambda u: u, lambda u: u + 0])
def test_a_cast_into_an_operands_memory_warns_in_numpys_words(make_target):
    def step(u, wide):
        v = make_target(u)
        return np.add(v.T, wide * 1e300, out=v)

    plain, fused = (
        warnings_of(f, grid(9, 9, dtype="f4"), grid(9, 9)) for f in (step, padext.fuse(step))
    )
    assert plain and fused == plain


def test_a_border_gives_no_warning_of_its_own():
    assert warnings_of(padext.fuse(lambda u: np.pad(1 / u, 1)[1:] + 1), grid(10_000)) == []


def test_under_call_the_line_runs_at_once():
    def step(u):
        events = []
        with np.errstate(divide="call", call=lambda kind, flag: events.append(kind)):
            v = 1 / (u - u)
            events.append("next line")
        return v, events

    check_fused(step, grid(5))


def test_a_warning_that_is_an_error_comes_from_its_own_line():
    def step(u):
        u += 1
        v = u / 0
        u += 1
        return v

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert failure_of(padext.fuse(step)) == failure_of(step)
        with np.errstate(all="ignore"):
            check_one_pass(heat, grid(5, 5))


@isolated()
def test_ctrl_c_stops_a_pass_that_would_take_hours():
    left = []

    def step(held):
        u = held["u"]
        u += 1
        left.append(u[:3] * 2)
        return np.sin(u[:, None] * u).max()

    held = {"u": np.ones(2_000_000)}
    with pytest.raises(KeyboardInterrupt):
        interrupt_in(0.2)
        padext.fuse(step)(held)
    assert_same(held["u"], np.full(2_000_000, 2.0))
    held["u"][...] = 0
    assert left[0].tolist() == [4, 4, 4]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
@isolated()
def test_a_signal_handler_may_use_the_arrays_of_a_running_pass():
    def slow(u):
        for _ in range(30):
            u = np.sin(u)
        return u

    def step(held):
        held["v"] = slow(heat(held["u"]))
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        return held["v"].max()

    def meddle(*_):
        held["v"].sum()
        held["u"][...] = 0

    held = {"u": grid(1500, 1500)}
    expected = slow(heat(held["u"]))
    signal.signal(signal.SIGALRM, meddle)
    assert padext.fuse(step)(held) == expected.max()
    assert_same(held["v"], expected)
