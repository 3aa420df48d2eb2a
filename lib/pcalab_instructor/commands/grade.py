"""`pcalab grade`: `submitted/` into `autograded/`, the gradebook and `feedback/`.

The slow imports are inside the functions, so that they load while the pool warms up.
"""

from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from pcalab_instructor.course import CourseError, Lab
from pcalab_instructor.course.terminal import say, tally
from pcalab_instructor.grading import proof
from pcalab_instructor.grading.pool import Pool

if TYPE_CHECKING:
    from pcalab_instructor.records.standings import Standing

FEW = 4  # students, for whom it does not pay to prepare


def run(lab: Lab, *, only: str = "*", force: bool = False, trust: bool = False) -> int:
    """Grade what has changed, among the students who match `only`, and say who needs a look."""
    students = [each for each in lab.students("submitted") if fnmatchcase(each, only)]
    if not students:
        raise CourseError(
            f"Nothing to grade in {lab.folder('submitted', only)}. "
            f"Collect the work first: pcalab collect {lab.name} PATH"
        )
    with Pool(lab.course, trust=trust, rehearse=len(students) > FEW) as pool, lab.course.lock():
        proof.warm_up(lab, pool)
        from pcalab_instructor.records import grading

        pending = students if force else grading.pending(lab, students)
        found: dict[str, Standing] = {}
        moved = _grade(lab, pool, pending, found) if pending else []
        found |= _write_feedback(lab, [each for each in students if each not in found])
    print(f"{lab.name}: {len(pending)} graded now, {len(students) - len(pending)} unchanged.")
    _summarise(lab, [found[each] for each in students], moved)
    return 0


def _grade(lab: Lab, pool: Pool, students: list[str], found: dict[str, "Standing"]) -> list[str]:
    """Write feedback in batches, and add it to `found`. Returns whose marks have moved."""
    from tqdm import tqdm

    from pcalab_instructor.pages import feedback
    from pcalab_instructor.records.grading import Grading

    grading, batch, left = Grading(lab, pool), [], len(students)
    feedback.warm_up(lab, students)
    for student in tqdm(grading.grade(students), lab.name, len(students), disable=None):
        batch.append(student)
        left -= 1
        if len(batch) >= 3 * left > 0:  # each batch reads the whole gradebook, so there are few
            found |= _write_feedback(lab, batch)
            batch = []
    return sorted(grading.moved)


def _write_feedback(lab: Lab, students: list[str]) -> dict[str, "Standing"]:
    from pcalab_instructor.pages import feedback
    from pcalab_instructor.records.standings import standings

    feedback.write(lab, found := standings(lab, students))
    return {each.student: each for each in found}


def _summarise(lab: Lab, found: list["Standing"], moved: list[str]) -> None:
    from pcalab_instructor.records.standings import Status

    for status in Status:
        if total := sum(each.status is status for each in found):
            by_hand = status in (Status.AWAITING, Status.FAILED)
            print(f"{total:>6} {status.value}" + f" (run: pcalab mark {lab.name})" * by_hand)
    tally("whose automatic marks moved:", moved)
    if looks := [each for each in found if each.reasons]:
        print("Needs a look:")
    for each in looks:
        say(f"  {each.student}: {' '.join(each.reasons)}")
    print(f"Feedback is in {lab.folder('feedback', '<student>')}")
