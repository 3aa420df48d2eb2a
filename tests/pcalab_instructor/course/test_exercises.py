"""The manual's lab about rain, from its source to its marks, here and under plain nbgrader."""

import ast
import csv
import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from courses import Work, by_student, command, new_lab, scores
from pcalab_instructor.commands import build, grade, init
from pcalab_instructor.course import Course
from pcalab_instructor.course.exercises import Exercises
from pcalab_instructor.course.release import Release

GUIDE = (Path(__file__).parents[3] / "docs" / "exercises.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```python\n(.*?)\n```", GUIDE, re.DOTALL)
SETUP, ANSWER, TEST = BLOCKS[:3]
FUNCTION_TEST = next(block for block in BLOCKS if "anomalies" in block)
SPREAD_TEST = """from pcalab import check
check("gaps", "spread")
### BEGIN HIDDEN TESTS
check.answer("gaps", lambda rain, typical: abs(rain - typical), weight=3)
check.answer("spread", lambda gaps: gaps.mean())
check.marks()
### END HIDDEN TESTS"""
PICTURE = {"image/png": "U0VDUkVUIFBJQ1RVUkU="}
STUDENTS = {  # their answers, and the marks of the three tests
    "right": ({}, [2, 2, 3]),
    "mean": ({"typical": "typical = rain.mean()"}, [0, 2, 3]),
    "signs": ({"spread": "gaps = rain - typical\nspread = gaps.mean()"}, [2, 0.5, 3]),
    "spoilt": ({"typical": "rain *= 2\ntypical = np.median(rain)\nrain = rain / 2"}, [0, 2, 3]),
    "tied": ({"anomalies": "def anomalies(x):\n    return x - rain.mean()"}, [2, 2, 0]),
    "blank": (
        {
            "typical": "typical = ...",
            "spread": "gaps = spread = ...",
            "anomalies": "def anomalies(x):\n    raise NotImplementedError()",
        },
        [0, 0, 0],
    ),
}


def cell(name, source, points=None, make=new_code_cell):
    is_answer = "BEGIN SOLUTION" in source
    flags = {"grade_id": name, "schema_version": 3, "solution": is_answer, "locked": not is_answer}
    flags |= {"grade": bool(points)} | ({"points": points} if points else {})
    return make(
        source, id=name, metadata={"nbgrader": flags, "tags": ["setup"] * (name == "setup")}
    )


def solution(code, indent=""):
    return "\n".join(indent + line for line in ["### BEGIN SOLUTION", *code, "### END SOLUTION"])


def write_lab(root):
    written = cell("why", solution(["![](attachment:my%20plot.png)"]), 1, new_markdown_cell)
    written.attachments = {"my plot.png": PICTURE}
    question = new_markdown_cell("## Why\n![](attachment:sky.png)", id="ask-why")
    question.attachments = {"sky.png": {"image/png": "U0tZ"}}
    cells = [
        cell("setup", SETUP),
        new_markdown_cell("## A typical day", id="ask-typical"),
        cell("typical", ANSWER),
        cell("test-typical", TEST, 2),
        new_markdown_cell("## Spread (4 marks)", id="ask-spread"),
        cell("spread", solution(["gaps = np.abs(rain - typical)", "spread = np.mean(gaps)"])),
        cell("test-spread", SPREAD_TEST, 2),
        new_markdown_cell("## Anomalies", id="ask-anomalies"),
        cell("anomalies", "def anomalies(x):\n" + solution(["return x - np.mean(x)"], "    ")),
        cell("test-anomalies", FUNCTION_TEST, 3),
        new_code_cell("anomalies(rain)", id="try"),
        question,
        written,
        new_code_cell("check.progress()", id="progress"),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    (root / "source" / "rain").mkdir(parents=True)
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, root / "source" / "rain" / "Rain.ipynb")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    init.copy(root := tmp_path_factory.mktemp("rain"))
    shutil.rmtree(root / "source")
    write_lab(root)
    build.run(course := Course.open(root))
    for student, (answers, _) in STUDENTS.items():
        Work(course.lab("rain"), **answers).submit(student)
    return course.lab("rain")


def released(lab):
    return nbformat.read(lab.folder("release") / "Rain.ipynb", 4)


def test_the_release_has_the_marks_and_the_names_and_nothing_secret(lab):
    notebook = released(lab)
    cells = {cell.id: cell.source for cell in notebook.cells}
    assert cells["ask-spread"] == "## Spread (2 marks)"
    assert cells["ask-why"].startswith("## Why (1 mark)\n")
    assert cells["spread"] == "# YOUR CODE HERE\ngaps = ...\nspread = ..."
    assert cells["test-typical"] == 'from pcalab import check\n\ncheck("typical")'
    text = json.dumps(notebook)
    assert "U0tZ" in text
    assert not re.search(rf"{PICTURE['image/png']}|lambda|np\.me|2031|normal", text)
    record = json.loads(ast.literal_eval(cells["recorded-checks"].partition("recorded")[2]))
    assert not any("values" in part for part in record["gaps"]["parts"])  # it is not for practice
    assert "values" in record["typical"]["parts"][0]
    assert not re.search(r"2\.2|storm", cells["recorded-checks"])


def test_a_student_sees_what_to_do_in_a_real_kernel(lab, tmp_path):
    notebook = released(lab)
    cells = {cell.id: cell for cell in notebook.cells}
    cells["typical"].source = "typical = rain.mean()"
    cells["spread"].source = "gaps = rain[1:]\nspread = ..."
    again = ["def anomalies(x):\n    return x - x.avg()", cells["test-anomalies"].source]
    notebook.cells += map(new_code_cell, again)
    NotebookClient(notebook).execute(cwd=tmp_path)  # it raises if Run All would stop

    def shown(cell):
        (output,) = cell.outputs
        assert output.output_type in ("display_data", "stream")
        return output.get("text") or output.data["text/plain"]

    (hint,) = re.findall(r"```text\n(.*?)\n```", GUIDE, re.DOTALL)
    assert shown(cells["test-typical"]) == hint
    assert "✗ gaps: Its shape is (6,), and should be (7,)." in shown(cells["test-spread"])
    assert "replace ... with your code for spread" in shown(cells["test-spread"])
    assert "needs your anomalies" in shown(cells["try"])
    assert "0 of 3 checks pass" in shown(cells["progress"])
    assert "○ Anomalies (to do)" in shown(cells["progress"])
    for said in ["Line 2, in anomalies: return x - x.avg()", "no attribute 'avg'", "x = an array"]:
        assert said in shown(notebook.cells[-1])


def test_the_grader_gives_the_marks_and_the_hints(lab):
    grade.run(lab)
    found = by_student(lab)
    assert {s: scores(found[s]) for s in found} == {s: STUDENTS[s][1] for s in STUDENTS}
    assert found["mean"].questions[0].parts[0].hint.startswith("One storm")
    assert [part.points for part in found["signs"].questions[1].parts] == [1.5, 0.5]
    assert found["tied"].questions[2].parts[0].code == "notebook-variable"


def test_unconfigured_nbgrader_gives_the_same_marks(lab, tmp_path):
    write_lab(tmp_path)
    chosen = ["signs", "spoilt", "blank"]
    for student in chosen:
        shutil.copytree(lab.folder("submitted", student), tmp_path / "submitted" / student / "rain")
    for line in ["generate_assignment rain", "autograde rain", "export"]:
        command(f"nbgrader {line}", tmp_path)
    with (tmp_path / "grades.csv").open() as file:
        totals = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert totals == {student: sum(STUDENTS[student][1]) for student in chosen}
    (tmp_path / "nbgrader_config.py").touch()
    plain = Course.open(tmp_path).lab("rain")
    assert "attachment:my plot.png would be released" in next(build.leaks(plain, Release.of(plain)))


def test_nbgraders_own_command_releases_the_same_cells(lab):
    built = [cell.source for cell in released(lab).cells]
    command("nbgrader generate_assignment rain --force", lab.course.root)
    assert [cell.source for cell in released(lab).cells] == built


def test_build_names_a_mistake_that_cannot_be_computed(lab, tmp_path, capsys):
    init.copy(tmp_path)
    notebook = nbformat.read(lab.sources[0], 4)
    test = next(cell for cell in notebook.cells if cell.id == "test-typical")
    test.source = test.source.replace("rain.mean()", "rain.average()")
    (tmp_path / "source" / "rain").mkdir()
    nbformat.write(notebook, tmp_path / "source" / "rain" / "Rain.ipynb")
    build.run(Course.open(tmp_path), "rain")
    said = [line for line in capsys.readouterr().out.splitlines() if "check.mistake" in line]
    assert len(said) == 1 and "number 1 of typical" in said[0]


def test_a_lab_with_a_check_of_its_own_is_left_alone():
    cells = [new_markdown_cell("## One"), cell("test-one", 'check("one")', 2)]
    notebook, _ = Exercises().preprocess(new_notebook(cells=cells), {})
    assert [each.source for each in notebook.cells] == ["## One", 'check("one")']


def test_validate_on_a_blank_lab_says_what_to_do(lab):
    said = command("nbgrader validate Rain.ipynb", lab.folder("release"))
    assert "VALIDATION FAILED ON 4 CELL(S)" in said
    assert "with your code for typical" in said
    assert "Partial credit" not in said


def test_an_exercise_added_to_lab_2_follows_through_on_each_students_table(tmp_path):
    lab = new_lab(tmp_path, whole=True)
    notebook = nbformat.read(lab.sources[0], 4)
    test = next(block for block in BLOCKS if '"lost"' in block)
    notebook.cells += [
        cell("lost", solution(["lost = eigen_vals[2:].sum()"])),
        cell("test-lost", test, 2),
    ]
    next(each for each in notebook.cells if each.id == "test-project").metadata.nbgrader.points = 2
    nbformat.write(notebook, lab.sources[0])
    build.run(lab.course)
    own = {"student_id": 'STUDENT_ID = "s42"'}
    rising = "eigen_vals, eigen_vecs = np.linalg.eigh(R)"
    Work(lab, **own, eigenpairs=rising, lost="lost = eigen_vals[:-2].sum()").submit("rising")
    borrowed = (
        "fit = pcalab.pca(X_load)\nW_2D, W_3D = fit.axes.values[:, :2], fit.axes.values[:, 1:4]"
    )
    Work(lab, **own, project=f"{borrowed}\nZ_pca2, Z_pca3 = Z @ W_2D, Z @ W_3D").submit("borrowed")
    grade.run(lab)
    found = by_student(lab)
    marks = {s: {q.name: q.score for q in found[s].questions} for s in found}
    assert (marks["rising"]["test-lost"], marks["borrowed"]["test-project"]) == (2, 1.5)
    assert any("come from `pcalab.pca`" in note for note in found["borrowed"].notes)
    assert not any("come from" in note for note in found["rising"].notes)
