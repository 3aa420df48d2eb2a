"""How far an axis moves."""

from typing import Any

import numpy as np

from pcalab.checks import eigenpairs
from pcalab.checks.functions import Planted, call, fresh_tables, trial
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.trials import Cases, slip, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers
from pcalab.labs.pitfalls.tables import centred, first_column_apart, plain_tables

# first_axis_without(X, i)


def _with_an_outlier(seed: int) -> Cases:
    cases: Cases = {}
    for (case, (X,)), i in zip(plain_tables(seed).items(), (3 + seed % 20, 0), strict=True):
        spectrum = centred(X).spectrum
        X[i] += 9 * np.sqrt(spectrum.values[0]) * spectrum.vectors[:, :3].sum(axis=1)
        cases[case] = (X, i)
    X = first_column_apart(fresh_tables(4, seed)["tall"])
    cases["a table with no outlier"] = (np.vstack([X, X.mean(axis=0) + X.std(axis=0)]), len(X))
    return cases


def _read_axis(result: object, X: Array, i: int) -> float:
    """The length of `result`, if it lies along PC1 of the other rows."""
    found, rows = nonzero(numbers(result, (X.shape[1],)))[:, None], np.arange(len(X))
    length, others = float(np.linalg.norm(found)), X[rows != i]
    if eigenpairs.are_axes(found, right := centred(others).spectrum):
        return 1
    if eigenpairs.are_axes(found / length, right):
        return length
    zeroed = np.where(rows[:, None] == i, 0, X)
    slips = {
        "row-kept": [centred(table) for table in (X, zeroed, X[rows != i - 1], X[rows != i + 1])],
        "stale-mean": [Given(others - X.mean(axis=0), prepare="nothing")],
        "not-centred": [Given(others, prepare="nothing")],
        "unasked-scaling": [Given(others)],
    }
    for kind, givens in slips.items():
        if any(eigenpairs.are_axes(found / length, given.spectrum) for given in givens):
            raise diagnose(kind)
    raise eigenpairs.wrong_axes(found / length, [right], centred(others))


@tried_on(_with_an_outlier)
def direction_without(result: object, X: Array, i: int) -> None:
    """It lies along PC1 of the other rows."""
    _read_axis(result, X, i)


@tried_on(_with_an_outlier, may_change=False)
def unit_without(result: object, X: Array, i: int) -> None:
    """It also has length 1."""
    length = np.linalg.norm(numbers(result, (X.shape[1],)))
    if abs(length - 1) > 0.1 or not close(_read_axis(result, X, i), 1):  # whatever its direction
        raise diagnose("not-unit")


# angle_between(u, v)


def _axes_apart(seed: int, *angles: float) -> Cases:
    random, cases = np.random.default_rng(seed), {}
    for d, angle in enumerate(np.radians(angles + random.uniform(0, 9, len(angles))), start=3):
        u, across = np.linalg.qr(random.normal(size=(d, 2)))[0].T.copy()
        v = np.cos(angle) * u + np.sin(angle) * across
        cases[f"two axes with {d} entries"] = (u, v, Planted(angle=min(angle, np.pi - angle)))
    return cases


def _read_angle(result: object, u: Array, v: Array, planted: Planted) -> bool:
    """Whether the angle is in degrees and not in radians. Anything else is raised."""
    found, angle = numbers(result, ()), planted.angle
    if close(found, np.degrees(angle), 360):
        return True
    if close(found, angle, 10):
        return False
    slips = {"obtuse": [180 - np.degrees(angle), np.pi - angle], "cosine": [np.cos(angle)]}
    raise slip(found, slips, "wrong-angle")


@tried_on(lambda seed: _axes_apart(seed, 12, 61), may_change=False)
def in_degrees(*outcome: Any) -> None:
    """It gives an acute angle, in degrees."""
    if not _read_angle(*outcome):
        raise diagnose("radians")


either_sign = tried_on(lambda seed: _axes_apart(seed, 155, 104))(_read_angle)


def same_axis(function: object, seed: int = 0) -> None:
    """It gives 0 for an axis and itself, though the cosine rounds to more than 1."""
    trial(function, _read_angle, _axes_apart(seed, 30), may_change=True)
    axes = np.random.default_rng(seed).normal(size=(400, 3))
    axes *= (1 + 1e-15) / np.linalg.norm(axes, axis=1, keepdims=True)
    unlucky = (
        u
        for u in axes
        if min(u @ u / (size := np.linalg.norm(u)) ** 2, (u / size) @ (u / size)) > 1
    )
    u = next(unlucky)
    try:
        same, _ = (numbers(call(function, u, v, may_change=True)) for v in (u.copy(), -u))
    except Mistake as mistake:
        raise (
            diagnose("cosine-past-one") if mistake.code in ("raises", "not-finite") else mistake
        ) from None
    _read_angle(same, u, u, Planted(angle=0))
