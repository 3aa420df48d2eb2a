"""What a student reads under an answer, in the shipped labs."""

import json
import re

import pytest

from corpus import HIDDEN, LABS, SOURCE, notebook, run, visible
from pcalab.labs import wine

WINE, ALONG = "01-wine", "def variance_along(R, w):\n    "
PANEL = "fig = plt.figure()\nax = fig.add_subplot(projection='3d')\n"


def shown(cell, answer, lab=WINE):
    return repr(visible(lab, {cell: answer})[f"test-{cell}"])


def alone(code, names):
    exec(f"from pcalab.labs.wine import check\nresult = {code}", names)
    return repr(names["result"])


@pytest.mark.parametrize("lab", LABS)
def test_each_check_is_one_call_that_agrees_with_its_heading_and_points(lab):
    for cell in notebook(lab).cells:
        if cell.id.startswith("test-"):
            code = HIDDEN.sub("", cell.source).split("\n")
            assert [line.partition(" ")[0][:6] for line in code if line] == ["from", "check("]
    (path,) = (SOURCE.with_name("release") / lab).glob("*.ipynb")
    assert "recorded-checks" not in [cell["id"] for cell in json.loads(path.read_bytes())["cells"]]


def test_a_result_reads_as_plain_text_and_as_html():
    result = visible(WINE, {"eigenpairs": "eigen_vals, eigen_vecs = np.linalg.eigh(R)"})
    assert repr(result["test-eigenpairs"]).splitlines() == [
        "Exercise 5: sorted eigenpairs — 2 of 4 marks",
        "✗ eigen_vals (0 of 2): Your eigenvalues rise, so your first column is the direction of "
        "least variance.",
        "✓ eigen_vecs (2 of 2)",
        "To see why, run pcalab.demos.turn_the_line() in a new cell.",
    ]
    assert "<code>pcalab.demos.turn_the_line()</code>" in result["test-eigenpairs"]._repr_html_()


def test_a_visible_check_may_give_up_the_search_for_a_slip_but_marking_does_not(monkeypatch):
    answers = {"variance-along": ALONG + "return (w @ R @ w.reshape(13)) / (w @ w)"}
    assert " 1 of 2 marks" in repr(visible(WINE, answers)["test-variance-along"])
    monkeypatch.setattr("pcalab.exercises.checker.PATIENCE", 0)
    assert " 0 of 2 marks" in repr(visible(WINE, answers)["test-variance-along"])
    assert run(WINE, answers)["test-variance-along"].earned == 1


def test_a_students_error_stays_text():
    result = visible(WINE, {"variance-along": ALONG + "raise ValueError('<img src=x>')"})
    assert "ValueError: &lt;img src=x&gt;" in result["test-variance-along"]._repr_html_()


def test_after_a_restart_it_names_the_cells_to_run():
    steps = r"“Exercise 2: .*”, your answer to “Exercise 5: .*” and your answer above"
    assert re.search(f"Run the set-up cell at the top, .*{steps}", alone("check('project')", {}))
    names = {}
    exec(next(cell.source for cell in notebook(WINE).cells if cell.id == "setup"), names)
    said = alone("check('project')", names)
    assert re.search(f"W_3D and Z_pca are not defined yet. Run your answer to {steps}", said)
    assert "set-up" not in said and "Write your answer" not in said
    assert alone("check.progress()", names).count("not checked") == len(wine.check.exercises) - 1


def test_an_answer_that_needs_a_blank_one_says_so():
    said = repr(visible(WINE, {"eigenpairs": "eigen_vals = eigen_vecs = ..."})["test-explained"])
    assert "needs your answer to “Exercise 5: sorted eigenpairs”. Write that first." in said
    said = repr(visible(WINE, {"project": "W_3D = Z_pca = ..."})["test-scatter"])
    assert "needs your answer to “Exercise 7: three dimensions”" in said  # its figure is empty


def test_a_function_that_uses_the_notebooks_variable_is_told_which():
    said = shown("variance-along", "def variance_along(S, w):\n    return w @ R @ w / (w @ w)")
    assert "1 of 2 marks" in said and "uses R, which is not one of its arguments" in said


def test_only_a_visible_check_names_what_was_typed_in():
    answers = {"variance-along": ALONG + "return w @ R @ w.reshape(13) / (w @ w)"}
    assert "has 13 typed into it" in repr(visible(WINE, answers)["test-variance-along"])
    assert "has a number typed" in run(WINE, answers)["test-variance-along"].parts[0].hint


def test_lab_5_names_an_earlier_answer_that_is_wrong_and_the_inputs_of_an_error():
    answers = {
        "svd-pca": "def svd_pca(X):\n    raise NotImplementedError()",
        "whiten": "def whiten(X, k):\n    T = (X - X.mean(0)) @ svd_pca(X)[1][:, :k]\n"
        "    return T / T.std(0)",
        "fold-accuracies": "def fold_accuracies(model, X, y, folds):\n    return range(folds)",
    }
    said = {name: repr(result) for name, result in visible("05-models", answers).items()}
    assert "2 of 2 marks" in said["test-whiten"] and "calls your svd_pca" in said["test-whiten"]
    assert "model = KNeighborsClassifier" in said["test-fold-accuracies"]
    assert "folds = an array of shape (150,)" in said["test-fold-accuracies"]


def test_a_slip_that_writes_into_the_data_does_not_change_what_is_right():
    slip = "X_wine[:] = np.cumsum(X_wine, axis=0)\nZ = (X_wine - X_wine.mean(0)) / X_wine.std(0)"
    answers = {"standardise": f"{slip}\nR = Z.T @ Z / len(Z)"}
    result = visible(WINE, answers)["test-standardise"]
    assert result.status == "1 of 3 marks"
    assert "X_wine is no longer what the set-up cell makes" in repr(result)
    answers = {
        "eigenpairs": f"{slip}\ndel Z\nU, eigen_vals, _ = np.linalg.svd(np.corrcoef(X_wine.T))"
    }
    assert "✗ eigen_vals" in repr(visible(WINE, answers)["test-eigenpairs"])


def test_only_a_visible_check_shows_an_errors_message_and_input():
    answers = {"variance-along": ALONG + "raise KeyError(f'saw {len(w)}')"}
    said = repr(visible(WINE, answers)["test-variance-along"])
    assert "KeyError: 'saw 2'" in said and "w = an array of shape (2,): [0.6 0.8]" in said
    assert not any("saw" in part.hint for part in run(WINE, answers)["test-variance-along"].parts)


@pytest.mark.parametrize(
    ("cell", "answer", "said"),
    [
        ("variance-along", ALONG + "return w.T @ R @ w / w.T @ w", "brackets round the whole"),
        ("variance-along", ALONG + "return (w * R * w).sum()", "* multiplies entry by entry"),
        ("variance-along", ALONG + "return w.T @ R @ w / w.T @ w", "costs marks once"),
        ("variance-along", ALONG + "return R[0, 0]", "Compare your code"),
        ("eigenpairs", "eigen_vecs, eigen_vals = np.linalg.eigh(R)", "two results changed places"),
        ("eigenpairs", "eigen_vals = eigen_vecs = np.linalg.eigh(R)", "Unpack them"),
        ("explained", "shares = cumulative = np.outer(eigen_vals, [1, 2])", "that of a vector"),
        ("explained", "shares = cumulative = 1.0", "Its shape is that of a single number"),
        ("eigenpairs", "eigen_vecs = np.linalg.eigh(R)", "two results under one name"),
        ("class-means", "class_means = wine.groupby('Class label').mean", "Call it with brackets"),
        ("scatter", PANEL + "ax.scatter(*Z_pca[Y_wine == 3].T)", "before the loop"),
        ("scatter", PANEL + "ax.scatter(*Z_pca.T)", "the x axis or the y axis or the z axis"),
        ("class-means", "class_means = wine.groupby('Class label')", "not been summarised"),
        ("explained", "shares = cumulative = (v / 13 for v in eigen_vals)", "is an iterator"),
        ("scatter", PANEL + "ax.scatter(*Z_pca.T)\nfig = fig, ax", "✓ points"),
        ("scatter", "fig = {'data': [], 'layout': {}}", "If you drew it with plotly"),
    ],
)
def test_a_hint_names_the_true_cause(cell, answer, said):
    assert said in shown(cell, answer)


def test_the_assignment_refuses_before_hand_in_what_it_cannot_mark():
    assert "cannot be marked" in shown("scatter", "fig = object()", "02-projection")
    swapped = "eigen_vecs, eigen_vals = np.linalg.eigh(R)"
    assert "changed places" in shown("eigenpairs", swapped, "02-projection")
