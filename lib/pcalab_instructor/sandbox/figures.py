"""A matplotlib figure as a PNG of modest size."""

import io
import math
import struct
import zlib
from typing import Any

DPI, MOST_PIXELS = 80, 2_000_000


class _Pixels(io.RawIOBase):
    """A file that keeps the shape of what matplotlib writes: rows, columns and channels."""

    def write(self, pixels: Any) -> int:
        self.height, self.width, _ = pixels.shape
        self.data = memoryview(pixels).cast("B")
        return len(self.data)


def as_png(figure: Any) -> bytes:
    """The pixels that matplotlib would save, with no filter on the rows.

    Pillow always tries filters, which takes three times as long and makes a plot no smaller.
    """
    from PIL.PngImagePlugin import putchunk

    dpi = min(DPI, math.sqrt(MOST_PIXELS / max(math.prod(figure.get_size_inches()), 1)))
    drawn, png = _Pixels(), io.BytesIO()
    figure.canvas.print_figure(drawn, format="rgba", dpi=dpi, facecolor="auto", backend="agg")
    row, packer = 4 * drawn.width, zlib.compressobj(1)
    rows = (b"\0" + drawn.data[n : n + row] for n in range(0, len(drawn.data), row))  # 0: no filter
    png.write(b"\x89PNG\r\n\x1a\n")
    putchunk(png, b"IHDR", struct.pack(">IIBB3x", drawn.width, drawn.height, 8, 6))  # 8-bit RGBA
    putchunk(png, b"IDAT", *map(packer.compress, rows), packer.flush())
    putchunk(png, b"IEND")
    return png.getvalue()
