"""Marking one notebook of a submission.

The first run is of the notebook as the student has it, and only its outputs are ever shown. Trusted
tests then judge the values that it made. If the lab has ordinary hidden tests, a second run has
them in place, as under nbgrader, and gives scores only.
"""

import re
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pcalab.outcomes import Part
from pcalab_instructor.course.limits import MB
from pcalab_instructor.course.notebooks import Cell
from pcalab_instructor.course.release import ReleasedNotebook
from pcalab_instructor.course.results import Mark, Result
from pcalab_instructor.course.submissions import Files
from pcalab_instructor.course.variables import words_in
from pcalab_instructor.grading import answers, causes, graded_notebook, lessons, scores, trial
from pcalab_instructor.grading.plan import Marked, Plan
from pcalab_instructor.grading.repair import Step, repair
from pcalab_instructor.sandbox.outputs import Outputs
from pcalab_instructor.sandbox.session import CellRun, Sandbox, Session

if TYPE_CHECKING:
    from pcalab_instructor.grading.judge import Test

MAX_OUTPUT = 20 * MB  # for a whole notebook


class Marking:
    """A notebook that is not the lab's `last` leaves its files to the next, as under nbgrader."""

    def __init__(
        self,
        given: ReleasedNotebook,
        cells: list[Cell],
        plan: Plan,
        trusted: dict[int, "Test"],
        sandbox: Sandbox,
        last: bool,
    ) -> None:
        self._given, self._plan, self._sandbox, self._last = given, plan, sandbox, last
        self._steps, self._notes = repair(cells, given.released)
        self._code = [step for step in self._steps if step.run and step.cell.kind == "code"]
        while last and self._code and lessons.is_lesson(self._code[-1]):
            self._code.pop()  # nothing can depend on it
        self._tests = [step for step in self._code if step.cell.role == "test"]
        self._trusted = {s: trusted[s.place] for s in self._tests if s.place in trusted}
        self._first: causes.Runs = {}
        self._values: dict[Step, dict[str, Any]] = {}
        self._inert: list[Step] = []
        self._marks: dict[Step, Mark] = {}
        self._reports: dict[Step, list[str]] = {}  # tracebacks for the author

    def mark(self, folders: list[Files], list_modules: bool = False) -> Marked:
        """`folders` holds the files for the first and the second run, and is brought up to date."""
        with ExitStack() as stack:
            session = self._run_as_the_student_would(folders[0], stack)
            if not self._last:
                folders[0] = session.files()
            modules = session.ask("modules")["modules"] if list_modules else []
            # Only now, with its outputs and files final, does the process see a hidden input.
            self._judge(session)
            session.check()
        modules += list(sys.modules) if list_modules else []
        scored = self._first
        if self._has_hidden_ordinary_tests():
            scored = self._run_with_hidden_tests(folders, session.has_hung)
        elif not self._last:
            folders[1] = {**folders[1], **folders[0]}
        ordinary = [step for step in self._tests if step not in self._trusted]
        is_trial = self._sandbox.verbose
        if is_trial:
            self._plan = trial.learnt(self._plan, self._inert, ordinary, self._first, scored)
        for step in ordinary:
            self._marks[step] = self._hold(self._score(step, scored[step]), step, scored, True)
            self._reports[step] = [causes.error_text(scored[step])]
        faults = trial.faults(self._first, self._marks, self._reports) if is_trial else []
        return Marked(*self._outcome(), self._plan, faults, modules)

    def _run_as_the_student_would(self, files: Files, stack: ExitStack) -> Session:
        tested = {
            step: self._trusted[step].words if step in self._trusted else words_in(source)
            for step in self._tests
            for source in [self._master(step).source]
        }
        has_modules = any(name.endswith(".py") for name in files)
        inert = [] if has_modules or not self._last else self._plan.inert
        skipped = lessons.to_skip(self._code, inert, tested) if inert else set()
        while True:
            session = stack.enter_context(closing(Session(self._sandbox, files)))
            self._first = {s: self._run(session, s) for s in self._code if s not in skipped}
            if not (restored := lessons.to_restore(self._code, skipped, self._first)):
                return session
            session.close()
            skipped -= restored

    def _run(self, session: Session, step: Step) -> CellRun:
        source, is_test = step.cell.source, step.cell.role == "test"
        if step in self._trusted:
            from pcalab_instructor.sandbox.proxy import Namespace

            names = Namespace(session, step.cell.grade_id, self._trusted[step].needs)
            self._values[step] = {**names.values, "__in_student_process__": names.call}
            if names.are_plain and lessons.only_checks(source):  # the worker runs it anyway
                return CellRun(Outputs(0))
        if not lessons.is_lesson(step):
            unseen = step in self._trusted
            return session.run(source, unseen=unseen, hurry=is_test and session.has_hung)
        if not self._sandbox.verbose:
            return session.run(source, unseen=True)
        ran, is_inert = trial.run_lesson(session, source)
        self._inert += [step] * is_inert
        return ran

    def _judge(self, session: Session) -> None:
        shared: dict[str, Any] = {}  # in which one notebook's tests can keep the right answers
        for step, test in self._trusted.items():
            session.obstacles.clear()
            session.tracebacks.clear()
            cells = [each.cell.source for each in causes.above(self._first, step)]
            context = {"__references__": shared, "In": cells}
            verdict = test.run({**self._values[step], **context}, self._sandbox.verbose)
            if verdict.ran.undefined not in self._sandbox.words:
                verdict.ran.undefined = ""
            mark = self._score(step, verdict.ran)
            mark = replace(mark, parts=[self._traced(p, step) for p in verdict.parts] or mark.parts)
            mark = self._hold(mark, step, self._first, False)
            if session.obstacles and not mark.held and mark.score != scores.points(step):
                mark = replace(mark, held=f"When it was tested, the answer {session.obstacles[0]}.")
            self._marks[step] = mark
            self._reports[step] = [*session.tracebacks[:1], *verdict.tracebacks[-2:]]
            self._notes += verdict.notes

    def _has_hidden_ordinary_tests(self) -> bool:
        """Or other cells from which the release has cut something that a test may need."""
        ordinary = [step for step in self._tests if step not in self._trusted]
        return bool(ordinary) and any(
            self._master(step).text != step.cell.text
            for step in self._code
            if step.cell.role in ("test", "locked")
            and step in causes.above(self._first, ordinary[-1]) + ordinary
        )

    def _run_with_hidden_tests(self, folders: list[Files], has_hung: bool) -> causes.Runs:
        runs = {}
        steps = list(self._first)
        with closing(Session(self._sandbox, folders[1])) as session:
            for step in steps[: steps.index(self._tests[-1]) + 1] if self._last else steps:
                fixed = step.cell.role in ("test", "locked")
                source = (self._master(step) if fixed else step.cell).source
                hurry = (has_hung or session.has_hung) and step.cell.role == "test"
                hurry |= self._first[step].hung
                runs[step] = session.run(source, unseen=lessons.is_lesson(step), hurry=hurry)
            if not self._last:
                folders[1] = session.files()
            session.check()
        return runs

    def _score(self, step: Step, ran: CellRun) -> Mark:
        messages = self._given.messages.get(step.cell.grade_id, {})
        return scores.mark(step, ran, self._plan, messages, self._first)

    def _traced(self, part: Part, step: Step) -> Part:
        """A check sees only that a name is missing. We know which cell should have defined it."""
        name = re.search(r"`(\w+)`", part.hint) if part.code == "undefined" else None
        hint = causes.why_undefined(self._first, name[1], step) if name else ""
        return replace(part, hint=hint or part.hint)

    def _hold(self, mark: Mark, step: Step, runs: causes.Runs, itself: bool) -> Mark:
        """Marks that are lost below a cell which met an obstacle may have been lost to it."""
        hindered = self._hindered(runs, causes.above(runs, step) + [step] * itself)
        lost = mark.score != scores.points(step)
        return replace(mark, held=hindered[0]) if lost and hindered else mark

    def _hindered(self, runs: causes.Runs, steps: list[Step]) -> list[str]:
        expected = self._plan.blocked
        sentences = [
            f"{causes.title(step)} {runs[step].obstacle}."
            for step in steps
            if runs[step].obstacle and (step.own or step.place not in expected or runs[step].hung)
        ]
        return [sentence[0].upper() + sentence[1:] for sentence in sentences]

    def _outcome(self) -> tuple[Result, bytes]:
        marks = answers.describe(
            self._steps, {s.cell.grade_id: self._marks[s] for s in self._tests}
        )
        blank = [
            step.cell.grade_id
            for step in self._steps
            if step.cell.nbgrader.get("solution") and not step.own and not step.missing
        ]
        notes = dict.fromkeys([*self._notes, *self._hindered(self._first, list(self._first))])
        shown: dict[Step, Outputs] = {}
        size = 0
        for step, said in causes.outputs(
            self._first, self._sandbox.limits.output_characters
        ).items():
            if (size := size + sum(len(text) for _, text in said.items)) < MAX_OUTPUT:
                shown[step] = said
        graded = graded_notebook.notebook(self._steps, shown, marks, self._given.kernelspec)
        return Result(marks, list(notes), blank=blank), graded

    def _master(self, step: Step) -> Cell:
        assert step.place is not None
        return self._given.master[step.place]
