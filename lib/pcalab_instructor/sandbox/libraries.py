"""The libraries that a fork server imports ahead, so that no submission waits for them."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

SCIPY = ["numpy", "scipy.linalg", "scipy.sparse.linalg", "scipy.stats"]
# These are known to be safe to import before a fork. Each comes with its most used modules.
FAMILIES = {
    "numpy": ["numpy", "numpy.random"],
    "pandas": ["numpy", "numpy.random", "pandas"],
    "matplotlib": ["numpy", "numpy.random", "matplotlib.pyplot"],
    "scipy": SCIPY,
    "sklearn": [*SCIPY, "sklearn.decomposition", "sklearn.pipeline"],
    "seaborn": [*SCIPY, "pandas", "matplotlib.pyplot", "seaborn"],
    "networkx": ["networkx"],
    "sympy": ["sympy"],
    "statsmodels": [],
    "mpl_toolkits": [],
    "PIL": [],
    "pooch": [],
    "pcalab": [],
}
# matplotlib's parser of formulas is as slow to make as a library is to import, so it counts as one.
FORMULAS, MAY_DRAW_FORMULA = "formulas in matplotlib", re.compile(r"\$|semilog|log(log|[xy'\"])")
FIRST_FIGURE = """
import matplotlib.pyplot as plt
fig = plt.figure()
fig.add_subplot(121, xlabel="One").scatter([0, 1], [0, 1], label="Two")
fig.add_subplot(122, projection="3d", title="Three").scatter([0, 1], [0, 1], [0, 1])
fig.legend()
"""
FIRST_FORMULA = "import matplotlib.pyplot as plt\nplt.figure().gca().set_title('$x_1$')"
FIRST_TABLE = "import pandas\npandas.DataFrame({'a': [0.5, 1], 'b': ['c', 'd']}).describe()"


def named_in(words: set[str]) -> list[str]:
    """The modules to import for code that has these words in it."""
    return [module for family in FAMILIES if family in words for module in FAMILIES[family]]


def of_families(modules: Iterable[str]) -> list[str]:
    """Those of `modules` that are safe to import ahead."""
    return [name for name in modules if name.partition(".")[0] in FAMILIES]


def preload(modules: list[str], rehearse: bool) -> None:
    """Import `modules`. To `rehearse` is to use each big library, whose first use is slow too."""
    from pcalab_instructor.sandbox import adaptations, memory, shell

    before = set(sys.modules)
    for name in modules:
        with suppress(Exception):  # it is not installed, so a notebook that needs it will say so
            import_module(name)
    new = sys.modules.keys() - before
    if "matplotlib.pyplot" in new:
        shell.rehearse("%matplotlib inline")
        adaptations.keep_figures_inline()
    first_uses = {"matplotlib.pyplot": FIRST_FIGURE, "pandas": FIRST_TABLE}
    rehearsals = [code for name, code in first_uses.items() if rehearse and name in new]
    for code in rehearsals:
        shell.rehearse(code)
    if FORMULAS in modules and "matplotlib.pyplot" in sys.modules:
        shell.rehearse(FIRST_FORMULA)
    if rehearsals:
        memory.fill_gaps()
