"""What takes a second to work out about a lab, kept in the user's cache folder between commands."""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

import pcalab_instructor
from pcalab_instructor.course import Lab, digests, submissions, write_atomically
from pcalab_instructor.course.release import Release, is_customised

T = TypeVar("T")
MOST_FILES = 100  # each edit of a lab adds up to three


def kept(name: str, depends_on: object, make: Callable[[], T]) -> T:
    """What `make` gave last time, if nothing that it depends on has changed since."""
    key = digests.of_text(depends_on, _installation())
    old_key, value = latest(name)
    if old_key != key:
        value = make()
        with suppress(OSError):  # without a cache, it is made each time
            (path := _path(name)).parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(path, pickle.dumps((key, value)))
            for old in sorted(path.parent.glob("[!.]*"), key=os.path.getmtime)[:-MOST_FILES]:
                old.unlink()
    return value  # type: ignore[no-any-return]


def latest(name: str) -> tuple[str, Any]:
    """The key and the value that were last kept, which may be out of date."""
    with suppress(Exception):
        key, value = pickle.loads(_path(name).read_bytes())
        return key, value
    return "", None


def release(lab: Lab, fresh: Release | None = None) -> Release:
    """Generating a release imports nbgrader, which takes longer than marking a submission."""
    if is_customised(lab.course) or (lab.course.root / "autotests.yml").exists():
        return fresh or Release.of(lab)  # it may depend on files of which we know nothing
    settings = {name: section for name, section in lab.course.config.items() if section}
    depends_on = settings, digests.of_files(submissions.lab_files(lab))
    return kept(name("release", lab), depends_on, lambda: fresh or Release.of(lab))


def name(kind: str, lab: Lab) -> str:
    """Copies of a lab share what is kept of it, wherever they are."""
    source = digests.of_files(
        {f"{lab.name}/{path.name}": path.read_bytes() for path in lab.sources}
    )
    return f"{source}.{kind}"


def _path(name: str) -> Path:
    return user_cache_path("pcalab") / "labs" / name


def _installation() -> object:
    """A folder of packages changes its date when one is installed or removed."""
    own = Path(pcalab_instructor.__file__).parent
    paths = [*own.rglob("*.py"), *digests.source_files(own.with_name("pcalab"))]
    paths += [Path(path) for path in sys.path if path.endswith("-packages")]
    return sorted((str(path), path.stat().st_mtime_ns) for path in paths if path.exists())
