"""Lab 1: every number and claim in its prose, and what a student with no answers sees."""

import ast
import re
from itertools import combinations
from math import comb

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.decomposition import PCA

import pcalab
from corpus import blank, cases, notebook, run, visible
from pcalab.decomposition import noise_band

LAB = "01-wine"
CELLS = {cell.id: cell for cell in notebook(LAB).cells}
PROSE = {id: cell.source for id, cell in CELLS.items() if cell.cell_type == "markdown"}

WINE = pcalab.load_wine()
TABLE, CLASSES = WINE.drop(columns="Class label"), WINE["Class label"]
R, Z = TABLE.corr(), (TABLE - TABLE.mean()) / TABLE.std(ddof=0)
FIT = pcalab.pca(TABLE)


def figures():
    """Each figure that the prose quotes, by the cell that quotes it."""
    values, ratios, loadings = FIT.eigenvalues.to_numpy(), FIT.ratios.to_numpy(), FIT.loadings
    r, (alcohol, proline) = R.loc["Alcohol", "Proline"], Z.loc[0, ["Alcohol", "Proline"]]
    kept, half = ratios[:2].sum(), 0.5**0.5
    spreads = TABLE["Proline"].std() / TABLE["Nonflavanoid phenols"].std()
    within = TABLE[CLASSES == 1].corr().loc["Flavanoids", "Color intensity"]
    return {
        "title": [f"{len(TABLE)} wines", f"{TABLE.shape[1]} measurements"],
        "ask-class-means": [f"{round(spreads, -2):,.0f} times"],
        "reveal-all-pairs": [f"are {comb(13, 2)},", f"{comb(100, 2):,}"],
        "predict-explorer": [
            f"{R.loc['Total phenols', 'Flavanoids']:.3f}",
            f"{R.loc['Flavanoids', 'Color intensity']:.2f}",
        ],
        "reveal-correlation": [f"{within:.2f}"],
        "predict-line": [f"{r:.3f}"],
        "reveal-line": [f"{1 + r:.3f}"],
        "ask-eigenpairs": ["NumPy 2.5"],
        "reveal-two-by-two": [f"{1 + r:.3f}", f"{1 - r:.3f}", f"{half:.3f}"],
        "ask-explained": [f"{values[0]:.3f}", f"{values[-1]:.3f}", f"up to {values.sum():.0f}"],
        "reveal-how-many": [
            *(f"{share:.1%}" for share in (*ratios[:3], ratios[:3].sum())),
            f"{loadings.loc['Flavanoids', 'PC1'] ** 2:.0%}",
        ],
        "project-2d": [
            *(f"{z:.2f}" for z in (alcohol, proline, half * (alcohol + proline))),
            f"{half:.3f}",
        ],
        "reveal-scores": [f"{kept:.1%}"],
        "ask-project": [f"{name} ({r:.2f})" for name, r in loadings["PC1"].nlargest(2).items()],
        "differences": [f"{PCA().fit(Z).explained_variance_[0]:.3f}", f"{values[0]:.3f}"],
        "interpret": [
            *(f"{name} ({r:.2f})" for name, r in loadings["PC2"].nlargest(3).items()),
            f"{kept:.1%}",
            f"{1 - kept:.1%}",
        ],
    }


def test_every_decimal_in_the_prose_is_computed():
    quoted = figures()
    for id, text in PROSE.items():
        for figure in quoted.get(id, []):
            assert figure in text
            text = text.replace(figure, "")
        assert set(re.findall(r"\d\.\d+", text)) <= {"0.5"}, id  # the limit in exercise 3


def test_the_claims_about_the_table():
    assert set(CLASSES.head()) == {1}
    assert CLASSES.is_monotonic_increasing
    assert TABLE["Alcohol"].min() < 13 < TABLE["Alcohol"].head().min()
    assert R.abs().mask(np.eye(13, dtype=bool)).max().idxmax() == "Total phenols"
    assert all(
        part.corr().loc["Flavanoids", "Color intensity"] > 0.3 for _, part in TABLE.groupby(CLASSES)
    )
    strong = [name for name in R.index.drop("Hue") if abs(R.loc[name, "Hue"]) > 0.5]
    trios = [list(trio) for trio in combinations(strong, 3)]
    assert sum((R.loc[trio, trio].abs() > 0.5).sum().sum() == 3 for trio in trios) == 2


def test_the_claims_about_the_components():
    assert list(FIT.eigenvalues > noise_band(TABLE)["high"]) == [True] * 3 + [False] * 10
    assert FIT.loadings.loc["Ash", "PC1"] ** 2 < 1e-3
    assert FIT.scores["PC2"].groupby(CLASSES).mean().lt(0).to_list() == [False, True, False]
    plane = FIT.scores[["PC1", "PC2"]]
    centres = plane.groupby(CLASSES).mean()
    nearest = np.linalg.norm(plane.to_numpy()[:, None] - centres.to_numpy(), axis=2).argmin(axis=1)
    assert (nearest + 1 == CLASSES).mean() > 0.95
    side = FIT.scores[["PC2", "PC3"]].groupby(CLASSES)
    assert ((side.mean().loc[1] - side.mean().loc[3]).abs() < side.std().min() / 2).all()


def test_eig_is_always_complex_from_the_numpy_that_the_lab_names():
    values = np.linalg.eig([[1, 0.644], [0.644, 1]]).eigenvalues
    assert np.iscomplexobj(values) == (np.lib.NumpyVersion(np.__version__) >= "2.5.0")


def test_the_solutions_give_the_published_figures():
    names = {}
    run(LAB, names=names)
    assert names["eigen_vals"][[0, 1, 2, -1]] == pytest.approx(
        [4.70585025, 2.49697373, 1.44607197, 0.10337794]
    )
    axis = names["W_3D"][:4, 0] * np.sign(names["W_3D"][0, 0])
    assert axis == pytest.approx([0.1443294, -0.24518758, -0.00205106, -0.23932041], abs=1e-7)


@pytest.mark.filterwarnings(  # The two that are ignored come from ipywidgets 7.7 itself.
    "error", "ignore:The `ipykernel.comm.Comm` class", "ignore:Deprecated in traitlets"
)
def test_the_lesson_runs_with_no_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in CELLS.values():
        if {"setup", "lesson-only"} & {*cell.metadata.get("tags", [])}:
            exec(cell.source, names)
            plt.close("all")
    saved = np.load(tmp_path / "output" / "Z_pca.npy")
    pcalab.checks.scores(saved, 3, pcalab.checks.Given(TABLE))
    assert plt.imread(tmp_path / "output" / "wine-pca-2d.png").std() > 0


def test_cells_that_marking_skips_define_nothing_an_answer_could_need():
    cells = list(CELLS.values())[: list(CELLS).index("scatter")]
    skipped = [cell.source for cell in cells if "lesson-only" in cell.metadata.get("tags", [])]
    nodes = list(ast.walk(ast.parse("\n".join(skipped))))
    bound = {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    assert bound == {"ax", "cultivar", "mask"}  # the worked example's own loop
    assert not any(isinstance(node, ast.alias | ast.FunctionDef) for node in nodes)


def test_visible_checks_alone_give_full_marks_or_say_what_to_do():
    assert all(visible(LAB).values())
    assert {result.status for result in visible(LAB, blank(LAB)).values()} == {"to do"}


@pytest.mark.parametrize("id", [id for id in CELLS if id.startswith("test-")])
def test_a_mistake_is_named_at_once(id):
    case = next(case for case in cases(LAB) if case.loses == (id,))
    hint = next(part.hint for part in run(LAB, case.answers)[id].parts if part.code)
    assert hint.replace("`", "") in repr(visible(LAB, case.answers)[id])
