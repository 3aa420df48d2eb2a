"""Smaller copies of students' pictures, for the pages that show a whole class."""

import base64
import io
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from PIL import Image, ImageOps

from pcalab_instructor.course import Lab
from pcalab_instructor.pages.work import Work
from pcalab_instructor.records.standings import Question, Standing

MOST = 120  # students in one question's gallery
SIZE, MOST_PIXELS = (480, 300), 30_000_000


@dataclass(frozen=True)
class Figure:
    student: str
    question: Question
    address: str  # a data: address, or empty if the picture cannot be read


@dataclass(frozen=True)
class Gallery:
    figures: list[Figure]
    drawn: int  # how many students have one, shown or not


def galleries(lab: Lab, marked: list[Standing]) -> list[Gallery]:
    """For each question, each student's last figure. The lowest marks come first."""
    drawn: dict[str, list[tuple[float, str, Question]]] = defaultdict(list)
    for each in marked:
        figures = _last_figures(lab, each.student)
        for question in [question for question in each.questions if question.name in figures]:
            drawn[question.name].append((question.score or 0.0, each.student, question))

    def figure(entry: tuple[float, str, Question]) -> Figure:
        _, student, question = entry  # Read it again, so that memory does not grow with the class.
        return Figure(student, question, thumbnail(_last_figures(lab, student)[question.name]))

    order = [question.name for each in marked[:1] for question in each.questions]
    with ThreadPoolExecutor() as pool:  # Pillow releases the interpreter's lock.
        return [
            Gallery(list(pool.map(figure, sorted(drawn[name])[:MOST])), len(drawn[name]))
            for name in order
            if name in drawn
        ]


def thumbnail(address: str, size: tuple[int, int] = SIZE) -> str:
    """The picture at a data: address, redrawn to fit `size`. It is empty if it cannot be read."""
    kind, _, data = address.partition(";base64,")
    if kind == "data:image/svg+xml":
        return address
    try:
        formats = ["PNG", "JPEG", "GIF", "WEBP"]
        image = Image.open(io.BytesIO(base64.b64decode(data)), formats=formats)
        if image.width * image.height > MOST_PIXELS:
            return ""
        upright = ImageOps.exif_transpose(image).convert("RGBA")  # A photo may be on its side.
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return ""
    paper, buffer = Image.new("RGB", upright.size, "white"), io.BytesIO()
    paper.paste(upright, mask=upright)
    paper.thumbnail(size, Image.Resampling.BILINEAR)
    paper.save(buffer, "WEBP", quality=70, method=1)
    return f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _last_figures(lab: Lab, student: str) -> dict[str, str]:
    cells = Work.load(lab, student).cells
    return {c.question: x.content for c in cells for x in c.outputs if x.kind == "picture"}
