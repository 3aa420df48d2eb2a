"""Checks of Lab 3's functions. Each public check is called as `check(function, seed=0)`.

They make up small chambers of their own, so marks do not depend on the votes that were loaded.
"""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from pcalab.checks import eigenpairs, preparing, projecting
from pcalab.checks.functions import K_FIXED, TIES, call
from pcalab.checks.given import Given
from pcalab.checks.marks import Diagnosis, Mistake, diagnosis
from pcalab.checks.pictures import Picture, picture
from pcalab.checks.pitfalls import (
    UNASKED_SCALING,
    Cases,
    multiple,
    pair,
    parallel,
    slip,
    tried_on,
)
from pcalab.checks.pitfalls import trying as trying  # for the lesson
from pcalab.checks.scatters import Scatter
from pcalab.checks.values import Array, close, close_up_to_sign, nonzero, numbers, shaped, usable
from pcalab.checks.variance import PERCENT
from pcalab.legco import Chamber

WORDS = np.array(["No", "Absent", "Yes", "Abstain", "Present"], dtype=object)


def lesson_table(chamber: Chamber) -> pd.DataFrame:
    """The encoded votes that the lesson works on, whatever the state of the student's answers."""
    return _as_numbers(chamber.votes)


def _as_numbers(votes: pd.DataFrame) -> pd.DataFrame:
    places = pd.Index(WORDS).get_indexer(votes.to_numpy().ravel()).reshape(votes.shape)
    return pd.DataFrame(np.where(places < 3, places - 1.0, 0), votes.index, votes.columns)


def _record(seed: int, members: int, divisions: int, words: int = 5) -> pd.DataFrame:
    """Two camps and some noise, in the first `words` of WORDS."""
    random = np.random.default_rng([seed, members])
    shape = (members, divisions)
    places = 1 + np.outer(*(random.choice([-1, 1], size) for size in shape))
    strays = random.random(shape) < random.uniform(0.3, 0.9, (members, 1))
    places = np.where(strays, random.integers(words, size=shape), places)
    places[:2] = random.permuted(np.tile([[0], [2]], divisions), axis=0)
    places[2, :words] = range(words)
    names = [f"Member {number}" for number in random.permutation(members)]
    columns = [f"20200101-{number + 1}" for number in range(divisions)]
    return pd.DataFrame(WORDS[places], pd.Index(names, name="member"), columns, dtype=object)


def _records(seed: int) -> Cases:
    return {
        "a small chamber": (_record(seed, 12, 20),),
        "a chamber whose record has only three of the words": (_record(seed, 7, 7, words=3),),
    }


def _tables(seed: int) -> Cases:
    wide, tall = (_as_numbers(_record(seed, *shape)).to_numpy() for shape in [(12, 20), (25, 8)])
    return {"a small chamber": (wide,), "a chamber with few divisions": (tall,)}


@lru_cache
def _givens(seed: int) -> dict[str, Given]:
    return {case: Given(X, prepare="centre", average=False) for case, (X,) in _tables(seed).items()}


def _composed(given: Given) -> Array:
    """The matrix that has the spectrum of `given`."""
    root = given.spectrum.vectors * np.sqrt(given.spectrum.values)
    return np.asarray(root @ root.T)


def _flipped(vectors: Array, seed: int) -> Array:
    return np.asarray(vectors * np.random.default_rng(seed).choice([-1, 1], vectors.shape[1]))


# 1. encode(votes)

YES_NO_SWAPPED = diagnosis(
    "yes-no-swapped", "Yes and No exchanged", "Yes and No have each other's numbers."
)
NO_AS_ZERO = diagnosis(
    "no-as-zero",
    "No counted as not voting",
    "No has become 0, so a member who opposes a motion looks like one who stayed away.",
    "the_chamber",
)
WRONG_CODES = diagnosis(
    "wrong-codes",
    "Yes and No given the wrong numbers",
    "Not every {word} has the number that the question gives it. Check its spelling and capitals.",
)
WORD_LEFT = diagnosis(
    "word-left",
    "A word of the record given no number",
    "{word} has been given no number. The record uses five words.",
)
TAKES_A_SIDE = diagnosis(
    "takes-a-side",
    "A vote for neither side counted for one",
    "{word} is not 0, so it is counted as taking a side.",
    "the_chamber",
)


def _codes(result: Any, votes: pd.DataFrame) -> dict[str, Array]:
    """What each word of the record became: NaN, where that is not a number."""
    if isinstance(result, pd.DataFrame) and set(result.index) == set(votes.index):
        result = result.loc[votes.index]  # stacking and unstacking sorts the labels
        result = result[votes.columns] if set(result) == set(votes) else result
    try:
        cells = np.array(result, dtype=object)
        codes = np.array([np.nan if isinstance(c, str) or pd.isna(c) else c for c in cells.flat])
        found = codes.astype(float).reshape(cells.shape)
    except (TypeError, ValueError):
        found = numbers(result)
    found, words = shaped(found, votes.shape), votes.to_numpy()
    return {word: found[words == word] for word in WORDS}


@tried_on(_records)
def yes_and_no(result: object, votes: pd.DataFrame) -> None:
    """Every Yes and every No has its number."""
    codes = _codes(result, votes)
    nonzero(np.concatenate(list(codes.values())))
    if (codes["Yes"] == -1).all() and (codes["No"] == 1).all():
        raise YES_NO_SWAPPED()
    if (codes["Yes"] == 1).all() and not codes["No"].any():
        raise NO_AS_ZERO()
    for word, code in [("Yes", 1), ("No", -1)]:
        if np.isnan(codes[word]).all():
            raise WORD_LEFT(word=word)
        if (codes[word] != code).any():
            raise WRONG_CODES(word=word)


@tried_on(_records, may_change=False)
def other_words(result: object, votes: pd.DataFrame) -> None:
    """The three other words count for neither side."""
    codes = _codes(result, votes)
    nonzero(np.concatenate(list(codes.values())))
    for word in ("Abstain", "Present", "Absent"):
        if np.isnan(codes[word]).any():
            raise WORD_LEFT(word=word)
        if codes[word].any():
            raise TAKES_A_SIDE(word=word)


# 2. scatter(X)

COVARIANCE = diagnosis(
    "covariance-for-scatter",
    "The covariance matrix given for the scatter matrix",
    "These are averages over the members, which make the covariance matrix. The scatter matrix "
    "holds sums.",
)


def _read_scatter(result: object, X: Array) -> tuple[Mistake | None, float]:
    """How the table was wrongly prepared, if it was, and the factor on its sums of products."""
    found, given = nonzero(numbers(result)), Given(X, prepare="centre", average=False)
    tables = {
        None: given.data,
        preparing.NOT_CENTRED: X,
        preparing.ALONG_ROWS: X - X.mean(axis=1, keepdims=True),
        preparing.WHOLE_TABLE: X - X.mean(),
        UNASKED_SCALING: Given(X).data,
    }
    mistake, by = multiple(found, {kind: np.inner(Z.T, Z.T) for kind, Z in tables.items()})
    if not by:
        preparing.matrix(found, given)
    return mistake, by or 1


@tried_on(_tables)
def centred_products(result: object, X: Array) -> None:
    """It is the scatter matrix of the centred table, but perhaps for a factor."""
    if mistake := _read_scatter(result, X)[0]:
        raise mistake


@tried_on(_tables, may_change=False)
def sums(result: object, X: Array) -> None:
    """The products are summed over the members, and not averaged."""
    by = _read_scatter(result, X)[1]
    if close(1 / by, len(X)) or close(1 / by, len(X) - 1):
        raise COVARIANCE()
    if not close(by, 1):
        raise preparing.WRONG_DIVISOR(factor=by)


# 3. top_eigenpairs(S, k)

WRONG_END = diagnosis(
    "wrong-end",
    "The smallest eigenvalues returned",
    "These come from the small end of the spectrum. The map needs the large end.",
    "turn_the_line",
)


def _matrices(seed: int) -> Cases:
    givens = _givens(seed)
    return {case: (_composed(givens[case]), k) for case, k in zip(givens, (5, 3), strict=True)}


def _read_eigenpairs(result: object, S: Array, k: int) -> tuple[object, object, Given]:
    values, vectors = pair(result, "`values, vectors`", (k,), (len(S), k))
    sizes, directions = np.linalg.eigh(S)
    root = (directions * np.sqrt(sizes.clip(min=0))).T
    return values, vectors, Given(root, prepare="nothing", average=False)


def _leading_values(result: object, S: Array, k: int) -> None:
    values, _, given = _read_eigenpairs(result, S, k)
    found, spectrum = numbers(values, (None,)), given.spectrum.values
    if len(found) != k:
        raise K_FIXED()
    if found.any() and close(np.sort(found)[::-1], spectrum[-k:], spectrum[0]):
        raise WRONG_END()
    eigenpairs.eigenvalues(found, given, k)


def _leading_vectors(result: object, S: Array, k: int) -> None:
    values, vectors, given = _read_eigenpairs(result, S, k)
    shape = numbers(vectors, real=False).shape
    if len(shape) == 2 and shape[0] == len(S) and shape[1] != k:
        raise K_FIXED()
    eigenpairs.eigenvectors(vectors, given, values, k)


leading_values = tried_on(_matrices)(_leading_values)
leading_vectors = tried_on(_matrices)(_leading_vectors)


def survives_ties(function: object, seed: int = 0) -> None:
    """Its eigenvectors are still right, and its argument unchanged, when eigenvalues are equal."""
    # eigsh starts at random, so only among many equal eigenvalues are two sure to tie exactly.
    # Up to 20 columns, it searches the whole space and misses none of them.
    S, k = np.kron(np.eye(10), [[5.0, 3.0], [3.0, 5.0]]) * 2 ** (seed % 5), 18 - seed % 3
    leading_vectors(function, seed)
    try:
        _leading_vectors(call(function, S, k, may_change=True), S, k)
    except Mistake:
        raise TIES() from None
    call(function, S, k)


# 4. energy_share(S, values)

SHARE_OF_ITSELF = diagnosis(
    "share-of-itself",
    "Eigenvalues divided by their own sum",
    "Your share is 1. The total must also count the eigenvalues that you were not given.",
    "how_many_components",
)
NOT_THE_TRACE = diagnosis(
    "not-the-trace",
    "The wrong total energy",
    "You have divided by something other than the total energy. Only the diagonal of S counts "
    "towards that, and here its entries are not 1.",
    "how_many_components",
)
ONE_COMPONENT = diagnosis(
    "one-component",
    "One component's share for the share of all",
    "This is the share of one component. The question asks what they hold together.",
    "how_many_components",
)
WRONG_SHARE = diagnosis(
    "wrong-energy-share",
    "Not the share of the energy",
    "This is not the energy along the given components as a share of the energy along all.",
    "how_many_components",
)


def _partial_spectra(seed: int) -> Cases:
    return {
        case: (S, np.linalg.eigvalsh(S)[: -k - 1 : -1]) for case, (S, k) in _matrices(seed).items()
    }


@tried_on(_partial_spectra, may_change=False)
def share_of_energy(result: object, S: Array, values: Array) -> None:
    """It is the share of the whole spectrum that `values` make up."""
    found, spectrum = numbers(result, ()), np.linalg.eigvalsh(S)
    shares = values / spectrum.sum()
    if not close(found, shares.sum(), 1):
        totals = np.array([S.sum(), np.abs(S).sum(), np.linalg.norm(S), (S**2).sum(), len(S), 1])
        slips = {
            PERCENT: [100 * shares.sum()],
            SHARE_OF_ITSELF: [1],
            ONE_COMPONENT: list(shares),
            NOT_THE_TRACE: list(values.sum() / totals),
        }
        raise slip(found, slips, WRONG_SHARE)


# 5. project_3d(Xc, vectors)


def _with_vectors(seed: int) -> Cases:
    return {
        case: (given.data, _flipped(given.spectrum.vectors[:, :k], seed))
        for (case, given), k in zip(_givens(seed).items(), (5, 4), strict=True)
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


# 6. draw_map(scores, groups)


def drawing(function: Callable[[], object], seed: int = 0) -> Scatter:
    """What a function, given as `lambda: draw_map`, draws for a made-up chamber."""
    _, given = _givens(seed).values()
    scores = given.data @ _flipped(given.spectrum.vectors[:, :3], seed)
    names = ["north", "south"] if seed % 2 else ["front bench", "gallery", "cross bench"]
    groups = np.random.default_rng(seed).permutation(np.resize(names, given.n))
    return Scatter(lambda: _drawn(function(), scores, groups), 3, given, groups, [scores])


def _drawn(function: object, scores: Array, groups: Array) -> Picture:
    """Read the function's figure, and close it so that the notebook does not show it."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    before = pyplot.get_fignums() if pyplot else []
    try:
        result = call(function, scores, groups, may_change=True)
        return picture(result[0] if type(result) is tuple and result else result)  # fig, ax
    finally:
        if pyplot:
            for number in set(pyplot.get_fignums()).difference(before):
                pyplot.close(number)


# 7. division_map(Xc, W)

CENTRED_AGAIN = diagnosis(
    "centred-again",
    "The transposed table centred again",
    "The transposed table has been centred afresh, as a PCA routine would do. That removes each "
    "member's mean, and asks a different question.",
    "forget_to_centre",
)
W_IGNORED = diagnosis(
    "w-ignored",
    "A new decomposition in place of the given axes",
    "Your columns belong to the leading components, but `W` held others. Use the `W` you are "
    "given: no new decomposition is needed.",
)
WRONG_TWINS = diagnosis(
    "wrong-transposed-axes",
    "Not the axes of the transposed table",
    "Column j should be an eigenvector of the members-by-members matrix, with the eigenvalue of "
    "column j of `W`. Yours is not.",
)


def _with_some_axes(seed: int) -> Cases:
    wide, tall = _givens(seed).values()
    return {
        "a small chamber": (wide.data, _flipped(wide.spectrum.vectors[:, :3], seed)),
        "the second and fourth axes": (tall.data, _flipped(tall.spectrum.vectors[:, [1, 3]], seed)),
    }


def _read_twins(result: object, Xc: Array, W: Array) -> tuple[object, object]:
    return pair(result, "`U, division_scores`", (len(Xc), W.shape[1]), W.shape)


def _twins(Xc: Array, W: Array) -> tuple[Array, dict[Diagnosis, list[Array]]]:
    """The transposed table's axes that go with `W`, and those that the usual slips give."""
    k = W.shape[1]
    leading, afresh = (Given(Xc.T, prepare=how).spectrum.vectors for how in ("nothing", "centre"))
    chosen = np.abs(leading.T @ Xc @ W).argmax(axis=0)
    return leading[:, chosen], {W_IGNORED: [leading[:, :k]], CENTRED_AGAIN: [afresh[:, :k]]}


@tried_on(_with_some_axes)
def transposed_axes(result: object, Xc: Array, W: Array) -> None:
    """The first result holds the unit axes of the transposed table that go with those in `W`."""
    U = eigenpairs.columns(nonzero(numbers(_read_twins(result, Xc, W)[0])), len(Xc), W.shape[1])
    right, slips = _twins(Xc, W)
    if not close_up_to_sign(U, right):
        raise slip(U, {eigenpairs.NOT_UNIT: [right], **slips}, WRONG_TWINS, parallel)


@tried_on(_with_some_axes, may_change=False)
def division_scores(result: object, Xc: Array, W: Array) -> None:
    """The second holds the divisions' coordinates along those axes, or along the student's."""
    U, scores = _read_twins(result, Xc, W)
    found, own = nonzero(numbers(scores)), usable(U, (len(Xc), None))
    right = _twins(Xc, W)[0]
    allowed = [right, own] if own is not None and eigenpairs.telling(own) else [right]
    if any(close_up_to_sign(found, Xc.T @ axes) for axes in allowed):
        return
    found = eigenpairs.columns(found, *W.shape)
    afresh = Given(Xc.T, prepare="centre").data
    slips = {projecting.WHITENED: [W], CENTRED_AGAIN: [afresh @ axes for axes in allowed]}
    raise slip(found, slips, projecting.WRONG_SCORES, parallel)


# 8. absence_correlation(votes, score)

ZERO_AS_ABSENT = diagnosis(
    "zero-as-absent",
    "Other words counted as absence",
    "Members who were in the chamber are counted as absent. Abstain and Present are "
    "both attendance.",
    "the_chamber",
)
NOT_A_CORRELATION = diagnosis(
    "not-a-correlation",
    "A covariance, slope or square for a correlation",
    "This is a relative of Pearson's r, such as a covariance, a slope or r squared, but not r.",
    "correlation_explorer",
)
WRONG_ABSENCE = diagnosis(
    "wrong-absence",
    "Not the correlation with absence",
    "This is not Pearson's r, over the members, between the score and how often each was Absent.",
    "the_chamber",
)


def _with_a_score(seed: int) -> Cases:
    cases: Cases = {}
    for case, shape in [("a small chamber", (12, 40)), ("a larger chamber", (30, 30))]:
        votes = _record(seed, *shape)
        noise = np.random.default_rng(seed).normal(0, 3, len(votes))
        missed = np.isin(votes, WORDS[1]).sum(axis=1)
        cases[case] = (votes, 1.7 * (missed - np.median(missed)) + noise)
    return cases


@tried_on(_with_a_score, may_change=False)
def absence(result: object, votes: pd.DataFrame, score: Array) -> None:
    """It is the correlation of the score with absence, of either sign."""
    found, words = np.abs(numbers(result, ())), votes.to_numpy()
    counts = [np.isin(words, WORDS[at]).mean(axis=1) for at in ([1], [1, 3], [1, 4], [1, 3, 4])]
    r, *others = np.abs(Given(np.transpose(counts)).data.T @ Given(score[:, None]).data).ravel()
    r, n = r / len(score), len(score)
    if not any(close(found, r * by, 1) for by in (1, n / (n - 1), (n - 1) / n)):
        spreads = [by * counts[0].std() for by in (1, votes.shape[1])]
        relatives = [r**2] + [r * s * score.std() * by for s in spreads for by in (1, n / (n - 1))]
        relatives += [r * (s / score.std()) ** power for s in spreads for power in (1, -1)]
        slips = {ZERO_AS_ABSENT: [other / n for other in others], NOT_A_CORRELATION: relatives}
        raise slip(found, slips, WRONG_ABSENCE)
