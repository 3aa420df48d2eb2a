"""What pcalab asks of a learning system. The defaults suit a plain table and an unknown system."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pcalab_instructor.course import Lab
from pcalab_instructor.lms.archives import File
from pcalab_instructor.lms.roster import Person, Roster
from pcalab_instructor.lms.sheet import Row, Sheet, letters

TITLES = {  # of the columns that say who a student is; case, spaces and punctuation do not matter
    "number": "Student number, Student ID, SIS User ID, ID number, OrgDefinedId, Student no, "
    "Matriculation number, Registration number, Matrikelnummer, 學號, 学号, ID, Number, User ID",
    "login": "Login, Username, SIS Login ID, Login ID, NetID",
    "email": "Email, Email address, Mail",
    "name": "Full name, Name, Student name, 姓名, Student",
    "first": "First name, Given name, Forename, First",
    "last": "Last name, Surname, Family name, Last",
    "group": "Group, Team, Group name, Team name, 組別",
}
SUMS = {"average", "count", "grandtotal", "mean", "median", "total", "totals"}  # of other rows


@dataclass(frozen=True)
class Origin:
    """What a learning system says about one file."""

    system: str
    student: str  # the system's id for whoever handed it in, who may be a group
    name: str = ""
    time: str = ""  # ISO 8601, on the system's clock
    late: bool = False
    serial: int = 0  # a number that rises with each file handed in
    file: str = ""  # the student's own name for the file, with any folders
    reply: str = ""  # the path in a feedback zip that reaches the student
    number: str = ""  # the student's number, where the path has it


class Statement(NamedTuple):
    """What a gradebook export says of a hand-in. Times are ISO 8601, on the system's clock."""

    time: str = ""
    extension: str = ""
    draft: bool = False
    unreadable: str = ""  # a time that could not be read with certainty


class System:
    name = ""
    names_groups = False  # a group's hand-in bears the group's name, so a member's is their own
    current_only = False  # a download holds each student's current attempt, whole, and no other
    states_lateness = False  # it says whether work is late, though not when it came
    ids_change = False  # a student has another id in each assignment
    times_are_in = ""  # where to find hand-in times that the download lacks
    matched_by = ""  # the title of a column that its gradebook export should have
    upload_advice = ""
    skips_zeros = False  # some of its versions take an uploaded 0 for a blank

    def origins(self, files: list[File], lab: Lab, roster: Roster | None) -> dict[File, Origin]:
        """The origins of those files of a download that this system named."""
        return {}

    def order(self, origin: Origin) -> str:
        """A text that sorts a student's attempts, if the system says which came first."""
        return origin.time

    def identify(self, origin: Origin, roster: Roster) -> list[Person]:
        """Everyone whose work it may be."""
        return roster.with_any_id(origin.student)

    def group_name(self, origin: Origin) -> str:
        """The group's name, if the work is a group's."""
        return origin.name

    def is_anonymous(self, origin: Origin) -> bool:
        return False

    def exported(self, sheet: Sheet) -> bool:
        """Whether the sheet is this system's, as far as that changes how it is read."""
        return False

    def student_rows(self, sheet: Sheet) -> list[Row]:
        return [row for row in sheet.rows if letters(next(filter(None, row.cells))) not in SUMS]

    def columns(self, sheet: Sheet) -> dict[str, int]:
        """The columns that say who a student is, by the keys of `TITLES` or a system's name."""
        found = {what: sheet.column(*titles.split(", ")) for what, titles in TITLES.items()}
        return {what: column for what, column in found.items() if column is not None}

    def person(self, row: Row, columns: dict[str, int]) -> Person:
        cells = {what: row[column] for what, column in columns.items()}
        name, first, last, group = (cells.pop(x, "") for x in ("name", "first", "last", "group"))
        if not (first or last):
            last, _, first = name.partition(", ") if ", " in name else ("", "", "")
        elif not first and name != last:  # "Name" beside "Surname" is the given name
            first, name = ("", name) if last in name else (name, "")
        whole = f"{first} {last}".strip() if first else name or last
        ids = {kind: [id] for kind, cell in cells.items() if (id := _id(cell))}
        groups = {"": group} if "group" in columns else {}
        return Person("", first, last if first else "", [whole] * bool(whole), ids, groups)

    def marks_column(self, sheet: Sheet) -> int | None:
        """The column of marks, if the sheet is about one assignment."""
        return None

    def out_of(self, sheet: Sheet, column: int) -> str:
        """The column's full mark, if the sheet states it elsewhere than in the column's title."""
        return ""

    def statement(self, sheet: Sheet, row: Row) -> Statement | None:
        return None

    def feedback(self, name: str, origin: Origin, page: bytes) -> tuple[str, bytes]:
        """A page's path and bytes in the zip of feedback. `name` serves where any name will do."""
        return origin.reply or f"{name}.html", page

    def replies(
        self, origin: Origin, is_group: bool, members: list[Person], listed: Roster, ids: set[str]
    ) -> list[Origin]:
        """Where the feedback on a hand-in goes.

        `listed` is the gradebook export, if one was given, and `members` are the hand-in's rows in
        it. `ids` are those of all the lab's hand-ins.
        """
        return [origin]


def in_paths(
    pattern: re.Pattern[str], files: list[File]
) -> Iterator[tuple[File, re.Match[str], str]]:
    """Each file that has a matching folder or name, with the match and the student's own path.

    The outermost match counts, because students name the inner folders.
    """
    for file in files:
        parts = file.path.split("/")
        for depth, part in enumerate(parts):
            if match := pattern.fullmatch(part[:500]):
                yield file, match, "/".join(filter(None, [match["file"], *parts[depth + 1 :]]))
                break


def feedback_beside(match: re.Match[str]) -> str:
    """The path of a page in the matched folder, or named as the matched file is."""
    file = match["file"] or ""
    return match[0].removesuffix(file) + ("feedback.html" if file else "/feedback.html")


def _id(cell: str) -> str:
    """An id without Brightspace's "#", or what a spreadsheet adds to text or to a number."""
    id = re.sub(r"^(\d+)\.0+$", r"\1", cell.lstrip("#'=").strip('"'))
    return id if re.search(r"\w", id) else ""
