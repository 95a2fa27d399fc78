"""Each mode along one axis, in JAX's operations."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import padext

Pair = tuple[int, int]


def pad_axis(array: Any, axis: int, widths: Pair, mode: str, odd: bool, options: Any) -> Any:
    """`options` is the (before, after) pair of the mode's values or lengths."""
    if mode in ("constant", "empty"):
        return _constant(array, axis, widths, (0, 0) if mode == "empty" else options)
    if odd and array.shape[axis] > 1:
        return _odd_reflection(array, axis, widths, skip=int(mode == "reflect"))
    if mode in ("edge", "reflect", "symmetric", "wrap"):
        before, after = _copies(array, axis, widths, mode)
    elif mode == "linear_ramp":
        before = _ramp(_end(array, axis, 0, 1), axis, widths[0], options[0])
        after = lax.rev(_ramp(_end(array, axis, 1, 1), axis, widths[1], options[1]), [axis])
    else:
        before, after = (
            jnp.repeat(_statistic(_end(array, axis, side, length), axis, mode), width, axis)
            for side, (width, length) in enumerate(zip(widths, options, strict=True))
        )
    return jnp.concatenate([before, array, after], axis)


def _end(array: Any, axis: int, side: int, count: int | None) -> Any:
    """The first (side 0) or last `count` layers, or as many as there are."""
    length = array.shape[axis]
    count = length if count is None else min(int(count), length)
    start = side * (length - count)
    return lax.slice_in_dim(array, start, start + count, axis=axis)


def _cast(values: Any, dtype: Any) -> Any:
    values = jnp.asarray(values)
    return (values if dtype.kind == "c" else values.real).astype(dtype)


def _constant(array: Any, axis: int, widths: Pair, values: Any) -> Any:
    for side, sides in enumerate([(widths[0], 0, 0), (0, widths[1], 0)]):
        config = [sides if other == axis else (0, 0, 0) for other in range(array.ndim)]
        array = lax.pad(array, _cast(values[side], array.dtype), config)
    return array


def _copies(array: Any, axis: int, widths: Pair, mode: Any) -> list[Any]:
    length = array.shape[axis]
    sources = padext.pad(np.arange(length), widths, mode)
    before, _, after = np.split(sources, [widths[0], widths[0] + length])
    return [_take(array, axis, before), _take(array, axis, after)]


def _take(array: Any, axis: int, sources: Any) -> Any:
    """A gather, or the slice that XLA runs faster if the sources are one run."""
    steps = set(np.diff(sources).tolist())
    if sources.size == 0 or steps not in (set(), {0}, {1}, {-1}):
        return jnp.take(array, sources, axis, mode="clip")
    run = lax.slice_in_dim(array, int(sources.min()), int(sources.max()) + 1, axis=axis)
    if steps == {0}:
        return jnp.repeat(run, sources.size, axis)
    return lax.rev(run, [axis]) if steps == {-1} else run


def _odd_reflection(array: Any, axis: int, widths: Pair, skip: int) -> Any:
    """In NumPy's rounds, each of which mirrors all the whole periods that are filled so far."""
    period = array.shape[axis] - skip
    while any(widths):
        reach = (array.shape[axis] - skip) // period * period
        counts = [min(width, reach) for width in widths]
        borders = []
        for side, count in enumerate(counts):
            mirrored = _end(_end(array, axis, side, count + skip), axis, 1 - side, count)
            edge = _end(array, axis, side, 1)
            borders.append((2 * edge - lax.rev(mirrored, [axis])).astype(array.dtype))
        array = jnp.concatenate([borders[0], array, borders[1]], axis)
        widths = (widths[0] - counts[0], widths[1] - counts[1])
    return array


def _ramp(edge: Any, axis: int, width: int, end: Any) -> Any:
    """From the end value towards the edge."""
    shape = [width if other == axis else 1 for other in range(edge.ndim)]
    fractions = (np.arange(width) / max(width, 1)).reshape(shape)
    return _cast(fractions * (edge - end) + end, edge.dtype)


def _statistic(lanes: Any, axis: int, mode: str) -> Any:
    if mode == "median" and (length := lanes.shape[axis]):
        lanes = _ranked(lanes, axis, tuple(sorted({(length - 1) // 2, length // 2})))
    reduce: Any = {"maximum": jnp.max, "minimum": jnp.min}.get(mode, jnp.mean)
    result = reduce(lanes, axis, keepdims=True)
    if mode in ("maximum", "minimum") and lanes.dtype.kind == "f":
        # XLA's vectorised comparisons can lose a NaN, and a sum is the fastest way to find one.
        return jnp.where(jnp.isnan(jnp.abs(lanes).sum(axis, keepdims=True)), jnp.nan, result)
    return result


@partial(jax.custom_jvp, nondiff_argnums=(1, 2))
def _ranked(lanes: Any, axis: int, ranks: tuple[int, ...]) -> Any:
    """The values of the given ranks in each lane, or NaN if the lane has one."""
    values = jnp.take(jnp.sort(lanes, axis), np.array(ranks), axis)
    values = jnp.where(values == 0, 0, values)  # NumPy's median is never -0
    return jnp.where(jnp.isnan(lanes).any(axis, keepdims=True), jnp.nan, values)


@_ranked.defjvp
def _ranked_jvp(axis: int, ranks: tuple[int, ...], primals: Any, tangents: Any) -> tuple[Any, Any]:
    """Elements that tie share the gradient, where a sort would give all of it to one."""
    [lanes], [tangent] = primals, tangents
    values = _ranked(lanes, axis, ranks)
    shares = []
    for value in jnp.split(values, len(ranks), axis):
        tied = (lanes == value) | jnp.isnan(lanes)
        shares.append(jnp.mean(tangent, axis, keepdims=True, where=tied))
    return values, jnp.concatenate(shares, axis)
