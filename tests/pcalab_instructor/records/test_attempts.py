"""Which attempt counts, and by which deadline."""

import json
from datetime import datetime

import pytest

import lms_samples as samples
from pcalab_instructor.lms.archives import zipped
from pcalab_instructor.records import attempts, gradebook
from terms import LAB, work

FOLDER = samples.path("Moodle", 1)
DUE = {LAB: "2026-03-02"}


def worksheet(term, day, status="Submitted for grading"):
    rows = samples.gradebook("Moodle", [1])
    rows[1][3], rows[1][7] = status, f"Monday, {day} March 2026, 2:05 PM"
    return f"--into {term.table(rows)}"


def undated(term, count):
    (term.root / "undated.zip").write_bytes(zipped([(FOLDER, work(count))]))
    term(f"collect {LAB} undated.zip")
    term.grade()


def test_on_moodle_the_first_version_can_be_handed_in_again(term):
    for day, count in [(2, 10), (3, 20), (4, 10)]:
        term.collect({FOLDER: work(count)}, day=day)
    term.collect({FOLDER: work(20)}, day=3)  # an old download
    term.grade()
    assert term.totals() == {"4101": "12"}


@pytest.mark.parametrize(("day", "total"), [(3, "22"), (4, "12")])
def test_without_dates_earlier_work_waits_until_the_worksheet_tells(term, day, total):
    undated(term, 10)
    undated(term, 20)
    term.export(worksheet(term, 3))
    undated(term, 10)
    assert "earlier attempt again" in term.export()["4101"]["notes"]
    assert term.totals() == {"4101": ""}
    term.export(worksheet(term, day))
    term.grade()
    assert term.totals() == {"4101": total}


@pytest.mark.parametrize("system", ["Canvas", "Blackboard", "Brightspace"])
def test_a_setting_chooses_the_attempt(term, system):
    for day, count in [(1, 78), (2, 48), (3, 98), (6, 58)]:
        path = samples.path(system, 1, day=day, late=day > 2).replace("HW_2_user_", "HW_")
        term.collect({path: work(count)})

    def total(**settings):
        term.configure(due=DUE, **settings)
        term.grade()
        return [*term.totals().values()]

    assert total() == ["60"]
    assert total(attempt="best") == ["100"]
    assert total(attempt="best", penalty_per_day=0.25) == ["80"]
    assert total(attempt="last on time") == ["50"]
    term.configure(due={LAB: "2026-03-04"}, attempt="latest")
    assert [*term.totals().values()] == [""]  # until it is graded


def test_moodles_times_extensions_and_drafts_count(term):
    term.configure(due=DUE, penalty_per_day=0.1)
    term.grade({FOLDER: work(98)})
    assert "hand-in time is not known" in term.export()["4101"]["notes"]
    assert term.totals(worksheet(term, 4)) == {"4101": "80"}
    granted = "Submitted for grading - Extension granted until: Tuesday, 3 March 2026, 11:59 PM"
    assert term.totals(worksheet(term, 4, granted)) == {"4101": "90"}
    assert term.totals(worksheet(term, 4, "Draft (not submitted)")) == {"4101": ""}
    assert "draft" in term("status")


def test_a_zero_that_moodle_may_skip_is_listed(term):
    term.configure(due=DUE, penalty_per_day=0.5)
    term.grade({FOLDER: work(98)})
    assert term.totals(worksheet(term, 3)) == {"4101": "50"}
    assert "with 0" not in term.said
    assert term.totals(worksheet(term, 4)) == {"4101": "0"}
    assert "1 with 0, which some versions of Moodle skip" in term.said


def test_a_time_that_is_written_down_replaces_canvass_late_marker(term):
    term.configure(due=DUE, penalty_per_day=0.1)
    term.grade({samples.path("Canvas", 1, late=True): work(98)})
    assert term.totals() == {"4101": "90"}
    (term.lab.folder("submitted", "4101") / "timestamp.txt").write_text("2026-03-05 10:00:00 UTC")
    assert term.totals() == {"4101": "70"}


def test_an_old_worksheet_does_not_date_new_work(term):
    term.configure(due=DUE, penalty_per_day=0.1)
    term.grade({FOLDER: work(48)})
    assert term.totals(worksheet(term, 2)) == {"4101": "50"}
    term.grade({FOLDER: work(98)})
    assert term.totals(worksheet(term, 2)) == {"4101": ""}
    assert term.totals(worksheet(term, 3)) == {"4101": "90"}
    term.configure(due=DUE, attempt="last on time")
    term.grade()
    assert term.totals() == {"4101": "50"}


def set_in_the_formgrader(term, date):
    with gradebook.opened(term.lab.course) as book:
        book.update_or_create_assignment(LAB, duedate=date)


def test_a_due_date_has_one_source(term):
    term.configure(due=DUE, penalty_per_day=0.1)
    term.grade({"HW_ann_attempt_2026-03-04-14-05-00_a.ipynb": work(98)})
    assert term.totals() == {"ann": "80"}
    set_in_the_formgrader(term, "2026-03-03 23:59")
    for line in (f"export {LAB}", "status", f"grade {LAB}"):
        assert "changed to 2026-03-03 23:59 in the formgrader" in term(line, status=1)
    term.configure(due={LAB: "2026-03-03"}, penalty_per_day=0.1)
    assert term.totals() == {"ann": "90"}
    term.configure(penalty_per_day=0.1)
    assert term.totals() == {"ann": "100"}
    set_in_the_formgrader(term, "2026-03-02 23:59")  # which counts while the settings have none
    assert term.totals() == {"ann": "80"}
    assert "as set in the formgrader" in term("status")
    with gradebook.opened(term.lab.course) as book:
        assert book.find_assignment(LAB).duedate == datetime(2026, 3, 2, 23, 59)


def test_a_students_other_files_come_too_but_cannot_pass_for_ours(term):
    own = {"lab/hw.ipynb": work(), "lab/helpers.py": b"x = 1", "lab/data/a.csv": b"1"}
    own |= {"lab/timestamp.txt": b"2020-01-01", "lab/attempts/a": b"", "lab/.env": b""}
    term.collect({"Lab02_ann.zip": zipped(own.items())})
    folder = term.lab.folder("submitted", "ann")
    found = {x.relative_to(folder).as_posix() for x in folder.rglob("*") if x.is_file()}
    assert {x for x in found if not x.startswith("attempts/attempt-")} == {
        "Lab02.ipynb",
        "helpers.py",
        "data/a.csv",
    }
    term.collect({"Lab02_ann.ipynb": work(2)})
    assert (folder / "helpers.py").read_bytes() == b"x = 1"


def test_a_repair_made_under_the_last_release_survives_the_same_download(term):
    broken = {samples.path("Canvas", 1, late=True): b"{"}
    term.collect(broken)
    term.collect({"Lab02_4101.ipynb": work(8)})
    first, second = attempts.load(term.lab, "4101").attempts
    names = [*first.files.values(), *second.files.values()]
    stored = {"format": 1, "origin": vars(first.origin), "current": names[1:], "seen": names}
    attempts.path(term.lab, "4101").write_text(json.dumps(stored, indent=1))
    term("upgrade")
    term.grade(broken)
    row = term.export()["4101"]
    assert (row["total"], row["late"]) == ("10", "late according to Canvas")
