"""A term in the tiny course, quick enough to be run hundreds of times."""

import ast
import csv
import io
import json
import zipfile
from contextlib import chdir, nullcontext, redirect_stderr, redirect_stdout
from typing import ClassVar

import lms_samples as samples
from pcalab_instructor import cli
from pcalab_instructor.commands import grade
from pcalab_instructor.course import Course, submissions
from pcalab_instructor.course.release import Release
from pcalab_instructor.course.results import CannotGrade, Mark, Result
from pcalab_instructor.grading import answers, graded_notebook
from pcalab_instructor.grading.repair import repair
from pcalab_instructor.records import gradebook

LAB = "02-projection"
STUB = "YOUR ANSWER HERE"


class StandIn:
    """Marks in this process, with no limits. Code that says "slow" loses its marks to a limit."""

    releases: ClassVar = {}

    def __init__(self, lab, pool):
        key = tuple(path.read_bytes() for path in lab.sources)
        self.lab, self.release = lab, self.releases.get(key) or Release.of(lab)
        self.releases[key] = self.release

    def mark(self, files):
        try:
            handed = submissions.find(self.lab, files).notebooks
        except CannotGrade as cause:
            return Result(cause=str(cause)), {}
        result, graded = Result(), {}
        for each in self.release.notebooks:
            steps, _ = repair(handed.get(each.name, each.released), each.released)
            marks = answers.describe(steps, self._tested(steps, each.master))
            result.marks.update({self.lab.key(each.name, x): mark for x, mark in marks.items()})
            graded[each.name] = graded_notebook.notebook(steps, {}, marks, each.kernelspec)
        return result, graded

    def _tested(self, steps, master):
        names, marks, slow = {}, {}, False
        for step in [step for step in steps if step.cell.kind == "code"]:
            if step.cell.role == "test":
                points, value = step.cell.nbgrader["points"], run(master[step.place].source, names)
                score = 0 if slow else points if value is None else float(value)
                marks[step.cell.grade_id] = Mark(score, held="It ran past its time limit." * slow)
            else:
                run(step.cell.source, names)
                slow = "slow" in step.cell.source if step.cell.role else slow
        return marks


def run(source, names):
    """The value of the last line, or 0 if the code fails."""
    try:
        *body, last = ast.parse(source).body or [ast.Pass(lineno=1, col_offset=0)]
        if not isinstance(last, ast.Expr):
            return exec(source, names)
        exec(compile(ast.Module(body, []), "cell", "exec"), names)
        return eval(ast.unparse(last), names)
    except Exception:
        return 0


def stand_in_for_the_grader(monkeypatch):
    monkeypatch.setattr("pcalab_instructor.records.grading.Job", StandIn)
    monkeypatch.setattr(grade, "Pool", lambda *_, **__: nullcontext())
    monkeypatch.setattr(grade.proof, "warm_up", lambda *_: None)


def work(count=1, words=STUB, more=()):
    """A notebook that earns `count` and 2 automatically, with `words` and `more` cells after it."""
    cells = json.loads(samples.notebook(count))["cells"]
    cells[-1]["source"] = words
    for kind, source in more:
        fields = {"outputs": [], "execution_count": None} if kind == "code" else {}
        cells.append({"cell_type": kind, "metadata": {}, "source": source, **fields})
    return samples.dumps(cells)


class Term:
    def __init__(self, root):
        self.root, self.downloads = root, 0
        samples.write_course(root)
        self.config = (root / "nbgrader_config.py").read_text()

    @property
    def lab(self):
        return Course.open(self.root).lab(LAB)

    def __call__(self, line, status=0):
        """Run a `pcalab` command, and return all that it printed."""
        with chdir(self.root), redirect_stdout(said := io.StringIO()), redirect_stderr(said):
            found = cli.main(line.split())
        assert found == status, said.getvalue()
        return said.getvalue()

    def configure(self, **deadlines):
        lines = [f"c.Deadlines.{name} = {value!r}\n" for name, value in deadlines.items()]
        (self.root / "nbgrader_config.py").write_text(self.config + "".join(lines))

    def edit(self, name, source=None, points=None, after=None):
        """Change a cell of the source notebook, or add a test `after` another cell."""
        path = self.lab.sources[0]
        cells = json.loads(path.read_bytes())["cells"]
        ids = [cell["id"] for cell in cells]
        if name not in ids:
            cells.insert(ids.index(after) + 1, samples.cell(name, source, points=points))
        cell = next(cell for cell in cells if cell["id"] == name)
        cell["source"] = source or cell["source"]
        cell["metadata"]["nbgrader"] |= {"points": points} if points else {}
        path.write_bytes(samples.dumps(cells))

    def collect(self, contents, options="", status=0, lab=LAB, day=None):
        """Collect {path: bytes} as a zip that is dated later than the last, or on `day`."""
        self.downloads += 1
        when = (2026, 3, day, 0, 0, 0) if day else (2026, 4, 1, *divmod(self.downloads, 60), 0)
        with zipfile.ZipFile(self.root / "download.zip", "w") as archive:
            for path, data in contents.items():
                archive.writestr(zipfile.ZipInfo(path, when), data)
        return self(f"collect {lab} download.zip {options}", status)

    def grade(self, contents=None):
        if contents:
            self.collect(contents)
        return self(f"grade {LAB}")

    def table(self, rows, name="table.csv"):
        text = rows if isinstance(rows, str) else samples.as_csv(rows)
        (self.root / name).write_text(text, encoding="utf-8", newline="")
        return name

    def mark(self, student, score="as it is", cell="explain", comment=None, notebook="Lab02"):
        """What the formgrader does with a typed score, or with none when "Resolve" is clicked."""
        with gradebook.opened(self.lab.course) as book:
            found = book.find_grade(cell, notebook, LAB, student)
            found.manual_score = found.manual_score if score == "as it is" else score
            found.needs_manual_grade = found.manual_score is None and found.auto_score is None
            if comment:
                box = book.find_comment(cell.removeprefix("test-"), notebook, LAB, student)
                box.manual_comment = comment
            book.db.commit()

    def export(self, options="", lab=LAB):
        """The exported table, by student."""
        self.said = self(f"export {lab} {options}")
        path = self.root / "exports" / (f"{lab}/marks.csv" if lab else "term.csv")
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def totals(self, options=""):
        return {student: row["total"] for student, row in self.export(options).items()}

    def feedback(self):
        with zipfile.ZipFile(self.root / "exports" / LAB / "feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def filled(self):
        (path,) = (self.root / "exports" / LAB).glob("*-filled.csv")
        return [*csv.reader(io.StringIO(path.read_text(encoding="utf-8")))]
