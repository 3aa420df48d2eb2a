"""A source notebook as nbgrader's own preprocessors see it: the release, and the tests."""

import json
import logging
import re
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pcalab_instructor import notebooks, submissions
from pcalab_instructor.course import CourseError, Lab
from pcalab_instructor.notebooks import Cell


@dataclass(frozen=True)
class Rubric:
    """All that marking needs of a lab. It holds the hidden tests, and no solution."""

    released: list[Cell]
    master: list[Cell]  # the same cells with their hidden tests
    notebook: bytes  # the release, as a file
    files: submissions.Files

    @classmethod
    def of(cls, lab: Lab) -> "Rubric":
        import nbformat

        master, released = _generate(lab)
        files = submissions.lab_files(lab)
        notebook = f"{nbformat.writes(released)}\n".encode()
        cells = notebooks.read(notebook), notebooks.read(json.dumps(master).encode())
        return cls(*cells, notebook, files)

    @cached_property
    def kernelspec(self) -> dict[str, str]:
        return dict(json.loads(self.notebook)["metadata"].get("kernelspec", {}))


def _generate(lab: Lab) -> tuple[Any, Any]:
    """The notebook where `generate_assignment` would save it to the gradebook, and at the end."""
    import nbformat
    from nbgrader import preprocessors as steps

    from pcalab_instructor.hooks import GENERATE

    notebooks.source_cells(lab)  # says why, if it is unreadable
    notebook, master = nbformat.read(lab.source, 4), None
    resources = {
        "course": lab.course,
        "nbgrader": {"assignment": lab.name},
        "metadata": {"path": str(lab.source.parent)},
    }
    log = logging.Logger("unheard")
    log.disabled = True  # what it would say is in the error
    for step in GENERATE:
        if step is steps.SaveCells:
            master = deepcopy(notebook)
            continue
        try:
            notebook, _ = step(config=lab.course.config, log=log).preprocess(notebook, resources)
        except (RuntimeError, ValueError, nbformat.ValidationError) as error:
            raise CourseError(f"{lab.source}: {error}") from error
    return master, notebook


def titles(lab: Lab) -> dict[str, str]:
    """For each graded cell, the last heading since the one before, or else its name."""
    found, heading = {}, ""
    for cell in notebooks.source_cells(lab):
        if cell.role in ("test", "manual"):
            found[cell.grade_id] = heading or cell.grade_id.removeprefix("test-")
            heading = ""
        elif cell.kind == "markdown" and (lines := re.findall(r"(?m)^##+ (.+)", cell.source)):
            heading = re.sub(r"[`*$]|\s*\([\d.]+ (marks?|points?)\)", "", lines[-1])
    return found
