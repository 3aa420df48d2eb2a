"""Starting the fork servers, and handing each submission to a fresh worker."""

import os
import pickle
import re
import site
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
from contextlib import ExitStack
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path

from platformdirs import user_cache_path

from pcalab_instructor.course import Course, CourseError
from pcalab_instructor.course.limits import Limits
from pcalab_instructor.course.sandbox_settings import SharedData
from pcalab_instructor.course.submissions import Submission
from pcalab_instructor.course.variables import words_in
from pcalab_instructor.grading.plan import Marked, Task
from pcalab_instructor.sandbox import libraries
from pcalab_instructor.sandbox.forks import STOPPED, Fork, GraderFault, Settings, new_server

STEPS = ("source", "release", "submitted", "autograded", "feedback")
TRUSTED = ["numpy", "pandas", "pcalab_instructor.grading.judge", "pcalab_instructor.sandbox.proxy"]
NO_CONFINEMENT = (
    "Students' code cannot be confined on this system: {}. Or, if you trust every submission with "
    "your files and network, use `pcalab grade --trust`."
)


class WorkerDied(Exception):
    """It may not happen again, so the outcome is not final."""


class ForemanLink:
    """Our end of a process that has prepared one task, and forks a worker for each submission."""

    def __init__(self, server: socket.socket, task: Task) -> None:
        self.task, self._fork = task, Fork(server, "foreman")
        self.connection = Connection(self._fork.channel.detach())
        self.connection.send(task)

    def close(self) -> None:
        self.connection.close()
        self._fork.close()


class Pool:
    """Starts to warm up at once. `mark` may be called from several threads."""

    def __init__(self, course: Course, *, trust: bool = False, rehearse: bool = True) -> None:
        """To `rehearse` takes a moment at the start, and saves more from a few submissions on."""
        if not hasattr(os, "fork"):
            raise CourseError("Building and grading need Linux or macOS. On Windows, use WSL 2.")
        self.limits, self.shared, self._trust = Limits.of(course), SharedData.of(course), trust
        self._lock = threading.Lock()
        self._idle: list[ForemanLink] = []
        self._obstacle: str | None = None  # to confinement, once the first server has said
        control, requests = socket.socketpair(type=socket.SOCK_DGRAM)
        self._servers = {frozenset[str](): control}  # by the modules that each has imported
        with requests:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(requests.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[requests.fileno()],
                env={**_environment(), **self.shared.environment},
                start_new_session=True,  # to outlive a Ctrl-C for long enough to clean up
                bufsize=0,
            )
        secrets = [course.root, Path.home(), *(course.folder(step) for step in STEPS)]
        assert self._process.stdin
        settings = Settings(self.limits, secrets, self.shared.files, rehearse)
        self._process.stdin.write(pickle.dumps(settings))

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        """End every process, so that calls of `mark` that are under way return."""
        self._process.__exit__(None, None, None)
        for server in self._servers.values():
            server.close()
        for foreman in self._idle:
            foreman.close()

    def check(self) -> None:
        """Raise unless students' code is confined or trusted."""
        with self._lock:
            if self._obstacle is None:
                assert self._process.stdout
                if not (line := self._process.stdout.readline()):
                    raise GraderFault(STOPPED)
                self._obstacle = line.decode().strip()
        if self._obstacle and not self._trust:
            raise CourseError(NO_CONFINEMENT.format(self._obstacle))

    def server(self, modules: list[str]) -> socket.socket:
        """A server with just these modules, so that no run depends on who was marked before."""
        # On macOS a process that has used NumPy's linear algebra cannot be forked safely.
        wanted = frozenset(modules if sys.platform == "linux" else [])
        with self._lock:
            if wanted not in self._servers:
                nearest = max((known for known in self._servers if known < wanted), key=len)
                missing = [name for name in modules if name not in nearest]
                self._servers[wanted] = new_server(self._servers[nearest], missing)
            return self._servers[wanted]

    def mark(self, task: Task, submission: Submission, modules: list[str]) -> dict[str, Marked]:
        """Raises CannotGrade for a fault of the submission, and WorkerDied for one of ours.

        `modules` are imported ahead for the tests and for the student.
        """
        self.check()
        own = imported_by(task, submission)
        if set(own) > set(libraries.SCIPY):  # several libraries start with it, and can share it
            self.server([*modules, *libraries.SCIPY])
        if libraries.FORMULAS in own:  # this comes last, so that no library is imported twice
            self.server([*modules, *(each for each in own if each != libraries.FORMULAS)])
        students = self.server([*modules, *own])
        try:
            with ExitStack() as stack:
                foreman = self._foreman(task, modules)
                stack.callback(foreman.close)
                send_handle(foreman.connection, students.fileno(), 0)
                foreman.connection.send(submission)
                outcome: dict[str, Marked] | Exception | bool = foreman.connection.recv()
                if isinstance(outcome, bool):  # the worker ended without an answer
                    raise WorkerDied
                if foreman.connection.recv():
                    stack.pop_all()
                    self._idle.append(foreman)
        except (OSError, EOFError) as error:
            raise WorkerDied from error
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _foreman(self, task: Task, modules: list[str]) -> ForemanLink:
        """One that is free and has prepared this task, or else a new one."""
        with self._lock:
            while self._idle:
                if (foreman := self._idle.pop()).task is task:
                    return foreman
                foreman.close()
        return ForemanLink(self.server(modules), task)


def imported_by(task: Task, submission: Submission) -> list[str]:
    """The big libraries that a submission imports, and what its trusted tests need."""
    cells = [cell for cells in submission.notebooks.values() for cell in cells]
    files = {**submission.files, **task.release.files}
    code = [cell.source for cell in cells if cell.kind == "code" and "lesson-only" not in cell.tags]
    code += [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
    imports = re.findall(r"(?m)^[ \t]*(?:import|from) .*", "\n".join(code))
    trusted = TRUSTED if any(plan.trusted for plan in task.plans.values()) else []
    formulas = [libraries.FORMULAS] * any(map(libraries.MAY_DRAW_FORMULA.search, code))
    return [*libraries.named_in(words_in(" ".join(imports))), *trusted, *formulas]


def _environment() -> dict[str, str]:
    """Of the instructor's environment, only what Python needs to start is passed on."""
    threads = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
    return {
        **{name: os.environ[name] for name in {"PYTHONPATH", "LD_LIBRARY_PATH"} & set(os.environ)},
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]),
        "TMPDIR": tempfile.gettempdir(),
        "LANG": "C.UTF-8",
        "USER": "student",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # a new process then has fewer page faults
        "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs=2` then gives the same result in one process
        "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the memory allowed
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": str(user_cache_path("pcalab") / "matplotlib"),  # for its list of fonts
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
        "PLOTLY_RENDERER": "plotly_mimetype",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        **{f"{library}_THREADS": "1" for library in threads},
    }
