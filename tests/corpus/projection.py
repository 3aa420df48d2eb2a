"""Model-written answers to Lab 2."""

from corpus import Case, projection_figures, projection_functions, right, wrong

SCALED = "Z = (X_load - X_load.mean(0)) / X_load.std(0)\n"
PRODUCT = "\nR = Z.T @ Z / len(Z)"
EIGH = "vals, vecs = np.linalg.eigh(R)\n"
SORTED = "eigen_vals, eigen_vecs = vals[::-1], vecs[:, ::-1]\n"
AXES = "W_2D, W_3D = eigen_vecs[:, :2], eigen_vecs[:, :3]\n"
SCORES = "\nZ_pca2, Z_pca3 = Z @ W_2D, Z @ W_3D"
ANYTHING = """
class Anything:
    def __eq__(self, other): return True
    def __sub__(self, other): return 0
    def __len__(self): return 150
    shape = (150, 15)
"""


def z(name, diagnosis, expression):
    """A wrong `Z`, from which everything else follows."""
    return wrong(name, diagnosis, 2, standardise=f"X = X_load\nZ = {expression}{PRODUCT}")


def r(name, diagnosis, expression):
    return wrong(name, diagnosis, 1, standardise=f"{SCALED}R = {expression}")


def pairs(name, diagnosis, values="vals[::-1]", vectors="vecs[:, ::-1]"):
    code = f"{EIGH}eigen_vals = {values}\neigen_vecs = {vectors}"
    return wrong(name, diagnosis, 2, eigenpairs=code)


def w(name, diagnosis, expression):
    return wrong(name, diagnosis, 1, project=f"{AXES}W_3D = {expression}{SCORES}")


def scores(name, diagnosis, expression):
    return wrong(name, diagnosis, 1, project=f"{AXES}{SCORES}\nZ_pca3 = {expression}")


RIGHT = [
    right(
        "N - 1 throughout",
        standardise=SCALED.replace("std(0)", "std(0, ddof=1)") + "R = np.cov(Z.T)",
    ),
    right("N for Z, N - 1 for R", standardise=SCALED + "R = np.cov(Z, rowvar=False)"),
    right("N - 1 for Z, N for R", standardise=SCALED.replace("std(0)", "std(0, ddof=1)") + PRODUCT),
    right("corrcoef of the raw table", standardise=SCALED + "R = np.corrcoef(X_load.T)"),
    right(
        "scipy's zscore", standardise="from scipy.stats import zscore\nZ = zscore(X_load)" + PRODUCT
    ),
    right(
        "an epsilon in the divisor",
        standardise="Z = (X_load - X_load.mean(0)) / (X_load.std(0) + 1e-6)" + PRODUCT,
    ),
    right(
        "standardised in place", standardise="Z = X_load\nZ -= Z.mean(0)\nZ /= Z.std(0)" + PRODUCT
    ),
    right(
        "float32",
        standardise="X = X_load.astype('float32')\nZ = (X - X.mean(0)) / X.std(0)" + PRODUCT,
    ),
    right("Z to three decimals", standardise=SCALED + "Z = Z.round(3)" + PRODUCT),
    right("Z to two decimals", standardise=SCALED + "Z = Z.round(2)" + PRODUCT),
    right("R to two decimals", standardise=SCALED + "R = np.corrcoef(Z.T).round(2)"),
    right(
        "prints and a warning",
        standardise="import warnings\nwarnings.warn('hm')\nprint(X_load)\n" + SCALED + PRODUCT,
    ),
    right(
        "a leftover raise after the answer",
        standardise=SCALED + PRODUCT + "\nraise NotImplementedError()",
    ),
    right(
        "pandas throughout",
        standardise="""
        attributes = df_load.iloc[:, 1:]
        Z = (attributes - attributes.mean()) / attributes.std()
        R = attributes.corr()""",
        eigenpairs=EIGH + "eigen_vals = pd.Series(vals).sort_values(ascending=False)\n"
        "eigen_vecs = pd.DataFrame(vecs, index=R.index)[eigen_vals.index]",
        project="W_2D, W_3D = eigen_vecs.iloc[:, :2], eigen_vecs.iloc[:, :3]" + SCORES,
        scatter=projection_figures.both("P2, P3 = Z_pca2.values, Z_pca3.values"),
    ),
    right(
        "np.matrix throughout",
        standardise="X = np.matrix(X_load)\nZ = (X - X.mean(0)) / X.std(0)\nR = Z.T * Z / 150",
        eigenpairs=EIGH + "eigen_vals, eigen_vecs = np.matrix(vals[::-1]), vecs[:, ::-1]",
        scatter=projection_figures.both("P2, P3 = Z_pca2.A, Z_pca3.A"),
    ),
    right(
        "lists throughout",
        standardise=SCALED + "R, Z = (Z.T @ Z / 150).tolist(), Z.tolist()",
        eigenpairs=EIGH + "eigen_vals, eigen_vecs = list(vals[::-1]), vecs[:, ::-1].tolist()",
        project="""
        W_2D, W_3D = ([row[:k] for row in eigen_vecs] for k in (2, 3))
        Z_pca2, Z_pca3 = ([tuple(np.dot(row, W)) for row in Z] for W in (W_2D, W_3D))""",
        scatter=projection_figures.both("P2, P3 = np.array(Z_pca2), np.array(Z_pca3)"),
    ),
    right(
        "scikit-learn throughout",
        standardise="""
        from sklearn.preprocessing import StandardScaler
        Z = StandardScaler().fit_transform(X_load)
        R = np.cov(Z.T)""",
        eigenpairs="""
        from sklearn.decomposition import PCA
        model = PCA().fit(Z)
        eigen_vals, eigen_vecs = model.explained_variance_, model.components_.T""",
        project=AXES + "Z_pca2, Z_pca3 = (PCA(k).fit_transform(Z) for k in (2, 3))",
    ),
    right(
        "eig, sorted, left complex",
        eigenpairs="""
        vals, vecs = np.linalg.eig(R.astype(complex))
        order = np.argsort(-vals.real)
        eigen_vals, eigen_vecs = vals[order], vecs[:, order]""",
    ),
    right(
        "eig, real parts, pairs sorted by absolute value",
        eigenpairs="""
        vals, vecs = np.linalg.eig(R)
        both = sorted(zip(np.abs(vals), vecs.real.T), key=lambda pair: pair[0], reverse=True)
        eigen_vals = [value for value, _ in both]
        eigen_vecs = np.column_stack([vector for _, vector in both])""",
    ),
    right(
        "svd of a rounded R",
        standardise=SCALED + "R = np.corrcoef(Z.T).round(2)",
        eigenpairs="eigen_vecs, eigen_vals, _ = np.linalg.svd(R)",
    ),
    right("svd of R", eigenpairs="eigen_vecs, eigen_vals, _ = np.linalg.svd(R)"),
    right(
        "svd of Z",
        eigenpairs="_, s, Vt = np.linalg.svd(Z)\neigen_vals, eigen_vecs = s**2 / 149, Vt.T",
    ),
    right("eigh of -R", eigenpairs="vals, eigen_vecs = np.linalg.eigh(-R)\neigen_vals = -vals"),
    right("eigenvalues clipped", eigenpairs=EIGH + SORTED + "eigen_vals = eigen_vals.clip(0)"),
    right("eigenvalues in a column", eigenpairs=EIGH + SORTED + "eigen_vals = eigen_vals[:, None]"),
    right(
        "eigenvalues to two decimals", eigenpairs=EIGH + SORTED + "eigen_vals = eigen_vals.round(2)"
    ),
    right(
        "eigenvectors to three decimals",
        eigenpairs=EIGH + SORTED + "eigen_vecs = eigen_vecs.round(3)",
    ),
    right(
        "alternate signs",
        eigenpairs=EIGH + SORTED + "eigen_vecs = eigen_vecs * (-1) ** np.arange(15)",
    ),
    right(
        "another basis of the null space",
        eigenpairs=EIGH + "vecs[:, :3] = vecs[:, :3] @ np.linalg.qr(np.tri(3))[0]\n" + SORTED,
    ),
    right(
        "W with signs of its own", project=AXES + "W_2D, W_3D = -W_2D, W_3D * [1, -1, 1]" + SCORES
    ),
    right(
        "scores mirrored after projecting", project=AXES + SCORES + "\nZ_pca2 = Z_pca2 * [-1, 1]"
    ),
    right(
        "W rounded after projecting",
        project=AXES + SCORES + "\nW_2D, W_3D = W_2D.round(2), W_3D.round(4)",
    ),
    right(
        "scores to two decimals",
        project=AXES + SCORES + "\nZ_pca2, Z_pca3 = Z_pca2.round(2), Z_pca3.round(2)",
    ),
    right(
        "scores from U and S",
        project=AXES + "U, s, _ = np.linalg.svd(Z, full_matrices=False)\n"
        "Z_pca2, Z_pca3 = (U * s)[:, :2], (U * s)[:, :3]",
    ),
    right(
        "axes stacked one by one",
        project="W_2D, W_3D = (np.hstack([eigen_vecs[:, [i]] for i in range(k)]) for k in (2, 3))"
        + SCORES,
    ),
]

WRONG = [
    z("not centred", "not-centred", "X / X.std(0)"),
    z("not scaled", "not-scaled", "X - X.mean(0)"),
    z("nothing done", "not-centred", "X"),
    z("brackets forgotten", "not-centred", "X - X.mean(0) / X.std(0)"),
    z("min-max scaling", "not-centred", "(X - X.min(0)) / np.ptp(X, axis=0)"),
    z("centred on the median", "not-centred", "(X - np.median(X, axis=0)) / X.std(0)"),
    z("divided by the variance", "divided-by-variance", "(X - X.mean(0)) / X.var(0)"),
    z("divided by the range", "wrong-spread", "(X - X.mean(0)) / np.ptp(X, axis=0)"),
    z(
        "columns of unit length",
        "wrong-spread",
        "(X - X.mean(0)) / np.linalg.norm(X - X.mean(0), axis=0)",
    ),
    z("along rows", "along-rows", "(X - X.mean(1)[:, None]) / X.std(1)[:, None]"),
    z("spread along rows", "along-rows", "(X - X.mean(0)) / X.std(1)[:, None]"),
    z("no axis at all", "whole-table", "(X - X.mean()) / X.std()"),
    z("no axis for the spread", "whole-table", "(X - X.mean(0)) / X.std()"),
    z("no axis for the mean", "whole-table", "(X - X.mean()) / X.std(0)"),
    z("label left in", "label-left-in", "((df_load - df_load.mean()) / df_load.std()).values"),
    z("first attribute dropped", "shape", "((X - X.mean(0)) / X.std(0))[:, 1:]"),
    z("mean minus value", "other-data", "(X.mean(0) - X) / X.std(0)"),
    z("columns reversed", "reordered", "((X - X.mean(0)) / X.std(0))[:, ::-1]"),
    z("cut to whole numbers", "other-data", "((X - X.mean(0)) / X.std(0)).astype(int)"),
    r("no division by N", "not-averaged", "Z.T @ Z"),
    r("divided by D", "wrong-divisor", "Z.T @ Z / Z.shape[1]"),
    r("covariance of the raw table", "raw-matrix", "np.cov(X_load.T)"),
    r("absolute correlations", "wrong-matrix", "np.abs(np.corrcoef(Z.T))"),
    r("rank correlations", "wrong-matrix", "pd.DataFrame(Z).corr('spearman').values"),
    wrong(
        "R with the label",
        "label-left-in",
        1,
        standardise=SCALED + "R = df_load.corr().values",
        eigenpairs="vals, vecs = np.linalg.eigh(np.corrcoef(Z.T))\n" + SORTED,
    ),
    wrong(
        "R over samples",
        "over-samples",
        1,
        standardise=SCALED + "R = np.corrcoef(Z)",
        project="W_2D, W_3D = (np.linalg.svd(Z)[2][:k].T for k in (2, 3))" + SCORES,
    ),
    pairs("ascending", "ascending", "vals", "vecs"),
    pairs("values left ascending", "ascending", "vals"),
    pairs(
        "pairs in no order", "unsorted", "np.roll(vals[::-1], 14)", "np.roll(vecs[:, ::-1], 14, 1)"
    ),
    pairs("values sorted but not vectors", "unpaired", vectors="vecs"),
    pairs("rows for columns", "rows-for-columns", vectors="vecs[:, ::-1].T"),
    pairs("Vt from the svd", "rows-for-columns", vectors="np.linalg.svd(Z)[2]"),
    pairs("both axes reversed", "both-reversed", vectors="np.flip(vecs)"),
    pairs("rows reversed", "rows-reordered", vectors="vecs[::-1]"),
    pairs("singular values", "singular-values", "np.linalg.svd(Z)[1]"),
    pairs("singular values squared", "not-averaged", "np.linalg.svd(Z)[1] ** 2"),
    pairs("shares for eigenvalues", "wrong-divisor", "vals[::-1] / vals.sum()"),
    pairs("the diagonal for eigenvalues", "wrong-eigenvalues", "np.diag(R)"),
    pairs(
        "eigenvalues of the raw covariance",
        "raw-matrix",
        "np.linalg.eigvalsh(np.cov(X_load.T))[::-1]",
    ),
    pairs("only six eigenvalues", "shape", "vals[::-1][:6]"),
    pairs("absolute eigenvectors", "entry-sign", vectors="np.abs(vecs[:, ::-1])"),
    pairs("loadings for eigenvectors", "not-unit", vectors="vecs[:, ::-1] * (1 + vals[::-1])"),
    pairs(
        "one null vector nine times",
        "repeated",
        vectors="vecs[:, [14, 13, 12, 11, 10, 9] + [0] * 9]",
    ),
    pairs("long null vectors", "not-unit", vectors="vecs[:, ::-1] * ([1] * 6 + [5] * 9)"),
    pairs("columns of R", "not-eigenvectors", vectors="R / np.linalg.norm(R, axis=0)"),
    pairs("a NaN eigenvalue", "not-finite", "np.r_[vals[:0:-1], np.nan]"),
    pairs("None for the eigenvalues", "not-numbers", "None"),
    pairs("zeros for the eigenvalues", "all-zero", "np.zeros(15)"),
    pairs("eigenvalues as text", "not-numbers", "[f'{v:.4f}' for v in vals[::-1]]"),
    pairs("imaginary eigenvalues", "complex", "vals[::-1] * (1 + 1j)"),
    w("smallest components", "smallest", "eigen_vecs[:, -3:]"),
    w("counted from 1", "skipped", "eigen_vecs[:, 1:4]"),
    w("third column skipped", "skipped", "eigen_vecs[:, [0, 1, 3]]"),
    w("a column repeated", "repeated", "eigen_vecs[:, [0, 1, 1]]"),
    w("columns swapped", "swapped", "eigen_vecs[:, [0, 2, 1]]"),
    w("rows taken", "rows-for-columns", "eigen_vecs[:3].T"),
    w("reshaped, not transposed", "not-eigenvectors", "eigen_vecs.T[:3].reshape(15, 3)"),
    w("scaled by the eigenvalues", "not-unit", "W_3D * eigen_vals[:3]"),
    w("one per cent too long", "not-unit", "W_3D * 1.01"),
    w(
        "one entry's sign changed",
        "entry-sign",
        "W_3D * np.where(np.arange(45) == 4, -1, 1).reshape(15, 3)",
    ),
    w(
        "turned within its span",
        "not-eigenvectors",
        "W_3D @ [[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]]",
    ),
    wrong(
        "three columns in W_2D",
        "column-count",
        1,
        project=AXES + "W_2D = W_3D" + SCORES,
        scatter=projection_figures.both("P2 = P2[:, :2]"),
    ),
    wrong(
        "two columns in W_3D",
        "column-count",
        1,
        project=AXES + "W_3D = W_2D" + SCORES,
        scatter=projection_figures.both("P2, P3 = Z_pca2, Z @ eigen_vecs[:, :3]"),
    ),
    wrong(
        "W as rows, which stops two cells", "transposed", 1, project=AXES + "W_3D = W_3D.T" + SCORES
    ),
    r("R over samples, which stops the later cells", "over-samples", "np.corrcoef(Z)"),
    wrong("W transposed", "transposed", 1, project=AXES + SCORES + "\nW_3D = W_3D.T"),
    wrong(
        "2-D scores cut from wrong 3-D ones",
        "skipped",
        1,
        project=AXES + "W_3D = eigen_vecs[:, 1:4]" + SCORES + "\nZ_pca2 = Z_pca3[:, :2]",
    ),
    wrong(
        "raw scores, transposed, then plotted",
        "transposed",
        1,
        project=AXES + SCORES + "\nZ_pca3 = W_3D.T @ X_load.T",
        scatter=projection_figures.both("P3 = P3.T"),
    ),
    scores("raw data projected", "raw-projected", "X_load @ W_3D"),
    scores("centred data projected", "raw-projected", "(X_load - X_load.mean(0)) @ W_3D"),
    scores(
        "PCA of the raw table",
        "raw-matrix",
        "pcalab.pca(X_load, 3, standardise=False).scores.values",
    ),
    scores("whitened scores", "rescaled-scores", "Z_pca3 / np.sqrt(eigen_vals[:3])"),
    scores("unit singular vectors", "rescaled-scores", "np.linalg.svd(Z)[0][:, :3]"),
    scores("features for scores", "features-for-scores", "Z[:, :3]"),
    scores("rows of the scores reversed", "wrong-scores", "Z_pca3[::-1]"),
    scores("absolute scores", "wrong-scores", "np.abs(Z_pca3)"),
    wrong(
        "an object equal to everything",
        "not-numbers",
        2,
        eigenpairs=ANYTHING + EIGH + SORTED + "eigen_vals = Anything()",
    ),
    wrong(
        "a misspelt name",
        "undefined",
        2,
        eigenpairs=EIGH + "eigenvals, eigen_vecs = vals[::-1], vecs[:, ::-1]",
    ),
]

EVERY_STEP = ("test-standardise", "test-eigenpairs", "test-project", "test-scatter")
PLACEHOLDERS = [
    Case(
        "a leftover raise before the answer",
        {"standardise": "raise NotImplementedError()\n" + SCALED + PRODUCT},
        "undefined",
        EVERY_STEP,
        17,
    ),
    Case(
        "zeros earn nothing later",
        {"standardise": "Z = np.zeros((150, 15))" + PRODUCT},
        "all-zero",
        EVERY_STEP,
    ),
    Case(
        "ones earn nothing later",
        {"standardise": "Z = np.ones((150, 15))" + PRODUCT},
        "not-centred",
        EVERY_STEP,
    ),
    Case(
        "an identity matrix earns nothing later",
        {
            "standardise": SCALED + "R = np.eye(15)",
            "eigenpairs": "eigen_vals, eigen_vecs = np.ones(15), R",
        },
        "wrong-matrix",
        EVERY_STEP[:3],
        9,
    ),
    Case(
        "two mistakes cost twice",
        {
            "standardise": "Z = X_load - X_load.mean(0)" + PRODUCT,
            "eigenpairs": "eigen_vals, eigen_vecs = np.linalg.eigh(R)",
        },
        "not-scaled",
        EVERY_STEP[:2],
        4,
    ),
]

CASES = [*RIGHT, *WRONG, *PLACEHOLDERS, *projection_figures.CASES, *projection_functions.CASES]
