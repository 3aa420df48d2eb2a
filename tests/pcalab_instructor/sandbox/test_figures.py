import io

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from pcalab_instructor.sandbox import figures


@pytest.mark.parametrize("size", [(6.4, 4.8), (3.33, 1.01), (0.1, 0.1)])
@pytest.mark.parametrize(
    "style", [{}, {"savefig.bbox": "tight"}, {"savefig.transparent": True, "savefig.format": "svg"}]
)
def test_the_png_has_the_pixels_that_matplotlib_would_save(size, style):
    figure = Figure(size, facecolor=(1, 0.9, 0.8, 0.5))
    figure.add_subplot(xlabel="$x_1$").imshow(np.random.default_rng(0).random((9, 9)))
    with mpl.rc_context(style):
        ours, saved = figures.as_png(figure), io.BytesIO()
        figure.canvas.print_figure(saved, format="png", dpi=figures.DPI, facecolor="auto")
    Image.open(io.BytesIO(ours)).verify()
    assert np.array_equal(Image.open(io.BytesIO(ours)), Image.open(saved))


def test_a_huge_figure_is_drawn_smaller():
    width, height = Image.open(io.BytesIO(figures.as_png(Figure((400, 100))))).size
    assert width * height == pytest.approx(figures.MOST_PIXELS, rel=0.01)
    assert width == pytest.approx(4 * height, rel=0.01)
