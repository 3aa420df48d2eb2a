"""A source notebook as nbgrader's own preprocessors see it: the release, and the tests."""

import json
import logging
import re
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from pcalab_instructor import notebooks, submissions
from pcalab_instructor.course import CourseError, Lab
from pcalab_instructor.notebooks import Cell


@dataclass(frozen=True)
class Rubric:
    """All that marking needs of a lab. It holds the hidden tests, and no solution."""

    released: list[Cell]
    master: list[Cell]  # the same cells with their hidden tests
    metadata: dict[str, Any]
    files: submissions.Files

    @classmethod
    def of(cls, lab: Lab) -> "Rubric":
        master, released = generate(lab)
        files = submissions.supporting(submissions.files_in(lab.source.parent))
        metadata = {"kernelspec": dict(released.metadata.get("kernelspec", {}))}
        return cls(_cells(released), _cells(master), metadata, files)


def generate(lab: Lab) -> tuple[Any, Any]:
    """The notebook where `generate_assignment` would save it to the gradebook, and at the end."""
    import nbformat
    from nbgrader import preprocessors as steps

    from pcalab_instructor.hooks import GENERATE

    notebooks.source_cells(lab)  # says why, if it is unreadable
    notebook, master = nbformat.read(lab.source, 4), None
    resources = {"nbgrader": {"assignment": lab.name}, "metadata": {"path": lab.source.parent}}
    log = logging.Logger("unheard")
    log.disabled = True  # what it would say is in the error
    for step in GENERATE:
        if step is steps.SaveCells:
            master = deepcopy(notebook)
            continue
        try:
            preprocessor = step(config=lab.course.config, log=log)
            preprocessor.course = lab.course
            notebook, _ = preprocessor.preprocess(notebook, resources)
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


def _cells(notebook: Any) -> list[Cell]:
    return notebooks.cells_of(json.loads(json.dumps(notebook)))  # free of nbformat's classes
