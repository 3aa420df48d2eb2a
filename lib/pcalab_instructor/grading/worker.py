"""The trusted side. A foreman prepares a lab's tests once, and forks a worker for each submission.

No state passes between students, since a worker ends with its submission.
"""

import gc
import os
import random
import shutil
import socket
import sys
from contextlib import suppress
from functools import cached_property
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from pcalab_instructor.course.limits import MB, Limits
from pcalab_instructor.course.results import CannotGrade
from pcalab_instructor.course.submissions import Submission
from pcalab_instructor.course.variables import words_in
from pcalab_instructor.grading import lessons
from pcalab_instructor.grading.marking import Marking
from pcalab_instructor.grading.plan import Marked, Task
from pcalab_instructor.sandbox import fork_server
from pcalab_instructor.sandbox.forks import GraderFault, put
from pcalab_instructor.sandbox.session import Sandbox

if TYPE_CHECKING:
    from pcalab_instructor.grading.judge import Test


class Foreman:
    """Its folder holds the lab's files, and nothing of any student's."""

    def __init__(self, task: Task, limits: Limits) -> None:
        self._task, self._limits, release = task, limits, task.release
        put(Path.cwd(), release.files)
        sys.path.append(str(Path.cwd()))
        self._words = words_in(" ".join(cell.source for cell in release.released))
        self._words.update(*(each.tested for each in release.notebooks))

    def prepare(self) -> None:
        """Work out ahead what every worker would. An error is left for the worker to report."""
        for cell in self._task.release.released:
            if cell.kind == "code":
                lessons.usage(cell.source)
                lessons.only_checks(cell.source)
        if sys.platform == "linux":  # macOS cannot fork safely after NumPy's linear algebra
            with suppress(GraderFault):
                _ = self._tests

    @cached_property
    def _tests(self) -> dict[str, dict[int, "Test"]]:
        """The trusted tests of each notebook that has any, by position."""
        found = {}
        for given in self._task.release.notebooks:
            if trusted := self._task.plans[given.name].trusted:
                from pcalab_instructor.grading import judge  # it imports pandas; a lab may not

                found[given.name] = judge.prepare(given.master, trusted)
        return found

    def mark(self, submission: Submission, server: socket.socket) -> dict[str, Marked]:
        if shutil.disk_usage(".").free < 10 * MB:  # or right answers that save a file would fail
            raise GraderFault("the disk that holds temporary files is full")
        task, release = self._task, self._task.release
        own = {name: data for name, data in submission.files.items() if name in release.editable}
        folders = [{**release.for_students, **submission.files, **release.files, **own}] * 2
        written = {cell.source for cells in submission.notebooks.values() for cell in cells}
        written -= {cell.source for cell in release.released}
        sandbox = Sandbox(
            server, self._limits, self._words | words_in(" ".join(written)), task.trial
        )
        marked = {}
        for given in release.notebooks:
            name, last = given.name, given is release.notebooks[-1]
            cells, tests = submission.notebooks.get(name, given.released), self._tests.get(name, {})
            marking = Marking(given, cells, task.plans[name], tests, sandbox, last)
            marked[name] = marking.mark(folders, task.list_modules)
        return marked


def serve(channel: socket.socket, limits: Limits) -> None:
    """Receive a task, and then its submissions. After each, say whether more can follow."""
    connection = Connection(channel.detach())
    with suppress(EOFError, ConnectionError):  # the grader has no more, or has stopped
        foreman = Foreman(connection.recv(), limits)
        foreman.prepare()
        gc.freeze()
        shared, drawn = _shared_state(), random.getstate()
        while True:
            if not (worker := os.fork()):
                random.setstate(drawn)  # a fork seeds it anew, and a set-up cell may have seeded it
                _work(connection, foreman)
                os._exit(0)
            if os.waitpid(worker, 0)[1]:
                return
            connection.send(_shared_state() == shared)


def _work(connection: Connection, foreman: Foreman) -> None:
    """Answer with each notebook's outcome, or with an exception."""
    try:
        server = socket.socket(fileno=recv_handle(connection))
        connection.send(foreman.mark(connection.recv(), server))
    except (CannotGrade, GraderFault) as cause:
        connection.send(cause)
    except (EOFError, ConnectionError):
        os._exit(1)


def _shared_state() -> object:
    """What a test could change for the next worker: the folder, and the place in an open file."""
    files = sorted((path, path.lstat().st_mtime_ns) for path in Path().rglob("*"))
    return files, psutil.Process().open_files()


if __name__ == "__main__":
    fork_server.main(serve)
