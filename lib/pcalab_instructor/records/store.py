"""One lab's rows in nbgrader's gradebook, read and written in bulk.

This is plain SQL on nbgrader's tables. Importing nbgrader takes longer than reading a whole term,
and its own queries for a score read every grade of the class. pcalab's table, `pcalab_record`, is
in the same database, so that a mark and the work that it was given for are saved, backed up and
restored together.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import Any
from uuid import uuid4

import sqlalchemy as sql
from sqlalchemy.exc import DatabaseError

from pcalab_instructor.course import CourseError, Lab
from pcalab_instructor.course.release import Release

TYPES: dict[str, Any] = {
    "duedate": sql.DateTime,
    "timestamp": sql.DateTime,
    "extension": sql.Interval,
}
RECORDS = "CREATE TABLE IF NOT EXISTS pcalab_record (id VARCHAR(32) PRIMARY KEY, content TEXT)"
SUBMISSIONS = """FROM submitted_assignment s
    LEFT JOIN pcalab_record r ON r.id = s.id {join} WHERE s.assignment_id = :lab {only}"""
NOTEBOOKS = """JOIN notebook n ON n.assignment_id = s.assignment_id
    JOIN submitted_notebook b ON b.notebook_id = n.id AND b.assignment_id = s.id"""
CELLS = f"""{NOTEBOOKS} JOIN base_cell c ON c.notebook_id = n.id
    JOIN {{}} x ON x.cell_id = c.id AND x.notebook_id = b.id"""


@dataclass(slots=True)
class Grade:
    """A row of nbgrader's table `grade`, with its names."""

    id: str
    cell_id: str
    notebook_id: str
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_manual_grade: bool = True


@dataclass(slots=True)
class Comment:
    """A row of nbgrader's table `comment`. The formgrader shows `auto_comment` as a placeholder."""

    id: str
    cell_id: str
    notebook_id: str
    auto_comment: str | None = None
    manual_comment: str | None = None


@dataclass
class Entry:
    """All that the gradebook holds on one submission. Cells are named by `Lab.key`."""

    id: str
    timestamp: datetime | None = None
    extension: timedelta | None = None
    record: dict[str, Any] = field(default_factory=dict)  # pcalab's own: see `marks`
    penalties: dict[str, float | None] = field(default_factory=dict)  # by submitted notebook
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, Comment] = field(default_factory=dict)


@contextmanager
def opened(lab: Lab) -> Iterator["Store | None"]:
    """The lab's rows, or None if it was never built or graded. Changes are committed on leaving."""
    engine = sql.create_engine(lab.course.gradebook_url, poolclass=sql.NullPool)
    try:
        with engine.connect() as connection:
            query, found = sql.text("SELECT id FROM assignment WHERE name = :name"), None
            if sql.inspect(connection).has_table("assignment"):
                connection.execute(sql.text(RECORDS))
                found = connection.scalar(query, {"name": lab.name})
            yield Store(connection, lab, found) if found else None
            connection.commit()
    except DatabaseError as error:
        raise CourseError(f"The gradebook cannot be used: {error.orig}.") from error


class Store:
    def __init__(self, connection: sql.Connection, lab: Lab, assignment: str) -> None:
        self._connection, self.lab, self.id = connection, lab, assignment

    def entries(self, student: str | None = None) -> dict[str, Entry]:
        """Every student's entry, or only that of `student`."""
        only = "AND s.student_id = :student" if student else ""

        def rows(columns: str, join: str = "") -> Sequence[Any]:
            tables = SUBMISSIONS.format(join=join, only=only)
            return self.select(f"SELECT s.student_id, {columns} {tables}", student=student)

        found = {
            student: Entry(id, timestamp, extension, json.loads(record or "{}"))
            for student, id, timestamp, extension, record in rows(
                "s.id, s.timestamp, s.extension, r.content"
            )
        }
        if found:
            for student, id, penalty in rows("b.id, b.late_submission_penalty", NOTEBOOKS):
                found[student].penalties[id] = penalty
            names = {id: name for id, name, _, _ in self._cells}
            for student, *row in rows(_columns(Grade), CELLS.format("grade")):
                found[student].grades[names[row[1]]] = Grade(*row)
            for student, *row in rows(_columns(Comment), CELLS.format("comment")):
                found[student].comments[names[row[1]]] = Comment(*row)
        return found

    def holds(self, release: Release) -> bool:
        """Whether the gradebook's cells are those of `release`. A checksum covers the points."""
        rows = self.select(
            "SELECT n.name, c.name, c.checksum FROM notebook n "
            "LEFT JOIN source_cell c ON c.notebook_id = n.id WHERE n.assignment_id = :lab"
        )
        cells = [(n.name, c) for n in release.notebooks for c in n.master if c.role]
        tasks = any(cell.nbgrader.get("task") for _, cell in cells)  # but not a task's points
        wanted = {(name, cell.grade_id, cell.nbgrader.get("checksum")) for name, cell in cells}
        return not tasks and set(map(tuple, rows)) == wanted

    def complete_entry(self, student: str) -> Entry:
        """The student's entry, with a row for every cell that the lab has now."""
        entry = self.entries(student).get(student) or self._new_entry(student)
        query = "SELECT id FROM submitted_notebook WHERE notebook_id = :n AND assignment_id = :s"
        for notebook in dict.fromkeys(notebook for _, _, _, notebook in self._cells):
            found = self.select(query, n=notebook, s=entry.id)
            id = found[0][0] if found else uuid4().hex
            if not found:
                row = {"id": id, "notebook_id": notebook, "assignment_id": entry.id}
                self.insert("submitted_notebook", [{**row, "flagged": False}])
            for cell, name, kind, _ in (each for each in self._cells if each[3] == notebook):
                if kind != "SolutionCell" and name not in entry.grades:
                    entry.grades[name] = Grade(uuid4().hex, cell, id)
                if kind != "GradeCell" and name not in entry.comments:
                    entry.comments[name] = Comment(uuid4().hex, cell, id)
        return entry

    def save(self, entry: Entry) -> None:
        """Write the entry's grades, comments and record."""
        for table, rows in (("grade", entry.grades), ("comment", entry.comments)):
            self._replace(table, [{k: getattr(x, k) for k in x.__slots__} for x in rows.values()])
        self.keep(entry.id, entry.record)

    def keep(self, id: str, record: dict[str, Any]) -> None:
        """Write pcalab's record on a submission or on the lab, under nbgrader's id for it."""
        self._replace("pcalab_record", [{"id": id, "content": json.dumps(record)}])

    def select(self, query: str, **values: object) -> Sequence[Any]:
        """The rows of a query, in which `:lab` is this lab's id."""
        return self._connection.execute(_query(query), {"lab": self.id, **values}).all()

    def insert(self, table: str, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            self._connection.execute(_table(table, *rows[0]).insert(), list(rows))

    def update(self, table: str, id: str, **values: object) -> None:
        found = _table(table, "id", *values)
        self._connection.execute(found.update().where(found.c.id == id), values)

    def commit(self) -> None:
        self._connection.commit()

    @cached_property
    def _cells(self) -> list[tuple[str, str, str, str]]:
        """Each cell's id, name, kind and notebook id."""
        rows = self.select(
            "SELECT c.id, n.name, c.name, c.type, n.id FROM base_cell c "
            "JOIN notebook n ON n.id = c.notebook_id WHERE n.assignment_id = :lab"
        )
        return [(id, self.lab.key(book, name), kind, n) for id, book, name, kind, n in rows]

    def _new_entry(self, student: str) -> Entry:
        if not self.select("SELECT id FROM student WHERE id = :id", id=student):
            self.insert("student", [{"id": student}])
        row = {"id": uuid4().hex, "assignment_id": self.id, "student_id": student}
        self.insert("submitted_assignment", [row])
        return Entry(row["id"])

    def _replace(self, table: str, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._connection.execute(sql.text(f"DELETE FROM {table} WHERE id = :id"), rows)
            self.insert(table, rows)


def _columns(kind: type[Grade | Comment]) -> str:
    return ", ".join(f"x.{name}" for name in kind.__slots__)


@cache
def _query(text: str) -> Any:
    return sql.text(text).columns(**{name: kind for name, kind in TYPES.items() if name in text})


@cache
def _table(name: str, *columns: str) -> sql.TableClause:
    return sql.table(name, *(sql.column(each, TYPES.get(each)) for each in columns))
