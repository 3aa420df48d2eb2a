"""What a matplotlib figure shows, as plain data. Nothing here draws the figure."""

import sys
import zlib
from typing import Any, NamedTuple

import numpy as np

from pcalab.checks.marks import diagnosis
from pcalab.checks.values import Array

NOT_A_FIGURE = diagnosis(
    "not-a-figure", "Not a figure", "This should be a matplotlib figure, and is something else."
)


class Picture(NamedTuple):
    """A figure's panels. Each is a dict of

    - `points`: the coordinates of every visible marker, in 2 or 3 columns;
    - `styles`: for each marker, numbers that stand for its colour, shape, edge colour and size;
    - `lines`: the coordinates of each line that has no markers;
    - `labels`: the text on each axis;
    - `limits`: the range in view along each axis, which is endless unless it was set;
    - `legend`: the text and the style of each entry.
    """

    panels: list[dict[str, Any]]


def is_drawing(value: object) -> bool:
    """Whether `picture` can read `value`."""
    return isinstance(value, Picture) or _figure(value) is not None


def picture(value: object) -> Picture:
    """Read a Figure, or the figure that holds an Axes or a seaborn grid."""
    if isinstance(value, Picture):
        return value
    figure = _figure(value)
    if figure is None:
        raise NOT_A_FIGURE()
    return Picture([_panel(ax, figure) for ax in figure.axes if ax.get_visible()])


def _figure(value: Any) -> Any:
    for module, names in [
        ("matplotlib.figure", ["FigureBase"]),
        ("matplotlib.axes", ["Axes"]),
        ("seaborn.axisgrid", ["Grid", "JointGrid"]),
    ]:  # a library that was never imported has drawn nothing
        if isinstance(value, tuple(getattr(sys.modules.get(module), name, ()) for name in names)):
            return value.figure.figure
    return None


def _panel(ax: Any, figure: Any) -> dict[str, Any]:
    names = "xyz" if ax.name == "3d" else "xy"
    artists = [artist for artist in (*ax.collections, *ax.lines) if artist.get_visible()]
    points, styles, lines = [np.empty((0, len(names)))], [np.empty((0, 4), int)], []
    for artist in artists:
        where = _coordinates(artist, len(names))
        if where is None or not len(where):
            continue
        if (style := _styles(artist, len(where))) is None:
            lines.append(where)
        else:
            shown = np.isfinite(where).all(axis=1) & (style[:, 0] >= 0) & (style[:, 3] != 0)
            points.append(where[shown])
            styles.append(style[shown])
    shared = {"x": figure.get_supxlabel(), "y": figure.get_supylabel(), "z": ""}
    return {
        "points": np.concatenate(points),
        "styles": np.concatenate(styles),
        "lines": lines,
        "labels": [_label(ax, name) or shared[name] for name in names],
        "limits": np.array([_limits(ax, name) for name in names]),
        "legend": _legend(ax, figure),
    }


def _label(ax: Any, name: str) -> str:
    label = getattr(ax, f"{name}axis").label
    shown = label.get_visible() and getattr(ax, "_axis3don", ax.axison)
    return str(label.get_text()) if shown else ""


def _limits(ax: Any, name: str) -> list[float]:
    if ax.name == "3d" or getattr(ax, f"get_autoscale{name}_on")():  # 3-D axes do not clip
        return [-np.inf, np.inf]
    return sorted(getattr(ax, f"get_{name}lim")())


def _legend(ax: Any, figure: Any) -> list[tuple[str, Array]]:
    others = [child for child in ax.artists if hasattr(child, "legend_handles")]
    return [
        (text.get_text(), style[0])
        for legend in (ax.get_legend(), *others, *figure.legends)
        if legend is not None
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False)
        if (style := _styles(handle, 1)) is not None
    ]


def _coordinates(artist: Any, dimensions: int) -> Array | None:
    from matplotlib.collections import PathCollection
    from matplotlib.lines import Line2D

    if isinstance(artist, PathCollection):
        # After a draw, the public offsets of a 3-D scatter are positions on the screen.
        columns = getattr(artist, "_offsets3d", np.transpose(artist.get_offsets()))
    elif isinstance(artist, Line2D):
        columns = getattr(artist, "_verts3d", np.transpose(artist.get_xydata()))
    else:
        return None
    filled = [np.ma.filled(np.ma.asarray(column, float), np.nan).ravel() for column in columns]
    padded = [*filled, np.zeros(1)][:dimensions]
    return np.column_stack(np.broadcast_arrays(*padded)) if len(filled[0]) else None


def _styles(artist: Any, count: int) -> Array | None:
    """A row for each marker, in the order of the data; None for an artist without markers."""
    from matplotlib.collections import PathCollection
    from matplotlib.lines import Line2D
    from matplotlib.markers import MarkerStyle
    from matplotlib.patches import Patch

    face: Any
    edge: Any
    if isinstance(artist, PathCollection):
        artist.update_scalarmappable()
        # The public getters of a 3-D scatter shade by depth and sort by it.
        face, edge = vars(artist)["_facecolors"], vars(artist)["_edgecolors"]
        paths, sizes = artist.get_paths(), getattr(artist, "_sizes3d", artist.get_sizes())
    elif isinstance(artist, Line2D) and (marker := MarkerStyle(artist.get_marker())):
        face, edge = artist.get_markerfacecolor(), artist.get_markeredgecolor()
        paths = [marker.get_path().transformed(marker.get_transform())]
        sizes = 0 if artist.get_alpha() == 0 else artist.get_markersize() ** 2
    elif isinstance(artist, Patch):
        face, edge, paths, sizes = artist.get_facecolor(), "none", [], 1
    else:
        return None
    faces = _colours(face, count)
    edges = faces if isinstance(edge, str) and edge == "face" else _colours(edge, count)
    shapes = [zlib.crc32(np.round(path.vertices * 1000).astype(int).tobytes()) for path in paths]
    areas = np.ceil(100 * np.nan_to_num(np.asarray(sizes, float)).clip(-1e9, 1e9)).astype(int)
    channels = [np.where(faces < 0, edges, faces), shapes or [0], edges, areas]
    return np.column_stack([np.resize(channel, count) for channel in channels])


def _colours(colours: Any, count: int) -> Array:
    """One number for each colour that an eye can tell from the next, and -1 for none."""
    from matplotlib.colors import to_rgba_array

    rgba = to_rgba_array(colours)
    codes = np.where(rgba[:, 3] > 0, np.round(rgba[:, :3] * 15) @ [256, 16, 1], -1)
    return np.resize(codes.astype(int) if len(codes) else -1, count)
