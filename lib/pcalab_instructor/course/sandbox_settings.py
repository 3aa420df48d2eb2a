"""What a course lets students' code read, beyond Python and the lab's own files."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from traitlets import Dict, List, TraitError, Unicode
from traitlets.config import Configurable
from traitlets.utils.importstring import import_item

from pcalab_instructor.course.folder import Course, CourseError


class Sandbox(Configurable):
    """The `c.Sandbox` section of nbgrader_config.py."""

    readable = List(Unicode(), help="Files and folders that notebooks may read.").tag(config=True)
    environment = Dict(Unicode(), help="Environment variables for notebooks.").tag(config=True)
    data_sets = List(
        Unicode(),
        help="Dotted names of functions. Each returns the files of a data set that are on this "
        "machine, the environment in which notebooks find them, and a sentence for `build`.",
    ).tag(config=True)


class DataSet(NamedTuple):
    files: list[Path]
    environment: dict[str, str]
    note: str


@dataclass(frozen=True)
class SharedData:
    files: list[Path]
    environment: dict[str, str]
    data_sets: dict[str, DataSet]  # by the dotted name of each one's function

    @classmethod
    def of(cls, course: Course) -> "SharedData":
        known = Sandbox.class_trait_names(config=True)
        if strange := set(course.config.Sandbox) - set(known):
            raise CourseError(f"c.Sandbox has no {min(strange)!r}. It has: {', '.join(known)}.")
        try:
            settings = Sandbox(config=course.config)
            data_sets = {name: DataSet(*import_item(name)()) for name in settings.data_sets}
        except (TraitError, ImportError, ValueError) as error:
            raise CourseError(f"c.Sandbox in nbgrader_config.py: {error}") from error
        files = [(course.root / Path(name).expanduser()).resolve() for name in settings.readable]
        for path in files:
            if not path.exists():
                raise CourseError(f"c.Sandbox.readable names {path}, which does not exist.")
        found = cls(files, {}, data_sets)
        for each in data_sets.values():
            found.files.extend(each.files)
            found.environment.update(each.environment)
        found.environment.update(settings.environment)
        return found
