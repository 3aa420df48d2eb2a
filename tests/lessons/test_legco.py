"""Lab 3 runs on either chamber, its prose is true, and its checks hold on any data."""

import re
import shutil

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

import pcalab
from corpus import blank, legco, run
from lessons.reader import demos_after_a_prediction, earns_all, figures, prose, read
from pcalab.checks import Mistake, close_up_to_sign
from pcalab.datasets.legco import simulate_chamber
from pcalab.datasets.legco_files import MEMBERS, VOTES
from pcalab.labs.legco import energy, maps

LAB = "03-legco"
SEEDS = st.integers(0, 2**31)
FUNCTIONS = [case for case in legco.CASES if case not in legco.WHOLE_LAB]


def simulated_figures():
    """PC1's share and its correlation with absence, with the budget meetings and without."""
    chamber = simulate_chamber()
    for columns in (r"\d", "(?!201305(08|15))"):
        fit = pcalab.pca(chamber.encoded.filter(regex=f"^{columns}"), 1, standardise=False)
        absent = (chamber.votes[fit.axes.index] == "Absent").mean(axis=1)
        yield from (f"{fit.ratios['PC1']:.1%}", f"{abs(absent.corr(fit.scores['PC1'])):.2f}")


def test_every_figure_in_the_prose_is_that_of_the_real_votes(real_data):
    names = (reading := read(LAB)).names
    X, fit, ordinary, votes, budget = map(names.get, ["X", "fit", "ordinary", "votes", "budget"])
    values = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2
    afresh = np.linalg.svd(X.T - X.T.mean(axis=0), compute_uv=False) ** 2
    first, second, third = (f"{value:,.1f}" for value in values[:3])
    n, d, on_budget = f"{len(X)}", f"{X.shape[1]:,}", f"{budget.sum()}"
    shares = [f"{each.ratios['PC1']:.1%}" for each in (fit, ordinary)]
    correlations = [
        f"{abs(names['absence_correlation'](words, each.scores['PC1'])):.2f}"
        for words, each in [(votes, fit), (votes.loc[:, ~budget], ordinary)]
    ]
    days = sorted(names["meeting"])
    busiest = sorted(names["meeting"].value_counts().index[:2])
    assert (days[0][:6], days[-1][:6], busiest) == ("201210", "201402", ["20130508", "20130515"])
    assert figures(LAB) == {
        "title": {"2012", "2014", n, d},
        "reveal-counts": {f"{(code == X).sum():,}" for code in (1, -1, 0)},
        "ask-top-eigenpairs": {d},
        "reveal-rank": {f"{np.linalg.matrix_rank(names['Xc'])}"},
        "ask-energy-share": {first, second, third},
        "ask-project-3d": {f"{values[:3].sum() / values.sum():.1%}", d},
        "reveal-transpose": {f"{afresh[0]:,.1f}", first},
        "explain-transpose": {"2013"},
        "reveal-look-alikes": {f"{np.sqrt(values[0] / values[1]):.1f}"},
        "explain-look-alikes": {"70%"},
        "ask-absence-correlation": {"15", "2013", on_budget},
        "reveal-chamber": {d, f"{(~budget).sum()}", *shares, *correlations},
        "explain-president": {"2014"},
        "interpret": {on_budget, d, *shares, *correlations, *simulated_figures()},
    }
    assert votes.index[names["silent"]].tolist() == ["TSANG Yok-sing"]

    government, livelihood = reading.printed["try-heaviest"].split("PC2 weighs")
    for topic in ("OF THANKS", "UNIVERSAL SUFFRAGE", "SECRETARY FOR EDUCATION", "POWERS AND"):
        assert topic in government
    topics = [re.search("POVERTY|MIDDLE CLASS|WORKING HOURS", s) for s in livelihood.split("\n  -")]
    assert len({topic[0] for topic in topics[1:]}) == 3
    smaller = names["chamber"].blocs == "pan-democrat"
    heaviest = X[:, fit.axes["PC2"].abs().argsort()[-8:]]
    assert smaller.mean() < 0.5 and heaviest[smaller].min() == 0 < heaviest[smaller].mean() - 0.9
    assert fit.scores["PC2"][~smaller].std() > 1.5 * fit.scores["PC2"][smaller].std()
    assert (fit.axes["PC1"][budget] ** 2).sum() > 10 * (fit.axes["PC1"] ** 2).nlargest(8).sum()
    assert names["divisions"].index.str.contains("working hours", case=False).any()

    as_no = pcalab.pca(X - (votes == "Absent"), 2, standardise=False).scores.to_numpy()
    before = fit.scores.to_numpy()[:, :2]
    moved = np.hypot(*(as_no * np.sign((as_no * before).sum(axis=0)) - before).T)
    assert set(np.argsort(moved)[-2:]) == set(np.argsort((X[:, budget] > 0).sum(axis=1))[-2:])
    for months in ("20121", "20130[1-3]", "20130[6-9]", "20131"):
        few = pcalab.pca(X[:, votes.columns.str.match(months)], 1, standardise=False).scores["PC1"]
        assert abs(((few > 0) == smaller.to_numpy()).mean() - 0.5) > 0.39
        assert abs(spearmanr(few[smaller.to_numpy()], before[smaller, 0])[0]) < 0.7


@pytest.mark.parametrize("simulated", [False, True])
def test_the_story_holds_in_both_chambers(simulated, request):
    if not simulated:
        request.getfixturevalue("real_data")
    reading = read(LAB)
    names, printed = reading.names, reading.printed
    X, blocs, silent = names["X"], names["chamber"].blocs, names["silent"]
    assert printed["load"].startswith("SIMULATED" if simulated else "Real")
    assert "up to sign: True" in printed["see-transpose"]
    assert not reading.lost
    assert np.array_equal(X, names["encode"](names["votes"]))
    assert names["budget"].mean() == pytest.approx(2 / 3, abs=0.01)
    assert X[:, names["budget"]].var(axis=0).sum() > X.var(axis=0).sum() / 2
    assert (X == -1).sum() > 2 * (X == 1).sum()

    own = blocs == blocs[silent].item()
    for fit in (names["fit"], names["ordinary"]):  # PC1 recovers the blocs, budget or no budget
        agree = ((fit.scores["PC1"] > 0) == own).mean()
        assert max(agree, 1 - agree) > 0.95
    score = names["fit"].scores["PC1"]
    assert score[silent].item() * score[own].mean() < 0  # the President is on the other side
    score = names["ordinary"].scores["PC1"]
    assert abs(score[silent].item()) < 0.25 * score.std()

    at_budget, otherwise = names["absences"].groupby(blocs).mean().to_numpy().T
    assert at_budget.min() < 0.3 and at_budget.max() > 0.7
    assert np.ptp(otherwise) < 0.02
    stretched = names["fit"].axes * np.sqrt(len(X) * names["fit"].eigenvalues)
    assert close_up_to_sign(names["reused"], stretched.to_numpy()[:, :3])
    if simulated:  # PC2 picks out the few who voted for the budget amendments
        filed = X[:, names["budget"]].mean(axis=1) > 0
        assert set(np.argsort(names["fit"].scores["PC2"].abs())[-3:]) <= set(np.flatnonzero(filed))
        assert "INVENTED MOTION" in printed["try-heaviest"]
    knot = names["from_scratch"][names["budget"], 0]
    assert abs(np.median(knot)) > 10 * np.median(np.abs(knot - np.median(knot)))


def test_a_student_who_writes_nothing_and_has_no_titles_can_run_every_cell(
    real_data, tmp_path, monkeypatch
):
    for name in (VOTES, MEMBERS):
        shutil.copy(real_data / name, tmp_path)
    monkeypatch.setenv("PCALAB_DATA", str(tmp_path))
    printed = read(LAB, blank(LAB)).printed
    assert "will have no titles" in printed["demo-divisions"]
    assert printed["try-encode"].startswith("The record")
    assert "supply 687" in printed["see-meetings"]


def test_each_demo_follows_a_prediction():
    assert demos_after_a_prediction(LAB) == {"forget_to_centre", "map_3d", "the_chamber"}
    assert "nine exercises" in prose(LAB) and len(blank(LAB)) == 9


def test_marks_do_not_depend_on_the_chamber(real_data, monkeypatch):
    answers = {"encode": f"{legco.ENCODED}encode(votes)", **legco.SCATTER[-1].answers}
    real = run(LAB, answers)
    monkeypatch.setenv("PCALAB_VOTES", "simulated")
    assert run(LAB, answers) == real
    assert [outcome.earned for outcome in real.values()][:2] == [2, 0]


def test_the_check_of_a_drawing_leaves_no_figure_open():
    names = {}
    run(LAB, names=names)
    maps.drawing(lambda: names["draw_map"]).points()
    assert names["plt"].get_fignums() == []


@settings(max_examples=150)
@given(st.sampled_from(FUNCTIONS), SEEDS)
def test_an_answer_gets_the_same_verdict_on_any_data(case, seed):
    assert earns_all(LAB, case, seed) == (not case.diagnosis)


@given(
    SEEDS, st.integers(8, 40), st.integers(8, 60), st.lists(st.booleans(), min_size=3, max_size=3)
)
def test_any_signs_pass_in_any_chamber_and_a_wrong_component_does_not(seed, n, d, flips):
    X = simulate_chamber(seed, n, d).encoded.to_numpy()
    Xc, signs = X - X.mean(axis=0), np.where(flips, -1, 1)
    _, singular, Vt = np.linalg.svd(Xc, full_matrices=False)
    assume(singular[2] > 1.01 * singular[3] > 0.1)
    W = Vt[:3].T
    maps.three_axes.__wrapped__((W * signs, None), Xc, W)
    with pytest.raises(Mistake):
        maps.three_axes.__wrapped__((Vt[[0, 1, 3]].T, None), Xc, W)


@given(SEEDS)
def test_any_basis_of_a_tied_eigenspace_passes(seed):
    def top_eigenpairs(S, k):
        turn = np.linalg.qr(np.random.default_rng(seed).normal(size=S.shape))[0]
        values, vectors = np.linalg.eigh(turn.T @ S @ turn)
        return values[::-1][:k], turn @ vectors[:, ::-1][:, :k]

    energy.survives_ties(top_eigenpairs, seed)
    with pytest.raises(Mistake):
        energy.survives_ties(lambda S, k: [a[..., 1:] for a in top_eigenpairs(S, k + 1)], seed)
