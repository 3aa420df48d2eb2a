"""Model-written answers to Lab 3."""

from textwrap import dedent, indent

from corpus import Case


def bodies(cell, signature, right, wrong):
    """Cases for one function. `right` holds its bodies; `wrong`, (diagnosis, cost, body)."""

    def answer(body):
        return {cell: f"def {signature}:\n{indent(dedent(body).strip(), '    ')}"}

    return [Case(f"{cell}: {name}", answer(body)) for name, body in right.items()] + [
        Case(f"{cell}: {name}", answer(body), code, (f"test-{cell}",), cost)
        for name, (code, cost, body) in wrong.items()
    ]


ENCODE = bodies(
    "encode",
    "encode(votes)",
    {
        "replace": "return votes.replace(dict(Yes=1, No=-1, Abstain=0, Present=0, Absent=0))",
        "map": "return votes.map(lambda word: {'Yes': 1, 'No': -1}.get(word, 0))",
        "select": "return np.select([votes == 'Yes', votes == 'No'], [1, -1])",
        "nested lists": "return [[(w == 'Yes') - (w == 'No') for w in r] for r in votes.values]",
        "fillna": "return votes.apply(lambda c: c.map({'Yes': 1, 'No': -1})).fillna(0)",
        "unstacked": """
            codes = votes.stack().map({"Yes": 1, "No": -1}).fillna(0)
            return codes.sort_index().unstack()""",
        "np.matrix": "return np.matrix(1 * (votes.values == 'Yes') - (votes.values == 'No'))",
        "nullable integers": "return (1 * votes.eq('Yes') - votes.eq('No')).astype('Int8')",
        "a loop, with prints": """
            out = np.zeros(votes.shape, dtype=np.float32)
            for (i, j), word in np.ndenumerate(votes.to_numpy()):
                out[i, j] = 1 if word == "Yes" else -1 if word == "No" else 0
            print(out)
            return out""",
    },
    {
        "No as zero": ("no-as-zero", 1, "return votes == 'Yes'"),
        "swapped": ("yes-no-swapped", 1, "return 1 * (votes == 'No') - (votes == 'Yes')"),
        "the rest as No": ("takes-a-side", 1, "return np.where(votes == 'Yes', 1, -1)"),
        "Present left": (
            "word-left",
            1,
            "return votes.replace(dict(Yes=1, No=-1, Abstain=0, Absent=0))",
        ),
        "gaps": ("word-left", 1, "return votes.apply(lambda c: c.map({'Yes': 1, 'No': -1}))"),
        "lower case": ("all-zero", 2, "return 1 * (votes == 'yes') - (votes == 'no')"),
        "No as 2": ("wrong-codes", 1, "return 1 * (votes == 'Yes') + 2 * (votes == 'No')"),
        "unchanged": ("word-left", 2, "return votes"),
        "transposed": ("transposed", 1, "return (1 * (votes == 'Yes') - (votes == 'No')).T"),
        "the lab's own table": ("shape", 2, "return chamber.encoded"),
        "the lab's shape": (
            "typed-in",
            1,
            "return np.reshape(1 * (votes.values == 'Yes') - (votes.values == 'No'), (70, 1031))",
        ),
        "no return": ("returns-nothing", 2, "print(votes == 'Yes')"),
        "in place": (
            "changes-input",
            1,
            """
            votes.replace(dict(Yes=1, No=-1, Abstain=0, Present=0, Absent=0), inplace=True)
            return votes""",
        ),
    },
)

SCATTER = bodies(
    "scatter-matrix",
    "scatter_matrix(X)",
    {
        "from cov": "return np.cov(X, rowvar=False) * (len(X) - 1)",
        "from biased cov": "return np.cov(X.T, bias=True) * len(X)",
        "outer products": "return sum(np.outer(row, row) for row in X - X.mean(0))",
        "moments": "return X.T @ X - len(X) * np.outer(X.mean(0), X.mean(0))",
        "centring matrix": "return X.T @ (np.eye(len(X)) - 1 / len(X)) @ X",
        "a frame": "C = pd.DataFrame(X) - X.mean(0)\nreturn C.T.dot(C)",
        "float32": "C = (X - X.mean(0)).astype('float32')\nreturn C.T @ C",
    },
    {
        "not centred": ("not-centred", 1, "return X.T @ X"),
        "covariance": ("covariance-for-scatter", 1, "return np.cov(X.T)"),
        "biased covariance": ("covariance-for-scatter", 1, "return np.cov(X.T, bias=True)"),
        "along rows": ("along-rows", 1, "C = X - X.mean(1)[:, None]\nreturn C.T @ C"),
        "one mean": ("whole-table", 1, "C = X - X.mean()\nreturn C.T @ C"),
        "standardised": ("unasked-scaling", 1, "Z = (X - X.mean(0)) / X.std(0)\nreturn Z.T @ Z"),
        "correlations": ("unasked-scaling", 2, "return np.corrcoef(X.T)"),
        "over members": ("over-samples", 1, "C = X - X.mean(0)\nreturn C @ C.T"),
        "the lab's N": ("wrong-divisor", 1, "return np.cov(X.T, bias=True) * 70"),
        "the lab's D": ("typed-in", 1, "C = X - X.mean(0).reshape(1031)\nreturn C.T @ C"),
        "in place": ("changes-input", 1, "X -= X.mean(0)\nreturn X.T @ X"),
        "identity": ("wrong-matrix", 2, "return np.eye(X.shape[1])"),
    },
)

EIGSH = "from scipy.sparse.linalg import eigsh\nw, V = eigsh(S, k)\n"
EIGH = "w, V = np.linalg.eigh(S)\n"
EIGENPAIRS = bodies(
    "top-eigenpairs",
    "top_eigenpairs(S, k)",
    {
        "reversed": EIGSH + "return w[::-1], V[:, ::-1]",
        "mirrored": EIGSH + "return w[::-1], -V[:, ::-1]",
        "eigh": EIGH + "return w[::-1][:k], V[:, ::-1][:, :k]",
        "svd": "U, s, _ = np.linalg.svd(S)\nreturn [list(s[:k]), U[:, :k].tolist()]",
        "eig": "w, V = np.linalg.eig(S)\ni = np.argsort(-w.real)[:k]\nreturn w[i], V[:, i]",
        "pandas": EIGSH + "return pd.Series(w[::-1]), pd.DataFrame(V[:, ::-1])",
        "sorted by key": EIGSH
        + "pairs = sorted(zip(w, V.T), key=lambda pair: -pair[0])\n"
        + "return [p[0] for p in pairs], np.column_stack([p[1] for p in pairs])",
    },
    {
        "as eigsh gives them": ("ascending", 1, EIGSH + "return w, V"),
        "values alone sorted": ("unpaired", 1, EIGSH + "return w[::-1], V"),
        "rows reversed": ("rows-reordered", 1, EIGSH + "return w[::-1], V[::-1]"),
        "both reversed": ("both-reversed", 1, EIGSH + "return w[::-1], np.flip(V)"),
        "vectors as rows": ("transposed", 1, EIGSH + "return w[::-1], V.T[::-1]"),
        "vectors first": ("pair-swapped", 1, EIGSH + "return V[:, ::-1], w[::-1]"),
        "the pair reversed": ("pair-swapped", 2, EIGSH + "return V, w"),
        "no k for eigsh": (
            "k-fixed",
            1,
            EIGSH.replace("S, k", "S") + "return w[::-1], V[:, ::-1]",
        ),
        "values only": ("not-a-pair", 3, EIGSH + "return w[::-1]"),
        "smallest": ("wrong-end", 1, EIGH + "return w[:k], V[:, :k]"),
        "k fixed": ("k-fixed", 1, EIGH + "return w[::-1][:5], V[:, ::-1][:, :5]"),
        "every pair": ("k-fixed", 1, EIGH + "return w[::-1], V[:, ::-1]"),
        "one too many": ("k-fixed", 1, "k += 1\n" + EIGSH + "return w[::-1], V[:, ::-1]"),
        "k fixed, and made up": ("k-fixed", 3, "return np.arange(4.0), np.eye(len(S), 4)"),
        "square roots": ("singular-values", 1, EIGSH + "return np.sqrt(w[::-1]), V[:, ::-1]"),
        "unsorted eig": ("unsorted", 2, "w, V = np.linalg.eig(S)\nreturn w[:k], V[:, :k]"),
        "sorted tuples": (
            "breaks-on-ties",
            1,
            EIGSH
            + "pairs = sorted(zip(w, V.T), reverse=True)[:k]\n"
            + "return [p[0] for p in pairs], np.column_stack([p[1] for p in pairs])",
        ),
        "looked up by value": (
            "breaks-on-ties",
            1,
            EIGH
            + "top = sorted(w, reverse=True)[:k]\n"
            + "return top, V[:, [list(w).index(value) for value in top]]",
        ),
    },
)

ENERGY = bodies(
    "energy-share",
    "energy_share(S, values)",
    {
        "diagonal": "return float(sum(values) / sum(S[i, i] for i in range(len(S))))",
        "cumulative": "return (values / S.diagonal().sum()).cumsum()[-1]",
        "rounded": "return round(values.sum() / S.trace(), 3)",
        "np.matrix": "return values.sum() / np.matrix(S).trace()",
    },
    {
        "percent": ("percentages", 2, "return 100 * values.sum() / S.trace()"),
        "own sum": ("share-of-itself", 2, "return (values / values.sum()).sum()"),
        "all entries": ("not-the-trace", 2, "return values.sum() / S.sum()"),
        "over D": ("not-the-trace", 2, "return values.sum() / len(S)"),
        "first only": ("one-component", 2, "return values[0] / S.trace()"),
        "three only": ("wrong-energy-share", 2, "return values[:3].sum() / S.trace()"),
        "each": ("shape", 2, "return values / S.trace()"),
        "copied from the text": ("wrong-energy-share", 2, "return 0.682"),
    },
)

PROJECT = bodies(
    "project-3d",
    "project_3d(Xc, vectors)",
    {
        "stacked": "W = np.hstack([vectors[:, [i]] for i in range(3)])\nreturn W, Xc.dot(W)",
        "mirrored": "W = vectors[:, :3] * [1, -1, -1]\nreturn W, Xc @ W",
        "scores first": "return pd.DataFrame(vectors).iloc[:, :3], (Xc @ vectors)[:, :3]",
        "centred again": "return vectors[:, :3], (Xc - Xc.mean(0)) @ vectors[:, :3]",
    },
    {
        "two columns": ("column-count", 1, "W = vectors[:, :2]\nreturn W, Xc @ W"),
        "all columns": ("column-count", 1, "return vectors, Xc @ vectors"),
        "counted from 1": ("skipped", 1, "W = vectors[:, 1:4]\nreturn W, Xc @ W"),
        "reversed": ("swapped", 1, "W = vectors[:, 2::-1]\nreturn W, Xc @ W"),
        "repeated": ("repeated", 1, "W = vectors[:, [0, 1, 1]]\nreturn W, Xc @ W"),
        "transposed": ("transposed", 1, "W = vectors[:, :3].T\nreturn W, Xc @ W.T"),
        "unit scores": (
            "rescaled-scores",
            1,
            "T = Xc @ vectors[:, :3]\nreturn vectors[:, :3], T / np.linalg.norm(T, axis=0)",
        ),
        "divisions for scores": ("features-for-scores", 1, "return vectors[:, :3], Xc[:, :3]"),
        "scores returned first": ("pair-swapped", 1, "W = vectors[:, :3]\nreturn Xc @ W, W"),
    },
)

PANEL = "fig = plt.figure()\nax = fig.add_subplot(projection='3d')\n"
LABELS = "ax.set(xlabel='PC1', ylabel='PC2', zlabel='PC3')\n"
CODES = "codes = pd.factorize(groups)[0]\n"
POINTS = CODES + "ax.scatter(*scores.T, c=codes)\n"
DRAW = bodies(
    "draw-map",
    "draw_map(scores, groups)",
    {
        "one call": PANEL + LABELS + POINTS + "return fig",
        "shown first": PANEL + LABELS + POINTS + "plt.show()\nreturn fig",
        "closed first": PANEL + LABELS + POINTS + "plt.close(fig)\nreturn fig",
        "both": PANEL + LABELS + POINTS + "return fig, ax",
        "the Axes": PANEL + LABELS + POINTS + "return ax",
        "plot with markers": """
            fig, ax = plt.subplots(subplot_kw={"projection": "3d"})
            for name in set(groups):
                ax.plot(*scores[groups == name].T, "o", label=name)
            ax.set_xlabel("First component")
            ax.set_ylabel("2nd component")
            ax.set_zlabel("Component 3 (4%)")
            ax.view_init(10, 80)
            ax.legend()
            return fig""",
    },
    {
        "no labels": ("label-missing", 1, PANEL + POINTS + "return fig"),
        "one colour": ("classes-alike", 1, PANEL + LABELS + "ax.scatter(*scores.T)\nreturn fig"),
        "sorted groups": (
            "classes-mixed",
            1,
            PANEL + LABELS + CODES + "ax.scatter(*scores.T, c=np.sort(codes))\nreturn fig",
        ),
        "flat": (
            "third-missing",
            2,
            PANEL + LABELS + CODES + "ax.scatter(*scores.T[:2], c=codes)\nreturn fig",
        ),
        "jitter": (
            "wrong-points",
            2,
            PANEL
            + LABELS
            + "scores = scores + np.random.default_rng(0).normal(0, 0.2, scores.shape)\n"
            + POINTS
            + "return fig",
        ),
        "the lesson's groups": (
            "empty-plot",
            4,
            PANEL
            + LABELS
            + "for name in ['Yes', 'No']:\n    ax.scatter(*scores[groups == name].T)\nreturn fig",
        ),
        "not returned": ("returns-nothing", 4, PANEL + LABELS + POINTS + "plt.show()"),
    },
)

TWINS = "T = Xc @ W\nlengths = np.linalg.norm(T, axis=0)\n"
DIVISIONS = bodies(
    "division-map",
    "division_map(Xc, W)",
    {
        "stretched axes": TWINS + "return T / lengths, W * lengths",
        "by eigenvalues": "s = np.diag(W.T @ Xc.T @ Xc @ W) ** 0.5\nreturn Xc @ W / s, W * s",
        "qr": "U = np.linalg.qr(Xc @ W)[0]\nreturn pd.DataFrame(U), (U.T @ Xc).T.tolist()",
    },
    {
        "not unit": ("not-unit", 2, TWINS + "return T, Xc.T @ T"),
        "one norm": ("not-unit", 2, TWINS + "U = T / np.linalg.norm(T)\nreturn U, Xc.T @ U"),
        "unit rows": (
            "wrong-transposed-axes",
            2,
            TWINS + "U = T / np.linalg.norm(T, axis=1)[:, None]\nreturn U, Xc.T @ U",
        ),
        "axes for scores": ("rescaled-scores", 1, TWINS + "return T / lengths, W"),
        "centred again": (
            "centred-again",
            1,
            TWINS + "return T / lengths, (Xc.T - Xc.T.mean(0)) @ T / lengths",
        ),
        "a fresh PCA": (
            "centred-again",
            2,
            "new = pcalab.pca(Xc.T, W.shape[1], standardise=False)\nreturn new.axes, new.scores",
        ),
        "a fresh SVD": (
            "w-ignored",
            2,
            "U = np.linalg.svd(Xc)[0][:, : W.shape[1]]\nreturn U, Xc.T @ U",
        ),
    },
)

AWAY = "away = (votes == 'Absent').mean(axis=1).to_numpy()\n"
ABSENCE = bodies(
    "absence-correlation",
    "absence_correlation(votes, score)",
    {
        "counts": "return np.corrcoef((votes.values == 'Absent').sum(1), score)[1, 0]",
        "attendance": "return pd.Series(score, votes.index).corr(votes.ne('Absent').mean(axis=1))",
        "size": AWAY + "return round(abs(np.corrcoef(away, score)[0, 1]), 2)",
        "N against N - 1": AWAY + "return np.cov(away, score)[0, 1] / away.std() / score.std()",
    },
    {
        "every zero": (
            "zero-as-absent",
            2,
            "return np.corrcoef((~votes.isin(['Yes', 'No'])).mean(axis=1), score)[0, 1]",
        ),
        "Present too": (
            "zero-as-absent",
            2,
            "return np.corrcoef(votes.isin(['Absent', 'Present']).mean(axis=1), score)[0, 1]",
        ),
        "covariance": ("not-a-correlation", 2, AWAY + "return np.cov(away, score)[0, 1]"),
        "r squared": ("not-a-correlation", 2, AWAY + "return np.corrcoef(away, score)[0, 1] ** 2"),
        "distance from 0": (
            "wrong-absence",
            2,
            AWAY + "return np.corrcoef(away, abs(score))[0, 1]",
        ),
        "the diagonal": ("wrong-absence", 2, AWAY + "return np.corrcoef(away, score)[0, 0]"),
        "the matrix": ("shape", 2, AWAY + "return np.corrcoef(away, score)"),
        "ranks": (
            "wrong-absence",
            2,
            AWAY + "return pd.Series(away).rank().corr(pd.Series(score).rank())",
        ),
        "labels that do not line up": (
            "not-finite",
            2,
            "return (votes == 'Absent').mean(axis=1).corr(pd.Series(score))",
        ),
    },
)

HEAVIEST = bodies(
    "heaviest",
    "heaviest(axis, titles, n)",
    {
        "an array": "return np.array(titles)[np.argsort(axis**2)[::-1][:n]]",
        "pandas": "return pd.Series(axis, titles).abs().nlargest(n).index",
        "a Series": "return pd.Series(titles)[np.argsort(-abs(axis))].head(n)",
        "pairs": "return [title for _, title in sorted(zip(-abs(axis), titles))][:n]",
    },
    {
        "signed": ("sign-kept", 2, "return [titles[i] for i in np.argsort(-axis)[:n]]"),
        "rising": ("lightest", 2, "return [titles[i] for i in np.argsort(abs(axis))[:n]]"),
        "last n": ("titles-unordered", 2, "return [titles[i] for i in np.argsort(abs(axis))[-n:]]"),
        "positions": ("wrong-titles", 2, "return np.argsort(-abs(axis))[:n]"),
        "always three": (
            "wrong-titles",
            2,
            "return [titles[i] for i in np.argsort(-abs(axis))[:3]]",
        ),
    },
)

ENCODED = "def encode(votes):\n    return 1 * (votes == 'Yes') - (votes == 'No')\n"
COVARIANCE = "def scatter_matrix(X):\n    return np.cov(X.T)"
BY_SCATTER = """def division_map(Xc, W):
    lengths = np.diag(W.T @ scatter_matrix(Xc) @ W) ** 0.5
    return Xc @ W / lengths, W * lengths"""
WHOLE_LAB = [
    Case(
        "a wrong scatter matrix, used again",
        {"scatter-matrix": COVARIANCE, "division-map": BY_SCATTER},
        "covariance-for-scatter",
        ("test-scatter-matrix",),
        1,
    ),
    Case("called on the loaded votes", {"encode": f"print(votes.shape)\n{ENCODED}encode(votes)"}),
    Case("followed by an error", {"encode": f"{ENCODED}encode(no_such_table)"}),
    Case(
        "the lesson's names rebound",
        {"encode": f"{ENCODED}X = encode(votes)\ntable = scores = W = None"},
    ),
    Case("a lambda", {"energy-share": "energy_share = lambda S, v: v.sum() / np.trace(S)"}),
    Case("no function", {"encode": "encoded = votes == 'Yes'"}, "undefined", ("test-encode",), 2),
    Case("no drawing function", {"draw-map": ""}, "undefined", ("test-draw-map",), 4),
]

CASES = [
    *ENCODE,
    *SCATTER,
    *EIGENPAIRS,
    *ENERGY,
    *PROJECT,
    *DRAW,
    *DIVISIONS,
    *HEAVIEST,
    *ABSENCE,
    *WHOLE_LAB,
]
