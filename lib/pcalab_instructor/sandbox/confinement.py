"""What Linux lets a student's process do: Landlock for files, and seccomp for system calls."""

import errno
import fcntl
import os
import resource
import select
import socket
import struct
import sys
import termios
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

import pcalab_instructor
from pcalab_instructor import _compat
from pcalab_instructor.course.limits import MB, Limits

LIB = Path(pcalab_instructor.__file__).parents[1]
SYSTEM = """/usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib /bin /lib /lib64
    /etc/ld.so.cache /etc/localtime /etc/fonts /etc/mime.types /dev/urandom /dev/zero
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /sys/fs/cgroup"""

# Every other call fails: sockets, mounts, tracing, shared memory and leaving the process group.
HARMLESS = """read readv pread64 preadv write writev pwrite64 pwritev lseek sendfile copy_file_range
    creat close close_range dup dup2 dup3 pipe pipe2 ftruncate fsync fdatasync fadvise64 flock
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir rename renameat renameat2 unlink unlinkat rmdir
    symlink symlinkat link linkat brk mmap munmap mremap mprotect madvise msync
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
    futex nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times pause
    sched_yield sched_getaffinity getcpu getrusage getrlimit getrandom uname sysinfo
    getpid getppid gettid getpgrp getpgid getuid geteuid getgid getegid getgroups getresuid
    getresgid rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    alarm setitimer getitimer restart_syscall set_tid_address set_robust_list rseq arch_prctl
    execve wait4 waitid exit exit_group"""
# Landlock does not cover these, and copying a file calls them. They succeed and do nothing.
IGNORED = """chmod fchmod fchmodat fchown utime utimes utimensat listxattr llistxattr flistxattr
    umask"""
SIGNALLING = ("kill", "tgkill")
CLONE_PARENT, CLONE_NEW_NAMESPACES = 0x8000, 0x7E020000
NOTIFY_RECEIVE, NOTIFY_SEND, NOTIFY_CONTINUE = 0xC0502100, 0xC0182101, 1  # linux/seccomp.h


def readable(secrets: Iterable[Path], shared: Iterable[Path] = ()) -> list[Path]:
    """Python, its libraries, the system's and `shared`, without the secrets or this package."""
    homes = [sys.prefix, sys.base_prefix]
    roots = {Path(home, name) for home in homes for name in ("bin", "lib", "lib64", "pyvenv.cfg")}
    roots |= {Path(path) for path in sys.path if path.endswith(("site-packages", "dist-packages"))}
    roots |= {*map(Path, SYSTEM.split()), LIB / "pcalab", *shared}
    roots = {root.resolve() for root in roots if os.access(root, os.R_OK)}
    roots = {root for root in roots if not roots.intersection(root.parents)}
    places = ("", "*-packages/", "python*/*-packages/")
    copies = [c for root in roots for at in places for c in root.glob(f"{at}pcalab_instructor")]
    hidden = {path.resolve() for path in (*secrets, *copies)}
    return [path for root in roots for path in _without(root, hidden)]


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    if path in hidden or path.is_symlink():
        return
    if inside := {each for each in hidden if each.is_relative_to(path)}:
        for child in path.iterdir():
            yield from _without(child, inside)
    else:
        yield path


def cap(limits: Limits) -> None:
    """Limit this process's memory and processor time, even if nobody is left to watch it."""
    size = psutil.Process().memory_info().vms + int(limits.memory_mb * MB)
    seconds = int(limits.total_seconds) + 10
    resource.setrlimit(resource.RLIMIT_AS, (size, size))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


class Confinement:
    """The rules are prepared once. Each forked process then enters them, and cannot leave."""

    def __init__(self, paths: list[Path], limits: Limits) -> None:
        from landlockpy import AccessFS as Access
        from landlockpy import abi_version

        with suppress(OSError):  # its first call runs `ldconfig`, which each child would repeat
            abi_version()
        read, self._limits = Access.READ_FILE | Access.EXECUTE, limits
        self._rules = [(str(path), read | Access.READ_DIR * path.is_dir()) for path in paths]
        # Importing lists the folders of sys.path. A copy of the course shows only its names.
        listed = {path.parent for path in paths} & {Path(path).resolve() for path in sys.path}
        self._rules += [(str(path), Access.READ_DIR) for path in listed]
        self._rules.append((os.devnull, Access.READ_FILE | Access.WRITE_FILE | Access.TRUNCATE))
        self._rules.append(("/proc/self", Access.READ_FILE | Access.READ_DIR))
        devices = Access.MAKE_CHAR | Access.MAKE_BLOCK | Access.MAKE_SOCK | Access.MAKE_FIFO
        self._own = ~(devices | Access.EXECUTE)
        self._calls = _system_call_filter()

    def enter(self, scratch: str) -> int:
        """Returns the descriptor on which `answer` allows or refuses new processes and signals."""
        from landlockpy import Ruleset

        cap(self._limits)
        for kind, most in [
            (resource.RLIMIT_FSIZE, self._limits.files_mb * MB),
            (resource.RLIMIT_NOFILE, 256),
            (resource.RLIMIT_CORE, 0),
        ]:
            resource.setrlimit(kind, (int(most), int(most)))
        # Only Landlock's first version is needed: seccomp covers sockets, signals and truncation.
        with Ruleset() as rules:
            for path, access in [*self._rules, (scratch, self._own)]:
                rules.allow_path(path, access)
            rules.restrict()
        self._calls.load()
        return _compat.seccomp_listener(self._calls)


def _system_call_filter() -> Any:
    import pyseccomp as seccomp
    from pyseccomp import ALLOW, EQ, ERRNO, LE, MASKED_EQ, NOTIFY, Arg

    requests = (termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    opening = [(os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)]
    rules: list[tuple[Any, ...]] = [
        *((ALLOW, name) for name in HARMLESS.split()),
        *((ERRNO(0), name) for name in IGNORED.split()),
        *((ALLOW, "open", Arg(1, MASKED_EQ, *flags)) for flags in opening),
        *((ALLOW, "openat", Arg(2, MASKED_EQ, *flags)) for flags in opening),
        *((ALLOW, "ioctl", Arg(1, EQ, request)) for request in requests),
        (ALLOW, "fcntl", Arg(1, LE, fcntl.F_SETLKW)),  # not F_SETOWN, which sends signals
        (ALLOW, "fcntl", Arg(1, EQ, fcntl.F_DUPFD_CLOEXEC)),
        (ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0)),  # to read its limits
        (ALLOW, "mkdir", Arg(1, MASKED_EQ, 0o700, 0o700)),  # which the grader can list and delete
        (ALLOW, "mkdirat", Arg(2, MASKED_EQ, 0o700, 0o700)),
        (
            ALLOW,
            "socketpair",
            Arg(0, EQ, socket.AF_UNIX),
            Arg(1, MASKED_EQ, 15, socket.SOCK_STREAM),
        ),
        *((NOTIFY, name) for name in (*SIGNALLING, "fork", "vfork")),
        (NOTIFY, "clone", Arg(0, MASKED_EQ, CLONE_PARENT | CLONE_NEW_NAMESPACES, 0)),
        (ERRNO(errno.ENOSYS), "clone3"),  # its flags cannot be filtered; libc then uses clone
    ]
    calls = seccomp.SyscallFilter(ERRNO(errno.EPERM))
    for rule in rules:
        calls.add_rule(*rule)
    return calls


def answer(listener: int, group: int, has_room: Callable[[], bool]) -> bool:
    """Allow or refuse a call that Linux has paused for us. Returns False if no more can come.

    Linux pauses each new process or thread, so that we can count them, and each signal, so that
    we can keep it within the student's own process group.
    """
    import pyseccomp as seccomp

    waiting = select.poll()
    waiting.register(listener)
    events = dict(waiting.poll(0)).get(listener, 0)
    if events & select.POLLIN:
        request = bytearray(80)
        with suppress(FileNotFoundError, InterruptedError):  # the call was given up meanwhile
            fcntl.ioctl(listener, NOTIFY_RECEIVE, request)
            call, target = struct.unpack_from("=i12xi", request, 16)
            if call in [seccomp.resolve_syscall(seccomp.Arch.NATIVE, n) for n in SIGNALLING]:
                error = _refuse_signal(target, group)
            else:
                error = 0 if has_room() else errno.EAGAIN
            verdict = struct.pack("qiI", 0, -error, 0 if error else NOTIFY_CONTINUE)
            fcntl.ioctl(listener, NOTIFY_SEND, request[:8] + verdict)
    return not events & select.POLLHUP


def _refuse_signal(target: int, group: int) -> int:
    """The error for a signal to `target`, or 0 if that is the group or a process in it."""
    try:
        inside = os.getpgid(target) == group if target > 0 else target in (0, -group)
    except ProcessLookupError:
        return errno.ESRCH
    return 0 if inside else errno.EPERM
