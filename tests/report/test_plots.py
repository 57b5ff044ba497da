"""Each plot draws the numbers that the tables hold."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import ddmlab
from ddmlab import plot

TRUTH = ddmlab.Model(
    name="truth",
    bound="hyperbolic",
    parameters={"a": 2, "kappa": 0.6, "t_half": 0.4, "ter": 0.3, "v": "0.7 * c"},
)
FIXED = ddmlab.Model(parameters={"v": {"by": "c"}})
MOVING = ddmlab.Model(extends=FIXED, bound="hyperbolic")
DESIGN = {"factors": {"c": [1, 2]}, "trials": 300}


@pytest.fixture(scope="module")
def compared():
    trials = ddmlab.simulate(TRUTH, DESIGN["factors"], trials=400, subjects=3, seed=1)
    data = ddmlab.read_trials(trials, subject="subject")
    return ddmlab.compare([FIXED, MOVING], data, [{"name": "pbcm", "replicates": 20}], jobs=1)


@pytest.fixture(scope="module")
def swept():
    truth = ddmlab.Model(extends=TRUTH, name="truth", parameters={"v": 1.0})
    slow = ddmlab.Model(extends=truth, name="slow", parameters={"ter": 0.4})
    recover = [ddmlab.Model(), ddmlab.Model(bound="hyperbolic")]
    keys = {"grid": {"kappa": [0, 0.9]}, "replicates": 10, "selectors": ["bic"], "jobs": 1}
    return ddmlab.sweep([truth, slow], recover, {"trials": 600}, **keys)


def drawn(ax, label):
    """The points of every line with this label, without the gaps."""
    points = np.vstack([line.get_xydata() for line in ax.lines if line.get_label() == label])
    return points[np.isfinite(points).all(axis=1)]


def settings():
    """Read as a plain dict, since looking up `backend` would choose one."""
    return dict(dict.items(matplotlib.rcParams))


def rows(table, **wanted):
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]


OF_FITS = [
    *(plot.quantiles, plot.accuracy, plot.mean_rt, plot.agreement, plot.model_quantiles),
    *(plot.densities, plot.cdfs, plot.delta, plot.conditional_accuracy, plot.bounds),
    *(plot.collapse, plot.parameters, plot.pbcm, plot.differences, plot.verdicts),
    *(plot.recovered, plot.trade_off),
]
OF_SWEEPS = [
    *(plot.recovery, plot.misses, plot.bias, plot.correlations, plot.power, plot.generated),
    *(plot.mimicry, plot.recovered, plot.trade_off),
]


@pytest.mark.parametrize(
    ("result", "draw"),
    [*(("compared", each) for each in OF_FITS), *(("swept", each) for each in OF_SWEEPS)],
)
def test_a_plot_draws_on_its_axes_and_changes_no_setting(request, result, draw, ax):
    result, before = request.getfixturevalue(result), settings()
    with np.errstate(all="raise"):
        assert draw(result, ax) is ax
    assert ax.has_data()
    ax.figure.savefig(io.BytesIO(), format="svg")
    assert settings() == before


def test_without_axes_there_is_a_new_figure(compared):
    ax = ddmlab.plot.bounds(compared)
    assert ax.figure is pyplot.gcf()
    assert [each.get_text() for each in ax.get_legend().get_texts()] == ["fixed", "hyperbolic"]
    pyplot.close(ax.figure)


def test_quantiles_stand_at_their_probabilities(compared, ax):
    plot.quantiles(compared, ax, subject=2, condition=1)
    (row,) = rows(compared.observed, subject="2", c=1, response="lower").itertuples()
    expected = [(row.probability, q) for q in (row.q10, row.q30, row.q50, row.q70, row.q90)]
    assert drawn(ax, "Data, lower") == pytest.approx(np.array(expected))


def test_subjects_are_averaged(compared, ax):
    plot.accuracy(compared, ax)
    upper = rows(compared.predictions, model="fixed", response="upper")
    assert drawn(ax, "fixed")[:, 1] == pytest.approx(upper.groupby("c")["probability"].mean())


def test_a_model_is_averaged_over_the_subjects_who_made_the_response(ax):
    parts = []
    for subject, (v, ter) in enumerate([(0.5, 0.3), (0.5, 0.3), (8, 2)]):
        model = ddmlab.Model(parameters={"a": 1.5, "v": v, "ter": ter})
        parts.append(ddmlab.simulate(model, trials=500, seed=subject).assign(subject=subject))
    data = ddmlab.read_trials(pd.concat(parts), subject="subject")
    plot.mean_rt(ddmlab.fit(ddmlab.Model(), data, jobs=1), ax, response="lower")
    assert drawn(ax, "fixed") == pytest.approx(drawn(ax, "Data"), abs=0.1)


def test_a_density_has_the_area_of_its_response(compared, ax):
    plot.densities(compared, ax, subject=1, condition={"c": 2})
    areas = [bars.get_data().values @ np.diff(bars.get_data().edges) for bars in ax.patches]
    upper, lower = rows(compared.observed, subject="1", c=2)["probability"]
    assert areas == pytest.approx([upper, -lower], abs=0.012)


def test_delta_is_the_slower_condition_less_the_faster(compared, ax):
    plot.delta(compared, ax, subject=1)
    slow, fast = rows(compared.observed, subject="1", response="upper").filter(like="q").to_numpy()
    assert drawn(ax, "Data") == pytest.approx(np.column_stack([(slow + fast) / 2, slow - fast]))


def test_conditional_accuracy_agrees_with_the_trials(ax):
    fast_errors = ddmlab.Model(parameters={"a": 1.5, "v": 2, "sz": 1.2, "ter": 0.3})
    trials = ddmlab.simulate(fast_errors, trials=20_000, seed=1)
    plot.conditional_accuracy(ddmlab.fit(ddmlab.Model(), trials, jobs=1), ax)
    fifths = trials.groupby(pd.qcut(trials["rt"], 5, labels=False))
    expected = fifths.agg({"rt": "median", "response": "mean"}).to_numpy()
    assert drawn(ax, "Data") == pytest.approx(expected, abs=0.02)


def test_a_covariate_is_pooled_in_bins(ax):
    model = ddmlab.Model(parameters={"a": 1.5, "v": "k * x", "k": 2, "ter": 0.3})
    trials = ddmlab.simulate(model, {"x": np.linspace(-1, 1, 500).tolist()}, trials=1, seed=1)
    free = ddmlab.Model(parameters={"v": "k * x", "k": {"range": [0, 5]}})
    plot.accuracy(ddmlab.fit(free, trials, "likelihood", jobs=1), ax)
    expected = trials.groupby(np.arange(500) // 100)[["x", "response"]].mean().to_numpy()
    assert drawn(ax, "Data") == pytest.approx(expected)


def test_pbcm_marks_the_criterion_and_the_observed_difference(compared, ax):
    plot.pbcm(compared, ax, subject=3)
    (verdict,) = rows(compared.comparison, subject="3").itertuples()
    assert drawn(ax, "Observed")[0, 0] == verdict.difference
    assert drawn(ax, "Criterion")[0, 0] == verdict.criterion


def test_power_is_the_share_of_wins(swept, ax):
    plot.power(swept, ax, generating="truth")
    wins = rows(swept.power, generating="truth", winner="hyperbolic")
    assert drawn(ax, "BIC").tolist() == wins[["kappa", "share"]].to_numpy().tolist()


def test_recovery_marks_the_misses(swept, ax):
    plot.recovery(swept, ax, parameter="a", model="fixed")
    missed = rows(swept.bias, model="fixed", parameter="a", miss=True)
    assert len(missed)
    assert drawn(ax, "Miss").tolist() == missed[["truth", "median"]].to_numpy().tolist()


def test_generating_models_are_set_against_the_first(swept, ax):
    plot.generated(swept, ax, statistic="q50")
    assert np.diff(drawn(ax, "slow")).ravel() == pytest.approx([0.1, 0.1], abs=1e-4)


@pytest.mark.parametrize(
    ("draw", "keys", "message"),
    [
        (plot.bounds, {"model": "hyperbolc"}, "Did you mean `hyperbolic`"),
        (plot.quantiles, {"subject": 9}, "There is no subject `9`"),
        (plot.quantiles, {"scenario": "trimmed"}, "There is no scenario `trimmed`"),
        (plot.recovered, {"parameter": "v"}, "There is no parameter `v`"),
        (plot.power, {}, "It comes from a sweep with `selectors`"),
    ],
)
def test_a_wrong_choice_is_explained(compared, ax, draw, keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        draw(compared, ax, **keys)
