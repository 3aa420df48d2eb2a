"""Features against each other, before any PCA."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from pcalab.plots.style import PALE, SPECKS, TEXT, Group, footnote, groups, legend, new_axes, plain
from pcalab.tables import Array, Table, as_table

MAX_PANELS, MAX_CELLS = 30, 1000  # features in a scatter matrix, and in a heatmap
MAX_DOTS = 300_000  # over all the panels of a scatter matrix
_MARGIN = 0.08


def scatter_matrix(data: Any, *, hue: Any = None, ax: Axes | None = None) -> Axes:
    """Every feature against every other, with each class's density on the diagonal.

    All panels share one Axes, a unit square each, which is what makes it quick. It takes up to
    30 features. Of a long table it draws a sample, and says so; the densities use every row.
    """
    table = _at_most(MAX_PANELS, as_table(data, hue, varying=True), "scatter matrix")
    n, d = table.values.shape
    low, high = table.values.min(axis=0), table.values.max(axis=0)
    unit = 0.5 + (table.values - (low + high) / 2) / (high - low) * (1 - 2 * _MARGIN)
    side = min(4 + 0.6 * d, 14)
    ax = ax or new_axes(side + 1.5, side)

    classes = groups(table.hue, n)
    drawn = _draw_dots(ax, unit, classes)
    _draw_densities(ax, unit, classes)
    _draw_grid(ax, table.columns, low, high)
    legend(ax, table.hue, classes)
    if drawn < n:
        footnote(ax, f"a random {drawn:,} of {n:,} rows")
    return ax


def correlation_heatmap(data: Any, *, hue: Any = None, ax: Axes | None = None) -> Axes:
    """Pearson's r between the features of a table; `hue` names a label column to leave out.

    It takes up to 1,000 features, names up to 40, and writes r in the cells of up to 15.
    """
    table = _at_most(MAX_CELLS, as_table(data, hue, varying=True), "heatmap")
    R = np.atleast_2d(np.corrcoef(table.values, rowvar=False))
    side = min(4.5 + 0.3 * len(R), 10)
    ax = ax or new_axes(side + 1, side)
    draw_correlations(ax, R, table.columns)
    if len(R) <= 15:
        size = min(TEXT, 120 / len(R))
        for (row, column), r in np.ndenumerate(R):
            text = f"{r:z.2f}".replace("-", "−")
            colour = "white" if abs(r) > 0.6 else "black"
            ax.text(
                column, row, text, ha="center", va="center", c=colour, size=size, in_layout=False
            )
    return ax


def draw_correlations(ax: Axes, R: Array, names: pd.Index, *, compact: bool = False) -> None:
    """The coloured cells, their names and the colour bar. `compact` only numbers the columns."""
    d = len(R)
    image = ax.imshow(R, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest")
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), ticks=[-1, 0, 1])
    bar.ax.set_title("r", size=TEXT - 1)
    ax.spines[:].set_visible(False)
    ax.grid(visible=False)
    if d > (20 if compact else 40):
        ax.set(xlabel="Feature, counted from 0", ylabel="Feature, counted from 0")
        return
    if compact:
        ax.set_xticks(range(d), [str(i + 1) for i in range(d)])
        ax.set_yticks(range(d), [f"{plain(name, 16)} {i + 1:2}" for i, name in enumerate(names)])
    else:
        labels = [plain(name) for name in names]
        ax.set_xticks(range(d), labels, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_yticks(range(d), labels)
    ax.tick_params(length=0, labelsize=min(TEXT - 2, 200 / d + 2))
    if compact:
        ax.tick_params("x", labelsize=min(TEXT - 2, 120 / d))


def _at_most(limit: int, table: Table, plot: str) -> Table:
    if len(table.columns) > limit:
        raise ValueError(
            f"A {plot} shows at most {limit:,} features, and this table has "
            f"{len(table.columns):,}. Pick some columns, or try plots.scores."
        )
    return table


def _draw_dots(ax: Axes, unit: Array, classes: list[Group]) -> int:
    """Fill the panels off the diagonal, and return how many rows were drawn."""
    n, d = unit.shape
    share = min(1, MAX_DOTS / d**2 / n)
    size = max(1.5, min(24, 14_000 / d / (n * share)))
    down, across = np.nonzero(~np.eye(d, dtype=bool))
    random, drawn = np.random.default_rng(0), 0
    for group in classes:
        rows = unit[random.permutation(group.rows)[: int(np.ceil(share * len(group.rows)))]]
        x, y = across + rows[:, across], d - 1 - down + rows[:, down]
        ax.scatter(x, y, size, color=group.colour, marker=group.marker, alpha=0.7, **SPECKS)
        drawn += len(rows)
    return drawn


def _draw_densities(ax: Axes, unit: Array, classes: list[Group]) -> None:
    d = unit.shape[1]
    grid = np.linspace(0, 1, 96)
    heights = np.array([[_density(x, grid) for x in unit[group.rows].T] for group in classes])
    heights *= 0.88 / heights.max(axis=(0, 2), keepdims=True)
    x = np.r_[0, grid, 1] + np.arange(d)[:, None]
    for group, height in zip(classes, heights, strict=True):
        y = np.pad(height, [(0, 0), (1, 1)]) + np.arange(d)[::-1, None]
        outlines = list(np.stack([x, y], axis=-1))
        fill = (group.colour, 0.25)
        ax.add_collection(PolyCollection(outlines, facecolor=fill, edgecolor=group.colour))


def _density(x: Array, grid: Array) -> Array:
    """A Gaussian kernel estimate of Scott's width, on binned values. Its area is their count."""
    counts = np.bincount(np.rint(x / grid[1]).astype(int), minlength=len(grid))
    width = max(float(x.std() * len(x) ** -0.2), grid[1])
    return np.asarray(np.exp(-0.5 * ((grid[:, None] - grid) / width) ** 2) @ counts / width)


def _draw_grid(ax: Axes, names: pd.Index, low: Array, high: Array) -> None:
    d = len(names)
    ax.hlines(range(d + 1), 0, d, colors=PALE, linewidth=0.8, clip_on=False)
    ax.vlines(range(d + 1), 0, d, colors=PALE, linewidth=0.8, clip_on=False)
    labels = [plain(name) for name in names]
    ranges = [f"{name}\n{a:.4g} to {b:.4g}" for name, a, b in zip(labels, low, high, strict=True)]
    centres = np.arange(d) + 0.5
    ax.set_xticks(centres, labels, rotation=35, ha="right", rotation_mode="anchor")
    ax.set_yticks(centres[::-1], ranges)
    ax.tick_params(length=0, labelsize=min(TEXT - 1, 240 / d))
    ax.set(xlim=(0, d), ylim=(0, d), frame_on=False)
    ax.grid(visible=False)
