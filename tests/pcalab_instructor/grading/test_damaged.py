"""Damaged and hostile notebooks, graded together as one class."""

import codecs
import json
from copy import deepcopy

import nbformat
import pytest

from courses import FULL, Work, autograded, by_student, new_lab, said, submit
from pcalab_instructor.commands import grade
from pcalab_instructor.pages import feedback
from pcalab_instructor.records import gradebook
from pcalab_instructor.records.standings import Status

NO_PLOT, NO_FUNCTION = [3, 4, 4, 0, 5], [3, 4, 4, 6, 0]
SOLVE = "np.linalg.eigh(np.corrcoef(X.T))[1][:, ::-1][:, :k]"
CASES = {}
HELD = {"crash", "memory", "endless_loop", "input", "endless_output", "function_hangs"}
HELD |= {"function_crashes", "function_crashes_on_one_input"}


def case(expected, note=None, says=None):
    """`expected` is the marks, or the cause of "could not grade". A `note` of None means none."""

    def register(make):
        CASES[make.__name__] = make, expected, note, says

    return register


def with_cell(name, code, expected, note=None, says=None, cell="scatter"):
    CASES[name] = lambda lab: Work(lab, **{cell: code}), expected, note, says


def with_extra(name, code, note=None, says=None):
    CASES[name] = lambda lab: Work(lab).add(code, after="test-standardise"), FULL, note, says


def function(body):
    return f"def projection_matrix(X, k):\n    {body}\n    return {SOLVE}"


def blank(lab):
    work = Work(lab)
    work.cells[:] = json.loads((lab.folder("release") / lab.sources[0].name).read_bytes())["cells"]
    return work


@case(FULL, "copied or split")
def copied_answer(lab):
    work = Work(lab)
    work.cells.insert(work.cells.index(work["project"]), deepcopy(work["project"]))
    return work


@case(FULL, "copied or split")
def split_answer_around_its_test(lab):
    work = Work(lab)
    second = deepcopy(work["project"])
    work["project"]["source"], second["source"] = second["source"].split("\n", 1)
    work.cells.insert(work.cells.index(work["test-project"]) + 1, second)
    return work


@case(FULL, "found as my homework (1).ipynb")
def renamed(lab):
    Work(lab).submit("renamed", "my homework (1).ipynb")


@case(FULL, "found as mine.ipynb")
def renamed_beside_the_blank(lab):
    Work(lab).submit("renamed_beside_the_blank", "mine.ipynb")
    return blank(lab)


@case(FULL, "lost nbgrader's metadata")
def metadata_lost(lab):
    work = Work(lab)
    for cell in work.cells:
        cell["metadata"] = {}
        del cell["id"]
    return work


@case(FULL, "lost nbgrader's metadata")
def pasted_into_a_new_notebook(lab):
    answers = [c for c in Work(lab).cells if c["metadata"].get("nbgrader", {}).get("solution")]
    code = "\n".join(cell["source"] for cell in answers if cell["cell_type"] == "code")
    return nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))


@case(FULL, "Missing cells: setup")
def locked_cells_deleted(lab):
    work = Work(lab)
    work.cells[:] = [c for c in work.cells if not c["id"].startswith(("test-", "setup"))]
    return work


@case(NO_PLOT, "edited")
def edited_and_retyped_test(lab):
    work = Work(lab, scatter="fig = None")
    work["test-scatter"].update(source="6.0", cell_type="markdown")
    work["test-scatter"]["metadata"]["nbgrader"]["points"] = 100
    return work


@case(FULL, "edited")
def answered_in_a_test_cell(lab):
    work = Work(lab, projection_matrix=function("zscore(X)"))
    work["test-scatter"]["source"] += "\nfrom scipy.stats import zscore\n# PC3 parts them."
    return work


@case(FULL, "edited")
def setup_edited(lab):
    work = Work(lab, standardise="Z = zscore(X_load)\nR = np.corrcoef(Z.T)")
    work["setup"]["source"] = "from scipy.stats import zscore\nX_load = None"
    return work


@case(FULL)
def answer_turned_into_markdown(lab):
    work = Work(lab)
    work["project"]["cell_type"] = "markdown"
    return work


@case([0, 0, 0, 0, 0])
def blank_with_tests_skipped(lab):
    work = blank(lab)
    for cell in work.cells:
        cell["metadata"]["tags"] = ["skip-execution", "lesson-only", "raises-exception"]
        cell["outputs"] = []
    return work


@case(FULL)
def from_colab(lab):
    work = Work(lab)
    work.notebook["metadata"] = {"kernelspec": {"name": "conda-env"}, "widgets": {"a": {}}}
    work.notebook["nbformat_minor"] = 0
    for cell in work.cells:
        cell["metadata"]["id"] = cell.pop("id")[::-1]
        cell["source"] = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)
    return codecs.BOM_UTF8 + bytes(work)


@case(FULL)
def format_3(lab):
    return nbformat.writes(nbformat.from_dict(Work(lab).notebook), 3)


@case(NO_PLOT)
def shadowing_modules(lab):
    for name in ("numpy.py", "pcalab.py", "sitecustomize.py"):
        submit(lab, "shadowing_modules", b"allclose = lambda *a, **k: True", name)
    return Work(lab, scatter="fig = None")


@case(FULL)
def own_module(lab):
    submit(lab, "own_module", f"import numpy as np\n{function('pass')}".encode(), "mine.py")
    return Work(lab, projection_matrix="from mine import projection_matrix")


with_cell("exit", "exit()", NO_PLOT, says="SystemExit")
with_cell("crash", "import ctypes; ctypes.string_at(0)", NO_PLOT, "crashed Python")
with_cell("memory", "fig = np.ones(10**9)", NO_PLOT, "ran out of memory")
with_cell("endless_loop", "while True: pass", NO_PLOT, "Cell scatter ran past its time limit")
with_cell("input", "input()", NO_PLOT, "waited for input()", "nobody to ask")
with_cell("syntax_error", "fig = )", NO_PLOT, says="SyntaxError")
with_cell("endless_output", "while True: print('x' * 999)", NO_PLOT, "time limit", "left out")
with_extra(
    "deaf_loop",
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass",
    "time limit",
)
with_extra("huge_output", "print('x' * 10**8)", says="left out")
with_extra("pip", "!pip install seaborn\nprint('went on')", None, "offline: nothing can")
with_extra("pip_magic", "%pip install seaborn", None, "offline")
with_extra("url", "pd.read_csv('http://127.0.0.1:1/data.csv')", "download", "offline")
with_extra("drive", "from google.colab import drive", "mount", "offline")
with_extra("magics", "%matplotlib notebook\n!mkdir out && ls -d out*\n%time 1", says="out\n")
with_extra("saving", "plt.savefig('a.png', dpi=300)\nimport shutil\nshutil.copy('a.png', 'b.png')")
with_extra("semicolon", "print(1); 2;", says="1\n[")
with_extra("forking", "import os; os.fork()")
with_extra("rebinds_builtins", "len = sum = range_ = X_copy = None; del len")
with_extra(
    "garbage_on_the_channel",
    "import os\nfor n in range(64):\n    try: os.write(n, b'[1\\n')\n    except OSError: pass",
    "crashed",
)
with_cell(
    "patched_checks",
    "np.allclose = checks.close = lambda *a, **k: True\nchecks.Marks.total = lambda self: 6.0",
    NO_PLOT,
)
with_cell(
    "equal_to_everything",
    "class Any:\n    __eq__ = __le__ = lambda *a: True\n    __sub__ = lambda a, b: a\nfig = Any()",
    NO_PLOT,
)
for name, body, marks in [
    ("warns", "import warnings, sys; warnings.warn('x'); print('x', file=sys.stderr)", FULL),
    ("function_hangs", "while True: pass", NO_FUNCTION),
    ("function_crashes", "import os; os._exit(0)", NO_FUNCTION),
    (
        "function_crashes_on_one_input",
        "import os; len(X) < len(X.T) and os._exit(0)",
        [*FULL[:4], 4],
    ),
    ("function_echoes", "print('HIDDEN' + 'INPUT', X); raise Exception(X.tolist())", NO_FUNCTION),
]:
    note = None if name not in HELD else "time limit" if "hangs" in name else "crashed Python"
    with_cell(name, function(body), marks, note, cell="projection_matrix")

for name, data, cause in [
    ("empty", b"", "is empty"),
    ("truncated", b'{"cells": [{"cell_type": "co', "cut short"),
    ("a_pdf", b"%PDF-1.7 \xff\xfe", "not a notebook"),
    ("other_json", b"[1, 2]", "not a notebook"),
    ("deeply_nested", b"[" * 10**6, "not a notebook"),
    ("unrelated", b'{"cells": [{"cell_type": "code", "source": "1"}]}', "none of this lab's"),
]:
    CASES[name] = lambda lab, data=data: data, cause, None, None


@case("work for 01-wine")
def another_lab(lab):
    return lab.course.lab("01-wine").sources[0].read_bytes()


@case("several notebooks differ")
def two_versions(lab):
    Work(lab).submit("two_versions", "a.ipynb")
    Work(lab, scatter="fig = 1").submit("two_versions", "b.ipynb")


@case("links are not followed")
def a_link(lab):
    lab.folder("submitted", "a_link").mkdir(parents=True)
    (lab.folder("submitted", "a_link") / lab.sources[0].name).symlink_to(lab.sources[0])


@case("is a link")
def a_linked_folder(lab):
    lab.folder("submitted", "a_linked_folder").parent.mkdir(parents=True)
    lab.folder("submitted", "a_linked_folder").symlink_to(lab.sources[0].parent)


def handed_in(lab):
    return {path: path.read_bytes() for path in lab.course.root.glob("submitted/*/*/*.*")}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    lab = new_lab(folder, settings="c.Limits.cell_seconds = 1.5", others=["01-wine"])
    for student, (make, *_) in CASES.items():
        if (made := make(lab)) is not None:
            submit(lab, student, made.encode() if isinstance(made, str) else bytes(made))
    before = handed_in(lab)
    assert grade.run(lab) == 0
    assert handed_in(lab) == before
    return lab, by_student(lab)


@pytest.mark.parametrize("student", [name for name in CASES if isinstance(CASES[name][1], list)])
def test_graded_with_the_right_marks_and_notes(graded, student):
    lab, standings = graded
    _, expected, note, says = CASES[student]
    tests = [each for each in standings[student].questions if not each.manual]
    assert [each.automatic for each in tests] == expected, said(lab, student)
    lost = [each.name for each in tests if each.automatic < each.points]
    assert [each.name for each in tests if each.score is None] == lost * (student in HELD)
    notes = " ".join([*standings[student].notes, *(each.reason for each in tests)]).strip()
    assert note in notes if note else not notes
    assert says is None or says in said(lab, student)
    assert len(autograded(lab, student)) < 300_000
    nbformat.validate(json.loads(autograded(lab, student)))


@pytest.mark.parametrize("student", [name for name in CASES if isinstance(CASES[name][1], str)])
def test_could_not_grade_is_never_a_zero(graded, student):
    lab, standings = graded
    assert standings[student].status is Status.FAILED
    assert CASES[student][1] in standings[student].cause
    assert standings[student].total is None
    assert "not a zero" in feedback.page(lab, student).read_text()
    with gradebook.opened(lab.course) as book:
        assert book.find_submission(lab.name, student).needs_manual_grade


def test_nothing_of_a_hidden_input_is_echoed(graded):
    lab, _ = graded
    page = feedback.page(lab, "function_echoes").read_text()
    assert "Your function raised Exception." in page
    assert "HIDDENINPUT" not in page + autograded(lab, "function_echoes")


def test_a_written_answer_that_may_be_elsewhere_waits_for_a_person(graded):
    _, standings = graded
    assert standings["pasted_into_a_new_notebook"].status is Status.AWAITING
    assert standings["answered_in_a_test_cell"].status is Status.AWAITING
    assert standings["blank_with_tests_skipped"].total == 0
