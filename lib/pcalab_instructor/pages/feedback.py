"""A student's feedback: one page for the whole lab, with no hidden test and no script."""

import hashlib
from contextlib import suppress
from pathlib import Path

from pcalab_instructor.course import Lab, write_atomically
from pcalab_instructor.course.results import CannotGrade
from pcalab_instructor.course.submissions import EXCHANGE_FILES, find, handed_in
from pcalab_instructor.pages import html
from pcalab_instructor.pages.work import Work
from pcalab_instructor.records.standings import Standing, Status, standings

DESIGN = ("base.html", "work.html", "feedback.html")
AHEAD = 100  # students, whose code takes about as long to colour as the libraries take to load


def page(lab: Lab, student: str) -> Path:
    return _pages(lab, student)[0]


def refresh(lab: Lab) -> list[Standing]:
    """Bring every page up to date with the gradebook, and return what they show."""
    with lab.course.lock():
        write(lab, found := standings(lab))
    return found


def write(lab: Lab, found: list[Standing]) -> None:
    """Write the pages of these students, unless they are up to date."""
    design = b"".join((html.TEMPLATES / name).read_bytes() for name in DESIGN)
    for standing in found:
        paths = _pages(lab, standing.student)
        if standing.status is Status.UNGRADED:  # A page would show the marks of other work.
            for path in paths:
                path.unlink(missing_ok=True)
            continue
        stamp = _stamp(lab, standing, design)
        if not all(path.exists() and path.read_bytes().endswith(stamp) for path in paths):
            work = Work.load(lab, standing.student)
            text = html.render("feedback.html", lab=lab, it=standing, work=work)
            for path in paths:
                write_atomically(path, text + stamp)
        _copy_exchange_files(lab, standing.student)


def warm_up(lab: Lab, students: list[str]) -> None:
    """Compile the templates and colour the first students' code, while a core has nothing to do."""
    html.load(*DESIGN)
    for student in students[:AHEAD]:
        with suppress(CannotGrade):
            for cells in find(lab, handed_in(lab, student)).notebooks.values():
                for cell in [cell for cell in cells if cell.kind == "code" and cell.role != "test"]:
                    html.coloured(cell.source)


def _pages(lab: Lab, student: str) -> list[Path]:
    """nbgrader's exchange looks for a page under the name of each notebook."""
    return [lab.folder("feedback", student) / f"{source.stem}.html" for source in lab.sources]


def _stamp(lab: Lab, standing: Standing, design: bytes) -> bytes:
    """A last line that changes whenever the page would."""
    digest = hashlib.sha256(design + ascii(standing).encode())
    for path in sorted(lab.folder("autograded", standing.student).glob("*.ipynb")):
        digest.update(path.read_bytes())
    return f"<!-- {digest.hexdigest()} -->\n".encode()


def _copy_exchange_files(lab: Lab, student: str) -> None:
    """`nbgrader release_feedback` looks for these files beside the page."""
    for name in EXCHANGE_FILES:
        path = lab.folder("submitted", student) / name
        if path.is_file() and not path.is_symlink():
            write_atomically(lab.folder("feedback", student) / name, path.read_bytes())
