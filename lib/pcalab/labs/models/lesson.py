"""The model of the lesson's cells, which must run without Exercise 3 and not give it away."""

from typing import Any

from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline


class Scores(PCA):
    """Under this name, the check of Exercise 3 does not take it for the student's own step."""


def pca_then_lda(k: int) -> Any:
    """A classifier that sees only `k` scores from scikit-learn's PCA."""
    return Pipeline([("scores", Scores(k)), ("classes", LinearDiscriminantAnalysis())])
