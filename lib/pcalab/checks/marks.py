"""Marks in parts, and the named mistakes that lose them."""

import tomllib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pcalab.outcomes import Part


class Mistake(AssertionError):
    """A failed check. Its message is the hint, and `code` is its key in `DIAGNOSES`."""

    def __init__(self, code: str, hint: str, demo: str | None = None) -> None:
        super().__init__(hint)
        self.code, self.demo = code, demo
        self.raised: object = None
        """The error of a student's function and its input, which only a visible check shows."""

    def after(self, sentence: str) -> "Mistake":
        """The same mistake, with `sentence` in front of its hint."""
        longer = Mistake(self.code, f"{sentence} {self}", self.demo)
        longer.raised = self.raised
        return longer


@dataclass(frozen=True)
class Diagnosis:
    """One kind of mistake, as diagnoses.toml describes it. Calling it gives a `Mistake`."""

    code: str
    summary: str
    hint: str
    demo: str | None = None

    def __call__(self, **facts: object) -> Mistake:
        return Mistake(self.code, self.hint.format(**facts), self.demo)


DIAGNOSES = {
    code: Diagnosis(code, **words)
    for path in Path(__file__).parents[1].rglob("diagnoses.toml")  # a lab may have its own
    for code, words in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def diagnose(code: str, **facts: object) -> Mistake:
    """The mistake that has this code, with the facts that its hint names."""
    return DIAGNOSES[code](**facts)


def diagnosis(code: str, summary: str, hint: str, demo: str | None = None) -> Diagnosis:
    """Declare a kind of mistake, and list it in `DIAGNOSES`."""
    declared = Diagnosis(code, summary, hint, demo)
    if DIAGNOSES.setdefault(code, declared) != declared:
        raise ValueError(f"The code {code!r} already names another diagnosis.")
    return declared


class Marks:
    """The marks of one test cell."""

    def __init__(self) -> None:
        self.parts: list[Part] = []

    @contextmanager
    def part(self, points: float, name: str) -> Iterator[None]:
        """Award `points` if the block runs to its end. Otherwise record why it did not."""
        try:
            with warnings.catch_warnings(action="ignore"):  # nbgrader gives 0 for any stderr
                yield
        except Exception as error:
            mistake = as_mistake(error)
            self.parts.append(Part(name, points, 0.0, mistake.code, str(mistake)))
        else:
            self.parts.append(Part(name, points, points))

    def total(self) -> float:
        """Print each part's outcome, and return the sum as the plain float that nbgrader reads."""
        earned = float(sum(part.earned for part in self.parts))
        self._show()
        print(f"Marks: {earned:g} of {sum(part.points for part in self.parts):g}")
        return earned

    def _show(self) -> None:
        said = set()
        for part in self.parts:
            hint = "See above." if part.hint in said else part.hint
            said.add(part.hint)
            print(f"✗ {part.name}: {hint}" if part.code else f"✓ {part.name}")


def form(**checks: Callable[[], object]) -> float | None:
    """Run checks of form only, by name. Returns nothing if all pass, and 0.0 if one does not.

    Hidden tests may follow in the same cell: the cell then ends on their total instead.
    """
    marks = Marks()
    for name, check in checks.items():
        with marks.part(0, f"form of {name}"):
            check()
    marks._show()
    print("These checks look at form only. More is checked after you hand in.")
    return 0.0 if any(part.code for part in marks.parts) else None


def earlier(answer: Callable[[], object]) -> object:
    """The student's answer to an earlier step, as in `earlier(lambda: Z)`; None if there is none.

    A check that is handed one accepts what follows from it, as well as what is right, so one
    mistake costs once. It sets aside a value so degenerate that the step would be trivial.
    """
    try:
        return answer()
    except NameError:
        return None


def as_mistake(error: Exception) -> Mistake:
    """What a student is told of an error that stopped a check."""
    if isinstance(error, Mistake):
        return error
    if isinstance(error, NameError):
        return diagnose("undefined", name=error.name or "The answer")
    return diagnose("unexpected", error=type(error).__name__)
