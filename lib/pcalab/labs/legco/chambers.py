"""The small chambers that Lab 3's functions are tried on."""

from functools import lru_cache

import numpy as np
import pandas as pd

from pcalab.checks.given import Given
from pcalab.checks.trials import Cases
from pcalab.checks.values import Array

WORDS = np.array(["No", "Absent", "Yes", "Abstain", "Present"], dtype=object)


def _places(seed: int, members: int, divisions: int, words: int = 5) -> Array:
    """Two camps and some noise, as places among the first `words` of WORDS."""
    random = np.random.default_rng([seed, members])
    shape = (members, divisions)
    places = 1 + np.outer(*(random.choice([-1, 1], size) for size in shape))
    strays = random.random(shape) < random.uniform(0.3, 0.9, (members, 1))
    places = np.where(strays, random.integers(words, size=shape), places)
    places[:2] = random.permuted(np.tile([[0], [2]], divisions), axis=0)
    places[2, :words] = range(words)
    return np.asarray(places)


def record(seed: int, members: int, divisions: int, words: int = 5) -> pd.DataFrame:
    names = [f"Member {number}" for number in np.random.default_rng(seed).permutation(members)]
    columns = [f"20200101-{number + 1}" for number in range(divisions)]
    votes = WORDS[_places(seed, members, divisions, words)]
    return pd.DataFrame(votes, pd.Index(names, name="member"), columns, dtype=object)


def records(seed: int) -> Cases:
    return {
        "a small chamber": (record(seed, 12, 20),),
        "a chamber whose record has only three of the words": (record(seed, 7, 7, words=3),),
    }


def tables(seed: int) -> Cases:
    sides = np.array([-1.0, 0, 1, 0, 0])
    wide, tall = (sides[_places(seed, *shape)] for shape in [(12, 20), (25, 8)])
    return {"a small chamber": (wide,), "a chamber with few divisions": (tall,)}


@lru_cache
def givens(seed: int) -> dict[str, Given]:
    return {case: Given(X, prepare="centre", average=False) for case, (X,) in tables(seed).items()}


def flipped(vectors: Array, seed: int) -> Array:
    return np.asarray(vectors * np.random.default_rng(seed).choice([-1, 1], vectors.shape[1]))
