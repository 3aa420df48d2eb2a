"""Lab 2's table for one student, made from their id.

An id must give the same table on every machine, now and in later releases, because work is marked
on a table that the grader makes again. So the random numbers come from `RandomState`, whose stream
NumPy has frozen, and the table is put together from whole numbers, which have no round-off.
"""

import hashlib
import unicodedata
from functools import lru_cache

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from pcalab.tables import Array

ROWS, ATTRIBUTES = 150, 15


def plain_id(student: object) -> str:
    """An id without its spaces, its letter case, or the full-width forms of its characters."""
    text = unicodedata.normalize("NFKC", str(student)).casefold()
    return "".join(c for c in text if not c.isspace() and unicodedata.category(c) != "Cf")


def generate(student: object) -> tuple[Array, NDArray[np.int64]]:
    """The attributes, which are mixtures of hidden factors, and each row's class."""
    values, classes = _generated(plain_id(student))
    return values.copy(), classes.copy()


@lru_cache(maxsize=4)  # each check of a notebook asks for the table again
def _generated(student: str) -> tuple[Array, NDArray[np.int64]]:
    digest = hashlib.sha256(student.encode(errors="replace")).digest()
    random = RandomState(np.frombuffer(digest, "<u4"))
    classes = random.permutation(ROWS).astype(np.int64) % 3
    mixing = _mixing(random)
    factors = _factors(random, mixing, classes)
    units = random.randint(5, 60, ATTRIBUTES)
    units[random.randint(ATTRIBUTES)] = random.randint(200, 400)
    offsets = random.randint(-2000, 2000, ATTRIBUTES) * 10_000
    return ((_whole(100 * factors) @ _whole(1000 * mixing).T) * units + offsets) / 1e6, classes


def _whole(values: Array) -> NDArray[np.int64]:
    return np.rint(values).astype(np.int64)


def _mixing(random: RandomState) -> Array:
    """Weights with unit rows and orthogonal columns, drawn until no share is a close call."""
    count = random.randint(6, 13)
    while True:
        weights = random.normal(size=(ATTRIBUTES, count))
        weights *= np.linspace(1, random.uniform(0.2, 1), count) ** 2
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)
        left, sizes, _ = np.linalg.svd(weights, full_matrices=False)
        shares = sizes**2 / ATTRIBUTES
        apart = (shares[:5] > 1.2 * shares[1:6]).all()
        if apart and shares[-1] > 0.002 and np.abs(shares.cumsum() - 0.9).min() > 0.0125:
            return np.asarray(left * np.sign(left[0]) * sizes)


def _factors(random: RandomState, mixing: Array, classes: NDArray[np.int64]) -> Array:
    """Uncorrelated columns of unit variance, drawn until one row stands clear of the others."""
    count, variances = mixing.shape[1], (mixing**2).sum(axis=0)
    first = random.permutation(5)[:2]
    order = np.r_[first, np.setdiff1d(np.arange(count), first)]
    while True:
        noise = random.normal(size=(ROWS, count))
        noise[random.randint(ROWS)] = random.choice([-3, 3], count) * (order >= 2)
        noise[:, 0] = 0.25 * noise[:, 0] + classes
        noise[:, 1] += 1.2 * (classes == 1)
        unit, triangle = np.linalg.qr(noise - noise.mean(axis=0))
        factors = (unit * np.sign(triangle.diagonal()) * ROWS**0.5)[:, np.argsort(order)]
        runner_up, top = np.sort(factors[:, 2:] ** 2 @ variances[2:])[-2:]
        if top > 1.6 * runner_up:
            return np.asarray(factors)
