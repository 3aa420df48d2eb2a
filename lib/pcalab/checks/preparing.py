"""Checks of the prepared table, and of the matrix that is decomposed."""

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import DIAGNOSES, Diagnosis, Mistake, diagnose
from pcalab.checks.values import Array, close, nonzero, numbers, shaped


def prepared(Z: object, given: Given) -> None:
    """`Z` is the table with each column centred and, if `given` asks for it, of unit spread."""
    table = nonzero(numbers(Z))
    if table.shape == (given.n, given.d + 1):
        raise diagnose("label-left-in")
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
        raise diagnose("over-samples")
    if found.shape == (given.d + 1,) * 2:
        raise diagnose("label-left-in")
    found = shaped(found, (given.d, given.d))
    for table in given.tables():
        refuse_multiple(found, _products(table, given), given)
    if any(factor(found, raw.T @ raw) for raw in raw_tables(given)):
        raise diagnose("raw-matrix")
    raise diagnose("wrong-matrix")


def raw_tables(given: Given) -> list[Array]:
    """The table as it is when some of its preparation is skipped."""
    return [given.X, given.X - given.X.mean(axis=0)]


def ill_prepared(given: Given) -> list[tuple[Diagnosis, Array]]:
    """The usual slips in preparing the table, each with what it leaves."""
    slips = [(DIAGNOSES["raw-matrix"], raw) for raw in raw_tables(given)]
    if given.prepare == "standardise":
        spread = given.X.std(axis=0)
        slips += [
            (DIAGNOSES["not-centred"], given.X / spread),
            (DIAGNOSES["divided-by-variance"], given.data / spread),
        ]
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
        raise diagnose("not-averaged") if summed else diagnose("wrong-divisor", factor=by)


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
            return diagnose("reordered", what=what)
    spread, original = table.std(axis=0), X.std(axis=0)
    centred = close(table.mean(axis=0), np.zeros(given.d), np.abs(table).max())
    if not close((table - table.mean(axis=0)) * original, (X - X.mean(axis=0)) * spread):
        return diagnose("along-rows") if _along_rows(table, X) else diagnose("other-data")
    if not centred:
        shifted = close(table * original, (X - X.mean()) * spread)
        return diagnose("whole-table") if shifted else diagnose("not-centred")
    if given.prepare != "standardise":
        return diagnose("wrong-spread", wanted="those of the original columns")
    if close(spread, original):
        return diagnose("not-scaled")
    if factor(spread, original):
        return diagnose("whole-table")
    return (
        diagnose("divided-by-variance")
        if factor(spread, 1 / original)
        else diagnose("wrong-spread", wanted="1")
    )
