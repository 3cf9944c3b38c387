import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.curves import fit_curve
from depspectrum.analysis.evidence import Evidence, read_evidence
from depspectrum.analysis.findings import find
from depspectrum.analysis.mixed import fit_random_intercept
from depspectrum.analysis.uncertainty import Bootstrap
from depspectrum.paths import PUBLISHED_SCORES, PUBLISHED_TREEBANKS
from depspectrum.records import Counts

CONTRAST = Contrast("a", "b", "las")


def grouped_data(seed, sizes, between):
    rng = np.random.default_rng(seed)
    groups = np.repeat(range(len(sizes)), sizes)
    design = sm.add_constant(rng.normal(size=(len(sizes), 2)))[groups]
    y = design @ [1, 2, -1] + between * rng.normal(size=len(sizes))[groups]
    return y + rng.normal(size=len(groups)), design, groups


@pytest.mark.parametrize("reml", [True, False])
def test_with_unequal_seeds_the_fit_is_that_of_statsmodels(reml):
    data = grouped_data(0, [5, 2, 4, 1, 5, 3, 5, 2, 4, 5], between=2)
    ours, theirs = fit_random_intercept(*data, reml), sm.MixedLM(*data).fit(reml=reml)
    assert ours.coefficients == pytest.approx(theirs.fe_params, abs=1e-3)
    assert ours.log_likelihood == pytest.approx(theirs.llf, abs=1e-4)
    assert np.sqrt(ours.covariance.diagonal()) == pytest.approx(theirs.bse_fe, rel=0.02)


@pytest.mark.parametrize("between", [2, 0])
@pytest.mark.parametrize("seed", range(3))
def test_with_equal_seeds_the_fit_is_least_squares_on_the_means(seed, between):
    y, design, groups = grouped_data(seed, [5] * 10, between)
    ours = fit_random_intercept(y, design, groups, reml=True)
    theirs = sm.OLS(y.reshape(10, 5).mean(1), design[::5]).fit()
    assert ours.coefficients == pytest.approx(theirs.params)
    if between:
        assert ours.covariance == pytest.approx(theirs.cov_params(), rel=1e-3)


def test_fiellers_interval_ends_where_the_band_leaves_zero():
    findings = find(read_evidence(PUBLISHED_SCORES, PUBLISHED_TREEBANKS), [("biaffine", "rembert")])
    trend = findings.trends[0]
    line = sm.OLS(
        trend.points["rer"], sm.add_constant(np.log10(trend.points["train_sentences"]))
    ).fit()
    ends = np.log10([trend.crossover.low, trend.crossover.high])
    band = line.get_prediction(sm.add_constant(ends)).conf_int()
    assert (band[0, 0], band[1, 1]) == pytest.approx((0, 0), abs=1e-6)


def curve(leads, noise=0.0):
    sizes = [100 * 10**i for i in range(len(leads))]
    scores = {("b", size): np.array([70 - noise, 70, 70 + noise]) for size in sizes}
    scores |= {
        ("a", size): np.full(3, 70.0 + lead) for size, lead in zip(sizes, leads, strict=True)
    }
    return fit_curve(CONTRAST, "t", sizes, Bootstrap(scores, {}, "las"))


@pytest.mark.parametrize(
    ("leads", "size", "rival_gains"),
    [
        ([3, -1], 10**2.75, True),
        ([-2, 2], 10**2.5, False),
        ([2, 0, -5], 1000, True),
        ([-1, 1, -1], 10**3.5, True),
        ([4, 1], None, True),
        ([2, 0, 2], None, True),
    ],
)
def test_a_crossover_is_interpolated_on_log_size(leads, size, rival_gains):
    found = curve(leads).crossover
    assert (found.size, found.rival_gains) == (pytest.approx(size), rival_gains)


def test_an_interval_that_leaves_the_range_is_open():
    bounded, loose = curve([6, 1, -6], noise=0.5), curve([6, 1, -0.2], noise=0.5)
    assert bounded.crossover.low < bounded.crossover.size < bounded.crossover.high
    assert loose.crossover.low is not None
    assert loose.crossover.high is None
    assert "unbounded" in loose.notes[0]


def simulated_study(rng, accuracy, seeds, sentences=120):
    """Sentences differ in difficulty, for all models and for each; seeds differ in quality."""
    words = rng.integers(5, 30, sentences)
    difficulty = rng.normal(0, 0.06, sentences)
    tastes = {model: rng.normal(0, 0.04, sentences) for model in "ab"}
    counts, rows = {}, []
    for (model, size), mean in accuracy.items():
        for seed in range(seeds):
            chance = mean + difficulty + tastes[model] + rng.normal(0, 0.005)
            right = rng.binomial(words, chance.clip(0, 1)).tolist()
            run = Counts(words=words.tolist(), heads=right, labelled=right)
            counts.setdefault(("t", size, model), []).append(run)
            rows.append(("t", size, model, seed, 100 * sum(right) / words.sum()))
    scores = pd.DataFrame(rows, columns=["treebank", "train_sentences", "model", "seed", "las"])
    return Evidence(scores, pd.DataFrame({"language": "T", "mattr": 0.5}, index=["t"]), counts)


@pytest.mark.parametrize("seeds", [2, 5])
def test_the_interval_covers_a_known_crossover(seeds):
    rng = np.random.default_rng(seeds)
    accuracy = {("a", size): 0.7 for size in (100, 400, 1600)}
    accuracy |= {("b", size): 0.7 + 0.12 * np.log10(size / 500) for size in (100, 400, 1600)}
    found = [
        find(simulated_study(rng, accuracy, seeds), [("a", "b")]).curves[0].crossover
        for _ in range(100)
    ]
    covered = [(each.low or 0) <= 500 <= (each.high or np.inf) for each in found]
    assert 90 <= sum(covered) < 100
    assert sum(bool(each.low and each.high) for each in found) > 70
