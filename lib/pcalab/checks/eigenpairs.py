"""Checks of eigenvalues, eigenvectors and the projection matrix W."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from pcalab.checks.given import ROUND_OFF, Given, Spectrum
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.preparing import factor, multiple_of
from pcalab.checks.values import (
    TOLERANCE,
    Array,
    close,
    close_up_to_sign,
    nonzero,
    numbers,
    rounding,
    shaped,
    usable,
)


def eigenvalues(values: object, given: Given, k: int | None = None) -> None:
    """`values` are the `k` largest eigenvalues, by default all of them, largest first."""
    refuse_other_result(values, given.d)
    found, options = nonzero(numbers(values, (None,))), []
    for spectrum in _fitting(given, len(found), k):
        options.append(wanted := spectrum.padded[: len(found)])
        forms = (wanted, np.abs(wanted), wanted.clip(min=0))
        if any(close(found, form * by) for by in given.conventions for form in forms):
            return
    if not options:
        raise diagnose("shape", found=found.shape, wanted=(k or given.d,))
    ordered = np.sort(found)[::-1]
    for wanted in options:
        if any(close(ordered, wanted * by) for by in given.conventions):
            raise diagnose("ascending" if close(found[::-1], ordered) else "unsorted")
        if factor(ordered**2, np.abs(wanted)):
            raise diagnose("singular-values")
    raws = [given.spectrum_of(raw).padded[: len(found)] for raw in given.raw_tables]
    raise multiple_of(ordered, options, raws, given) or diagnose("wrong-eigenvalues")


def refuse_other_result(values: object, d: int) -> None:
    """Name the mistake if `values` holds what `eigh` returns beside the eigenvalues."""
    if isinstance(values, tuple) and [np.ndim(each) for each in values] == [1, 2]:
        raise diagnose("both-results")
    if numbers(values, real=False).shape == (d, d):
        raise diagnose("matrix-for-eigenvalues")


def eigenvectors(
    vectors: object, given: Given, values: object = None, k: int | None = None
) -> None:
    """The columns are `k` unit eigenvectors, or all: largest first, or ordered as `values`."""
    found = nonzero(numbers(vectors, real=False))  # eig returns complex vectors of a null space
    if found.ndim == 1 and usable(values, (None, None)) is not None:
        raise diagnose("matrix-for-eigenvalues")
    own = usable(values, found.shape[1:2])
    ranks = None if own is None else np.argsort(np.argsort(-own, kind="stable"))
    spectra = []
    for spectrum in _fitting(given, found.shape[1], k) if found.ndim == 2 else []:
        if len(found) == len(spectrum.vectors):
            if are_axes(found, spectrum) or are_axes(found, spectrum, ranks):
                return
            spectra.append(spectrum)
    mistake = wrong_axes(
        found if spectra else shaped(found, (given.d, k or given.d)), spectra, given
    )
    raise diagnose("unpaired") if mistake.code == "swapped" else mistake


def axes(W: object, k: int, given: Given, vectors: object = None) -> None:
    """`W` holds the first `k` axes as columns, or the first `k` of the student's `vectors`."""
    found, own = nonzero(numbers(W, real=False)), usable(vectors, (None, None))
    if k == 1 and found.ndim == 1:
        found = found[:, None]
    follows = own is not None and telling(own[:, :k]) and close_up_to_sign(found.real, own[:, :k])
    if follows and found.shape[1] == k:
        return
    spectra = [each for each in given.spectra() if found.shape == (len(each.vectors), k)]
    if any(are_axes(found, spectrum) for spectrum in spectra):
        return
    found = found if spectra else columns(found, given.d, k)
    if own is not None and close_up_to_sign(found, own[:k].T):
        raise diagnose("rows-for-columns")
    raise wrong_axes(found, spectra, given)


def columns(found: Array, rows: int, k: int) -> Array:
    """`found`, if it has `rows` rows and a column for each of `k` components."""
    if found.ndim == 2 and len(found) == rows and found.shape[1] != k:
        raise diagnose("column-count", found=found.shape[1], wanted=k)
    return shaped(found, (rows, k))


def telling(W: Array) -> bool:
    """Whether a student's axes could not have been typed in: each column mixes unequal weights."""
    return bool(((np.count_nonzero(W, axis=0) > 1) & (np.ptp(W, axis=0) > 0)).all())


def are_axes(found: Array, spectrum: Spectrum, order: Array | None = None) -> bool:
    """Whether the columns are independent unit eigenvectors, of the ranks listed in `order`."""
    wanted = spectrum.padded[np.arange(found.shape[1]) if order is None else order]
    lengths = np.linalg.norm(found, axis=0)
    # In a null space the real parts of eig's vectors are short, and come in equal pairs.
    counted = np.abs(wanted) > ROUND_OFF * np.abs(spectrum.values).max()
    slack = rounding(found) * np.sqrt(len(found))
    return (
        len(found) == len(spectrum.vectors)
        and 1e-3 < lengths.min() <= lengths.max() <= 1 + TOLERANCE + slack
        and np.abs(lengths[counted] - 1).max(initial=0) <= TOLERANCE + slack
        and spectrum.belong(found / lengths, wanted, slack)
        and _independent(found, counted)
    )


def wrong_axes(found: Array, spectra: list[Spectrum], given: Given) -> Mistake:
    """Name what is wrong with columns that are not the leading axes of any of `spectra`."""
    slips, spread = [("raw-matrix", raw) for raw in given.raw_tables], given.X.std(axis=0)
    if given.prepare == "standardise":
        slips += [("not-centred", given.X / spread), ("divided-by-variance", given.data / spread)]
    codes = chain(
        (wrong_choice(found, spectrum) for spectrum in spectra),
        (code for code, table in slips if are_axes(found, given.spectrum_of(table))),
        (_rearranged(found, spectrum) for spectrum in spectra),
    )
    return diagnose(next(filter(None, codes), "not-eigenvectors"))


def wrong_choice(found: Array, spectrum: Spectrum) -> str | None:
    """The code of the mistake in wrong columns, if they do point along eigenvectors."""
    directions, k = found / np.linalg.norm(found, axis=0).clip(min=1e-300), found.shape[1]
    variances = spectrum.values @ np.abs(spectrum.vectors.T @ directions) ** 2
    if not directions.any(axis=0).all() or not spectrum.belong(directions, variances):
        return None
    if are_axes(directions, spectrum):
        return "not-unit"
    ordered, largest = np.sort(variances)[::-1], np.abs(spectrum.values).max()
    if not _independent(directions, variances > ROUND_OFF * largest):
        return "repeated"
    if close(ordered, spectrum.padded[:k]):
        return "swapped"
    return "smallest" if close(ordered, spectrum.padded[-k:], largest) else "skipped"


def _fitting(given: Given, count: int, k: int | None) -> Iterator[Spectrum]:
    """The spectra that have `count` pairs to give. An SVD of a wide table has fewer than `eigh`."""
    for spectrum in given.spectra():
        if count == k if k else len(spectrum.values) <= count <= len(spectrum.vectors):
            yield spectrum


def _independent(directions: Array, counted: Array) -> bool:
    """Whether the `counted` columns are independent, and at least half of the others."""
    rank, rest = (np.linalg.matrix_rank(directions[:, part], 1e-2) for part in (counted, ~counted))
    return bool(rank == counted.sum() and 2 * rest >= (~counted).sum())


def _rearranged(found: Array, spectrum: Spectrum) -> str | None:
    """The code of the mistake, if the entries of the eigenvectors are there but out of place."""
    if are_axes(found[::-1], spectrum):
        return "both-reversed"
    sizes, right = np.abs(found), np.abs(spectrum.vectors)
    firm = min(found.shape[1], np.count_nonzero(spectrum.values > ROUND_OFF * spectrum.values[0]))
    if close_up_to_sign(found[:, :firm], spectrum.vectors[:, :firm]):
        return None
    if close(sizes[:, :firm], right[:, :firm]):
        return "entry-sign"
    if moved := [column for column in sizes.T if _among(column, right.T[:1])]:
        return None if close(moved[0], right[:, 0]) else "rows-reordered"
    return "rows-for-columns" if _among(right[:, 0], sizes) or _among(sizes[:, 0], right) else None


def _among(entries: Array, rows: Array) -> bool:
    """Whether one of `rows` has these entries, in any order."""
    return any(close(np.sort(entries), row) for row in np.sort(rows))
