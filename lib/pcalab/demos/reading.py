"""Reading correlations: between two features, and between a feature and the scores."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcalab.decomposition import pca
from pcalab.demos import parts
from pcalab.demos.overlay import DPI
from pcalab.demos.parts import mark, menu, relabel
from pcalab.demos.stage import Demo, Reading, Share
from pcalab.plots.arrows import Arrows, arrow_strokes
from pcalab.plots.components import in_unit_circle, share_labels
from pcalab.plots.pairs import draw_correlations
from pcalab.plots.style import INK, RED, Cloud, dress, join, legend, plain


def correlation_explorer(data: Any = None, *, hue: Any = None) -> Demo:
    """Pick two features, and see their cell of the heatmap beside the scatter it stands for."""
    table = parts.own_table(data, hue)
    names, Z = table.columns, parts.z_scores(table.values)
    R, reach = Z.T @ Z / len(Z), 1.05 * np.abs(Z).max()
    figure, (left, right) = parts.panels(1, 1)
    draw_correlations(left, R, names, compact=True)
    frames = [mark(left, c, lw=w, clip_on=False) for c, w in (("white", 6), (INK, 2.5))]
    square = np.array([[-1, 1, 1, -1, -1, 1], [-1, -1, 1, 1, -1, -1]]) * max(0.5, len(R) / 60)
    cloud = Cloud(right, Z[:, :2], table.hue, size=28, animated=True)
    legend(right, table.hue, cloud.groups)
    dress(right, title="Both as z-scores")
    parts.window(right, reach, reach)
    trend = mark(right, INK, lw=1.5)

    def update(x: int, y: int) -> Reading:
        r = R[x, y]
        for frame in frames:
            frame.set_data(square[0] + x, square[1] + y)
        cloud.move(Z[:, [x, y]])
        join(trend, (-reach, -r * reach), (reach, r * reach))
        relabel(right, plain(names[x]), plain(names[y]))
        note = "The line's slope is r. What does the scatter show that the one number cannot?"
        if x == y:
            note = "A feature against itself: this is why the diagonal is all ones."
        return Reading({"Pearson's r": r, "Variance a line explains, r²": Share(r**2)}, note)

    x = menu("Across", names, parts.position(names, "Total phenols", 0))
    return Demo(figure, update, x=x, y=menu("Up", names, parts.position(names, "Flavanoids", 1)))


def biplot(data: Any = None, *, hue: Any = None) -> Demo:
    """Pick a feature: its arrow's two coordinates are its correlations with the two scores."""
    table = parts.own_table(data, hue)
    frame = pd.DataFrame(table.values, columns=table.columns)
    fit = pca(frame, min(4, len(frame) - 1, len(table.columns)))
    Z, scores, names = parts.z_scores(table.values), fit.scores.to_numpy(), list(fit.scores)
    pairs, labels = [list(p) for p in combinations(range(fit.k), 2)], share_labels(fit, names)
    planes = [(in_unit_circle(scores[:, pair]), fit.loadings.iloc[:, pair]) for pair in pairs]
    figure, left, sides = _biplot_panels(np.abs(scores).max(), np.abs(Z).max())
    rows = Cloud(left, planes[0][0], table.hue, size=18, alpha=0.45, animated=True)
    arrows, chosen = Arrows(left, Z.shape[1], animated=True), mark(left, RED, lw=3.5, zorder=3)
    clouds = [Cloud(ax, Z[:, :2], table.hue, size=14, animated=True) for ax in sides]
    legend(sides[0], table.hue, rows.groups)

    def update(feature: int, pair: int) -> Reading:
        (points, loadings), (a, b) = planes[pair], pairs[pair]
        tip, name = loadings.to_numpy()[feature], table.columns[feature]
        rows.move(points)
        arrows.show(loadings)
        join(chosen, *arrow_strokes(tip[None], head=0.12))
        relabel(left, f"r with {labels[a]}", f"r with {labels[b]}")
        for ax, cloud, component in zip(sides, clouds, (a, b), strict=True):
            cloud.move(np.column_stack([scores[:, component], Z[:, feature]]))
            relabel(ax, names[component], plain(name, 14))
        numbers = {f"r with {names[a]}": tip[0], f"r with {names[b]}": tip[1]}
        verdict = (
            "long, so this plane shows it well"
            if tip @ tip > 0.5
            else "short: most of it is elsewhere"
        )
        numbers["Its variance in view"] = Share(tip @ tip)
        return Reading(numbers, f"The arrow of {name} is {verdict}.")

    feature = menu("Feature", table.columns, parts.position(table.columns, "Flavanoids", 0))
    pair = menu("Components", [f"PC{a + 1} and PC{b + 1}" for a, b in pairs])
    return Demo(figure, update, feature=feature, pair=pair)


def _biplot_panels(across: float, up: float) -> tuple[Figure, Axes, list[Axes]]:
    """A wide panel, and two small ones for a feature's z-scores against a score."""
    figure = Figure(parts.SIZE, dpi=DPI)
    axes = figure.subplot_mosaic("AB;AC", width_ratios=(4, 1))
    for ax in axes.values():
        dress(ax)
    for ax in (axes["B"], axes["C"]):
        ax.set(xlim=(-1.05 * across, 1.05 * across), ylim=(-1.05 * up, 1.05 * up))
        ax.set(xticks=[], yticks=[])
    return figure, axes["A"], [axes["B"], axes["C"]]
