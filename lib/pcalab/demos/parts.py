"""The pieces that demos are made of: their data, panels, controls and moving marks."""

from collections.abc import Sequence
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from pcalab.datasets import load_wine
from pcalab.decomposition import PCA, noise_band
from pcalab.plots.components import share_labels
from pcalab.plots.style import BLUE, GREY, TEXT, Cloud, dress, legend, plain
from pcalab.tables import Array, Table, as_table

MAX_FEATURES, MAX_POINTS = 1000, 100_000
WIDE = {"width": "470px"}


def own_table(data: Any, hue: Any, features: int = 2, *, varying: bool = True) -> Table:
    """The user's table or else Wine, with enough rows and columns for `features` components."""
    if data is None:
        data, hue = load_wine(), "Class label" if hue is None else hue
    table = as_table(data, hue, min_rows=features + 1, varying=varying)
    if not features <= len(table.columns) <= MAX_FEATURES:
        raise ValueError(
            f"This demo takes {features} to {MAX_FEATURES:,} features, "
            f"and the table has {len(table.columns):,}."
        )
    return table


def z_scores(values: Array) -> Array:
    return np.asarray((values - values.mean(axis=0)) / values.std(axis=0))


def round_cloud(n: int) -> Array:
    """Seeded normal points whose mean is exactly 0 and covariance exactly the identity."""
    if not (isinstance(n, int) and 10 <= n <= MAX_POINTS):
        raise ValueError(f"n must be a whole number from 10 to {MAX_POINTS:,}, not {n!r}.")
    points = np.random.default_rng(4).normal(size=(n, 2))
    return np.linalg.qr(points - points.mean(axis=0))[0] * np.sqrt(n)


def chance(values: Array, *, standardise: bool = True) -> pd.DataFrame:
    """The noise band. A large table's is narrow, so a few shuffles find it."""
    shuffles = min(50, max(2, 10**9 // (values.size * max(100, min(values.shape)))))
    return noise_band(values, standardise=standardise, shuffles=shuffles)


def direction(degrees: ArrayLike) -> Array:
    radians = np.radians(degrees)
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)


def first_axis(C: Array) -> Array:
    """The angle in degrees, from −90 to 90, of the leading eigenvector of 2 × 2 matrices."""
    return np.asarray(np.degrees(np.arctan2(2 * C[..., 0, 1], C[..., 0, 0] - C[..., 1, 1]) / 2))


def between(a: ArrayLike, b: ArrayLike) -> Array:
    """The angle, from 0 to 90, between lines at `a` and `b` degrees."""
    return np.asarray(np.abs((np.subtract(a, b) + 90) % 180 - 90))


def panels(*widths: float) -> tuple[Figure, list[Axes]]:
    """Axes side by side, in a figure that pyplot never hears of and so never keeps."""
    figure = Figure((10, 4.2), dpi=100, facecolor="white")
    return figure, list(figure.subplots(1, len(widths), width_ratios=widths))


def slider(name: str, value: float, low: float, high: float, step: float = 1) -> Any:
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    return kind(value, min=low, max=high, step=step, description=name, layout=WIDE)


def menu(name: str, labels: Sequence[Any] | pd.Index, start: int = 0) -> Any:
    """A menu whose value is the position of the label chosen."""
    options = [(str(label), position) for position, label in enumerate(labels)]
    return ipywidgets.Dropdown(options=options, value=start, description=name)


def switch(name: str, *, on: bool = False) -> Any:
    layout = {"width": "auto", "margin": "2px 12px"}
    return ipywidgets.Checkbox(on, description=name, indent=False, layout=layout)


def position(columns: pd.Index, name: Any, otherwise: int) -> int:
    """Where a column that suits the demo is, if the table has it."""
    return list(columns).index(name) if name in list(columns) else otherwise


def window(ax: Axes, x: float, y: float, centre: tuple[float, float] = (0, 0)) -> None:
    """Fix the view, at equal aspect, to `x` and `y` either side of `centre`."""
    ax.set(xlim=(centre[0] - x, centre[0] + x), ylim=(centre[1] - y, centre[1] + y), aspect="equal")


def key(ax: Axes) -> None:
    """Name the lines above the panel, where nothing moves."""
    where: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0}
    ax.legend(ncols=3, frameon=False, fontsize=TEXT - 1, columnspacing=1, handlelength=1.6, **where)


def mark(ax: Axes, colour: str, form: str = "-", **look: Any) -> Line2D:
    """An empty line that will move."""
    return ax.plot([], [], form, color=colour, animated=True, **{"lw": 2.5} | look)[0]


def join(line: Line2D, starts: ArrayLike, ends: ArrayLike) -> None:
    """Make one line into many strokes, which draws far faster than a line for each."""
    a, b = np.broadcast_arrays(np.atleast_2d(starts), np.atleast_2d(ends))
    line.set_data(*np.stack([a, b, np.full(a.shape, np.nan)], axis=1).reshape(-1, 2).T)


def aim(line: Line2D, degrees: ArrayLike, through: ArrayLike = (0, 0)) -> None:
    """Lay a line, or several, right across the panel."""
    reach = 100 * direction(degrees)
    join(line, np.subtract(through, reach), np.add(through, reach))


def relabel(ax: Axes, x: str, y: str) -> None:
    """Change the axis labels, without the background being drawn again."""
    ax.xaxis.label.set(text=x, animated=True)
    ax.yaxis.label.set(text=y, animated=True)


def histogram(line: Line2D, values: Array, edges: Array) -> None:
    """Outline the share of `values` in each of evenly spaced bins."""
    counts, _ = np.histogram(values, len(edges) - 1, (edges[0], edges[-1]))
    line.set_data(edges.repeat(2), np.pad(counts.repeat(2), 1) / len(values))


class Bars:
    """A moving bar, from 0 to 100%, for each feature."""

    def __init__(self, ax: Axes, names: pd.Index, label: str) -> None:
        named = len(names) <= 20
        dress(ax, label, "" if named else "Feature number")
        if named:
            ax.set_yticks(range(len(names)), [plain(name, 20) for name in names])
        ax.set(xlim=(0, 1), ylim=(len(names) - 0.4, -0.6))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        self.line = mark(ax, BLUE, lw=min(30, 180 / len(names)), solid_capstyle="butt")

    def show(self, shares: Array) -> None:
        ends = np.column_stack([shares, np.arange(len(shares))])
        join(self.line, ends * [0, 1], ends)


class ScoreMap:
    """The first two scores of a fit that keeps changing, scaled alike to fill a still panel."""

    def __init__(self, ax: Axes, n: int, hue: pd.Series | None, size: float = 36) -> None:
        self.ax, self.points = ax, np.zeros((n, 2))
        self.cloud = Cloud(ax, self.points, hue, size, animated=True)
        legend(ax, hue, self.cloud.groups)
        dress(ax)
        window(ax, 1.06, 1.06)
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color=GREY)

    def show(self, fit: PCA) -> Array:
        """Draw the scores, each with the sign that agrees with the last frame, and return them."""
        scores = fit.scores.to_numpy()
        self.points = scores * np.where((scores * self.points).sum(axis=0) < 0, -1, 1)
        self.points /= np.abs(scores).max()
        self.cloud.move(self.points)
        relabel(self.ax, *share_labels(fit, ["PC1", "PC2"]))
        return self.points
