"""The exercises of Lab 4."""

from pcalab.exercises import Checker
from pcalab.labs.pitfalls.counting import kaiser_count, repeatable, share_count, shuffled
from pcalab.labs.pitfalls.new_rows import training_axes, training_scaling
from pcalab.labs.pitfalls.reading import any_classes, equal_classes, loading_signs, loading_sizes
from pcalab.labs.pitfalls.rebuilding import about_the_mean, along_the_axes
from pcalab.labs.pitfalls.stability import (
    direction_without,
    either_sign,
    in_degrees,
    same_axis,
    unit_without,
)
from pcalab.labs.pitfalls.units import proportions, whole
from pcalab.labs.upgraded import trying

__all__ = ["check", "trying"]

check = Checker()
_WRONG_AXIS = ["smallest", "skipped", "rows-for-columns"]

exercise = check.exercise(
    "variance-shares",
    "Exercise 1: who holds the variance?",
    of="variance_shares",
    once=["along-rows", "not-by-feature"],
)
exercise.part("in proportion to the variances", proportions)
exercise.part("adding up to 1", whole)

exercise = check.exercise("rules-of-thumb", "Exercise 2: two rules of thumb", of="rules_of_thumb")
exercise.part("Kaiser's rule", kaiser_count)
exercise.part("reaching the share", share_count)

exercise = check.exercise(
    "shuffle-columns", "Exercise 3: break the correlations", of="shuffle_columns"
)
exercise.part("each column shuffled on its own", shuffled, weight=2)
exercise.part("following the seed", repeatable)

exercise = check.exercise(
    "rebuild", "Exercise 4: there and back", of="rebuild", once=["unasked-scaling"]
)
exercise.part("what the axes keep", along_the_axes, weight=2)
exercise.part("the mean", about_the_mean)

exercise = check.exercise(
    "first-axis-without",
    "Exercise 5: leave one out",
    of="first_axis_without",
    own_work=True,
    once=["row-kept", "stale-mean", "not-centred", "unasked-scaling", *_WRONG_AXIS],
)
exercise.part("the direction", direction_without, weight=2)
exercise.part("a unit vector", unit_without)

exercise = check.exercise(
    "angle-between", "Exercise 6: the angle between two axes", of="angle_between"
)
exercise.part("the angle", in_degrees)
exercise.part("either sign", either_sign)
exercise.part("an axis and itself", same_axis)

exercise = check.exercise(
    "loadings-of", "Exercise 7: the arrows", of="loadings_of", once=["signs-lost"]
)
exercise.part("sizes", loading_sizes)
exercise.part("signs", loading_signs)

exercise = check.exercise(
    "between-share",
    "Exercise 8: variance between classes",
    of="between_share",
    once=["percentages", "within-classes", "not-own-variance"],
)
exercise.part("classes of equal size", equal_classes)
exercise.part("any classes", any_classes)

exercise = check.exercise(
    "project-new", "Exercise 9: project new rows", of="project_new", own_work=True
)
exercise.part("axes from the training rows", training_axes, weight=2)
exercise.part("mean and spread from the training rows", training_scaling, weight=2)
