"""Trying a student's function on data that the student has not seen."""

import copy
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from pcalab.checks.eigenpairs import axes
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnosis
from pcalab.checks.values import Array, close, numbers
from pcalab.outcomes import builtin_name, quietly

Arguments = tuple[Any, ...]

_PAIR = np.array([[2.0, 1.0], [-1.0, 1.0], [-1.0, -2.0]])  # two centred columns, with r = 0.5

NOT_A_FUNCTION = diagnosis("not-a-function", "Not a function", "This should be a function.")
UNFINISHED = diagnosis(
    "unfinished",
    "A function that still raises NotImplementedError",
    "Your function still raises NotImplementedError. Replace that line with your answer.",
)
RAISES = diagnosis(
    "raises",
    "A function that raises an error",
    "Your function raised {error}. Call it yourself on such an input to see where, and check "
    "that it uses only its arguments.",
)
NEVER_RETURNS = diagnosis(
    "never-returns",
    "A function that hangs or crashes",
    "Your function ran out of time or memory, or ended the process.",
)
RETURNS_NOTHING = diagnosis(
    "returns-nothing",
    "A function with no return value",
    "Your function returned None. Printing a result does not return it.",
)
CHANGES_INPUT = diagnosis(
    "changes-input",
    "A function that changes its input",
    "Your function changed the data it was given. Operators such as -= write into the caller's "
    "array.",
)
IGNORES_ARGUMENT = diagnosis(
    "ignores-argument",
    "A function that ignores its argument",
    "Your function gives the same result for different data. It may be using a variable of the "
    "notebook in place of its argument.",
)
LAB_DATA_ONLY = diagnosis(
    "lab-data-only",
    "A function that is right only on the lab's data",
    "Your function is right on this lab's data, but not on {case}. Look for a size, a mean or "
    "an order that you took for granted, and that does not come from its arguments.",
)
K_FIXED = diagnosis(
    "k-fixed", "A function that ignores k", "The number of components used does not follow k."
)
TIES = diagnosis(
    "breaks-on-ties",
    "A function that breaks on tied eigenvalues",
    "Your function fails when eigenvalues are equal. Sorting (value, vector) pairs does that, "
    "and so does finding a vector by looking up its value.",
    "wobbling_axes",
)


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
        raise NOT_A_FUNCTION()
    if not isinstance(answer, type) and hasattr(answer, "through"):  # it stands in for the answer
        remote: Callable[..., Any] = answer.through(driver.__module__, driver.__name__)
        return remote
    return partial(driver, answer)


def call(function: object, *arguments: Any, may_change: bool = False) -> Any:
    """Call a student's function on copies of `arguments`, with its prints and warnings silenced.

    It is a mistake to raise, to return None and, unless `may_change`, to change an argument.
    """
    if not callable(function):
        raise NOT_A_FUNCTION()
    copies = copy.deepcopy(arguments)
    try:
        with quietly():
            result = function(*copies)
    except NotImplementedError:
        raise UNFINISHED() from None
    except (TimeoutError, ChildProcessError, MemoryError, SystemExit):
        raise NEVER_RETURNS() from None
    except Exception as error:
        mistake = RAISES(error=builtin_name(error))
        mistake.raised = Raised(error, arguments)
        raise mistake from None
    if result is None:
        raise RETURNS_NOTHING()
    if not may_change and not all(map(_unchanged, arguments, copies)):
        raise CHANGES_INPUT()
    return result


def trial(
    function: object,
    check: Callable[..., object],
    cases: Mapping[str, Arguments],
    *,
    home: Arguments | None = None,
    may_change: bool = False,
) -> None:
    """Call `function` on each case's arguments, and run `check(result, *arguments)`.

    `cases` are named as in "a wide table". `home` holds the lab's own arguments, which are tried
    only after a failure, to tell whether the function depends on them.
    """
    slip = None
    for case, arguments in cases.items():
        result = None
        try:
            result = call(function, *arguments, may_change=may_change)
            check(result, *arguments)
        except Mistake as mistake:
            if result is None and mistake.code != RAISES.code:
                raise
            found = _another_k(mistake, check, result, arguments)
            if home and not found:
                found = _tied_to_the_lab(function, check, home, result, case, may_change)
            if not found or not found.alone:
                raise found or mistake.after(f"Tried on {case}.") from None
            slip = slip or found  # another case may yet show a second mistake
    if slip:
        raise slip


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
            if mistake.code == NEVER_RETURNS.code:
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
        trial(function, check, {case: (X, k)}, home=self._home, may_change=may_change)


def blame_ties(mistake: Mistake, untied: Callable[[], object]) -> NoReturn:
    """Raise what a failure on tied eigenvalues shows, given the same check without ties."""
    try:
        untied()
    except Mistake as general:
        if mistake.code == general.code or mistake.code not in (RAISES.code, "repeated"):
            raise general from None
    raise TIES() from None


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
        raise K_FIXED() if mistake.code == "column-count" else mistake from None


def _another_k(
    mistake: Mistake, check: Callable[..., object], result: object, arguments: Arguments
) -> Mistake | None:
    """The slip, if the check has a parameter `k` and the result is right for another value."""
    names = list(inspect.signature(check).parameters)[1:]
    if result is not None and "k" in names[: len(arguments)] and np.ndim(arguments[0]) == 2:
        place, width = names.index("k"), np.shape(arguments[0])[1]
        for k in range(1, width + 1):
            with suppress(Exception):  # a check need not cope with every k
                check(result, *arguments[:place], k, *arguments[place + 1 :])
                slip = K_FIXED() if k < width else mistake  # keeping all may have its own hint
                slip.alone = True
                return slip
    return mistake if mistake.code == K_FIXED.code else None


def _tied_to_the_lab(
    function: object,
    check: Callable[..., object],
    home: Arguments,
    result: object,
    case: str,
    may_change: bool,
) -> Mistake | None:
    slip = None
    with suppress(Mistake):
        at_home = call(function, *home, may_change=True)
        with suppress(Mistake):
            if close(numbers(result), numbers(at_home)):
                return IGNORES_ARGUMENT()
        check(at_home, *home)
        slip = LAB_DATA_ONLY(case=case)
        # With each column in an order of its own, the table keeps its shape, means and spreads.
        # A function that takes only those for granted is still right, and a stored answer is not.
        if isinstance(home[0], np.ndarray) and home[0].ndim == 2:
            alike = (np.random.default_rng(0).permuted(home[0], axis=0), *home[1:])
            check(call(function, *alike, may_change=may_change), *alike)
            slip.alone = True
    return slip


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
