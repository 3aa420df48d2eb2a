"""Systems that cannot confine a process, simulated with seccomp."""

import subprocess
import sys

import pytest

import ordinary_labs as labs
from courses import by_student
from pcalab_instructor.course.limits import Limits
from pcalab_instructor.sandbox import confinement, probe

UNDER = """
import errno, subprocess, sys, pyseccomp as seccomp
calls = seccomp.SyscallFilter(seccomp.ALLOW)
calls.add_rule({})
calls.load()
sys.exit(subprocess.call([sys.executable, "-c", sys.argv[1]]))
"""
SAY = """
from pcalab_instructor.course.limits import Limits
from pcalab_instructor.sandbox import confinement, probe
print(probe.confine(confinement.readable([]), Limits()))
"""
COMMANDS = """
from pcalab_instructor.cli import main
print([main(line.split()) for line in ("grade lab", "build", "grade lab --trust")])
"""
SYSTEMS = {
    "seccomp.ERRNO(errno.ENOSYS), 'landlock_create_ruleset'": "Landlock is missing",
    "seccomp.ERRNO(errno.EPERM), 'landlock_create_ruleset'": "as in some containers",
    "seccomp.ERRNO(errno.EPERM), 'landlock_restrict_self'": "as in some containers",
    "seccomp.ERRNO(0), 'landlock_restrict_self'": "could still read a file",
    "seccomp.KILL_PROCESS, 'landlock_restrict_self'": "crashed",
    "seccomp.NOTIFY, 'acct'": "WSL 2 does with mirrored networking",
}


def under(rule, program, folder=None):
    done = subprocess.run(
        [sys.executable, "-c", UNDER.format(rule), program],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout + done.stderr


@pytest.mark.parametrize("rule", SYSTEMS)
def test_the_cause_is_named(rule):
    assert SYSTEMS[rule] in under(rule, SAY)


@pytest.mark.filterwarnings("ignore:This process")  # pytest has threads, and a fork server has none
def test_libraries_that_a_confined_process_cannot_read_are_named():
    paths = confinement.readable([confinement.LIB / "pcalab"])
    assert "Linux's own file system" in probe.confine(paths, Limits())
    assert any(confinement.LIB.iterdir())  # and this process was not the one to be confined


def test_grading_stops_unless_trusted_and_building_goes_on(tmp_path):
    lab = labs.new_lab(tmp_path, [labs.answer("x", "x = 1"), labs.check("t", "assert x == 1")])
    labs.hand_in(lab, "s1")
    said = under("seccomp.NOTIFY, 'acct'", COMMANDS, tmp_path)
    assert "[1, 0, 0]" in said
    assert "networkingMode=NAT" in said and "--trust" in said
    assert by_student(lab)["s1"].total == 1
