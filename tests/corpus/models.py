"""Model-written answers to Lab 5."""

from textwrap import dedent, indent

from corpus import Case, right, wrong

SVD = "U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)"
RAW = "U, s, Vt = np.linalg.svd(X, full_matrices=False)"
SCALED = "U, s, Vt = np.linalg.svd((X - X.mean(0)) / X.std(0), full_matrices=False)"
EIGH = "values, V = np.linalg.eigh(np.cov(X, rowvar=False))"
OWN = "mine = np.random.default_rng(0).normal(size=(40, 12))\n"
LDA = "LinearDiscriminantAnalysis"


def function(signature):
    """A maker of answers: it takes the lines of the body, and gives a keyword for a case."""
    name = signature.partition("(")[0]
    return lambda *lines: {
        name: f"def {signature}:\n" + indent("\n".join(map(dedent, lines)), "    ")
    }


svd_pca = function("svd_pca(X)")
make_model = function("make_model(k)")
folds = function("fold_accuracies(model, X, y, folds)")
whiten = function("whiten(X, k)")
pcr = function("pcr(X, y, k)")
row_errors = function("row_errors(train, new, k)")
kernel = function("kernel_scores(K, k)")


def my_pca(
    fit=f"self.mean_ = X.mean(axis=0); {SVD}; self.axes_ = Vt[:self.k].T; return self",
    transform="return (X - self.mean_) @ self.axes_",
    inverse="return scores @ self.axes_.T + self.mean_",
):
    code = f"""
        class MyPCA(TransformerMixin, BaseEstimator):
            def __init__(self, k):
                self.k = k
            def fit(self, X, y=None):
                {fit}
            def transform(self, X):
                {transform}
            def inverse_transform(self, scores):
                {inverse}
        """
    return {"my_pca": code}


def keeps(axes, decomposition=SVD, mean="X.mean(axis=0)", end="return self"):
    """The body of a `fit`."""
    return f"self.mean_ = {mean}; {decomposition}; self.axes_ = {axes}; {end}"


def each_fold(fit="folds != f", score="folds == f", over="range(folds.max() + 1)", end="found"):
    return folds(
        "found = []",
        f"for f in {over}:\n    model.fit(X[{fit}], y[{fit}])"
        f"\n    found.append(model.score(X[{score}], y[{score}]))",
        f"return {end}",
    )


def regression(terms="U[:, :k].T @ y / s[:k]", start="y.mean() - X.mean(0) @ b", svd=SVD):
    return pcr(svd, f"b = Vt[:k].T @ ({terms})", f"return b, {start}")


def gaps(end="(gap**2).sum(axis=1)", fit="train", mean="train.mean(0)", svd=SVD, back="+ mean"):
    return row_errors(
        f"X, mean = {fit}, {mean}",
        svd,
        f"gap = new - ((new - mean) @ Vt[:k].T @ Vt[:k] {back})",
        f"return {end}",
    )


def eigenvectors(end, matrix="H @ K @ H"):
    return kernel(
        "H = np.eye(len(K)) - 1 / len(K)",
        f"values, V = np.linalg.eigh({matrix})",
        "values, V = values[::-1].clip(0), V[:, ::-1]",
        f"return {end}",
    )


REUSING = {
    **whiten("T = MyPCA(k).fit_transform(X)", "return T / T.std(0)"),
    **pcr(
        "p = MyPCA(k).fit(X)",
        "b = p.axes_ @ np.linalg.lstsq(p.transform(X), y)[0]",
        "return b, y.mean() - p.mean_ @ b",
    ),
    **row_errors(
        "p = MyPCA(k).fit(train)",
        "return ((new - p.inverse_transform(p.transform(new))) ** 2).sum(1)",
    ),
}
BLANK = "raise NotImplementedError()"


def several(name, diagnosis, cost, losing, **answers):
    """A case that loses marks in the tests of the answers named in `losing`."""
    tests = tuple(f"test-{each}" for each in losing.split())
    return Case(name, right(name, **answers).answers, diagnosis, tests, cost)


CASES = [
    # One slip costs once
    right("a right class, used again", **REUSING),
    wrong("a class with k fixed", "k-fixed", 2, **my_pca(keeps("Vt[:2].T")), **REUSING),
    wrong("a blank class, used again", "unfinished", 5, **my_pca(BLANK, BLANK, BLANK), **REUSING),
    wrong(
        "a class for 64 pixels",
        "typed-in",
        2,
        **my_pca(keeps("Vt[:self.k].T", mean="X.mean(0).reshape(64)")),
    ),
    wrong(
        "a class with two slips",
        "k-fixed",
        3,
        **my_pca(keeps("Vt[:2].T"), inverse="return scores @ self.axes_.T"),
    ),
    wrong(
        "a class that calls a wrong svd_pca",
        "rows-for-columns",
        1,
        **svd_pca(SVD, "return s**2 / len(X), Vt"),
        **my_pca(keeps("svd_pca(X)[1][:, :self.k]")),
    ),
    several(
        "a wrong class, and a slip in using it",
        "smallest",
        3,
        "my-pca whiten",
        **my_pca(keeps("Vt[-self.k:].T")),
        **whiten("return MyPCA(k).fit_transform(X)"),
    ),
    several(
        "two answers that only call each other",
        "raises",
        8,
        "svd-pca my-pca",
        **svd_pca("W = MyPCA(X.shape[1]).fit(X).axes_", "return (X @ W).var(0), W"),
        **my_pca(keeps("svd_pca(X)[1][:, :self.k]")),
    ),
    wrong(
        "the checks' stand-in",
        "ready-made",
        5,
        my_pca="from pcalab.labs.models.stand_ins import MyPCA",
    ),
    wrong(
        "an unreversed eigh for the errors",
        "wrong-errors",
        1,
        **gaps(svd="Vt = np.linalg.eigh(np.cov(X.T))[1].T"),
    ),
    # Exercise 1
    right("N - 1, and other signs", **svd_pca(SVD, "return s**2 / (len(X) - 1), -Vt.T")),
    right(
        "SciPy's full SVD, and the scores' variances",
        **svd_pca(
            "import scipy.linalg",
            "Xc = X - X.mean(0)",
            "V = scipy.linalg.svd(Xc)[2].T",
            "return list((Xc @ V).var(0)), pd.DataFrame(V)",
        ),
    ),
    wrong("V transposed", "rows-for-columns", 1, **svd_pca(SVD, "return s**2 / len(X), Vt")),
    wrong("U for V", "shape", 1, **svd_pca(SVD, "return s**2 / len(X), U")),
    wrong("singular values", "singular-values", 1, **svd_pca(SVD, "return s, Vt.T")),
    wrong("s / N", "singular-values", 1, **svd_pca(SVD, "return s / len(X), Vt.T")),
    wrong("not divided by N", "not-averaged", 1, **svd_pca(SVD, "return s**2, Vt.T")),
    wrong("SVD of the raw table", "not-centred", 1, **svd_pca(RAW, "return s**2 / len(X), Vt.T")),
    wrong("standardised", "unasked-scaling", 1, **svd_pca(SCALED, "return s**2 / len(X), Vt.T")),
    wrong(
        "one mean for the table",
        "whole-table",
        1,
        **svd_pca(SVD.replace("axis=0", ""), "return s**2 / len(X), Vt.T"),
    ),
    wrong(
        "reversed as if from eigh",
        "ascending",
        1,
        **svd_pca(SVD, "return s[::-1] ** 2 / len(X), Vt.T[:, ::-1]"),
    ),
    wrong("eigh", "covariance-formed", 1, **svd_pca(EIGH, "return values[::-1], V[:, ::-1]")),
    wrong(
        "SVD of the covariance matrix",
        "covariance-formed",
        1,
        **svd_pca("U, s, _ = np.linalg.svd(np.cov(X.T))", "return s, U"),
    ),
    wrong("axes first", "pair-swapped", 1, **svd_pca(SVD, "return Vt.T, s**2 / len(X)")),
    wrong(
        "centred in place",
        "changes-input",
        1,
        **svd_pca("X -= X.mean(0)", RAW, "return s**2 / len(X), Vt.T"),
    ),
    wrong(
        "scikit-learn for the SVD",
        "ready-made",
        3,
        **svd_pca("p = PCA().fit(X)", "return p.explained_variance_, p.components_.T"),
    ),
    wrong(
        "ones", "wrong-eigenvalues", 3, **svd_pca("d = len(X.T)", "return np.ones(d), np.eye(d)")
    ),
    # Exercise 2
    right(
        "a class by eigh, with other signs",
        **my_pca(
            keeps(
                "-np.linalg.eigh(np.cov(X.T))[1][:, ::-1][:, :self.k]",
                mean="X.mean(0, keepdims=True)",
            )
        ),
    ),
    right(
        "a class that keeps more, and returns frames",
        **my_pca(
            keeps("Vt[:self.k].T", end="self.rows_ = Vt; return self"),
            "return pd.DataFrame(((X - self.mean_) @ self.rows_.T)[:, :self.k])",
            "return pd.DataFrame(self.mean_ + scores @ self.rows_[:self.k])",
        ),
    ),
    wrong("no return self", "fit-returns-other", 1, **my_pca(keeps("Vt[:self.k].T", end="pass"))),
    wrong("a class that never centres", "not-centred", 2, **my_pca(keeps("Vt[:self.k].T", RAW))),
    wrong("columns of Vt", "rows-for-columns", 2, **my_pca(keeps("Vt[:, :self.k]"))),
    wrong("the last axes", "smallest", 2, **my_pca(keeps("Vt[-self.k:].T"))),
    wrong("one mean", "wrong-model-mean", 2, **my_pca(keeps("Vt[:self.k].T", mean="X.mean()"))),
    wrong(
        "axes kept as rows",
        "transposed",
        2,
        **my_pca(
            keeps("Vt[:self.k]"),
            "return (X - self.mean_) @ self.axes_.T",
            "return self.mean_ + scores @ self.axes_",
        ),
    ),
    wrong(
        "every axis kept, and cut later",
        "k-fixed",
        2,
        **my_pca(
            keeps("Vt.T"),
            "return (X - self.mean_) @ self.axes_[:, :self.k]",
            "return self.mean_ + scores @ self.axes_[:, :self.k].T",
        ),
    ),
    wrong(
        "another name for the axes",
        "not-kept",
        2,
        **my_pca(
            f"self.mean_ = X.mean(0); {SVD}; self.W = Vt[:self.k].T; return self",
            "return (X - self.mean_) @ self.W",
            "return self.mean_ + scores @ self.W.T",
        ),
    ),
    wrong(
        "fit centres in place",
        "changes-input",
        1,
        **my_pca(keeps("Vt[:self.k].T", f"X -= self.mean_; {RAW}")),
    ),
    wrong(
        "transform centres in place",
        "changes-input",
        1,
        **my_pca(transform="X -= self.mean_; return X @ self.axes_"),
    ),
    wrong(
        "the new rows' own mean",
        "transform-learns",
        1,
        **my_pca(transform="return (X - X.mean(0)) @ self.axes_"),
    ),
    wrong(
        "transform fits again",
        "transform-learns",
        1,
        **my_pca(transform="self.fit(X); return (X - self.mean_) @ self.axes_"),
    ),
    wrong("raw rows projected", "mean-unused", 1, **my_pca(transform="return X @ self.axes_")),
    wrong("mean not restored", "mean-unused", 1, **my_pca(inverse="return scores @ self.axes_.T")),
    wrong(
        "walking backward",
        "wrong-inverse",
        1,
        **my_pca(inverse="return self.mean_ - scores @ self.axes_.T"),
    ),
    wrong("inverse left blank", "unfinished", 1, **my_pca(inverse="raise NotImplementedError")),
    wrong("inverse prints", "returns-nothing", 1, **my_pca(inverse="print(scores)")),
    wrong(
        "a wrapper of scikit-learn",
        "ready-made",
        5,
        **my_pca(keeps("PCA(self.k).fit(X).components_.T")),
    ),
    wrong(
        "a class that does nothing",
        "not-kept",
        5,
        **my_pca("return self", "return X", "return scores"),
    ),
    # Exercise 3
    right("scikit-learn's PCA", **make_model(f"return make_pipeline(PCA(k), {LDA}())")),
    right(
        "named steps",
        **make_model(
            "from sklearn.pipeline import Pipeline",
            f"return Pipeline([('reduce', MyPCA(k=k)), ('classify', {LDA}())])",
        ),
    ),
    wrong(
        "no brackets", "class-for-object", 1, **make_model(f"return make_pipeline(MyPCA(k), {LDA})")
    ),
    wrong(
        "LDA first", "steps-reversed", 1, **make_model(f"return make_pipeline({LDA}(), MyPCA(k))")
    ),
    wrong("always 20", "k-unused", 1, **make_model(f"return make_pipeline(MyPCA(20), {LDA}())")),
    wrong("no classifier", "wrong-steps", 1, **make_model("return make_pipeline(MyPCA(k))")),
    wrong(
        "the lesson's model",
        "wrong-steps",
        2,
        **make_model("from pcalab.labs.models import lesson\nreturn lesson.pca_then_lda(k)"),
    ),
    wrong("no PCA", "wrong-steps", 2, **make_model(f"return make_pipeline({LDA}())")),
    wrong("a tuple of steps", "not-a-pipeline", 2, **make_model(f"return MyPCA(k), {LDA}()")),
    wrong(
        "a list", "not-a-pipeline", 2, **make_model(f"return make_pipeline([MyPCA(k), {LDA}()])")
    ),
    wrong("not returned", "returns-nothing", 2, **make_model(f"make_pipeline(MyPCA(k), {LDA}())")),
    wrong(
        "a scaler in front",
        "unasked-scaling",
        1,
        **make_model(
            "from sklearn.preprocessing import StandardScaler",
            f"return make_pipeline(StandardScaler(), MyPCA(k), {LDA}())",
        ),
    ),
    # Exercise 4
    right("a loop and a list", **each_fold()),
    right("rounded accuracies", **each_fold(end="np.round(found, 2)")),
    right(
        "PredefinedSplit",
        **folds(
            "from sklearn.model_selection import PredefinedSplit, cross_val_score",
            "return cross_val_score(model, X, y, cv=PredefinedSplit(folds))",
        ),
    ),
    right(
        "clone and predict",
        **folds(
            "from sklearn.base import clone",
            "fits = [clone(model).fit(X[folds != f], y[folds != f]) for f in sorted(set(folds))]",
            "return [(m.predict(X) == y)[folds == f].mean() for f, m in enumerate(fits)]",
        ),
    ),
    wrong("fitted on every row", "scored-on-seen-rows", 3, **each_fold(fit="folds >= 0")),
    wrong(
        "scored on the training folds", "scored-on-seen-rows", 3, **each_fold(score="folds != f")
    ),
    wrong("scored on every row", "scored-on-seen-rows", 3, **each_fold(score="folds >= 0")),
    wrong("masks exchanged", "folds-swapped", 3, **each_fold("folds == f", "folds != f")),
    wrong("the mean accuracy", "folds-averaged", 2, **each_fold(end="np.mean(found)")),
    wrong("accuracies in per cent", "percentages", 2, **each_fold(end="100 * np.array(found)")),
    wrong("always five folds", "raises", 1, **each_fold(over="range(5)")),
    wrong("the last fold missed", "folds-ignored", 3, **each_fold(over="range(folds.max())")),
    wrong("folds as they first appear", "folds-ignored", 1, **each_fold(over="pd.unique(folds)")),
    # Exercise 5
    right(
        "scores over their spread",
        **whiten(SVD, "T = (X - X.mean(0)) @ Vt[:k].T", "return T / T.std(0)"),
    ),
    right("whitened by N - 1", **whiten(SVD, "return -U[:, :k] * np.sqrt(len(X) - 1)")),
    wrong("plain scores", "not-whitened", 1, **whiten(SVD, "return (U * s)[:, :k]")),
    wrong("U alone", "length-for-variance", 1, **whiten(SVD, "return U[:, :k]")),
    wrong(
        "over the eigenvalues",
        "divided-by-eigenvalue",
        1,
        **whiten(SVD, "return (U * s / (s**2 / len(X)))[:, :k]"),
    ),
    wrong("whitened raw", "not-centred", 1, **whiten(RAW, "return U[:, :k] * len(X) ** 0.5")),
    wrong(
        "whitened z-scores",
        "unasked-scaling",
        1,
        **whiten(SCALED, "return U[:, :k] * len(X) ** 0.5"),
    ),
    wrong("every score whitened", "k-fixed", 1, **whiten(SVD, "return U * len(X) ** 0.5")),
    wrong(
        "the last scores whitened", "smallest", 1, **whiten(SVD, "return U[:, -k:] * len(X) ** 0.5")
    ),
    wrong("z-scores", "wrong-scores", 2, **whiten("return ((X - X.mean(0)) / X.std(0))[:, :k]")),
    wrong("whiten=True", "ready-made", 2, **whiten("return PCA(k, whiten=True).fit_transform(X)")),
    # Exercise 6
    right("an uncentred target", **regression()),
    right(
        "rounded coefficients",
        **pcr(
            SVD,
            "b = (Vt[:k].T @ (U[:, :k].T @ y / s[:k])).round(3)",
            "return b, round(y.mean() - X.mean(0) @ b, 2)",
        ),
    ),
    right(
        "a regression on the scores",
        **pcr(
            "from sklearn.linear_model import LinearRegression",
            "p = PCA(k).fit(X)",
            "line = LinearRegression().fit(p.transform(X), y)",
            "b = line.coef_ @ p.components_",
            "return b[:, None], line.intercept_ - p.mean_ @ b",
        ),
    ),
    wrong("the target's mean", "mean-for-intercept", 1, **regression(start="y.mean()")),
    wrong("no intercept", "wrong-intercept", 1, **regression(start="0")),
    wrong("the shift added", "wrong-intercept", 1, **regression(start="y.mean() + X.mean(0) @ b")),
    wrong("not divided by s", "wrong-power-of-s", 2, **regression("U[:, :k].T @ y")),
    wrong(
        "divided by s squared", "wrong-power-of-s", 2, **regression("U[:, :k].T @ y / s[:k] ** 2")
    ),
    wrong("a regression on raw axes", "not-centred", 2, **regression(svd=RAW)),
    wrong(
        "every term",
        "plain-regression",
        2,
        **pcr(SVD, "b = Vt.T @ (U.T @ y / s)", "return b, y.mean() - X.mean(0) @ b"),
    ),
    wrong(
        "the scores' coefficients",
        "coefficients-of-scores",
        2,
        **pcr(SVD, "return U[:, :k].T @ y / s[:k], y.mean()"),
    ),
    wrong("zeros and the mean", "all-zero", 3, **pcr("return np.zeros(X.shape[1]), y.mean()")),
    wrong(
        "only the coefficients", "not-a-pair", 3, **pcr(SVD, "return Vt[:k].T @ (U.T @ y / s)[:k]")
    ),
    # Exercise 7
    right("raw gaps", **gaps()),
    right("rounded errors", **gaps("(gap**2).sum(axis=1).round(2)")),
    right(
        "the discarded scores",
        **row_errors("p = PCA().fit(train)", "return (p.transform(new)[:, k:] ** 2).sum(1)"),
    ),
    wrong("distances", "distance-not-squared", 1, **gaps("np.linalg.norm(gap, axis=1)")),
    wrong("mean squares", "error-per-feature", 1, **gaps("(gap**2).mean(axis=1)")),
    wrong("one total", "error-not-by-row", 1, **gaps("(gap**2).sum()")),
    wrong("summed down the columns", "error-not-by-row", 1, **gaps("(gap**2).sum(axis=0)")),
    wrong(
        "fitted on the new rows", "learnt-from-new-rows", 1, **gaps(fit="new", mean="new.mean(0)")
    ),
    wrong("centred by the new rows", "learnt-from-new-rows", 1, **gaps(mean="new.mean(0)")),
    wrong("errors with no centring", "not-centred", 1, **gaps(mean="0", svd=RAW)),
    wrong("raw less centred", "wrong-errors", 1, **gaps(back="")),
    # Exercise 8
    right("a centring matrix", **eigenvectors("-(V * np.sqrt(values))[:, :k]")),
    right(
        "an SVD of the centred kernel",
        **kernel(
            "from sklearn.preprocessing import KernelCenterer",
            "U, s, _ = np.linalg.svd(KernelCenterer().fit_transform(K))",
            "return U[:, :k] * s[:k] ** 0.5",
        ),
    ),
    wrong("unit eigenvectors", "wrong-score-lengths", 1, **eigenvectors("V[:, :k]")),
    wrong("times the eigenvalues", "wrong-score-lengths", 1, **eigenvectors("(V * values)[:, :k]")),
    wrong("K as given", "kernel-not-centred", 2, **eigenvectors("(V * values**0.5)[:, :k]", "K")),
    wrong(
        "centred one way",
        "not-kernel-scores",
        3,
        **eigenvectors("(V * values**0.5)[:, :k]", "H @ K"),
    ),
    wrong("PC2 first", "swapped", 2, **eigenvectors("(V * values**0.5)[:, k - 1 :: -1]")),
    wrong(
        "errors from three components",
        "k-fixed",
        1,
        **row_errors("X = train", SVD, "return (((new - X.mean(0)) @ Vt[3:].T) ** 2).sum(1)"),
    ),
    wrong(
        "whitens the notebook's table",
        "notebook-variable",
        1,
        whiten=f"{OWN}def whiten(X, k):\n X = mine\n {SVD}\n return U[:, :k] * len(X) ** 0.5",
    ),
    wrong(
        "returns the notebook's table", "shape", 2, whiten=OWN + "whiten = lambda X, k: mine[:, :k]"
    ),
    wrong("always two", "k-fixed", 2, **eigenvectors("(V * values**0.5)[:, :2]")),
    wrong(
        "KernelPCA",
        "ready-made",
        3,
        **kernel(
            "from sklearn.decomposition import KernelPCA",
            "return KernelPCA(k, kernel='precomputed').fit_transform(K)",
        ),
    ),
]
