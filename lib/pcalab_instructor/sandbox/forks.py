"""Asking a fork server for a process."""

import json
import select
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pcalab_instructor.course import CourseError
from pcalab_instructor.course.limits import Limits

STOPPED = "the process that runs submissions has stopped"


class GraderFault(CourseError):
    """The grader cannot go on, through no fault of a submission."""

    def __str__(self) -> str:
        return f"Marking stopped, because {self.args[0]}."


@dataclass(frozen=True)
class Settings:
    limits: Limits
    secrets: list[Path]  # never readable, wherever they are
    shared: list[Path]  # readable, beyond Python and the system
    rehearse: bool  # whether a server uses each big library once, before it forks


class Fork:
    """A fresh process with an empty folder. Both last until `close`, or until we die."""

    def __init__(self, server: socket.socket, role: str) -> None:
        (self.channel, far), (self._lifeline, held) = socket.socketpair(), socket.socketpair()
        try:
            # macOS loses a socket that is closed before it has arrived, so these stay open until
            # the server answers. An empty request then shows whether the server is still there.
            with far, held:
                socket.send_fds(server, [role.encode()], [far.fileno(), held.fileno()])
                while not select.select([self._lifeline], [], [], 1)[0]:
                    server.send(b"")
            pid, folder = self._lifeline.recv(4096).decode().split(" ", 1)
        except (OSError, ValueError) as error:
            self.close()
            raise GraderFault(STOPPED) from error
        self.pid, self.folder = int(pid), Path(folder)

    def close(self) -> None:
        self.channel.close()
        self._lifeline.close()


def new_server(parent: socket.socket, modules: Iterable[str]) -> socket.socket:
    """A server that has imported what `parent` has, and `modules`. It ends with `parent`."""
    control, requests = socket.socketpair(type=socket.SOCK_DGRAM)
    try:
        with requests:
            control.send(json.dumps(list(modules)).encode())
            socket.send_fds(parent, [b"server"], [requests.fileno()])
    except OSError as error:
        control.close()
        raise GraderFault(STOPPED) from error
    return control


def put(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
