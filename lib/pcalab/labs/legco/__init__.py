"""The exercises of Lab 3.

Functions are tried on small made-up chambers, so marks do not depend on the votes that were loaded.
"""

from pcalab.exercises import Checker
from pcalab.labs.legco.energy import (
    centred_products,
    leading_values,
    leading_vectors,
    share_of_energy,
    sums,
    survives_ties,
)
from pcalab.labs.legco.maps import (
    division_scores,
    drawing,
    made_up_map,
    three_axes,
    three_scores,
    transposed_axes,
)
from pcalab.labs.legco.words import absence, heaviest_titles, other_words, yes_and_no
from pcalab.labs.upgraded import lesson_table, trying

__all__ = ["check", "lesson_table", "made_up_map", "trying"]

check = Checker()
check.provide(drawing=lambda draw_map, seed: drawing(lambda: draw_map, seed))

exercise = check.exercise("encode", "Exercise 1: encode the votes", of="encode")
exercise.part("Yes and No", yes_and_no)
exercise.part("the other three words", other_words)

exercise = check.exercise("scatter-matrix", "Exercise 2: the scatter matrix", of="scatter_matrix")
exercise.part("products of centred columns", centred_products)
exercise.part("sums over the members", sums)

exercise = check.exercise(
    "top-eigenpairs",
    "Exercise 3: the top eigenpairs",
    of="top_eigenpairs",
    once=["wrong-end", "smallest", "unpaired", "rows-reordered", "both-reversed"],
)
exercise.part("eigenvalues", leading_values)
exercise.part("eigenvectors", leading_vectors)
exercise.part("equal eigenvalues", survives_ties)

exercise = check.exercise("energy-share", "Exercise 4: the share of the energy", of="energy_share")
exercise.part("the share", share_of_energy, weight=2)

exercise = check.exercise("project-3d", "Exercise 5: the 3-D projection", of="project_3d")
exercise.part("W_3D", three_axes)
exercise.part("scores", three_scores)

exercise = check.exercise("draw-map", "Exercise 6: draw the map in 3-D", most_repairs=8)
exercise.part("points", lambda draw_map, drawing: drawing.points(), weight=2)
exercise.part("groups", lambda draw_map, drawing: drawing.classes())
exercise.part("axis labels", lambda draw_map, drawing: drawing.labels())

exercise = check.exercise(
    "division-map",
    "Exercise 7: reuse the decomposition",
    of="division_map",
    once=["centred-again"],
)
exercise.part("U", transposed_axes, weight=2)
exercise.part("division_scores", division_scores)

exercise = check.exercise("heaviest", "Exercise 8: what is a component about?", of="heaviest")
exercise.part("the titles", heaviest_titles, weight=2)

exercise = check.exercise(
    "absence-correlation", "Exercise 9: test the rival story", of="absence_correlation"
)
exercise.part("the correlation", absence, weight=2)
