"""`pcalab grade` against its peers: python benchmarks/grading.py [--quick] [PART ...]

Every command is a new process, start-up included, on its own copy of the same submissions. Each
submission is a case of the corpus, right or wrong, with a written answer and a saved figure of its
own. nbgrader is unconfigured, and runs `autograde` and then `generate_feedback`.
"""

import argparse
import base64
import io
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from warnings import catch_warnings, simplefilter

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import ordinary_labs as labs
from corpus import cases
from courses import Work, command, new_lab, start
from pcalab_instructor.course import Lab, notebooks
from pcalab_instructor.course.release import Release

LAB_2 = "02-projection"
RELEASED = "565cd4b"  # whose Lab 2 is the fixed yardstick
ORDINARY = {  # each answer is right, or else wrong
    "mean": ("def mean(x):\n    return sum(x) / len(x)", "def mean(x):\n    return x[0]"),
    "table": (
        "table = pd.DataFrame({'a': x, 'b': x**2})",
        "table = pd.DataFrame({'a': x, 'b': x})",
    ),
    "plot": ("ax = table.plot(x='a', y='b', xlabel='time')", "ax = table.plot(x='a', y='b')"),
}


def an_ordinary_class(folder: Path, size: int) -> Lab:
    """A lab with no pcalab in it. It has hidden tests, so each notebook is run twice."""
    tests = {
        "mean": ("assert mean([1, 1]) == 1", "assert mean([1, 2, 6]) == 3"),
        "table": ("assert table.shape == (50, 2)", "assert np.allclose(table.b, x**2)"),
        "plot": ("assert len(ax.lines) == 1", "assert ax.get_xlabel() == 'time'"),
    }
    cells = [labs.code("import numpy as np, pandas as pd, matplotlib.pyplot\nx = np.arange(50)")]
    for name, (right, _) in ORDINARY.items():
        cells += [labs.answer(name, right), labs.check(f"{name}_test", *tests[name])]
    lab, draw = labs.new_lab(folder, cells), random.Random(size)
    command("pcalab build", folder)
    release = Release.of(lab)
    for number in range(size):
        answers = {n: f"{each[draw.random() < 0.3]}  # {number}" for n, each in ORDINARY.items()}
        labs.hand_in(lab, f"s{number:04d}", answers, release=release)
    return lab


def as_released(lab: Lab) -> None:
    """Replace a lab by its first release, brought up to date as an instructor's would be."""
    for path in (lab.sources[0], lab.course.root / "nbgrader_config.py"):
        name = f"{RELEASED}:{path.relative_to(lab.course.root)}"
        path.write_bytes(subprocess.check_output(["git", "show", name], cwd=Path(__file__).parent))
    command("pcalab upgrade", lab.course.root)


def a_class(folder: Path, name: str, size: int, released: bool = False) -> Lab:
    lab, draw = new_lab(folder, name, whole=True), random.Random(size)
    if released:
        as_released(lab)
    command("pcalab build", folder)
    known = {cell.grade_id for cell in notebooks.source_cells(lab)}
    pool = [case for case in cases(name) if known >= case.answers.keys()]
    drawn = [case for _ in range(0, size, len(pool)) for case in draw.sample(pool, len(pool))]
    for number, case in enumerate(drawn[:size]):
        own = {"student-id": f'STUDENT_ID = "s{number:04d}"'} if "student-id" in known else {}
        work = Work(lab, **own | case.answers)
        for cell in work.cells:
            if cell["metadata"].get("nbgrader", {}).get("solution"):
                cell["source"] += f"\n# submission {number}"
        saved = {"image/png": base64.b64encode(draw.randbytes(80_000)).decode()}
        work["setup"]["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": saved}]
        work.submit(f"s{number:04d}")
    return lab


def ours(lab: Lab, run: int = 0) -> float:
    folder = shutil.copytree(lab.course.root, lab.course.root.with_name(f"ours{run}"))
    began = time.perf_counter()
    command(f"pcalab grade {lab.name}", folder)
    return time.perf_counter() - began


def stock(lab: Lab, run: int, interlude: Callable[[], None]) -> float:
    """nbgrader's time. It is paused for an `interlude` at every twentieth notebook."""
    folder = lab.course.root.with_name(f"stock{run}")
    for part in ("source", "submitted"):
        shutil.copytree(lab.course.root / part, folder / part)
    (folder / "nbgrader_config.py").write_text("")
    command(f"nbgrader generate_assignment {lab.name}", folder)
    began, paused = time.perf_counter(), 0.0
    with start(f"nbgrader autograde {lab.name}", folder) as process:
        # It says this before it starts a notebook's kernel, so nothing of it runs in a pause.
        for number, _ in enumerate(line for line in process.stdout if "Sanitizing" in line):
            if number % 20 == 10:
                process.send_signal(signal.SIGSTOP)
                stopped = time.perf_counter()
                try:
                    interlude()
                finally:
                    paused += time.perf_counter() - stopped
                    process.send_signal(signal.SIGCONT)
    assert process.returncode == 0
    command(f"nbgrader generate_feedback {lab.name}", folder)
    return time.perf_counter() - began - paused


def in_turn(lab: Lab, size: int) -> tuple[float, float]:
    """The means of both. A machine's speed drifts, so pcalab's runs are spread among nbgrader's."""
    own, theirs = [], []

    def one_of_ours() -> None:
        own.append(ours(lab, len(own)))

    one_of_ours()
    for run in range(8 if size == 1 else 1):
        theirs.append(stock(lab, run, one_of_ours))
        one_of_ours()
    print("pcalab's runs:", *(f"{each:.2f}" for each in own), file=sys.stderr)
    return mean(own), mean(theirs)


def agreeing(lab: Lab) -> int:
    """The number of students to whom pcalab and nbgrader gave the same marks."""
    root = lab.course.root
    own, theirs = (labs.automatic_marks(root.with_name(x)) for x in ("ours0", "stock0"))
    return sum(own[student] == theirs[student] for student in own)


def floor(lab: Lab) -> float:
    """The time that the students' own cells take, with their figures drawn, on every core."""
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    times, students = [], lab.students("submitted")
    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(None), catch_warnings():
        simplefilter("ignore")
        for student in [students[0], *students]:  # the first run loads the libraries
            cells = notebooks.read(
                (lab.folder("submitted", student) / lab.sources[0].name).read_bytes()
            )
            began, names = time.process_time(), {}
            for cell in cells:
                if cell.kind == "code" and cell.role != "test" and "lesson-only" not in cell.tags:
                    with suppress(Exception):
                        exec(cell.source, names)
                    for number in plt.get_fignums():
                        plt.figure(number).savefig(io.BytesIO(), dpi=80)
                    plt.close("all")
            times.append(time.process_time() - began)
    return sum(times[1:]) / min(os.cpu_count(), len(students))


def with_memory(lab: Lab) -> tuple[float, float]:
    """Seconds, and the peak in MB of all the grader's processes together (PSS)."""
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(1):
            total = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
            peak = max(peak, total)

    threading.Thread(target=watch).start()
    try:
        return ours(lab), peak / 2**20
    finally:
        done.set()


PARTS = {
    "class": ("Lab 2 of 0.1.0", 100, lambda at, size: a_class(at, LAB_2, size, released=True)),
    "one": ("Lab 2 of 0.1.0", 1, lambda at, size: a_class(at, LAB_2, size, released=True)),
    "ordinary": ("An ordinary lab", 100, an_ordinary_class),
    "lab2-one": ("Lab 2", 1, lambda at, size: a_class(at, LAB_2, size)),
    "lab2": ("Lab 2", 100, lambda at, size: a_class(at, LAB_2, size)),
    "lab1": ("Lab 1", 10, lambda at, size: a_class(at, "01-wine", size)),
    "lab3": ("Lab 3", 10, lambda at, size: a_class(at, "03-legco", size)),
}


def against_nbgrader(part: str, folder: Path, scale: int) -> None:
    title, size, make = PARTS[part]
    lab = make(folder, size := max(size // scale, min(size, 2)))
    own, theirs = in_turn(lab, size)
    times = (f"{each:.2f}" for each in (theirs, own, floor(lab)))
    cells = [title, size, *times, f"{theirs / own:.1f}×", agreeing(lab)]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parts = [*PARTS, "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts), default=parts)
    parser.add_argument("--quick", action="store_true", help="tiny classes, to see that it runs")
    options = parser.parse_args()
    scale = 50 if options.quick else 1
    print("| Lab | Submissions | nbgrader, s | pcalab, s | Floor, s | Ratio | Agree |")
    for part in options.parts:
        with TemporaryDirectory() as folder:
            if part == "scale":
                size = 1000 // scale
                taken, memory = with_memory(a_class(Path(folder, "course"), LAB_2, size))
                print(f"\n{size}: {taken:.1f} s, {taken / size:.3f} s each, {memory:.0f} MB")
            else:
                against_nbgrader(part, Path(folder, "course"), scale)


if __name__ == "__main__":
    main()
