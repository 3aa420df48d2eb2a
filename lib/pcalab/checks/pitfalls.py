"""Checks of Lab 4's functions. Each public check is called as `check(function, seed=0)`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, wraps
from itertools import product
from typing import Any

import numpy as np

from pcalab.checks import eigenpairs, preparing, projecting
from pcalab.checks.functions import K_FIXED, RAISES, Arguments, call, fresh_tables, trial
from pcalab.checks.given import Given
from pcalab.checks.marks import Diagnosis, Mistake, diagnosis
from pcalab.checks.values import (
    NOT_FINITE,
    Array,
    Shape,
    close,
    close_up_to_sign,
    nonzero,
    numbers,
    shaped,
)
from pcalab.checks.variance import PERCENT, WRONG_TOTAL

Cases = dict[str, Arguments]

NOT_A_PAIR = diagnosis(
    "not-a-pair",
    "One result where two are wanted",
    "Your function should return two things, with a comma between them: {names}.",
)
PAIR_SWAPPED = diagnosis(
    "pair-swapped",
    "Two results in the wrong order",
    "Your two results have changed places. The order is {names}.",
)
UNASKED_SCALING = diagnosis(
    "unasked-scaling",
    "A table standardised when it should keep its units",
    "The columns have been scaled to equal spread. This question keeps their own units.",
    "change_the_units",
)


def tried_on(
    cases: Callable[[int], Cases], *, may_change: bool = True
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Turn `check(result, *arguments)` into `check(function, seed=0)`, run on `cases(seed)`.

    One part of a question sets `may_change=False`, so that changing an argument costs that part.
    """
    cases = lru_cache(cases)  # a class meets the same ones, and each function gets copies

    def decorate(check: Callable[..., None]) -> Callable[..., None]:
        @wraps(check)
        def tried(function: object, seed: int = 0) -> None:
            trial(function, check, cases(seed), may_change=may_change)

        return tried

    return decorate


def pair(result: Any, names: str, first: Shape = (), second: Shape = ()) -> tuple[Any, Any]:
    """The two things that a function returned, unless their shapes show them to be swapped."""
    if isinstance(result, str | Mapping) or not hasattr(result, "__iter__"):
        raise NOT_A_PAIR(names=names)
    if len(both := list(result)) != 2:
        raise NOT_A_PAIR(names=names)
    if first != second and (np.shape(both[1]), np.shape(both[0])) == (first, second):
        raise PAIR_SWAPPED(names=names)
    return both[0], both[1]


def slip(
    found: Array,
    slips: Mapping[Diagnosis, list[Any]],
    otherwise: Diagnosis,
    same: Callable[[Any, Any], object] = close,
) -> Mistake:
    """Name a wrong answer after the first of the usual slips that would have given it."""
    for kind, results in slips.items():
        if any(same(found, np.asarray(result)) for result in results):
            return kind()
    return otherwise()


def multiple(
    found: Array, options: Mapping[Diagnosis | None, Array]
) -> tuple[Mistake | None, float]:
    """The slip that `found` is a positive multiple of, and the factor: 0 if there is no such slip.

    In `options`, None stands for the right answer.
    """
    for kind, option in options.items():
        if (by := preparing.factor(found, option)) and by > 0:
            return kind() if kind else None, by
    return None, 0


def parallel(found: Array, wanted: Array) -> bool:
    """Whether each column of `found` is a multiple of that of `wanted`."""
    a, b = (each / np.linalg.norm(each, axis=0).clip(min=1e-300) for each in (found, wanted))
    return close_up_to_sign(a, b)


@contextmanager
def trying() -> Iterator[None]:
    """Run a student's functions on the lesson's data. If they fail, say so and carry on."""
    try:
        yield
    except NotImplementedError:
        print("This cell needs an answer that is not written yet. The rest of the lab does not.")
    except Exception as error:
        print(f"This cell stopped at {type(error).__name__}: {error}")
        print("Look for a ✗ under your answers above. The rest of the lab runs without them.")


def _tables(seed: int) -> Cases:
    tables = fresh_tables(6, seed)
    return {"a small table": (tables["tall"],), "a wide table": (tables["wide"],)}


def _first_column_apart(X: Array) -> Array:
    """`X` with a narrow first column that is uncorrelated with the rest.

    `np.linalg.eig` tends to put the largest eigenvalue first, by luck. Here it does not.
    """
    others = np.column_stack([np.ones(len(X)), X[:, 1:]])
    rest = X[:, 0] - others @ np.linalg.lstsq(others, X[:, 0])[0]
    return np.column_stack([2 + rest / rest.std() * X[:, 1:].std(axis=0).min(), X[:, 1:]])


def _centred(X: Array) -> Given:
    return Given(X, prepare="centre")


# 1. variance_shares(X)

SHARES_OF_SPREADS = diagnosis(
    "shares-of-spreads",
    "Standard deviations shared out in place of variances",
    "These follow the standard deviations. It is variances that add up to a total.",
    "change_the_units",
)
NOT_BY_FEATURE = diagnosis(
    "not-by-feature",
    "Shares of components, or sorted shares, for shares of features",
    "Your shares are sorted, or belong to components. Entry j should belong to column j.",
    "change_the_units",
)
WRONG_VARIANCES = diagnosis(
    "wrong-variances",
    "Not in proportion to the variances",
    "The shares are not in proportion to the variances of the columns.",
    "change_the_units",
)


def _with_a_wide_column(seed: int) -> Cases:
    cases = _tables(seed)
    for (X,) in cases.values():
        X[:, 2] *= np.linalg.norm(X.std(axis=0)) / X[:, 2].std()
    return cases


def _read_shares(result: object, X: Array) -> tuple[Mistake | None, Mistake | None]:
    """The slips in the proportions and in the total. An answer that has neither form is raised."""
    found, given = nonzero(numbers(result, (None,))), _centred(X)
    if len(found) == given.n:
        raise preparing.ALONG_ROWS()
    found, squares = shaped(found, (given.d,)), (given.data**2).sum(axis=0)
    if any(
        close(found, squares / given.spectrum.values.sum() / given.n * by)
        for by in given.conventions
    ):
        return None, None
    if close(found, np.full(given.d, found[0])):
        raise UNASKED_SCALING()
    options = {None: squares, SHARES_OF_SPREADS: squares**0.5, preparing.NOT_CENTRED: (X**2).sum(0)}
    mistake, by = multiple(found, options)
    if not by:
        slips = {NOT_BY_FEATURE: [given.spectrum.padded, np.sort(squares)[::-1]]}
        raise slip(np.sort(found)[::-1], slips, WRONG_VARIANCES, preparing.factor)
    if mistake and close(found.sum(), 1):
        return mistake, None
    return mistake, PERCENT() if close(found.sum(), 100) else WRONG_TOTAL(total=found.sum())


@tried_on(_with_a_wide_column)
def proportions(result: object, X: Array) -> None:
    """The shares are in proportion to the variances of the columns."""
    if mistake := _read_shares(result, X)[0]:
        raise mistake


@tried_on(_with_a_wide_column, may_change=False)
def whole(result: object, X: Array) -> None:
    """They add up to 1."""
    if mistake := _read_shares(result, X)[1]:
        raise mistake


# 2. rules_of_thumb(eigenvalues, share)

OFF_BY_ONE = diagnosis(
    "off-by-one",
    "A number of components that is out by one",
    "Your number is out by one. Python counts positions from 0, and components count from 1.",
    "how_many_components",
)
WRONG_KAISER = diagnosis(
    "wrong-kaiser",
    "Kaiser's rule misapplied",
    "This is not the number of components that hold more variance than one standardised feature.",
    "how_many_components",
)
SHARE_FIXED = diagnosis(
    "share-fixed",
    "A function that ignores the share asked for",
    "This is the answer for 90%, but another share was asked for.",
)
TOTAL_FORGOTTEN = diagnosis(
    "total-forgotten",
    "Eigenvalues compared with a share",
    "Eigenvalues are variances, and they do not add up to 1. They cannot be compared with a share "
    "as they stand.",
    "how_many_components",
)
WRONG_K = diagnosis(
    "wrong-k",
    "Not the fewest components that reach the share",
    "This is not the smallest number of components that together reach the share.",
    "how_many_components",
)


def _spectra(seed: int) -> Cases:
    """Spectra of correlation matrices, with two eigenvalues near 1 and none on a boundary."""
    random, cases = np.random.default_rng(seed), {}
    for case, large, small in [
        ("a share of 0.9", 3, 12),
        ("another share", 4, 16),
        ("a small share", 1, 4),
    ]:
        low = random.uniform(0.25, 0.55, small)
        high = 1 + (small - low.sum()) * random.dirichlet(np.full(large, 9))
        values = np.sort([*high, 1.04, 0.96, *low])[::-1].copy()
        just_missed = values[:7].sum() / len(values) + 0.002
        cases[case] = (values, {3: 0.9, 4: float(just_missed), 1: 0.1}[large])
    return cases


def _counts(result: object) -> list[Array]:
    return [numbers(count, ()) for count in pair(result, "`kaiser, k`")]


def _reaching(values: Array, total: float) -> int:
    return next(k for k in range(1, len(values) + 1) if values[:k].sum() >= total)


@tried_on(_spectra)
def kaiser_count(result: object, values: Array, share: float) -> None:
    """The first result is the number of eigenvalues above their average."""
    (found, other), right = _counts(result), np.digitize(values.mean(), values)
    if found != right:
        if found == _reaching(values, share * len(values)) and other == right:
            raise PAIR_SWAPPED(names="`kaiser, k`")
        raise slip(found, {OFF_BY_ONE: [right - 1, right + 1]}, WRONG_KAISER)


@tried_on(_spectra, may_change=False)
def share_count(result: object, values: Array, share: float) -> None:
    """The second is the fewest components that reach the share."""
    found, right = _counts(result)[1], _reaching(values, share * len(values))
    if found != right:
        slips = {
            SHARE_FIXED: [_reaching(values, 0.9 * len(values))],
            OFF_BY_ONE: [right - 1, right + 1],
            TOTAL_FORGOTTEN: [1],
        }
        raise slip(found, slips, WRONG_K)


# 3. shuffle_columns(X, seed)

NOT_SHUFFLED = diagnosis(
    "not-shuffled",
    "A table returned unshuffled",
    "The table has come back as it was. Some routines shuffle in place, and some return a copy.",
)
MOVED_TOGETHER = diagnosis(
    "moved-together",
    "Columns shuffled in step",
    "Some columns are as correlated as before, so they have moved in step. Each needs an order "
    "of its own.",
    "correlation_explorer",
)
COLUMNS_MIXED = diagnosis(
    "columns-mixed",
    "Values moved between columns",
    "Values have moved from one column to another. Each should stay in its own column.",
)
VALUES_CHANGED = diagnosis(
    "values-changed",
    "Values redrawn instead of reordered",
    "Each column should keep exactly its own values, once each. Sampling with replacement, or "
    "drawing new numbers, does not.",
)
SEED_IGNORED = diagnosis(
    "seed-ignored",
    "A shuffle that does not follow its seed",
    "The same seed should always give the same shuffle, and another seed a different one.",
)


def _in_step(seed: int) -> Cases:
    """Columns that rise together, each over a range of its own."""
    noise = np.random.default_rng(seed).normal(0, 0.01, (240, 5))
    return {
        "a table of correlated columns": (
            np.linspace(0, 1, 240)[:, None] + noise + range(0, 10, 2),
            seed,
        )
    }


@tried_on(_in_step)
def shuffled(result: object, X: Array, seed: int) -> None:
    """Each column keeps its values, and no two are still correlated."""
    found = numbers(result, X.shape)
    if close(found, X):
        raise NOT_SHUFFLED()
    if not close(np.sort(found, axis=0), np.sort(X, axis=0)):
        kept = close(np.sort(found, axis=None), np.sort(X, axis=None))
        raise COLUMNS_MIXED() if kept else VALUES_CHANGED()
    if np.abs(np.triu(np.corrcoef(found.T), 1)).max() > 0.45:  # seven standard errors
        raise MOVED_TOGETHER()


def repeatable(function: object, seed: int = 0) -> None:
    """The result depends on the seed and on nothing else, and the table is left as it was."""
    ((X, _),) = _in_step(seed).values()
    first, again, other = (numbers(call(function, X, n), X.shape) for n in (seed, seed, seed + 1))
    if close(first, X):
        raise NOT_SHUFFLED()
    if not close(first, again) or close(first, other):
        raise SEED_IGNORED()


# 4. rebuild(X, W)

SCORES_ONLY = diagnosis(
    "scores-only",
    "Scores returned for the rebuilt table",
    "These have the shape of scores. They must still be turned back into features.",
    "rebuild_it",
)
NOTHING_LOST = diagnosis(
    "nothing-lost",
    "The table returned for its reconstruction",
    "This is the table itself. Whatever lies off the given axes should be lost.",
    "rebuild_it",
)
RESIDUAL = diagnosis(
    "residual",
    "The part left out returned for the part kept",
    "This is the part of each row that the axes leave out, and not the part that they keep.",
    "rebuild_it",
)
WRONG_REBUILD = diagnosis(
    "wrong-rebuild",
    "Not the nearest points along the axes",
    "Each rebuilt row should have the same scores as the original, and nothing off the axes.",
    "rebuild_it",
)
MEAN_LOST = diagnosis(
    "mean-lost",
    "The mean not restored",
    "Your rebuilt rows have mean 0. They are still in centred coordinates.",
    "rebuild_it",
)
MEAN_MOVED = diagnosis(
    "mean-moved",
    "A reconstruction with the wrong mean",
    "Your rebuilt rows do not have the table's mean. The axes pass through the mean, not through "
    "the origin.",
    "forget_to_centre",
)


def _with_axes(seed: int) -> Cases:
    return {
        case: (X, _centred(X).spectrum.vectors[:, :k] * (-1) ** seed)
        for (case, (X,)), k in zip(_tables(seed).items(), (2, 3), strict=True)
    }


def _along_the_axes(result: object, X: Array, W: Array) -> None:
    """About its own mean, it has the table's scores and nothing off the axes."""
    found, deviations = nonzero(numbers(result)), _centred(X).data
    if found.shape == (len(X), W.shape[1]):
        raise SCORES_ONLY()
    kept, scaled = ((W @ np.linalg.lstsq(W, table.T)[0]).T for table in (deviations, Given(X).data))
    if close(shaped(found, X.shape), kept + X.mean(axis=0)):
        return
    if not close(found := _centred(found).data, kept):
        slips = {
            NOTHING_LOST: [deviations],
            RESIDUAL: [deviations - kept, kept - deviations],
            UNASKED_SCALING: [scaled],
        }
        raise slip(found, slips, WRONG_REBUILD, parallel)


along_the_axes = tried_on(_with_axes)(_along_the_axes)


@tried_on(_with_axes, may_change=False)
def about_the_mean(result: object, X: Array, W: Array) -> None:
    """It also has the table's mean."""
    _along_the_axes(result, X, W)
    found, size = numbers(result), np.abs(X).max()
    mean = found.mean(axis=0)
    if not close(found, found - mean + X.mean(axis=0)):
        raise MEAN_LOST() if close(mean, 0 * mean, size) else MEAN_MOVED()


# 5. first_axis_without(X, i)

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
    for (case, (X,)), i in zip(_tables(seed).items(), (3 + seed % 20, 0), strict=True):
        spectrum = _centred(X).spectrum
        X[i] += 9 * np.sqrt(spectrum.values[0]) * spectrum.vectors[:, :3].sum(axis=1)
        cases[case] = (X, i)
    X = _first_column_apart(fresh_tables(4, seed)["tall"])
    cases["a table with no outlier"] = (np.vstack([X, X.mean(axis=0) + X.std(axis=0)]), len(X))
    return cases


def _read_axis(result: object, X: Array, i: int) -> float:
    """The length of `result`, if it lies along PC1 of the other rows."""
    found, rows = nonzero(numbers(result, (X.shape[1],)))[:, None], np.arange(len(X))
    length, others = float(np.linalg.norm(found)), X[rows != i]
    if eigenpairs.are_axes(found, right := _centred(others).spectrum):
        return 1
    if eigenpairs.are_axes(found / length, right):
        return length
    zeroed = np.where(rows[:, None] == i, 0, X)
    slips = {
        ROW_KEPT: [_centred(table) for table in (X, zeroed, X[rows != i - 1], X[rows != i + 1])],
        STALE_MEAN: [Given(others - X.mean(axis=0), prepare="nothing")],
        preparing.NOT_CENTRED: [Given(others, prepare="nothing")],
        UNASKED_SCALING: [Given(others)],
    }
    for kind, givens in slips.items():
        if any(eigenpairs.are_axes(found / length, given.spectrum) for given in givens):
            raise kind()
    raise eigenpairs.wrong_axes(found / length, [right], _centred(others))


@tried_on(_with_an_outlier)
def direction_without(result: object, X: Array, i: int) -> None:
    """It lies along PC1 of the other rows."""
    _read_axis(result, X, i)


@tried_on(_with_an_outlier, may_change=False)
def unit_without(result: object, X: Array, i: int) -> None:
    """It also has length 1."""
    if not close(_read_axis(result, X, i), 1):
        raise eigenpairs.NOT_UNIT()


# 6. angle_between(u, v)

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
        raise PAST_ONE() if mistake.code in (RAISES.code, NOT_FINITE.code) else mistake from None
    _read_angle(same, u, u)


# 7. loadings_of(X, scores)

AXES_FOR_LOADINGS = diagnosis(
    "axes-for-loadings",
    "Axes given for loadings",
    "These are the weights in the axes, which some books call loadings. Here a loading is a "
    "correlation.",
    "biplot",
)
COVARIANCES = diagnosis(
    "covariances-for-loadings",
    "Covariances given for loadings",
    "These still depend on the spread of the features or of the scores, or on the number of "
    "rows. A correlation depends on none of them.",
    "biplot",
)
SIGNS_LOST = diagnosis(
    "signs-lost",
    "Loadings without their signs",
    "Your loadings have lost their signs, so they cannot say which features oppose each other.",
    "biplot",
)
WRONG_LOADINGS = diagnosis(
    "wrong-loadings",
    "Not the correlations of features with scores",
    "Entry (j, c) should be Pearson's r between feature j and score c, and yours is not.",
    "biplot",
)


def _with_scores(seed: int) -> Cases:
    (tall,), (wide,) = _tables(seed).values()
    return {
        case: (given.X, given.data @ given.spectrum.vectors[:, :k])
        for case, given, k in [
            ("a small table", Given(tall), 2),
            ("a wide table, not standardised", _centred(wide), 3),
        ]
    }


def _read_loadings(result: object, X: Array, scores: Array) -> tuple[Array, Array]:
    """What was found, and what is right: the weights that rebuild z-scores from unit scores."""
    found = eigenpairs.columns(nonzero(numbers(result)), X.shape[1], scores.shape[1])
    return found, np.linalg.lstsq(Given(scores).data, Given(X).data)[0].T


@tried_on(_with_scores)
def loading_sizes(result: object, X: Array, scores: Array) -> None:
    """Each loading is as large as the correlation."""
    (found, right), given = _read_loadings(result, X, scores), Given(X)
    if any(
        close(np.abs(found), np.abs(right) * by) for by in (*given.conventions, *given.stretches)
    ):
        return
    if close(found, right**2):
        raise SIGNS_LOST()
    if close_up_to_sign(found, given.spectrum.vectors[:, : right.shape[1]]):
        raise AXES_FOR_LOADINGS()
    raise slip(
        found, {COVARIANCES: [right, right * X.std(axis=0)[:, None]]}, WRONG_LOADINGS, parallel
    )


@tried_on(_with_scores, may_change=False)
def loading_signs(result: object, X: Array, scores: Array) -> None:
    """Each has the correlation's sign, unless its whole column is mirrored."""
    found, right = _read_loadings(result, X, scores)
    clear = np.abs(right) > 1e-3
    if not close_up_to_sign(np.sign(found) * clear, np.sign(right) * clear):
        raise SIGNS_LOST() if (found >= 0).all() else WRONG_LOADINGS()


# 8. between_share(scores, labels)

WITHIN = diagnosis(
    "within-classes",
    "Variance within classes used for variance between them",
    "You have used the variance within the classes, in place of that between them or of the total.",
    "variance_is_not_relevance",
)
UNWEIGHTED = diagnosis(
    "unweighted-classes",
    "Each class's mean counted once",
    "Each class's mean has been counted once. It should count once for each row of the class.",
    "variance_is_not_relevance",
)
NOT_OWN_VARIANCE = diagnosis(
    "not-own-variance",
    "Variance between classes not divided by the component's own",
    "These follow the variances between the classes, but each must be a share of its own "
    "component's variance.",
    "variance_is_not_relevance",
)
WRONG_BETWEEN = diagnosis(
    "wrong-between",
    "Not the share of variance between classes",
    "These are not the shares of each score's variance that its class means account for.",
    "variance_is_not_relevance",
)


def _classes(seed: int, names: list[Any], sizes: list[int]) -> Arguments:
    random = np.random.default_rng(seed)
    members = random.permutation(np.repeat(range(len(sizes)), sizes))
    centres = np.linspace(-1, 1, len(sizes))[:, None] * [0.4, 3, 1] + random.normal(
        0, 0.1, (len(sizes), 3)
    )
    given = _centred(centres[members] + random.normal(size=(len(members), 3)) * [4, 1, 0.8])
    return given.data @ given.spectrum.vectors[:, : 2 + len(sizes) % 2], np.array(names)[members]


def _between(result: object, scores: Array, labels: Array) -> None:
    found, n = nonzero(numbers(result, (scores.shape[1],))), len(scores)
    members = (labels[:, None] == np.unique(labels)).astype(float)
    sizes, means = members.sum(axis=0), np.linalg.lstsq(members, scores)[0]
    squares, total = members.T @ (scores - members @ means) ** 2, scores.var(axis=0)
    right = 1 - squares.sum(axis=0) / n / total
    corrected = sizes / (sizes - 1) @ squares / n / total  # each class's variance over N − 1
    for by in _centred(scores).conventions:
        if any(
            close(found, share, 1)
            for share in (right * by, 1 - (1 - right) * by, 1 - corrected * by)
        ):
            return
    if close(found, 100 * right):
        raise PERCENT()
    slips = {
        WITHIN: [1 - right, corrected, right / (1 - right)],
        UNWEIGHTED: [means.var(axis=0) / total, (means**2).sum(axis=0) / total],
        NOT_OWN_VARIANCE: [right * total],
    }
    raise slip(found, slips, WRONG_BETWEEN, preparing.factor)


equal_classes = tried_on(lambda seed: {"three equal classes": _classes(seed, [1, 2, 3], [20] * 3)})(
    _between
)


@tried_on(
    lambda seed: {
        "three unequal classes": _classes(seed, [1, 2, 3], [31, 9, 16]),
        "four classes named by words": _classes(
            seed, ["oak", "ash", "elm", "yew"], [8, 25, 12, 15]
        ),
    },
    may_change=False,
)
def any_classes(result: object, scores: Array, labels: Array) -> None:
    """It copes with classes of any number, size and name."""
    _between(result, scores, labels)


# 9. project_new(train, test, k)

AXES_LEAK = diagnosis(
    "axes-leak",
    "Axes fitted on test rows",
    "The test rows have had a say in your axes. They should only be projected onto them.",
    "wobbling_axes",
)
SCALING_LEAK = diagnosis(
    "scaling-leak",
    "Test rows used for the mean or the spread",
    "The test rows have had a say in the mean or the spread. A row's scores should not depend "
    "on which other rows are tested with it.",
)
TRAINING_SCORES = diagnosis(
    "training-scores",
    "Scores of the training rows returned",
    "There should be one row of scores for each test row, and none for the training rows.",
)
WRONG_NEW_SCORES = diagnosis(
    "wrong-new-scores",
    "Not the test rows' coordinates along the training axes",
    "These are not the coordinates of the prepared test rows along the leading training axes.",
)


def _splits(seed: int) -> Cases:
    tall, long = fresh_tables(6, seed)["tall"], fresh_tables(9, seed)["tall"]
    return {
        "a small table": (_first_column_apart(tall[:20]), tall[20:], 2),
        "fewer training rows than test rows": (long[:8], long[8:], 3),
    }


def _pipelines(
    train: Array, test: Array, k: int
) -> Iterator[tuple[Array, Diagnosis | None, Diagnosis | None]]:
    """Scores by each way of fitting and preparing, the right one first, with its two slips."""
    sources = [train, np.vstack([train, test]), test]
    leaks = [None, SCALING_LEAK, SCALING_LEAK]
    origins = [
        *zip((rows.mean(axis=0) for rows in sources), leaks, strict=True),
        (0, preparing.NOT_CENTRED),
    ]
    units = [
        (rows.std(axis=0, ddof=less), leak)
        for rows, leak in zip(sources, leaks, strict=True)
        for less in (0, 1)
    ]
    units += [(1, preparing.NOT_SCALED), (train.var(axis=0), preparing.BY_VARIANCE)]
    for rows, fitting in zip(sources, [None, AXES_LEAK, AXES_LEAK], strict=True):
        for unit, scaling in units:
            spectra = [Given(rows).spectrum, _centred(rows / unit).spectrum]
            for spectrum, (origin, centring) in product(spectra, origins):
                yield (test - origin) / unit @ spectrum.vectors[:, :k], fitting, centring or scaling


def _read_new_scores(result: object, train: Array, test: Array, k: int) -> list[Mistake | None]:
    """The slips in fitting and in preparing. An answer that has neither form is raised."""
    found = nonzero(numbers(result, (None, None)))
    if len(found) in (len(train), len(train) + len(test)):
        raise TRAINING_SCORES()
    if len(found) == len(test) and found.shape[1] != k:
        raise K_FIXED()
    found = shaped(found, (len(test), k))
    for scores, *slips in _pipelines(train, test, k):
        if close_up_to_sign(found, scores):
            return [kind() if kind else None for kind in slips]
    given = Given(train)
    Z = (test - np.average(train, axis=0)) / np.sqrt(np.var(train, axis=0))
    W = np.linalg.lstsq(Z, found)[0]
    if not close(found, Z @ W):
        raise WRONG_NEW_SCORES()
    if np.count_nonzero(W.round(6)) == k:
        return [projecting.FEATURES(), None]
    mistake = eigenpairs.wrong_axes(W, [given.spectrum], given)
    return [projecting.WHITENED() if mistake.code == eigenpairs.NOT_UNIT.code else mistake, None]


@tried_on(_splits)
def training_axes(result: object, train: Array, test: Array, k: int) -> None:
    """The axes are those of the training rows alone."""
    if mistake := _read_new_scores(result, train, test, k)[0]:
        raise mistake


@tried_on(_splits, may_change=False)
def training_scaling(result: object, train: Array, test: Array, k: int) -> None:
    """So are the mean and the spread."""
    if mistake := _read_new_scores(result, train, test, k)[1]:
        raise mistake
