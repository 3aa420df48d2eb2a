"""Principal component analysis, with labels on everything it returns."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from pcalab.tables import Array, as_table, constant_columns


@dataclass(frozen=True, eq=False, repr=False)
class PCA:
    """The result of `pca`. Components are named PC1, PC2, ... in order of variance."""

    hue: pd.Series | None
    """Each row's class, if `pca` was given one."""
    standardised: bool
    _rows: pd.Index
    _columns: pd.Index
    _mean: Array
    _scale: Array
    _variances: Array  # of each feature, after scaling
    _eigenvalues: Array
    _axes: Array
    _scores: Array
    _squared_lengths: Array | None  # of each prepared row; None when the scores hold it all

    def __repr__(self) -> str:
        shares = ", ".join(f"{name} {share:.1%}" for name, share in self.ratios.head(3).items())
        size = f"{len(self._rows)} rows by {len(self._columns)} features"
        return f"<PCA of {size}, k={self.k}: {shares}{', ...' if self.k > 3 else ''}>"

    @property
    def k(self) -> int:
        """The number of components kept."""
        return len(self._eigenvalues)

    @cached_property
    def _names(self) -> pd.Index:
        return _names(self.k).view()

    def _frame(self, values: Array, index: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(values, index=index, columns=self._names, copy=False)

    @cached_property
    def axes(self) -> pd.DataFrame:
        """W: a unit direction in each column, its largest entry positive."""
        return self._frame(self._axes, self._columns)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Each row's coordinates along the axes."""
        return self._frame(self._scores, self._rows)

    @cached_property
    def eigenvalues(self) -> pd.Series:
        """The variance of the scores along each axis, dividing by N."""
        return pd.Series(self._eigenvalues, self._names, name="eigenvalue")

    @cached_property
    def ratios(self) -> pd.Series:
        """Each component's share of the whole table's variance."""
        return pd.Series(self._eigenvalues / self._variances.sum(), self._names, name="ratio")

    @cached_property
    def mean(self) -> pd.Series:
        """What was subtracted from each feature."""
        return pd.Series(self._mean, self._columns, name="mean")

    @cached_property
    def scale(self) -> pd.Series:
        """What each feature was then divided by: its standard deviation, or 1."""
        return pd.Series(self._scale, self._columns, name="scale")

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """The correlation of each feature with each score; 0 for a constant feature."""
        stretched = self._axes * np.sqrt(self._eigenvalues)
        return self._frame(_share(stretched, np.sqrt(self._variances)[:, None]), self._columns)

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """Each feature's share of each axis. Columns sum to 1."""
        return self._frame(self._axes**2, self._columns)

    @cached_property
    def row_contributions(self) -> pd.DataFrame:
        """Each row's share of each component's variance. Columns sum to 1."""
        squares = self._scores**2
        return self._frame(_share(squares, squares.sum(axis=0)), self._rows)

    @cached_property
    def cos2(self) -> pd.DataFrame:
        """Squared cosines: the share of a row's squared distance from the mean along each axis."""
        squares = self._scores**2
        lengths = squares.sum(axis=1) if self._squared_lengths is None else self._squared_lengths
        return self._frame(_share(squares, lengths[:, None]), self._rows)

    def transform(self, rows: Any) -> pd.DataFrame:
        """Scores of new rows, under the fitted mean, scale and axes.

        A frame's features are picked by name, an array's by position.
        """
        if isinstance(rows, pd.Series):
            rows = rows.to_frame().T
        if isinstance(rows, pd.DataFrame) and not rows.columns.equals(self._columns):
            absent = self._columns.difference(rows.columns)
            if absent.empty:
                rows = rows[self._columns]
            elif not isinstance(self._columns, pd.RangeIndex):
                raise ValueError(f"The new rows lack the column {absent[0]!r}.")
        table = as_table(rows, min_rows=1)
        if len(table.columns) != len(self._columns):
            raise ValueError(
                f"The new rows have {len(table.columns)} columns; "
                f"the fit has {len(self._columns)} features."
            )
        weights = self._axes / self._scale[:, None]
        return self._frame((table.values - self._mean) @ weights, table.rows)

    def reconstruct(self, rows: Any = None, k: int | None = None) -> pd.DataFrame:
        """The fitted rows, or new ones, rebuilt from `k` components in their original units."""
        k = _checked(k, self.k, f"the fit kept {self.k} components", least=0)
        scores = self.scores if rows is None else self.transform(rows)
        rebuilt = scores.to_numpy()[:, :k] @ (self._axes[:, :k].T * self._scale)
        rebuilt += self._mean
        return pd.DataFrame(rebuilt, index=scores.index, columns=self._columns, copy=False)


def pca(data: Any, k: int | None = None, *, standardise: bool = True, hue: Any = None) -> PCA:
    """Find the first `k` principal components of a frame or array; by default all of them.

    Features are centred and, with `standardise`, divided by their standard deviations. `hue`
    names a label column, or gives the labels: they take no part, and colour the plots.
    """
    table = as_table(data, hue, varying=standardise)
    n, d = table.values.shape
    most = min(n - 1, d)
    k = _checked(k, most, f"{n} rows of {d} features have {most} components")
    X, mean, offset, covariances = _centre(table.values)
    variances = np.einsum("ij,ij->j", X, X) / n if covariances is None else covariances.diagonal()
    if (variances <= (1e-9 * mean) ** 2).all() and constant_columns(table.values).all():
        raise ValueError("Every column is constant, so there is no variance to explain.")
    scale = np.sqrt(variances) if standardise else np.ones(d)
    eigenvalues, axes = _eigenpairs(X, covariances, scale, k)
    sizes = np.abs(axes)
    leading = (sizes >= sizes.max(axis=0) * (1 - 1e-9)).argmax(axis=0)  # the first, among ties
    axes = axes * np.sign(axes[leading, np.arange(k)])

    weights = axes / scale[:, None]
    scores = X @ weights
    if X is table.values:
        scores -= offset @ weights
    lengths = None if k == most else _squared_lengths(X, offset, scale)
    return PCA(
        table.hue,
        standardise,
        table.rows,
        table.columns,
        mean,
        scale,
        variances / scale**2,
        eigenvalues,
        axes,
        scores,
        lengths,
    )


def noise_band(
    data: Any, *, standardise: bool = True, hue: Any = None, shuffles: int = 50, seed: int = 0
) -> pd.DataFrame:
    """Eigenvalues that chance alone gives: `low`, `median` and `high` for each component.

    Shuffling each column on its own keeps its spread and destroys every correlation. The band
    holds the middle 90% of the shuffles.
    """
    if shuffles < 1:
        raise ValueError(f"shuffles must be at least 1, not {shuffles}.")
    X = as_table(data, hue, varying=standardise).values
    features = np.ascontiguousarray(
        ((X - X.mean(axis=0)) / (X.std(axis=0) if standardise else 1)).T
    )
    d, n = features.shape
    random = np.random.default_rng(seed)
    spectra = []
    for done in range(shuffles):
        if done and n > 2_000:  # once shuffled, long columns need only slide past one another
            for feature in features:
                feature[:] = np.roll(feature, random.integers(n))
        else:
            random.permuted(features, axis=1, out=features)
        products = features @ features.T if d <= n else features.T @ features
        spectra.append(np.linalg.eigvalsh(products / n)[::-1][: min(n - 1, d)])
    band = np.quantile(spectra, [0.05, 0.5, 0.95], axis=0).T.clip(min=0)
    return pd.DataFrame(band, index=_names(len(band)).view(), columns=["low", "median", "high"])


def _checked(k: int | None, most: int, reason: str, least: int = 1) -> int:
    if k is None:
        return most
    if isinstance(k, bool) or not isinstance(k, Integral) or not least <= k <= most:
        raise ValueError(f"k must be a whole number from {least} to {most} ({reason}), not {k!r}.")
    return int(k)


def _share(part: Array, whole: Array) -> Array:
    return np.asarray(np.divide(part, whole, out=np.zeros_like(part), where=whole > 0))


@lru_cache
def _names(k: int) -> pd.Index:
    return pd.Index([f"PC{number}" for number in range(1, k + 1)])


def _centre(X: Array) -> tuple[Array, Array, Array, Array | None]:
    """Return X, the mean, the part of the mean still in X, and a tall table's covariances.

    A long table near the origin is not copied: its mean is taken out of the products afterwards.
    That loses digits when a mean dwarfs its spread, so such a table is centred first.
    """
    n, d = X.shape
    mean = np.ones(n) @ X / n
    if n >= 10 * d and X.size > 50_000:
        covariances = X.T @ X / n - mean[:, None] * mean
        if (mean**2 < 1e3 * covariances.diagonal()).all():
            return X, mean, mean, covariances
    X = X - mean
    return X, mean, np.zeros(d), X.T @ X / n if d < n else None


def _eigenpairs(X: Array, covariances: Array | None, scale: Array, k: int) -> tuple[Array, Array]:
    """Decompose the smaller of ZᵀZ and ZZᵀ, where Z is X centred and divided by `scale`."""
    n, d = X.shape
    if covariances is None:
        Z = X / scale
        products = Z @ Z.T / n
    else:
        products = covariances / (scale[:, None] * scale)
    values, vectors = np.linalg.eigh(products)
    values, vectors = np.maximum(values[::-1][:k], 0), vectors[:, ::-1][:, :k]
    if n < 10 * d and values[-1] < 1e-7 * values[0]:  # squaring has drowned the small ones
        _, singular, rows = np.linalg.svd(X / scale, full_matrices=False)
        return singular[:k] ** 2 / n, rows[:k].T
    return values, vectors if d < n else Z.T @ (vectors / np.sqrt(n * values))


def _squared_lengths(X: Array, offset: Array, scale: Array) -> Array:
    weights = scale**-2.0
    squares = np.einsum("ij,ij,j->i", X, X, weights)
    return np.asarray(squares - 2 * (X @ (offset * weights)) + offset**2 @ weights)
