"""Checks of the first steps with a table: summaries by class, and a choice of predictors."""

from difflib import get_close_matches
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pcalab.checks.marks import diagnose
from pcalab.checks.values import Array, close, nonzero, numbers, shaped

_OTHER_SUMMARIES = {"median": "medians", "sum": "totals", "std": "standard deviations"}


def class_means(found: object, table: pd.DataFrame, label: str) -> None:
    """`found` has a row for each class in the column `label`, holding its mean of each feature."""
    features, classes = table.drop(columns=label), table[label].to_numpy()
    names, X = np.unique(classes), features.to_numpy(dtype=float)
    means = nonzero(numbers(_aligned(found, features.columns, label, names)))
    if means.size == X.shape[1]:
        raise diagnose("not-grouped")
    if means.shape == (len(names), X.shape[1] + 1) and close(means[:, 0], names):
        means = means[:, 1:]
    means = shaped(means, (len(names), X.shape[1]))
    if _agree(means, np.array([np.average(X[classes == name], axis=0) for name in names])):
        return
    for method, what in _OTHER_SUMMARIES.items():
        if _agree(means, features.groupby(classes).agg(method).to_numpy()):
            raise diagnose("other-summary", what=what)
    raise diagnose("wrong-means")


def predictors(found: Any, table: pd.DataFrame, target: str, count: int, limit: float) -> None:
    """`found` names `count` features with |r| above `limit` with `target`, but not each other."""
    chosen = _names(found, table.columns)
    if target in chosen:
        raise diagnose("target-chosen", target=target)
    if not len(chosen) == len(set(chosen)) == count or None in chosen:
        raise diagnose("not-names", count=count)
    strength = table[[target, *chosen]].corr().abs()
    for name in chosen:
        if strength.loc[name, target] <= limit:
            raise diagnose("weak-predictor", name=name, target=target)
    for first, second in combinations(chosen, 2):
        if strength.loc[first, second] > limit:
            raise diagnose("redundant-predictors", first=first, second=second)


def _aligned(found: Any, features: pd.Index, label: str, classes: Array) -> Any:
    """A labelled answer in the table's order. Anything else is read by position."""
    found = pd.DataFrame(found).T if isinstance(found, dict) else found
    if isinstance(found, pd.Series) and set(found.index) >= set(features):
        return found[features]
    if not isinstance(found, pd.DataFrame):
        return found
    frame = found.T if set(found.index) >= set(features) else found
    if isinstance(frame.columns, pd.MultiIndex):  # as agg(["mean"]) leaves them
        frame = frame.droplevel(1, axis=1)
    frame = frame.set_index(label) if label in frame else frame
    frame = frame[features] if set(frame.columns) >= set(features) else frame
    return frame.loc[classes] if set(frame.index) == set(classes) else frame


def _agree(found: Array, wanted: Array) -> bool:
    """Column by column, so that a feature in small units counts as much as one in large."""
    return all(map(close, found.T, wanted.T)) or close(found, wanted.round(1), scale=1)


def _names(found: Any, columns: pd.Index) -> list[Any]:
    """The column that each entry of `found` names, if shortened or misspelt too; else None."""
    if isinstance(found, pd.Series) and found.dtype.kind == "f":  # the correlations themselves
        found = found.index
    known = {str(name).casefold(): name for name in columns}
    texts = [str(name).strip().casefold() for name in found] if np.iterable(found) else []
    matches = [
        get_close_matches(text, known, 1, 0.85) or [name for name in known if name.startswith(text)]
        for text in texts
    ]
    return [known[match[0]] if len(match) == 1 else None for match in matches]
