"""The figures that the lessons share. Each takes a table and returns its matplotlib Axes."""

from pcalab.plots.components import biplot, scores, scores_3d, scree
from pcalab.plots.pairs import correlation_heatmap, scatter_matrix

__all__ = ["biplot", "correlation_heatmap", "scatter_matrix", "scores", "scores_3d", "scree"]
