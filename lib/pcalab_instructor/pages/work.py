"""A student's graded notebooks, read into what the pages show of them."""

import base64
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pcalab_instructor.course import Lab, results
from pcalab_instructor.course.notebooks import joined
from pcalab_instructor.grading.graded_notebook import as_written


@dataclass(frozen=True)
class Output:
    kind: str  # picture, error or text
    content: str  # a picture is a data: address, which can run no script


@dataclass(frozen=True)
class WorkCell:
    name: str  # its grade_id, or else its id
    question: str  # the first graded cell from here on, or "" if none follows
    code: bool
    own: bool  # the student wrote or changed it
    source: str
    outputs: list[Output]
    pictures: dict[str, str]  # those pasted into a markdown cell


@dataclass(frozen=True)
class Work:
    """This is also what the functions of a marking guide are given."""

    student: str
    notebooks: dict[str, list[WorkCell]]

    @classmethod
    def load(cls, lab: Lab, student: str) -> "Work":
        names = [path.stem for path in lab.sources]
        return cls(student, {name: _cells(lab, student, name) for name in names})

    @property
    def cells(self) -> list[WorkCell]:
        return [cell for cells in self.notebooks.values() for cell in cells]

    @property
    def own(self) -> list[WorkCell]:
        return [cell for cell in self.cells if cell.own and cell.source.strip()]

    def under(self, question: str) -> list[WorkCell]:
        """The student's own cells that lead up to a question."""
        return [cell for cell in self.own if cell.question == question]

    @property
    def source(self) -> dict[str, str]:
        return defaultdict(str, {cell.name: cell.source for cell in self.cells})

    @property
    def printed(self) -> dict[str, str]:
        texts = {c.name: [x.content for x in c.outputs if x.kind == "text"] for c in self.cells}
        return defaultdict(str, {name: "".join(pieces) for name, pieces in texts.items()})


def _cells(lab: Lab, student: str, notebook: str) -> list[WorkCell]:
    cells, question = [], ""
    for stored in reversed(results.load_cells(lab, student, notebook)):
        grading, code = stored["metadata"].get("nbgrader", {}), stored["cell_type"] == "code"
        if grading.get("grade") or grading.get("task"):
            question = lab.key(notebook, grading["grade_id"])
        source = joined(stored["source"])
        cells.append(
            WorkCell(
                grading.get("grade_id") or stored.get("id", ""),
                question,
                code,
                results.OWN in stored["metadata"].get("tags", []),
                source if code else as_written(source),
                [_output(output) for output in stored.get("outputs", [])],
                {name: _address(data) for name, data in stored.get("attachments", {}).items()},
            )
        )
    return cells[::-1]


def _output(stored: dict[str, Any]) -> Output:
    if stored["output_type"] == "error":
        return Output("error", "\n".join(stored["traceback"]))
    data = stored.get("data", {})
    if svg := joined(data.get("image/svg+xml", "")):
        data = {"image/svg+xml": base64.b64encode(svg.encode(errors="replace")).decode()}
    if address := _address(data):
        return Output("picture", address)
    return Output("text", joined(stored.get("text") or data.get("text/plain", "")))


def _address(data: dict[str, Any]) -> str:
    kind = next((kind for kind in data if kind.startswith("image/")), "")
    return kind and f"data:{kind};base64,{joined(data[kind])}"
