"""The examples in docs/exercises.md that belong to Lab 2."""

import copy
import re

import nbformat
import pytest

import corpus
from pcalab import checks

LAB = "02-projection"
GUIDE = (corpus.SOURCE.parent / "docs" / "exercises.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
TEST, DATA = (
    next(block for block in BLOCKS if word in block) for word in ('"lost"', "make_dataset")
)
SETUP = next(cell.source for cell in corpus.notebook(LAB).cells if cell.id == "setup")


@pytest.fixture
def extended(monkeypatch):
    """Lab 2 with the guide's exercise at its end."""
    lab = copy.deepcopy(corpus.notebook(LAB))
    for id, source, grading in [
        ("lost", "lost = eigen_vals[2:].sum()", {"solution": True}),
        ("test-lost", TEST, {"grade": True, "points": 2}),
    ]:
        lab.cells.append(nbformat.v4.new_code_cell(source, id=id, metadata={"nbgrader": grading}))
    monkeypatch.setattr(corpus, "notebook", lambda _: lab)


RISING = "eigen_vals, eigen_vecs = np.linalg.eigh(R)"


@pytest.mark.usefixtures("extended")
@pytest.mark.parametrize(
    ("answers", "code"),
    [
        ({}, ""),
        ({"lost": "lost = np.var(Z - Z_pca2 @ W_2D.T, axis=0, ddof=1).sum()"}, ""),
        ({"standardise": "Z = X_load - X_load.mean(0)\nR = np.cov(Z.T)"}, ""),
        ({"eigenpairs": RISING}, ""),
        ({"eigenpairs": RISING, "lost": "lost = eigen_vals[:-2].sum()"}, ""),
        ({"eigenpairs": "", "lost": "lost = np.linalg.eigvalsh(R)[:-2].sum()"}, ""),
        ({"eigenpairs": "eigen_vals = np.ones(15)"}, "lost: wrong"),
        ({"eigenpairs": "eigen_vals = np.eye(15)[0]"}, "lost: wrong"),
        ({"lost": "lost = eigen_vals[:2].sum()"}, "lost: mistake 1"),
        ({"lost": "lost = eigen_vals[3:].sum()"}, "lost: wrong"),
        ({"lost": "lost = eigen_vals[2:]"}, "shape"),
        ({"lost": "lost = ..."}, "undefined"),
    ],
)
def test_the_added_exercise_is_marked(answers, code):
    outcome = corpus.run(LAB, answers)["test-lost"]
    assert (outcome.earned, outcome.parts[0].code) == (0 if code else 2, code)


def test_a_test_that_lacks_its_last_call_gives_nothing_and_says_why():
    outcome = corpus.run(LAB, {"test-odd-row": TEST.replace("check.marks()", "")})["test-odd-row"]
    assert (outcome.earned, outcome.parts[0].hint) == (0, "The cell must end on check.marks().")


def test_the_added_exercise_takes_at_most_six_lines():
    assert len([line for line in TEST.splitlines() if line[:3] not in ("", "###")]) <= 6


@pytest.mark.parametrize(
    "line",
    [
        DATA,
        "return pcalab.load_wine()",
        "return pcalab.load_wine().iloc[:, :5].astype({'Class label': str})",
        "return pcalab.load_wine().query('`Class label` < 3')",
    ],
)
def test_the_data_can_be_changed(line):
    setup = SETUP.replace(
        "return pcalab.make_dataset(student=student)", line.strip().splitlines()[-1].strip()
    )
    assert setup != SETUP
    for outcome in corpus.run(LAB, {"setup": setup}).values():
        assert outcome.earned == outcome.points, outcome.parts


def test_the_listed_checks_exist():
    listed = re.findall(r"^\| `(\w+)\(", GUIDE, re.MULTILINE)
    assert listed
    assert set(listed) <= set(checks.__all__)
