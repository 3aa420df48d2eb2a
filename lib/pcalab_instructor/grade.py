"""`pcalab grade`: `submitted/` into `autograded/`, the gradebook and `feedback/`."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

import psutil
from tqdm import tqdm

from pcalab_instructor import results, submissions
from pcalab_instructor.course import CourseError, Lab
from pcalab_instructor.marking.pool import Pool, WorkerDied
from pcalab_instructor.results import CannotGrade, Result
from pcalab_instructor.rubric import Rubric
from pcalab_instructor.submissions import Fingerprints

if TYPE_CHECKING:
    from pcalab_instructor.standings import Standing

Outcome = tuple[str, Result, bytes]


def run(lab: Lab, *, only: str = "*", force: bool = False, trust: bool = False) -> int:
    """Grade what has changed, among the students who match `only`, and say who needs a look."""
    students = [each for each in lab.students("submitted") if fnmatchcase(each, only)]
    if not students:
        raise CourseError(
            f"Nothing to grade in {lab.folder('submitted', only)}. "
            f"Collect the work first: pcalab collect {lab.name} PATH"
        )
    with lab.course.lock():
        with Pool(lab.course, trust=trust) as pool:
            from pcalab_instructor import deadlines, feedback  # while the pool warms up

            deadlines.due(lab)  # refuse a bad setting before the work, not after
            count = _grade(lab, students, pool, force)
        standings = feedback.refresh(lab)
    _summarise(lab, [each for each in standings if fnmatchcase(each.student, only)], count)
    return 0


def _grade(lab: Lab, students: list[str], pool: Pool, force: bool) -> int:
    from pcalab_instructor import gradebook

    job = Job(lab, pool)
    with gradebook.opened(lab.course) as book:
        gradebook.register(book, lab, job.rubric)
        recorded, writer = gradebook.auto_scores(book, lab), gradebook.Writer(book, lab)
        before = {student: results.load(lab, student) for student in students}
        pending = [
            student
            for student in students
            if force or not job.is_done(student, before[student], recorded.get(student, {}))
        ]
        outcomes = _on_all_cores(job.mark, pending)
        for student, result, notebook in tqdm(outcomes, lab.name, len(pending), disable=None):
            results.save_notebook(lab, student, notebook)
            recheck = writer.record(student, result, before[student])
            results.save(lab, student, replace(result, recheck=recheck))  # last: it means "done"
    return len(pending)


class Job:
    """The marking of one lab, with its tests and the library as they are now."""

    def __init__(self, lab: Lab, pool: Pool) -> None:
        self._lab, self._pool, self.rubric = lab, pool, Rubric.of(lab)
        self._fingerprints, self._marker = Fingerprints(lab), submissions.marker(lab)

    def is_done(self, student: str, result: Result | None, scores: dict[str, float | None]) -> bool:
        if result is None or result.marker != self._marker:
            return False
        return result.stands(self._fingerprints.current(student), scores)

    def mark(self, student: str) -> Outcome:
        fingerprint, marker, notebook = "", self._marker, b""
        try:
            files = submissions.handed_in(self._lab, student)
            fingerprint = self._fingerprints.of(files)
            result, notebook = self._pool.mark(self.rubric, submissions.find(self._lab, files))
        except CannotGrade as cause:
            result = Result(cause=str(cause))
        except WorkerDied:
            result, marker = Result(cause="the grader crashed on it; the next run tries again"), ""
        return student, replace(result, fingerprint=fingerprint, marker=marker), notebook


def _on_all_cores(mark: Callable[[str], Outcome], students: list[str]) -> Iterator[Outcome]:
    cores = len(os.sched_getaffinity(0)) if psutil.LINUX else os.cpu_count()
    threads = ThreadPoolExecutor(cores)
    try:
        for future in as_completed([threads.submit(mark, student) for student in students]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _summarise(lab: Lab, standings: list["Standing"], count: int) -> None:
    from pcalab_instructor.standings import Status

    print(f"{lab.name}: {count} graded now, {len(standings) - count} unchanged.")
    for status in Status:
        if total := sum(each.status is status for each in standings):
            where = " (in the formgrader)" if status is Status.AWAITING else ""
            print(f"{total:>6} {status.value}{where}")
    if looks := [each for each in standings if each.reasons]:
        print("Needs a look:")
    for each in looks:
        print(f"  {each.student}: {_printable(' '.join(each.reasons))}")
    print(f"Feedback is in {lab.folder('feedback', '<student>')}")


def _printable(text: str) -> str:
    """A file's name may hold codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
