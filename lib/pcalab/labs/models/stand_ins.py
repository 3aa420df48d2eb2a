"""What stands in for a wrong answer that a later one calls, so that it is not charged again.

These only rename parts of scikit-learn's PCA. Handed in as answers, they would earn nothing.
"""

from typing import Any

from sklearn.decomposition import PCA


def svd_pca(X: Any) -> tuple[Any, Any]:
    model = PCA(svd_solver="full").fit(X)
    return model.explained_variance_ * (1 - 1 / len(X)), model.components_.T


def whiten(X: Any, k: int) -> Any:
    return PCA(k, whiten=True).fit_transform(X) / (1 - 1 / len(X)) ** 0.5


class MyPCA(PCA):
    def __init__(self, k: int) -> None:
        super().__init__(k, svd_solver="full")
        self.k = k

    @property
    def axes_(self) -> Any:
        return self.components_.T
