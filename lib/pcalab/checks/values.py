"""Reading numbers out of whatever holds them, and comparing them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from pcalab.checks.marks import Mistake, diagnose

Array = NDArray[Any]
Shape = tuple[int | None, ...]

TOLERANCE = 2e-4
"""Relative to the largest entry: room for float32 and for iterative solvers."""
COARSEST = 0.02
"""Rounding is forgiven up to this share of the largest entry."""

_NOT_NUMBERS: dict[Any, str] = {
    type(None): "is None, which is what `print` and `.sort()` return",
    Iterator: "is an iterator. Put it inside `list(...)`",
    DataFrameGroupBy | SeriesGroupBy: "holds groups of rows that have not been summarised yet",
    Callable: "is a function or a method. Call it with brackets, as in `.mean()`",
}
_IN_WORDS: dict[Shape, str] = {
    (): "that of a single number",
    (None,): "that of a vector",
    (None, None): "that of a table",
}


def numbers(
    value: object, shape: Shape | None = None, *, real: bool = True, gaps: bool = False
) -> Array:
    """`value` as an array of finite floats, from any array, frame, matrix or nested list.

    In `shape`, None stands for any length. A single row or column will do for a vector.
    With `real=False` complex entries are kept, and with `gaps=True` NaN is allowed.
    """
    array = _as_array(value)
    if not gaps and not np.isfinite(array).all():
        raise diagnose("not-finite")
    if np.iscomplexobj(array) and real:
        if not close(array, array.real):
            raise diagnose("complex")
        array = array.real
    return array if shape is None else shaped(array, shape)


def shaped(array: Array, shape: Shape) -> Array:
    """`array` with the given shape, or the mistake that says how it differs."""
    found = array.shape
    if len(shape) < 2 and array.squeeze().ndim <= len(shape):
        array = array.reshape(-1) if shape else array.reshape(())
    if _fits(array.shape, shape):
        return array
    if found[:1] == (1,) and len(found) > 2 and _fits(found[1:], shape):
        raise diagnose("wrapped")
    code = "transposed" if _fits(found[::-1], shape) else "shape"
    said, wanted = (_IN_WORDS.get(tuple(each), str(each)) for each in (found, shape))
    raise diagnose(code, found=said, wanted=wanted.replace("None", "any length"))


def nonzero(array: Array) -> Array:
    """`array`, unless it is a placeholder full of zeros."""
    if array.size and not array.any():
        raise diagnose("all-zero")
    return array


def usable(value: object, shape: Shape) -> Array | None:
    """An earlier answer as numbers; None if it is missing, misshapen or constant."""
    try:
        array = numbers(value, shape, real=False).real
    except Mistake:
        return None
    return array if array.size and np.ptp(array) > 0 else None


def close(found: Any, wanted: Any, scale: float | None = None) -> bool:
    """Whether two arrays have one shape and agree, relative to `scale` or the largest entry.

    `found` may have been rounded: see `rounding`.
    """
    if np.shape(found) != np.shape(wanted):
        return False
    size = np.abs(wanted).max(initial=0) if scale is None else scale
    excess = np.abs(found - wanted).max(initial=0) - TOLERANCE * size
    return bool(excess <= 0 or (excess <= COARSEST * size and excess <= rounding(found)))


def rounding(found: Any) -> float:
    """How far each entry may have moved, if all look rounded to two, three or four decimals."""
    for step in (1e-2, 1e-3, 1e-4):
        steps = np.real(found) / step
        if np.abs(steps - np.round(steps)).max(initial=0) < 1e-2:
            return step / 2 if step / 2 <= COARSEST * np.abs(found).max(initial=0) else 0.0
    return 0.0


def close_up_to_sign(found: Array, wanted: Array, scale: float | None = None) -> bool:
    """`close`, when each column may point either way."""
    if found.shape != wanted.shape:
        return False
    return close(found * np.where((found * wanted).real.sum(axis=0) < 0, -1, 1), wanted, scale)


def _fits(found: tuple[int, ...], wanted: Shape) -> bool:
    return len(found) == len(wanted) and all(
        length in (None, actual) for actual, length in zip(found, wanted, strict=True)
    )


def _as_array(value: Any) -> Array:
    for kind, what in _NOT_NUMBERS.items():
        if isinstance(value, kind):
            raise diagnose("not-numbers", what=what)
    try:
        array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
        if array.dtype == object:
            array = np.array(array.tolist())
    except (TypeError, ValueError):
        what = "has parts of different lengths, as two results under one name would"
        raise diagnose("not-numbers", what=what) from None
    if array.dtype.kind not in "biufc":
        raise diagnose("not-numbers", what="holds text or other objects")
    return array.astype(complex if array.dtype.kind == "c" else float)
