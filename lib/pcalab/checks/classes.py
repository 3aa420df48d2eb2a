"""Whether a plot's markers and legend tell the classes apart."""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np

from pcalab.checks.marks import diagnose
from pcalab.checks.values import Array
from pcalab.checks.wording import named_class

Legend = list[tuple[str, Array]]
Style = tuple[int, ...]
Look = frozenset[Style]
Looks = dict[int, Look]  # by class
Layers = tuple[Style, ...]  # of one row, which may have a halo, a grey copy or a ring as well

COLOUR, SHAPE, EDGE, SIZE, OPACITY = range(5)  # the columns of a panel's `styles`
_CHANNELS = [[COLOUR], [SHAPE], [EDGE], [SIZE], [OPACITY], [COLOUR, SHAPE, EDGE, OPACITY]]


def told_apart(
    styles: Array, rows: Array, classes: Array, names: list[object], legend: Legend
) -> None:
    """Each class has a look of its own. Marker i, drawn in `styles[i]`, stands for `rows[i]`."""
    by_row: dict[int, Layers] = defaultdict(tuple)
    for row, style in zip(rows.tolist(), styles.tolist(), strict=True):
        by_row[row] += (tuple(style),)
    drawn = Counter(zip(classes[list(by_row)].tolist(), by_row.values(), strict=True))
    code = "classes-alike"
    for channels in _CHANNELS:
        if (looks := _looks(drawn, channels)) is None:
            code = "classes-mixed"
        elif len(looks) > 1 and all(
            _differ(*two, channels) for two in combinations(looks.values(), 2)
        ):
            return _legend_agrees(legend, channels, looks, names)
    raise diagnose(code)


def split_like(styles: Array, classes: Array) -> None:
    """The markers fall into groups of the classes' sizes: all that wrong points let us see."""
    sizes = np.bincount(classes)
    splits = [sorted(np.unique(channel, return_counts=True)[1]) for channel in styles.T]
    if sorted(sizes) not in splits:
        raise diagnose("classes-mixed" if max(map(len, splits)) >= len(sizes) else "classes-alike")


def _covers(top: Style, under: Style) -> bool:
    return top[OPACITY] > 2 and top[SHAPE] == under[SHAPE] and top[SIZE] >= under[SIZE]


def _uncovered(layers: Layers) -> Layers:
    seen: Layers = ()
    for style in layers:
        seen = (*(under for under in seen if not _covers(style, under)), style)
    return seen


def _looks(drawn: Counter[tuple[int, Layers]], channels: list[int]) -> Looks | None:
    """The styles in which each class is seen, or None if its rows do not agree.

    `drawn` counts the rows of each class that are drawn alike.
    """

    def look(styles: Layers) -> Look:
        return frozenset(tuple(style[channel] for channel in channels) for style in styles)

    tally = Counter[tuple[int, Look]]()
    for (group, layers), count in drawn.items():
        tally[group, look(_uncovered(layers))] += count
    looks = dict(pair for pair, _ in reversed(tally.most_common()))  # the commonest comes last
    agree = all(looks[group] <= look(layers) for group, layers in drawn)
    usual = sum(tally[pair] for pair in looks.items())
    return looks if agree and usual >= 0.9 * drawn.total() else None


def _differ(first: Look, second: Look, channels: list[int]) -> bool:
    """Whether one look has a style that an eye could tell from every style of the other."""
    return any(
        all(any(map(_unlike, channels, style, other)) for other in others)
        for styles, others in [(first, second), (second, first)]
        for style in styles
    )


def _unlike(channel: int, a: int, b: int) -> bool:
    if channel in (COLOUR, EDGE) and min(a, b) >= 0:
        return max(abs((a >> bits & 15) - (b >> bits & 15)) for bits in (0, 4, 8)) > 1
    return max(a, b) > 1.5 * min(a, b) if channel == SIZE else a != b


def _legend_agrees(legend: Legend, channels: list[int], looks: Looks, names: list[object]) -> None:
    """Classes may be renamed, or numbered from 1 in place of 0, but not exchanged."""
    claims = {
        (group, text)
        for text, style in legend
        for group, look in looks.items()
        if tuple(style[channels].tolist()) in look
    }
    if not len(claims) == len({group for group, _ in claims}) == len(looks):
        return
    if len({text for _, text in claims}) < len(looks):
        raise diagnose("legend-mixed")
    for shift in (0, 1, -1):
        named = {group: named_class(text, names, shift) for group, text in claims}
        if set(named.values()) == set(looks) and any(named[group] != group for group in looks):
            raise diagnose("legend-mixed")
