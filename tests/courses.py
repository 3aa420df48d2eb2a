"""Small courses and submissions for the tests of the instructor's commands."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pcalab_instructor.commands import init
from pcalab_instructor.commands.demo import answered
from pcalab_instructor.course import Course, write_atomically
from pcalab_instructor.course.release import Release
from pcalab_instructor.records import gradebook
from pcalab_instructor.records.standings import standings

BIN = Path(sys.executable).parent
FULL = [3, 4, 4, 6, 5]  # Lab 2's tests of method
ONE_TABLE = """import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import pcalab
from pcalab import checks
from pcalab.labs.projection import check

df_load = pcalab.make_dataset()
X_load = df_load.drop(columns="Class label").to_numpy(dtype=float, copy=True)
Y_load = df_load["Class label"].to_numpy(copy=True)

check.start("df_load", "X_load", "Y_load")"""


def new_lab(folder, name="02-projection", settings="", others=(), whole=False):
    """A course of one released lab, and of `others` that are not. The gradebook is empty.

    Unless it is `whole`, Lab 2 is cut down to its five questions of method and its written one,
    on one table for everyone. Tests of the grader are then quicker, and need no student's id.
    """
    init.copy(folder)
    if not whole:
        _without_findings(folder / "source" / "02-projection" / "Lab02.ipynb")
    for source in (folder / "source").iterdir():
        if source.name not in (name, *others):
            shutil.rmtree(source)
    with (folder / "nbgrader_config.py").open("a") as config:
        config.write(f"\n{settings}\n")
    lab = Course.open(folder).lab(name)
    write_atomically(lab.folder("release") / lab.sources[0].name, Release.of(lab).notebooks[0].data)
    return lab


def _without_findings(path):
    notebook = json.loads(path.read_bytes())
    cells = {cell["id"]: cell for cell in notebook["cells"]}
    cells["setup"]["source"] = ONE_TABLE
    guide = "".join(cells["interpret"]["source"])
    cells["interpret"]["source"] = guide.partition("```python")[0] + "### END SOLUTION"
    ids = list(cells)
    for first, after in [("ask-id", "first-look"), ("ask-lossless", "ask-interpret")]:
        for name in ids[ids.index(first) : ids.index(after)]:
            del cells[name]
    path.write_text(json.dumps(notebook | {"cells": list(cells.values())}))


class Work:
    """A student's notebook, right but for `answers`, to be damaged further."""

    def __init__(self, lab, **answers):
        self.lab = lab
        named = {name.replace("_", "-"): code for name, code in answers.items()}
        self.notebook = json.loads(answered(lab, named))
        self.cells = self.notebook["cells"]

    def __getitem__(self, name):
        return next(cell for cell in self.cells if cell.get("id") == name)

    def add(self, source, after="setup", kind="code"):
        cell = {"cell_type": kind, "source": source, "metadata": {}, "id": f"x{len(self.cells)}"}
        cell |= {"outputs": [], "execution_count": None} if kind == "code" else {}
        self.cells.insert(self.cells.index(self[after]) + 1, cell)
        return self

    def __bytes__(self):
        return json.dumps(self.notebook).encode()

    def submit(self, student, name=None):
        return submit(self.lab, student, bytes(self), name)


def submit(lab, student, data, name=None):
    path = lab.folder("submitted", student) / (name or lab.sources[0].name)
    write_atomically(path, data)
    return path


def by_student(lab):
    return {standing.student: standing for standing in standings(lab)}


def scores(standing):
    """The marks of the tests, without the written answer's."""
    return [each.score for each in standing.questions if each.name.startswith("test-")]


def autograded(lab, student):
    return (lab.folder("autograded", student) / lab.sources[0].name).read_text(encoding="utf-8")


def said(lab, student):
    """All that the student's cells printed or raised."""
    cells = json.loads(autograded(lab, student))["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "".join("".join(each.get("text") or each.get("traceback", "")) for each in outputs)


def mark_by_hand(lab, student, score, comment=None, cell="interpret"):
    """What the formgrader does."""
    with gradebook.opened(lab.course) as book:
        grade = book.find_grade(cell, lab.sources[0].stem, lab.name, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment(cell, lab.sources[0].stem, lab.name, student).manual_comment = comment
        book.db.commit()


def edit_source(lab, name, change):
    """Replace a cell of the source notebook by what `change` makes of its text."""
    notebook = json.loads(lab.sources[0].read_bytes())
    cell = next(cell for cell in notebook["cells"] if cell["id"] == name)
    cell["source"] = change("".join(cell["source"]))
    lab.sources[0].write_text(json.dumps(notebook))


def start(line, cwd):
    """Start an installed command. All that it prints goes to its `stdout`."""
    program, *arguments = line.split()
    found = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.Popen(
        [BIN / program, *arguments],
        cwd=cwd,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={name: value for name, value in found.items() if name != "MPLBACKEND"},
    )


def command(line, cwd):
    """Run an installed command, which must succeed, and return all that it printed."""
    with start(line, cwd) as process:
        said = process.stdout.read()
    assert process.returncode == 0, said
    return said
