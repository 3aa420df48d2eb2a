"""What a step may start from: the table, or the student's own earlier results."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from pcalab.checks.values import TOLERANCE, Array, close, usable

ROUND_OFF = 2e-6
"""An eigenvalue, or a gap between two, this small beside the largest is nothing in float32."""


@dataclass(frozen=True)
class Spectrum:
    """A symmetric matrix's eigenpairs, largest first. Any that are left out have eigenvalue 0."""

    values: Array
    vectors: Array

    @cached_property
    def padded(self) -> Array:
        """All the eigenvalues."""
        return np.concatenate([self.values, np.zeros(len(self.vectors) - len(self.values))])

    @property
    def matrix(self) -> Array:
        """The matrix that has this spectrum."""
        root = self.vectors * np.sqrt(self.values)
        return np.asarray(root @ root.T)

    def belong(self, directions: Array, eigenvalues: Array, slack: float = 0) -> bool:
        """Whether each unit column is an eigenvector with the eigenvalue listed for it.

        A column may lean towards another eigenvector only so far as their eigenvalues tie,
        or by the `slack` that rounding leaves.
        """
        along = self.vectors.T @ directions
        elsewhere = np.linalg.norm(directions - self.vectors @ along, axis=0)
        others = np.append(self.values, 0)[:, None]
        leaning = (np.vstack([np.abs(along), elsewhere]) - slack) * np.abs(others - eigenvalues)
        allowed = TOLERANCE * np.maximum(np.abs(others), np.abs(eigenvalues))
        return bool((leaning <= allowed + ROUND_OFF * np.abs(self.values).max()).all())


class Given:
    """The raw table `X` of an exercise, with the student's own `Z` and `R` if there are any.

    `prepare` says what should be done to `X` before it is decomposed. `average=False` asks for
    the scatter matrix, which is not divided by the number of rows.
    """

    def __init__(
        self,
        X: Any,
        *,
        Z: object = None,
        R: object = None,
        prepare: Literal["standardise", "centre", "nothing"] = "standardise",
        average: bool = True,
    ) -> None:
        self.X: Array = np.asarray(X, dtype=float)
        self.n, self.d = self.X.shape
        self.prepare, self.average = prepare, average
        self._Z, self._R = Z, R

    @cached_property
    def data(self) -> Array:
        """The table, rightly prepared."""
        origin = 0 if self.prepare == "nothing" else np.average(self.X, axis=0)
        unit = np.sqrt(np.var(self.X, axis=0)) if self.prepare == "standardise" else 1
        return np.asarray((self.X - origin) / unit)

    @property
    def conventions(self) -> tuple[float, ...]:
        """What a variance may be multiplied by when N and N − 1 are mixed between steps."""
        if self.prepare != "standardise" and not self.average:
            return (1,)
        return (1, self.n / (self.n - 1), (self.n - 1) / self.n)

    @property
    def stretches(self) -> Array:
        """The same for prepared values and scores."""
        return np.sqrt(self.conventions if self.prepare == "standardise" else (1,))

    @property
    def raw_tables(self) -> list[Array]:
        """The table as it is when some of its preparation is skipped."""
        return [self.X, self.X - self.X.mean(axis=0)]

    def products(self, table: Array) -> Array:
        """The matrix of the products of a table's columns."""
        return np.asarray(np.inner(table.T, table.T) / (len(table) if self.average else 1))

    def tables(self) -> Iterator[Array]:
        """The right prepared table; then the student's, and theirs as scikit-learn centres it."""
        yield self.data
        if self.own_table is not None:
            yield self.own_table
            yield self.own_table - self.own_table.mean(axis=0)

    def spectra(self) -> Iterator[Spectrum]:
        """The right spectrum, then those that follow from the student's `Z` and `R`."""
        yield self.spectrum
        yield from self._own_spectra

    @cached_property
    def spectrum(self) -> Spectrum:
        """The right spectrum."""
        return self.spectrum_of(self.data)

    def spectrum_of(self, table: Array) -> Spectrum:
        """The spectrum of a table's products of columns."""
        _, singular, rows = np.linalg.svd(table, full_matrices=False)
        return Spectrum(singular**2 / (len(table) if self.average else 1), rows.T)

    @cached_property
    def own_table(self) -> Array | None:
        """The student's `Z`, if it differs and yet leaves real work for the later steps."""
        table = usable(self._Z, (None, None))
        if table is None:
            return None
        if table.shape == self.X.shape:
            gap = min(np.abs(table - self.data * by).max() for by in self.stretches)
            if gap <= ROUND_OFF * np.abs(self.data).max():
                return None
        return None if _trivial(self.spectrum_of(table - table.mean(axis=0))) else table

    @cached_property
    def _own_spectra(self) -> list[Spectrum]:
        spectra = [self.spectrum_of(table) for table in list(self.tables())[1:]]
        matrix = usable(self._R, (None, None))
        if matrix is not None and close(matrix, matrix.T):
            values, vectors = np.linalg.eigh(matrix)
            by_size = np.argsort(-np.abs(values))  # as an SVD finds them, if any are negative
            spectra.insert(0, Spectrum(np.abs(values)[by_size], vectors[:, by_size]))
            spectra.insert(0, Spectrum(values[::-1], vectors[:, ::-1]))
        return [spectrum for spectrum in spectra if not _trivial(spectrum)]


def _trivial(spectrum: Spectrum) -> bool:
    """Whether eigenpairs could be read off: the matrix has rank 1, or is diagonal or nearly so."""
    sizes = np.sort(np.abs(spectrum.values))[::-1]
    if len(sizes) < 2 or sizes[1] <= 1e-12 * sizes[0] or close(sizes[1:], sizes[:-1]):
        return True
    leading = spectrum.vectors[:, np.abs(spectrum.values) > 1e-12 * sizes[0]]
    return bool((np.abs(leading).max(axis=0) > 1 - 1e-9).all())
