"""A lab as nbgrader's own preprocessors make it: the release, and the tests."""

import ast
import json
import logging
import shutil
from contextlib import chdir
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from traitlets.utils.importstring import import_item

from pcalab_instructor.course import notebooks, submissions
from pcalab_instructor.course.folder import Course, CourseError, Lab
from pcalab_instructor.course.notebooks import Cell
from pcalab_instructor.course.variables import names_in, statements

Messages = dict[str, dict[int, str]]  # by test and line


@dataclass(frozen=True)
class ReleasedNotebook:
    name: str  # without `.ipynb`
    released: list[Cell]
    master: list[Cell]  # the same cells with their hidden tests
    data: bytes  # the file that students get
    messages: Messages = field(default_factory=dict)  # of the tests' asserts
    tested: frozenset[str] = frozenset()  # the names that the tests expect the notebook to define

    @cached_property
    def kernelspec(self) -> dict[str, str]:
        return dict(json.loads(self.data)["metadata"].get("kernelspec", {}))


@dataclass(frozen=True)
class Release:
    """All that marking needs of a lab. It holds the hidden tests, and no solution."""

    notebooks: list[ReleasedNotebook]
    files: submissions.Files  # released beside the notebooks
    editable: list[str] = field(default_factory=list)  # files of which a student's version counts

    @classmethod
    def of(cls, lab: Lab) -> "Release":
        editable = dict(lab.course.config.Autograde).get("exclude_overwriting", {})
        editable = submissions.resolved(editable, {}).get(lab.name, [])
        generated = [_generate(lab, path) for path in lab.sources]
        return cls(generated, submissions.lab_files(lab), list(editable))

    @property
    def for_students(self) -> submissions.Files:
        """The contents of the lab's folder in `release/`."""
        return {**{f"{each.name}.ipynb": each.data for each in self.notebooks}, **self.files}

    @property
    def released(self) -> list[Cell]:
        return [cell for each in self.notebooks for cell in each.released]

    @property
    def master(self) -> list[Cell]:
        return [cell for each in self.notebooks for cell in each.master]


def solutions(lab: Lab, release: Release) -> dict[str, list[Cell]]:
    """The released notebooks, as a student would hand them in with the instructor's answers."""
    found = {}
    for path, each in zip(lab.sources, release.notebooks, strict=True):
        source = notebooks.read_source(path)
        answers = {c.grade_id: c.source for c in source if c.nbgrader.get("solution")}
        unmarked = {c.id: c.source for c in source if c.id and not c.role}  # see enforce_metadata
        found[each.name] = [
            replace(cell, source=answers.get(cell.grade_id, unmarked.get(cell.id, cell.source)))
            if cell.kind == "code"
            else cell
            for cell in each.released
        ]
    return found


def graded_source(lab: Lab, path: Path) -> list[Cell]:
    """A notebook's cells with their points. A header or a preprocessor may add or change some."""
    if is_customised(lab.course):
        return _generated_once(lab, path, path.stat().st_mtime_ns).master
    return notebooks.read_source(path)


def is_customised(course: Course) -> bool:
    """Whether the course has a header, a footer or preprocessors of its own."""
    config = course.config
    listed = submissions.resolved(dict(config.GenerateAssignment).get("preprocessors", []), [])
    homes = {getattr(step, "__module__", step).partition(".")[0] for step in listed}
    sections = [name for name in config if name.endswith(("HeaderFooter", "RemovePreprocessor"))]
    return bool(homes - {"nbgrader", "pcalab_instructor"}) or any(map(config.get, sections))


@lru_cache
def _generated_once(lab: Lab, path: Path, version: int) -> ReleasedNotebook:
    return _generate(lab, path, autotest=False)


def resources(lab: Lab, notebook: str) -> dict[str, Any]:
    """What nbgrader tells its preprocessors."""
    url = lab.course.gradebook_url
    names = {"student": ".", "assignment": lab.name, "notebook": notebook, "db_url": url}
    return {"course": lab.course, "nbgrader": names, "unique_key": notebook}


def messages(master: list[Cell], source: list[Cell]) -> Messages:
    """The messages that the instructor wrote. AUTOTEST's quote the hidden inputs, so they go."""
    written = {text for cell in source if cell.role == "test" for text in _asserts(cell).values()}
    tests = {cell.grade_id: _asserts(cell) for cell in master if cell.role == "test"}
    return {
        name: {line: text for line, text in found.items() if text in written}
        for name, found in tests.items()
    }


def _asserts(cell: Cell) -> dict[int, str]:
    """A message is read from the source, so any value that it would quote becomes an ellipsis."""
    found: dict[int, str] = {}
    for node in (node for statement in statements(cell.source) for node in ast.walk(statement)):
        match node:
            case ast.Assert(msg=message) | ast.Raise(exc=ast.Call(args=[message])):
                pieces = message.values if isinstance(message, ast.JoinedStr) else [message]
                text = "".join(str(p.value) if isinstance(p, ast.Constant) else "…" for p in pieces)
                if text.strip("…"):
                    found |= dict.fromkeys(range(node.lineno, (node.end_lineno or 0) + 1), text)
    return found


def _generate(lab: Lab, path: Path, autotest: bool = True) -> ReleasedNotebook:
    """Run what `generate_assignment` runs, keeping the cells that it would save as the master."""
    from nbconvert.exporters import NotebookExporter
    from nbconvert.filters import strip_ansi
    from nbconvert.preprocessors import CellExecutionError
    from nbgrader.converters import GenerateAssignment
    from nbgrader.preprocessors import InstantiateTests, SaveCells

    source, saved = notebooks.read_source(path), []  # which says why, if it is unreadable

    def save(notebook: Any, resources: Any) -> tuple[Any, Any]:
        saved.extend(notebooks.read(json.dumps(notebook).encode()))
        return notebook, resources

    log = logging.Logger("unheard")
    log.disabled = True  # what it would say is in the error
    # nbgrader looks for a header and for autotests.yml in the working folder.
    with chdir(lab.course.root), TemporaryDirectory() as copy:
        folder = path.parent
        if autotest and any("AUTOTEST" in cell.source for cell in source):
            # It runs the solutions, whose files must not be left where they would be released.
            folder = Path(shutil.copytree(folder, Path(copy, lab.name)))
        try:
            converter = GenerateAssignment(config=deepcopy(lab.course.config), log=log)
            exporter = NotebookExporter(parent=converter, config=converter.config, log=log)
            exporter.optimistic_validation = True
            for step in converter.preprocessors:
                kind = import_item(step) if isinstance(step, str) else step
                if isinstance(kind, type) and issubclass(kind, SaveCells):
                    exporter.register_preprocessor(save, enabled=True)
                elif autotest or kind is not InstantiateTests:
                    exporter.register_preprocessor(kind)
            text = str(
                exporter.from_filename(str(folder / path.name), resources(lab, path.stem))[0]
            )
        except CellExecutionError as error:
            details = strip_ansi("\n".join(error.traceback))
            raise CourseError(f"{path}: a cell failed under AUTOTEST.\n{details}") from error
        except Exception as error:
            raise CourseError(f"{path}: {str(error) or repr(error)}") from error
    language = json.loads(text)["metadata"].get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise CourseError(f"{path} is a notebook in {language}, and pcalab runs only Python.")
    released = notebooks.read(text.encode())
    fixed = {cell.grade_id: cell for cell in saved if cell.role}
    master = [fixed.get(cell.grade_id, cell) for cell in released]
    tested = frozenset().union(*(names_in(c.source).free for c in master if c.role == "test"))
    hints = messages(master, source)
    return ReleasedNotebook(path.stem, released, master, text.encode(), hints, tested)
