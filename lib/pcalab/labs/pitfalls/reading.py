"""What a component says about the features and the classes."""

from typing import Any

import numpy as np

from pcalab.checks import eigenpairs, preparing
from pcalab.checks.functions import Arguments, Planted
from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, parallel, slip, tried_on
from pcalab.checks.values import Array, close, close_up_to_sign, nonzero, numbers
from pcalab.decomposition import pca
from pcalab.labs.pitfalls.tables import centred, plain_tables

# loadings_of(X, scores)


def _with_scores(seed: int) -> Cases:
    (tall,), (wide,) = plain_tables(seed).values()
    return {
        case: (X, fit.scores.to_numpy(), Planted(loadings=fit.loadings.to_numpy()))
        for case, X, fit in [
            ("a small table", tall, pca(tall, 2)),
            ("a wide table, not standardised", wide, pca(wide, 3, standardise=False)),
        ]
    }


@tried_on(_with_scores)
def loading_sizes(result: object, X: Array, scores: Array, planted: Planted) -> None:
    """Each loading is as large as the correlation."""
    right, given = planted.loadings, Given(X)
    found = eigenpairs.columns(nonzero(numbers(result)), *right.shape)
    if any(
        close(np.abs(found), np.abs(right) * by) for by in (*given.conventions, *given.stretches)
    ):
        return
    if close(found, right**2):
        raise diagnose("signs-lost")
    if close_up_to_sign(found, given.spectrum.vectors[:, : right.shape[1]]):
        raise diagnose("axes-for-loadings")
    raise slip(
        found,
        {"covariances-for-loadings": [right, right * X.std(axis=0)[:, None]]},
        "wrong-loadings",
        parallel,
    )


@tried_on(_with_scores, may_change=False)
def loading_signs(result: object, X: Array, scores: Array, planted: Planted) -> None:
    """Each has the correlation's sign, unless its whole column is mirrored."""
    right = planted.loadings
    found = eigenpairs.columns(nonzero(numbers(result)), *right.shape)
    clear = np.abs(right) > 1e-3
    if not close_up_to_sign(np.sign(found) * clear, np.sign(right) * clear):
        raise diagnose("signs-lost" if (found >= 0).all() else "wrong-loadings")


# between_share(scores, labels)


def _classes(seed: int, names: list[Any], sizes: list[int]) -> Arguments:
    """Scores that are the sum of a centre for each class, and of noise with mean 0 in each."""
    random, k = np.random.default_rng(seed), 2 + len(sizes) % 2
    members = np.repeat(range(len(sizes)), sizes)
    centres = np.linspace(-1, 1, len(sizes))[:, None] * [1, 3, 0.7][:k]
    centres += random.normal(0, 0.1, centres.shape)
    centres -= np.average(centres, axis=0, weights=sizes)
    noise = np.vstack([centred(random.normal(size=(n, k)) * [4, 1, 0.8][:k]).data for n in sizes])
    planted = Planted(centres=centres, noise=noise, sizes=np.repeat(sizes, sizes))
    order = random.permutation(len(members))
    return (centres[members] + noise)[order], np.array(names)[members][order], planted


def _between(result: object, scores: Array, labels: Array, planted: Planted) -> None:
    found, total = nonzero(numbers(result, (scores.shape[1],))), scores.var(axis=0)
    means, sizes, squares = planted.centres, planted.sizes, planted.noise**2 / len(scores) / total
    right = 1 - squares.sum(axis=0)
    corrected = sizes / (sizes - 1) @ squares  # each class's variance over N − 1
    for by in centred(scores).conventions:
        if any(
            close(found, share, 1)
            for share in (right * by, 1 - (1 - right) * by, 1 - corrected * by)
        ):
            return
    if close(found, 100 * right):
        raise diagnose("percentages")
    slips = {
        "within-classes": [1 - right, corrected, right / (1 - right)],
        "unweighted-classes": [means.var(axis=0) / total, (means**2).sum(axis=0) / total],
        "not-own-variance": [right * total],
    }
    raise slip(found, slips, "wrong-between", preparing.factor)


def _equal(seed: int) -> Cases:
    return {"three equal classes": _classes(seed, [1, 2, 3], [20] * 3)}


def _unequal(seed: int) -> Cases:
    trees = ["oak", "ash", "elm", "yew"]
    return {
        "three unequal classes": _classes(seed, [1, 2, 3], [31, 9, 16]),
        "four classes named by words": _classes(seed, trees, [8, 25, 12, 15]),
    }


equal_classes = tried_on(_equal)(_between)
any_classes = tried_on(_unequal, may_change=False)(_between)
