"""What a principal axis is: the direction, through the mean, that keeps the most variance."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from pcalab.decomposition import pca
from pcalab.demos import parts
from pcalab.demos.parts import aim, between, direction, dots, first_axis, mark, slider
from pcalab.demos.stage import Degrees, Demo, Reading, Share
from pcalab.plots.style import BLUE, GREEN, GREY, INK, RED, TEXT, Cloud, dress, join, legend, plain
from pcalab.tables import Array


def turn_the_line(data: Any = None, *, hue: Any = None) -> Demo:
    """Turn a line through two standardised features: what it keeps and loses has a fixed sum.

    It uses a table's first two features; by default, Wine's Alcohol and Proline.
    """
    table = parts.own_table(data, hue)
    pair = [0, -1 if data is None else 1]
    Z = parts.z_scores(table.values[:, pair])
    R = Z.T @ Z / len(Z)
    best, fitted = first_axis(R), np.degrees(np.arctan(R[0, 1]))
    figure, (left, right) = parts.panels(1, 1.15)
    Cloud(left, Z, color=GREY)
    dress(left, *(f"{plain(name, 24)} (z-score)" for name in table.columns[pair]))
    parts.window(left, *[1.08 * np.abs(Z).max()] * 2)
    _draw_budget(right, R)
    some = Z[:: 1 + len(Z) // 250]  # more residuals than this would be a smear
    drops, line = mark(left, RED, lw=0.7, alpha=0.7), mark(left, BLUE, label="your line")
    feet = dots(left, BLUE, 20)
    rival = mark(left, GREEN, "--", label="regression")
    parts.key(left)
    kept_bar, lost_bar = (mark(right, c, lw=9) for c in (BLUE, RED))

    def update(angle: float, regression: bool) -> Reading:
        w, across = direction([angle, angle + 90])
        kept, lost, shadows = w @ R @ w, across @ R @ across, np.outer(some @ w, w)
        aim(line, angle)
        aim(rival, fitted if regression else [])
        join(drops, some, shadows)
        feet.set_offsets(shadows)
        join(kept_bar, (angle, 0), (angle, kept))
        join(lost_bar, (angle, kept), (angle, kept + lost))
        note = "Turn the line until it keeps as much variance as it can."
        if between(angle, best) <= 0.5:
            note = "This is PC1: no line keeps more variance, so none leaves less."
        if regression:
            note += f" Regression, at {fitted % 180:.0f}°, shortens the vertical gaps instead."
        return Reading({"Variance kept": kept, "Residual": lost, "Their sum": kept + lost}, note)

    angle = slider("Angle (°)", 110, 0, 180)
    return Demo(figure, update, angle=angle, regression=parts.switch("Show the regression line"))


def _draw_budget(ax: Axes, R: Array) -> None:
    angles = np.arange(181)
    kept = np.einsum("ai,ij,aj->a", direction(angles), R, direction(angles))
    ax.fill_between(angles, 0, kept, color=BLUE, alpha=0.3, lw=0, label="kept")
    ax.fill_between(angles, kept, 2, color=RED, alpha=0.3, lw=0, label="residual")
    dress(ax, "Angle of the line (°)", "Variance")
    ax.set(xlim=(-3, 183), ylim=(0, 2), xticks=range(0, 181, 45))
    parts.key(ax)


def turn_the_cloud(data: Any = None, *, hue: Any = None) -> Demo:
    """Walk round the first three scores. No view is wider than the one down PC3."""
    table = parts.own_table(data, hue, features=3)
    fit = pca(table.values, 3)
    scores, shares = fit.scores.to_numpy(), fit.ratios.to_numpy()
    reach = np.linalg.norm(scores, axis=1).max()
    figure, (left, right) = parts.panels(1.25, 1)
    cloud = Cloud(left, scores[:, :2], table.hue, animated=True)
    legend(left, table.hue, cloud.groups)
    parts.window(left, *[1.04 * reach] * 2)
    left.set(xticks=[], yticks=[], frame_on=False)
    tripod = mark(left, INK, lw=1.5)
    look: dict[str, Any] = {"size": TEXT, "ha": "center", "va": "center", "animated": True}
    names = [left.text(0, 0, name, **look) for name in fit.scores]
    _draw_views(right, shares)
    here = dots(right, RED, 170, clip_on=False)

    def update(elevation: float, azimuth: float) -> Reading:
        view = _view(np.array(elevation), np.array(azimuth))
        cloud.move(scores @ view)
        join(tripod, (0, 0), 0.8 * reach * view)
        for name, tip in zip(names, 0.93 * reach * view, strict=True):
            name.set_position(tip)
            name.set_visible(bool(np.hypot(*tip) > 0.1 * reach))
        here.set_offsets((azimuth, elevation))
        seen = {"Variance in this view": shares @ (view**2).sum(axis=1)}
        seen |= {"Widest view": shares[:2].sum(), "Narrowest view": shares[1:].sum()}
        note = "A view loses the variance along your line of sight. Which can you best spare?"
        if abs(elevation) == 90:
            note = "You are looking along PC3, the least of the three: this is the PC1–PC2 plane."
        return Reading({name: Share(share) for name, share in seen.items()}, note)

    elevation, azimuth = (
        slider("Elevation (°)", 10, -90, 90, 2),
        slider("Azimuth (°)", 66, -180, 180, 3),
    )
    return Demo(figure, update, elevation=elevation, azimuth=azimuth)


def _view(elevation: Array, azimuth: Array) -> Array:
    """The screen's rightward and upward directions, as the columns of 3 × 2 matrices."""
    e, a = np.radians(elevation), np.radians(azimuth)
    right = [np.cos(a), np.sin(a), np.zeros_like(a)]
    up = [-np.sin(a) * np.sin(e), np.cos(a) * np.sin(e), np.cos(e)]
    return np.stack([np.stack(right, axis=-1), np.stack(up, axis=-1)], axis=-1)


def _draw_views(ax: Axes, shares: Array) -> None:
    azimuths, elevations = np.meshgrid(np.linspace(-180, 180, 91), np.linspace(-90, 90, 46))
    seen = (_view(elevations, azimuths) ** 2).sum(axis=-1) @ shares
    bands = ax.contourf(azimuths, elevations, seen.round(6), levels=8, cmap="Blues")
    ax.figure.colorbar(bands, cax=ax.inset_axes((1.05, 0, 0.04, 1)), format=PercentFormatter(1, 0))
    dress(ax, "Azimuth (°)", "Elevation (°)", "Variance in each view")
    ax.set(xticks=range(-180, 181, 90), yticks=range(-90, 91, 45))


def forget_to_centre(n: int = 150) -> Demo:
    """Slide a cloud of `n` points from the origin: uncentred, its first axis chases the mean."""
    tilt, heading, offsets = -20, 55, np.linspace(0, 8, 81)
    points = parts.round_cloud(n) * [1.6, 0.5] @ direction([tilt, tilt + 90])
    C, away = points.T @ points / n, direction(heading)
    figure, (left, right) = parts.panels(1.2, 1)
    cloud = Cloud(left, points, color=GREY, animated=True)
    left.plot(0, 0, "+", color=INK, markersize=22, markeredgewidth=2)
    dress(left, "Feature 1", "Feature 2")
    parts.window(left, 7.7, 6.2, centre=(2.3, 3.4))
    true, naive = mark(left, BLUE, "--", label="PC1"), mark(left, RED, label="uncentred axis")
    mean = dots(left, INK, 80, label="mean")
    parts.key(left)
    swings = first_axis(C + offsets[:, None, None] ** 2 * np.outer(away, away))
    _draw_swings(right, offsets, between(swings, tilt), between(swings, heading))
    here = dots(right, RED)

    def update(offset: float) -> Reading:
        moments = C + offset**2 * np.outer(away, away)
        angle, energies = first_axis(moments), np.linalg.eigvalsh(moments)
        w = direction(angle)
        cloud.move(points + offset * away)
        aim(true, tilt, through=offset * away)
        aim(naive, angle)
        mean.set_offsets(offset * away)
        here.set_offsets(np.column_stack([[offset] * 2, between(angle, [tilt, heading])]))
        numbers = {
            "Angle from PC1": Degrees(between(angle, tilt)),
            "Share it seems to explain": Share(energies[1] / energies.sum()),
            "Share of variance it keeps": Share(w @ C @ w / C.trace()),
        }
        note = "The cloud's shape never changes. Uncentred, the axis must pass through the origin."
        return Reading(numbers, note if offset else "With the mean at the origin, the two agree.")

    return Demo(figure, update, offset=slider("Offset", 0, 0, 8, 0.1))


def _draw_swings(ax: Axes, offsets: Array, from_pc1: Array, from_mean: Array) -> None:
    ax.plot(offsets, from_pc1, color=BLUE, lw=2.5, label="from PC1")
    ax.plot(offsets, from_mean, ":", color=INK, lw=2.5, label="from the mean")
    dress(ax, "Offset of the mean from the origin", "Angle of the uncentred axis (°)")
    parts.key(ax)
