"""Checks of the prepared table, and of the matrix that is decomposed."""

import numpy as np

from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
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
    found, own = nonzero(numbers(R)), given.own_table
    options = [given.products(table) for table in given.tables()]
    if own is not None and given.prepare == "standardise":
        options.append(np.corrcoef(own.T))
    if any(close(found, wanted * by) for wanted in options for by in given.conventions):
        return
    if given.n != given.d and found.shape == (given.n, given.n):
        raise diagnose("over-samples")
    if found.shape == (given.d + 1,) * 2:
        raise diagnose("label-left-in")
    found = shaped(found, (given.d, given.d))
    raws = [given.products(raw) for raw in given.raw_tables]
    raise multiple_of(found, options, raws, given) or diagnose("wrong-matrix")


def factor(found: Array, wanted: Array) -> float | None:
    """The number that turns `wanted` into `found`, if there is one."""
    if found.shape != wanted.shape or not wanted.any():
        return None
    by = float(np.vdot(found, wanted) / np.vdot(wanted, wanted))
    return by if close(found, by * wanted) else None


def multiple_of(
    found: Array, rights: list[Array], raws: list[Array], given: Given
) -> Mistake | None:
    """The mistake, if `found` is a multiple of a right answer or of what a raw table gives."""
    for wanted in rights:
        if by := factor(found, wanted):
            summed = any(close(by, given.n * convention) for convention in given.conventions)
            return diagnose("not-averaged" if summed else "wrong-divisor", factor=by)
    return diagnose("raw-matrix") if any(factor(found, raw) for raw in raws) else None


def _badly_prepared(table: Array, given: Given) -> Mistake:
    for axis, what in enumerate(["rows", "columns"]):
        wanted = np.sort(given.data, axis=axis)
        if any(close(np.sort(table, axis=axis), wanted * by) for by in given.stretches):
            return diagnose("reordered", what=what)
    X, spread, original = given.X, table.std(axis=0), given.X.std(axis=0)
    by_row, by_column = X - X.mean(axis=1, keepdims=True), X - X.mean(axis=0)
    row_spread = X.std(axis=1, keepdims=True).clip(min=1e-100)
    for code, wrong in [
        ("whole-table", X - X.mean()),
        ("along-rows", by_row),
        ("along-rows", by_row / row_spread),
        ("along-rows", by_column / row_spread),
    ]:  # each is known however its columns were then scaled
        if close(table * wrong.std(axis=0), wrong * spread) and not close(wrong, by_column):
            return diagnose(code)
    if not close((table - table.mean(axis=0)) * original, by_column * spread):
        return diagnose("other-data")
    if not close(table, table - table.mean(axis=0)):
        return diagnose("not-centred")
    if given.prepare != "standardise":
        return diagnose("wrong-spread", wanted="those of the original columns")
    if factor(spread, original):
        return diagnose("not-scaled" if close(spread, original) else "whole-table")
    by_variance = factor(spread, 1 / original)
    return diagnose("divided-by-variance" if by_variance else "wrong-spread", wanted="1")
