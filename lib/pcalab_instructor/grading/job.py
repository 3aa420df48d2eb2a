"""Marking a lab's submissions on every core."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from typing import TypeVar

import psutil

from pcalab_instructor.course import Lab, cache, submissions
from pcalab_instructor.course.preprocessing import BeforeRunning
from pcalab_instructor.course.release import Release
from pcalab_instructor.course.results import CannotGrade, Result
from pcalab_instructor.course.submissions import Files, Submission
from pcalab_instructor.grading import proof
from pcalab_instructor.grading.plan import Task
from pcalab_instructor.grading.pool import Pool, WorkerDied

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Job:
    """The marking of one lab, with tests that its solutions have been seen to pass."""

    def __init__(
        self, lab: Lab, pool: Pool, release: Release | None = None, known: proof.Proof | None = None
    ) -> None:
        """Raises `proof.Unproven`, which is a CourseError, if the solutions lose a mark."""
        self._lab, self._pool, self.release = lab, pool, release or cache.release(lab)
        self._prepare = BeforeRunning(lab)
        tests = self._prepare.release(self.release)
        pool.check()
        self.proof = known or proof.recall(lab, tests, pool)
        self._task = Task(tests, self.proof.plans)

    def mark(self, files: Files) -> tuple[Result, dict[str, bytes]]:
        """The result of the files that a student handed in, and the graded notebooks by name."""
        try:
            return self.mark_submission(submissions.find(self._lab, files))
        except CannotGrade as cause:
            return Result(cause=str(cause)), {}
        except WorkerDied:
            return Result(
                cause="the grader crashed on it; the next run tries again", retry=True
            ), {}

    def mark_submission(self, submission: Submission) -> tuple[Result, dict[str, bytes]]:
        cells = {n: self._prepare.cells(n, each) for n, each in submission.notebooks.items()}
        marked = self._pool.mark(
            self._task, replace(submission, notebooks=cells), self.proof.modules
        )
        result, key = Result(notes=list(submission.notes)), self._lab.key
        for name, each in marked.items():
            result.marks.update({key(name, cell): mark for cell, mark in each.result.marks.items()})
            result.blank.extend(key(name, cell) for cell in each.result.blank)
            result.notes.extend(f"{name}: " * (len(marked) > 1) + n for n in each.result.notes)
        return result, {name: each.graded for name, each in marked.items()}


def on_all_cores(function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    cores = len(os.sched_getaffinity(0)) if psutil.LINUX else os.cpu_count()
    threads = ThreadPoolExecutor(cores)
    try:
        for future in as_completed([threads.submit(function, item) for item in items]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
