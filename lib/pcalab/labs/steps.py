"""What Labs 1 and 2 know of the first steps of PCA, for the exercises that instructors add."""

from pcalab.exercises import Checker


def know_the_steps(check: Checker) -> None:
    """Let `check.answer` follow through from the first steps. The lab must provide `given`."""
    check.know(
        Z=lambda given: [given.data * by for by in given.stretches],
        R=lambda given: [given.spectrum.matrix * by for by in given.conventions],
        eigen_vals=lambda given: [given.spectrum.padded * by for by in given.conventions],
        eigen_vecs=lambda given: [given.spectrum.vectors],
        W_2D=lambda given: [given.spectrum.vectors[:, :2]],
        W_3D=lambda given: [given.spectrum.vectors[:, :3]],
    )
