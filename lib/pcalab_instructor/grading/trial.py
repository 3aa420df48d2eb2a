"""What a run of the solutions shows: how to mark the lab, and what its author must mend."""

import textwrap
from dataclasses import replace

from pcalab_instructor.course.results import Mark
from pcalab_instructor.grading import causes, lessons, scores
from pcalab_instructor.grading.plan import Plan
from pcalab_instructor.grading.repair import Step
from pcalab_instructor.sandbox.session import CellRun, Session


def run_lesson(session: Session, source: str) -> tuple[CellRun, bool]:
    """Run a lesson cell, and say whether it left no trace but its own names."""
    mentioned = sorted(lessons.usage(source).reads)
    before = session.ask("state", mentioned)["state"]
    ran = session.run(source, unseen=True)
    after = session.ask("state", mentioned)["state"]
    return ran, all(before[name] == after[name] for name in before.keys() & after.keys())


def learnt(
    plan: Plan, inert: list[Step], ordinary: list[Step], first: causes.Runs, scored: causes.Runs
) -> Plan:
    """`first` is the first run, and `scored` the one in which the `ordinary` tests were scored."""

    def places(steps: list[Step]) -> list[int]:
        return sorted({step.place for step in steps if step.place is not None})

    return replace(
        plan,
        inert=places(inert),
        unscored=places([step for step in ordinary if scores.is_for_show(step, scored[step])]),
        noisy=places([step for step in ordinary if scored[step].complained]),
        blocked=places([s for runs in (first, scored) for s, ran in runs.items() if ran.obstacle]),
    )


def faults(runs: causes.Runs, marks: dict[Step, Mark], reports: dict[Step, list[str]]) -> list[str]:
    """Each test that the solutions fail, with its `reports`, and the errors above the last."""
    lost = [step for step in runs if step in marks and marks[step].score != scores.points(step)]
    found = []
    for step in [*causes.above(runs, lost[-1]), lost[-1]] if lost else []:
        ran, name = runs[step], step.cell.grade_id or step.cell.id
        if step in lost:
            score, full = marks[step].score, scores.points(step)
            summary = f"the solution scores {score:g} of {full:g} in {name}."
            failed = [f"{part.name} {part.hint}" for part in marks[step].parts if part.hint]
            details = [text for text in reports[step] if text] or failed
        elif ran.error and step.cell.role != "test":
            cell = f"cell {name}" if name else causes.title(step)
            summary = f"{cell} {ran.obstacle or 'stops with an error'}."
            details = [causes.error_text(ran)]
        else:
            continue
        found.append("\n".join([summary, *(textwrap.indent(d.strip(), "    ") for d in details)]))
    return found
