"""The sweep's curves: their rows in the data file, and their worst points."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence

from reports.data import Row, make_row

# The time over the copy at row lengths 1, 2, ..., by element size, width and mode.
Curves = Mapping[tuple[int, int, str], Sequence[float]]

COLUMN = "sweep by row length"
NEIGHBOURS = 3


def describe(size: int, width: int, mode: str) -> str:
    return f"{size}-byte elements, width {width}, {mode}"


def to_rows(curves: Curves) -> list[Row]:
    return [
        {**make_row("sweep", describe(*key), {}), COLUMN: " ".join(f"{x:.2f}" for x in curve)}
        for key, curve in curves.items()
    ]


def from_rows(rows: Iterable[Row]) -> Curves:
    return {
        (int(size), int(width), mode): [float(x) for x in row[COLUMN].split()]
        for row in rows
        for size, width, mode in re.findall(r"(\d+)-byte elements, width (\d+), (\w+)", row["case"])
    }


def steepness(curve: Sequence[float], index: int) -> float:
    """A point over the level of its neighbours on the lower side, so that steps count too."""
    sides = (curve[max(index - NEIGHBOURS, 0) : index], curve[index + 1 : index + 1 + NEIGHBOURS])
    return curve[index] / min(statistics.median(side) for side in sides if side)


def cliffs(curves: Curves) -> Curves:
    return {key: [steepness(curve, i) for i in range(len(curve))] for key, curve in curves.items()}


def highest_points(curves: Curves) -> list[tuple[float, str]]:
    """Each curve's highest point and where it is, highest first."""
    points = (
        (max(curve), f"{describe(*key)}, rows of {curve.index(max(curve)) + 1}")
        for key, curve in curves.items()
    )
    return sorted(points, reverse=True)
