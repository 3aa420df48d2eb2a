"""Model-written answers to Lab 4."""

from corpus.legco import bodies

SHARES = bodies(
    "variance-shares",
    "variance_shares(X)",
    {
        "pandas": "v = pd.DataFrame(X).var()\nreturn v / v.sum()",
        "covariance": "C = np.cov(X.T)\nreturn list(np.diag(C) / np.trace(C))",
        "N against N - 1": "return X.var(0) / np.cov(X.T).trace()",
        "rounded": "return (X.var(0) / X.var(0).sum()).round(3)",
        "coarsely rounded": "return (X.var(0) / X.var(0).sum()).round(2)",
        "np.matrix": "v = np.matrix(X).var(0)\nreturn v / v.sum()",
    },
    {
        "spreads": ("shares-of-spreads", 1, "return X.std(0) / X.std(0).sum()"),
        "not centred": ("not-centred", 1, "return (X**2).sum(0) / (X**2).sum()"),
        "variances": ("wrong-total", 1, "return X.var(0)"),
        "one variance": ("wrong-total", 1, "return X.var(0) / X.var()"),
        "percent": ("percentages", 1, "return 100 * X.var(0) / X.var(0).sum()"),
        "along rows": ("along-rows", 1, "return X.var(1) / X.var(1).sum()"),
        "equal": ("unasked-scaling", 2, "return np.ones(X.shape[1]) / X.shape[1]"),
        "components": ("not-by-feature", 1, "return pcalab.pca(X, standardise=False).ratios"),
        "sorted": ("not-by-feature", 1, "return np.sort(X.var(0))[::-1] / X.var(0).sum()"),
        "13 columns": (
            "typed-in",
            1,
            "return [X[:, j].var() / X.var(0).sum() for j in range(13)]",
        ),
        "Wine's shares": ("shape", 2, "return np.eye(13)[12]"),
        "ranges": ("wrong-variances", 2, "return np.ptp(X, axis=0) / np.ptp(X, axis=0).sum()"),
    },
)

RUNNING = "kaiser = (eigenvalues > 1).sum()\nrunning = eigenvalues.cumsum() / eigenvalues.sum()\n"
RULES = bodies(
    "rules-of-thumb",
    "rules_of_thumb(eigenvalues, share)",
    {
        "searchsorted": RUNNING + "return kaiser, np.searchsorted(running, share) + 1",
        "an array": RUNNING + "return np.array([kaiser, (running < share).sum() + 1.0])",
        "a loop": """
            k = total = 0
            while total < share * len(eigenvalues):
                total += eigenvalues[k]
                k += 1
            return [len([value for value in eigenvalues if value >= 1]), k]""",
    },
    {
        "a position": ("off-by-one", 1, RUNNING + "return kaiser, np.argmax(running >= share)"),
        "the last position": (
            "off-by-one",
            1,
            RUNNING + "return np.flatnonzero(eigenvalues > 1)[-1], (running < share).sum() + 1",
        ),
        "always 90%": ("share-fixed", 1, RUNNING + "return kaiser, (running < 0.9).sum() + 1"),
        "no total": (
            "total-forgotten",
            1,
            RUNNING + "return kaiser, np.argmax(eigenvalues.cumsum() >= share) + 1",
        ),
        "the nearest": (
            "off-by-one",
            1,
            RUNNING + "return kaiser, np.argmin(abs(running - share)) + 1",
        ),
        "those beyond": ("wrong-k", 1, RUNNING + "return kaiser, (running >= share).sum()"),
        "those below 1": (
            "wrong-kaiser",
            1,
            RUNNING + "return (eigenvalues < 1).sum(), (running < share).sum() + 1",
        ),
        "a loop that an edit could keep from ending": (
            "wrong-kaiser",
            2,
            "k = 0\nwhile k != 10:\n    k += 1\nreturn k, k + 9",
        ),
        "swapped": ("pair-swapped", 1, RUNNING + "return (running < share).sum() + 1, kaiser"),
        "a mask": ("shape", 1, RUNNING + "return eigenvalues > 1, (running < share).sum() + 1"),
        "one number": ("not-a-pair", 2, RUNNING + "return kaiser"),
        "Wine's answers": ("off-by-one", 2, "return 3, 8"),
    },
)

RANDOM = "rng = np.random.default_rng(seed)\n"
SHUFFLE = bodies(
    "shuffle-columns",
    "shuffle_columns(X, seed)",
    {
        "permuted": RANDOM + "return rng.permuted(X, axis=0)",
        "in a copy": RANDOM + "Y = X.copy()\nfor column in Y.T:\n    rng.shuffle(column)\nreturn Y",
        "random keys": RANDOM + "return np.take_along_axis(X, rng.random(X.shape).argsort(0), 0)",
        "pandas": RANDOM + "return pd.DataFrame(X).apply(lambda c: rng.permutation(c.values))",
        "old generator": """
            np.random.seed(seed)
            return np.apply_along_axis(np.random.permutation, 0, X)""",
        "first column still": RANDOM + "return np.c_[X[:, 0], rng.permuted(X[:, 1:], axis=0)]",
    },
    {
        "whole rows": ("moved-together", 2, RANDOM + "return rng.permutation(X)"),
        "seeded for each column": (
            "moved-together",
            2,
            "return np.array([np.random.default_rng(seed).permutation(c) for c in X.T]).T",
        ),
        "within rows": ("columns-mixed", 2, RANDOM + "return rng.permuted(X, axis=1)"),
        "everything": ("columns-mixed", 2, RANDOM + "return rng.permuted(X)"),
        "with replacement": (
            "values-changed",
            2,
            RANDOM + "return np.array([rng.choice(c, len(c)) for c in X.T]).T",
        ),
        "result dropped": ("not-shuffled", 3, RANDOM + "rng.permuted(X, axis=0)\nreturn X"),
        "no seed": ("seed-ignored", 1, "return np.random.default_rng().permuted(X, axis=0)"),
        "one seed": ("seed-ignored", 1, "return np.random.default_rng(0).permuted(X, axis=0)"),
        "in place": ("changes-input", 1, RANDOM + "return rng.permuted(X, axis=0, out=X)"),
    },
)

CENTRED = "mean = X.mean(0)\nC = X - mean\n"
REBUILD = bodies(
    "rebuild",
    "rebuild(X, W)",
    {
        "axis by axis": CENTRED + "return mean + sum(np.outer(C @ w, w) for w in W.T)",
        "less the residual": CENTRED + "return X - C @ (np.eye(len(W)) - W @ W.T)",
        "rounded": CENTRED + "return (X @ W @ W.T + mean - mean @ W @ W.T).round(2)",
        "pseudo-inverse": CENTRED + "return pd.DataFrame(C @ W @ np.linalg.pinv(W)) + mean",
    },
    {
        "mean not restored": ("mean-lost", 1, CENTRED + "return C @ W @ W.T"),
        "never centred": ("mean-moved", 1, "return X @ W @ W.T"),
        "mean added twice": ("mean-moved", 1, "return X @ W @ W.T + X.mean(0)"),
        "one mean": ("mean-moved", 1, "return (X - X.mean()) @ W @ W.T + X.mean()"),
        "scores": ("scores-only", 3, CENTRED + "return C @ W"),
        "the table": ("nothing-lost", 3, "return X.copy()"),
        "residual": ("residual", 3, CENTRED + "return C - C @ W @ W.T"),
        "standardised": (
            "unasked-scaling",
            2,
            CENTRED + "return C / X.std(0) @ W @ W.T * X.std(0) + mean",
        ),
        "one axis": ("wrong-rebuild", 3, CENTRED + "return mean + C @ W[:, :1] @ W[:, :1].T"),
        "only the mean": ("wrong-rebuild", 3, "return 0 * X + X.mean(0)"),
        "in place": ("changes-input", 1, "m = X.mean(0)\nX -= m\nreturn X @ W @ W.T + m"),
    },
)

REST = "Y = np.delete(X, i, 0)\nC = Y - Y.mean(0)\n"
WITHOUT = bodies(
    "first-axis-without",
    "first_axis_without(X, i)",
    {
        "svd": REST + "return -np.linalg.svd(C)[2][0]",
        "eig": REST + "w, V = np.linalg.eig(C.T @ C)\nreturn V[:, [w.argmax()]]",
        "power iteration": """
            S = np.cov(np.vstack([X[:i], X[i + 1 :]]).T)
            v = np.ones(len(S))
            for _ in range(200):
                v = S @ v
                v /= np.linalg.norm(v)
            return v""",
    },
    {
        "row kept": (
            "row-kept",
            2,
            "np.delete(X, i, 0)\nreturn np.linalg.svd(X - X.mean(0))[2][0]",
        ),
        "counted from 1": (
            "row-kept",
            2,
            "return np.linalg.svd(np.cov(np.delete(X, i - 1, 0).T))[2][0]",
        ),
        "old mean": ("stale-mean", 2, "return np.linalg.svd(np.delete(X - X.mean(0), i, 0))[2][0]"),
        "not centred": ("not-centred", 2, REST + "return np.linalg.svd(Y)[2][0]"),
        "standardised": ("unasked-scaling", 2, REST + "return np.linalg.svd(C / C.std(0))[2][0]"),
        "the library": ("ready-made", 3, REST + "return pcalab.pca(Y, standardise=False).axes.PC1"),
        "smallest and stretched": (
            "smallest",
            3,
            REST + "return 3 * np.linalg.eigh(C.T @ C)[1][:, 0]",
        ),
        "smallest": ("smallest", 2, REST + "return np.linalg.eigh(C.T @ C)[1][:, 0]"),
        "a row": ("rows-for-columns", 2, REST + "return np.linalg.eigh(C.T @ C)[1][-1]"),
        "unsorted eig": ("skipped", 2, REST + "return np.linalg.eig(C.T @ C)[1][:, 0]"),
        "the farthest row": (
            "not-eigenvectors",
            3,
            "i = np.argmax(((X - X.mean(0)) ** 2).sum(1))\n"
            + REST
            + "return np.linalg.svd(C)[2][0]",
        ),
        "stretched": ("not-unit", 1, REST + "_, s, V = np.linalg.svd(C)\nreturn s[0] * V[0]"),
        "177 rows": (
            "typed-in",
            2,
            "Y = np.delete(X, i, 0)\nreturn np.linalg.svd(Y - Y.sum(0) / 177)[2][0]",
        ),
        "no axis": ("raises", 2, "Y = np.delete(X, i)\nreturn np.linalg.svd(Y - Y.mean(0))[2][0]"),
        "a column left out": ("shape", 3, "return np.linalg.svd(np.cov(X[:, 1:].T))[2][0]"),
    },
)

ANGLE = bodies(
    "angle-between",
    "angle_between(u, v)",
    {
        "folded": "a = np.rad2deg(np.arccos(np.clip(u @ v, -1, 1)))\nreturn min(a, 180 - a)",
        "arctan2": "return np.arctan2(np.linalg.norm(v - u @ v * u), abs(u @ v)) * 180 / np.pi",
        "math": "import math\nreturn round(math.degrees(math.acos(min(1, abs(sum(u * v))))), 1)",
        "rounded cosine": "return np.degrees(np.arccos(round(abs(u @ v), 12)))",
    },
    {
        "radians": ("radians", 1, "return np.arccos(min(1, abs(u @ v)))"),
        "obtuse": ("obtuse", 1, "return np.degrees(np.arccos(np.clip(u @ v, -1, 1)))"),
        "unclipped": ("cosine-past-one", 1, "return np.degrees(np.arccos(abs(u @ v)))"),
        "unclipped, normalised": (
            "cosine-past-one",
            1,
            "norm = np.linalg.norm\nreturn np.degrees(np.arccos(abs(u @ v) / (norm(u) * norm(v))))",
        ),
        "clipped at 0": ("wrong-angle", 1, "return np.degrees(np.arccos(np.clip(u @ v, 0, 1)))"),
        "clipped on one side": (
            "cosine-past-one",
            1,
            "a = np.degrees(np.arccos(min(u @ v, 1)))\nreturn min(a, 180 - a)",
        ),
        "cosine": ("cosine", 3, "return abs(u @ v)"),
        "arcsin": ("wrong-angle", 3, "return np.degrees(np.arcsin(min(1, abs(u @ v))))"),
        "zero": ("wrong-angle", 3, "return 0"),
    },
)

BOTH = "Z = (X - X.mean(0)) / X.std(0)\nT = scores / scores.std(0)\n"
LOADINGS = bodies(
    "loadings-of",
    "loadings_of(X, scores)",
    {
        "z-scores": BOTH + "return Z.T @ T / len(X)",
        "N against N - 1": BOTH + "return Z.T @ T / (len(X) - 1)",
        "mirrored": BOTH + "return -Z.T @ T / len(X)",
        "loops": "return [[np.corrcoef(x, t)[0, 1] for t in scores.T] for x in X.T]",
        "corrwith": "return pd.DataFrame(scores).apply(pd.DataFrame(X).corrwith)",
    },
    {
        "axes": ("axes-for-loadings", 2, "return pcalab.pca(X, scores.shape[1]).axes"),
        "covariances": (
            "covariances-for-loadings",
            1,
            "return (X - X.mean(0)).T @ scores / len(X)",
        ),
        "raw scores": ("covariances-for-loadings", 1, BOTH + "return Z.T @ scores / len(X)"),
        "N, which is not defined": ("notebook-variable", 1, BOTH + "return Z.T @ T / N"),
        "sums": ("covariances-for-loadings", 1, BOTH + "return Z.T @ T"),
        "sizes": ("signs-lost", 1, BOTH + "return abs(Z.T @ T) / len(X)"),
        "squares": ("signs-lost", 1, BOTH + "return (Z.T @ T / len(X)) ** 2"),
        "transposed": ("transposed", 1, BOTH + "return T.T @ Z / len(X)"),
        "the wrong block": (
            "wrong-loadings",
            2,
            "return np.corrcoef(X.T, scores.T)[: X.shape[1], : scores.shape[1]]",
        ),
    },
)

GROUPS = "parts = [scores[labels == name] for name in set(labels)]\n"
WITHIN = GROUPS + "within = sum(len(p) * p.var(0) for p in parts) / len(scores)\n"
BETWEEN = GROUPS + "between = sum(len(p) * p.mean(0) ** 2 for p in parts) / len(scores)\n"
RELEVANCE = bodies(
    "between-share",
    "between_share(scores, labels)",
    {
        "weighted": BETWEEN + "return between / scores.var(0)",
        "one less the rest": WITHIN + "return list(1 - within / scores.var(0))",
        "N against N - 1": BETWEEN + "return between / pd.DataFrame(scores).var()",
        "pandas variances": """
            table = pd.DataFrame(scores)
            return 1 - table.groupby(labels).transform("var").mean() / table.var()""",
    },
    {
        "unweighted": (
            "unweighted-classes",
            1,
            GROUPS + "return np.var([p.mean(0) for p in parts], axis=0) / scores.var(0)",
        ),
        "pandas, unweighted": (
            "unweighted-classes",
            2,
            "return pd.DataFrame(scores).groupby(labels).mean().var() / scores.var(0)",
        ),
        "within": ("within-classes", 1, WITHIN + "return within / scores.var(0)"),
        "Fisher's ratio": ("within-classes", 1, WITHIN + "return scores.var(0) / within - 1"),
        "not divided": ("not-own-variance", 1, BETWEEN + "return between"),
        "over all": ("not-own-variance", 1, BETWEEN + "return between / scores.var(0).sum()"),
        "spreads": ("wrong-between", 2, BETWEEN + "return between**0.5 / scores.std(0)"),
        "percent": ("percentages", 1, BETWEEN + "return 100 * between / scores.var(0)"),
        "Wine's labels": (
            "not-finite",
            1,
            """
            parts = [scores[labels == name] for name in (1, 2, 3)]
            return sum(len(p) * p.mean(0) ** 2 for p in parts) / (scores**2).sum(0)""",
        ),
    },
)

FITTED = "W = np.linalg.eigh(np.corrcoef(train.T))[1][:, ::-1][:, :k]\n"
SCORES = """def scores(fitted, rows, k, scale=True):
    mean, unit = fitted.mean(0), fitted.std(0) if scale else 1
    return (rows - mean) / unit @ np.linalg.svd((fitted - mean) / unit)[2][:k].T
"""
POOLED = "both = np.vstack([train, test])\n"
PREPARED = "Z = (test - train.mean(0)) / train.std(0)\n"
NEW_ROWS = bodies(
    "project-new",
    "project_new(train, test, k)",
    {
        "eigh": FITTED + PREPARED + "return Z @ -W",
        "N - 1": FITTED + "return (test - train.mean(0)) / train.std(0, ddof=1) @ W",
        "scikit-learn's scaler": FITTED
        + "from sklearn.preprocessing import StandardScaler\n"
        + "return StandardScaler().fit(train).transform(test) @ W",
    },
    {
        "the library": ("ready-made", 4, "return pcalab.pca(train, k).transform(test)"),
        "a pipeline": (
            "ready-made",
            4,
            """
            from sklearn.decomposition import PCA
            from sklearn.pipeline import make_pipeline
            from sklearn.preprocessing import StandardScaler
            return make_pipeline(StandardScaler(), PCA(k)).fit(train).transform(test)""",
        ),
        "own z-scores": (
            "scaling-leak",
            2,
            FITTED + "return (test - test.mean(0)) / test.std(0) @ W",
        ),
        "own mean": ("scaling-leak", 2, FITTED + "return (test - test.mean(0)) / train.std(0) @ W"),
        "scaled before the split": (
            "scaling-leak",
            2,
            POOLED
            + "Z = (both - both.mean(0)) / both.std(0)\n"
            + SCORES
            + "return scores(Z[: len(train)], Z[len(train) :], k, scale=False)",
        ),
        "pooled axes": (
            "axes-leak",
            2,
            POOLED + PREPARED + FITTED.replace("train", "both") + "return Z @ W",
        ),
        "all pooled": ("axes-leak", 4, POOLED + SCORES + "return scores(both, test, k)"),
        "refitted": ("axes-leak", 4, SCORES + "return scores(test, test, k)"),
        "raw test rows": ("not-centred", 2, FITTED + "return test @ W"),
        "not scaled": (
            "not-scaled",
            2,
            SCORES + "return scores(train, test, k, scale=False)",
        ),
        "training scores": ("training-scores", 4, SCORES + "return scores(train, train, k)"),
        "k fixed": ("k-fixed", 2, SCORES + "return scores(train, test, 2)"),
        "smallest": (
            "smallest",
            2,
            PREPARED + "return Z @ np.linalg.eigh(np.corrcoef(train.T))[1][:, :k]",
        ),
        "whitened": ("rescaled-scores", 2, FITTED + PREPARED + "return Z @ W / (Z @ W).std(0)"),
        "features": ("features-for-scores", 2, PREPARED + "return Z[:, :k]"),
        "unsorted eig": (
            "skipped",
            2,
            PREPARED + "return Z @ np.linalg.eig(np.corrcoef(train.T))[1][:, :k]",
        ),
        "axes of the raw table": (
            "raw-matrix",
            2,
            PREPARED + "return Z @ np.linalg.svd(np.cov(train.T))[0][:, :k]",
        ),
        "by the variance": (
            "divided-by-variance",
            2,
            FITTED + "return (test - train.mean(0)) / train.var(0) @ W",
        ),
        "one mean": (
            "wrong-new-scores",
            4,
            FITTED + "return (test - train.mean()) / train.std() @ W",
        ),
    },
)

CASES = [*SHARES, *RULES, *SHUFFLE, *REBUILD, *WITHOUT, *ANGLE, *LOADINGS, *RELEVANCE, *NEW_ROWS]
