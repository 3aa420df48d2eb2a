"""`pcalab export`. A mark that is not final goes out blank, never as 0."""

from collections.abc import Iterator
from pathlib import Path

from pcalab_instructor.course import Course, CourseError, Lab, write_atomically
from pcalab_instructor.course.terminal import notes, say, tally
from pcalab_instructor.lms.archives import zipped
from pcalab_instructor.lms.marks_table import as_csv
from pcalab_instructor.records import enrolment, hand_ins, tables
from pcalab_instructor.records.hand_ins import HandIn
from pcalab_instructor.records.standings import Standing, Status, time_unknown
from pcalab_instructor.records.tables import Line
from pcalab_instructor.records.upload import Replies, Upload

MOST = 10  # students listed of those whom the exported table lists in full


def run(
    lab: Lab | None = None,
    into: Path | None = None,
    column: str | None = None,
    course: Course | None = None,
) -> int:
    """Export one lab, or else the whole course."""
    if lab:
        _export_lab(lab, into, column)
    elif into or column or not course:
        raise CourseError("--into fills one lab's column, so name the lab.")
    else:
        _export_term(course)
    return 0


def _export_lab(lab: Lab, into: Path | None, column: str | None) -> None:
    """Write marks.csv, feedback.zip and any filled gradebook under exports/<lab>/."""
    from pcalab_instructor.pages import feedback  # which is slow to load, and the term needs none

    folder = lab.course.root / "exports" / lab.name
    with lab.course.lock():
        roster = enrolment.load(lab.course)
        if not (handed := list(hand_ins.load(lab, roster).values())):
            raise CourseError(f"Nothing has been collected for {lab.name}.")
        target = Upload(lab, into, column, handed) if into else None
        if target:
            target.record_statements()
        found = feedback.refresh(lab)
        for stale in folder.glob("*-filled*"):  # it would hold the marks of an earlier export
            if not (into and stale.samefile(into)):
                stale.unlink()
        write_atomically(
            folder / "marks.csv", as_csv(tables.of_lab(lab, found, roster), "utf-8-sig")
        )
        graded = {each.student for each in found if each.status is not Status.UNGRADED}
        pages = {x: feedback.page(lab, x.student) for x in handed if x.student in graded}
        undelivered = _pack(pages, Replies(lab, handed, target), folder / "feedback.zip")
    say(f"Wrote {folder / 'marks.csv'} and {folder / 'feedback.zip'}")
    _summarise(tables.lines(found, roster))
    tally(
        "not in feedback.zip, as it could reach a stranger. A group's may need --into", undelivered
    )
    notes(time_unknown(found), hand_ins.unused_extensions(lab))
    if target:
        _fill(target, found, folder)


def _export_term(course: Course) -> None:
    path = course.root / "exports" / "term.csv"
    with course.lock():
        header, *rows = tables.of_term(course)
        if not rows:
            raise CourseError("There is no roster, and nothing has been collected.")
        write_atomically(path, as_csv([header, *rows], "utf-8-sig"))
    say(f"Wrote {path}")
    waiting = [f"{row[0]}: {row[-1]}" for row in rows if row[header.index("total")] is None]
    say(f"{len(rows) - len(waiting):>6} totals")
    tally("left blank, as a mark waits", waiting, MOST)
    if not enrolment.load(course):
        say(
            "There is no roster, so a student who has several ids has several rows, and one who "
            "handed in nothing has none. Run: pcalab roster FILE"
        )


def _pack(pages: dict[HandIn, Path], replies: Replies, path: Path) -> list[str]:
    """Write the zip of feedback. Returns whose page could not be addressed."""
    undelivered = []

    def contents() -> Iterator[tuple[str, bytes]]:
        for each, page in pages.items():
            entries = list(replies.of(each, page.read_bytes()))
            undelivered.extend([] if entries else [each.student])
            yield from entries

    write_atomically(path, zipped(contents()))
    return undelivered


def _summarise(lines: list[Line]) -> None:
    marked = [(line.student, line.standing) for line in lines if line.standing]
    say(f"{sum(each.total is not None for _, each in marked):>6} final marks")
    for status in [*(x.value for x in Status if x is not Status.GRADED), tables.MISSING]:
        students = [x.student + _because(x) for x in lines if x.status == status]
        tally(f"{status}, so left blank", students, MOST)
    shared = [
        f"{x}: as {each.student}" for x, each in marked if each.members[1:] and x != each.student
    ]
    tally("with the mark of their group", shared, MOST)
    tally("late", [f"{student}: {each.late}" for student, each in marked if each.late], MOST)


def _because(line: Line) -> str:
    reasons = line.standing.obstacles if line.standing else [line.undecided]
    return f": {' '.join(reasons)}" if any(reasons) else ""


def _fill(target: Upload, found: list[Standing], folder: Path) -> None:
    points, source, system = found[0].points, target.sheet.path, target.listed.system
    target.fill({each.student: each.total for each in found if each.total is not None}, points)
    path = folder / f"{source.stem.removesuffix('-filled')}-filled{source.suffix}"
    write_atomically(path, bytes(target.sheet))
    say(f"Wrote {path}")
    scale = f"out of {points:g}" + ("" if target.out_of else " (the file states no full mark)")
    if target.out_of not in (None, points):
        scale = f"scaled from {points:g} to {target.out_of:g}"
    say(f"{len(target.filled):>6} marks under {target.sheet.header[target.column]!r}, {scale}")
    tally("of them replace another mark", target.replaced)
    zeros = [each.student for each in found if each.total == 0 and system.skips_zeros]
    tally(f"with 0, which some versions of {system.name} skip, so look at them there", zeros)
    tally("excused, and left so", target.excused)
    tally("unmatched, to enter by hand", [" ".join(pair) for pair in target.unmatched.items()])
    rows = [f"line {row.line}: {' '.join(row.cells[:3])!r}" for row in target.unclaimed]
    tally("rows with no work matched to them, left as they were", rows)
    notes(target.likely_cause if target.unmatched else "", system.upload_advice)
