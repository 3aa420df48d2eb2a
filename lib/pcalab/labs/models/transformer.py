"""PCA by the SVD: first as a function, and then as a class."""

from copy import deepcopy
from typing import Any

import numpy as np

from pcalab.checks import eigenpairs
from pcalab.checks.given import Given
from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, pair, slip, tried_on
from pcalab.checks.values import Array, close, close_up_to_sign, nonzero, numbers, usable
from pcalab.labs.models.tables import centred, driven_by, passes, tables, when_centred

# svd_pca(X)


def _whole_tables(seed: int) -> Cases:
    return {case: (X,) for case, (X, _) in tables(seed).items()}


def _thin_table(seed: int) -> Cases:
    X, _ = tables(seed)["a small table"]
    given = centred(X)
    scores = given.data @ given.spectrum.vectors * [1, 1, 1, 1, 1, 1e-10]
    return {"a table that is very thin in one direction": (scores @ given.spectrum.vectors.T,)}


def _results(result: object, X: Array) -> tuple[Any, Any]:
    d = X.shape[1]
    return pair(result, "`eigenvalues, axes`", (d,), (d, d))


@tried_on(_whole_tables)
def eigenvalues(result: object, X: Array) -> None:
    """The first result holds the eigenvalues of the covariance matrix."""
    when_centred(lambda given: eigenpairs.eigenvalues(_results(result, X)[0], given), X)


@tried_on(_whole_tables)
def axes(result: object, X: Array) -> None:
    """The second holds the axes, in the order of the student's own eigenvalues."""
    values, vectors = _results(result, X)
    when_centred(lambda given: eigenpairs.eigenvectors(vectors, given, values), X)


@tried_on(_thin_table, may_change=False)
def small_eigenvalues(result: object, X: Array) -> None:
    """The smallest eigenvalue is right beside the largest, whatever their order, unit or power."""
    found = nonzero(numbers(_results(result, X)[0], (X.shape[1],)))

    def test(given: Given) -> None:
        wanted = given.spectrum.values[-1] / given.spectrum.values[0]
        if not np.isclose(found.min() / found.max(), [wanted, wanted**0.5], 0.01, 0).any():
            eigenpairs.eigenvalues(np.sort(found)[::-1], given)
            raise diagnose("covariance-formed")

    when_centred(test, X)


# MyPCA(k)


def fitted(model_class: Any, train: Array, k: int) -> tuple[Any, ...]:
    """Whether `fit` returns its model, and the mean and axes that it keeps."""
    model = model_class(k)
    return model.fit(train) is model, *_kept(model)


def applied(model_class: Any, train: Array, k: int, method: str, rows: Array) -> Any:
    """The mean and axes of a fitted model, and what one of its methods makes of `rows`."""
    model = model_class(k)
    model.fit(train.copy())
    kept, result = _kept(model), getattr(model, method)(rows)
    return None if result is None else (*kept, result)


def _kept(model: object) -> list[Any]:
    return [deepcopy(getattr(model, name, None)) for name in ("mean_", "axes_")]


def _new_rows(seed: int) -> Cases:
    return {case: (X[7:], k, "transform", X[:7]) for case, (X, k) in tables(seed).items()}


def _new_scores(seed: int) -> Cases:
    return {
        case: (X, k, "inverse_transform", np.random.default_rng(seed).normal(0, 9, (7, k)))
        for case, (X, k) in tables(seed).items()
    }


@driven_by(fitted, tables)
def learns(result: Any, train: Array, k: int) -> None:
    """The model keeps the training mean and the first k axes."""
    _, mean, W = result
    for name, value in (("mean_", mean), ("axes_", W)):
        if value is None:
            raise diagnose("not-kept", name=name)
    if not close(numbers(mean).ravel(), np.average(train, axis=0)):
        raise diagnose("wrong-model-mean")
    if np.shape(W) == (train.shape[1],) * 2:
        raise diagnose("k-fixed")
    when_centred(lambda given: eigenpairs.axes(W, k, given), train)


@driven_by(fitted, tables, may_change=False)
def returns_itself(result: Any, train: Array, k: int) -> None:
    """`fit` returns the model, having learnt something."""
    if not result[0]:
        raise diagnose("fit-returns-other")
    if result[1] is None and result[2] is None:
        raise diagnose("not-kept", name="axes_")


def _own(mean: object, W: object, train: Array) -> tuple[Array, Array | None]:
    """The student's mean and axes, where they are fit to follow from. The mean may be ours."""
    d = train.shape[1]
    origin, own = usable(mean, (d,)), usable(W, (None, None))
    if origin is None:
        origin = np.average(train, axis=0) if usable([mean, 0], (2,)) is None else np.full(d, mean)
    own = own.T if own is not None and len(own) != d else own
    return origin, own if own is not None and len(own) == d and eigenpairs.telling(own) else None


@driven_by(applied, _new_rows, may_change=False)
def transforms(result: Any, train: Array, k: int, _method: str, rows: Array) -> None:
    """New rows get their coordinates along the right axes, or along the model's own."""
    origin, own = _own(result[0], result[1], train)
    found, right = nonzero(numbers(result[2])), centred(train).spectrum.vectors[:, :k]
    options = [right] if own is None else [right, own, own[:, :k]]
    if not any(close_up_to_sign(found, (rows - origin) @ W) for W in options):
        afresh = centred(rows)
        slips = {
            "mean-unused": [rows @ W for W in options],
            "transform-learns": [
                afresh.data @ W for W in [*options, afresh.spectrum.vectors[:, :k]]
            ],
        }
        raise slip(
            eigenpairs.columns(found, len(rows), k),
            slips,
            "wrong-scores",
            close_up_to_sign,
        )


@driven_by(applied, _new_scores, may_change=False)
def rebuilds(result: Any, train: Array, k: int, _method: str, scores: Array) -> None:
    """Each score moves a row from the mean along its axis."""
    origin, own = _own(result[0], result[1], train)
    found = nonzero(numbers(result[2], (len(scores), train.shape[1])))

    def test(start: Array) -> None:
        steps = np.linalg.lstsq(scores, found - start)[0].T
        signed = own is not None and close(steps, own[:, :k])
        unsigned = own is None and passes(eigenpairs.axes, steps, k, centred(train))
        if not close(found - start, scores @ steps.T) or not (signed or unsigned):
            raise diagnose("wrong-inverse")

    if not passes(test, origin):
        raise diagnose("mean-unused" if passes(test, 0 * origin) else "wrong-inverse")
