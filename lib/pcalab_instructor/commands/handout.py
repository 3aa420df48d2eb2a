"""`pcalab handout`: one zip with all that a student needs, and nothing of the instructor's."""

import hashlib
import json
import shutil
import tomllib
from collections.abc import Sequence
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import pcalab
from pcalab_instructor.commands import build
from pcalab_instructor.commands.init import KIT
from pcalab_instructor.course import Course, CourseError, Lab, cache, notebooks, write_atomically
from pcalab_instructor.course.sandbox_settings import SharedData
from pcalab_instructor.course.submissions import Files
from pcalab_instructor.lms.archives import zipped

TEMPLATES = Path(__file__).parent / "templates" / "handout"


def run(course: Course, names: Sequence[str] = ()) -> int:
    labs = released(course, names)
    data, credits = data_sets(course)
    wheel_name, wheel = _wheel()
    contents = {
        "README.md": _filled("README.md", wheel=wheel_name, credits=credits),
        "start.py": _filled("start.py", wheel=wheel_name),
        wheel_name: wheel,
        **data,
    }
    for lab, files in labs.items():
        contents |= {f"{lab.name}/{name}": each for name, each in files.items()}
    path = course.root / "exports" / "handout.zip"
    write_atomically(path, zipped((f"pcalab-labs/{name}", each) for name, each in contents.items()))
    print(f"Wrote {path}: {', '.join(lab.name for lab in labs)}.")
    return 0


def released(course: Course, names: Sequence[str] = ()) -> dict[Lab, Files]:
    """What students get of the named labs or, by default, of every lab that has been built."""
    built = [lab for lab in course.labs if any(lab.folder("release").glob("*.ipynb"))]
    labs = [course.lab(name) for name in names] or built
    if not labs:
        raise CourseError("No lab has been released. Run `pcalab build` first.")
    return {lab: _checked(lab) for lab in labs}


def _checked(lab: Lab) -> Files:
    """The release is made from `source/`, so it is free of what running it has left behind."""
    release = cache.release(lab)
    try:
        paths = [lab.folder("release") / source.name for source in lab.sources]
        on_disk = [cell.text for path in paths for cell in notebooks.read(path.read_bytes())]
    except (notebooks.Unreadable, FileNotFoundError):
        on_disk = []
    if on_disk != [cell.text for cell in release.released] or any(build.leaks(lab, release)):
        raise CourseError(
            f"{lab.name} has not been checked for solutions as it is now. "
            f"Run `pcalab build {lab.name}` first."
        )
    return release.for_students


def data_sets(course: Course) -> tuple[Files, str]:
    """The course's data sets that are on this machine, and the `CREDIT` of their modules.

    The other files that the grader may read are left out, because they may be hidden test data.
    """
    files: Files = {}
    credits = []
    for name, (paths, _, _) in SharedData.of(course).data_sets.items():
        home = name.rpartition(".")[0]
        files |= {f"data/{path.name}": path.read_bytes() for path in paths}
        if paths:
            credits.append(getattr(import_module(home), "CREDIT", ""))
        else:
            print(f"The files of {home} are not on this machine, so students will download them.")
    return files, "\n\n".join(["\n## Data", *credits]) if any(credits) else ""


def _wheel() -> tuple[str, bytes]:
    """The `pcalab` package as it is installed here, built into a wheel of its own."""
    from hatchling.build import build_wheel

    with TemporaryDirectory() as folder, chdir(folder):
        ignore = shutil.ignore_patterns(".*", "__pycache__")
        package = Path(shutil.copytree(pcalab.__path__[0], "pcalab", ignore=ignore))
        code = [each.read_bytes() for each in sorted(package.rglob("*")) if each.is_file()]
        shutil.copy(KIT / "LICENSE", ".")
        Path("pyproject.toml").write_bytes(_project(hashlib.sha256(b"".join(code)).hexdigest()))
        name = build_wheel("dist")
        return name, Path("dist", name).read_bytes()


def _project(digest: str) -> bytes:
    """With the code's digest in its version, pip replaces the copy from an earlier handout."""
    from packaging.requirements import Requirement

    settings = tomllib.loads((KIT / "pyproject.toml").read_text(encoding="utf-8"))
    project, wanted = settings["project"], settings["tool"]["pcalab"]["for-students"]
    needs = [need for need in project["dependencies"] if Requirement(need).name in wanted]
    return _filled(
        "wheel.toml",
        version=f"{project['version']}+c{digest[:8]}",
        python=project["requires-python"],
        dependencies=json.dumps(needs),
    )


def _filled(template: str, **values: str) -> bytes:
    return Template((TEMPLATES / template).read_text(encoding="utf-8")).substitute(values).encode()
