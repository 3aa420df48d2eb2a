"""The marking page, the feedback and the report, as their readers meet them in Chromium."""

import csv

import pytest

from browser import chromium
from marking_course import CLASS, FREE, HOSTILE, TEST, WHY, graded_lab, questions, scores
from pcalab_instructor import cli
from pcalab_instructor.commands import mark, report
from pcalab_instructor.pages import feedback
from pcalab_instructor.records import gradebook

SCROLLS = """[document.documentElement, ...document.querySelectorAll("#view, aside")].filter(
    each => each.scrollHeight > each.clientHeight || each.scrollWidth > each.clientWidth).length"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as page:
        yield page.context.browser


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = graded_lab(tmp_path)
    monkeypatch.chdir(lab.course.root)
    return lab


class Marker:
    """One person's browser, which is offline and has a small screen."""

    def __init__(self, browser, path):
        self.context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
        self.path, self.errors = path, []
        self.open()

    def open(self):
        for tab in self.context.pages:
            tab.close()
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(self.path.as_uri())

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def text(self, selector):
        return self.page.inner_text(selector)

    def student(self):
        self.press("n")
        who = self.text("#who").split()[0]
        self.press("n")
        return who

    def go_to(self, student):
        self.press("ArrowLeft " * (int(self.text("#place").split()[1]) - 1))
        for _ in CLASS:
            if self.student() == student:
                return
            self.press("ArrowRight")
        pytest.fail(f"{student} is not among these answers: {self.text('body')[:400]}")

    def save(self):
        with self.page.expect_download() as download:
            self.press("s")
        path = self.path.with_name(download.value.suggested_filename)
        download.value.save_as(path)
        assert (self.errors, self.page.evaluate("top.ran")) == ([], None)
        return str(path)


def test_from_the_page_to_the_exported_total_with_the_keyboard_alone(lab, browser):
    assert cli.main(["mark", "lab"]) == 0
    me = Marker(browser, mark.page(lab))
    assert "a_package_we_lack" in me.text(
        "#view .note"
    )  # the held mark comes first, with its cause
    me.press("Enter")
    assert "Give a mark first" in me.text("#message")
    me.press("2 Enter")

    keys, order = {"ann": "1 2", "bob": "2 3 q", "cyd": "0", "dee": "1"}, []
    me.go_to("ann")
    assert me.text("#who") == "name hidden"
    assert "my total 3" in me.text(".evidence")
    assert "Their id has 3 letters." in me.text(".facts")
    me.press("c")
    me.page.keyboard.type(r"**Excellent**. Note $\lambda_7$")
    me.press("Escape")
    me.open()  # A comment survives a closed tab, even before its answer is marked.
    for _ in CLASS:
        order.append(who := me.student())
        assert me.page.evaluate(SCROLLS) == 0
        if who == "bob":
            assert HOSTILE.replace("'", "") in me.text(".answer").replace("'", "")
            assert me.page.locator("#view math, #view strong:text('Dogs')").count() == 2
            me.page.wait_for_function(
                "[...document.images].filter(x => x.naturalWidth).length == 2"
            )
        me.press(f"{keys[who]} Enter")
    assert abs(order.index("ann") - order.index("cyd")) == 1  # Both wrote of cats.

    me.press("9 Enter")  # This question has no rubric, and is out of 5.
    assert me.text("#count") == "5 of 9 marked"
    me.press("Backspace" + " 4 . 5 Enter" * 4)
    assert "Every answer is marked" in me.text("#message")
    me.press("[ = Backspace . 5 Enter +")  # Halve the first item, and add one.
    me.page.keyboard.type("Is <b>brief</b>\n")
    me.go_to("cyd")
    me.press("4")
    assert cli.main(["mark", "lab", me.save()]) == cli.main(["export", "lab"]) == 0

    assert scores(lab, WHY) == {"ann": 2.5, "bob": 1, "cyd": 1, "dee": 0.5}
    table = (lab.course.root / "exports" / "lab" / "marks.csv").read_text(encoding="utf-8-sig")
    totals = [float(row["total"]) for row in csv.DictReader(table.splitlines())]
    assert totals == [9, 7.5, 5.5, 7]
    with gradebook.opened(lab.course) as book:  # which is what the formgrader reads
        assert [book.find_submission("lab", who).score for who in CLASS] == totals
        assert "Excellent" in book.find_comment("why", "a", "lab", "bob").comment

    me.page.goto(feedback.page(lab, "bob").as_uri())
    lines = [" ".join(each.split()) for each in me.page.locator(".rubric li").all_inner_texts()]
    assert lines == [
        "✗ Quotes the total (missed: 0 of 0.5)",
        "✓ Gives a reason (met: 2 of 2)",
        "✗ Is rude (-1)",
    ]
    assert me.page.locator(".comment :is(strong, math)").count() == 2
    assert me.page.evaluate("[...document.images].map(each => each.naturalWidth)") == [90, 1]
    assert me.page.evaluate("top.ran") is None
    assert "secret" not in me.page.content()


def test_assistants_share_the_work_and_a_dispute_is_settled_on_the_page(lab, browser, capsys):
    cli.main(["mark", "lab", "--markers", "a, b"])
    me, a, b = (Marker(browser, mark.page(lab, name)) for name in ("instructor", "a", "b"))
    assert (a.text("#count"), b.text("#count")) == ("0 of 5 marked", "0 of 4 marked")
    a.press("a Enter 1 Enter 1 Enter 5 Enter 5 Enter")
    contested = b.student()
    b.press("2 Enter 2 Enter 3 Enter 3 Enter")
    me.press("]")
    me.go_to(contested)
    me.press("1 2 Enter")
    files = [each.save() for each in (a, b, me)]
    assert cli.main(["mark", "lab", *files]) == 1
    said = capsys.readouterr().out
    assert f"{contested} in {WHY}: 2 from b, 3 from instructor" in said
    assert "5.00 ± 0.00  a, 2 marked\n    3.00 ± 0.00  b, 2 marked" in said
    assert (scores(lab, WHY)[contested], scores(lab, TEST)["dee"]) == (None, 0)

    me.open()
    assert (me.text("#count"), me.student()) == ("8 of 9 marked", contested)
    me.press("a Enter")
    assert cli.main(["mark", "lab", me.save(), *files[:2]]) == 0
    assert sorted(scores(lab, WHY).values()) == [1, 1, 2, 2]
    assert sorted(each.score for each in questions(lab, FREE).values()) == [3, 3, 5, 5]


def test_the_page_asks_before_it_closes_on_marks_that_are_in_no_file(lab, browser):
    mark.run(lab)
    marker, asked = Marker(browser, mark.page(lab)), []
    marker.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    marker.press("1 Enter")
    marker.page.reload()
    assert asked == ["beforeunload"]
    marker.save()
    marker.page.reload()
    assert asked == ["beforeunload"]


def test_a_page_that_cannot_keep_the_work_says_so(lab, browser):
    mark.run(lab)
    page = browser.new_page()
    page.set_content(
        "<iframe sandbox=allow-scripts></iframe>"
    )  # as JupyterLab shows a trusted file
    page.eval_on_selector("iframe", "(x, text) => { x.srcdoc = text }", mark.page(lab).read_text())
    frame = page.frame_locator("iframe")
    frame.locator("template").last.wait_for(state="attached")
    assert "cannot keep your work" in frame.locator("#message").inner_text()
    assert not frame.locator("main").is_visible()


def test_the_report_and_the_feedback_fit_a_phone(lab, browser):
    report.run(lab)
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto((lab.course.root / "reports" / "lab.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "of ann, cyd." in page.inner_text("p.note:visible")
    page.goto(feedback.page(lab, "cyd").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "The total is off:\n  yours  4\n  right  3" in page.inner_text(".message")
    page.goto(feedback.page(lab, "dee").with_name("b.html").as_uri())
    assert "a_package_we_lack" in page.inner_text("h2 + .note")
