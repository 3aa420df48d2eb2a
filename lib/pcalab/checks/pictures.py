"""What a matplotlib figure shows, as plain data. Nothing here draws the figure."""

import sys
import zlib
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from pcalab.checks.marks import diagnose
from pcalab.checks.values import Array

Look = tuple[Any, Any, list[int], Any]
"""The face colours, edge colours, shapes and areas of an artist's markers."""


class Picture(NamedTuple):
    """A figure's panels. Each is a dict of

    - `points`: the coordinates of every visible marker, lowest layer first, in 2 or 3 columns;
    - `styles`: for each marker, numbers for its colour, shape, edge colour, size and opacity;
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
    if type(value) is tuple and value:  # `fig, ax`, as `plt.subplots` returns them
        value = value[0]
    if isinstance(value, Picture):
        return value
    figure = _figure(value)
    if figure is None:
        raise diagnose("not-a-figure")
    every = [ax for outer in figure.axes for ax in (outer, *outer.child_axes)]
    return Picture([_panel(ax, figure) for ax in every if ax.get_visible()])


def _figure(value: Any) -> Any:
    for module, names in [
        ("matplotlib.figure", ["FigureBase"]),
        ("matplotlib.axes", ["Axes"]),
        ("seaborn.axisgrid", ["Grid", "JointGrid"]),
    ]:  # a library that was never imported has drawn nothing
        if isinstance(value, tuple(getattr(sys.modules.get(module), name, ()) for name in names)):
            return attrgetter("figure.figure")(value)  # the first may be a subfigure
    return None


def _panel(ax: Any, figure: Any) -> dict[str, Any]:
    names = "xyz" if ax.name == "3d" else "xy"
    points, styles, lines = _drawn(ax, [*ax.collections, *ax.lines], len(names))
    if not len(points):  # beside markers, letters and circles are only annotations
        points, styles, _ = _drawn(ax, [*ax.texts, *ax.patches], len(names))
    shared = {"x": ax.figure.get_supxlabel(), "y": ax.figure.get_supylabel(), "z": ""}
    return {
        "points": points,
        "styles": styles,
        "lines": lines,
        "labels": [_label(ax, name) or shared[name] for name in names],
        "limits": np.array([_limits(ax, name) for name in names]),
        "legend": _legend(ax, figure),
    }


def _drawn(ax: Any, artists: list[Any], dimensions: int) -> tuple[Array, Array, list[Array]]:
    """The points, their styles, and the lines that `artists` show."""
    paper = -1  # the panes of a 3-D panel are shaded, and its layers change with the view
    if dimensions == 2:
        paper = _colours(ax.get_facecolor(), 1)[0][0]
        artists = sorted(artists, key=attrgetter("zorder"))
    points, styles, lines = [np.empty((0, dimensions))], [np.empty((0, 5), int)], []
    for artist in artists:
        columns, look = _read(artist)
        if not artist.get_visible() or not len(columns) or not np.size(columns[0]):
            continue
        filled: list[Any] = [np.ravel(_floats(column)) for column in columns]
        where = np.column_stack(np.broadcast_arrays(*[*filled, 0.0][:dimensions]))
        if look is None:
            lines.append(where)
            continue
        style = _styles(look, len(where))
        inked = ((style[:, [0, 2]] >= 0) & (style[:, [0, 2]] != paper)).any(axis=1)
        shown = np.isfinite(where).all(axis=1) & inked & (style[:, 3] != 0)
        points.append(where[shown])
        styles.append(style[shown])
    return np.concatenate(points), np.concatenate(styles), lines


def _floats(column: Any) -> Any:
    """A masked entry becomes NaN."""
    return np.where(np.ma.getmask(column), np.nan, np.asarray(column, float))


def _label(ax: Any, name: str) -> str:
    label = getattr(ax, f"{name}axis").label
    shown = label.get_visible() and getattr(ax, "_axis3don", ax.axison)
    return str(label.get_text()) if shown else ""


def _limits(ax: Any, name: str) -> list[float]:
    if getattr(ax, f"get_autoscale{name}_on")():
        return [0 if getattr(ax, f"get_{name}scale")() == "log" else -np.inf, np.inf]
    low, high = sorted(getattr(ax, f"get_{name}lim")())
    spill = (high - low) / 2 if ax.name == "3d" else 0  # points are drawn outside the box too
    return [low - spill, high + spill]


def _legend(ax: Any, figure: Any) -> list[tuple[str, Array]]:
    others = [child for child in ax.artists if hasattr(child, "legend_handles")]
    return [
        (text.get_text(), _styles(look, 1)[0])
        for legend in (ax.get_legend(), *others, *figure.legends)
        if legend is not None
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False)
        if (look := _read(handle)[1])
    ]


def _read(artist: Any) -> tuple[Any, Look | None]:
    """An artist's coordinates, axis by axis, and the look of its markers if it has any."""
    from matplotlib import collections, lines, markers, patches, text

    if isinstance(artist, collections.PathCollection):
        artist.update_scalarmappable()
        # The public getters of a 3-D scatter follow the view: they project, shade and sort.
        own, shapes = vars(artist), [_outline(path) for path in artist.get_paths()]
        where = own.get("_offsets3d", np.transpose(artist.get_offsets()))
        sizes = own.get("_sizes3d", artist.get_sizes())
        return where, (own["_facecolors"], own["_edgecolors"], shapes, sizes)
    if isinstance(artist, lines.Line2D):
        where = getattr(artist, "_verts3d", np.transpose(artist.get_xydata()))
        if not (marker := markers.MarkerStyle(artist.get_marker(), artist.get_fillstyle())):
            return where, None
        shape = _outline(marker.get_path().transformed(marker.get_transform()))
        area = 0 if artist.get_alpha() == 0 else artist.get_markersize() ** 2
        return where, (artist.get_markerfacecolor(), artist.get_markeredgecolor(), [shape], area)
    if isinstance(artist, text.Text) and 0 < len(artist.get_text()) <= 3:  # a class's number
        where = getattr(artist, "get_position_3d", artist.get_position)()
        return where, (artist.get_color(), "none", [zlib.crc32(artist.get_text().encode())], 1)
    if isinstance(artist, patches.Patch):
        where = artist.get_center() if isinstance(artist, patches.Ellipse) else ()
        return where, (artist.get_facecolor(), artist.get_edgecolor(), [], 1)
    return (), None


def _styles(look: Look, count: int) -> Array:
    """A row for each marker."""
    face, edge, shapes, sizes = look
    faces, opacity = _colours(face, count)
    edges = faces if isinstance(edge, str) and edge == "face" else _colours(edge, count)[0]
    areas = np.ceil(100 * np.nan_to_num(np.asarray(sizes, float)).clip(-1e9, 1e9))
    channels: list[Any] = [np.where(faces < 0, edges, faces), shapes, edges, areas, opacity]
    return np.column_stack([_repeated(channel, count) for channel in channels]).astype(int)


def _repeated(values: Any, count: int) -> Array:
    """matplotlib repeats a short list over the markers."""
    listed = np.ravel(values if np.size(values) else 0)
    return np.asarray(listed[np.arange(count) % len(listed)])


def _outline(path: Any) -> int:
    return zlib.crc32(np.round(path.vertices * 1000).astype(int).tobytes())


def _colours(colours: Any, count: int) -> tuple[Array, Array]:
    """Each colour as three hexadecimal digits, or -1 for none; and its opacity, from 0 to 4."""
    from matplotlib.colors import to_rgba_array

    rgba = to_rgba_array(colours)
    rgba = rgba if len(rgba) else np.zeros((1, 4))
    codes = np.where(rgba[:, 3] > 0, np.floor(rgba[:, :3] * 15) @ [256, 16, 1], -1)
    return _repeated(codes, count), _repeated(np.ceil(4 * rgba[:, 3]), count)
