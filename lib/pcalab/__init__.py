"""Data sets, PCA, plots, demos and checks for teaching exploratory data analysis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pcalab.datasets import load_wine, make_dataset
from pcalab.decomposition import PCA, pca
from pcalab.legco import Chamber, load_chamber, load_legco, load_legco_blocs, simulate_votes

if TYPE_CHECKING:
    from pcalab import checks, demos, plots
    from pcalab.explorer import explore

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
    """Import matplotlib and the widgets on first use, so that `import pcalab` stays quick."""
    if name in ("checks", "demos", "plots"):
        return import_module(f"pcalab.{name}")
    if name == "explore":
        return import_module("pcalab.explorer").explore
    raise AttributeError(f"module 'pcalab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
