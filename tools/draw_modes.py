"""Draw docs/images/modes.png: one signal padded in every mode that fills its border."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import padext

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "modes.png"
SIGNAL = np.array([2.0, 3.0, 7.0, 6.0, 1.0, 2.5, 4.0])
WIDTH = 8
PANELS: tuple[tuple[Any, dict[str, Any]], ...] = (
    ("constant", {}),
    ("edge", {}),
    ("wrap", {}),
    ("reflect", {}),
    ("reflect", {"reflect_type": "odd"}),
    ("linear_ramp", {}),
    ("symmetric", {}),
    ("symmetric", {"reflect_type": "odd"}),
    ("maximum", {}),
    ("mean", {}),
    ("median", {}),
    ("minimum", {}),
)


def main() -> None:
    figure = Figure(figsize=(10, 7), layout="constrained")
    grid = figure.subplots(4, 3, sharex=True, sharey=True)
    positions = np.arange(-WIDTH, len(SIGNAL) + WIDTH)
    for axes, (mode, keywords) in zip(grid.flat, PANELS, strict=True):
        padded = padext.pad(SIGNAL, WIDTH, mode, **keywords)
        axes.axvspan(-0.5, len(SIGNAL) - 0.5, color="0.92")
        axes.plot(positions, padded, "o-", color="tab:orange", markersize=4, label="border")
        axes.plot(SIGNAL, "o-", color="tab:blue", markersize=5, label="data")
        axes.set_title(", ".join([mode, *(f'{k}="{v}"' for k, v in keywords.items())]))
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(PICTURE, dpi=90)


if __name__ == "__main__":
    main()
