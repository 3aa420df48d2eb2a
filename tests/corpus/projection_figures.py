"""Model-written answers to Lab 2's question on plotting."""

from textwrap import dedent

from corpus import right, wrong

PANELS = """
P2, P3, y = Z_pca2, Z_pca3, Y_load
fig = plt.figure()
a = fig.add_subplot(121, xlabel="PC1", ylabel="PC2")
b = fig.add_subplot(122, projection="3d", xlabel="PC1", ylabel="PC2", zlabel="PC3")
"""
FLAT, SOLID = "a.scatter(*P2.T, c=y)", "b.scatter(*P3.T, c=y)"
FRAME = "frame = pd.DataFrame(P3, columns=['PC1', 'PC2', 'PC3']).assign(group=y)\n"
SEABORN = "import seaborn as sns\n" + FRAME


def both(before="", flat=FLAT, solid=SOLID, after=""):
    """Code that draws on the labelled panels `a`, in 2-D, and `b`, in 3-D."""
    return "\n".join(map(dedent, [PANELS, before, flat, solid, after]))


def good(name, **code):
    return right(name, scatter=both(**code))


def bad(name, diagnosis, cost, **code):
    return wrong(name, diagnosis, cost, scatter=both(**code))


def labelled(*labels):
    return (
        "a.set(xlabel={0!r}, ylabel={1!r})\nb.set(xlabel={0!r}, ylabel={1!r}, zlabel={2!r})".format(
            *labels
        )
    )


WORDINGS = [
    ("Principal Component 1", "Principal Component 2", "Principal Component 3"),
    ("1st component (46.1%)", "2nd component (20.1%)", "3rd component (13.1%)"),
    ("First principal axis", "Second principal axis", "Third principal axis"),
    ("$z_1$", "$z_2$", "$z_3$"),
    ("PC 0", "PC 1", "PC 2"),
    ("Primera componente", "Segunda componente", "Tercera componente"),
    ("λ=7, Dim 1 (46,1 %)", "λ=3, Dim 2 (20,1 %)", "λ=2, Dim 3 (13,1 %)"),
    ("Z_pca3[:, 0]", "Z_pca3[:, 1]", "Z_pca3[:, 2]"),
    ("first score", "second score (at right angles to PC1)", "PC III"),
    ("第一主成分", "第二主成分", "第三主成分"),
]

CASES = [
    good("colour arrays"),
    *(good(f"labelled {labels[0]}", after=labelled(*labels)) for labels in WORDINGS),
    good(
        "colours by name", flat="a.scatter(*P2.T, color=[['red', 'green', 'blue'][c] for c in y])"
    ),
    good("a colour bar", flat="fig.colorbar(a.scatter(*P2.T, c=y, cmap='coolwarm'))"),
    good("legend_elements", flat="a.legend(*a.scatter(*P2.T, c=y).legend_elements())"),
    good(
        "plot with markers",
        flat="for c in range(3): a.plot(*P2[y == c].T, 'o', label=c)\na.legend()",
        solid="for c in range(3): b.plot(*P3[y == c].T, '.')",
    ),
    good(
        "black markers of three shapes",
        flat="for c in range(3): a.plot(*P2[y == c].T, 'k' + 'x+o'[c])",
        solid="for c in range(3): b.scatter(*P3[y == c].T, c='k', marker=f'${c}$')",
    ),
    good(
        "filled, hollow and crossed",
        flat="""
        a.plot(*P2[y == 0].T, "ko")
        a.plot(*P2[y == 1].T, "ko", mfc="none")
        a.plot(*P2[y == 2].T, "kx")""",
    ),
    good(
        "hollow markers", flat="for c in range(3): a.scatter(*P2[y == c].T, fc='none', ec=f'C{c}')"
    ),
    good("a call for each point", flat="for p, c in zip(P2, y): a.plot(*p, 'o', color=f'C{c}')"),
    good(
        "points in another order", before="o = np.argsort(P3[:, 2])\nP2, P3, y = P2[o], P3[o], y[o]"
    ),
    good("mirrored in the plot", before="P2, P3 = -P2, P3 * [1, -1, 1]"),
    good(
        "PC2 across and PC1 up",
        flat="a.scatter(P2[:, 1], P2[:, 0], c=y)\na.set(xlabel='PC2', ylabel='PC1')",
    ),
    good(
        "seaborn",
        before=SEABORN,
        flat="sns.scatterplot(frame, x='PC1', y='PC2', hue='group', style='group', ax=a)",
    ),
    good(
        "pandas",
        before=FRAME,
        flat="frame.plot.scatter('PC1', 'PC2', c='group', cmap='viridis', ax=a)",
    ),
    good(
        "pandas by group",
        before=FRAME,
        flat="""
        for c, part in frame.groupby("group"):
            part.plot(x="PC1", y="PC2", style="o", label=f"class {c}", ylabel="PC2", ax=a)""",
    ),
    good(
        "classes renamed from 1",
        flat="for c in range(3): a.scatter(*P2[y == c].T, label=f'Class {c + 1}')\na.legend()",
    ),
    good(
        "centroids and guide lines",
        after="""
        for c in range(3):
            a.scatter(*P2[y == c].mean(0), marker="X", c="k", s=200)
            b.scatter(*P3[y == c].mean(0), marker="X", c="k", s=200)
        a.axhline(0); a.axvline(0); a.grid()""",
    ),
    good(
        "a ring round an outlier",
        after="a.scatter(*P2[P2[:, 0].argmax()], s=300, fc='none', ec='r')",
    ),
    good("a grey copy beneath", after="a.scatter(*P2.T, c='grey', zorder=0)"),
    good(
        "shadows on the floor", after="b.scatter(P3[:, 0], P3[:, 1], P3[:, 2].min() - 1, c='grey')"
    ),
    good("size shows the third score", flat="a.scatter(*P2.T, c=y, s=10 + 20 * abs(P3[:, 2]))"),
    good("turned and shown", after="b.view_init(60, 120)\nplt.tight_layout()\nplt.show()"),
    good("saved and closed", after="import io\nfig.savefig(io.BytesIO(), dpi=20)\nplt.close(fig)"),
    right(
        "other figures first and last",
        scatter="plt.plot(eigen_vals)\n" + both(after="plt.figure()\nplt.hist(y)"),
    ),
    right(
        "subplots, with a panel left behind",
        scatter="""
        fig, (left, _) = plt.subplots(1, 2)
        right = fig.add_subplot(1, 2, 2, projection="3d")
        right.scatter3D(*Z_pca3.T, c=Y_load)
        right.set(xlabel="pc1", ylabel="pc2", zlabel="pc3")
        plt.sca(left)
        plt.scatter(Z_pca3[:, 0], Z_pca3[:, 1], c=Y_load)
        plt.xlabel("Dim 1"); plt.ylabel("Dim 2")""",
    ),
    right(
        "pcalab's own plots",
        scatter="""
        fig = plt.figure()
        pcalab.plots.scores(X_load, hue=Y_load, ax=fig.add_subplot(121))
        pcalab.plots.scores_3d(X_load, hue=Y_load, ax=fig.add_subplot(122, projection="3d"))""",
    ),
    good("class digits as markers", flat="for p, c in zip(P2, y): a.text(*p, c)"),
    good(
        "circles as markers",
        flat="for p, c in zip(P2, y): a.add_patch(plt.Circle(p, 0.1, color=f'C{c}'))",
    ),
    good(
        "three fill styles",
        flat="""
        for c, fill in enumerate(["full", "none", "left"]):
            a.plot(*P2[y == c].T, "ko", fillstyle=fill)""",
    ),
    good("a pale colour map", flat="a.scatter(*P2.T, c=y, cmap='Blues')"),
    good(
        "an unlabelled copy first",
        before="fig.add_subplot(331).scatter(*P2.T)\nfig.delaxes(a)\nfig.add_axes(a)",
    ),
    good(
        "masked arrays",
        flat="for c in range(3): a.scatter(np.ma.masked_where(y != c, P2[:, 0]), P2[:, 1])",
    ),
    good(
        "3-D colours after two draws",
        solid="b.scatter(*P3.T, color=np.array(['r', 'g', 'b'])[y], s=np.arange(150) + 9)",
        after="fig.draw_without_rendering()\nb.view_init(5, 5)\nplt.show()",
    ),
    right(
        "subfigures with shared labels",
        scatter="""
        fig = plt.figure()
        left, right = fig.subfigures(1, 2)
        left.add_subplot().scatter(*Z_pca2.T, c=Y_load)
        left.supxlabel("PC1"); left.supylabel("PC2")
        b = right.add_subplot(projection="3d", xlabel="PC1", ylabel="PC2", zlabel="PC3")
        b.scatter(*Z_pca3.T, c=Y_load)""",
    ),
    bad(
        "two reds from a cyclic colour map",
        "classes-alike",
        0.5,
        flat="a.scatter(*P2.T, c=y, cmap='hsv')",
    ),
    bad("sizes too near to see", "classes-alike", 0.5, flat="a.scatter(*P2.T, s=20 + y)"),
    bad("colours painted over", "classes-alike", 0.5, after="a.scatter(*P2.T, c='k', s=100)"),
    bad("3-D limits far from the points", "points-missing", 2, after="b.set_xlim(100, 101)"),
    bad(
        "one name for every class",
        "legend-mixed",
        0.5,
        flat="for c in range(3): a.scatter(*P2[y == c].T, label='Class c')\na.legend()",
    ),
    bad(
        "a legend from 1, out of order",
        "legend-mixed",
        0.5,
        flat="for c in range(3): a.scatter(*P2[y == c].T)\na.legend('312')",
    ),
    bad(
        "the other panel's legend contradicted",
        "legend-mixed",
        0.5,
        flat="for c in range(3): a.scatter(*P2[y == c].T, label=c)\na.legend()",
        solid="for c in (1, 2, 0): b.scatter(*P3[y == c].T)",
    ),
    bad("labelled as classes", "label-wrong", 1, after=labelled("Class 1", "Class 2", "Class 3")),
    bad("empty panels", "empty-plot", 6, flat="", solid=""),
    bad("gcf after show", "empty-plot", 6, after="plt.show()\nfig = plt.gcf()"),
    bad("the value of show", "not-a-figure", 6, after="fig = plt.show()"),
    bad("no 3-D panel", "no-panel", 3, solid="b.remove()"),
    bad("a line through the rows", "joined-points", 3, flat="a.plot(*P2.T)"),
    bad("third coordinate missing", "third-missing", 2, solid="b.scatter(*P2.T, c=y)"),
    bad("third coordinate as size", "third-as-size", 2, solid="plt.scatter(*P3.T, c=y)"),
    bad(
        "second coordinate twice",
        "coordinate-repeated",
        2,
        solid="b.scatter(*P3[:, [0, 1, 1]].T, c=y)",
    ),
    bad(
        "first coordinate twice",
        "coordinate-repeated",
        2,
        flat="a.scatter(P2[:, 0], P2[:, 0], c=y)",
    ),
    bad("raw features", "features-plotted", 4, before="P2, P3 = X_load[:, :2], X_load[:, :3]"),
    bad("z-scores", "features-plotted", 2, before="P3 = Z[:, :3]"),
    bad("PC2 and PC3", "wrong-points", 2, before="P2 = P3[:, 1:]"),
    bad("PC4 as the height", "wrong-points", 2, before="P3 = Z @ eigen_vecs[:, [0, 1, 3]]"),
    bad(
        "coordinates sorted apart",
        "wrong-points",
        2.5,
        before="P2 = np.sort(P2, axis=0)",
        flat="a.scatter(*P2.T)",
    ),
    bad(
        "classes counted from 1",
        "class-missing",
        2,
        flat="for c in (1, 2, 3): a.scatter(*P2[y == c].T)",
    ),
    bad("a class in white on white", "class-missing", 2, flat="a.scatter(*P2.T, c=y, cmap='gray')"),
    bad("the first hundred rows", "points-missing", 2, solid="b.scatter(*P3[:100].T, c=y[:100])"),
    bad("limits that hide most", "points-missing", 2, after="a.set_xlim(0, 1)"),
    bad("a logarithmic axis", "points-missing", 2, after="a.set_yscale('log')"),
    bad("one colour", "classes-alike", 1, flat="a.scatter(*P2.T)", solid="b.scatter(*P3.T)"),
    bad("two classes alike", "classes-alike", 0.5, flat="a.scatter(*P2.T, c=y > 0)"),
    bad("the mask forgotten", "classes-alike", 0.5, flat="for c in range(3): a.scatter(*P2.T)"),
    bad(
        "each class covers the last",
        "classes-alike",
        0.5,
        flat="for c in range(3): a.scatter(*P2[y <= c].T)",
    ),
    bad("labels sorted", "classes-mixed", 1, before="y = np.sort(y)"),
    bad("coloured by a score", "classes-mixed", 0.5, solid="b.scatter(*P3.T, c=P3[:, 0])"),
    bad(
        "two rows' classes exchanged",
        "classes-mixed",
        1,
        before="y = y.copy()\ny[[y.argmin(), y.argmax()]] = 2, 0",
    ),
    bad(
        "legend in another order",
        "legend-mixed",
        0.5,
        flat="for c in (2, 0, 1): a.scatter(*P2[y == c].T)\na.legend(['0', '1', '2'])",
    ),
    bad("no z label", "label-missing", 0.5, after="b.set_zlabel('')"),
    bad("no labels", "label-missing", 1, after=labelled("", "", "")),
    bad("x, y and z", "label-wrong", 1, after=labelled("x", "y", "z")),
    bad("labelled as attributes", "label-wrong", 1, after=labelled("a1", "a2", "a3")),
    bad("labels exchanged", "label-wrong", 0.5, after="a.set(xlabel='PC2', ylabel='PC1')"),
    bad("a label repeated", "label-wrong", 0.5, after="b.set_zlabel('PC2')"),
]
