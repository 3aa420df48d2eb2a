"""Reading correlations: between two features, and between a feature and the scores."""

from itertools import combinations
from typing import Any

import numpy as np

from pcalab.decomposition import pca
from pcalab.demos import parts
from pcalab.demos.parts import join, mark, menu, relabel
from pcalab.demos.stage import Demo, Reading, Share
from pcalab.plots.components import draw_arrows, draw_circle, in_unit_circle, share_labels
from pcalab.plots.pairs import draw_correlations
from pcalab.plots.style import INK, RED, Cloud, dress, legend, plain


def correlation_explorer(data: Any = None, *, hue: Any = None) -> Demo:
    """Pick two features, and see their cell of the heatmap beside the scatter it stands for."""
    table = parts.own_table(data, hue)
    names, Z = table.columns, parts.z_scores(table.values)
    R, reach = Z.T @ Z / len(Z), 1.05 * np.abs(Z).max()
    figure, (left, right) = parts.panels(1, 1)
    draw_correlations(left, R, names, most=14)
    cell = mark(left, INK, lw=3, clip_on=False)
    square = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * max(0.5, len(R) / 60)
    cloud = Cloud(right, Z[:, :2], table.hue, size=28, animated=True)
    legend(right, table.hue, cloud.groups)
    dress(right, title="Both as z-scores")
    parts.window(right, reach, reach)
    trend = mark(right, INK, lw=1.5)

    def update(x: int, y: int) -> Reading:
        r = R[x, y]
        cell.set_data(square[0] + x, square[1] + y)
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
    fit = pca(table.values, min(4, len(table.rows) - 1, len(table.columns)))
    Z, scores, loadings = (
        parts.z_scores(table.values),
        fit.scores.to_numpy(),
        fit.loadings.to_numpy(),
    )
    pairs, labels = list(combinations(range(fit.k), 2)), share_labels(fit, list(fit.scores))
    backdrops = [in_unit_circle(scores[:, pair]) for pair in pairs]
    figure, (left, *sides) = parts.panels(1.9, 1, 1)
    backdrop = Cloud(left, backdrops[0], table.hue, size=18, alpha=0.4, animated=True)
    draw_circle(left)
    dress(left)
    arrows = draw_arrows(left, loadings[:, :2], 0.012, color=INK, alpha=0.55, animated=True)
    arrow = draw_arrows(left, loadings[:1, :2], 0.04, color=RED, animated=True)
    guides = mark(left, RED, ":", lw=1.5)
    clouds = [Cloud(ax, Z[:, :2], table.hue, size=18, animated=True) for ax in sides]
    for ax, label in zip(sides, ["The chosen feature (z-score)", ""], strict=True):
        dress(ax, y=label)
        ax.set(xlim=1.05 * np.abs(scores).max() * np.array([-1, 1]))
        ax.set(ylim=1.05 * np.abs(Z).max() * np.array([-1, 1]))
        ax.xaxis.label.set_animated(True)
    legend(sides[1], table.hue, backdrop.groups)

    def update(feature: int, pair: int) -> Reading:
        a, b = pairs[pair]
        x, y = loadings[feature, [a, b]]
        backdrop.move(backdrops[pair])
        arrows.set_UVC(loadings[:, a], loadings[:, b])
        arrow.set_UVC(x, y)
        guides.set_data([x, x, -1.1], [-1.1, y, y])
        relabel(left, f"r with PC{a + 1}", f"r with PC{b + 1}")
        for ax, cloud, component in zip(sides, clouds, (a, b), strict=True):
            cloud.move(np.column_stack([scores[:, component], Z[:, feature]]))
            ax.xaxis.label.set_text(labels[component])
        held = Share(x**2 + y**2)
        numbers = {f"r with PC{a + 1}": x, f"r with PC{b + 1}": y, "Its variance in view": held}
        verdict = (
            "long, so this plane shows it well" if held > 0.5 else "short: most of it is elsewhere"
        )
        return Reading(numbers, f"The arrow of {table.columns[feature]} is {verdict}.")

    feature = menu("Feature", table.columns, parts.position(table.columns, "Flavanoids", 0))
    pair = menu("Components", [f"PC{a + 1} and PC{b + 1}" for a, b in pairs])
    return Demo(figure, update, feature=feature, pair=pair)
