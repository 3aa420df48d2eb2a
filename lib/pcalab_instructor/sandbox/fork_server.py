"""The warm processes from which every foreman and every student's process is forked.

A server never holds a test or a submission. It kills a child's whole process group, and deletes its
folder, as soon as whoever asked for the child lets go of it or dies. The first server has only
IPython. It forks further servers, each of which imports a set of libraries.
"""

import gc
import json
import os
import pickle
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from pcalab_instructor.course.limits import Limits
from pcalab_instructor.sandbox import adaptations, confinement, libraries, probe, shell
from pcalab_instructor.sandbox.forks import Settings
from pcalab_instructor.sandbox.responder import Responder

ForemanMain = Callable[[socket.socket, Limits], None]


class Server:
    def __init__(self, requests: int, settings: Settings, foreman: ForemanMain) -> None:
        self._requests = socket.socket(fileno=requests)
        self._settings, self._foreman = settings, foreman
        self._children: dict[socket.socket, tuple[int, str]] = {}
        self._servers: list[int] = []
        paths = confinement.readable([*settings.secrets, Path.cwd()], settings.shared)
        self.confinement = probe.confine(paths, settings.limits)

    def serve(self) -> None:
        """Fork on request, until the grader's end of standard input closes."""
        adaptations.hide_own_files()
        gc.freeze()  # or each child would copy every page that the collector visits
        try:
            while True:
                ready, _, _ = select.select([sys.stdin, self._requests, *self._children], [], [])
                if sys.stdin in ready:
                    return
                for lifeline in self._children.keys() & ready:
                    self._end(lifeline)
                if self._requests in ready:
                    role, descriptors, _, _ = socket.recv_fds(self._requests, 64, 2)
                    if role:
                        self._fork(role.decode(), *(socket.socket(fileno=d) for d in descriptors))
        finally:
            for lifeline in list(self._children):
                self._end(lifeline)
            for pid in self._servers:
                os.waitpid(pid, 0)

    def _fork(self, role: str, channel: socket.socket, *lifelines: socket.socket) -> None:
        """A server has no lifeline, because it ends with this one."""
        folder = "." if role == "server" else tempfile.mkdtemp(dir=Path.cwd())
        if not (pid := os.fork()):
            for each in (self._requests, *self._children, *lifelines):
                each.close()
            self._become(role, channel, folder)
        channel.close()
        if role == "server":
            self._servers.append(pid)
        for lifeline in lifelines:
            self._children[lifeline] = pid, folder
            with suppress(OSError):
                lifeline.sendall(f"{pid} {folder}".encode())

    def _become(self, role: str, channel: socket.socket, folder: str) -> NoReturn:
        try:
            if role == "server":
                self._be_a_server(channel)
            else:
                gc.set_threshold(2_000)  # which is Python's own from 3.13 on
                gc.enable()
                os.setsid()
                os.chdir(folder)
                os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = folder
                (self._be_a_foreman if role == "foreman" else self._be_a_student)(channel)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)

    def _be_a_server(self, requests: socket.socket) -> None:
        self._requests, self._children, self._servers = requests, {}, []
        libraries.preload(json.loads(requests.recv(2**20)), self._settings.rehearse)
        self.serve()

    def _be_a_foreman(self, channel: socket.socket) -> None:
        if not isinstance(self.confinement, str):
            confinement.cap(self._settings.limits)  # against an answer that makes a check explode
        self._foreman(channel, self._settings.limits)

    def _be_a_student(self, channel: socket.socket) -> None:
        rules, nothing = self.confinement, os.open(os.devnull, os.O_RDWR)
        listeners = [] if isinstance(rules, str) else [rules.enter(str(Path.cwd()))]
        for standard in range(3):
            os.dup2(nothing, standard)
        socket.send_fds(channel, [b"ready"], listeners)
        for listener in listeners:
            os.close(listener)
        Responder(channel, self._settings.limits).serve()

    def _end(self, lifeline: socket.socket) -> None:
        pid, folder = self._children.pop(lifeline)
        for kill in (os.kill, os.killpg):  # it may not have made its group yet
            with suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        lifeline.close()
        try:
            shutil.rmtree(folder)
        except (OSError, RecursionError):  # rm copes with any depth, and shutil does not
            subprocess.run(["rm", "-rf", folder], check=False, stderr=subprocess.DEVNULL)


def main(foreman: ForemanMain) -> NoReturn:
    """Read the settings, print why nothing can be confined or else an empty line, and serve."""
    gc.disable()  # A server makes little garbage, and looking for it slows its imports.
    with tempfile.TemporaryDirectory(prefix="pcalab-", ignore_cleanup_errors=True) as home:
        os.chdir(home)
        os.environ["HOME"] = home
        with suppress(EOFError, BrokenPipeError):  # the grader has given up already
            server = Server(int(sys.argv[1]), pickle.load(sys.stdin.buffer), foreman)
            print(server.confinement if isinstance(server.confinement, str) else "", flush=True)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            shell.start()
            adaptations.install()
            server.serve()
    os._exit(0)  # without waiting for the libraries to unload
