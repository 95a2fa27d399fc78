"""Look for cliffs: time `pad` against the copy over row length, width, element size and mode.

Each point pads both ends of every row of an array whose result is about 128 KiB, on one thread.
"""

import argparse
import itertools
import timeit
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from harness.inputs import COPY_MODES, moved, sample
from harness.scoring import format_ratio
from harness.timing import Entrant, best_times, settle_allocator
from reports import charts, curves, page, tables

import padext

RESULT_BYTES = 2**17
LENGTHS = range(1, 301)
WORST_SHOWN = 10
# Sizes of 3, 6 and 12 bytes are pixels of three channels.
ELEMENTS = {
    1: ("uint8", ()),
    2: ("int16", ()),
    3: ("uint8", (3,)),
    4: ("float32", ()),
    6: ("int16", (3,)),
    8: ("float64", ()),
    12: ("float32", (3,)),
    16: ("complex128", ()),
}


def sweep(size: int, width: int, modes: Sequence[Any]) -> curves.Curves:
    dtype, channels = ELEMENTS[size]
    pool = sample((RESULT_BYTES // size, *channels), dtype)
    pairs = ((0, 0), (width, width), *((0, 0) for _ in channels))
    namespace: dict[str, Any] = {"padext": padext}
    statements = ["expected.copy()", "elsewhere.copy()"]
    statements += [f"padext.pad(a, {pairs}, {mode!r})" for mode in modes]
    entrants = [Entrant(timeit.Timer(statement, globals=namespace)) for statement in statements]
    points: dict[tuple[int, int, str], list[float]] = {(size, width, mode): [] for mode in modes}
    for length in LENGTHS:
        rows = max(1, len(pool) // (length + 2 * width))
        array = pool[: rows * length].reshape(rows, length, *channels)
        for mode in modes:
            expected = np.pad(array, pairs, mode)
            if padext.pad(array, pairs, mode).tobytes() != expected.tobytes():
                raise SystemExit(f"wrong result: {array.shape} {dtype}, width {width}, {mode}")
        namespace.update(a=array, expected=expected, elsewhere=moved(expected))
        copy, other_copy, *times = best_times(entrants, batch_seconds=15e-6, spare_seconds=0)
        for curve, time in zip(points.values(), times, strict=True):
            curve.append(time / min(copy, other_copy))
    return points


def print_worst(points: curves.Curves) -> None:
    print(tables.sweep(points))
    for title, scores in (("time / copy", points), ("time / neighbours", curves.cliffs(points))):
        print(f"\nThe highest {title}:")
        for score, place in curves.highest_points(scores)[:WORST_SHOWN]:
            print(f"{format_ratio(score):>7}  {place}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, choices=ELEMENTS, default=list(ELEMENTS))
    parser.add_argument("--widths", nargs="+", type=int, default=[1, 3, 16])
    parser.add_argument("--modes", nargs="+", choices=COPY_MODES, default=COPY_MODES)
    parser.add_argument("--plot", type=Path, default=Path("build/sweep.png"), metavar="FILE")
    page.add_option(parser)
    arguments = parser.parse_args()
    padext.set_num_threads(1)
    settle_allocator()
    points: dict[tuple[int, int, str], Sequence[float]] = {}
    for size, width in itertools.product(arguments.sizes, arguments.widths):
        points.update(sweep(size, width, arguments.modes))
    print_worst(points)
    if arguments.update_docs:
        page.update(curves.to_rows(points))
    else:
        charts.draw_sweep(points, arguments.plot)
        print(f"\nDrew {arguments.plot}")


if __name__ == "__main__":
    main()
