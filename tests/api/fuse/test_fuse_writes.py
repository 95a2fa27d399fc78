"""Views stay views, and an operation reads what its operands held when its line ran."""

import functools
import operator
import types

import numpy as np
import pytest
from compare import assert_same
from fusing import (
    assert_alike,
    check_fused,
    check_one_pass,
    count_passes,
    grid,
    heat,
    laplacian,
    peak_bytes,
    true_array,
)

import padext

MIB = 1 << 20
sizes = pytest.mark.parametrize("shape", [(6, 7), (150, 160)])

WRITES = [
    "v += 1",
    "v *= v + 1",
    "v += laplacian(v)",
    "v[1:] += 2 * v[:-1]",
    "v[1:-1, ::2] = 7",
    "v[::-1] = v * 1",
    "v[0] = v[1]",
    "v[2, 3] = 0",
    "v[v > 5] = 0",
    "v[v[:, 0] > 5] = 1",
    "v[v > 5] *= 2",
    "v[[0, 2]] = 1",
    "v.T[1] = 3",
    "v.reshape(-1)[::3] = 0",
    "v.fill(2)",
    "v.sort()",
    "v.flat[::2] = 0",
    "np.add(v, v[::-1] * 2, out=v)",
    "np.cumsum(v * 2, 0, None, v)",
    "np.copyto(v, 3)",
    "np.fill_diagonal(v, 0)",
    "np.add.at(v, [0, 0], 1)",
    "np.asarray(v)[1:] = 0",
    "true_array(v)[1:] = 0",
    "memoryview(v)[0, 0] = 0.0",
    "np.lib.stride_tricks.as_strided(v, (2,), (8,))[:] = 0",
    "padext.fill_border(v, 1)",
    "padext.pad(v, (1, -1), crop=True, out=v)",
]


@sizes
@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("target", ["u", "u + 1", "np.array(u)", "true_array(u * 2)"])
def test_a_write_shows_in_views_but_not_in_earlier_results(shape, write, target):
    namespace = dict(globals())
    lines = (
        f"v = {target}",
        "view, earlier = v[1:], heat(v) + u",
        write,
        "return view, earlier, v + u",
    )
    exec("def step(u):\n    " + "\n    ".join(lines), namespace)
    check_fused(namespace["step"], grid(*shape))


@sizes
def test_a_real_array_may_be_written_after_it_is_read(shape):
    def step(u):
        real, row = np.ones(u.shape), np.ones(u.shape[1])
        first = (u + 1) * real + row
        real[...] = row[...] = 5
        return first, u * real

    check_fused(step, grid(*shape))


@sizes
def test_so_may_a_real_view_of_an_argument(shape):
    def step(u):
        real = true_array(u)[1:]
        first = u * 2 + 1
        real[...] = 0
        del real
        return first, heat(u)

    check_fused(step, grid(*shape))


def test_fusing_resumes_once_the_real_view_is_dropped():
    assert count_passes(lambda u: (true_array(u)[0, 0], heat(u)), grid(150, 160)) == 1
    u = grid(1000, 1000)
    assert peak_bytes(lambda u: (true_array(u)[0, 0], heat(u)), u) < u.nbytes + MIB


def overlapping(other):
    u = grid(151, 160)
    return u[:-1], other(u)


@pytest.mark.parametrize(
    "other", [lambda u: u[1:], lambda u: u[:0:-1], lambda u: u[1:].view(np.recarray)]
)
def test_arguments_may_overlap(other):
    def step(a, b):
        first = heat(a)
        b += 1
        second = a * 2
        a *= np.sqrt(a)
        return first, second, true_array(b + 1)

    check_fused(step, make=lambda: overlapping(other))


FIELD = np.zeros(3)
STATE = types.SimpleNamespace(field=FIELD)


def clear_field():
    FIELD[...] = 0


def by_name(u):
    FIELD[...] = 0


def by_attribute(u):
    STATE.field[...] = 0


@pytest.mark.parametrize(
    "clear", [by_name, by_attribute, lambda u, own=FIELD: own.fill(0), lambda u: clear_field()]
)
def test_an_argument_may_also_be_a_global(clear):
    def step(u):
        first = u * 2
        clear(u)
        u += first + 1
        return first, FIELD.copy()

    FIELD[...] = 1
    first, seen = padext.fuse(step)(FIELD[:])
    assert (first.tolist(), seen.tolist(), FIELD.tolist()) == ([2] * 3, [3] * 3, [3] * 3)


def test_an_argument_may_also_lie_deep_in_another():
    def step(u, deep):
        first = u * 2
        deep["fields"]["top"][0][...] = 0
        return first

    u = grid(4)
    check_fused(step, u, {"fields": {"top": [u]}})


def test_a_method_may_reach_an_argument_through_its_class():
    class Solver:
        field = np.ones(3)

        def clear(self):
            self.field[...] = 0

        @padext.fuse
        def step(self, u):
            first = u * 2
            self.clear()
            return first

    assert Solver().step(Solver.field).tolist() == [2, 2, 2]


def test_a_generator_can_shuffle_rows():
    check_fused(lambda u: np.random.default_rng(0).shuffle(u), grid(9, 2))


@pytest.mark.filterwarnings("ignore:you are shuffling")
@pytest.mark.parametrize("make_generator", [np.random.default_rng, np.random.RandomState])
@pytest.mark.parametrize("shape", [(9,), (30, 2), (9, 3, 2)])
def test_no_row_is_lost_where_the_shuffle_is_out_of_sight(make_generator, shape):
    def step(u, mix):
        v = u * 2
        mix(u), mix(v)
        return v

    actual, expected = grid(*shape), grid(*shape)
    result = padext.fuse(step)(actual, make_generator(0).shuffle)
    assert_same(result, step(expected, make_generator(0).shuffle))
    assert_same(actual, expected)


def test_other_compiled_code_assigns_rows_as_ever():
    def step(u):
        for i, j in (0, 1), (2, 0), (1, 1), (3, 2):
            operator.setitem(u, i, u[j])
            operator.setitem(u, j, u[4] + j)

    def there_and_back(u):
        for i, j in (0, 1), (1, 0):
            operator.setitem(u, i, u[j])
        first, second = u[2:4]
        u.__setitem__(2, second)
        u.__setitem__(3, first)

    check_fused(step, grid(5, 3))
    check_fused(there_and_back, grid(5, 3))


class Source:
    def inject(self):
        FIELD[0] = -1

    __call__ = inject

    @staticmethod
    def drain():
        FIELD[0] = -1


SOURCE = Source()


@pytest.mark.parametrize(
    "line", ["SOURCE.inject()", "SOURCE()", "Source.drain()", "globals()['FIELD'][0] = -1"]
)
def test_a_global_object_may_write_an_argument(line, monkeypatch):
    monkeypatch.setitem(globals(), "FIELD", np.ones(3))
    made = {}
    exec(f"def step(u):\n before = u * 2\n {line}\n return before", globals(), made)
    assert padext.fuse(made["step"])(FIELD).tolist() == [2, 2, 2]


def test_an_argument_may_also_end_a_long_list():
    def step(u, history):
        before = u * 2
        history[-1][0] = 0
        return before

    u = np.ones(3)
    assert padext.fuse(step)(u, [0] * 10_000 + [u]).tolist() == [2, 2, 2]


def test_fields_that_update_each_other_need_no_copies():
    def leapfrog(e, h):
        g = np.zeros_like(h)
        for _ in range(20):
            h[:, :-1] -= 0.5 * (e[:, 1:] - e[:, :-1])
            g[:-1] += 0.5 * (e[1:] - e[:-1])
            e[1:, 1:] += 0.5 * (g[1:, 1:] - g[:-1, 1:] - h[1:, 1:] + h[1:, :-1])

    e, h = grid(700, 700), grid(700, 700, seed=1)
    check_fused(leapfrog, e[:90, :90], h[:90, :90])
    assert peak_bytes(leapfrog, e, h) < e.nbytes + MIB


def test_snapshots_do_not_pile_up_uncomputed():
    def record(u):
        snapshots = []
        for _ in range(3000):
            u += 1
            snapshots.append(np.sort(u) * 2)
        return snapshots

    check_fused(record, grid(4))
    assert "too many arrays were waiting" in padext.fuse(record).explain(grid(4))


class Walls:
    def __init__(self, u):
        self.u = u

    def clear(self):
        self.u[0] = 0


@pytest.mark.parametrize(
    "callback_for",
    [
        lambda u: lambda: u.fill(0),
        lambda u: Walls(u).clear,
        lambda u: functools.partial(np.copyto, u[1:], 0),
        lambda u: u.sort,
    ],
)
def test_a_callback_may_write_an_argument(callback_for):
    def step(u, callbacks):
        before = u * 2
        callbacks[0]()
        return before, u + 1

    actual, expected = grid(4, 4), grid(4, 4)
    results = padext.fuse(step)(actual, [callback_for(actual)])
    assert_alike(results, step(expected, [callback_for(expected)]))


def test_an_update_from_neighbours_stores_only_what_it_writes():
    def relax(u):
        u[1:-1:2, 1:-1:2] = (u[:-2:2, 1:-1:2] + u[2::2, 1:-1:2] + u[1:-1:2, 2::2]) / 3

    def spread(u):
        u[...] = u[0] * 2

    u = grid(1000, 1000)
    for step, share in (relax, 1 / 4), (spread, 0):
        check_fused(step, u)
        assert peak_bytes(step, u) < share * u.nbytes + MIB


def test_assignments_to_a_new_array_stay_deferred():
    def step(u):
        v = np.empty_like(u)
        v[1:-1] = u[2:] - u[:-2]
        v[0], v[-1] = 0, u[0]
        v[:, ::2] *= 2
        v[v < 0] = 0
        v += u
        return v

    check_one_pass(step, grid(150, 160))


@pytest.mark.parametrize("written", range(3))
def test_a_reshaped_array_shares_its_memory(written):
    def step(u):
        v = u + 1
        views = v, v.reshape(-1), v.reshape(3, -1).reshape(2, -1)
        earlier = views[1] * 2
        views[written][1] += 5
        return earlier, views, views[1] + 1

    _, views, _ = check_fused(step, grid(6, 7))
    assert views[1].base is views[2].base is views[0]


def test_an_array_can_be_filled_row_by_row():
    def step(u):
        v = np.zeros_like(u)
        for i in range(1, len(u)):
            v[i] = v[i - 1] / 2 + u[i]
        return v

    check_fused(step, grid(150, 160))


def test_adding_to_a_real_array_is_one_pass_with_no_temporary():
    total = np.zeros((1000, 1000))

    def accumulate(u):
        nonlocal total
        total += 2 * laplacian(u)

    u = grid(1000, 1000)
    assert peak_bytes(accumulate, u) < MIB
    assert_same(total, 0 + 2 * laplacian(u))


def test_an_argument_is_updated_in_place_with_no_temporary():
    def step(u, v):
        u += 0.1 * u * laplacian(v)
        u[u > 5] = 5

    check_fused(step, grid(150, 160), grid(150, 160, seed=1))
    assert peak_bytes(step, grid(1000, 1000), grid(1000, 1000)) < MIB


def test_an_in_place_operator_casts_to_its_target():
    def step(u, v):
        u += v * 1.1
        w = u.copy()
        w /= v
        w[1:] = v[1:] * 3
        return w

    check_fused(step, grid(9, 40, dtype="f4"), grid(9, 40))
