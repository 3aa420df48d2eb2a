"""Every use of another package's private parts. A test of each fails when that package moves."""

import ctypes
import mmap
import multiprocessing
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any


def seccomp_listener(calls: Any) -> int:
    """The descriptor of a loaded filter's notifications. pyseccomp has no public getter."""
    import pyseccomp

    return int(pyseccomp._libseccomp.seccomp_notify_fd(calls._filter))


def replace_in_place(table: Any, new: Any) -> None:
    """Give a frame or a series the contents of another, as pandas does for `inplace=True`."""
    table._update_inplace(new)


class NoHistoryOfOutput:
    """For IPython's shell, which would keep all that a cell prints and format every traceback."""

    def _format_exception_for_storage(self, exception: BaseException) -> dict[str, Any]:
        return {}

    def _tee(self, channel: str) -> AbstractContextManager[None]:
        return nullcontext()


def move_ipython_database(shell: Any, folder: Path) -> None:
    """`%cd` and `%store` write to the profile's folder, which is checked again on each change."""
    shell.profile_dir._trait_values["location"] = str(folder)


def use_private_semaphores() -> None:
    """Let `multiprocessing` work without /dev/shm, through which students could reach each other.

    Its locks are files there. These are in memory that only forked children share, so forking
    also becomes the default way to start a process.
    """
    import _multiprocessing
    from multiprocessing import heap, synchronize

    libc, kept = ctypes.CDLL(None), []

    def semaphore(kind: int, value: int, most: int, name: str, forked: bool) -> Any:
        if not forked:
            raise PermissionError(1, "While marking, processes can be started only by forking")
        kept.append(memory := mmap.mmap(-1, 64))
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        return _multiprocessing.SemLock._rebuild(address, kind, most, None)

    vars(synchronize)["_multiprocessing"] = SimpleNamespace(SemLock=semaphore)
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    default: Any = multiprocessing.context._default_context
    default._default_context = multiprocessing.get_context("fork")


def open_gradebook(url: str, course_id: str) -> Any:
    """nbgrader's Gradebook, which is created if it does not exist.

    To date a new gradebook, nbgrader runs the `alembic` program, which is slow and must be on the
    PATH. We give it a function that reads the same version from the same folder.
    """
    from nbgrader import api, dbutil

    def schema_version() -> Any:
        from alembic.script import ScriptDirectory

        return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()

    api.get_alembic_version = schema_version
    return api.Gradebook(url, course_id)


def divert_converters(takeover: Any) -> None:
    """Make an nbgrader converter call `start` on its exporter class, if that is a `takeover`.

    No setting replaces a converter's work. Before it makes anything that a setting names, it looks
    for `*.ipynb` with an unescaped pattern, and so fails on a PDF or in a folder named `[2027]`.
    """
    from nbgrader.converters import BaseConverter

    own_start = BaseConverter.start

    def start(self: Any) -> None:
        diverted = issubclass(self.exporter_class, takeover)
        (self.exporter_class.start if diverted else own_start)(self)

    BaseConverter.start = start
