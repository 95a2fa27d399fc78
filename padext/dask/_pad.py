"""Pads a grid of blocks one axis after another, and wraps the result as a Dask array."""

# Dask is only partly annotated.
# mypy: allow-untyped-calls

import math
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.core import flatten
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

from padext.dask._arguments import STATISTICS, Mode, Side, parse_sides
from padext.dask._copies import constant_border, edge_border, periodic_border
from padext.dask._graph import Block, Column, Graph
from padext.dask._ramp import ramp_borders
from padext.dask._statistics import statistic_borders

Grid = NDArray[np.object_]  # of Block, with one axis for each of the array's

_COPYING_BORDERS = {
    "constant": constant_border,
    "empty": constant_border,
    "edge": edge_border,
    "reflect": periodic_border,
    "symmetric": periodic_border,
    "wrap": periodic_border,
}


def pad(array: Any, pad_width: Any, mode: Mode = "constant", **kwargs: Any) -> da.Array:
    """Pad a Dask array lazily. The result equals `np.pad` of the whole array.

    The arguments are `np.pad`'s, and a bad one raises at once. `mode` may also hold
    a name, or a (before, after) pair of names, for each axis; it can't be a function.
    The input's chunks become the interior of the result as they are, and no chunk of
    a border is larger than they are. Only a floating mean may differ, by rounding.
    """
    source = _as_dask_array(array)
    sides = parse_sides(source.shape, source.dtype, pad_width, mode, kwargs)
    # 1.0 and np.float64(1.0) ramp differently, but can get the same token.
    token = tokenize(source, sides, [type(side.option) for pair in sides for side in pair])
    graph = Graph(token, source.dtype, _chunk_shape(source, sides))

    grid: Grid = np.empty(source.numblocks, object)
    keys = flatten(source.__dask_keys__())
    for index, key in zip(np.ndindex(grid.shape), keys, strict=True):
        shape = tuple(lengths[i] for lengths, i in zip(source.chunks, index, strict=True))
        grid[index] = Block(key, shape)
    for axis, pair in enumerate(sides):
        if wide := [side for side in pair if side.width]:
            lanes_contiguous = math.prod(source.shape[axis + 1 :]) == 1
            grid = _pad_axis(graph, grid, axis, wide, lanes_contiguous)
    return _as_result(graph, grid, source)


def _as_result(graph: Graph, grid: Grid, source: da.Array) -> da.Array:
    name = f"pad-{graph.token}"
    chunks = tuple(
        tuple(block.shape[axis] for block in _columns(grid, axis)[0]) for axis in range(grid.ndim)
    )
    aliases = {(name, *index): block.key for index, block in np.ndenumerate(grid)}
    tasks: dict[Any, Any] = {**graph.tasks, **aliases}
    meta = np.empty((0,) * grid.ndim, source.dtype)
    if hasattr(source, "expr"):
        # Under array.query-planning, only persist()'s hook makes an array from a graph.
        from_graph, _ = source.__dask_postpersist__()
        planned: da.Array = from_graph({**source.dask, **tasks}, meta, chunks, list(aliases), name)
        return planned
    inputs: list[Any] = [source]
    return da.Array(HighLevelGraph.from_collections(name, tasks, inputs), name, chunks, meta=meta)


def _as_dask_array(array: Any) -> da.Array:
    source: da.Array = array if isinstance(array, da.Array) else da.asarray(array)
    if any(math.isnan(length) for length in source.shape):
        raise ValueError(
            f"array has unknown chunk sizes (shape {source.shape}); "
            "call its compute_chunk_sizes() before padding it"
        )
    chunk_type = type(da.utils.meta_from_array(source))
    if not issubclass(chunk_type, np.ndarray | np.generic):
        raise TypeError(f"array must have NumPy arrays as chunks, not {chunk_type.__name__}")
    if chunk_type is not np.ndarray:
        # Like np.pad, drop what a subclass adds, such as a mask.
        source = source.map_blocks(np.asarray, meta=np.empty((0,) * source.ndim, source.dtype))
    return source


def _chunk_shape(source: da.Array, sides: Sequence[tuple[Side, Side]]) -> tuple[int, ...]:
    """The largest chunk of the result. An empty axis has no length to copy, so Dask picks."""
    longest = tuple(int(max(lengths)) for lengths in source.chunks)
    if source.size:
        return longest
    shape = [
        max(before.width + length + after.width, 1)
        for length, (before, after) in zip(source.shape, sides, strict=True)
    ]
    wishes = tuple(length or "auto" for length in longest)
    bytes_alike = np.dtype(f"V{max(source.dtype.itemsize, 1)}")  # "auto" refuses objects
    return tuple(map(max, da.core.normalize_chunks(wishes, shape, dtype=bytes_alike)))


def _columns(grid: Grid, axis: int) -> Grid:
    return np.moveaxis(grid, axis, -1).reshape(-1, grid.shape[axis])


def _pad_axis(
    graph: Graph, grid: Grid, axis: int, sides: Sequence[Side], lanes_contiguous: bool
) -> Grid:
    columns = [Column(graph, axis, list(blocks)) for blocks in _columns(grid, axis)]

    borders: list[tuple[Side, Sequence[list[Block]]]] = []  # one border for each column
    statistical = [side for side in sides if side.mode in STATISTICS]
    pairs = [statistic_borders(column, statistical, lanes_contiguous) for column in columns]
    borders += zip(statistical, zip(*pairs, strict=True), strict=True)
    for side in sides:
        if side.mode == "linear_ramp":
            borders.append((side, ramp_borders(columns, side)))
        elif build := _COPYING_BORDERS.get(side.mode):
            borders.append((side, [build(column, side) for column in columns]))

    cross_section = grid.shape[:axis] + grid.shape[axis + 1 :]
    for side, blocks in borders:
        slab = np.moveaxis(np.array(blocks, object).reshape(*cross_section, -1), -1, axis)
        grid = np.concatenate([np.flip(slab, axis), grid] if side.before else [grid, slab], axis)
    return grid
