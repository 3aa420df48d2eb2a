"""The tables that Lab 5's answers are tried on, and the slips in preparing them."""

from collections.abc import Callable
from contextlib import suppress

from pcalab.checks.functions import fresh_tables, through
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.trials import Cases, tried_on
from pcalab.checks.values import Array

ILL_PREPARED = (
    "not-centred",
    "whole-table",
    "along-rows",
    "unasked-scaling",
)
Test = Callable[..., None]


def tables(seed: int) -> Cases:
    """Two tables, each with a number of components to keep."""
    return {
        "a small table": (fresh_tables(6, seed)["tall"], 2),
        "a larger table": (fresh_tables(9, seed)["tall"], 4),
    }


def centred(X: Array) -> Given:
    return Given(X, prepare="centre")


def when_centred(test: Callable[[Given], object], X: Array) -> None:
    """Run `test` on the centred table. If only another preparation passes it, name that slip."""
    try:
        test(centred(X))
    except Mistake:
        others = [X, X - X.mean(), X - X.mean(axis=1, keepdims=True), Given(X).data]
        for kind, table in zip(ILL_PREPARED, others, strict=True):
            if passes(test, Given(table, prepare="nothing")):
                raise diagnose(kind) from None
        raise


def passes(test: Callable[..., object], *arguments: object) -> bool:
    with suppress(Mistake):
        test(*arguments)
        return True
    return False


def driven_by(
    driver: Callable[..., object], cases: Callable[[int], Cases], *, may_change: bool = True
) -> Callable[[Test], Test]:
    """Like `tried_on`, but the result is that of `driver(answer, *arguments)`.

    The driver runs beside the student's code, so it can handle classes and pipelines, which are
    not plain data and cannot be sent to the grader.
    """

    def decorate(test: Test) -> Test:
        tried = tried_on(cases, may_change=may_change)(test)
        return lambda answer, seed=0: tried(through(driver, answer), seed)

    return decorate
