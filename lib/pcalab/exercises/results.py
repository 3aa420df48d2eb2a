"""What a check shows, in HTML and as plain text."""

import re
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple, Self

RIGHT, WRONG, WAITING = "✓", "✗", "○"
_COLOURS = {RIGHT: "#00875a", WRONG: "#d55e00", WAITING: "#808080"}


class Line(NamedTuple):
    """One part of an exercise, or one exercise of a lab."""

    sign: str
    name: str
    marks: str = ""
    hint: str = ""
    detail: str = ""
    """Text whose layout matters, such as an error with its line."""


@dataclass
class Result:
    """The outcome of a visible check. It is true if nothing is wrong or left to do."""

    title: str
    status: str
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def sign(self) -> str:
        """The worst sign among the lines."""
        signs = {line.sign for line in self.lines} or {WAITING}
        return next(sign for sign in (WRONG, WAITING, RIGHT) if sign in signs)

    def __bool__(self) -> bool:
        return self.sign == RIGHT

    def __repr__(self) -> str:
        rows = [f"{self.title} — {self.status}"]
        for line in self.lines:
            marks, hint = line.marks and f" ({line.marks})", line.hint and f": {line.hint}"
            rows.append(f"{line.sign} {line.name}{marks}{hint}".replace("`", ""))
            rows += [f"    {row}" for row in line.detail.splitlines()]
        return "\n".join([*rows, *(note.replace("`", "") for note in self.notes)])

    def _repr_html_(self) -> str:
        notes = "".join(f'<div style="margin-top:.3em">{_html(note)}</div>' for note in self.notes)
        return (
            f'<div style="border-left:4px solid {_COLOURS[self.sign]};padding:.4em .9em;'
            'background-color:rgba(128,128,128,.07);max-width:52em;line-height:1.5">'
            f"<div><b>{_html(self.title)}</b> — {escape(self.status)}</div>"
            f"{''.join(map(_row, self.lines))}{notes}</div>"
        )

    def _ipython_display_(self) -> None:
        """Show the result as a display, since nbgrader would read a cell's value as its marks."""
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)


class Score(float):
    """The marks of a test cell. nbgrader reads its plain text, and a person reads its HTML."""

    result: Result
    notes: list[str]
    """What the instructor should look at, whatever the marks."""

    @classmethod
    def of(cls, marks: float, result: Result, notes: list[str]) -> Self:
        score = cls(marks)
        score.result, score.notes = result, notes
        return score

    def _repr_html_(self) -> str:
        return self.result._repr_html_()


class NotPassed(AssertionError):
    """Tells nbgrader's Validate that a check has failed, in the check's own words."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def marks(earned: float, points: float) -> str:
    """Marks as a student reads them: "1.5 of 2 marks"."""
    return f"{round(earned, 2):g} of {round(points, 2):g} mark{'s' * (points != 1)}"


def listed(items: Any) -> str:
    """Items as a sentence lists them: "a, b and c"."""
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else str(last)


def _row(line: Line) -> str:
    sign = (
        f'<b style="display:inline-block;width:1.3em;color:{_COLOURS[line.sign]}">{line.sign}</b>'
    )
    marks = line.marks and f' <span style="color:#808080">({escape(line.marks)})</span>'
    hint = line.hint and f'<div style="margin-left:1.3em">{_html(line.hint)}</div>'
    detail = (
        line.detail
        and f'<pre style="margin:.3em 1.3em;word-break:normal">{escape(line.detail)}</pre>'
    )
    return f"<div>{sign}{_html(line.name)}{marks}{hint}{detail}</div>"


def _html(text: str) -> str:
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(text))
