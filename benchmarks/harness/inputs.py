"""The arrays, widths and modes that the groups share."""

import functools
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Pairs = tuple[tuple[int, int], ...]

PAGE_BYTES = 4096
LARGEST_INTEGER = 30_000

COPY_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")
FILLING_MODES = (*COPY_MODES, "linear_ramp", "maximum", "mean", "median", "minimum")
VALUE_MODES = ("mean", "maximum", "minimum", "median", "linear_ramp", "odd reflect")


@functools.lru_cache(maxsize=2)
def sample(shape: tuple[int, ...], dtype: str, order: Literal["C", "F"] = "C") -> NDArray[Any]:
    """Seeded random data, shared between cases: copy it before writing to it."""
    rng = np.random.default_rng(0)
    kind = np.dtype(dtype)
    values: NDArray[Any]
    if kind.kind in "iu":
        largest = min(np.iinfo(kind).max, LARGEST_INTEGER)
        values = rng.integers(0, largest, shape, kind.newbyteorder("="), endpoint=True)
    elif kind.kind == "b":
        values = rng.random(shape) < 0.5
    elif kind.kind == "c":
        values = rng.random(shape) + 1j * rng.random(shape)
    else:
        values = rng.random(shape)
    return np.asarray(values, kind, order=order)


def arranged(values: NDArray[Any], order: tuple[int, ...], steps: tuple[int, ...]) -> NDArray[Any]:
    """`values` with its axes in memory in `order`, outermost first, and each sliced by its step."""
    memory = np.zeros([values.shape[axis] * abs(steps[axis]) for axis in order], values.dtype)
    view = memory.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view[...] = values
    return view


def moved(array: NDArray[Any]) -> NDArray[Any]:
    """A copy of a contiguous array that starts half a page further on in its page.

    On some CPUs memcpy is ten times slower when its target starts just after its source within a
    page. A copy that serves as a limit is timed from both places, so bad luck cannot soften it.
    """
    memory = np.empty(array.nbytes + PAGE_BYTES, np.uint8)
    offset = (array.ctypes.data + PAGE_BYTES // 2 - memory.ctypes.data) % PAGE_BYTES
    result = np.ndarray(array.shape, array.dtype, memory, offset, array.strides)
    result[...] = array
    return result


def mode_arguments(mode: str) -> str:
    """The source text that selects `mode` in a call of pad."""
    return "'reflect', reflect_type='odd'" if mode == "odd reflect" else repr(mode)


def mode_family(mode: str) -> str:
    """The tag of the modes that share `mode`'s speed target."""
    if mode in COPY_MODES:
        return "copy modes"
    if mode in ("linear_ramp", "odd reflect"):
        return "linear_ramp, odd reflect"
    return "median" if mode == "median" else "mean, maximum, minimum"


@dataclass(frozen=True)
class Workload:
    """An array and the width that it is padded by."""

    title: str
    shape: tuple[int, ...]
    dtype: str
    width: int | tuple[int, int] | Pairs
    order: Literal["C", "F"] = "C"

    @property
    def pairs(self) -> Pairs:
        table = np.broadcast_to(self.width, (len(self.shape), 2))
        return tuple((int(before), int(after)) for before, after in table)

    @property
    def label(self) -> str:
        return f"{self.title} {'x'.join(map(str, self.shape))} {self.dtype}".strip()

    @property
    def source(self) -> str:
        return f"sample({self.shape}, {self.dtype!r}, {self.order!r})"


def rgb_width(width: int) -> Pairs:
    return ((width, width), (width, width), (0, 0))


PDE_GRID = Workload("PDE grid", (64, 64), "float64", 1)
IMAGE = Workload("image", (224, 224, 3), "uint8", rgb_width(16))
FILTER_BORDER = Workload("filter border", (256, 256), "float32", 2)
FEATURE_MAPS = Workload(
    "feature maps", (32, 64, 14, 14), "float32", ((0, 0), (0, 0), (1, 1), (1, 1))
)
VIDEO_FRAME = Workload("video frame", (1080, 1920, 3), "uint8", rgb_width(32))
VOLUME = Workload("volume", (128, 128, 128), "float32", 2)
LARGE_RASTER = Workload("large raster", (4096, 4096), "float32", 8)

COPY_WORKLOADS = (
    Workload("small image", (32, 32, 3), "uint8", rgb_width(4)),
    PDE_GRID,
    Workload("audio frame", (16000,), "float32", 200),
    Workload("spectrogram", (80, 1200), "float32", ((0, 0), (0, 1800))),
    IMAGE,
    FILTER_BORDER,
    FEATURE_MAPS,
    Workload("coordinates", (100000, 3), "float32", ((0, 0), (0, 1))),
    VIDEO_FRAME,
    VOLUME,
    Workload("Fortran volume", (160, 160, 96), "int16", 8, "F"),
    LARGE_RASTER,
)
VALUE_WORKLOADS = (IMAGE, FILTER_BORDER, FEATURE_MAPS, VIDEO_FRAME, VOLUME, LARGE_RASTER)
