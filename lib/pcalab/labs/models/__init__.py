"""The exercises of Lab 5."""

from functools import partial
from importlib import import_module

from pcalab.exercises import Checker
from pcalab.labs.models import pipelines, predicting, scores, transformer
from pcalab.labs.models.tables import ILL_PREPARED

__all__ = ["check"]


def _stand_in(name: str) -> list[object]:
    return [getattr(import_module(f"{__name__}.stand_ins"), name)]  # scikit-learn is slow to import


check = Checker()
check.know(**{name: partial(_stand_in, name) for name in ("svd_pca", "MyPCA", "whiten")})
_ILL_CHOSEN = [*ILL_PREPARED, "k-fixed", "smallest", "skipped", "swapped", "rows-for-columns"]

exercise = check.exercise(
    "svd-pca", "Exercise 1: PCA by the SVD", of="svd_pca", own_work=True, once=ILL_PREPARED
)
exercise.part("eigenvalues", transformer.eigenvalues)
exercise.part("axes", transformer.axes)
exercise.part("very small eigenvalues", transformer.small_eigenvalues)

exercise = check.exercise(
    "my-pca", "Exercise 2: fit, transform and inverse_transform", of="MyPCA", own_work=True
)
exercise.part("what fit learns", transformer.learns, weight=2)
exercise.part("fit returns the model, and leaves X alone", transformer.returns_itself)
exercise.part("transform", transformer.transforms)
exercise.part("inverse_transform", transformer.rebuilds)

exercise = check.exercise(
    "make-model", "Exercise 3: put it in a pipeline", of="make_model", once=["k-unused"]
)
exercise.part("the steps", pipelines.right_steps)
exercise.part("k components", pipelines.follows_k)

exercise = check.exercise(
    "fold-accuracies",
    "Exercise 4: cross-validation",
    of="fold_accuracies",
    most_repairs=40,
    once=["percentages", "folds-averaged"],
)
exercise.part("five equal folds", pipelines.equal_folds, weight=2)
exercise.part("any folds", pipelines.any_folds)

exercise = check.exercise(
    "whiten", "Exercise 5: whiten", of="whiten", own_work=True, once=_ILL_CHOSEN
)
exercise.part("the first k components", scores.leading_components)
exercise.part("variance 1", scores.unit_variance)

exercise = check.exercise(
    "pcr", "Exercise 6: principal component regression", of="pcr", once=["coefficients-of-scores"]
)
exercise.part("the coefficients", predicting.coefficients, weight=2)
exercise.part("the intercept", predicting.intercept)

exercise = check.exercise(
    "row-errors",
    "Exercise 7: the error of each row",
    of="row_errors",
    once=[*ILL_PREPARED, "distance-not-squared", "error-per-feature", "error-not-by-row"],
)
exercise.part("the training rows", predicting.training_errors)
exercise.part("new rows", predicting.new_errors)

exercise = check.exercise(
    "kernel-scores",
    "Exercise 8: kernel PCA",
    of="kernel_scores",
    own_work=True,
    once=[*_ILL_CHOSEN, "kernel-not-centred"],
)
exercise.part("the first k components", scores.kernel_components, weight=2)
exercise.part("their lengths", scores.kernel_lengths)
