"""The exercises of Lab 1. It is a practice lab, so its visible checks give the marks."""

from typing import Any

import numpy as np

from pcalab import checks
from pcalab.checks.trials import Cases
from pcalab.exercises import Checker
from pcalab.labs.steps import know_the_steps

check = Checker()
check.provide(
    given=lambda X_wine, Z, R: checks.Given(X_wine, Z=Z, R=R),
    plot=lambda fig, X_wine, Y_wine, Z_pca: checks.Scatter(
        lambda: fig, 3, checks.Given(X_wine), Y_wine, [Z_pca]
    ),
)
know_the_steps(check)


def _directions(seed: int, length: float) -> Cases:
    """Matrices, each with a vector of that length. Students see a small one that they can check."""
    if not seed:
        small, w = np.array([[1.0, 0.6], [0.6, 1.0]]), np.array([0.6, 0.8])
        return {f"a 2 by 2 matrix and a vector of length {length:g}": (small, length * w)}
    tables, random = checks.fresh_tables(seed=seed), np.random.default_rng(seed)
    cases: Cases = {}
    for shape in ("tall", "wide"):
        way = random.normal(size=tables[shape].shape[1:])
        way *= length / np.linalg.norm(way)
        cases[f"the covariances of a {shape} table"] = (np.cov(tables[shape].T), way)
    return cases


def _unit_length(function: Any, seed: int) -> None:
    checks.trial(function, checks.variance_along, _directions(seed, 1), may_change=True)


def _any_length(function: Any, seed: int) -> None:
    checks.trial(function, checks.variance_along, _directions(seed, 5))


exercise = check.exercise("class-means", "Exercise 1: the average wine of each cultivar")
exercise.part(
    "class_means", lambda class_means, wine: checks.class_means(class_means, wine, "Class label")
)

exercise = check.exercise("standardise", "Exercise 2: z-scores and correlations")
exercise.part("Z", lambda Z, given: checks.prepared(Z, given), weight=2)
exercise.part("R", lambda R, given: checks.matrix(R, given))

exercise = check.exercise("predictors", "Exercise 3: choose predictors for Hue")
exercise.part(
    "hue_predictors",
    lambda hue_predictors, wine: checks.predictors(
        hue_predictors, wine.drop(columns="Class label"), "Hue", count=3, limit=0.5
    ),
)

exercise = check.exercise(
    "variance-along",
    "Exercise 4: the variance along any direction",
    of="variance_along",
    once=["sd-along-axis", "brackets-missing"],
)
exercise.part("w of length 1", _unit_length).part("w of any length", _any_length)

exercise = check.exercise("eigenpairs", "Exercise 5: sorted eigenpairs")
exercise.part("eigen_vals", lambda eigen_vals, given: checks.eigenvalues(eigen_vals, given), 2)
exercise.part(
    "eigen_vecs",
    lambda eigen_vecs, given, eigen_vals: checks.eigenvectors(eigen_vecs, given, eigen_vals),
    weight=2,
)

exercise = check.exercise("explained", "Exercise 6: explained variance")
exercise.part("shares", lambda shares, given, eigen_vals: checks.shares(shares, given, eigen_vals))
exercise.part(
    "cumulative",
    lambda cumulative, given, eigen_vals, shares: checks.running_total(
        cumulative, given, eigen_vals, shares
    ),
)

exercise = check.exercise("project", "Exercise 7: three dimensions")
exercise.part("W_3D", lambda W_3D, given, eigen_vecs: checks.axes(W_3D, 3, given, eigen_vecs))
exercise.part("Z_pca", lambda Z_pca, given, W_3D: checks.scores(Z_pca, 3, given, W_3D))

exercise = check.exercise("scatter", "Exercise 8: the 3-D scatter plot")
exercise.part("points", lambda fig, plot: plot.points(), weight=2)
exercise.part("classes", lambda fig, plot: plot.classes(), weight=0.5)
exercise.part("axis labels", lambda fig, plot: plot.labels(), weight=0.5)
