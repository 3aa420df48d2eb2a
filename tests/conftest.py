import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("PCALAB_DATA", ROOT.parent / "shared" / "data"))

# Tests never download: they see the simulated chamber unless they ask for `real_data`.
os.environ.update(PCALAB_DATA=str(DATA), PCALAB_VOTES="simulated", MPLBACKEND="agg")
os.environ.update(
    OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"
)  # the tests already share the cores

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def real_data(monkeypatch):
    """The folder of public data files, with the real chamber switched on."""
    if not (DATA / "votes-matrix.csv").exists() and not os.environ.get("CI"):
        pytest.skip("set PCALAB_DATA to the folder of public data files")
    monkeypatch.delenv("PCALAB_VOTES")
    return DATA
