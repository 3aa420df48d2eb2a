"""Building a pipeline, and cross-validating a model."""

from typing import Any

import numpy as np

from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, slip
from pcalab.checks.values import Array, close, numbers
from pcalab.labs.models.tables import driven_by

# make_model(k)

_KINDS = {"MyPCA": "PCA", "PCA": "PCA", "LinearDiscriminantAnalysis": "LDA"}


def described(make_model: Any, k: int) -> list[tuple[str, bool, bool]] | str:
    """For each step, its kind, whether it is an object, and whether it was given `k`.

    The pipeline is not run, so that a mistake in the student's class is not charged again.
    """
    model = make_model(k)
    if not hasattr(model, "steps"):
        return "nothing" if model is None else "something else"
    found = []
    for _, step in model.steps:
        made = not isinstance(step, type)
        name = (type(step) if made else step).__name__
        if getattr(step, "with_std", True):  # a scaler that only centres changes nothing
            counts = [getattr(step, each, None) for each in ("k", "n_components")]
            found.append((_KINDS.get(name, name), made, k in counts))
    return found


def _counts(seed: int) -> Cases:
    return {"k = 3": (3,), "a larger k": (7 + seed % 11,)}


def _kinds(steps: Any) -> list[str]:
    if steps == "nothing":
        raise diagnose("returns-nothing")
    if isinstance(steps, str) or any(kind in ("list", "tuple") for kind, _, _ in steps):
        raise diagnose("not-a-pipeline")
    return [kind for kind, _, _ in steps]


@driven_by(described, _counts)
def right_steps(steps: Any, _k: int) -> None:
    """A PCA comes first, and then the classifier."""
    kinds = _kinds(steps)
    if "StandardScaler" in kinds:
        raise diagnose("unasked-scaling")
    if kinds != ["PCA", "LDA"]:
        raise diagnose("steps-reversed" if kinds == ["LDA", "PCA"] else "wrong-steps")
    if not all(made for _, made, _ in steps):
        raise diagnose("class-for-object")


@driven_by(described, _counts)
def follows_k(steps: Any, _k: int) -> None:
    """The PCA keeps k components."""
    if not any(kind == "PCA" and step[2] for kind, step in zip(_kinds(steps), steps, strict=True)):
        raise diagnose("k-unused")


# fold_accuracies(model, X, y, folds)


def validated(fold_accuracies: Any, X: Array, y: Array, folds: Array) -> Any:
    """What the student's function makes of a nearest-neighbour classifier."""
    from sklearn.neighbors import KNeighborsClassifier  # slow to import

    return fold_accuracies(KNeighborsClassifier(1, algorithm="kd_tree"), X, y, folds)


def _labelled(seed: int, folds: Array) -> tuple[Array, Array, Array]:
    random = np.random.default_rng(seed)
    y = random.integers(3, size=len(folds))
    return random.normal(size=(len(y), 4)) + 0.8 * y[:, None], y, folds


def _in_blocks(seed: int) -> Cases:
    return {"five folds of 30 rows": _labelled(seed, np.arange(150) // 30)}


def _scattered(seed: int) -> Cases:
    random = np.random.default_rng(seed)
    return {
        f"{len(sizes)} folds of unequal sizes": _labelled(
            seed, np.r_[2, 1, random.permutation(np.repeat(range(len(sizes)), sizes))]
        )
        for sizes in ([23, 40, 58], [13, 16, 18, 23, 29, 31, 37])
    }


def _accuracies(result: object, X: Array, y: Array, folds: Array) -> None:
    distances = ((X[:, None] - X) ** 2).sum(axis=2)

    def accuracy(fitted: Array, scored: Array) -> float:
        return float(np.mean(y[fitted][distances[scored][:, fitted].argmin(axis=1)] == y[scored]))

    members = np.arange(folds.max() + 1)[:, None] == folds
    found, wanted = numbers(result, (None,)), np.array(list(map(accuracy, ~members, members)))
    if not close(found, wanted):
        slips: dict[str, list[Any]] = {
            "scored-on-seen-rows": [np.ones(len(found)), [accuracy(~m, y >= 0) for m in members]],
            "folds-swapped": [list(map(accuracy, members, ~members))],
            "folds-averaged": [[wanted.mean()]],
            "percentages": [100 * wanted],
        }
        raise slip(found, slips, "folds-ignored")


equal_folds = driven_by(validated, _in_blocks)(_accuracies)
any_folds = driven_by(validated, _scattered, may_change=False)(_accuracies)
