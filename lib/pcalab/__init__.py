"""Data sets, PCA, plots, demos and checks for teaching exploratory data analysis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcalab import checks, demos, plots
    from pcalab.datasets import load_wine, make_dataset
    from pcalab.decomposition import PCA, pca
    from pcalab.explorer import explore
    from pcalab.legco import Chamber, load_chamber, load_legco, load_legco_blocs, simulate_votes

__all__ = [
    "PCA",
    "Chamber",
    "checks",
    "demos",
    "explore",
    "load_chamber",
    "load_legco",
    "load_legco_blocs",
    "load_wine",
    "make_dataset",
    "pca",
    "plots",
    "simulate_votes",
]


def __getattr__(name: str) -> Any:
    """Import on first use. Jupyter's server imports this package too, and needs none of it."""
    if name in ("checks", "demos", "plots", "datasets", "decomposition", "legco"):
        return import_module(f"pcalab.{name}")
    for module in ("datasets", "decomposition", "legco", "explorer") if name in __all__ else ():
        if name in (found := vars(import_module(f"pcalab.{module}"))):
            return globals().setdefault(name, found[name])
    raise AttributeError(f"module 'pcalab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
