"""What a worker is asked, and what it answers."""

from dataclasses import dataclass, field

from pcalab_instructor.course.release import Release
from pcalab_instructor.course.results import Result


@dataclass(frozen=True)
class Plan:
    """How to mark one notebook, as learnt from running its solutions.

    Each list holds positions in the released notebook.
    """

    trusted: list[int] = field(default_factory=list)  # tests judged outside the student's process
    inert: list[int] = field(default_factory=list)  # lesson cells that only bind names and draw
    unscored: list[int] = field(default_factory=list)  # tests whose last value is only for show
    noisy: list[int] = field(default_factory=list)  # tests that write to stderr when they pass
    blocked: list[int] = field(default_factory=list)  # cells that the grader hinders at no cost


@dataclass(frozen=True)
class Task:
    """What is the same for every submission to a lab."""

    release: Release
    plans: dict[str, Plan]  # by notebook
    trial: bool = False  # these are the solutions: learn the plan, and explain any fault
    list_modules: bool = False


@dataclass(frozen=True)
class Marked:
    """The outcome of one notebook."""

    result: Result
    graded: bytes  # for `autograded/`
    plan: Plan
    faults: list[str]  # of a trial, for the lab's author
    modules: list[str]  # that were imported, if the task asked for them
