"""Grading a lab's students, and recording each result in the gradebook and in `autograded/`."""

import json
from collections.abc import Iterator
from dataclasses import replace

from pcalab_instructor.course import Lab, digests, results, submissions
from pcalab_instructor.course.questions import graded_cells
from pcalab_instructor.course.results import CannotGrade, Result, number
from pcalab_instructor.grading import answers
from pcalab_instructor.grading.job import Job, on_all_cores
from pcalab_instructor.grading.pool import Pool
from pcalab_instructor.records import attempts, lateness, marks, store
from pcalab_instructor.records.hand_ins import HandIn, HandIns
from pcalab_instructor.records.standings import standings

NOT_GRADED = (
    "**This work could not be graded, so these are the lab's own cells and not the student's.** "
    "Read what was handed in, in the student's folder in `submitted/`, and enter each mark here."
)


def pending(lab: Lab, students: list[str]) -> list[str]:
    """Those who are not graded yet, or were graded by other code or under other limits."""
    grader, found = digests.of_grader(lab), []
    for each in standings(lab, students):
        result = results.load(lab, each.student) if each.work else None
        if not result or result.retry or result.grader != grader:
            found.append(each.student)
    return found


class Grading:
    """One run of the grader over a lab. It starts only if the lab's solutions pass its tests."""

    def __init__(self, lab: Lab, pool: Pool) -> None:
        with store.opened(lab) as rows:
            self._handed = HandIns(lab, rows)
        self._lab, self._cells = lab, graded_cells(lab)
        self._tests, self._grader = digests.of_tests(lab), digests.of_grader(lab)
        self._job = Job(lab, pool)
        self.moved: list[str] = []  # a line for each student whose automatic marks have moved

    def grade(self, students: list[str]) -> Iterator[str]:
        """Grade the students, and yield each one as soon as the result is recorded."""
        lab = self._lab
        self._register()
        with store.opened(lab) as rows:
            assert rows, "the lab was registered above"
            for student, result, graded in on_all_cores(self._mark, students):
                before = results.load(lab, student)
                results.save_notebooks(lab, student, self._with_placeholders(graded))
                marks.record(
                    rows, self._cells, student, result, before, self._handed.resubmitted(student)
                )
                rows.commit()
                results.save(lab, student, result)  # last, because it means "done"
                if before and (change := _change(before, result)):
                    self.moved.append(f"{student}: {change}")
                yield student

    def _register(self) -> None:
        """Enter the lab's cells in the gradebook. That imports nbgrader, so only if they differ."""
        lab, release = self._lab, self._job.release
        with store.opened(lab) as rows:
            if rows and rows.holds(release):
                lateness.due_date(lab, rows)
                return
        from pcalab_instructor.records import gradebook

        with gradebook.opened(lab.course) as book:
            gradebook.register(book, lab, release)

    def _mark(self, student: str) -> tuple[str, Result, dict[str, bytes]]:
        """Put the attempt that counts into the student's folder, and mark it."""
        lab, hand_in = self._lab, self._handed.all[student]
        candidates, installed = self._handed.candidates(hand_in), self._handed.counted(hand_in)
        marked = {}
        for index in candidates:
            if index == installed:  # from the folder, where the instructor may have repaired it
                marked[index] = self._mark_folder(student)
            elif candidates[1:]:
                files = attempts.read(lab, student, hand_in.record.files(index))
                marked[index] = self._mark_files(files)
        best = max(
            marked, key=lambda n: (self._worth(hand_in, n, marked[n][0]), n), default=candidates[0]
        )
        if best != installed:
            attempts.install(lab, student, hand_in.record, best)
            if best not in marked or marked[best][0].work != digests.of_work(lab, student):
                marked[best] = self._mark_folder(student)
        result, graded = marked[best]
        choice = self._handed.choice(hand_in)
        return (
            student,
            replace(result, tests=self._tests, grader=self._grader, attempts=choice),
            graded,
        )

    def _mark_folder(self, student: str) -> tuple[Result, dict[str, bytes]]:
        try:
            return self._mark_files(submissions.handed_in(self._lab, student))
        except CannotGrade as cause:
            return Result(cause=str(cause), work=digests.of_text(str(cause))), {}

    def _mark_files(self, files: submissions.Files) -> tuple[Result, dict[str, bytes]]:
        (result, graded), released = self._job.mark(files), self._job.release.files
        own = {
            x: data for x, data in files.items() if ".ipynb" not in x and released.get(x) != data
        }
        result = answers.with_comments(result, self._lab, self._cells, graded)
        result = answers.with_files(result, self._cells, own)
        return replace(result, work=digests.of_files(files)), graded

    def _worth(self, hand_in: HandIn, index: int, result: Result) -> float:
        """The most that an attempt can earn. What a person has yet to decide counts in full."""
        given = [(result.mark(cell.name), cell.points) for cell in self._cells]
        most = sum(points if x.held or x.score is None else x.score for x, points in given)
        return -1 if result.cause else most - self._handed.penalty(hand_in, index, most)

    def _with_placeholders(self, graded: dict[str, bytes]) -> dict[str, bytes]:
        """The formgrader takes marks only beside a notebook's cells, even for work in a PDF."""
        note = {"cell_type": "markdown", "metadata": {}, "source": NOT_GRADED}
        found = {name: data for name, data in graded.items() if data}
        for each in [each for each in self._job.release.notebooks if each.name not in found]:
            notebook = json.loads(each.data)
            named = {"id": "not-graded"} if notebook["nbformat_minor"] >= 5 else {}
            notebook["cells"].insert(0, note | named)
            found[each.name] = json.dumps(notebook).encode()
        return found


def _change(before: Result, after: Result) -> str:
    """How the automatic marks moved, as in "test-project 4 to 1.5; in all 22 to 19.5"."""

    def written(score: float | None) -> str:
        return "none" if score is None else number(score)

    names = dict.fromkeys([*after.marks, *before.marks])
    pairs = {name: (before.mark(name).score, after.mark(name).score) for name in names}
    moves = [f"{name} {written(a)} to {written(b)}" for name, (a, b) in pairs.items() if a != b]
    old, new = (written(None if each.cause else each.automatic) for each in (before, after))
    why = "new work" if before.work != after.work else "the same work"
    return f"{', '.join(moves)}; in all {old} to {new} ({why})" if moves else ""
