"""Projecting rows that the fit has not seen."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from pcalab.checks import eigenpairs
from pcalab.checks.functions import fresh_tables
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.trials import (
    Cases,
    tried_on,
)
from pcalab.checks.values import Array, close, close_up_to_sign, nonzero, numbers, shaped
from pcalab.labs.pitfalls.tables import centred, first_column_apart

# project_new(train, test, k)


def _splits(seed: int) -> Cases:
    tall, long = fresh_tables(6, seed)["tall"], fresh_tables(9, seed)["tall"]
    return {
        "a small table": (first_column_apart(tall[:20]), tall[20:], 2),
        "fewer training rows than test rows": (long[:8], long[8:], 3),
    }


def _pipelines(train: Array, test: Array, k: int) -> Iterator[tuple[Array, str | None, str | None]]:
    """Scores by each way of fitting and preparing, the right one first, with its two slips."""
    sources = [train, np.vstack([train, test]), test]
    leaks = [None, "scaling-leak", "scaling-leak"]
    origins = [
        *zip((rows.mean(axis=0) for rows in sources), leaks, strict=True),
        (0, "not-centred"),
    ]
    units = [
        (rows.std(axis=0, ddof=less), leak)
        for rows, leak in zip(sources, leaks, strict=True)
        for less in (0, 1)
    ]
    units += [(1, "not-scaled"), (train.var(axis=0), "divided-by-variance")]
    for rows, fitting in zip(sources, [None, "axes-leak", "axes-leak"], strict=True):
        for unit, scaling in units:
            spectra = [Given(rows).spectrum, centred(rows / unit).spectrum]
            for spectrum, (origin, centring) in product(spectra, origins):
                yield (test - origin) / unit @ spectrum.vectors[:, :k], fitting, centring or scaling


def _read_new_scores(result: object, train: Array, test: Array, k: int) -> list[Mistake | None]:
    """The slips in fitting and in preparing. An answer that has neither form is raised."""
    found = nonzero(numbers(result, (None, None)))
    if len(found) in (len(train), len(train) + len(test)):
        raise diagnose("training-scores")
    if len(found) == len(test) and found.shape[1] != k:
        raise diagnose("k-fixed")
    found = shaped(found, (len(test), k))
    for scores, *slips in _pipelines(train, test, k):
        if close_up_to_sign(found, scores):
            return [diagnose(kind) if kind else None for kind in slips]
    given = Given(train)
    Z = (test - np.average(train, axis=0)) / np.sqrt(np.var(train, axis=0))
    W = np.linalg.lstsq(Z, found)[0]
    if not close(found, Z @ W):
        raise diagnose("wrong-new-scores")
    if np.count_nonzero(W.round(6)) == k:
        return [diagnose("features-for-scores"), None]
    mistake = eigenpairs.wrong_axes(W, [given.spectrum], given)
    return [diagnose("rescaled-scores") if mistake.code == "not-unit" else mistake, None]


@tried_on(_splits)
def training_axes(result: object, train: Array, test: Array, k: int) -> None:
    """The axes are those of the training rows alone."""
    if mistake := _read_new_scores(result, train, test, k)[0]:
        raise mistake


@tried_on(_splits, may_change=False)
def training_scaling(result: object, train: Array, test: Array, k: int) -> None:
    """So are the mean and the spread."""
    if mistake := _read_new_scores(result, train, test, k)[1]:
        uncentred = "The mean of the training rows has not been taken from the test rows."
        raise Mistake(mistake.code, uncentred) if mistake.code == "not-centred" else mistake
