"""What a notebook does in a real kernel, going on past errors, it does in the grader."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

import ordinary_labs as labs
from courses import by_student
from ordinary_labs import answer, check, code
from pcalab_instructor.commands import grade
from pcalab_instructor.course.release import Release
from pcalab_instructor.pages import feedback

SETUP = "import matplotlib.pyplot as plt, numpy as np, pandas as pd\nfrom pcalab import checks"
LESSONS = [
    "X = np.arange(12.0).reshape(4, 3) ** 2",
    "shown = X.sum()\nplt.plot(X);",
    "late, indirect = 'bound after the function', 7",
    "table = pd.DataFrame({'a': [1, None]})",
    "table.dropna(inplace=True)",
    "np.random.seed(3)",
    "np.save('lesson.npy', X)",
]
# Each is a cell that ends by printing a line, which must be the same in both.
HABITS = {
    "timeit": "%timeit -n1 -r1 -q X.var(axis=0)\nprint('timed')",
    "help": "np.cov?\nprint(X.shape)",
    "from_a_visible_test": "print(tolerance)",
    "lesson_changed_in_place": "print(len(table))",
    "lesson_seeded": "print(np.random.rand())",
    "lesson_saved": "print(np.load('lesson.npy').sum())",
    "function_defined_earlier": "print(read_late())",
    "query": "print(len(pd.DataFrame({'a': [7, 8]}).query('a == @indirect')))",
    "cell_magic": "%%capture said\nprint(1)",
    "captured": "print(said.stdout)",
    "timed_cell": "%%time\nkept = 5",
    "kept": "print(kept)",
    "writefile": "%%writefile mine.py\nVALUE = 4",
    "run": "%run mine.py\nprint(VALUE)",
    "shell": "lines = !echo a b\n!mkdir -p sub\nprint(lines, _exit_code)",
    "bash": "%%bash\necho from bash > sub/bash.txt",
    "cd": "%cd -q sub\ntext = open('bash.txt').read()\n%cd -q ..\nprint(text)",
    "extension": "%load_ext autoreload\n%autoreload 2\n%autosave 0\n"
    "%env A=1\n%precision 3\nprint(2)",
    "await": "import asyncio\nprint(await asyncio.sleep(0, 'awaited'))",
    "forest": "from sklearn.ensemble import RandomForestClassifier as Forest\n"
    "print(Forest(10, n_jobs=2, random_state=0).fit(X, [0, 0, 1, 1]).predict(X))",
    "cross_validation": "from sklearn.model_selection import cross_val_score\n"
    "print(cross_val_score(Forest(2, random_state=0), X, [0, 1, 0, 1], cv=2, n_jobs=2))",
    # From Python 3.14 a kernel does not fork by default, and a pool of its functions then hangs.
    "pool": "import multiprocessing as mp, sys\ndef square(n): return n * n\n"
    "if sys.version_info >= (3, 14): mp.set_start_method('fork', force=True)\n"
    "with mp.Pool(2) as pool: print(pool.map(square, range(5)), mp.Value('i', 3).value)",
    "executor": "from concurrent.futures import ProcessPoolExecutor\n"
    "with ProcessPoolExecutor(2) as pool: print(list(pool.map(square, range(3))))",
    "pickle": "import pickle\nclass Own: pass\nprint(type(pickle.loads(pickle.dumps(Own()))))",
    "sqlite": "import sqlite3\nbook = sqlite3.connect('a.db'); book.execute('create table t(a)')\n"
    "book.commit(); print(book.execute('select count(*) from t').fetchall())",
    "alarm": "import signal, time\nsignal.signal(signal.SIGALRM, lambda *_: print('rang'))\n"
    "signal.setitimer(0, 0.01); time.sleep(0.2)",
    "figures_close": "print(plt.get_fignums()); plt.figure();",
    "widgets": "import ipywidgets\nipywidgets.interact(square, n=3)\nprint('interactive')",
    "error_in_the_middle": "before = 1\n1 / 0\nafter = 2",
    "went_on": "print(before)",
    "never_bound": "print(after)",
    "bad_magic": "%nothing\nprint('not reached')",
}
INTROSPECTING = {"value": "40 + 2", "underscore": "print(_, globals()['sho' + 'wn'])"}
COMPUTED = {"computed": "print(getattr(__import__('__ma' + 'in__'), 'sho' + 'wn'))"}
# These need a screen, a package or a file, so the kernel here is no oracle for them.
ELSEWHERE = {
    "window": "import matplotlib\nmatplotlib.use('TkAgg')\nplt.plot([1]); plt.show()",
    "qt": "%matplotlib qt\nplt.switch_backend('MacOSX')\nplt.plot([1]);",
    "svg_setting": "%config InlineBackend.figure_format = 'svg'\nplt.plot([1]);",
    "svg": "from IPython.display import SVG\nSVG('<svg xmlns=\"http://www.w3.org/2000/svg\"/>')",
    "pip": "%pip install -q pcalab-0.2.0-py3-none-any.whl",
}
OWN_TABLE = {"read": "mine = pd.read_csv('my table.csv')\nmine.shape", "use": "print(len(mine))"}
SAVED = [{"output_type": "stream", "name": "stdout", "text": ["seen at home\n"]}]


def with_cells(habits, outputs=()):
    def change(cells):
        added = [{**code(text), "id": name, "outputs": outputs} for name, text in habits.items()]
        cells[-2:-2] = added

    return change


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    cells = [labs.graded(code(SETUP, "setup"), "setup", locked=True)]
    cells += [answer("early", "def read_late(): return late")]
    cells += [check("early_test", "tolerance = 0.5\nassert read_late")]
    cells += [code(text, "lesson-only") for text in LESSONS]
    cells += [
        answer("ones", "ones = np.ones(3)"),
        check("ones_test", "checks.numbers(ones, (3,));"),
    ]
    lab = labs.new_lab(tmp_path_factory.mktemp("course"), cells)
    groups = {"habits": HABITS, "introspecting": INTROSPECTING, "computed": COMPUTED}
    groups |= {"elsewhere": ELSEWHERE, "plain": {}, "own_table": OWN_TABLE}
    groups |= {f"only_{name}": {name: HABITS[name]} for name in list(HABITS)[:8]}
    release = Release.of(lab)
    for student, habits in groups.items():
        labs.hand_in(lab, student, release=release, change=with_cells(habits, SAVED))
    grade.run(lab)
    return lab


def outcomes(cells):
    """For each cell's source, whether it failed and the last line that it printed."""
    found = {}
    for cell in cells:
        outputs = cell.get("outputs", [])
        printed = "".join("".join(each["text"]) for each in outputs if each.get("name") == "stdout")
        source = "".join(cell["source"])
        failed = any(
            each["output_type"] == "error" or "UsageError" in str(each) for each in outputs
        )
        last = (
            printed.strip().splitlines()[-1:] if "print(" in source and "%%" not in source else []
        )
        found[source] = failed, last
    return found


def graded_cells(lab, student):
    return json.loads((lab.folder("autograded", student) / "lab.ipynb").read_bytes())["cells"]


@pytest.fixture(scope="module")
def in_a_kernel(lab, tmp_path_factory):
    notebook = nbformat.read(lab.folder("submitted", "plain") / "lab.ipynb", 4)
    notebook.cells += map(code, {**HABITS, **INTROSPECTING, **COMPUTED}.values())
    folder = {"metadata": {"path": str(tmp_path_factory.mktemp("kernel"))}}
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND")
        NotebookClient(notebook, allow_errors=True, resources=folder).execute()
    return outcomes(notebook.cells)


@pytest.mark.parametrize("name", [*HABITS, *INTROSPECTING, *COMPUTED])
def test_each_cell_does_what_it_does_in_a_kernel(lab, in_a_kernel, name):
    source = {**HABITS, **INTROSPECTING, **COMPUTED}[name]
    students = ["habits", f"only_{name}", "introspecting", "computed"]
    runs = [outcomes(graded_cells(lab, s)) for s in students if s in lab.students("submitted")]
    found = [run[source] for run in runs if source in run]
    assert found
    assert found == [in_a_kernel[source]] * len(found)
    assert found[0][0] == (name in ("error_in_the_middle", "never_bound", "bad_magic"))


def test_no_habit_costs_a_mark_or_needs_a_look(lab):
    assert {(each.total, *each.notes) for each in by_student(lab).values()} == {(2,)}


def test_figures_reach_feedback_whatever_the_backend(lab):
    page = feedback.page(lab, "elsewhere").read_text()
    assert (page.count("data:image/png"), page.count("data:image/svg+xml")) == (3, 1)


def test_a_cell_without_its_file_shows_what_the_student_saw(lab):
    page = feedback.page(lab, "own_table").read_text()
    assert page.count("output that was saved") == page.count("seen at home") == 2
    assert "NotFoundError" not in page and "NameError" not in page
    assert "seen at home" not in feedback.page(lab, "habits").read_text()
