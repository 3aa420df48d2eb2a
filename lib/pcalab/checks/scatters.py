"""Checks of a scatter plot of scores, by what it shows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np

from pcalab.checks.classes import SIZE, Legend, split_like, told_apart
from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.pictures import Picture, picture
from pcalab.checks.projecting import are_features
from pcalab.checks.values import TOLERANCE, Array, close, usable
from pcalab.checks.wording import component

Panel = dict[str, Any]


class _Match(NamedTuple):
    """How a panel's markers line up with the rows of the table."""

    panel: Panel
    hits: Array  # markers by rows: whether this marker is at that row's scores
    components: tuple[int, ...]  # which is shown along each axis, for as many axes as match


def panels(figure: object, k: int) -> list[Panel]:
    """The `k`-dimensional panels of `figure` that have points on them. There must be one."""
    every = picture(figure).panels
    fitting = [panel for panel in every if panel["points"].shape[1] == k]
    if drawn := [panel for panel in fitting if len(panel["points"])]:
        return drawn
    if any(len(line) > 10 for panel in fitting for line in panel["lines"]):
        raise diagnose("joined-points")
    if k == 3 and any(_sized(panel) for panel in every):
        raise diagnose("third-as-size")
    raise diagnose("empty-plot" if fitting or not every else "no-panel", k=k)


class Scatter:
    """The parts of a question that asks for the first `k` scores, drawn by class.

    `figure` is given as `lambda: fig`, and `own` lists the student's earlier scores. Signs, the
    order of points and panels, and extras such as centroids and guide lines make no difference.
    """

    def __init__(
        self,
        figure: Callable[[], object],
        k: int,
        given: Given,
        classes: Any,
        own: Sequence[object] = (),
    ) -> None:
        self._figure, self._k, self._given, self._own = figure, k, given, own
        names, self._classes = np.unique(np.asarray(classes), return_inverse=True)
        self._names, self._members = names.tolist(), np.asarray(classes).ravel() == names[:, None]

    def points(self) -> None:
        """Every row is in view at its scores, and little else is drawn."""
        panel, hits, components = self._match
        points, n, drawn = panel["points"], self._given.n, np.asarray(hits.any(axis=0))
        if self._one_class_drawn:
            raise diagnose("one-class-drawn")
        if len(components) < self._k:
            raise diagnose(self._wrong_points(panel), k=self._k)
        extras = points[~hits.any(axis=1)]
        shadows = (extras == points.min(axis=0)) | (extras == points.max(axis=0))
        if 4 * (~shadows.any(axis=1)).sum() > n:
            raise diagnose("wrong-points", k=self._k)
        for name, members in zip(self._names, self._members, strict=True):
            if not drawn[members].any():
                raise diagnose("class-missing", name=str(name).removesuffix(".0"))
        low, high = panel["limits"].T
        in_view = hits[((low <= points) & (points <= high)).all(axis=1)].any(axis=0).sum()
        if not drawn.all() or in_view < 0.9 * n:  # round limits may crop an outlier
            raise diagnose("points-missing", found=in_view, wanted=n)

    def classes(self) -> None:
        """Each class has a look of its own, and the legend, if any, tells the truth."""
        panel, hits, components = self._match
        if self._one_class_drawn:  # `points` has charged for that
            return None
        if not components:  # the points are wrong, and that costs once
            return split_like(panel["styles"], self._classes)
        clear = (hits @ self._members.T).sum(axis=1) == 1  # not on the rows of two classes
        markers, rows = np.nonzero(hits & clear[:, None])
        legends = (other["legend"] for other in (panel, *self._picture.panels))
        legend: Legend = next(filter(None, legends), [])  # one panel's legend is read for all
        return told_apart(panel["styles"][markers], rows, self._classes, self._names, legend)

    def labels(self) -> None:
        """Each axis is labelled with the component along it, counting from 1 or from 0."""
        panel, _, components = self._match
        labels, shown = panel["labels"], components if len(components) == self._k else range(3)
        named, axes = [*map(component, labels)], [f"the {axis} axis" for axis in "xyz"]
        first = 0 if 0 in named else 1
        if missing := [axes[i] for i, label in enumerate(labels) if not label.strip()]:
            raise diagnose("label-missing", axes=" or ".join(missing))
        if wrong := [axes[i] for i, number in enumerate(named) if number != shown[i] + first]:
            raise diagnose("label-wrong", axes=" and on ".join(wrong))

    @cached_property
    def _picture(self) -> Picture:
        return picture(self._figure())

    @cached_property
    def _one_class_drawn(self) -> bool:
        """Whether the panel holds all the rows of one class, and nothing else."""
        points = self._match.panel["points"]
        return len(self._members) > 1 and any(
            close(np.sort(np.abs(points), axis=0), np.sort(np.abs(scores[rows]), axis=0))
            for rows in self._members
            if rows.sum() == len(points)
            for scores in self._expected()
        )

    @cached_property
    def _match(self) -> _Match:
        """The match with the most coordinates right. It needs a quarter of the rows to count."""
        drawn, n = panels(self._picture, self._k), self._given.n
        drawn.sort(key=lambda panel: panel["labels"].count(""))  # the main view before an inset
        best, most = _Match(drawn[0], np.zeros((len(drawn[0]["points"]), n), bool), ()), 0
        for match in self._matches([panel for panel in drawn if len(panel["points"]) <= 10 * n]):
            rows = int(match.hits.any(axis=0).sum())
            if 4 * rows >= n and rows * len(match.components) > most:
                best, most = match, rows * len(match.components)
            if most == self._k * n:
                break
        return best

    def _matches(self, drawn: list[Panel]) -> Iterator[_Match]:
        """Each way to pair a panel's axes with the components, under each choice of signs."""
        orders = dict.fromkeys([*permutations(range(self._k)), (0, 1)])
        for scores, panel, order in product(self._expected(), drawn, orders):
            within = 5 * TOLERANCE * np.abs(scores).max()
            near = [
                [np.abs(plotted[:, None] - sign * scores[:, shown]) <= within for sign in (1, -1)]
                for plotted, shown in zip(panel["points"].T, order, strict=False)
            ]
            yield from (_Match(panel, np.all(each, axis=0), order) for each in product(*near))

    def _expected(self) -> Iterator[Array]:
        given, k = self._given, self._k
        for answer in self._own:
            own = usable(answer, (None, None))
            if own is not None and given.n in own.shape:
                own = (own if len(own) == given.n else own.T)[:, :k]
                if own.shape[1] == k and np.ptp(own, axis=0).all():
                    yield own
        for table in given.tables():
            if len(table) == given.n:
                scores = table @ given.spectrum_of(table).vectors[:, :k]
                yield from (scores * by for by in given.stretches)

    def _wrong_points(self, panel: Panel) -> str:
        points = panel["points"]
        if self._k == 3 and not np.ptp(points[:, 2]):
            return "third-as-size" if _sized(panel) else "third-missing"
        if any(close(a, b) for a, b in permutations(points.T, 2)):
            return "coordinate-repeated"
        return "features-plotted" if are_features(points, self._given) else "wrong-points"


def _sized(panel: Panel) -> bool:
    return len(np.unique(panel["styles"][:, SIZE])) > 10
