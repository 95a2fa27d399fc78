"""Two builds of padext in one process, and a case timed on both in turn."""

import importlib.util
import math
import random
import shutil
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from harness.inputs import PAGE_BYTES
from harness.timing import MIN_BATCHES, REWARM_BELOW_SECONDS, Entrant, first_batch

COPIES = 8
BATCH_SECONDS = 0.0005
MALLOC_ALIGNMENT = 16
# A standard error judged from fewer rounds than this is too often small by luck.
ROUNDS_TO_TRUST = 15


class Builds:
    """Several loaded copies of each of two `padext` folders, `new` and `old`.

    The same code can run a tenth slower for where, or how late, it was loaded, so no one copy
    speaks for a build. An extension imports its Python helpers by name, so each copy keeps its
    own modules, and only the active one's are in `sys.modules`.
    """

    def __init__(self, new: Path, old: Path, scratch: Path) -> None:
        self.new: list[ModuleType] = []
        self.old: list[ModuleType] = []
        self._parked: dict[ModuleType, dict[str, ModuleType]] = {}
        turns = [(new, self.new), (old, self.old)]
        for _ in range(COPIES):
            for package, copies in turns:
                copy = scratch / str(len(self.new) + len(self.old))
                copies.append(self._load(shutil.copytree(package, copy)))
            turns.reverse()

    def _load(self, package: Path) -> ModuleType:
        spec = importlib.util.spec_from_file_location("padext", package / "__init__.py")
        assert spec is not None and spec.loader is not None
        self._park()
        module = sys.modules["padext"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        if not Path(module._padext.__file__).is_relative_to(package):
            raise ImportError("an editable install of padext hides the builds to be compared")
        return module

    def _park(self) -> None:
        if active := sys.modules.get("padext"):
            names = [name for name in sys.modules if name.startswith("padext.")]
            self._parked[active] = {name: sys.modules.pop(name) for name in ("padext", *names)}

    def activate(self, copy: ModuleType) -> None:
        self._park()
        sys.modules.update(self._parked.pop(copy))


def standard_error(values: Sequence[float]) -> float:
    """That of the median, from the quartiles, which a few disturbed rounds do not move."""
    low, _, high = statistics.quantiles(values)
    return 0.93 * (high - low) / math.sqrt(len(values))


def time_ratio(
    new: Sequence[Entrant],
    old: Sequence[Entrant],
    result_bytes: int,
    precision: float,
    seconds: float,
) -> float:
    """The time of `new` over that of `old`: the median over rounds of one short batch each.

    Neighbouring batches see the same machine, however its speed drifts. The rounds go on until
    the ratio's relative standard error is under `precision`, or `seconds` are used up.
    """
    calls, call_seconds = min(first_batch(entrant, BATCH_SECONDS) for entrant in (new[0], old[0]))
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
        for sign, copies in rng.sample([(1, new), (-1, old)], 2):
            entrant = rng.choice(copies)
            entrant.prepare()
            if is_short:
                entrant.timer.timeit(1)
            log += sign * math.log(entrant.timer.timeit(calls))
        logs.append(log)
        spacers.clear()
    return math.exp(statistics.median(logs))
