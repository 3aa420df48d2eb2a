"""The one mechanism behind every demo.

A demo draws its figure once, creating the artists that move with `animated=True`, and hands `Demo`
a function that moves them. Each frame paints those artists over a saved background and goes to the
browser, with its numbers as HTML, in one message. The browser sends a control's next value only
when the kernel has finished with the last, so the frames that a fast drag overtakes are never made.
"""

from base64 import b64encode
from collections.abc import Callable, Iterable
from html import escape
from io import BytesIO
from typing import Any, NamedTuple

import ipywidgets
from anywidget import AnyWidget
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image
from traitlets import Bytes, Unicode

_STYLE = """
.pcalab { --jp-widgets-font-size: 16px; font-size: 16px; max-width: 1010px }
.pcalab img { max-width: 100%; display: block }
.pcalab p { margin: 4px 0; min-height: 2.6em; line-height: 1.3 }
.pcalab dl { display: flex; gap: 8px; margin: 4px 0; font-variant-numeric: tabular-nums }
.pcalab dl div { flex: 1; min-width: 0; padding: 2px 10px; border-left: 3px solid #0072b2 }
.pcalab dd { margin: 0; font-size: 24px; font-weight: 600; white-space: nowrap; overflow: hidden }
"""


class Share(float):
    """A number to show as a percentage."""


class Degrees(float):
    """A number to show as an angle."""


class Reading(NamedTuple):
    """What a frame says in words: its numbers by name, and a sentence about them."""

    numbers: dict[str, float | str]
    note: str


class Screen(AnyWidget):
    """A picture and its caption. The one <img> keeps the last frame up until the next is ready."""

    _esm = """
    function render({ model, el }) {
      const image = el.appendChild(new Image()), caption = document.createElement("div");
      image.alt = "The demo's figure. Its numbers follow.";
      el.appendChild(caption);
      const paint = () => {
        URL.revokeObjectURL(image.src);
        image.src = URL.createObjectURL(new Blob([model.get("picture")], { type: "image/jpeg" }));
      };
      const write = () => { caption.innerHTML = model.get("caption"); };
      model.on("change:picture", paint);
      model.on("change:caption", write);
      paint();
      write();
      return () => URL.revokeObjectURL(image.src);
    }
    export default { render };
    """
    picture = Bytes().tag(sync=True)
    caption = Unicode().tag(sync=True)


class Stage(ipywidgets.VBox):
    """Controls above a view, and a still picture of it for wherever no kernel runs."""

    def __init__(self, controls: Iterable[Any], view: Any, still: Callable[[], Figure]) -> None:
        super().__init__()
        self._still = still
        row = ipywidgets.HBox(list(controls), layout={"flex_flow": "row wrap"})
        rules = f"<style>{_STYLE} .still-{self.model_id} {{ display: none !important }}</style>"
        self.children = [row, view, ipywidgets.HTML(rules, layout={"display": "none"})]
        self.add_class("pcalab")

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        png = BytesIO()
        self._still().savefig(png, format="png", dpi="figure")
        encoded = b64encode(png.getvalue()).decode()
        return {
            "application/vnd.jupyter.widget-view+json": {
                "version_major": 2,
                "version_minor": 0,
                "model_id": self.model_id,
            },
            "text/plain": "A still picture. Run the cell in Jupyter to use the controls.",
            "image/png": encoded,
            "text/html": f'<img class="still-{self.model_id}" alt="A still of the demo" '
            f'src="data:image/png;base64,{encoded}">',
        }

    def _ipython_display_(self) -> None:
        """Give the still an output of its own, which the widget hides for as long as it lives.

        Within one output, viewers prefer the widget even where they cannot show it.
        """
        bundle = self._repr_mimebundle_()
        still = {kind: bundle.pop(kind) for kind in ("image/png", "text/html")}
        display(bundle, raw=True)
        display(still, raw=True)


class Demo(Stage):
    """A figure that follows its controls, whose values `update` takes by name."""

    def __init__(self, figure: Figure, update: Callable[..., Reading], **controls: Any) -> None:
        self.figure, self.update, self.controls = figure, update, controls
        self.screen = Screen()
        self._canvas = FigureCanvasAgg(figure)
        super().__init__(controls.values(), self.screen, lambda: figure)
        self._frame()
        for control in controls.values():
            control.style.description_width = "initial"
            control.observe(self._frame, "value")

    def _frame(self, _change: Any = None) -> None:
        self.numbers, self.note = self.update(**{k: c.value for k, c in self.controls.items()})
        if self.figure.stale:  # something that is not animated has changed
            self._draw_background()
        self._canvas.restore_region(self._background)
        for artist in self._moving:
            self.figure.draw_artist(artist)
        with self.screen.hold_sync():
            self.screen.picture = _jpeg(self._canvas)
            self.screen.caption = _caption(self.numbers, self.note)

    def _draw_background(self) -> None:
        ConstrainedLayoutEngine(compress=True).execute(self.figure)
        self._moving = sorted(self.figure.findobj(Artist.get_animated), key=Artist.get_zorder)
        shown = [artist for artist in self._moving if artist.get_visible()]
        for artist in shown:  # an Axis would draw its label, animated or not
            artist.set_visible(False)
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        for artist in shown:
            artist.set_visible(True)


def _jpeg(canvas: FigureCanvasAgg) -> bytes:
    """JPEG encodes many times faster than PNG, and at this quality looks the same."""
    pixels = canvas.buffer_rgba()
    image = Image.frombuffer("RGBX", canvas.get_width_height(), pixels, "raw", "RGBX", 0, 1)
    file = BytesIO()
    image.save(file, "JPEG", quality=90, subsampling=0)
    return file.getvalue()


def _caption(numbers: dict[str, float | str], note: str) -> str:
    tiles = (f"<div><dt>{escape(k)}</dt><dd>{_written(v)}</dd></div>" for k, v in numbers.items())
    return f"<dl>{''.join(tiles)}</dl><p>{escape(note)}</p>"


def _written(value: float | str) -> str:
    if isinstance(value, str):
        return escape(value)
    form = {Share: "{:z.1%}", Degrees: "{:z.0f}°", int: "{:,}"}.get(type(value), "{:z,.2f}")
    return form.format(value).replace("-", "−")
