"""Moodle. Its folders are named `<name>_<id>_assignsubmission_file`.

The id is a participant's number in this one assignment, or else a group's id. The two are counted
separately, so a number means a student only together with the name. Hand-in times, extensions and
drafts are not in the download, but in the grading worksheet.
"""

import re
from dataclasses import replace
from statistics import multimode

from pcalab_instructor.course import Lab
from pcalab_instructor.lms import times
from pcalab_instructor.lms.archives import File
from pcalab_instructor.lms.columns import MARKS
from pcalab_instructor.lms.roster import Person, Roster
from pcalab_instructor.lms.sheet import Row, Sheet, letters
from pcalab_instructor.lms.system import Origin, Statement, System, feedback_beside, in_paths

# The default group, of everyone who is in no group, has no id.
FOLDER = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
LIKE_A_GROUP = re.compile(r"\b(team|group|groupe|gruppe|grupo)(\b|\d)|[組组]", re.IGNORECASE)
EXTENSION = re.compile(r"Extension granted until:? *(.+?)(?: - |$)", re.IGNORECASE)


class Moodle(System):
    name = "Moodle"
    names_groups = current_only = ids_change = True
    times_are_in = "Moodle's grading worksheet"
    skips_zeros = True
    upload_advice = "Upload the marks before the feedback, or Moodle skips them as out of date."

    def origins(self, files: list[File], lab: Lab, roster: Roster | None) -> dict[File, Origin]:
        return {
            file: Origin(self.name, x["id"] or "", x["name"], file=own, reply=feedback_beside(x))
            for file, x, own in in_paths(FOLDER, files)
        }

    def order(self, origin: Origin) -> str:
        return ""  # its time comes later, from the worksheet

    def identify(self, origin: Origin, roster: Roster) -> list[Person]:
        numbered = roster.with_id(origin.student, self.name)
        if self.is_anonymous(origin):
            return numbered
        names = origin.name, f"{origin.name} {origin.student}"  # blind marking, in any language
        found = [each for each in numbered if any(map(each.is_called, names))]
        # Some sites put the username before the name.
        login, _, rest = origin.name.partition(" ")
        by_login = [each for each in roster.with_id(login) if each.is_called(rest)]
        return found or by_login or roster.named(origin.name)

    def is_anonymous(self, origin: Origin) -> bool:
        return letters(origin.name) == "participant"

    def exported(self, sheet: Sheet) -> bool:
        """Its grading worksheet. In any language every row begins like "Participant 7301"."""
        if sheet.column("Last modified (grade)") is not None:
            return True
        if len(sheet.header) < 7 or any(map(MARKS.search, sheet.header)):
            return False
        starts = [re.fullmatch(r"(\D{3,})\d+", row[0]) for row in sheet.rows]
        alike = len({start and start[1] for start in starts}) == 1 and all(starts)
        return alike and bool(_maximum_column(sheet))

    def columns(self, sheet: Sheet) -> dict[str, int]:
        own = sheet.column("Identifier") or 0
        found = {what: each for what, each in super().columns(sheet).items() if each != own}
        cells = sheet.rows[0].cells if sheet.rows else []
        email = [{"email": column} for column, cell in enumerate(cells) if "@" in cell]
        name = {"name": own + 1} if own + 1 not in (sheet.column("Status"), *found.values()) else {}
        return {**name, **(email or [{}])[0], **found, self.name: own}

    def person(self, row: Row, columns: dict[str, int]) -> Person:
        person, label = super().person(row, columns), row[columns[self.name]]
        person.ids[self.name] = [re.sub(r"^\D*", "", label)]
        if letters(person.group("")) == "defaultgroup":
            person.groups[""] = ""
        return replace(person, names=person.names or [label])

    def marks_column(self, sheet: Sheet) -> int | None:
        maximum = _maximum_column(sheet)
        return sheet.column("Grade") or (maximum - 1 if maximum else None)

    def out_of(self, sheet: Sheet, column: int) -> str:
        maximum = _maximum_column(sheet)
        return (
            "".join(multimode(row[maximum] for row in sheet.rows if row[maximum])[:1])
            if maximum
            else ""
        )

    def statement(self, sheet: Sheet, row: Row) -> Statement:
        columns = sheet.column("Last modified (submission)"), sheet.column("Status")
        modified, status = (row[column] if column else "" for column in columns)
        granted = EXTENSION.search(status)
        time, extension = times.parse(modified), granted and times.parse(granted[1])
        unreadable = "" if time or modified == "-" else modified or "none is given"
        return Statement(
            time.isoformat() if time else "",
            extension.isoformat() if extension else "",
            draft=status.lower().startswith("draft"),
            unreadable=granted[1] if granted and not extension else unreadable,
        )

    def replies(
        self, origin: Origin, is_group: bool, members: list[Person], listed: Roster, ids: set[str]
    ) -> list[Origin]:
        """Moodle reads the id of uploaded feedback as a participant's, so each member gets a copy.

        Some versions read it as a group's, so a number that is another group's id is left out.
        """
        if not is_group and (numbered := listed.with_id(origin.student, self.name)):
            return [origin] if numbered == members else []
        if not (is_group or LIKE_A_GROUP.search(origin.name)):
            return [origin]
        return [
            replace(origin, reply=f"Participant_{number}_assignsubmission_file/feedback.html")
            for member in members
            for number in member.ids.get(self.name, [])
            if number == origin.student or number not in ids
        ]


def _maximum_column(sheet: Sheet) -> int | None:
    """The "Maximum grade". In any language it is the last that holds one decimal throughout."""
    if (titled := sheet.column("Maximum grade")) is not None:
        return titled
    columns = ({row[index] for row in sheet.rows} for index in range(len(sheet.header)))
    constant = [
        index
        for index, values in enumerate(columns)
        if len(values) == 1 and re.fullmatch(r"\d+[.,]\d\d+", min(values))
    ]
    return max(constant, default=None)
