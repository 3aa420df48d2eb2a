"""Digests that tell whether a result is still the result of the work and the tests as they are."""

import hashlib
import json
from pathlib import Path

import pcalab_instructor
from pcalab_instructor.course import submissions
from pcalab_instructor.course.folder import Lab
from pcalab_instructor.course.limits import Limits
from pcalab_instructor.course.release import graded_source
from pcalab_instructor.course.results import CannotGrade
from pcalab_instructor.course.sandbox_settings import SharedData


def of_work(lab: Lab, student: str) -> str:
    """A digest of the files that the student handed in."""
    try:
        return of_files(submissions.handed_in(lab, student))
    except CannotGrade as cause:
        return of_text(str(cause))


def of_tests(lab: Lab) -> str:
    """A digest of all that decides a lab's automatic marks. Prose and guides can change freely."""
    cells = [
        (
            path.stem,
            cell.source if cell.kind == "code" and cell.role != "manual" else "",
            cell.nbgrader,
            cell.tags,
        )
        for path in lab.sources
        for cell in graded_source(lab, path)
        if cell.kind == "code" or cell.role
    ]
    return of_files({"": json.dumps(cells, sort_keys=True).encode(), **submissions.lab_files(lab)})


def of_grader(lab: Lab) -> str:
    """A digest of the settings and the code that mark. When it changes, `grade` starts afresh."""
    lib = Path(pcalab_instructor.__file__).parents[1]
    folders = [lib / "pcalab" / name for name in ("checks", "exercises", "labs")]
    folders += [lib / "pcalab_instructor" / name for name in ("grading", "sandbox")]
    paths = [*lib.glob("pcalab/*.py"), *(path for each in folders for path in source_files(each))]
    code = {path.relative_to(lib).as_posix(): path.read_bytes() for path in paths}
    settings = Limits.of(lab.course), SharedData.of(lab.course)
    return of_files({"": repr(settings).encode(), **code})


def source_files(folder: Path) -> list[Path]:
    """The code in a folder of the library, and the tables of text that the code reads."""
    return [*folder.rglob("*.py"), *folder.rglob("*.toml")]


def of_files(files: dict[str, bytes]) -> str:
    return of_text(
        *sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    )


def of_text(*parts: object) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
