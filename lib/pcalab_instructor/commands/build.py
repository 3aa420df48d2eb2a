"""`pcalab build`: prove each lab, then write `release/`."""

import re
import shutil
from collections.abc import Iterator
from urllib.parse import unquote

from pcalab_instructor.course import (
    Course,
    CourseError,
    Lab,
    cache,
    notebooks,
    recording,
    write_atomically,
)
from pcalab_instructor.course.release import Release
from pcalab_instructor.course.results import CannotGrade
from pcalab_instructor.course.submissions import Files, Submission
from pcalab_instructor.grading.job import Job, on_all_cores
from pcalab_instructor.grading.pool import Pool, WorkerDied
from pcalab_instructor.grading.proof import Unproven, using_checks

SECRET = r"[ _-]*(?:SOLUTION|HIDDEN[ _-]*TEST|MARK[ _-]*SCHEME)"
REGION = re.compile(rf"BEGIN{SECRET}[^\n]*\n(.*?)[^\n]*END{SECRET}", re.DOTALL)
MARKER = re.compile(rf"(?im)^[^\w\n]*(?:BEGIN|END){SECRET}")
PICTURE = re.compile(r"""(?:!\[[^]]*\]\(<?|<img[^>]* src=["'])(?:\./)?([^"')>]*[^"')>\s])""")
SHORTEST_LEAK = 60  # characters: a shorter solution can be in a lesson by chance


def run(course: Course, name: str | None = None) -> int:
    """Nothing is written unless every lab asked for is sound."""
    labs = [course.lab(name)] if name else course.labs
    if not labs:
        raise CourseError(f"There is no lab in {course.folder('source')}.")
    with course.lock(), Pool(course, trust=True) as pool:  # the code is the instructor's own
        from pcalab_instructor.records import gradebook  # while the pool warms up

        releases = {lab: Release.of(lab) for lab in labs}
        checked = dict(on_all_cores(lambda lab: (lab, _check(lab, releases[lab], pool)), labs))
        if faults := [f"{lab.name}: {fault}" for lab in labs for fault in checked[lab][0]]:
            raise CourseError("\n  ".join(["Nothing was released.", *faults]))
        with gradebook.opened(course) as book:
            for lab, release in releases.items():
                gradebook.register(book, lab, release)
                _write(lab, release.for_students)
                for note in checked[lab][1]:
                    print(f"  {note}")
    for data_set in pool.shared.data_sets.values():
        print(data_set.note)
    return 0


def _check(lab: Lab, release: Release, pool: Pool) -> tuple[list[str], list[str]]:
    """A lab's faults, and what else its author should know."""
    faults = list(leaks(lab, release))
    cache.release(lab, release)  # for `grade` to find
    try:
        job = Job(lab, pool, release)
    except Unproven as unproven:
        faults += unproven.faults
        if unproven.proof is None:
            return faults, []
        job = Job(lab, pool, release, unproven.proof)
    try:
        blank, _ = job.mark_submission(Submission({n.name: n.released for n in release.notebooks}))
    except (CannotGrade, WorkerDied) as cause:
        return [*faults, f"a blank copy cannot be marked: {str(cause) or 'a test crashed'}."], []
    for name, mark in blank.marks.items():
        faults += [f"a blank notebook scores {mark.score:g} in {name}."] if mark.score else []
    notes = [
        f"{each.master[place].grade_id} needs more than plain data from the student's notebook, so "
        "it runs there as an ordinary test."
        for each in release.notebooks
        for place in using_checks(each.master)
        if place not in job.proof.plans[each.name].trusted
    ]
    return faults, [*notes, *_broken_mistakes(lab)]


def _broken_mistakes(lab: Lab) -> Iterator[str]:
    for path in lab.sources:
        for record in recording.own(notebooks.read_source(path), path.parent).values():
            for part in record["parts"]:
                for number in part.get("broken", []):
                    yield (
                        f"check.mistake number {number} of {part['name']} raises an error when it "
                        "is tried, so students would not get its hint."
                    )


def leaks(lab: Lab, release: Release) -> Iterator[str]:
    """Markers that nbgrader passed over, and secret text that stands somewhere else too."""
    texts = {f"cell {c.grade_id or c.id or n}": c.source for n, c in enumerate(release.released, 1)}
    texts |= {name: data.decode(errors="replace") for name, data in release.files.items()}
    for place, text in texts.items():
        if marker := MARKER.search(text):
            yield f"{place} would be released with {marker[0].strip()!r} in it. Check its spelling."
    yield from _pictures(lab, release)
    packed = {place: "".join(text.split()) for place, text in texts.items()}
    # A question that quotes its own code, as in "now type this", does so on purpose.
    prose = {cell.source for cell in release.released if cell.kind == "markdown"}
    for cell in notebooks.source_cells(lab):
        regions = REGION.findall(cell.source)
        if len(MARKER.findall(cell.source)) > 2 * len(regions):
            yield f"cell {cell.grade_id or cell.id} has a BEGIN or END marker without its pair."
        for region in regions or [cell.source] * (cell.role == "answer"):
            secret = "".join(region.split())
            for place, text in packed.items():
                quoted = cell.kind == "code" and cell.role == "answer" and texts[place] in prose
                if len(secret) >= SHORTEST_LEAK and secret in text and not quoted:
                    yield f"{place} would give away the secret part of cell {cell.grade_id}."


def _pictures(lab: Lab, release: Release) -> Iterator[str]:
    """Pictures that only a secret part shows, and that students would get all the same."""
    shown = {unquote(link) for cell in release.released for link in PICTURE.findall(cell.source)}
    given = {f"attachment:{name}" for cell in release.released for name in cell.attachments}
    for cell in notebooks.source_cells(lab):
        links = {unquote(link) for link in PICTURE.findall(cell.source)} - shown
        for link in sorted(links & {*given, *release.files}) if cell.kind == "markdown" else []:
            yield (
                f"{link} would be released, though only the secret part of cell "
                f"{cell.grade_id or cell.id} shows it. Move the picture out of the lab's folder."
            )


def _write(lab: Lab, files: Files) -> None:
    folder = lab.folder("release")
    if folder.exists():
        shutil.rmtree(folder)
    for name, data in files.items():
        write_atomically(folder / name, data)
    print(f"{lab.name}: the solutions score 100% and a blank 0. Released in {folder}")
