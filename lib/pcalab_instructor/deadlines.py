"""Due dates, lateness and late penalties."""

import math
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from traitlets import Dict, Float, TraitError, Unicode
from traitlets.config import Configurable

from pcalab_instructor.course import Course, CourseError, Lab
from pcalab_instructor.lms import records

if TYPE_CHECKING:
    from nbgrader.api import Gradebook, SubmittedAssignment

DAY = timedelta(days=1)


class Deadlines(Configurable):
    """The `c.Deadlines` section of nbgrader_config.py."""

    due = Dict(help='By lab, as in {"02-projection": "2027-03-01 23:59"}.').tag(config=True)
    timezone = Unicode(
        "UTC", help='Of the due dates and of the times in downloads, as in "Asia/Taipei".'
    ).tag(config=True)
    penalty_per_day = Float(
        0.0, min=0.0, max=1.0, help="The share of the mark lost for each day or part of one."
    ).tag(config=True)


def settings(course: Course) -> Deadlines:
    """The course's settings. A slip in one is an error, since it would pass for "on time"."""
    try:
        found = Deadlines(config=course.config)
        ZoneInfo(found.timezone)
    except (TraitError, ZoneInfoNotFoundError, ValueError) as error:
        raise CourseError(f"c.Deadlines in nbgrader_config.py: {error}") from error
    unknown = set(found.due) - {lab.name for lab in course.labs}
    unknown |= set(course.config.Deadlines) - set(found.trait_names(config=True))
    if unknown:
        raise CourseError(f"c.Deadlines in nbgrader_config.py: no lab or setting {min(unknown)!r}.")
    return found


def due(lab: Lab) -> datetime | None:
    """When the lab is due, in the course's time zone. A bare date means the end of that day."""
    found = settings(lab.course)
    if lab.name not in found.due:
        return None
    text = str(found.due[lab.name]).strip()
    if len(text) <= len("2027-03-01"):
        text += " 23:59:59"
    try:
        return localised(text, found.timezone)
    except ValueError as error:
        raise CourseError(
            f"{lab.name} is due {found.due[lab.name]!r}: write it like '2027-03-01 23:59'."
        ) from error


def localised(text: str, timezone: str) -> datetime:
    """An ISO 8601 time, in the course's zone unless it names an offset."""
    moment, zone = datetime.fromisoformat(text), ZoneInfo(timezone)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def apply(lab: Lab, gradebook: "Gradebook") -> dict[str, str]:
    """Records the due date, hand-in times and penalties, and commits.

    Returns a phrase such as "2 h 5 min late" for each late student, extensions allowed for.
    """
    from nbgrader.api import Assignment, SubmittedAssignment
    from nbgrader.preprocessors import AssignLatePenalties
    from sqlalchemy.orm import selectinload

    found, deadline = settings(lab.course), due(lab)
    assignment = gradebook.db.query(Assignment).filter_by(name=lab.name).one_or_none()
    if assignment is None:
        return {}
    if deadline:
        assignment.duedate = _utc(deadline)
    plugin = AssignLatePenalties(config=lab.course.config).plugin_class(config=lab.course.config)
    submissions = gradebook.db.query(SubmittedAssignment).filter_by(assignment_id=assignment.id)
    phrases = {}
    for submission in submissions.options(selectinload(SubmittedAssignment.notebooks)).all():
        seconds, phrase = _lateness(lab, submission, found.timezone)
        if phrase:
            phrases[submission.student_id] = phrase
        for notebook in submission.notebooks:
            penalty = 0.0
            if seconds and found.penalty_per_day:
                days = math.ceil(seconds / DAY.total_seconds())
                penalty = notebook.score * found.penalty_per_day * days
            elif seconds:  # nbgrader's own policy, which is none unless the instructor set one
                penalty = plugin.late_submission_penalty(
                    submission.student_id, notebook.score, seconds
                )
            notebook.late_submission_penalty = (
                max(0.0, min(round(penalty, 2), notebook.score)) if penalty else None
            )
    gradebook.db.commit()
    return phrases


def _lateness(lab: Lab, submission: "SubmittedAssignment", timezone: str) -> tuple[float, str]:
    """Records when the work came in, and returns how late that was, in seconds and in words."""
    from nbgrader.utils import parse_utc

    origin = records.load(lab, submission.student_id).origin
    stamp = lab.folder("submitted", submission.student_id) / "timestamp.txt"
    try:
        if origin.time:
            submission.timestamp = _utc(localised(origin.time, timezone))
        else:
            text = stamp.read_text().strip() if stamp.is_file() else ""
            submission.timestamp = parse_utc(text) if text else None
    except ValueError as error:
        raise CourseError(f"{stamp} does not hold a time. Correct or delete it.") from error
    if submission.timestamp and submission.assignment.duedate:
        seconds = submission.total_seconds_late
        return seconds, f"{_span(seconds)} late" if seconds else ""
    if origin.late and not submission.extension:
        return 1.0, f"marked late by {origin.system}"  # it does not say by how much
    return 0.0, ""


def _span(seconds: float) -> str:
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    parts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count)


def _utc(moment: datetime) -> datetime:
    """The form in which nbgrader stores a time."""
    return moment.astimezone(UTC).replace(tzinfo=None)
