"""`pcalab export` and `nbgrader export`. A mark that is not final goes out blank, never as 0."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.plugins import ExportPlugin

from pcalab_instructor import deadlines, feedback
from pcalab_instructor.course import Course, CourseError, Lab, write_atomically
from pcalab_instructor.lms import records, upload
from pcalab_instructor.lms.files import zipped
from pcalab_instructor.lms.names import Origin
from pcalab_instructor.lms.upload import Upload
from pcalab_instructor.results import number
from pcalab_instructor.standings import Standing, Status, questions, standings

# Where a spreadsheet may see a cell begin, whichever delimiter its user's language prefers.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-+=@])")


def run(lab: Lab, into: Path | None = None, column: str | None = None) -> int:
    """Writes marks.csv, feedback.zip and any filled gradebook under exports/<lab>/."""
    folder = lab.course.root / "exports" / lab.name
    with lab.course.lock():
        origins = {each: records.load(lab, each).origin for each in lab.students("submitted")}
        if not origins:
            raise CourseError(f"Nothing has been collected for {lab.name}.")
        target = Upload(lab, into, column, list(origins.values())) if into else None
        if target:
            target.record_times()
        found = feedback.refresh(lab)
        write_atomically(folder / "marks.csv", _table(_marks(lab, found, origins), "utf-8-sig"))
        write_atomically(folder / "feedback.zip", zipped(_pages(lab, found, origins)))
    print(f"Wrote {folder / 'marks.csv'} and {folder / 'feedback.zip'}")
    _summarise(lab, found)
    if target:
        _fill(target, found, folder)
    return 0


def _marks(lab: Lab, found: list[Standing], origins: dict[str, Origin]) -> Iterator[list[object]]:
    asked = [question.name for question in questions(lab)]
    yield ["student", "name", *asked, "late", "penalty", "total", "out of", "status", "notes"]
    for each in found:
        final = [None, None] if each.total is None else [each.penalty, each.total]
        yield [
            each.student,
            origins[each.student].name,
            *(question.score for question in each.questions),
            each.late,
            *final,
            each.points,
            each.status.value,
            " ".join([each.cause, *each.notes]).strip(),
        ]


def _table(rows: Iterable[list[object]], encoding: str) -> bytes:
    """CSV in which text stays text."""

    def written(cell: object) -> object:
        if isinstance(cell, str):
            return FORMULA.sub(r"\1'", cell)
        return number(cell) if isinstance(cell, float) else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(written, row) for row in rows)
    return text.getvalue().encode(encoding, "replace")


def _pages(
    lab: Lab, found: list[Standing], origins: dict[str, Origin]
) -> Iterator[tuple[str, bytes]]:
    for each in found:
        path = feedback.page(lab, each.student)
        if path.exists():
            yield upload.packed(lab, origins[each.student], path.read_bytes())


def _summarise(lab: Lab, found: list[Standing]) -> None:
    print(f"{sum(each.total is not None for each in found):>6} final marks")
    for status in [status for status in Status if status is not Status.GRADED]:
        students = [each.student for each in found if each.status is status]
        _list(f"{status.value}, so left blank", students, most=10)
    _list("late", [f"{each.student}: {each.late}" for each in found if each.late], most=10)
    if note := deadlines.unknown(lab, [each.student for each in found]):
        print(note)


def _fill(target: Upload, found: list[Standing], folder: Path) -> None:
    totals = {each.student: each.total for each in found if each.total is not None}
    changed = target.fill(totals, found[0].points)
    source = target.sheet.path
    path = folder / f"{source.stem}-filled{source.suffix}"
    write_atomically(path, bytes(target.sheet))
    print(f"Wrote {path}")
    points, filled = found[0].points, totals.keys() & target.rows.keys() - set(target.excused)
    scale = f"out of {points:g}" + ("" if target.out_of else " (the file states no full mark)")
    if target.out_of not in (None, points):
        scale = f"scaled from {points:g} to {target.out_of:g}"
    print(f"{len(filled):>6} marks under {target.sheet.header[target.column]!r}, {scale}")
    _list("of them replace another mark", changed)
    _list("excused, and left so", target.excused)
    _list("unmatched, to enter by hand", [" ".join(pair) for pair in target.unmatched.items()])
    rows = [f"line {row.line}: {' '.join(row.cells[:3])!r}" for row in target.unclaimed]
    _list("rows with no work matched to them, left as they were", rows)
    if target.unmatched and target.likely_cause:
        print(target.likely_cause)


def _list(what: str, entries: list[str], most: int | None = None) -> None:
    """With `most`, for what marks.csv lists in full."""
    if entries:
        rest = ["and more: see marks.csv"] if most and entries[most:] else []
        print(f"{len(entries):>6} {what}", *entries[:most], *rest, sep="\n         ")


class MarksPlugin(ExportPlugin):
    """The columns of nbgrader's own exporter, and a status."""

    COLUMNS = (
        "assignment duedate timestamp student_id last_name first_name email raw_score "
        "late_submission_penalty score max_score status"
    )

    def export(self, gradebook: Gradebook) -> None:
        course = Course(Path(self.parent.coursedir.root), self.config)
        rows: list[list[object]] = [[*self.COLUMNS.split()]]
        for lab in course.labs:
            if not self.assignment or lab.name in map(str, self.assignment):
                rows += self._rows(lab, gradebook)
        path = Path(self.to or "grades.csv")
        write_atomically(path, _table(rows, "utf-8"))
        self.log.info("Exported grades to %s", path)

    def _rows(self, lab: Lab, book: Gradebook) -> Iterator[list[object]]:
        found = {each.student: each for each in standings(lab)}
        people = {each.id: [each.last_name, each.first_name, each.email] for each in book.students}
        submissions = book.db.query(SubmittedAssignment).filter(
            SubmittedAssignment.name == lab.name
        )
        times = {each.student_id: [each.duedate, each.timestamp] for each in submissions}
        points = sum(question.points for question in questions(lab))
        for student in sorted({*people, *found}):
            if self.student and student not in map(str, self.student):
                continue
            own = found.get(student)
            final: list[float | None] = [None] * 3
            if own and own.total is not None:
                final = [own.so_far, own.penalty, own.total]
            yield [
                lab.name,
                *times.get(student, [None] * 2),
                student,
                *people.get(student, [None] * 3),
                *final,
                points,
                own.status.value if own else "nothing in submitted/",
            ]
