"""How far an axis moves."""

import numpy as np

from pcalab.checks import eigenpairs
from pcalab.checks.functions import RAISES, call, fresh_tables, trial
from pcalab.checks.given import Given
from pcalab.checks.marks import DIAGNOSES, Mistake, diagnose, diagnosis
from pcalab.checks.trials import UNASKED_SCALING, Cases, slip, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers
from pcalab.labs.pitfalls.tables import centred, first_column_apart, plain_tables

# first_axis_without(X, i)

ROW_KEPT = diagnosis(
    "row-kept",
    "The row not left out",
    "Row i still pulls on your axis. Check which row you remove, and that you use the result.",
    "one_outlier",
)
STALE_MEAN = diagnosis(
    "stale-mean",
    "The mean taken before the row was left out",
    "Row i is gone, but it still has a say in the mean that you subtract.",
    "one_outlier",
)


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
        ROW_KEPT: [centred(table) for table in (X, zeroed, X[rows != i - 1], X[rows != i + 1])],
        STALE_MEAN: [Given(others - X.mean(axis=0), prepare="nothing")],
        DIAGNOSES["not-centred"]: [Given(others, prepare="nothing")],
        UNASKED_SCALING: [Given(others)],
    }
    for kind, givens in slips.items():
        if any(eigenpairs.are_axes(found / length, given.spectrum) for given in givens):
            raise kind()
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

RADIANS = diagnosis("radians", "Radians for degrees", "This angle is in radians.")
COSINE = diagnosis("cosine", "A cosine for an angle", "This is the cosine, and not the angle.")
OBTUSE = diagnosis(
    "obtuse",
    "An angle that depends on an axis's sign",
    "Your angle is over 90°. An axis and its negative are the same line.",
    "wobbling_axes",
)
PAST_ONE = diagnosis(
    "cosine-past-one",
    "An angle that fails on round-off",
    "Your function fails for an axis and itself, or its negative. Round-off has pushed the "
    "cosine just past 1 or −1, where no angle has it.",
)
WRONG_ANGLE = diagnosis(
    "wrong-angle",
    "Not the angle between the axes",
    "This is not the smaller angle between the two lines.",
    "wobbling_axes",
)


def _axes_apart(seed: int, *angles: float) -> Cases:
    random, cases = np.random.default_rng(seed), {}
    for d, angle in enumerate(np.radians(angles + random.uniform(0, 9, len(angles))), start=3):
        u, across = np.linalg.qr(random.normal(size=(d, 2)))[0].T.copy()
        cases[f"two axes with {d} entries"] = (u, np.cos(angle) * u + np.sin(angle) * across)
    return cases


def _read_angle(result: object, u: Array, v: Array) -> bool:
    """Whether the angle is in degrees and not in radians. Anything else is raised."""
    found = numbers(result, ())
    chord, diagonal = sorted(np.linalg.norm([u - v, u + v], axis=1))
    angle = 2 * np.arctan2(chord, diagonal)
    if close(found, np.degrees(angle), 360):
        return True
    if close(found, angle, 10):
        return False
    slips = {OBTUSE: [180 - np.degrees(angle), np.pi - angle], COSINE: [np.cos(angle)]}
    raise slip(found, slips, WRONG_ANGLE)


@tried_on(lambda seed: _axes_apart(seed, 12, 61), may_change=False)
def in_degrees(result: object, u: Array, v: Array) -> None:
    """It gives an acute angle, in degrees."""
    if not _read_angle(result, u, v):
        raise RADIANS()


@tried_on(lambda seed: _axes_apart(seed, 155, 104))
def either_sign(result: object, u: Array, v: Array) -> None:
    """Negating an axis makes no difference."""
    _read_angle(result, u, v)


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
        raise PAST_ONE() if mistake.code in (RAISES.code, "not-finite") else mistake from None
    _read_angle(same, u, u)
