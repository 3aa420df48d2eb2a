"""`pcalab site`: the lecture, the demos and the released labs, as pages that need no kernel."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from pcalab_instructor.commands import build, handout
from pcalab_instructor.course import Course, CourseError, Lab, notebooks, write_atomically
from pcalab_instructor.course.release import Release
from pcalab_instructor.course.sandbox_settings import SharedData
from pcalab_instructor.course.submissions import Files
from pcalab_instructor.lms.archives import zipped
from pcalab_instructor.pages.site import writing
from pcalab_instructor.pages.site.running import Page

MANIFEST = ".pcalab-site"  # lists the files that the next run may replace or remove
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}


def run(course: Course, names: Sequence[str] = ()) -> int:
    folder = course.root / "site"
    earlier = _earlier_files(folder)
    any_built = any(any(lab.folder("release").glob("*.ipynb")) for lab in course.labs)
    labs = handout.released(course, names) if names or any_built else {}
    talks, data = [*_lectures(course), writing.gallery()], SharedData.of(course)
    print("Running the notebooks, and recording their demos.")
    pages = [*talks, *(page for lab, files in labs.items() for page in _lab_pages(lab, files))]
    pages, recordings = writing.run_all(pages, data.environment)
    for page in pages[: len(talks)]:
        if page.errors:
            raise CourseError(f"Nothing was written. For {page.path}, {page.errors[0]}")
    files = {name: each for page in pages for name, each in _downloads(page).items()}
    name = course.setting("course_id", "pcalab")
    credits = handout.data_sets(course)[1] if data.files else ""
    _replace(folder, earlier, files | writing.site_files(pages, recordings, name, credits))
    for page in pages:
        if page.errors:
            print(f"{page.path} shows no output for {len(page.errors)} cell(s). {page.errors[0]}")
    shown = ", ".join(lab.name for lab in labs) or "none, as none has been built"
    for data_set in data.data_sets.values():
        print(data_set.note)
    print(f"Wrote {folder / 'index.html'}. Its labs: {shown}.")
    return 0


def _lectures(course: Course) -> list[Page]:
    folder, pages = course.root / "lecture", []
    beside = (path for path in folder.rglob("[!.]*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in beside}
    for path in sorted(folder.glob("[!.]*.ipynb")):
        page = Page(f"lecture/{path.stem}.html", notebooks.read_source(path), files)
        _refuse_secrets(course, f"lecture/{path.name}", page.text)
        pages.append(page)
    return pages


def _refuse_secrets(course: Course, place: str, text: str) -> None:
    for lab in course.labs:
        for fault in build.leaks(lab, Release([], {place: text.encode()})):
            if fault.startswith(place):
                raise CourseError(f"Nothing was written. For {lab.name}, {fault}")


def _lab_pages(lab: Lab, files: Files) -> list[Page]:
    """A lab of one file is downloaded as that, and any other as a zip."""
    download = f"{lab.name}.zip" if len(files) > 1 else lab.sources[0].name
    return [
        Page(f"labs/{lab.name}/{path.stem}.html", notebooks.read(files[path.name]), files, download)
        for path in lab.sources
    ]


def _downloads(page: Page) -> Files:
    """All the files of a lab are public, but of a lecture's only the pictures that it names."""
    text = unquote(page.text)
    files = {
        name: data
        for name, data in page.files.items()
        if page.download or (Path(name).suffix.lower() in PICTURES and name in text)
    }
    if page.download and page.download not in files:
        inside = Path(page.download).stem
        files[page.download] = zipped((f"{inside}/{n}", d) for n, d in page.files.items())
    return {f"{Path(page.path).parent.as_posix()}/{name}": data for name, data in files.items()}


def _earlier_files(folder: Path) -> list[str]:
    if (folder / MANIFEST).exists():
        return (folder / MANIFEST).read_text(encoding="utf-8").splitlines()
    if (folder / "index.html").exists():
        raise CourseError(f"{folder} holds a site that pcalab did not write. Move it away first.")
    return []


def _replace(folder: Path, earlier: list[str], files: Files) -> None:
    """Remove what is no longer public, and leave alone what the instructor added, such as .git."""
    write_atomically(folder / MANIFEST, "\n".join({*earlier, *files}).encode())  # if interrupted
    for name in {*earlier} - {*files}:
        path = (folder / name).resolve()
        if path.is_file() and path.is_relative_to(folder.resolve()):
            path.unlink()
    for name, data in files.items():
        write_atomically(folder / name, data)
    for path in sorted((folder / "labs").rglob("*"), reverse=True):
        with suppress(OSError):  # Only an empty folder can be removed.
            path.rmdir()
    write_atomically(folder / MANIFEST, "\n".join(sorted(files)).encode())
