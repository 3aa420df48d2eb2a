"""The maps of the members and of the divisions."""

import sys
from collections.abc import Callable

import numpy as np

from pcalab.checks import eigenpairs, projecting
from pcalab.checks.functions import Planted, call
from pcalab.checks.given import Given
from pcalab.checks.pictures import Picture, picture
from pcalab.checks.scatters import Scatter
from pcalab.checks.trials import (
    Cases,
    pair,
    parallel,
    slip,
    tried_on,
)
from pcalab.checks.values import Array, close_up_to_sign, nonzero, numbers, usable
from pcalab.labs.legco.chambers import flipped, givens

# project_3d(Xc, vectors)


def _with_vectors(seed: int) -> Cases:
    return {
        case: (given.data, flipped(given.spectrum.vectors[:, :k], seed))
        for (case, given), k in zip(givens(seed).items(), (5, 4), strict=True)
    }


def _read_projection(result: object, Xc: Array) -> tuple[object, object, Given]:
    given = Given(Xc, prepare="centre", average=False)
    return *pair(result, "`W_3D, scores`", (given.d, 3), (given.n, 3)), given


@tried_on(_with_vectors)
def three_axes(result: object, Xc: Array, vectors: Array) -> None:
    """The first result is the 3-D projection matrix."""
    W, _, given = _read_projection(result, Xc)
    eigenpairs.axes(W, 3, given, vectors)


@tried_on(_with_vectors, may_change=False)
def three_scores(result: object, Xc: Array, vectors: Array) -> None:
    """The second holds the members' coordinates along the student's axes."""
    W, scores, given = _read_projection(result, Xc)
    projecting.scores(scores, 3, given, W)


# draw_map(scores, groups)


def made_up_map(seed: int = 0) -> tuple[Array, Array]:
    """The scores and the groups of a small invented chamber."""
    _, given = givens(seed).values()
    scores = given.data @ flipped(given.spectrum.vectors[:, :3], seed)
    names = ["north", "south"] if seed % 2 else ["front bench", "gallery", "cross bench"]
    return scores, np.random.default_rng(seed).permutation(np.resize(names, given.n))


def drawing(function: Callable[[], object], seed: int = 0) -> Scatter:
    """What a function, given as `lambda: draw_map`, draws for a made-up chamber."""
    (_, given), (scores, groups) = givens(seed).values(), made_up_map(seed)
    return Scatter(lambda: _drawn(function(), scores, groups), 3, given, groups, [scores])


def _drawn(function: object, scores: Array, groups: Array) -> Picture:
    """Read the function's figure, and close it so that the notebook does not show it."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    before = pyplot.get_fignums() if pyplot else []
    try:
        return picture(call(function, scores, groups, may_change=True))
    finally:
        if pyplot:
            for number in set(pyplot.get_fignums()).difference(before):
                pyplot.close(number)


# division_map(Xc, W)


def _with_some_axes(seed: int) -> Cases:
    cases: Cases = {}
    choices = {"a small chamber": [0, 1, 2], "the second and fourth axes": [1, 3]}
    for (case, chosen), given in zip(choices.items(), givens(seed).values(), strict=True):
        U, _, rows = np.linalg.svd(given.data, full_matrices=False)
        planted = Planted(U=U[:, chosen], first=U[:, : len(chosen)])
        cases[case] = (given.data, flipped(rows[chosen].T, seed), planted)
    return cases


def _read_twins(result: object, Xc: Array, W: Array) -> tuple[object, object]:
    return pair(result, "`U, division_scores`", (len(Xc), W.shape[1]), W.shape)


@tried_on(_with_some_axes)
def transposed_axes(result: object, Xc: Array, W: Array, planted: Planted) -> None:
    """The first result holds the unit axes of the transposed table that go with those in `W`."""
    U = eigenpairs.columns(nonzero(numbers(_read_twins(result, Xc, W)[0])), *planted.U.shape)
    if not close_up_to_sign(U, planted.U):
        afresh = Given(Xc.T, prepare="centre").spectrum.vectors[:, : W.shape[1]]
        slips = {"not-unit": [planted.U], "w-ignored": [planted.first], "centred-again": [afresh]}
        raise slip(U, slips, "wrong-transposed-axes", parallel)


@tried_on(_with_some_axes, may_change=False)
def division_scores(result: object, Xc: Array, W: Array, planted: Planted) -> None:
    """The second holds the divisions' coordinates along those axes, or along the student's."""
    U, scores = _read_twins(result, Xc, W)
    found, own = nonzero(numbers(scores)), usable(U, (len(Xc), None))
    allowed = [planted.U, own] if own is not None and eigenpairs.telling(own) else [planted.U]
    if not any(close_up_to_sign(found, Xc.T @ axes) for axes in allowed):
        afresh = Given(Xc.T, prepare="centre").data
        slips = {"rescaled-scores": [W], "centred-again": [afresh @ axes for axes in allowed]}
        raise slip(eigenpairs.columns(found, *W.shape), slips, "wrong-scores", parallel)
