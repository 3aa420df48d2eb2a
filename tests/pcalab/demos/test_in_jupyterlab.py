"""The lecture notebook in a real JupyterLab: one server and one kernel for the whole file.

The last three tests reload the page and restart the kernel, so their order matters.
"""

import time
from io import BytesIO
from pathlib import Path

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import browser
from pcalab import demos

pytestmark = pytest.mark.xdist_group("lecture")
expect.set_options(timeout=20_000)

LECTURE = Path(__file__).parents[3] / "lecture" / "Lecture.ipynb"
NOTEBOOK = nbformat.read(LECTURE, 4)
# The text, and the demos that the lecture shows a second time, would only slow the browser.
CODE = [cell for cell in NOTEBOOK.cells if cell.cell_type == "code"]
NOTEBOOK.cells = [c for n, c in enumerate(CODE) if c.source not in [b.source for b in CODE[:n]]]
FLAT = [name for name in demos.__all__ if name != "map_3d"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lecture")


@pytest.fixture(scope="module")
def lab(folder):
    nbformat.write(NOTEBOOK, folder / LECTURE.name)
    with browser.jupyterlab(folder) as lab:
        lab.page.set_viewport_size({"width": 1200, "height": 1400})  # room for all of `explore`
        lab.open(LECTURE.name)
        lab.run_all()
        assert lab.errors() == []
        yield lab


def number_of(name):
    return next(n for n, cell in enumerate(NOTEBOOK.cells) if f".{name}(" in cell.source)


def cell(lab, name):
    found = lab.cells.nth(number_of(name))
    found.locator(".pcalab").scroll_into_view_if_needed()
    return found


def pixels(lab, locator):
    locator.evaluate("element => element.decode?.()")
    shot = lab.page.screenshot(clip=locator.bounding_box())
    return Image.open(BytesIO(shot)).convert("RGB")


def in_kernel(lab, name, expression):
    """Evaluate something about `demo`, the widget of that name in the lecture."""
    number = cell(lab, name).locator(".jp-InputPrompt").inner_text().strip("[]:")
    return lab.evaluate(f"demo = Out[{number}]; print({expression})")


def until(condition):
    deadline = time.monotonic() + browser.PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.mark.parametrize("name", [*FLAT, "explore"])
def test_every_control_changes_the_picture_by_keyboard(lab, name):
    demo = cell(lab, name)
    expect(demo.locator(".picture img").first).to_be_visible()
    expect(demo.locator("[class^=still-]:visible, .jp-RenderedImage img:visible")).to_have_count(0)
    browser.move_every_control(demo)
    assert lab.errors() == []


@pytest.mark.parametrize("name", ["biplot", "rebuild_it", "turn_the_line"])
def test_the_browser_draws_what_matplotlib_would(lab, folder, name):
    in_kernel(lab, name, "demo.figure.savefig('expected.png', dpi='figure')")
    seen = pixels(lab, cell(lab, name).locator(".picture img").first)
    expected = Image.open(folder / "expected.png").convert("RGB")
    # A square is as long as a dash with its gap, since the two start their dashes elsewhere.
    coarse = [np.asarray(im.resize((67, 29), Image.BOX), dtype=int) for im in (seen, expected)]
    assert np.abs(coarse[0] - coarse[1]).max() < 35


def test_the_browser_and_the_kernel_follow_each_other(lab):
    demo = cell(lab, "turn_the_line")
    in_kernel(lab, "turn_the_line", "setattr(demo.controls['angle'], 'value', 45)")
    expect(demo.locator(".reading")).to_contain_text("This is PC1")
    expect(demo.get_by_role("slider")).to_have_value("45")
    demo.get_by_role("slider").press("Home")
    expect(demo.locator(".numbers b").first).to_have_text("1.00")
    until(lambda: in_kernel(lab, "turn_the_line", "demo.controls['angle'].value") == "0")


def test_an_html_export_shows_a_still_of_each_demo_even_when_sanitised(lab):
    lab.command("docmanager:save")
    count = lab.page.locator(".pcalab").count()
    page = lab.page.context.browser.new_page()
    for sanitise in ("true", "false"):
        address = f"{lab.url}nbconvert/html/{LECTURE.name}?sanitize_html={sanitise}"
        page.set_content(lab.page.evaluate("async url => (await fetch(url)).text()", address))
        expect(page.get_by_text("This is a still picture")).to_have_count(count)
        stills = page.locator(".jp-OutputArea:has([class^=still-]) img:visible")
        widths = stills.evaluate_all("all => all.map(image => image.naturalWidth)")
        assert len(widths) == count > len(demos.__all__)
        assert min(widths) >= 800
        text = page.locator("body").inner_text()
        assert "base64" not in text
        assert "</" not in "".join(page.locator("[class^=still-]").all_inner_texts())
        assert "Variance kept" in text
    page.close()


def test_after_a_reload_a_demo_is_where_it_was_and_still_works(lab):
    lab.open(LECTURE.name)
    demo = cell(lab, "turn_the_line")
    expect(demo.locator(".readout")).to_have_value("0")
    browser.move_every_control(demo)


def test_after_a_restart_recorded_frames_play_and_the_rest_say_what_to_do(lab):
    demo, sent = cell(lab, "one_outlier"), "len(demo._link._sent) >= 81 + 90"
    until(lambda: in_kernel(lab, "one_outlier", sent) == "True")
    lab.page.evaluate(f"{browser.NOTEBOOK}.sessionContext.restartKernel()")
    distance, direction = demo.get_by_role("slider").all()
    distance.press("End")
    expect(demo.locator(".readout").first).to_have_value("20.00")
    expect(demo.get_by_role("status")).to_be_hidden()
    direction.press("End")
    expect(demo.get_by_role("status")).to_contain_text("run this cell again")
    expect(demo.locator(".reading")).to_be_hidden()


def test_a_reload_with_no_demo_in_the_kernel_shows_the_still_and_says_what_to_do(lab):
    lab.open(LECTURE.name)
    demo = lab.cells.nth(number_of("turn_the_line"))
    expect(demo.get_by_text("run the cell above again")).to_be_visible()
    expect(demo.locator(".jp-RenderedImage img")).to_be_visible()
