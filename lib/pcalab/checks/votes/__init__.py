"""Checks of Lab 3's functions. Each public check is called as `check(function, seed=0)`.

They make up small chambers of their own, so marks do not depend on the votes that were loaded.
"""

from pcalab.checks.trials import trying
from pcalab.checks.votes.chambers import lesson_table
from pcalab.checks.votes.energy import (
    centred_products,
    leading_values,
    leading_vectors,
    share_of_energy,
    sums,
    survives_ties,
)
from pcalab.checks.votes.maps import (
    division_scores,
    drawing,
    made_up_map,
    three_axes,
    three_scores,
    transposed_axes,
)
from pcalab.checks.votes.words import absence, other_words, yes_and_no

__all__ = [
    "absence",
    "centred_products",
    "division_scores",
    "drawing",
    "leading_values",
    "leading_vectors",
    "lesson_table",
    "made_up_map",
    "other_words",
    "share_of_energy",
    "sums",
    "survives_ties",
    "three_axes",
    "three_scores",
    "transposed_axes",
    "trying",
    "yes_and_no",
]
