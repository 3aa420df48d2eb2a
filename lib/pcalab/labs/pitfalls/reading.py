"""What a component says about the features and the classes."""

from typing import Any

import numpy as np

from pcalab.checks import eigenpairs, preparing
from pcalab.checks.functions import Arguments
from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, parallel, slip, tried_on
from pcalab.checks.values import Array, close, close_up_to_sign, nonzero, numbers
from pcalab.labs.pitfalls.tables import centred, plain_tables

# loadings_of(X, scores)


def _with_scores(seed: int) -> Cases:
    (tall,), (wide,) = plain_tables(seed).values()
    return {
        case: (given.X, given.data @ given.spectrum.vectors[:, :k])
        for case, given, k in [
            ("a small table", Given(tall), 2),
            ("a wide table, not standardised", centred(wide), 3),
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
def loading_signs(result: object, X: Array, scores: Array) -> None:
    """Each has the correlation's sign, unless its whole column is mirrored."""
    found, right = _read_loadings(result, X, scores)
    clear = np.abs(right) > 1e-3
    if not close_up_to_sign(np.sign(found) * clear, np.sign(right) * clear):
        raise diagnose("signs-lost" if (found >= 0).all() else "wrong-loadings")


# between_share(scores, labels)


def _classes(seed: int, names: list[Any], sizes: list[int]) -> Arguments:
    random = np.random.default_rng(seed)
    members = random.permutation(np.repeat(range(len(sizes)), sizes))
    centres = np.linspace(-1, 1, len(sizes))[:, None] * [0.4, 3, 1] + random.normal(
        0, 0.1, (len(sizes), 3)
    )
    given = centred(centres[members] + random.normal(size=(len(members), 3)) * [4, 1, 0.8])
    return given.data @ given.spectrum.vectors[:, : 2 + len(sizes) % 2], np.array(names)[members]


def _between(result: object, scores: Array, labels: Array) -> None:
    found, n = nonzero(numbers(result, (scores.shape[1],))), len(scores)
    members = (labels[:, None] == np.unique(labels)).astype(float)
    sizes, means = members.sum(axis=0), np.linalg.lstsq(members, scores)[0]
    squares, total = members.T @ (scores - members @ means) ** 2, scores.var(axis=0)
    right = 1 - squares.sum(axis=0) / n / total
    corrected = sizes / (sizes - 1) @ squares / n / total  # each class's variance over N − 1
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
