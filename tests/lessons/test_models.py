"""Lab 5 runs, its prose is true, and its checks hold on any data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from corpus import blank, cases
from lessons.reader import demos_after_a_prediction, earns_all, figures, prose, read
from pcalab import demos

LAB = "05-models"


@pytest.fixture(scope="module")
def names():
    reading = read(LAB)
    assert not reading.lost
    return reading.names


@pytest.fixture(scope="module")
def held_out():
    """What `choose_k` shows for the fewest and the most pictures: its best k, and its rule's."""
    update = demos.choose_k().update
    notes = [update(k=1, size=size).note for size in (0, 4)]
    return {note.partition(words)[2][:2] for note in notes for words in ("k = ", "keeps ")}


def accuracy(names, model):
    return model.fit(names["X_train"], names["y_train"]).score(names["X_test"], names["y_test"])


def test_every_figure_in_the_prose_is_computed(names, held_out):
    pixels, lipids, best = names["pixels"], names["lipids"].ratios, names["best"]
    n, d = str(len(names["X_train"])), str(pixels.shape[1])
    models = [names["LinearDiscriminantAnalysis"](), names["make_model"](20)]
    validation = {f"{names[each][best]:.1%}" for each in ("validated", "tested")}
    (leak,) = {f"{each:.0%}" for each in names["leaks"].loc["PCA, on the digits"]}
    whitening = {"60", *(f"{names[each][60]:.1%}" for each in ("plain", "white"))}
    spreads = np.sqrt(names["scanner"].explained_variance_)
    two, r2 = f"{lipids[:2].sum():.1%}", {f"{names['kept'][k]:.2f}" for k in (2, 3)}
    rings = demos.open_the_rings().update
    opened = [w for w in np.arange(1, 76) / 50 if "cut on PC1" in rings(width=w).note]
    digits = f"{-np.log10(np.finfo(float).eps):.0f}"
    assert figures(LAB) == {
        "predict-accuracy": {digits, "10", f"{-np.log10(names['spreads'][-1] ** 2):.0f}"},
        "reveal-accuracy": {digits, "10", f"{len(names['spreads'])}"},
        "digits": {f"{len(pixels):,}", d, n, f"{len(names['X_test']):,}"},
        "predict-pipeline": {d, "20"},
        "reveal-pipeline": {n, d, *(f"{accuracy(names, model):.1%}" for model in models)},
        "predict-choose-k": {"90%", "70", "800"},
        "reveal-choose-k": {"90%", "70", "800", *held_out},
        "use-cross-validation": {n},
        "predict-leak": {"90%", n, "20", "50%", f"{names['noise'].shape[1]:,}", *validation},
        "reveal-leak": {leak, "50%", f"{names['leaks'].iloc[2, 1]:.0%}"},
        "reveal-whiten": {f"{spreads[0] / spreads[59]:.0f}", *whitening},
        "diabetes": {f"{len(names['patients'])}"},
        "predict-small": {f"{names['by_ridge']:.2f}", two, f"{lipids['PC3']:.1%}"},
        "reveal-small": {"90%", *r2},
        "predict-odd": {f"{len(names['known'])}", f"{len(names['arrivals'])}", "46", "64"},
        "predict-rings": {"0.3"},
        "reveal-rings": {f"{opened[0]:g}", f"{opened[-1]:g}"},
        "ask-interpret": {n, "90%", "30", "94%"},  # the colleague's own
        "interpret": {n, "90%", "30", two, leak, *r2, *whitening, *validation},
    }


def test_only_the_svd_follows_the_small_eigenvalues(names):
    truth = names["spreads"] ** 2
    assert names["by_svd"] == approx(truth, rel=0.01, abs=0)
    assert names["by_eigh"][:7] == approx(truth[:7], rel=0.01, abs=0)
    assert np.abs(names["by_eigh"][-3:]).max() > 1e-18 > truth[-3]


def test_the_solutions_work_in_scikit_learn(names):
    assert accuracy(names, names["make_model"](20)) == accuracy(names, names["pca_then_lda"](20))
    arguments = names["make_model"](20), names["X_train"], names["y_train"]
    theirs = names["cross_val_score"](*arguments)
    assert names["fold_accuracies"](*arguments, names["folds"]) == approx(theirs)
    X = names["cholesterol"].to_numpy()
    for ours, scores in [
        (names["kernel_scores"](X @ X.T, 2), PCA(2).fit_transform(X)),
        (names["whiten"](X, 2), StandardScaler().fit_transform(PCA(2).fit_transform(X))),
    ]:
        assert ours * np.sign((ours * scores).sum(axis=0)) == approx(scores, abs=1e-6)
    assert names["worst"] == names["slip"]


def test_the_claims_about_choosing_k(names):
    by_rule = accuracy(names, names["pca_then_lda"](names["by_rule"]))
    assert 0 < names["tested"][names["best"]] - by_rule < 0.02
    assert np.median(np.ptp(names["by_fold"], axis=1)) > 0.2
    honest = names["leaks"].iloc[1:, 0].tolist()
    assert [*honest, names["leaks"].iloc[1, 1]] == approx([0.5] * 3, abs=0.05)
    assert (names["plain"] - names["white"])[[2, 5]].abs().max() < 0.02
    whitened = make_pipeline(PCA(20, whiten=True), names["LinearDiscriminantAnalysis"]())
    assert accuracy(names, whitened) == accuracy(names, names["pca_then_lda"](20))
    assert np.ptp(names["plain"].loc[10:]) < 0.02


def test_the_claims_about_regression(names):
    by_pcr, fats = names["by_pcr"], (names["cholesterol"], names["triglycerides"])
    assert [by_pcr[3], by_pcr[9]] == approx([names["by_ridge"]] * 2, abs=0.005)
    assert names["pcr"](*(each.to_numpy() for each in fats), 3)[0] == approx([5, -5, -5], abs=0.005)
    assert PCA(0.9).fit(fats[0]).n_components_ == 2 and "would have kept two" in prose(LAB)
    assert names["r_squared"](*fats, names["Ridge"](alpha=30)) > 0.999
    line = make_pipeline(PCA(2), names["LinearRegression"]()).fit(*fats)
    b, intercept = names["pcr"](*(each.to_numpy() for each in fats), 2)
    assert fats[0].to_numpy() @ b + intercept == approx(line.predict(fats[0]))


def test_only_its_reconstruction_error_gives_the_slip_away(names):
    slip, errors, z = names["slip"], names["errors"], names["largest_z"]
    assert (z > z[slip]).mean() > 1 / 3
    assert errors[slip] > 100 * np.delete(errors, slip).max()
    assert names["row_errors"](names["known"], names["arrivals"], 3) == approx(errors, abs=1e-6)
    model = PCA(3).fit(names["known"])
    assert model.noise_variance_ == approx(PCA().fit(names["known"]).explained_variance_[3:].mean())
    rows = np.vstack([names["arrivals"], model.inverse_transform([[5000, 0, 0]])])
    assert set(np.argsort(model.score_samples(rows))[:2]) == {slip, len(rows) - 1}


def test_what_t_sne_keeps(names):
    def clusters(points, kind):
        parts = [points[kind == each] for each in range(3)]
        near, *far = pdist([part.mean(axis=0) for part in parts])
        return parts[0].std(axis=0).mean() / parts[1].std(axis=0).mean(), min(far) / near

    truths, maps = names["truths"], names["maps"]
    points, kind, _ = truths["Unequal clusters"]
    size, gap = clusters(points, kind)
    assert size == approx(0.1, abs=0.03) and gap > 4
    size, gap = clusters(maps["Unequal clusters"], kind)
    assert size == approx(1, abs=0.3) and gap < 2
    assert silhouette_score(maps["Rings"], truths["Rings"][1]) > 0.5
    before, after = (
        silhouette_score(cloud, KMeans(15, random_state=0).fit_predict(cloud))
        for cloud in (truths["One cloud"][0], maps["One cloud"])
    )
    assert after > before + 0.1
    assert not hasattr(names["TSNE"], "transform")


def test_each_demo_follows_a_prediction():
    assert demos_after_a_prediction(LAB) == {"choose_k", "open_the_rings"}
    assert "eight exercises" in prose(LAB) and len(blank(LAB)) == 8


@settings(max_examples=120)
@given(
    st.sampled_from([case for case in cases(LAB) if len(case.answers) == 1]), st.integers(1, 2**31)
)
def test_an_answer_gets_the_same_verdict_on_any_data(case, seed):
    assert earns_all(LAB, case, seed, "my-pca") == (not case.diagnosis)
