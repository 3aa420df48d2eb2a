"""A course folder, laid out and configured as nbgrader's, without its slow import."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from glob import escape, glob
from pathlib import Path
from typing import Any
from uuid import uuid4

from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, PyFileConfigLoader

CONFIG = "nbgrader_config.py"


class CourseError(Exception):
    """Something that the instructor can put right. The message says what, and how."""


class Course:
    def __init__(self, root: Path, config: Config) -> None:
        self.root, self.config = root, config
        self._lock: Any = None

    def __deepcopy__(self, memo: object) -> "Course":
        """nbconvert copies whatever is passed to a preprocessor. A course is never copied."""
        return self

    @classmethod
    def open(cls, path: Path | str = ".") -> "Course":
        """The course in `path`, with the settings that nbgrader would read there."""
        root, config = Path(path).resolve(), Config()
        if not (root / CONFIG).is_file():
            raise CourseError(
                f"{root} has no {CONFIG}. Go to a course folder, or make one: pcalab init DIR"
            )
        for folder in [*map(Path, reversed(jupyter_config_path())), root]:
            try:
                if (folder / CONFIG).is_file():
                    config.merge(PyFileConfigLoader(CONFIG, str(folder)).load_config())
            except Exception as error:
                raise CourseError(f"{folder / CONFIG} cannot be run: {error!r}") from error
        course, elsewhere = cls(root, config), dict(config.CourseDirectory).get("root")
        return (
            cls((root / elsewhere).resolve(), config) if elsewhere and not course.labs else course
        )

    def setting(self, name: str, default: str) -> str:
        """A setting of nbgrader's `CourseDirectory`."""
        config = self.config  # nbgrader still reads these settings from two older sections
        exchange = {key: value for key, value in config.Exchange.items() if key == "course_id"}
        return str({**config.CourseDirectory, **config.NbGrader, **exchange}.get(name, default))

    def folder(self, step: str, student: str = ".", lab: str = ".") -> Path:
        """Where a step (source, release, submitted, autograded or feedback) keeps its files."""
        layout = self.setting("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
        step = self.setting(f"{step}_directory", step)
        return self.root / layout.format(nbgrader_step=step, student_id=student, assignment_id=lab)

    @property
    def gradebook_url(self) -> str:
        return self.setting("db_url", f"sqlite:///{self.root / 'gradebook.db'}")

    @cached_property
    def labs(self) -> list["Lab"]:
        names = {path.parent.name for path in self.folder("source").glob("[!.]*/[!.]*.ipynb")}
        return [Lab(self, name) for name in sorted(names)]

    def lab(self, name: str) -> "Lab":
        for lab in self.labs:
            if Path(name).name.lower() == lab.name.lower():  # the shell completes `source/02-…/`
                return lab
        known = ", ".join(lab.name for lab in self.labs) or "none"
        raise CourseError(f"There is no lab {name!r} in source/. The labs are: {known}.")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other pcalab commands out of the course. The system frees it if we are killed."""
        from filelock import FileLock, Timeout  # a slow import, which the fork servers never need

        self._lock = self._lock or FileLock(self.root / ".pcalab.lock")
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another pcalab command in this course to finish.", file=sys.stderr)
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()


@dataclass(frozen=True)
class Lab:
    """One assignment: a folder of `source/` with one or more notebooks in it."""

    course: Course
    name: str

    @cached_property
    def sources(self) -> list[Path]:
        """The lab's notebooks, in the order in which nbgrader runs them."""
        return sorted(self.folder("source").glob("[!.]*.ipynb"))

    def key(self, notebook: str, grade_id: str) -> str:
        """A cell's name in results and exports. A grade_id is unique only within its notebook."""
        return grade_id if len(self.sources) == 1 else f"{notebook}/{grade_id}"

    def folder(self, step: str, student: str = ".") -> Path:
        return self.course.folder(step, student, self.name)

    def students(self, step: str) -> list[str]:
        """Those who have a folder for this lab in `step`."""
        before, _, after = str(self.folder(step, "\0")).partition("\0")
        paths = glob(f"{escape(before)}*{escape(after)}")  # noqa: PTH207  (an absolute pattern)
        found = {path.removeprefix(before).removesuffix(after) for path in paths}
        return sorted(found - set(self.course.setting("student_id_exclude", "").split(",")))


def write_atomically(path: Path, data: bytes) -> None:
    """Write all of `data`, or leave the file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
