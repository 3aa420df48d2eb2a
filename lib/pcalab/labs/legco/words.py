"""Reading the words of the record."""

from typing import Any

import numpy as np
import pandas as pd

from pcalab.checks.functions import Planted
from pcalab.checks.given import Given
from pcalab.checks.marks import Mistake, diagnose
from pcalab.checks.trials import Cases, first_that_holds, slip, tried_on
from pcalab.checks.values import Array, close, nonzero, numbers, shaped
from pcalab.labs.legco.chambers import WORDS, record, records

# encode(votes)


def _codes(result: Any, votes: pd.DataFrame) -> dict[str, Array]:
    """What each word of the record became: NaN, where that is not a number."""
    if isinstance(result, pd.DataFrame) and set(result.index) == set(votes.index):
        result = result.loc[votes.index]  # stacking and unstacking sorts the labels
        result = result[votes.columns] if set(result) == set(votes) else result
    try:
        cells = np.array(result, dtype=object)
        codes = np.array([np.nan if isinstance(c, str) or pd.isna(c) else c for c in cells.flat])
        found = codes.astype(float).reshape(cells.shape)
    except (TypeError, ValueError):
        found = numbers(result)
    found, words = shaped(found, votes.shape), votes.to_numpy()
    return {word: found[words == word] for word in WORDS}


@tried_on(records)
def yes_and_no(result: object, votes: pd.DataFrame) -> None:
    """Every Yes and every No has its number."""
    codes = _codes(result, votes)
    nonzero(np.concatenate(list(codes.values())))
    if (codes["Yes"] == -1).all() and (codes["No"] == 1).all():
        raise diagnose("yes-no-swapped")
    if (codes["Yes"] == 1).all() and not codes["No"].any():
        raise diagnose("no-as-zero")
    for word, code in [("Yes", 1), ("No", -1)]:
        if np.isnan(codes[word]).all():
            raise diagnose("word-left", word=word)
        if (codes[word] != code).any():
            raise diagnose("wrong-codes", word=word)


@tried_on(records, may_change=False)
def other_words(result: object, votes: pd.DataFrame) -> None:
    """The three other words count for neither side."""
    codes = _codes(result, votes)
    nonzero(np.concatenate(list(codes.values())))
    for word in ("Abstain", "Present", "Absent"):
        if np.isnan(codes[word]).any():
            raise diagnose("word-left", word=word)
        if codes[word].any():
            raise diagnose("takes-a-side", word=word)


# heaviest(axis, titles, n)


def _with_titles(seed: int) -> Cases:
    """The heaviest weights have both signs, and no two weights are of one size."""
    random = np.random.default_rng(seed)
    cases: Cases = {}
    for case, d, n in [("a short axis", 9, 3), ("a longer axis", 40, 6)]:
        order = random.permutation(d)
        weights = np.linspace(1, 0.1, d) * np.resize([-1, 1], d)
        titles = [f"Motion {number}" for number in random.permutation(d)]
        cases[case] = (weights[order] / np.linalg.norm(weights), titles, n)
    return cases


@tried_on(_with_titles, may_change=False)
def heaviest_titles(result: Any, axis: Array, titles: list[str], n: int) -> None:
    """No weight that is left out is heavier than one that is named, and those fall in size."""
    named = [str(title) for title in result] if np.iterable(result) else []
    if len(named) != n or len(set(named).intersection(titles)) != n:
        raise diagnose("wrong-titles")
    kept = axis[[titles.index(title) for title in named]]
    rest = np.setdiff1d(axis, kept)
    if abs(kept).min() < abs(rest).max():
        at_one_end = kept.min() > rest.max() or kept.max() < rest.min()
        slips = {"sign-kept": at_one_end, "lightest": abs(kept).max() < abs(rest).min()}
        raise first_that_holds(slips, "wrong-titles")
    if (np.diff(abs(kept)) > 0).any():
        raise diagnose("titles-unordered")


# absence_correlation(votes, score)


def _with_a_score(seed: int) -> Cases:
    """Each score mixes absence with unrelated noise, in proportions that give a chosen r."""
    random = np.random.default_rng(seed)
    cases: Cases = {}
    for case, shape in [("a small chamber", (12, 40)), ("a larger chamber", (30, 30))]:
        votes, r = record(seed, *shape), random.uniform(0.75, 0.9)
        counts = [np.isin(votes, WORDS[at]).sum(axis=1) for at in ([1], [1, 3], [1, 4], [1, 3, 4])]
        basis = np.linalg.qr(np.c_[np.ones(len(votes)), counts[0], random.normal(size=len(votes))])
        score = basis.Q @ [3, 20 * r, 20 * np.sqrt(1 - r**2)]
        cases[case] = (votes, score, Planted(r=r, spread=counts[0].std(), others=counts[1:]))
    return cases


@tried_on(_with_a_score, may_change=False)
def absence(result: object, votes: pd.DataFrame, score: Array, planted: Planted) -> None:
    """It is the correlation of the score with absence, of either sign."""
    found, r, n = np.abs(numbers(result, (), gaps=True)), planted.r, len(score)
    if np.isnan(found):
        causes = "Is the word spelt as in the record? If you use pandas, do the labels line up?"
        raise Mistake("not-finite", f"Your r is NaN. {causes}")
    if not any(close(found, r * by, 1) for by in (1, n / (n - 1), (n - 1) / n)):
        spreads = [planted.spread, planted.spread / votes.shape[1]]
        relatives = [r**2] + [r * s * score.std() * by for s in spreads for by in (1, n / (n - 1))]
        relatives += [r * (s / score.std()) ** power for s in spreads for power in (1, -1)]
        others = abs(Given(np.transpose([score, *planted.others])).spectrum.matrix[0, 1:])
        slips = {"zero-as-absent": list(others), "not-a-correlation": relatives}
        raise slip(found, slips, "wrong-absence")
