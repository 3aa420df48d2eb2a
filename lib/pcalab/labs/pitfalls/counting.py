"""How many components to keep."""

import numpy as np

from pcalab.checks.functions import call
from pcalab.checks.marks import diagnose
from pcalab.checks.trials import Cases, first_that_holds, pair, tried_on
from pcalab.checks.values import Array, close, numbers

# rules_of_thumb(eigenvalues, share)


def _spectra(seed: int) -> Cases:
    """Spectra of correlation matrices, with two eigenvalues near 1 and none on a boundary."""
    random, cases = np.random.default_rng(seed), {}
    for case, large, small in [
        ("a share of 0.9", 3, 12),
        ("another share", 4, 16),
        ("a small share", 1, 4),
    ]:
        low = random.uniform(0.25, 0.55, small)
        high = 1 + (small - low.sum()) * random.dirichlet(np.full(large, 9))
        values = np.sort([*high, 1.04, 0.96, *low])[::-1].copy()
        just_missed = values[:7].sum() / len(values) + 0.002
        cases[case] = (values, {3: 0.9, 4: float(just_missed), 1: 0.1}[large])
    return cases


def _count(result: object, position: int) -> float:
    return float(numbers(pair(result, "`kaiser, k`")[position], ()))


def _crosses(series: Array, count: float, level: float) -> bool:
    """Whether `level` lies between the entry at position `count` and the next."""
    at = int(count)
    inside = at == count and 0 <= at < len(series) - 1
    return inside and bool(np.prod(series[at : at + 2] - level) < 0)


def _is_kaiser(count: float, values: Array) -> bool:
    return _crosses(values, count - 1, 1)


def _reaches(count: float, values: Array, share: float) -> bool:
    return _crosses(np.r_[0, values.cumsum()], count - 1, share * len(values))


@tried_on(_spectra)
def kaiser_count(result: object, values: Array, share: float) -> None:
    """The last eigenvalue that the first result keeps is above 1, and the next is below."""
    found = _count(result, 0)
    if not _is_kaiser(found, values):
        if _reaches(found, values, share) and _is_kaiser(_count(result, 1), values):
            raise diagnose("pair-swapped", names="`kaiser, k`")
        near = any(_is_kaiser(found + step, values) for step in (1, -1))
        raise diagnose("off-by-one" if near else "wrong-kaiser")


@tried_on(_spectra, may_change=False)
def share_count(result: object, values: Array, share: float) -> None:
    """The second is enough components to reach the share, and one fewer would not be."""
    found = _count(result, 1)
    if not _reaches(found, values, share):
        slips = {
            "share-fixed": _reaches(found, values, 0.9),
            "off-by-one": any(_reaches(found + step, values, share) for step in (1, -1)),
            "total-forgotten": found == 1,
        }
        raise first_that_holds(slips, "wrong-k")


# shuffle_columns(X, seed)


def _in_step(seed: int) -> Cases:
    """Columns that rise together, each over a range of its own."""
    noise = np.random.default_rng(seed).normal(0, 0.01, (240, 5))
    return {
        "a table of correlated columns": (
            np.linspace(0, 1, 240)[:, None] + noise + range(0, 10, 2),
            seed,
        )
    }


@tried_on(_in_step)
def shuffled(result: object, X: Array, seed: int) -> None:
    """Each column keeps its values, and no two are still correlated."""
    found = numbers(result, X.shape)
    if close(found, X):
        raise diagnose("not-shuffled")
    if not close(np.sort(found, axis=0), np.sort(X, axis=0)):
        kept = close(np.sort(found, axis=None), np.sort(X, axis=None))
        raise diagnose("columns-mixed" if kept else "values-changed")
    if np.abs(np.triu(np.corrcoef(found.T), 1)).max() > 0.45:  # seven standard errors
        raise diagnose("moved-together")


def repeatable(function: object, seed: int = 0) -> None:
    """The result depends on the seed and on nothing else, and the table is left as it was."""
    ((X, _),) = _in_step(seed).values()
    first, again, other = (numbers(call(function, X, n), X.shape) for n in (seed, seed, seed + 1))
    if close(first, X):
        raise diagnose("not-shuffled")
    if not close(first, again) or close(first, other):
        raise diagnose("seed-ignored")
