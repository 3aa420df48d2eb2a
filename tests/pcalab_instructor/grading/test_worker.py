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
