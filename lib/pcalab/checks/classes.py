"""Whether a plot's markers and legend tell the classes apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pcalab.checks.marks import diagnose
from pcalab.checks.values import Array
from pcalab.checks.wording import named_class

Legend = list[tuple[str, Array]]
Style = tuple[int, ...]
Look = frozenset[Style]

COLOUR, SHAPE, EDGE, SIZE, OPACITY = range(5)  # the columns of a panel's `styles`
_CHANNELS = [[COLOUR], [SHAPE], [EDGE], [SIZE], [OPACITY], [COLOUR, SHAPE, EDGE, OPACITY]]


def told_apart(
    styles: Array, rows: Array, classes: Array, names: Sequence[object], legend: Legend
) -> None:
    """Each class has a look of its own. Marker i, drawn in `styles[i]`, stands for `rows[i]`."""
    showing, mixed = _showing(styles, rows), False
    for channels in _CHANNELS:
        looks = _looks(styles[:, channels], showing, rows, classes)
        pairs = list(combinations((looks or {}).values(), 2))
        if looks and pairs and all(_differ(*pair, channels) for pair in pairs):
            return _legend_agrees(legend, channels, looks, names)
        mixed = mixed or looks is None
    raise diagnose("classes-mixed") if mixed else diagnose("classes-alike")


def split_like(styles: Array, classes: Array) -> None:
    """The markers fall into groups of the classes' sizes: all that wrong points let us see."""
    sizes = np.bincount(classes)
    splits = [sorted(np.unique(channel, return_counts=True)[1]) for channel in styles.T]
    if sorted(sizes) not in splits:
        raise (
            diagnose("classes-mixed")
            if max(map(len, splits)) >= len(sizes)
            else diagnose("classes-alike")
        )


def _showing(styles: Array, rows: Array) -> list[bool]:
    """Whether each marker escapes being covered by a later one for the same row."""
    covers: dict[tuple[int, int], int] = {}
    showing = []
    for row, style in zip(rows[::-1].tolist(), styles[::-1].tolist(), strict=True):
        place = (row, style[SHAPE])
        showing.append(place not in covers or style[SIZE] > covers[place])
        if showing[-1] and style[OPACITY] > 2:
            covers[place] = style[SIZE]
    return showing[::-1]


def _looks(
    styles: Array, showing: list[bool], rows: Array, classes: Array
) -> dict[int, Look] | None:
    """The styles in which each class is drawn; None if its rows do not agree.

    A row may be drawn more than once: with a halo, over a grey copy, or to single it out.
    """
    drawn: dict[int, set[Style]] = defaultdict(set)
    seen: dict[int, set[Style]] = defaultdict(set)
    for row, style, shows in zip(rows.tolist(), map(tuple, styles.tolist()), showing, strict=True):
        drawn[row].add(style)
        if shows:
            seen[row].add(style)
    tallies: dict[int, Counter[Look]] = defaultdict(Counter)
    for row, look in seen.items():
        tallies[int(classes[row])][frozenset(look)] += 1
    looks = {group: tally.most_common(1)[0][0] for group, tally in tallies.items()}
    usual = sum(tallies[group][look] for group, look in looks.items())
    agree = all(looks[int(classes[row])] <= look for row, look in drawn.items())
    return looks if agree and usual >= 0.9 * len(drawn) else None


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


def _legend_agrees(
    legend: Legend, channels: list[int], looks: dict[int, Look], names: Sequence[object]
) -> None:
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
