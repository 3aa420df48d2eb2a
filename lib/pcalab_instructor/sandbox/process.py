"""One confined process, and the watch that keeps it within its limits."""

import json
import os
import select
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from pcalab_instructor.course.limits import MB, Limits
from pcalab_instructor.sandbox import confinement
from pcalab_instructor.sandbox.forks import Fork, GraderFault
from pcalab_instructor.sandbox.obstacles import OBSTACLES

TICK, GRACE, MAX_FILES, MAX_MESSAGE = 0.05, 2.0, 2_000, 256 * MB
CLOCK_STEP = 0.01  # seconds, in which the system counts processor time


class Stopped(Exception):
    """The process is gone. The message says why, and follows "This cell"."""


class Process:
    """Time is processor time, or time spent waiting. A busy or paused machine adds to neither."""

    def __init__(self, fork: Fork, limits: Limits) -> None:
        self.folder, self._fork, self._limits = fork.folder, fork, limits
        self.statements = 0  # that the latest request has completed
        self.interrupted = False  # whether the latest request reached its time limit
        self.worked = self.waited = 0.0  # seconds, in all
        self._tasks = 0  # at least as many as the processes and threads that it has started
        self._times: dict[int, float] = {}
        self._timed = time.monotonic()
        ready, self._listeners, _, _ = socket.recv_fds(fork.channel, 16, 1)
        if not ready:
            raise GraderFault("a process could not be confined")
        fork.channel.setblocking(False)
        self._own = psutil.Process(fork.pid)

    def ask(self, request: list[Any], work: float, wait: float) -> dict[str, Any]:
        """Interrupt the request, as Jupyter does, after so many seconds of work or of waiting."""
        unsent, reply = memoryview(json.dumps(request).encode() + b"\n"), bytearray()
        work, wait, looked = self.worked + work, self.waited + wait, time.monotonic()
        self.interrupted = False
        try:
            while not reply.endswith(b"\n"):
                unsent = self._exchange(unsent, reply)
                if (now := time.monotonic()) - looked >= TICK or len(reply) > MAX_MESSAGE:
                    self._inspect(min(now - looked, 2 * TICK), len(reply))
                    looked = time.monotonic()
                    if self.worked > work or self.waited > wait:
                        self._interrupt()
                        work, wait = self.worked + GRACE, self.waited + GRACE
            if time.monotonic() - self._timed > CLOCK_STEP:
                self._add_time(self._own)
            return dict(json.loads(reply))
        except (OSError, EOFError, ValueError, TypeError, RecursionError, psutil.Error) as error:
            raise Stopped(OBSTACLES["time" if self.interrupted else "crash"]) from error
        finally:
            self.statements = len(reply[:10_000]) - len(reply[:10_000].lstrip(b" "))

    def end_children(self) -> None:
        for each in self._group():
            if each.pid != self._fork.pid:
                with suppress(psutil.Error):
                    each.kill()

    def close(self) -> None:
        self._fork.close()
        for listener in self._listeners:
            os.close(listener)

    def _exchange(self, unsent: memoryview, reply: bytearray) -> memoryview:
        channel = self._fork.channel
        reading, writing = [channel.fileno(), *self._listeners], [channel] * bool(unsent)
        readable, writable, _ = select.select(reading, writing, [], TICK)
        if channel.fileno() in readable:
            if not (received := channel.recv(MB)):
                raise EOFError
            reply += received
        elif readable and not confinement.answer(readable[0], self._fork.pid, self._has_room):
            os.close(self._listeners.pop())
        return unsent[channel.send(unsent) :] if writable else unsent

    def _interrupt(self) -> None:
        if self.interrupted:
            raise Stopped(OBSTACLES["time"])
        self.interrupted = True
        os.killpg(self._fork.pid, signal.SIGINT)

    def _has_room(self) -> bool:
        if self._tasks >= self._limits.processes:
            self._tasks = sum(len(_threads(each)) for each in self._group()) - 1
        self._tasks += 1
        return self._tasks <= self._limits.processes

    def _inspect(self, seconds: float, received: int) -> None:
        """Linux limits each process and each file. This applies the limits to all together."""
        group, memory, limits = self._group(), 0, self._limits
        for each in group:
            with suppress(psutil.Error):
                self._add_time(each)
                memory += each.memory_full_info().uss if len(group) > 1 else 0
        if not any(status in BUSY for each in group for status in _threads(each)):
            self.waited += seconds
        if received > MAX_MESSAGE:
            raise Stopped("sent too much output")
        if _too_big(self.folder, limits.files_mb * MB):
            raise Stopped(f"wrote over {limits.files_mb:g} MB, or {MAX_FILES:,} files")
        if memory > limits.memory_mb * MB:
            raise Stopped(f"used over {limits.memory_mb:g} MB of memory")

    def _add_time(self, process: psutil.Process) -> None:
        times, self._timed = process.cpu_times(), time.monotonic()
        self._times[process.pid] = times.user + times.system
        # A child that lived between two looks shows only in its parent's account.
        ended = times.children_user + times.children_system + self._times[process.pid]
        self.worked = max(self.worked, sum(self._times.values()), ended)

    def _group(self) -> list[psutil.Process]:
        if self._listeners and not self._tasks:  # confined, it can start nothing without our leave
            return [self._own]
        found = []
        for pid in psutil.pids():
            with suppress(ProcessLookupError, PermissionError, psutil.Error):
                if os.getpgid(pid) == self._fork.pid:
                    found.append(psutil.Process(pid))
        return found


# A process that is paused or held up by the disk is not waiting of its own accord.
BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)


def _threads(process: psutil.Process) -> list[str]:
    """The status of each thread. Only Linux tells them apart."""
    found = []
    with suppress(psutil.Error):
        for thread in [each.id for each in process.threads()] if psutil.LINUX else [process.pid]:
            with suppress(psutil.Error):
                found.append(psutil.Process(thread).status())
    return found


def _too_big(folder: Path, limit: float) -> bool:
    folders, size, count = [str(folder)], 0, 0
    while folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
                if size > limit + MB or count > MAX_FILES:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return False
