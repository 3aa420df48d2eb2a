"""The exercises of Lab 2. It is an assignment, so these look at form only.

The parts that earn marks are defined in the notebook's hidden tests.
"""

from typing import Any

from pcalab import checks
from pcalab.checks import eigenpairs
from pcalab.checks.values import Array, numbers
from pcalab.exercises import Checker
from pcalab.labs import findings
from pcalab.labs.findings import among, leaders, whole_number
from pcalab.labs.steps import know_the_steps

__all__ = ["among", "check", "leaders"]

SLIPS = [
    "smallest",
    "swapped",
    "skipped",
    "not-unit",
    "rows-for-columns",
    "rows-reordered",
    "both-reversed",
    "raw-matrix",
    "not-centred",
    "divided-by-variance",
]
"""The slips in `projection_matrix` that spoil its result on every table."""


def _plot(k: int) -> Any:
    return lambda fig, X_load, Y_load, Z, Z_pca2, Z_pca3: checks.Scatter(
        lambda: fig, k, checks.Given(X_load, Z=Z), Y_load, [Z_pca2, Z_pca3]
    )


def _values(eigen_vals: object, D: int) -> None:
    eigenpairs.refuse_other_result(eigen_vals, D)
    numbers(eigen_vals, (D,))


def _returns_axes(projection_matrix: object, X_load: Array, D: int) -> None:
    numbers(checks.call(projection_matrix, X_load, 2, may_change=True), (D, 2))


check = Checker()
check.provide(
    # The table is made again from the id, so that no table of the student's can take its place.
    df_load=lambda load_table, STUDENT_ID="": load_table(STUDENT_ID),
    X_load=lambda df_load: df_load.drop(columns="Class label").to_numpy(dtype=float),
    Y_load=lambda df_load: df_load["Class label"].to_numpy(),
    attributes=lambda df_load: [str(name) for name in df_load.columns.drop("Class label")],
    results=findings.results,
    N=lambda X_load: X_load.shape[0],
    D=lambda X_load: X_load.shape[1],
    given=lambda X_load, Z, R: checks.Given(X_load, Z=Z, R=R),
    plot_2D=_plot(2),
    plot_3D=_plot(3),
    tried=lambda projection_matrix, X_load, seed: checks.AxesFunction(
        lambda: projection_matrix, X_load, seed
    ),
)
know_the_steps(check)

exercise = check.exercise("standardise", "1. Standardise", own_work=True)
exercise.form(lambda Z, N, D: numbers(Z, (N, D)))
exercise.form(lambda R, D: numbers(R, (D, D)))

exercise = check.exercise("eigenpairs", "2. Eigenpairs", needs=["R"], own_work=True)
exercise.form(_values)
exercise.form(lambda eigen_vecs, D: numbers(eigen_vecs, (D, D), real=False))

exercise = check.exercise("project", "3. Project", needs=["Z", "eigen_vecs"], own_work=True)
exercise.form(lambda W_2D, D: numbers(W_2D, (D, 2)))
exercise.form(lambda W_3D, D: numbers(W_3D, (D, 3)))
exercise.form(lambda Z_pca2, N: numbers(Z_pca2, (N, 2)))
exercise.form(lambda Z_pca3, N: numbers(Z_pca3, (N, 3)))

exercise = check.exercise("scatter", "4. Plot", needs=["Z_pca2"])
exercise.form(lambda fig: checks.panels(fig, 2), "the 2-D panel")
exercise.form(lambda fig: checks.panels(fig, 3), "the 3-D panel")

exercise = check.exercise("projection-matrix", "5. One function", own_work=True, once=SLIPS)
exercise.form(_returns_axes)

exercise = check.exercise("lossless", "6. Lose nothing")
exercise.form(lambda k_lossless, D: whole_number(k_lossless, 1, D))

exercise = check.exercise("ninety", "7. Keep 90%")
exercise.form(lambda k_90, D: whole_number(k_90, 1, D))

exercise = check.exercise("classes", "8. Tell the classes apart")
exercise.form(lambda class_component, D: whole_number(class_component, 1, min(5, D)))

exercise = check.exercise("dominant", "9. Forget to standardise")
exercise.form(
    lambda dominant_attribute, attributes: findings.one_of(dominant_attribute, attributes)
)

exercise = check.exercise("odd-row", "10. Find the odd row")
exercise.form(lambda worst_row, N: whole_number(worst_row, 0, N - 1))
