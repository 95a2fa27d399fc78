"""explain makes the call, and says what it did."""

import inspect

import numpy as np
from compare import assert_same
from fusing import grid, heat

import padext


def line_with(function, text):
    lines, first = inspect.getsourcelines(function)
    return f"line {first + next(i for i, line in enumerate(lines) if text in line)}"


def test_a_pass_is_listed_with_its_source_lines():
    report = padext.fuse(heat).explain(grid(8, 9), rate=0.2)
    assert report.startswith("1 pass over memory\npass over (8, 9)")
    assert f"{line_with(heat, 'return')}: return u + rate * laplacian(u)" in report
    assert "p = np.pad(u, 1, mode)" in report


def test_a_stored_array_has_its_line_and_its_reason():
    def step(u):
        v = np.diff(u) * 2
        return v - np.mean(v)

    report = padext.fuse(step).explain(grid(8, 9))
    [stored] = [line for line in report.splitlines() if "stored" in line]
    assert line_with(step, "v = ") in stored and "needed by mean" in stored
    assert "handlers.py" not in report


def test_what_could_not_be_seen_is_named():
    def step(u, masked):
        return (u + 1) * np.ones(3)

    report = padext.fuse(step).explain(grid(3), np.ma.ones(2))
    assert f"not seen at test_fuse_explain.py, {line_with(step, 'return')}" in report
    assert "MaskedArray" in report


def test_a_loop_is_told_once():
    def step(u):
        for _ in range(200):
            u = heat(u)
        return u

    assert len(padext.fuse(step).explain(grid(8, 9)).splitlines()) < 15


def test_on_a_method_the_instance_is_passed_first():
    class Solver:
        @padext.fuse
        def step(self):
            self.u = heat(self.u)

    solver = Solver()
    solver.u = grid(8, 9)
    assert solver.step.explain(solver).startswith("1 pass")
    assert_same(solver.u, heat(grid(8, 9)))


def test_the_line_that_takes_a_real_array_is_named():
    def step(u):
        return type(np.asarray(u))

    report = padext.fuse(step).explain(grid(3))
    assert f"{line_with(step, 'asarray')}: np.asarray" in report
