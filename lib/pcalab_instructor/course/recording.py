"""What a release needs to know of a lab's exercises.

Finding it out means importing the checks or running the solutions. The findings are kept, because
several commands make the release.
"""

import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pcalab.check_cells import exercise_in, module_in
from pcalab_instructor.course import cache, digests
from pcalab_instructor.course.folder import CourseError
from pcalab_instructor.course.notebooks import Cell

Found = dict[str, dict[str, Any]]  # by the name of the exercise

SECONDS = 600
RUN = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

config = Config({"HistoryManager": {"enabled": False}})
shell = InteractiveShell.instance(config=config, user_ns={"__records__": (records := {})})
for cell in json.load(sys.stdin):
    shell.run_cell(cell, silent=True)
with open(sys.argv[1], "w") as file:
    json.dump(records, file)
"""


def library(cells: list[Cell]) -> Found:
    """The title, points and answers of each exercise in the modules that the cells import."""
    modules = sorted({module_in(cell.source) or "pcalab" for cell in cells if cell.kind == "code"})

    def describe() -> Found:
        try:
            labs = [import_module(module).check for module in modules]
        except ImportError as error:
            raise CourseError(f"A test cell cannot import `check`: {error}") from None
        return {
            name: {"title": each.title, "points": each.worth, "answers": each.answers}
            for lab in labs
            for name, each in lab.exercises.items()
        }

    return cache.kept(f"{digests.of_text(modules)}.exercises", None, describe)


def own(cells: list[Cell], folder: Path) -> Found:
    """The visible checks of the exercises that the notebook defines in its hidden tests."""
    names = {name for cell in cells if cell.role == "test" for name in exercise_in(cell.source)[:1]}
    is_ours = any(module_in(cell.source) for cell in cells)  # a lab may have a `check` of its own
    if not (is_ours and (names := names - library(cells).keys())):
        return {}
    code = [c.source for c in cells if c.kind == "code" and "lesson-only" not in c.tags]
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".ipynb"]
    data = digests.of_files({str(path.relative_to(folder)): path.read_bytes() for path in paths})
    found = cache.kept(f"{digests.of_text(code)}.records", data, lambda: _run(code, folder))
    return {name: record for name, record in found.items() if name in names}


def _run(code: list[str], folder: Path) -> Found:
    """Run the solutions in a copy of their folder. `build` reports any error in them later."""
    with TemporaryDirectory() as scratch:
        copy, records = shutil.copytree(folder, Path(scratch, "lab")), Path(scratch, "records")
        try:
            subprocess.run(
                [sys.executable, "-c", RUN, records],
                input=json.dumps(code).encode(),
                cwd=copy,
                env=os.environ | {"MPLBACKEND": "agg", "NBGRADER_EXECUTION": "autograde"},
                capture_output=True,
                timeout=SECONDS,
            )
            return dict(json.loads(records.read_bytes()))
        except (OSError, subprocess.TimeoutExpired):
            raise CourseError(f"The solutions in {folder} did not run to their end.") from None
