"""A lab's set-up runs once for many students, and yet each is marked as if alone."""

import pytest

import ordinary_labs as labs
from courses import by_student
from ordinary_labs import answer, check, code
from pcalab_instructor.commands import build, grade
from pcalab_instructor.course import results
from pcalab_instructor.course.release import Release

SETUP = """
import os, random
from pathlib import Path
from pcalab import checks
random.seed(1)
here, lines = Path.cwd(), open("lines.txt", "rb", buffering=0)
"""
TRACES = {
    "memory": "assert not hasattr(checks, 'seen')\nchecks.seen = True",
    "a file": "assert not (here / 'seen').exists()\n(here / 'seen').touch()",
    "the place in a file": "assert lines.readline() == b'one\\n'",
    "random numbers": "assert random.random() == random.Random(1).random()",
}


def graded(folder, test, answers):
    setup = labs.graded(code(SETUP, "setup"), "setup", locked=True)
    cells = [setup, answer("x", "x = 1"), check("test", "", f"checks.Marks()\n{test}\nassert x")]
    lab = labs.new_lab(folder, cells, {"lines.txt": "one\ntwo\n"})
    build.run(lab.course)
    release = Release.of(lab)
    for student, value in enumerate(answers):
        labs.hand_in(lab, f"s{student:02d}", {"x": f"x = {value}"}, release=release)
    grade.run(lab)
    return lab


@pytest.mark.parametrize("trace", TRACES)
def test_no_test_finds_a_trace_of_another_students(trace, tmp_path, capsys):
    lab = graded(tmp_path, TRACES[trace], [1, 1, 0] * 4)
    assert "ordinary test" not in capsys.readouterr().out
    assert [each.total for each in by_student(lab).values()] == [1, 1, 0] * 4


@pytest.mark.parametrize("status", [0, 1])
def test_a_worker_that_dies_costs_only_its_own_student(status, tmp_path):
    lab = graded(tmp_path, f"if x == 2: os._exit({status})", [1, 2, 0] * 4)
    assert [each.total for each in by_student(lab).values()] == [1, None, 0] * 4
    assert results.load(lab, "s01").retry


def test_a_visible_test_sets_off_a_students_function_as_it_does_under_nbgrader(tmp_path):
    hidden = "marks = checks.Marks()\nwith marks.part(1, 'it'):\n    assert {}\nmarks.total()"
    cells = [
        labs.graded(code("from pcalab import checks", "setup"), "setup", locked=True),
        answer("f", "def f():\n    return 1\nn = 1"),
        check("test-f", "checks.form(f=lambda: checks.call(f))", hidden.format("f")),
        check("test-n", "checks.form(n=lambda: checks.numbers(n))", hidden.format("n == 1")),
    ]
    lab = labs.new_lab(tmp_path, cells)
    build.run(lab.course)
    labs.hand_in(lab, "s1", {"f": "n = 0\ndef f():\n    global n\n    n += 1\n    return n"})
    grade.run(lab)
    assert by_student(lab)["s1"].total == 2


def test_students_who_draw_formulas_are_marked_like_the_rest(tmp_path):
    title = "1\nimport matplotlib.pyplot as plt\nassert not plt.get_fignums()\nplt.title('{}')"
    lab = graded(tmp_path, "", [title.format(text) for text in ("$x^2$", "x", "$y_1$")])
    for student, standing in by_student(lab).items():
        outputs = results.load_cells(lab, student, lab.sources[0].stem)[1]["outputs"]
        assert standing.total == 1
        assert sum("image/png" in each.get("data", {}) for each in outputs) == 1
