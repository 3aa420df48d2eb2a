"""Checks of eigenvalues, eigenvectors and the projection matrix W."""

from collections.abc import Iterator

import numpy as np

from pcalab.checks.given import ROUND_OFF, Given, Spectrum
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.preparing import factor, ill_prepared, raw_tables, refuse_multiple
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
    found = nonzero(numbers(values, (None,)))
    spectra = []
    for spectrum in given.spectra():
        if len(found) in _counts(spectrum, k):
            wanted = spectrum.padded[: len(found)]
            forms = (wanted, np.abs(wanted), wanted.clip(min=0))
            if any(close(found, form * by) for by in given.conventions for form in forms):
                return
            spectra.append(wanted)
    if not spectra:
        raise diagnose("shape", found=found.shape, wanted=(k or given.d,))
    raise _wrong_eigenvalues(found, spectra, given)


def refuse_other_result(values: object, d: int) -> None:
    """Name the mistake if `values` holds what `eigh` returns beside the eigenvalues."""
    if isinstance(values, tuple) and [np.ndim(each) for each in values] == [1, 2]:
        raise diagnose("both-results")
    if numbers(values, real=False).shape == (d, d):
        raise diagnose("matrix-for-eigenvalues")


def eigenvectors(
    vectors: object, given: Given, values: object = None, k: int | None = None
) -> None:
    """The columns of `vectors` are unit eigenvectors: largest first, or as the student's `values`.

    There are `k` of them, by default all.
    """
    found = nonzero(numbers(vectors, real=False))  # eig returns complex vectors of a null space
    if found.ndim == 1 and usable(values, (None, None)) is not None:
        raise diagnose("matrix-for-eigenvalues")
    spectra = []
    for spectrum in given.spectra():
        if found.shape in [(len(spectrum.vectors), count) for count in _counts(spectrum, k)]:
            if any(are_axes(found, spectrum, order) for order in _orders(values, found.shape[1])):
                return
            spectra.append(spectrum)
    found = shaped(found, (given.d, k or given.d)) if not spectra else found
    mistake = wrong_axes(found, spectra, given)
    raise diagnose("unpaired") if mistake.code == "swapped" else mistake


def axes(W: object, k: int, given: Given, vectors: object = None) -> None:
    """`W` holds the first `k` axes as columns, or the first `k` of the student's `vectors`."""
    found = nonzero(numbers(W, real=False))
    if k == 1 and found.ndim == 1:
        found = found[:, None]
    own = usable(vectors, (None, None))
    if own is not None and _follows(found.real, own[:, :k], k):
        return
    spectra = []
    for spectrum in given.spectra():
        if found.shape == (len(spectrum.vectors), k):
            if are_axes(found, spectrum):
                return
            spectra.append(spectrum)
    if not spectra:
        columns(found, given.d, k)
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
        1e-3 < lengths.min() <= lengths.max() <= 1 + TOLERANCE + slack
        and np.abs(lengths[counted] - 1).max(initial=0) <= TOLERANCE + slack
        and spectrum.belong(found / lengths, wanted, slack)
        and _independent(found, counted)
    )


def wrong_axes(found: Array, spectra: list[Spectrum], given: Given) -> Mistake:
    """Name what is wrong with columns that are not the leading axes of any of `spectra`."""
    for spectrum in spectra:
        if mistake := wrong_choice(found, spectrum):
            return mistake
    for kind, table in ill_prepared(given) if len(found) == given.d else []:
        if are_axes(found, given.spectrum_of(table)):
            return kind()
    rearranged = (_rearranged(found, spectrum) for spectrum in spectra)
    return next(filter(None, rearranged), diagnose("not-eigenvectors"))


def _counts(spectrum: Spectrum, k: int | None) -> range:
    """How many eigenpairs to expect. An SVD of a wide table returns fewer than `eigh` does."""
    return range(k, k + 1) if k else range(len(spectrum.values), len(spectrum.vectors) + 1)


def _orders(values: object, count: int) -> Iterator[Array | None]:
    yield None
    own = usable(values, (count,))
    if own is not None:
        yield np.argsort(np.argsort(-own, kind="stable"))


def _follows(found: Array, own: Array, k: int) -> bool:
    return own.shape[1] == k and telling(own) and close_up_to_sign(found, own)


def _independent(directions: Array, counted: Array) -> bool:
    """Whether the `counted` columns are independent, and at least half of the others."""
    ranks = [
        np.count_nonzero(np.linalg.svd(directions[:, part], compute_uv=False) > 1e-2)
        for part in (counted, ~counted)
    ]
    return bool(ranks[0] == counted.sum() and 2 * ranks[1] >= (~counted).sum())


def _wrong_eigenvalues(found: Array, spectra: list[Array], given: Given) -> Mistake:
    ordered = np.sort(found)[::-1]
    for wanted in spectra:
        if any(close(ordered, wanted * by) for by in given.conventions):
            return diagnose("ascending") if close(found[::-1], ordered) else diagnose("unsorted")
        if factor(ordered**2, np.abs(wanted)):
            return diagnose("singular-values")
        refuse_multiple(ordered, wanted, given)
    if any(
        factor(ordered, given.spectrum_of(raw).padded[: len(found)]) for raw in raw_tables(given)
    ):
        return diagnose("raw-matrix")
    return diagnose("wrong-eigenvalues")


def wrong_choice(found: Array, spectrum: Spectrum) -> Mistake | None:
    """The mistake in wrong columns that do point along eigenvectors; None if they do not."""
    directions = found / np.linalg.norm(found, axis=0).clip(min=1e-300)
    variances, k = spectrum.variances(directions), directions.shape[1]
    if not directions.any(axis=0).all() or not spectrum.belong(directions, variances):
        return None
    if are_axes(directions, spectrum):
        return diagnose("not-unit")
    ordered, largest = np.sort(variances)[::-1], np.abs(spectrum.values).max()
    if not _independent(directions, variances > ROUND_OFF * largest):
        return diagnose("repeated")
    if close(ordered, spectrum.padded[:k]):
        return diagnose("swapped")
    return (
        diagnose("smallest")
        if close(ordered, spectrum.padded[-k:], largest)
        else diagnose("skipped")
    )


def _rearranged(found: Array, spectrum: Spectrum) -> Mistake | None:
    """The mistake, if the entries of the eigenvectors are there but out of place."""
    if are_axes(found[::-1], spectrum):
        return diagnose("both-reversed")
    sizes, right = np.abs(found), np.abs(spectrum.vectors)
    firm = min(found.shape[1], np.count_nonzero(spectrum.values > ROUND_OFF * spectrum.values[0]))
    if close(sizes[:, :firm], right[:, :firm]):
        return (
            None
            if close_up_to_sign(found[:, :firm], spectrum.vectors[:, :firm])
            else diagnose("entry-sign")
        )
    if any(close(column, right[:, 0]) for column in sizes.T):
        return None
    if any(close(np.sort(column), np.sort(right[:, 0])) for column in sizes.T):
        return diagnose("rows-reordered")
    across = np.sort(right, axis=1)
    if any(close(np.sort(row), np.sort(right[:, 0])) for row in sizes) or any(
        close(np.sort(sizes[:, 0]), row) for row in across
    ):
        return diagnose("rows-for-columns")
    return None
