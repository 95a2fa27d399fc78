"""Times `padext.dask.pad` beside `dask.array.pad` on an array too large for the workers.

Each run builds the graph, then makes, pads and sums the array on a cluster of two processes.
Each contender is first checked against `np.pad` on a miniature with the same grid of chunks.
Exits with 1 if padext's result is wrong.
"""

# Dask is only partly annotated.
# mypy: allow-untyped-calls

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster
from numpy.typing import NDArray

import padext.dask

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from reports import data, page

GRID = (8, 12)
CHUNK_SIDE = 2048
MINIATURE_CHUNK_SIDE = 16
WORKERS = 2
WORKER_BYTES = 512 * 2**20
REPEAT_BELOW_SECONDS = 4  # a case that takes longer, for all contenders together, runs once
THIN, WIDE = 8, 2 * CHUNK_SIDE

# name: (width, mode, keywords)
CASES: dict[str, tuple[int, str, dict[str, Any]]] = {
    "constant": (THIN, "constant", {}),
    "edge": (THIN, "edge", {}),
    "reflect": (THIN, "reflect", {}),
    "symmetric": (THIN, "symmetric", {}),
    "wrap": (THIN, "wrap", {}),
    "odd reflect": (THIN, "reflect", {"reflect_type": "odd"}),
    "linear_ramp": (THIN, "linear_ramp", {}),
    "maximum": (THIN, "maximum", {}),
    "minimum": (THIN, "minimum", {}),
    "mean": (THIN, "mean", {}),
    "median": (THIN, "median", {}),
    "wide reflect": (WIDE, "reflect", {}),
    "wide linear_ramp": (WIDE, "linear_ramp", {}),
}
CONTENDERS: dict[str, Callable[..., Any]] = {"padext": padext.dask.pad, "dask.array": da.pad}

Pad = Callable[[da.Array], Any]


def make_chunk(side: int, block_id: tuple[int, int]) -> NDArray[np.float32]:
    """Cheap to make, so that the time is the padding's and the scheduler's."""
    rows, columns = np.random.default_rng(block_id).random((2, side), np.float32)
    chunk: NDArray[np.float32] = rows[:, None] + columns
    return chunk


def make_array(side: int) -> da.Array:
    chunks = tuple((side,) * count for count in GRID)
    array: da.Array = da.map_blocks(make_chunk, side, chunks=chunks, meta=np.empty((0, 0), "f4"))
    return array


def fault(pad: Callable[..., Any], width: int, mode: Any, keywords: dict[str, Any]) -> str | None:
    """Why this contender can't be timed on this case, if it can't."""
    array = make_array(MINIATURE_CHUNK_SIDE)
    width = max(width * MINIATURE_CHUNK_SIDE // CHUNK_SIDE, THIN)
    with dask.config.set(scheduler="sync"):
        expected = np.pad(array.compute(), width, mode, **keywords)
        try:
            actual = pad(array, width, mode, **keywords).compute()
        except NotImplementedError:
            return "refuses"
    # dask.array.pad is forgiven any rounding; padext only the mean's.
    tolerance = 1e-5 if mode == "mean" or pad is da.pad else 0
    right = actual.shape == expected.shape and np.allclose(actual, expected, tolerance, 0)
    return None if right else "wrong"


def best_seconds(pads: dict[str, Pad], repeats: int) -> dict[str, float]:
    best = dict.fromkeys(pads, float("inf"))
    for _ in range(repeats):
        for name, pad in pads.items():
            start = time.perf_counter()
            pad(make_array(CHUNK_SIDE)).sum().compute()
            best[name] = min(best[name], time.perf_counter() - start)
        if sum(best.values()) > REPEAT_BELOW_SECONDS:
            break
    return best


def run_case(name: str, repeats: int) -> data.Row | None:
    """Prints one row of the table, and gives its figures unless padext's result is wrong."""
    width, mode, keywords = CASES[name]
    faults = {who: fault(pad, width, mode, keywords) for who, pad in CONTENDERS.items()}
    pads: dict[str, Pad] = {
        who: partial(pad, pad_width=width, mode=mode, **keywords)
        for who, pad in CONTENDERS.items()
        if not faults[who]
    }
    seconds = best_seconds(pads, repeats)
    cells = [faults[who] or f"{seconds[who]:.2f} s" for who in CONTENDERS]
    ratio = f"{seconds['dask.array'] / seconds['padext']:.2f}" if len(seconds) == 2 else ""
    print(f"| {name} | {width} | {' | '.join(cells)} | {ratio} |", flush=True)
    if faults["padext"]:
        return None
    figures = {"seconds": seconds["padext"]}
    if "dask.array" in seconds:
        figures["vs dask.array.pad"] = seconds["dask.array"] / seconds["padext"]
    note = f"dask.array.pad: {faults['dask.array']}" if faults["dask.array"] else ""
    return data.make_row("dask", name, figures, WORKERS, note)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=CASES, action="append", help="run just this case")
    parser.add_argument("--repeats", type=int, default=2, help="the most runs of a case")
    page.add_option(parser)
    options = parser.parse_args()

    array = make_array(CHUNK_SIDE)
    print(
        f"{array.shape} float32, {array.nbytes // 2**20} MiB in chunks of {array.chunksize}; "
        f"{WORKERS} workers of {WORKER_BYTES >> 20} MiB; Dask {version('dask')}"
    )
    with (
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=WORKER_BYTES,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster),
    ):
        unpadded = best_seconds({"none": lambda array: array}, options.repeats + 1)["none"]
        print(f"Without padding: {unpadded:.2f} s\n")
        print("| case | width | padext | dask.array | speed-up |\n|---|--:|--:|--:|--:|")
        rows = [run_case(name, options.repeats) for name in options.case or CASES]
    if None in rows:
        return 1
    if options.update_docs:
        baseline = data.make_row("dask", "without padding", {"seconds": unpadded}, WORKERS)
        page.update([baseline, *filter(None, rows)], whole_groups=not options.case)
    return 0


if __name__ == "__main__":
    sys.exit(main())
