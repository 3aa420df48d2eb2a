"""Whose file is it, and when was it handed in? Each system says so in the file's path."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pcalab_instructor.lms import times
from pcalab_instructor.lms.files import File, Refused

PLAIN = "files"
# Each pattern matches one part of a path: a folder, or a file whose own name is `file`.
SYSTEMS = {
    "Moodle": re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"),
    "Blackboard": re.compile(
        r"(?P<head>.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)_?(?P<file>.*)"
    ),
    "Brightspace": re.compile(
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<day>(?:(?! - ).)*?\d{4}),?\s"
        r"(?P<clock>\d\d?[:_]?\d\d(?:\s?[AaPp][Mm])?)(?: - (?P<file>.*))?"
    ),
    "Canvas": re.compile(
        r"(?:(?P<early>LATE_)?anon_(?P<anon>[^\W_]+)|(?P<name>.*?)(?P<late>_(?i:late))?_(?P<id>\d+))"
        r"_(?P<serial>\d{1,18})_(?P<file>.+)"
    ),
}
EXTENSION = re.compile(r"(\.(ipynb|json|txt|zip))+$", re.IGNORECASE)
COPY = re.compile(r"\s?\((\d{1,3})\)|-Copy(\d{1,3})")  # a browser's suffix, and Jupyter's
DASHED = re.compile(r"(.+)-([1-9]\d?)")


@dataclass(frozen=True)
class Origin:
    """What a learning system says about one file."""

    system: str
    student: str
    name: str = ""
    time: str = ""  # ISO 8601, on the system's clock
    late: bool = False
    serial: int = 0  # Canvas's attachment id, which rises with time
    file: str = ""  # the student's own name for the file
    reply: str = ""  # the path in a feedback zip that reaches the student


def lab_pattern(notebook: str) -> str:
    """A pattern for "Lab02" that also finds "lab 2" and "LAB_02", but not "Lab021"."""
    words = re.findall(r"[^\W\d_]+|\d+", notebook)
    spelt = r"[\W_]*".join(f"0*{int(word)}" if word.isdecimal() else word for word in words)
    return rf"(?<![^\W\d_])(?i:{spelt})(?!\d)"


def without_copy(filename: str) -> tuple[str, int]:
    """A file's name without extension or "(1)", and the number of that copy."""
    number = sum(int(browser or jupyter) for browser, jupyter in COPY.findall(filename))
    return EXTENSION.sub("", COPY.sub("", filename)).strip(), number


def version(filename: str) -> tuple[str, int]:
    """What the versions of one file have in common, and which version this is."""
    stem, number = without_copy(filename.casefold().replace("-copy", "-Copy"))
    if dashed := DASHED.fullmatch(stem):
        return dashed[1], number + int(dashed[2])
    return stem, number


def from_system(files: list[File], labs: str) -> dict[File, Origin]:
    """The origins of the files, if a learning system named most of them. Otherwise nothing."""
    found = {system: _matches(pattern, files) for system, pattern in SYSTEMS.items()}
    found["Canvas"] = {
        file: match for file, match in found["Canvas"].items() if not re.match(labs, match[0])
    }
    system = max(found, key=lambda system: len(found[system]))
    matches = found[system]
    others = sum(file not in matches and bool(plain_id(file.name, labs)) for file in files)
    if len(matches) < others:
        return {}
    origins = {file: _origin(system, match) for file, match in matches.items()}
    return _with_usernames(origins, matches) if system == "Blackboard" else origins


def _matches(pattern: re.Pattern[str], files: list[File]) -> dict[File, re.Match[str]]:
    """For each file the outermost part of its path that fits: students name the inner ones."""
    parts = ((file, part) for file in files for part in reversed(file.path.split("/")))
    return {file: match for file, part in parts if (match := pattern.fullmatch(part[:500]))}


def _origin(system: str, match: re.Match[str]) -> Origin:
    field = {key: value or "" for key, value in match.groupdict().items()}.get
    clock = re.sub(r"^(\d\d?)[-:_]?(\d\d)(?!\d)", r"\1:\2", field("clock", "")).replace("-", ":")
    time, file = times.parse(f"{field('day')} {clock}"), field("file", "")
    reply = match[0].removesuffix(file) + ("feedback.html" if file else "/feedback.html")
    return Origin(
        system,
        student=field("id") or field("anon", ""),
        name=field("name", ""),
        time=time.isoformat() if time else "",
        late=bool(field("late") or field("early")),
        serial=int(field("serial") or 0),
        file=file,
        reply={"Canvas": match[0], "Blackboard": ""}.get(system, reply),
    )


def _with_usernames(
    origins: dict[File, Origin], matches: dict[File, re.Match[str]]
) -> dict[File, Origin]:
    """Blackboard joins title and username with "_", which both may hold. Its receipts tell."""
    receipts = {}
    for file, match in matches.items():
        if match["file"] == ".txt":
            try:
                line = file.read()[:500].decode(errors="replace").partition("\n")[0]
            except Refused:
                continue
            person = re.fullmatch(r"[^:]*:\s*(.*?)\s*\(([^()]+)\)\s*", line)
            if person and match["head"].endswith(f"_{person[2]}"):
                receipts[match["head"]] = (person[2], person[1])
    titles = [head.removesuffix(username) for head, (username, _) in receipts.items()]
    shared = os.path.commonprefix(titles or [match["head"] for match in matches.values()])
    title = shared[: shared.rfind("_") + 1]
    for file, match in matches.items():
        student, name = receipts.get(match["head"], (match["head"].removeprefix(title), ""))
        origins[file] = replace(origins[file], student=student, name=name)
    return origins


def plain_id(filename: str, labs: str) -> str:
    """The id in "Lab02_<id>.ipynb" however it is spelt, any "-2" still on it. Or nothing."""
    stem = without_copy(filename)[0].removeprefix("Copy of ")
    forms = rf"(?:{labs})[-_.\s]+(\w[-\w.@\s]*)|([^\W_]*\d[^\W_]*)[-_.\s]+(?:{labs})"
    if not re.search(r"\.(ipynb|zip)", filename.lower()) or not (m := re.fullmatch(forms, stem)):
        return ""
    # Words after a number, as in "0012345_final", are not part of it.
    numbered = re.fullmatch(r"([^\W_]*\d{4}[^\W_]*(?:-\d+)*)[_\s](?!.*\d\d).*", m[1] or "")
    return numbered[1] if numbered else "_".join((m[1] or m[2]).split())


def from_plain_ids(ids: Iterable[str], known: list[str]) -> dict[str, Origin]:
    """The origins of plainly named files. An id that might be either of two is left out.

    Letter case does not tell students apart. "123-2" is a second copy from 123, unless that
    is a known id, or others such as "123-1" suggest that the ending belongs to the id.
    """
    ids = sorted(set(ids))
    spelling = {text.casefold(): text for text in [*reversed(ids), *known]}
    bases = Counter(dashed[1] for text in spelling if (dashed := DASHED.fullmatch(text)))
    settled, origins = {text.casefold() for text in known}, {}
    for text in ids:
        student, file = text, PLAIN
        if (dashed := DASHED.fullmatch(text)) and text.casefold() not in settled:
            base, likely = dashed[1].casefold(), len(dashed[2]) == 1 and re.search(r"\d", dashed[1])
            if base in spelling or (likely and bases[base] == 1):
                student, file = dashed[1], f"{PLAIN}-{dashed[2]}"
            elif likely:
                continue
        origins[text] = Origin(PLAIN, spelling.get(student.casefold(), student), file=file)
    return origins
