import email
import io
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import lms_samples as samples
from pcalab.datasets import legco_files
from pcalab_instructor.commands import build, handout
from pcalab_instructor.course import Course, CourseError, notebooks, write_atomically
from pcalab_instructor.course.release import Release

ROOT = Path(__file__).parents[3]
OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"The network was used: {arguments}")

sys.addaudithook(refuse)
"""
REPORT = """
import os
print(os.getcwd(), os.environ["PCALAB_DATA"], sep="\\n", flush=True)
os._exit(0)
"""
IMPORT_ALL = """
import importlib, importlib.util, pkgutil, sys, pcalab
for module in pkgutil.walk_packages(pcalab.__path__, "pcalab."):
    importlib.import_module(module.name)
assert pcalab.__file__.startswith(sys.prefix)
assert not any(map(importlib.util.find_spec, ["pcalab_instructor", "nbgrader"]))
"""


def release(course):
    for lab in course.labs:
        for name, data in Release.of(lab).for_students.items():
            write_atomically(lab.folder("release") / name, data)


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {
            name.removeprefix("pcalab-labs/"): archive.read(name) for name in archive.namelist()
        }


def packed(course, *names):
    assert handout.run(course, names) == 0
    return members((course.root / "exports" / "handout.zip").read_bytes())


def wheel(contents):
    (data,) = (data for name, data in contents.items() if name.endswith(".whl"))
    return members(data)


def needs(contents):
    (text,) = (data for name, data in wheel(contents).items() if name.endswith("/METADATA"))
    return [Requirement(each) for each in email.message_from_bytes(text).get_all("Requires-Dist")]


def with_votes(course):
    course.config.Sandbox.data_sets = ["pcalab.datasets.legco_files.offline"]
    return course


@pytest.fixture
def course(tmp_path):
    """The real labs, released."""
    shutil.copytree(ROOT / "source", tmp_path / "course" / "source")
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path / "course")
    release(course := with_votes(Course.open(tmp_path / "course")))
    return course


def test_no_byte_is_a_solution_a_hidden_test_or_instructor_code(course):
    contents = packed(course)
    library = wheel(contents)
    labs = {f"{lab.name}/{path.name}" for lab in course.labs for path in lab.sources}
    others = {name for name in contents if not name.endswith((".whl", ".csv"))}
    assert others == {"README.md", "start.py", *labs}
    assert all(name.startswith(("pcalab/", "pcalab-")) for name in library)
    texts = [data.decode(errors="replace") for data in (*library.values(), contents["README.md"])]
    texts += [cell.source for name in labs for cell in notebooks.read(contents[name])]
    everything = "".join("".join(texts).split())
    sources = [cell.source for lab in course.labs for cell in notebooks.source_cells(lab)]
    secrets = ["".join(each.split()) for text in sources for each in build.REGION.findall(text)]
    assert len(secrets) > 40
    leaked = [each for each in secrets if len(each) >= build.SHORTEST_LEAK and each in everything]
    assert not leaked
    assert "BEGINSOLUTION" not in everything and "BEGINHIDDEN" not in everything


def test_the_wheel_needs_what_students_need_and_no_more(lab):
    """When this fails, make `for-students` in pyproject.toml list the first dependencies."""
    release(lab.course)
    students, _ = (ROOT / "pyproject.toml").read_text().split("# What `pcalab_instructor` adds.")
    listed = tomllib.loads(students + "]")["project"]["dependencies"]
    assert set(needs(packed(lab.course))) == set(map(Requirement, listed))


def borrow(requirements, site, done, extras=()):
    """Links what is installed here into `site`, in place of a download."""
    for need in requirements:
        wanted = not need.marker or any(need.marker.evaluate({"extra": x}) for x in ["", *extras])
        if wanted and (key := (need.name, *need.extras)) not in done:
            done.add(key)
            found = metadata.distribution(need.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(found.locate_file(top))
            borrow(map(Requirement, found.requires or []), site, done, need.extras)


def test_one_command_starts_the_labs_offline_wherever_they_are(course, real_data, tmp_path):
    contents, folder = packed(course), tmp_path / "student's folder"
    for name, data in contents.items():
        write_atomically(folder / name, data)
    libraries = tmp_path / ".pcalab" / "python{}.{}".format(*sys.version_info)
    venv.create(libraries, symlinks=True)
    (libraries / "installed.txt").touch()  # as after a download that was cut short
    site = Path(sysconfig.get_path("purelib", "venv", {"base": libraries}))
    write_atomically(site / "sitecustomize.py", OFFLINE.encode())
    borrow([*needs(contents), Requirement("jupyterlab"), Requirement("pip")], site, set())
    environment = {key: value for key, value in os.environ.items() if "PCALAB" not in key}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "PYTHONPATH": ""}
    environment |= {"PIP_NO_INDEX": "1"}

    def run(*command, cwd=tmp_path):
        return subprocess.check_output(command, cwd=cwd, env=environment, text=True)

    assert "Installing" in run(sys.executable, folder / "start.py", "--version")
    folder = folder.rename(tmp_path / "moved")
    work = folder / "my-work"
    (work / "01-wine/Lab01.ipynb").write_text("my answers")
    shutil.rmtree(work / "03-legco")  # as if it came only with the later handout
    for name, data in contents.items():
        write_atomically(folder / name, data)
    (tmp_path / "report.py").write_text(REPORT)  # JupyterLab runs it as its settings.
    said = run(sys.executable, folder / "start.py", f"--config={tmp_path / 'report.py'}")
    assert said.splitlines()[-2:] == [str(work), str(folder / "data")]
    assert "You have begun 01-wine" in said
    assert (work / "01-wine/Lab01.ipynb").read_text() == "my answers"
    environment["PCALAB_DATA"] = str(folder / "data")
    run(python := libraries / "bin" / "python", "-c", IMPORT_ALL)
    for lab in map(course.lab, ["02-projection", "03-legco"]):  # the assignment, and the data
        shutil.copy(lab.sources[0], work / lab.name / "solved.ipynb")
        run(python, "-m", "IPython", "solved.ipynb", cwd=work / lab.name)


def test_a_week_holds_only_its_labs(lab):
    release(lab.course)
    first, second = packed(lab.course, "01-wine"), packed(lab.course, "source/02-projection/")
    assert [name for name in first if "/" in name] == ["01-wine/Lab01.ipynb"]
    assert [name for name in second if "/" in name] == ["02-projection/Lab02.ipynb"]
    assert wheel(first) == wheel(second)
    assert any(name.endswith("/LICENSE") for name in wheel(first))
    shutil.rmtree(lab.folder("release"))
    with pytest.raises(CourseError, match="pcalab build 02-projection"):
        handout.run(lab.course, ["01-wine", "02-projection"])


def test_every_notebook_of_a_lab_is_packed_or_none_is(lab):
    (lab.folder("source") / "More.ipynb").write_bytes(samples.other_lab())
    release(course := Course.open(lab.course.root))
    assert {"02-projection/Lab02.ipynb", "02-projection/More.ipynb"} <= packed(course).keys()
    (lab.folder("release") / "More.ipynb").unlink()
    with pytest.raises(CourseError, match="pcalab build 02-projection"):
        handout.run(course)


def test_what_running_a_release_left_behind_stays_out(lab):
    release(lab.course)
    clean = packed(lab.course)
    path = lab.folder("release") / "Lab02.ipynb"
    printed = '"outputs": [{"output_type": "stream", "name": "stdout", "text": "the answer"}]'
    path.write_text(path.read_text().replace('"outputs": []', printed))
    path.with_name("solved.ipynb").write_bytes(samples.notebook())
    assert packed(lab.course) == clean


def test_a_lab_that_is_not_released_stays_out(lab):
    with pytest.raises(CourseError, match="pcalab build"):
        handout.run(lab.course)
    release(lab.course)
    shutil.rmtree(lab.folder("release"))
    assert [name for name in packed(lab.course) if "Lab" in name] == ["01-wine/Lab01.ipynb"]


def test_a_release_that_build_has_not_checked_is_refused(lab):
    release(lab.course)
    (lab.folder("release") / "Lab02.ipynb").write_bytes(samples.notebook())
    with pytest.raises(CourseError, match="pcalab build 02-projection"):
        handout.run(lab.course)
    (source,) = lab.sources
    source.write_bytes(source.read_bytes().replace(b"HIDDEN TESTS", b"hidden tests"))
    release(lab.course)
    with pytest.raises(CourseError, match="pcalab build 02-projection"):
        handout.run(lab.course)
    assert not (lab.course.root / "exports").exists()


def test_it_holds_the_votes_that_are_here_and_no_other_data(lab, real_data, monkeypatch, capsys):
    release(course := with_votes(lab.course))
    (course.root / "hidden.csv").touch()
    course.config.Sandbox.readable = ["hidden.csv"]
    assert {name for name in packed(course) if name.endswith(".csv")} == {
        f"data/{path.name}" for path in legco_files.files_on_disk()
    }
    assert legco_files.CREDIT in packed(course)["README.md"].decode()
    monkeypatch.setenv("PCALAB_DATA", str(course.root))
    assert not [name for name in packed(course) if name.startswith("data/")]
    assert "not on this machine" in capsys.readouterr().out
    for name in legco_files.ORIGINS:
        (course.root / name).write_text("saved from a spreadsheet")
    with pytest.raises(CourseError, match="not the published file"):
        handout.run(course)
