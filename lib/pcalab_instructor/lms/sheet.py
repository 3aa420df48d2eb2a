"""A gradebook export as a table whose cells can be replaced, all other bytes left alone."""

import csv
import io
import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mode

from pcalab_instructor.course import CourseError

MAX_BYTES = 50 * 2**20


@dataclass
class Row:
    line: int
    cells: list[str]
    text: str  # as it stands in the file

    def __getitem__(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @property
    def words(self) -> int:
        """How many cells hold letters. No row has more than the header."""
        return sum(bool(re.search(r"[^\W\d]|[\udc80-\udcff]", cell)) for cell in self.cells)


class Sheet:
    """A `header`, which a title may precede, and the `rows` below it that hold anything."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = self._text()
        lines = io.StringIO(text, newline="").readlines()
        tops = {mark: [row.words for row in _split(lines[:20], mark)] or [0] for mark in ",;\t|"}
        self.delimiter = max(tops, key=lambda mark: max(tops[mark]))
        self._rows, words = _split(lines, self.delimiter), tops[self.delimiter]
        if max(words) < 2:
            raise CourseError(f"{path} has no header row. Export it again as CSV.")
        if (read := "".join(row.text for row in self._rows)) != text:
            line = len(read.splitlines()) + 1
            raise CourseError(f"{path} has a stray quote or a huge cell in the row at line {line}.")
        top = words.index(max(words))
        self.header = [plain_title(cell) for cell in self._rows[top].cells]
        self.rows = [row for row in self._rows[top + 1 :] if "".join(row.cells).strip()]
        for row in self.rows:
            if "".join(row.cells[len(self.header) :]).strip():
                raise CourseError(f"Line {row.line} of {path} has more cells than the header.")
        self.is_unicode = not re.search(r"[\udc80-\udcff]", text)

    def _text(self) -> str:
        if not self.path.is_file() or self.path.stat().st_size > MAX_BYTES:
            raise CourseError(f"{self.path} is not a file of at most {MAX_BYTES // 2**20} MB.")
        data = self.path.read_bytes()
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise CourseError(f"{self.path} is a workbook or a zip. Export or save it as CSV.")
        self._encoding = json.detect_encoding(data)
        try:  # bytes of an older encoding pass through unchanged
            return data.decode(self._encoding, "surrogateescape")
        except UnicodeError as error:
            raise CourseError(f"{self.path} cannot be read as text: {error}") from error

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles, whatever its case and punctuation."""
        found = [letters(title) for title in self.header]
        wanted = [title for title in map(letters, titles) if title in found]
        return found.index(wanted[0]) if wanted else None

    @cached_property
    def decimal_mark(self) -> str:
        cells = (cell.strip() for row in self.rows for cell in row.cells)
        marks = [found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell))]
        return mode(marks or ["," if self.delimiter == ";" else "."])

    def put(self, row: Row, column: int, value: str) -> None:
        """Replaces one cell of the row with a number, quoted if the cell was or must be."""
        mark = re.escape(self.delimiter)
        field = rf'(?: *"(?:[^"]|"")*")?[^{mark}\r\n]*'
        body = row.text.rstrip("\r\n")
        text = body + self.delimiter * (column + 1 - len(row.cells)) + row.text[len(body) :]
        match = re.match(rf"(?>{field}{mark}){{{column}}}({field})", text)
        assert match, "the row was padded to reach the column"
        if self.delimiter in value or match[1].startswith('"'):
            value = f'"{value}"'
        row.text = text[: match.start(1)] + value + text[match.end(1) :]

    def __bytes__(self) -> bytes:
        return "".join(row.text for row in self._rows).encode(self._encoding, "surrogateescape")


def _split(lines: list[str], delimiter: str) -> list[Row]:
    """The rows, as far as the text can be read with this delimiter."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, start = [], 0
    with suppress(csv.Error):
        for cells in reader:
            rows.append(Row(start + 1, cells, "".join(lines[start : reader.line_num])))
            start = reader.line_num
    return rows


def plain_title(title: str) -> str:
    """With ordinary spaces and brackets."""
    return " ".join(unicodedata.normalize("NFKC", title).split())


def letters(text: str) -> str:
    """A name or title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())
