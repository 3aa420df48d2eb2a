"""Checks of Lab 4's functions. Each public check is called as `check(function, seed=0)`."""

from pcalab.checks.pitfalls.counting import kaiser_count, repeatable, share_count, shuffled
from pcalab.checks.pitfalls.new_rows import training_axes, training_scaling
from pcalab.checks.pitfalls.reading import any_classes, equal_classes, loading_signs, loading_sizes
from pcalab.checks.pitfalls.rebuilding import about_the_mean, along_the_axes
from pcalab.checks.pitfalls.stability import (
    direction_without,
    either_sign,
    in_degrees,
    same_axis,
    unit_without,
)
from pcalab.checks.pitfalls.units import proportions, whole
from pcalab.checks.trials import trying

__all__ = [
    "about_the_mean",
    "along_the_axes",
    "any_classes",
    "direction_without",
    "either_sign",
    "equal_classes",
    "in_degrees",
    "kaiser_count",
    "loading_signs",
    "loading_sizes",
    "proportions",
    "repeatable",
    "same_axis",
    "share_count",
    "shuffled",
    "training_axes",
    "training_scaling",
    "trying",
    "unit_without",
    "whole",
]
