import pytest

from pcalab_instructor.course.notebooks import Cell
from pcalab_instructor.grading import lessons
from pcalab_instructor.grading.repair import repair


@pytest.mark.parametrize(
    ("code", "runs"),
    [
        ("x = 1", False),
        ("x = colours[0]", True),
        ("colours = colours[:2]", True),
        ("colours = 1\nx = colours", False),
        ("if x:\n    colours = 1\nx = colours", True),
        ("def f():\n    return colours", True),
        ("def f(colours):\n    'Mix the colours.'\n    return colours", False),
        ("def f(colours=colours):\n    return colours", True),
        ("for n in 'ab':\n    colours += n", True),
        ("del colours", True),
        ("print(letter)", False),
        ("def paint(): pass", True),
        ("paint = lambda letters: letters", True),
        ("paint = (letter for letter in 'rgb')", True),
        ("class paint: pass", True),
        ("paint = list", False),
        ("%timeit len(colours)", True),
        ("colours?", True),
        ("print(globals())", True),
    ],
)
def test_a_lesson_cell_runs_whenever_a_students_cell_could_tell(code, runs):
    source = "colours = [letter for letter in paint('rgb')]"
    lesson = Cell("code", source, "lesson", {"tags": ["lesson-only"]})
    steps, _ = repair([lesson, Cell("code", code)], [lesson])
    assert (steps[0] not in lessons.to_skip(steps, [0], {})) is runs
    assert lessons.to_skip(steps, [], {}) == set()


@pytest.mark.parametrize(
    ("code", "idle"),
    [
        ("checks.form(Z=lambda: checks.numbers(Z, (len(X), X.shape[1])))", True),
        ("checks.form(Z=lambda: Z.sort())", False),
        ("checks.numbers(np.random.rand(3))", False),
        ("checks.numbers(Z := 1)", False),
        ("Z[0] *= -1\nchecks.numbers(Z)", False),
        ("from pcalab import checks", False),
        ("%time checks.numbers(Z)", False),
    ],
)
def test_a_visible_test_is_left_out_only_if_it_can_change_nothing(code, idle):
    assert lessons.only_checks(code) is idle
