"""Trying a student's function on data that the student has not seen."""

import copy
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from pcalab.checks.eigenpairs import axes
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.values import Array, close, numbers
from pcalab.outcomes import builtin_name, quietly

Arguments = tuple[Any, ...]

_ON_ANY_INPUT = {
    "not-a-function",
    "unfinished",
    "never-returns",
    "returns-nothing",
    "changes-input",
}
_PAIR = np.array([[2.0, 1.0], [-1.0, 1.0], [-1.0, -2.0]])  # two centred columns, with r = 0.5


class Planted(SimpleNamespace):
    """What a case was made from. Among a case's arguments, it goes to the check alone.

    A check that is told the answer in this way need not know how to work it out.
    """


class Raised(NamedTuple):
    """The error that a student's function raised, and the arguments that it had been given."""

    error: Exception
    arguments: Arguments


def through(driver: Callable[..., Any], answer: Any) -> Callable[..., Any]:
    """`driver(answer, *arguments)` as a function, which runs in the student's own process.

    Only plain data leaves that process while a notebook is marked. A driver, which must be a
    module-level function of this library, lets a check use a class or another object there.
    """
    if not callable(answer):
        raise diagnose("not-a-function")
    if not isinstance(answer, type) and hasattr(answer, "through"):  # it stands in for the answer
        remote: Callable[..., Any] = answer.through(driver.__module__, driver.__name__)
        return remote
    return partial(driver, answer)


def call(function: object, *arguments: Any, may_change: bool = False) -> Any:
    """Call a student's function on copies of `arguments`, with its prints and warnings silenced.

    It is a mistake to raise, to return None and, unless `may_change`, to change an argument.
    """
    if not callable(function):
        raise diagnose("not-a-function")
    copies = copy.deepcopy(arguments)
    try:
        with quietly():
            result = function(*copies)
    except NotImplementedError:
        raise diagnose("unfinished") from None
    except (TimeoutError, ChildProcessError, MemoryError, SystemExit):
        raise diagnose("never-returns") from None
    except Exception as error:
        mistake = diagnose("raises", error=builtin_name(error))
        mistake.raised = Raised(error, arguments)
        raise mistake from None
    if result is None:
        raise diagnose("returns-nothing")
    if not may_change and not all(map(_unchanged, arguments, copies)):
        raise diagnose("changes-input")
    return result


def trial(
    function: object,
    check: Callable[..., object],
    cases: Mapping[str, Arguments],
    *,
    may_change: bool = False,
) -> None:
    """Call `function` on each case's arguments, and run `check(result, *arguments)`.

    The cases are named as in "a wide table", so that a hint can say which of them failed.
    """
    for case, arguments in cases.items():
        given = [each for each in arguments if not isinstance(each, Planted)]
        try:
            check(call(function, *given, may_change=may_change), *arguments)
        except Mistake as mistake:
            if mistake.code in _ON_ANY_INPUT:
                raise
            raise mistake.after(f"Tried on {case}.") from None


def fresh_tables(d: int = 6, seed: int = 0) -> dict[str, Array]:
    """Tables to try a function on: `tall`, `badly scaled` and `tied`, of `d` columns, and `wide`.

    Columns are correlated, with unequal means and spreads. In `tied` they come in unrelated,
    equally correlated pairs, so that eigenvalues are equal to the last bit.
    """
    random = np.random.default_rng(seed)

    def table(rows: int, columns: int) -> Array:
        factors = random.normal(size=(rows, columns)) * 0.8 ** np.arange(columns)
        mixed = factors @ random.normal(size=(columns, columns)) + random.uniform(-4, 4, columns)
        return np.asarray(mixed * random.uniform(0.5, 4, columns))

    pairs = np.kron(np.eye(d), _PAIR)[:, :d]
    return {
        "tall": table(3 * d + 11, d),
        "wide": table(8, d + 9),
        "badly scaled": table(3 * d + 5, d) * random.permutation(np.geomspace(1e-2, 1e5, d)),
        "tied": (pairs + random.integers(2, 9, d)) * 2.0 ** random.permutation(np.arange(d) % 4),
    }


class AxesFunction:
    """The parts of a question that asks for `function(X, k)`: the first `k` axes of a raw table.

    `X` is the lab's own table, and `seed` chooses the new ones. Each method looks for one kind of
    fault and overlooks the others.
    """

    def __init__(self, function: Callable[[], object], X: Any, seed: int = 0) -> None:
        self._function, self._home = function, (np.asarray(X, dtype=float), 2)
        self._d, self._seed = np.shape(X)[1], seed
        self._tables = fresh_tables(self._d, seed)
        self._new = _first_pair_apart(self._tables["tall"])

    def works(self, *, may_change: bool = True) -> None:
        """It finds the leading axes of a new table like the lab's."""
        self._try("a new table", self._new, may_change=may_change)

    def generalises(self) -> None:
        """It follows `k`, and copes with another number of columns and very unequal units."""
        table = fresh_tables(self._d + 2, self._seed)["badly scaled"]
        self._try("a table of another width, with very unequal units", table, 4, _k_axes)
        self._try("a new table with k = 1", self._new, 1, _k_axes)

    def survives_ties(self) -> None:
        """It copes with equal eigenvalues, among them the zeros of a table with few rows."""
        try:
            self._try("tied eigenvalues", self._tables["tied"])
        except Mistake as mistake:
            if mistake.code == "never-returns":
                raise
            blame_ties(mistake, self.works)
        self._try("a table with few rows", self._tables["tall"][: max(5, self._d // 2)])

    def spares_input(self) -> None:
        """It works without changing the caller's array."""
        self.works(may_change=False)

    def _try(
        self,
        case: str,
        X: Array,
        k: int = 2,
        check: Callable[..., None] | None = None,
        may_change: bool = True,
    ) -> None:
        function, check = self._function(), check or _leading_axes
        try:
            trial(function, check, {case: (X, k)}, may_change=may_change)
        except Mistake as mistake:
            tied = mistake.code not in {*_ON_ANY_INPUT, "k-fixed"} and self._tie(check, X, k)
            raise diagnose(tied, case=case) if tied else mistake from None

    def _tie(self, check: Callable[..., None], X: Array, k: int) -> str:
        """The code of the mistake, if a function that failed on `X` depends on the lab's table."""
        function = partial(call, self._function(), may_change=True)
        with suppress(Mistake):
            at_home = function(*self._home)
            with suppress(Mistake):
                if close(numbers(function(X, k)), numbers(at_home)):
                    return "ignores-argument"
            check(at_home, *self._home)
            return "lab-data-only"
        return ""


def blame_ties(mistake: Mistake, untied: Callable[[], object]) -> NoReturn:
    """Raise what a failure on tied eigenvalues shows, given the same check without ties."""
    try:
        untied()
    except Mistake as general:
        if mistake.code == general.code or mistake.code not in ("raises", "repeated"):
            raise general from None
    raise diagnose("breaks-on-ties") from None


def _first_pair_apart(table: Array) -> Array:
    """Make the first two columns unrelated to the rest, so that `eig` is not sorted by luck."""
    rest = np.round(64 * (table - table.mean(axis=0))) / 64  # so that sums have no round-off
    rest[0] -= rest.sum(axis=0)
    rest[:, :2] = 0
    pair = np.pad(_PAIR, [(0, 0), (0, table.shape[1] - 2)])
    return np.asarray(np.vstack([rest, pair]) + np.ceil(table.mean(axis=0)))


def _leading_axes(W: object, X: Array, k: int) -> None:
    found = numbers(W, real=False)
    count = found.shape[1] if found.ndim == 2 and len(found) == X.shape[1] else k
    axes(found, max(count, k) if count <= X.shape[1] else k, Given(X))


def _k_axes(W: object, X: Array, k: int) -> None:
    try:
        axes(W, k, Given(X))
    except Mistake as mistake:
        raise diagnose("k-fixed") if mistake.code == "column-count" else mistake from None


def _unchanged(before: Any, after: Any) -> bool:
    if isinstance(before, pd.DataFrame | pd.Series):
        return bool(before.equals(after))
    if isinstance(before, np.ndarray):
        return bool(before.shape == after.shape and before.tobytes() == after.tobytes())
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_unchanged, before, after))
    if isinstance(before, dict):
        return _unchanged(list(before.items()), list(after.items()))
    return not isinstance(before, set) or before == after  # the rest cannot change, or is meant to
