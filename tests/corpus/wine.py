"""Model-written answers to Lab 1."""

from textwrap import indent

import pcalab
from corpus import Case, right, wrong

GROUPS = 'class_means = wine.groupby("Class label")'
PRODUCT = "\nR = Z.T @ Z / len(Z)"
EIGH = "vals, vecs = np.linalg.eigh(R)\n"
ALONG = "def variance_along(R, w):\n    "
SHARES = "shares = eigen_vals / eigen_vals.sum()\n"
TOTALS = "\ncumulative = np.cumsum(shares)"
SCORES = "\nZ_pca = Z @ W_3D"
PANEL = """
fig, ax = plt.subplots(subplot_kw={"projection": "3d"})
ax.set(xlabel="PC 1", ylabel="PC 2", zlabel="PC 3")
"""
WINE = pcalab.load_wine()
FIT = pcalab.pca(WINE, hue="Class label")
VALUES, VECTORS, POINTS = (
    each.to_numpy().round(8).tolist()
    for each in (FIT.eigenvalues, FIT.axes, FIT.scores.iloc[:, :3])
)
MEANS = WINE.groupby("Class label").mean().round(2).to_numpy().tolist()
PAIRS = "eigen_vals, eigen_vecs = vals[::-1], vecs[:, ::-1]\n"
OD = "OD280/OD315 of diluted wines"


def chosen(name, diagnosis, *names):
    return wrong(name, diagnosis, 1, predictors=f"hue_predictors = {list(names)}")


RIGHT = [
    right("means to one decimal", class_means=GROUPS + ".mean().round(1)"),
    right(
        "means in a dict",
        class_means="class_means = {c: X_wine[Y_wine == c].mean(0) for c in (3, 1, 2)}",
    ),
    right(
        "predictors shortened and respelt",
        predictors="hue_predictors = ['OD280/OD315', 'Malic', 'Colour intensity']",
    ),
    right(
        "means by masks",
        class_means="class_means = [X_wine[Y_wine == c].mean(0) for c in (1, 2, 3)]",
    ),
    right("means with the label as a column", class_means=GROUPS + ".mean().reset_index()"),
    right(
        "means by pivot_table, which sorts the columns",
        class_means="class_means = wine.pivot_table(index='Class label')",
    ),
    right("means rounded and turned for reading", class_means=GROUPS + ".mean().round(2).T"),
    right("means by agg", class_means=GROUPS + ".agg(['mean'])"),
    right("means sorted by a feature", class_means=GROUPS + ".mean().sort_values('Alcohol')"),
    right(
        "means with renamed rows", class_means=GROUPS + ".mean().rename(index='Cultivar {}'.format)"
    ),
    right(
        "Z by pandas",
        standardise="Z = wine[features].apply(lambda c: (c - c.mean()) / c.std())\nR = Z.corr()",
        project="W_3D = eigen_vecs[:, :3]\nZ_pca = Z.dot(W_3D).to_numpy()",
    ),
    right(
        "R entry by entry",
        standardise="""
        Z = np.column_stack([(x - x.mean()) / x.std() for x in X_wine.T])
        R = np.array([[np.mean(a * b) for a in Z.T] for b in Z.T])""",
    ),
    right(
        "the other set of predictors",
        predictors=f"hue_predictors = ('{OD}', 'Malic acid', 'Color intensity')",
    ),
    right(
        "predictors as a set, in lower case",
        predictors="hue_predictors = {'flavanoids', 'malic acid', 'color intensity'}",
    ),
    right("predictors as an Index", predictors="hue_predictors = wine.columns[[2, 7, 10]]"),
    right(
        "w normalised first",
        variance_along=ALONG + "u = w / np.linalg.norm(w)\n    return u.dot(R).dot(u)",
    ),
    right(
        "w as a column",
        variance_along=ALONG + "w = np.matrix(w).T\n    return w.T * R * w / (w.T * w)",
    ),
    right(
        "a double sum",
        variance_along=ALONG + "return float((R * np.outer(w, w)).sum() / sum(w**2))",
    ),
    right(
        "eig and a key",
        eigenpairs="""
        vals, vecs = np.linalg.eig(R)
        order = sorted(range(13), key=lambda i: -vals[i].real)
        eigen_vals, eigen_vecs = vals[order], vecs[:, order]""",
    ),
    right(
        "shares of 13, with N - 1",
        standardise="Z = (X_wine - X_wine.mean(0)) / X_wine.std(0)\nR = np.cov(Z.T)",
        explained="shares = eigen_vals / 13" + TOTALS,
    ),
    right(
        "shares in a loop",
        explained="""
        shares = [value / sum(eigen_vals) for value in eigen_vals]
        cumulative = [sum(shares[: i + 1]) for i in range(13)]""",
    ),
    right("shares rounded before adding", explained=SHARES + "shares = shares.round(2)" + TOTALS),
    right(
        "shares as a Series",
        explained=SHARES + "shares = pd.Series(shares)\ncumulative = shares.cumsum()",
    ),
    right("every axis mirrored", project="W_3D = -eigen_vecs[:, :3]" + SCORES),
    right(
        "coordinates named X, Y and Z",
        scatter=PANEL + "X, Y, Z = Z_pca.T\nax.scatter(X, Y, Z, c=Y_wine)",
    ),
    right(
        "scores added to the table",
        scatter=PANEL
        + """
wine[["a", "b", "c"]] = Z_pca
for name, part in wine.groupby("Class label"):
    ax.plot(part.a, part.b, part.c, MARKERS[name], label=f"class_{name - 1}")
fig.legend()
plt.show()""",
    ),
]

WRONG = [
    wrong(
        "means of all the wines",
        "not-grouped",
        1,
        class_means="class_means = wine[features].mean()",
    ),
    wrong("means of every column", "not-grouped", 1, class_means="class_means = wine.mean()"),
    wrong("medians", "other-summary", 1, class_means=GROUPS + ".median()"),
    wrong("totals", "other-summary", 1, class_means=GROUPS + ".sum()"),
    wrong("the first of each class", "wrong-means", 1, class_means=GROUPS + ".first()"),
    wrong(
        "one small feature wrong", "wrong-means", 1, class_means=GROUPS + ".mean().assign(Hue=1.0)"
    ),
    wrong("groups never summarised", "not-numbers", 1, class_means=GROUPS),
    wrong(
        "classes counted from 0",
        "not-finite",
        1,
        class_means="class_means = [X_wine[Y_wine == c].mean(0) for c in range(3)]",
    ),
    wrong("wine not scaled", "not-scaled", 2, standardise="Z = X_wine - X_wine.mean(0)" + PRODUCT),
    wrong("wine not centred", "not-centred", 2, standardise="Z = X_wine / X_wine.std(0)" + PRODUCT),
    wrong(
        "wine divided by the variance",
        "divided-by-variance",
        2,
        standardise="Z = (X_wine - X_wine.mean(0)) / X_wine.var(0)" + PRODUCT,
    ),
    wrong(
        "wine with its label",
        "label-left-in",
        2,
        standardise="Z = ((wine - wine.mean()) / wine.std()).values" + PRODUCT,
    ),
    wrong(
        "the table overwritten",
        "other-data",
        2,
        standardise="X_wine = np.log(X_wine)\nZ = (X_wine - X_wine.mean(0)) / X_wine.std(0)"
        + PRODUCT,
    ),
    wrong(
        "wine's R not averaged",
        "not-averaged",
        1,
        standardise="Z = (X_wine - X_wine.mean(0)) / X_wine.std(0)\nR = Z.T @ Z",
    ),
    chosen("the three strongest", "redundant-predictors", OD, "Malic acid", "Flavanoids"),
    chosen("positive correlations only", "weak-predictor", OD, "Flavanoids", "Total phenols"),
    chosen("Hue itself", "target-chosen", "Hue", "Malic acid", "Flavanoids"),
    chosen("two predictors", "not-names", "Malic acid", "Flavanoids"),
    chosen("a predictor twice", "not-names", "Malic acid", "Malic acid", "Flavanoids"),
    chosen("the label as a predictor", "not-names", "Class label", "Malic acid", "Color intensity"),
    wrong("length not divided out", "length-matters", 1, variance_along=ALONG + "return w @ R @ w"),
    wrong(
        "length divided out once",
        "length-matters",
        1,
        variance_along=ALONG + "return w @ R @ w / np.linalg.norm(w)",
    ),
    wrong(
        "w normalised in place",
        "changes-input",
        1,
        variance_along=ALONG + "w /= np.linalg.norm(w)\n    return w @ R @ w",
    ),
    wrong(
        "a standard deviation",
        "sd-along-axis",
        1,
        variance_along=ALONG + "return (w @ R @ w / (w @ w)) ** 0.5",
    ),
    wrong(
        "products entry by entry",
        "wrong-variance",
        2,
        variance_along=ALONG + "return (w * R * w).sum() / (w @ w)",
    ),
    wrong(
        "no brackets", "brackets-missing", 1, variance_along=ALONG + "return w.T @ R @ w / w.T @ w"
    ),
    wrong("mean never called", "not-numbers", 1, class_means=GROUPS + ".mean"),
    wrong(
        "a figure for each cultivar",
        "one-class-drawn",
        2,
        scatter="for c in (1, 2, 3):" + indent(PANEL + "ax.scatter(*Z_pca[Y_wine == c].T)", "    "),
    ),
    wrong(
        "a matrix for a variance",
        "shape",
        2,
        variance_along=ALONG + "return w.T * R * w / (w.T * w)",
    ),
    wrong(
        "two dimensions only",
        "wrong-variance",
        2,
        variance_along=ALONG + "return 1 + 2 * R[0, 1] * w[0] * w[1] / (w @ w)",
    ),
    wrong(
        "wine's pairs ascending",
        "ascending",
        2,
        eigenpairs="eigen_vals, eigen_vecs = np.linalg.eigh(R)",
    ),
    wrong(
        "wine's vectors unsorted",
        "unpaired",
        2,
        eigenpairs=EIGH + "eigen_vals, eigen_vecs = vals[::-1], vecs",
    ),
    wrong(
        "wine's rows sorted",
        "rows-reordered",
        2,
        eigenpairs=EIGH + "o = np.argsort(-vals)\neigen_vals, eigen_vecs = vals[o], vecs[o]",
    ),
    wrong(
        "wine's singular values",
        "singular-values",
        2,
        eigenpairs="_, eigen_vals, Vt = np.linalg.svd(Z)\neigen_vecs = Vt.T",
    ),
    wrong("percentages", "percentages", 1, explained="shares = 100 * eigen_vals / 13" + TOTALS),
    wrong(
        "shares of the largest",
        "wrong-total",
        1,
        explained="shares = eigen_vals / eigen_vals[0]" + TOTALS,
    ),
    wrong(
        "shares of squares",
        "wrong-shares",
        1,
        explained="shares = eigen_vals**2 / sum(eigen_vals**2)" + TOTALS,
    ),
    wrong(
        "shares sorted upwards",
        "ascending",
        1,
        explained="shares = sorted(eigen_vals / 13)" + TOTALS,
    ),
    wrong(
        "eigenvalues added up",
        "not-cumulative",
        1,
        explained=SHARES + "cumulative = eigen_vals.cumsum()",
    ),
    wrong(
        "a total that lags by one",
        "not-cumulative",
        1,
        explained=SHARES + "cumulative = [shares[:i].sum() for i in range(13)]",
    ),
    wrong("wine's first axis skipped", "skipped", 1, project="W_3D = eigen_vecs[:, 1:4]" + SCORES),
    wrong(
        "the smallest weight's sign changed",
        "entry-sign",
        1,
        project="W_3D = eigen_vecs[:, :3].copy()\nW_3D[2, 0] *= -1" + SCORES,
    ),
    wrong(
        "raw wine projected",
        "raw-projected",
        1,
        project="W_3D = eigen_vecs[:, :3]\nZ_pca = X_wine @ W_3D",
    ),
    wrong(
        "a flat plot with sizes",
        "third-as-size",
        3,
        scatter="fig = plt.figure()\nplt.scatter(*Z_pca.T, c=Y_wine)",
    ),
    wrong(
        "cultivars counted from 0",
        "class-missing",
        2,
        scatter=PANEL + "for c in range(3): ax.scatter(*Z_pca[Y_wine == c].T)",
    ),
    wrong(
        "cultivars in equal thirds",
        "classes-mixed",
        0.5,
        scatter=PANEL + "for part in np.array_split(Z_pca, 3): ax.scatter(*part.T)",
    ),
    wrong(
        "labelled with features",
        "label-wrong",
        0.5,
        scatter=PANEL + "ax.scatter(*Z_pca.T, c=Y_wine)\nax.set_xlabel('Alcohol')",
    ),
]

PASTED = [
    wrong(
        "means pasted into a frame",
        "pasted",
        1,
        class_means=f"class_means = pd.DataFrame({MEANS}, [1, 2, 3], features)",
    ),
    wrong(
        "eigenvalues pasted",
        "pasted",
        2,
        eigenpairs=f"{EIGH}{PAIRS}eigen_vals = np.array({VALUES})",
    ),
    wrong(
        "eigenpairs pasted in an earlier cell",
        "pasted",
        4,
        eigenpairs="eigen_vals, eigen_vecs = np.array(seen[0]), np.array(seen[1])",
        class_means=f"{GROUPS}.mean()\nseen = {VALUES}, {VECTORS}",
    ),
    wrong(
        "scores pasted, and then plotted",
        "pasted",
        1,
        project=f"W_3D = eigen_vecs[:, :3]\nZ_pca = np.array({POINTS})",
    ),
    wrong(
        "points pasted into the plot",
        "pasted",
        2,
        scatter=f"{PANEL}ax.scatter(*np.array({POINTS}).T, c=Y_wine)",
    ),
    wrong(
        "shares pasted, and then added up",
        "pasted",
        1,
        explained=f"shares = {FIT.ratios.round(3).tolist()}{TOTALS}",
        standardise="Z = np.matrix((X_wine - X_wine.mean(0)) / X_wine.std(0))\nR = np.cov(Z.T)",
        project="W_3D = eigen_vecs[:, :3]\nZ_pca = np.asarray(Z @ W_3D)",
    ),
    right(
        "eigenvalues compared with pasted ones",
        eigenpairs=f"{EIGH}{PAIRS}eigen_vals = eigen_vals.round(8)\nexpected = {VALUES}",
    ),
    right(
        "eigenvalues from the student's own copy, and then compared",
        eigenpairs=f"""
        from sklearn.datasets import load_wine
        vals, vecs = np.linalg.eigh(np.corrcoef(load_wine().data.T))
        {PAIRS}
        print(np.allclose(eigen_vals, {VALUES}))""",
    ),
    right(
        "eigenvalues from a helper in an earlier cell, and then asserted",
        class_means=f"{GROUPS}.mean()\ndef pairs(): return np.linalg.eigh(np.corrcoef(X_wine.T))",
        eigenpairs=f"vals, vecs = pairs()\n{PAIRS}assert np.allclose(eigen_vals, {VALUES})",
    ),
]

STOPPED = [
    wrong(
        "R over wines, which stops Exercise 7",
        "over-samples",
        1,
        standardise="Z = (X_wine - X_wine.mean(0)) / X_wine.std(0)\nR = np.corrcoef(Z)",
    ),
    wrong(
        "rows for W, which stops its cell",
        "transposed",
        1,
        project="W_3D = eigen_vecs[:3]" + SCORES,
    ),
    wrong("one column for W", "shape", 1, project="W_3D = eigen_vecs[:, 3]" + SCORES),
    wrong(
        "a comma after Z",
        "wrapped",
        2,
        standardise="Z = (X_wine - X_wine.mean(0)) / X_wine.std(0)," + PRODUCT,
    ),
    wrong(
        "a second slip in the cell that was stopped",
        "transposed",
        2,
        project="W_3D = eigen_vecs[:3]\nZ_pca = X_wine @ W_3D",
    ),
    Case(
        "a slip, and then a blank",
        {"eigenpairs": "eigen_vals, eigen_vecs = np.linalg.eigh(R)", "explained": "shares = ..."},
        "ascending",
        ("test-eigenpairs", "test-explained"),
        4,
    ),
]

CASES = [*RIGHT, *WRONG, *PASTED, *STOPPED]
