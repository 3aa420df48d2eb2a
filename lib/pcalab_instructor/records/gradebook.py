"""Entering a lab's notebooks and cells in nbgrader's gradebook. Its marks are in `store`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nbgrader import api
from sqlalchemy.exc import DatabaseError

from pcalab_instructor import _compat
from pcalab_instructor.course import Course, CourseError, Lab
from pcalab_instructor.course.release import Release, ReleasedNotebook
from pcalab_instructor.records import lateness, store


@contextmanager
def opened(course: Course) -> Iterator[api.Gradebook]:
    try:
        course_id = course.setting("course_id", "default_course")
        with _compat.open_gradebook(course.gradebook_url, course_id) as book:
            yield book
    except DatabaseError as error:
        raise CourseError(f"The gradebook cannot be used: {error.orig}.") from error


def register(book: api.Gradebook, lab: Lab, release: Release) -> None:
    """Make the gradebook's cells those of the source. Unlike nbgrader, allow that after grading."""
    assignment = _row(book, api.Assignment, name=lab.name)
    assignment.course_id = book.course_id
    book.db.flush()
    names = {each.name for each in release.notebooks}
    for gone in [each for each in assignment.notebooks if each.name not in names]:
        _keep_only(book, gone, [])
        for row in (*gone.submissions, gone):
            book.db.delete(row)
    for each in release.notebooks:
        notebook = _row(book, api.Notebook, name=each.name, assignment_id=assignment.id)
        notebook.kernelspec = json.dumps(each.kernelspec)
        book.db.flush()
        kept = []
        for kind, name, values in _cell_rows(each):
            kept.append(row := _row(book, kind, name=name, notebook_id=notebook.id))
            for column, value in values.items():
                setattr(row, column, value)
        _keep_only(book, notebook, kept)
    book.db.commit()
    with store.opened(lab) as rows:
        lateness.due_date(lab, rows)


def name_students(book: api.Gradebook, names: dict[str, dict[str, str | None]]) -> None:
    """Set the names that the formgrader shows, and add the students whom it lacks."""
    students = {student.id: student for student in book.db.query(api.Student)}
    for id, values in names.items():
        book.db.add(student := students.get(id) or api.Student(id=id))
        for column, value in values.items():
            setattr(student, column, value if value is not None else getattr(student, column))
    book.db.commit()


def auto_scores(book: api.Gradebook, lab: Lab) -> dict[str, dict[str, float | None]]:
    """The automatic marks as nbgrader itself reads them, by student and `Lab.key`."""
    return {
        submission.student_id: {
            lab.key(notebook.name, grade.name): grade.auto_score
            for notebook in submission.notebooks
            for grade in notebook.grades
        }
        for submission in book.assignment_submissions(lab.name)
    }


def _row(book: api.Gradebook, kind: Any, **keys: str) -> Any:
    row = book.db.query(kind).filter_by(**keys).one_or_none()
    if row is None:
        book.db.add(row := kind(**keys))
    return row


def _cell_rows(notebook: ReleasedNotebook) -> Iterator[tuple[Any, str, dict[str, Any]]]:
    for cell in notebook.master:
        flags, kind = cell.nbgrader, {"cell_type": cell.kind}
        if flags.get("grade") or flags.get("task"):
            table = api.TaskCell if flags.get("task") else api.GradeCell
            yield table, cell.grade_id, {"max_score": float(flags["points"]), **kind}
        if flags.get("solution"):
            yield api.SolutionCell, cell.grade_id, {}
        if cell.role:
            source = {"source": cell.source, "checksum": flags.get("checksum"), **kind}
            yield api.SourceCell, cell.grade_id, {"locked": not flags.get("solution"), **source}


def _keep_only(book: api.Gradebook, notebook: api.Notebook, kept: list[Any]) -> None:
    """Remove the notebook's other cells, unless that would lose what a person has entered."""
    for kind in (api.BaseCell, api.SourceCell):
        for cell in set(book.db.query(kind).filter_by(notebook_id=notebook.id)) - set(kept):
            tables = (book.db.query(table) for table in (api.Grade, api.Comment))
            rows = [row for table in tables for row in table.filter_by(cell_id=cell.id)]
            if any(map(_by_hand, rows)):
                raise CourseError(
                    f"source/{notebook.assignment.name}/{notebook.name}.ipynb no longer has the "
                    f"cell {cell.name!r}, which has manual marks or comments. Put it back, or "
                    "clear them in the formgrader first."
                )
            for row in (*rows, cell):
                book.db.delete(row)


def _by_hand(row: Any) -> bool:
    if isinstance(row, api.Comment):
        return bool(row.manual_comment)
    # A manual score that only repeats the automatic one is there for the formgrader's "Resolve".
    return bool(row.extra_credit or row.manual_score not in (None, row.auto_score))
