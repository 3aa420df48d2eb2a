"""Checks of the prepared table, and of the matrix that is decomposed."""

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import Diagnosis, Mistake, diagnosis
from pcalab.checks.values import Array, close, nonzero, numbers, shaped

EXTRA_COLUMN = diagnosis(
    "label-left-in",
    "The label column treated as a feature",
    "There is one column too many. The class label is not a measurement: PCA must not see it.",
    "variance_is_not_relevance",
)
ALONG_ROWS = diagnosis(
    "along-rows",
    "Means or spreads taken along rows",
    "You have used the mean or spread of each row. A row mixes different features; it is each "
    "column that needs its own.",
)
WHOLE_TABLE = diagnosis(
    "whole-table",
    "One mean or spread for the whole table",
    "You have used one mean or spread for the whole table. Each column needs its own.",
    "change_the_units",
)
NOT_CENTRED = diagnosis(
    "not-centred",
    "Columns not centred",
    "The columns do not have mean 0, so the first axis will be pulled towards the mean.",
    "forget_to_centre",
)
NOT_SCALED = diagnosis(
    "not-scaled",
    "Columns centred but not scaled",
    "The columns keep their original spreads, so the feature with the largest numbers will "
    "take over the first axis.",
    "change_the_units",
)
BY_VARIANCE = diagnosis(
    "divided-by-variance",
    "Divided by the variance",
    "The widest columns have become the narrowest. A variance is in squared units: what should "
    "you divide by to cancel the units?",
    "change_the_units",
)
WRONG_SPREAD = diagnosis(
    "wrong-spread",
    "Columns scaled by the wrong amount",
    "The columns are centred, but their standard deviations are not {wanted}.",
    "change_the_units",
)
OTHER_DATA = diagnosis(
    "other-data",
    "Values that do not come from the table",
    "The columns are not shifted and rescaled copies of the table's columns, in the same order.",
)
REORDERED = diagnosis(
    "reordered",
    "Rows or columns in another order",
    "The values are right, but the {what} are not in the table's order, so they no longer line "
    "up with their labels.",
)
OVER_SAMPLES = diagnosis(
    "over-samples",
    "A matrix over rows instead of features",
    "This matrix compares every row with every other row. It should compare the features.",
    "correlation_explorer",
)
NOT_AVERAGED = diagnosis(
    "not-averaged",
    "A sum where an average is wanted",
    "The values are too large by a factor of the number of rows: you have sums, where averages "
    "are wanted.",
)
WRONG_DIVISOR = diagnosis(
    "wrong-divisor",
    "Divided by the wrong number",
    "The values are in the right proportions, but all are {factor:.3g} times what they should "
    "be. Check what you divide by.",
)
RAW_MATRIX = diagnosis(
    "raw-matrix",
    "A matrix made from the raw table",
    "This comes from the raw table. Start from the prepared one.",
    "change_the_units",
)
WRONG_MATRIX = diagnosis(
    "wrong-matrix",
    "Entries that do not compare pairs of features",
    "Entry (i, j) should say how columns i and j of the prepared table vary together, and "
    "yours does not.",
    "correlation_explorer",
)


def prepared(Z: object, given: Given) -> None:
    """`Z` is the table with each column centred and, if `given` asks for it, of unit spread."""
    table = nonzero(numbers(Z))
    if table.shape == (given.n, given.d + 1):
        raise EXTRA_COLUMN()
    table = shaped(table, given.X.shape)
    if not any(close(table, given.data * by) for by in given.stretches):
        raise _badly_prepared(table, given)


def matrix(R: object, given: Given) -> None:
    """`R` is the correlation, covariance or scatter matrix that `given` asks for."""
    found = nonzero(numbers(R))
    for table in given.tables():
        if found.shape == (table.shape[1],) * 2:
            wanted = _products(table, given)
            if any(close(found, wanted * by) for by in given.conventions):
                return
    own = given.own_table
    if own is not None and given.prepare == "standardise" and close(found, np.corrcoef(own.T)):
        return
    if given.n != given.d and found.shape == (given.n, given.n):
        raise OVER_SAMPLES()
    if found.shape == (given.d + 1,) * 2:
        raise EXTRA_COLUMN()
    found = shaped(found, (given.d, given.d))
    for table in given.tables():
        refuse_multiple(found, _products(table, given), given)
    if any(factor(found, raw.T @ raw) for raw in raw_tables(given)):
        raise RAW_MATRIX()
    raise WRONG_MATRIX()


def raw_tables(given: Given) -> list[Array]:
    """The table as it is when some of its preparation is skipped."""
    return [given.X, given.X - given.X.mean(axis=0)]


def ill_prepared(given: Given) -> list[tuple[Diagnosis, Array]]:
    """The usual slips in preparing the table, each with what it leaves."""
    slips = [(RAW_MATRIX, raw) for raw in raw_tables(given)]
    if given.prepare == "standardise":
        spread = given.X.std(axis=0)
        slips += [(NOT_CENTRED, given.X / spread), (BY_VARIANCE, given.data / spread)]
    return slips


def factor(found: Array, wanted: Array) -> float | None:
    """The number that turns `wanted` into `found`, if there is one."""
    if found.shape != wanted.shape or not wanted.any():
        return None
    by = float(np.vdot(found, wanted) / np.vdot(wanted, wanted))
    return by if close(found, by * wanted) else None


def refuse_multiple(found: Array, wanted: Array, given: Given) -> None:
    """Name the mistake, if a wrong answer is a multiple of the right one."""
    if by := factor(found, wanted):
        summed = any(close(by, given.n * convention) for convention in given.conventions)
        raise NOT_AVERAGED() if summed else WRONG_DIVISOR(factor=by)


def _products(table: Array, given: Given) -> Array:
    return np.asarray(np.tensordot(table, table, (0, 0)) / (len(table) if given.average else 1))


def _along_rows(table: Array, X: Array) -> bool:
    """Whether the rows of `table` were centred, or scaled, in place of its columns."""
    by_row, by_column = X - X.mean(axis=1, keepdims=True), X - X.mean(axis=0)
    return (
        close(table.mean(axis=1), np.zeros(len(X)), np.abs(table).max())
        or factor(table * X.std(axis=0), by_row) is not None
        or factor(table * X.std(axis=1, keepdims=True), by_column) is not None
    )


def _badly_prepared(table: Array, given: Given) -> Mistake:
    X = given.X
    for axis, what in enumerate(["rows", "columns"]):
        wanted = np.sort(given.data, axis=axis)
        if any(close(np.sort(table, axis=axis), wanted * by) for by in given.stretches):
            return REORDERED(what=what)
    spread, original = table.std(axis=0), X.std(axis=0)
    centred = close(table.mean(axis=0), np.zeros(given.d), np.abs(table).max())
    if not close((table - table.mean(axis=0)) * original, (X - X.mean(axis=0)) * spread):
        return ALONG_ROWS() if _along_rows(table, X) else OTHER_DATA()
    if not centred:
        shifted = close(table * original, (X - X.mean()) * spread)
        return WHOLE_TABLE() if shifted else NOT_CENTRED()
    if given.prepare != "standardise":
        return WRONG_SPREAD(wanted="those of the original columns")
    if close(spread, original):
        return NOT_SCALED()
    if factor(spread, original):
        return WHOLE_TABLE()
    return BY_VARIANCE() if factor(spread, 1 / original) else WRONG_SPREAD(wanted="1")
