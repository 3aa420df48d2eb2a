"""Proving that a lab's solutions pass its tests, which also shows how each test is to be run."""

import ast
from dataclasses import dataclass, replace

from pcalab_instructor.course import CourseError, Lab, cache, digests
from pcalab_instructor.course.notebooks import Cell
from pcalab_instructor.course.release import Release, solutions
from pcalab_instructor.course.results import CannotGrade
from pcalab_instructor.course.submissions import Submission
from pcalab_instructor.course.variables import names_in, statements
from pcalab_instructor.grading.plan import Marked, Plan, Task
from pcalab_instructor.grading.pool import Pool, WorkerDied, imported_by
from pcalab_instructor.sandbox import libraries

CHECKS = ("pcalab.checks", "pcalab.check", "pcalab.exercises", "pcalab.labs")


class Unproven(CourseError):
    """Each fault gives its cell, line and traceback."""

    def __init__(self, lab: Lab, *faults: str, proof: "Proof | None" = None) -> None:
        start = f"Nobody was graded, because the solutions of {lab.name} do not pass its tests."
        super().__init__("\n  ".join([start, *faults]))
        self.faults, self.proof = faults, proof  # with which a blank copy can still be tried


@dataclass(frozen=True)
class Proof:
    plans: dict[str, Plan]  # by notebook
    modules: list[str]  # that the solutions import, to be loaded ahead


def prove(lab: Lab, release: Release, pool: Pool) -> Proof:
    """Run the solutions as a student's work would be run. Raises Unproven if they lose a mark."""
    plans = {each.name: Plan(using_checks(each.master)) for each in release.notebooks}
    task, solved = Task(release, plans, trial=True), Submission(solutions(lab, release))
    modules = imported_by(task, solved)
    try:
        trial = first = pool.mark(task, solved, modules)
        demoted = {name: _without_failed(task, name, marked) for name, marked in first.items()}
        if demoted != plans:  # a test that needs the student's own objects can still be ordinary
            trial = pool.mark(replace(task, plans=demoted), solved, modules)
        if any(marked.faults for marked in trial.values()):
            raise Unproven(lab, *_faults(first), proof=Proof(plans, []))
        plans = {name: marked.plan for name, marked in trial.items()}
        task = replace(task, plans=plans, trial=False, list_modules=True)
        real = pool.mark(task, solved, modules)
    except CannotGrade as cause:
        raise Unproven(lab, f"it cannot be marked: {cause}.") from cause
    except WorkerDied as error:
        raise Unproven(lab, "a test crashed Python, or ran out of time or memory.") from error
    if any(_scores(real[name]) != _scores(trial[name]) for name in plans):
        plans = {name: replace(plan, inert=[]) for name, plan in plans.items()}
    used = libraries.of_families(name for marked in real.values() for name in marked.modules)
    return Proof(plans, list(dict.fromkeys([*modules, *used])))


def recall(lab: Lab, release: Release, pool: Pool) -> Proof:
    """The proof that was made of this very lab in this very setting, or else a new one."""
    dates = [path.stat().st_mtime_ns for path in pool.shared.files]
    cells = [each.master for each in release.notebooks]
    depends_on = cells, digests.of_files(release.files), pool.limits, pool.shared, dates
    return cache.kept(cache.name("proof", lab), depends_on, lambda: prove(lab, release, pool))


def warm_up(lab: Lab, pool: Pool) -> None:
    """Start to import what the lab needed when it was last proved."""
    if proof := cache.latest(cache.name("proof", lab))[1]:
        pool.server(proof.modules)


def using_checks(cells: list[Cell]) -> list[int]:
    """The positions of the tests that use `pcalab.checks`, or an exercise built on it."""
    imported, found = {"pcalab": "pcalab"}, []
    for place, cell in enumerate(cells):
        nodes = [n for s in statements(cell.source) for n in ast.walk(s)] * (cell.kind == "code")
        for node in nodes:
            if isinstance(node, ast.ImportFrom):
                imported |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
            elif isinstance(node, ast.Import):
                imported |= {a.asname: a.name for a in node.names if a.asname}
        if cell.role == "test" and "get_ipython" not in names_in(cell.source).read:  # no magics
            used = [imported.get(name, "") for name in names_in(cell.source).read]
            used += [
                f"{imported.get(node.value.id)}.{node.attr}"
                for node in nodes
                if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
            ]
            found += [place] if any(name.startswith(CHECKS) for name in used) else []
    return found


def _without_failed(task: Task, name: str, marked: Marked) -> Plan:
    cells = next(each.master for each in task.release.notebooks if each.name == name)
    scores, trusted = _scores(marked), task.plans[name].trusted
    return Plan([n for n in trusted if scores[cells[n].grade_id] == cells[n].nbgrader["points"]])


def _scores(marked: Marked) -> dict[str, float | None]:
    return {name: mark.score for name, mark in marked.result.marks.items()}


def _faults(trial: dict[str, Marked]) -> list[str]:
    several = len(trial) > 1
    return [f"in {n}.ipynb, " * several + fault for n in trial for fault in trial[n].faults]
