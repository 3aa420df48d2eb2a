"""The scatter matrix, its leading eigenpairs and their share."""

import numpy as np

from pcalab.checks import eigenpairs, preparing
from pcalab.checks.functions import Planted, blame_ties, call
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.trials import Cases, multiple, pair, slip, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers
from pcalab.labs.legco.chambers import givens, tables

# scatter_matrix(X)


def _read_scatter(result: object, X: Array) -> tuple[Mistake | None, float]:
    """How the table was wrongly prepared, if it was, and the factor on its sums of products."""
    found, given = nonzero(numbers(result)), Given(X, prepare="centre", average=False)
    ways = {
        None: given.data,
        "not-centred": X,
        "along-rows": X - X.mean(axis=1, keepdims=True),
        "whole-table": X - X.mean(),
        "unasked-scaling": Given(X).data,
    }
    mistake, by = multiple(found, {kind: np.inner(Z.T, Z.T) for kind, Z in ways.items()})
    if not by:
        preparing.matrix(found, given)
    return mistake, by or 1


@tried_on(tables)
def centred_products(result: object, X: Array) -> None:
    """It is the scatter matrix of the centred table, but perhaps for a factor."""
    if mistake := _read_scatter(result, X)[0]:
        raise mistake


@tried_on(tables, may_change=False)
def sums(result: object, X: Array) -> None:
    """The products are summed over the members, and not averaged."""
    by = _read_scatter(result, X)[1]
    if close(1 / by, len(X)) or close(1 / by, len(X) - 1):
        raise diagnose("covariance-for-scatter")
    if not close(by, 1):
        raise diagnose("wrong-divisor", factor=by)


# top_eigenpairs(S, k)


def _matrices(seed: int) -> Cases:
    found = givens(seed)
    return {case: (found[case].spectrum.matrix, k) for case, k in zip(found, (5, 3), strict=True)}


def _read_eigenpairs(result: object, S: Array, k: int) -> tuple[object, object, Given]:
    values, vectors = pair(result, "`values, vectors`", (k,), (len(S), k))
    sizes, directions = np.linalg.eigh(S)
    root = (directions * np.sqrt(sizes.clip(min=0))).T
    return values, vectors, Given(root, prepare="nothing", average=False)


def _leading_values(result: object, S: Array, k: int) -> None:
    values, _, given = _read_eigenpairs(result, S, k)
    found, spectrum = numbers(values, (None,)), given.spectrum.values
    if len(found) != k:
        raise diagnose("k-fixed")
    if found.any() and close(np.sort(found)[::-1], spectrum[-k:], spectrum[0]):
        raise diagnose("wrong-end")
    eigenpairs.eigenvalues(found, given, k)


def _leading_vectors(result: object, S: Array, k: int) -> None:
    values, vectors, given = _read_eigenpairs(result, S, k)
    shape = numbers(vectors, real=False).shape
    if len(shape) == 2 and shape[0] == len(S) and shape[1] != k:
        raise diagnose("k-fixed")
    eigenpairs.eigenvectors(vectors, given, values, k)


leading_values = tried_on(_matrices)(_leading_values)
leading_vectors = tried_on(_matrices)(_leading_vectors)


def survives_ties(function: object, seed: int = 0) -> None:
    """Its eigenvectors are still right, and its argument unchanged, when eigenvalues are equal."""
    # eigsh starts at random, so only among many equal eigenvalues are two sure to tie exactly.
    # Up to 20 columns, it searches the whole space and misses none of them.
    S, k = np.kron(np.eye(10), [[5.0, 3.0], [3.0, 5.0]]) * 2 ** (seed % 5), 18 - seed % 3
    try:
        _leading_vectors(call(function, S, k, may_change=True), S, k)
    except Mistake as mistake:
        blame_ties(mistake, lambda: leading_vectors(function, seed))
    call(function, S, k)
    leading_vectors(function, seed)


# energy_share(S, values)


def _partial_spectra(seed: int) -> Cases:
    cases: Cases = {}
    for case, (S, k) in _matrices(seed).items():
        shares = np.sort(np.random.default_rng([seed, k]).dirichlet(np.ones(len(S))))[::-1]
        values, axes = 37 * k * shares, np.linalg.eigh(S)[1]
        cases[case] = (axes * values @ axes.T, values[:k], Planted(shares=shares[:k]))
    return cases


@tried_on(_partial_spectra, may_change=False)
def share_of_energy(result: object, S: Array, values: Array, planted: Planted) -> None:
    """It is the share that `values` were given when `S` was made."""
    found, shares = numbers(result, ()), planted.shares
    if not close(found, shares.sum(), 1):
        totals = np.array([S.sum(), np.abs(S).sum(), np.linalg.norm(S), (S**2).sum(), len(S), 1])
        slips = {
            "percentages": [100 * shares.sum()],
            "share-of-itself": [1],
            "one-component": list(shares),
            "not-the-trace": list(values.sum() / totals),
        }
        raise slip(found, slips, "wrong-energy-share")
