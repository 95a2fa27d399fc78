"""Times `padext.pytensor.pad` beside `pytensor.tensor.pad`: compiling a function, and calling it.

Compile time runs from building the graph to the end of the first call, which is when Numba and JAX
do their work. The cache on disk starts empty, and later modes may reuse what earlier ones put
there. Every result is checked against `np.pad`. Exits with 1 if padext's is wrong.
"""

# PyTensor is only partly annotated.
# mypy: allow-untyped-calls, disable-error-code=attr-defined

import argparse
import atexit
import os
import shutil
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

import padext

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from reports import data, page, tables

# The modes that both have.
MODES = (
    "constant",
    "edge",
    "wrap",
    "reflect",
    "symmetric",
    "linear_ramp",
    "maximum",
    "minimum",
    "mean",
)
SHAPES = ((8, 8), (256, 256), (1024, 1024))
STEPS = ("compile", *(f"{rows}x{columns}" for rows, columns in SHAPES))
WIDTHS = ((1, 2), (3, 4))
BATCHES = 9
BATCH_SECONDS = 0.003


def compile_and_call(pad: Callable[..., Any], mode: str, backend: str) -> tuple[Any, float]:
    import pytensor

    start = time.perf_counter()
    x = pytensor.tensor.dmatrix()
    function = pytensor.function([x], pad(x, WIDTHS, mode), mode=backend, trust_input=True)
    np.asarray(function(np.ones(SHAPES[0])))
    return function, time.perf_counter() - start


def warm_up(backend: str) -> None:
    """Starts the backend on a graph that pads nothing, so that neither contender pays for that."""
    compile_and_call(lambda x, *_: x[::-1] + 1, "", backend)


def call_seconds(functions: list[Any], array: Any, backend: str) -> list[float]:
    """Each function's best batch, the batches interleaved."""
    if backend == "JAX":
        import jax

        array = jax.device_put(array)
        timers = [timeit.Timer(partial(call_and_wait, f, array)) for f in functions]
    else:
        timers = [timeit.Timer(partial(f, array)) for f in functions]
    calls = [max(1, round(BATCH_SECONDS / min(timer.repeat(3, 1)))) for timer in timers]
    batches = [
        [timer.timeit(count) / count for timer, count in zip(timers, calls, strict=True)]
        for _ in range(BATCHES)
    ]
    return [min(seconds) for seconds in zip(*batches, strict=True)]


def call_and_wait(function: Any, array: Any) -> None:
    function(array).block_until_ready()


def measure(mode: Any, backend: str) -> list[list[float]]:
    """The seconds of padext and of `pt.pad`: to compile, and for a call on each shape."""
    import pytensor.tensor as pt

    import padext.pytensor

    # padext goes first, so it inherits nothing that the two could share.
    compiled = [compile_and_call(pad, mode, backend) for pad in (padext.pytensor.pad, pt.pad)]
    ours, theirs = functions = [function for function, _ in compiled]
    pairs = [[seconds for _, seconds in compiled]]
    for shape in SHAPES:
        array = np.random.default_rng(0).random(shape)
        expected = np.pad(array, WIDTHS, mode)
        rounds = backend == "JAX" and mode in ("mean", "linear_ramp")
        np.testing.assert_allclose(ours(array), expected, rtol=1e-12 if rounds else 0)
        result = theirs(array)
        if result.shape != expected.shape or not np.allclose(result, expected):
            print(f"pt.pad is wrong in mode {mode} on shape {shape}", file=sys.stderr)
        pairs.append(call_seconds(functions, array, backend))
    return pairs


def report(modes: list[str], backend: str) -> list[data.Row]:
    """Prints the table, and gives its rows for the data file."""
    rows = []

    def record(case: str, figures: dict[str, float]) -> None:
        group = f"pytensor-{backend.lower()}"
        rows.append(data.make_row(group, case, figures, padext.get_num_threads()))

    headings = ["compile, s", *(f"{step}, µs" for step in STEPS[1:])]
    print(f"{backend}: padext / pt.pad (speed-up)\n")
    print(f"| mode | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}")
    ratios = []
    for mode in modes:
        pairs = measure(mode, backend)
        ratios.append([theirs / ours for ours, theirs in pairs])
        for step, (ours, theirs) in zip(STEPS, pairs, strict=True):
            record(f"{step}, {mode}", {"seconds": ours, "vs pt.pad": theirs / ours})
        ours, theirs = pairs[0]
        cells = [f"{ours:.3f} / {theirs:.3f} ({theirs / ours:.2f})"]
        cells += [f"{a * 1e6:.1f} / {b * 1e6:.1f} ({b / a:.2f})" for a, b in pairs[1:]]
        print(f"| {mode} | {' | '.join(cells)} |", flush=True)
    for name, summarise in (("geometric mean", geometric_mean), ("worst", min)):
        cells = [f"{summarise(column):.2f}" for column in zip(*ratios, strict=True)]
        print(f"| {name} | {' | '.join(cells)} |")
    for step, column in zip(STEPS, zip(*ratios, strict=True), strict=True):
        record(step + tables.MEAN_OF_MODES, {"vs pt.pad": geometric_mean(column)})
        record(step + tables.WORST_MODE, {"vs pt.pad": min(column)})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=("NUMBA", "CVM", "JAX"), default="NUMBA")
    either = parser.add_mutually_exclusive_group()  # the page gives the mean of every mode
    either.add_argument("--mode", choices=MODES, action="append", help="run just this mode")
    page.add_option(either)
    options = parser.parse_args()
    cache = tempfile.mkdtemp()
    # Registered first, to run after PyTensor's own handler has looked at the cache.
    atexit.register(shutil.rmtree, cache, ignore_errors=True)
    # PyTensor reads this when it is imported, which is why nothing above imports it.
    os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={cache}"
    warm_up(options.backend)
    rows = report(options.mode or list(MODES), options.backend)
    if options.update_docs:
        page.update(rows)


if __name__ == "__main__":
    main()
