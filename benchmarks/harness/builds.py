"""Two builds of padext in one process, and a case timed on both in turn."""

import importlib.util
import math
import random
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from harness.inputs import PAGE_BYTES
from harness.timing import MIN_BATCHES, REWARM_BELOW_SECONDS, Entrant, first_batch

BATCH_SECONDS = 0.0005
MALLOC_ALIGNMENT = 16
# A standard error judged from fewer rounds than this is too often small by luck.
ROUNDS_TO_TRUST = 15


class Builds:
    """The installed package, `new`, and the one in the folder `site`, `old`.

    An extension imports its Python helpers by name, and they differ between builds. So each
    build keeps its own modules, and only the active one's are in `sys.modules`.
    """

    def __init__(self, site: Path) -> None:
        entry = site.resolve() / "padext" / "__init__.py"
        spec = importlib.util.spec_from_file_location("padext", entry)
        if not entry.is_file() or spec is None or spec.loader is None:
            raise ImportError(f"{site} holds no package padext")
        self.new = importlib.import_module("padext")
        self._parked = self._park()
        self.old = sys.modules["padext"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.old)
        if not Path(self.old._padext.__file__).is_relative_to(entry.parent):
            raise ImportError(f"an editable install of padext hides the extension in {site}")
        self.activate(self.new)

    @staticmethod
    def _park() -> dict[str, ModuleType]:
        names = [name for name in sys.modules if name.partition(".")[0] == "padext"]
        return {name: sys.modules.pop(name) for name in names}

    def activate(self, build: ModuleType) -> None:
        if sys.modules["padext"] is not build:
            waiting, self._parked = self._parked, self._park()
            sys.modules.update(waiting)


def standard_error(values: Sequence[float]) -> float:
    """That of the median, from the quartiles, which a few disturbed rounds do not move."""
    low, _, high = statistics.quantiles(values)
    return 0.93 * (high - low) / math.sqrt(len(values))


def time_ratio(
    new: Entrant, old: Entrant, result_bytes: int, precision: float, seconds: float
) -> float:
    """The time of `new` over that of `old`: the median over rounds of one short batch each.

    Neighbouring batches see the same machine, however its speed drifts. The rounds go on until
    the ratio's relative standard error is under `precision`, or `seconds` are used up.
    """
    calls, call_seconds = min(first_batch(entrant, BATCH_SECONDS) for entrant in (new, old))
    is_short = call_seconds < REWARM_BELOW_SECONDS
    rng = random.Random()
    logs: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(logs) < MIN_BATCHES or time.perf_counter() < deadline:
        if len(logs) >= ROUNDS_TO_TRUST and standard_error(logs) < precision:
            break
        # A result's place in its cache line and page can favour either build. These blocks
        # take the place of the last result, so both builds write to the same new one.
        shift = MALLOC_ALIGNMENT * rng.randrange(PAGE_BYTES // MALLOC_ALIGNMENT)
        sizes = (result_bytes, result_bytes + shift) if is_short else ()
        spacers = [np.empty(size, np.uint8) for size in sizes]
        log = 0.0
        for sign, entrant in rng.sample([(1, new), (-1, old)], 2):
            entrant.prepare()
            if is_short:
                entrant.timer.timeit(1)
            log += sign * math.log(entrant.timer.timeit(calls))
        logs.append(log)
        spacers.clear()
    return math.exp(statistics.median(logs))
