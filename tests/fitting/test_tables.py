"""What the tables of a fit hold."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ddmlab

LEVELS = {"c": [1, 2]}
TRUE = {"a": 1.6, "v": "0.8 * c", "ter": 0.3}
FREE = {"v": {"by": "c"}}


def simulated(trials=300, subjects=1, **parameters):
    model = ddmlab.Model(parameters=TRUE | parameters)
    return ddmlab.simulate(model, LEVELS, trials=trials, subjects=subjects, seed=1)


def in_groups(table):
    table["age"] = np.where(table.subject > 3, "young", "old")
    return ddmlab.read_trials(table, subject="subject", group="age")


def test_only_tables_with_rows_are_listed():
    tables = ddmlab.fit(ddmlab.Model(parameters=FREE), simulated()).tables()
    assert {"fits", "parameters", "predictions", "observed", "histograms"} < set(tables)
    assert "groups" not in tables
    assert tables["collapse"].share_lost.item() == 0
    assert np.allclose(tables["bounds"].height, tables["parameters"].estimate[0] / 2)
    assert tables["bounds"].lower.isna().all()


@pytest.mark.parametrize("deadline", [None, 0.9])
def test_the_share_lost_lies_between_percentiles_of_the_decisions_that_are_seen(deadline):
    model = ddmlab.Model(bound="linear", parameters=TRUE | {"rate": 0.5})
    trials = ddmlab.simulate(model, LEVELS, trials="20000 * c", deadline=deadline)
    result = ddmlab.fit(model, ddmlab.read_trials(trials, deadline=deadline))
    row = result.collapse.iloc[0]
    decisions = (trials.rt - 0.3).quantile([0.1, 0.5, 0.9])
    assert [row.t10, row.t50, row.t90] == pytest.approx(decisions.tolist(), rel=0.015)
    assert row.share_lost == pytest.approx(1 - (1 - row.t90 / 2) / (1 - row.t10 / 2))
    assert np.allclose(result.bounds.height, 0.8 * (1 - result.bounds.t / 2))


def test_bounds_have_a_level_for_each_factor_and_pool_a_continuous_column():
    conditions = pd.DataFrame({"x": np.linspace(0, 1, 400), "cue": ["fast", "slow"] * 200})
    model = ddmlab.Model(parameters={"a": "1 + x + (cue == 'slow')", "v": 1, "ter": 0.3})
    result = ddmlab.fit(model, ddmlab.simulate(model, conditions, trials=1), "likelihood")
    heights = result.bounds.groupby("level").height.first().to_dict()
    assert heights == pytest.approx({"fast": 0.75, "slow": 1.25}, abs=0.005)
    assert "a" not in set(result.parameters.parameter)
    assert "x" not in result.histograms
    assert result.histograms.observed.sum() == pytest.approx(0.995)


def test_histograms_of_the_true_model_match_its_data():
    trials = simulated(20_000)
    bars = ddmlab.fit(ddmlab.Model(parameters=TRUE), trials).histograms
    assert np.abs(bars.observed - bars.predicted).max() < 0.01
    bar = bars[(bars.c == 2) & (bars.response == "lower")].iloc[3]
    own = trials[trials.c == 2]
    within = own.rt.between(bar.rt_low, bar.rt_high) & (own.response == 0)
    assert bar.observed == pytest.approx(within.mean())


def test_the_histogram_of_an_average_is_not_widened_by_its_subjects_differences():
    trials = simulated(4000, subjects=4)
    trials["rt"] += 0.1 * (trials.subject - 2.5)
    data = ddmlab.read_trials(trials, subject="subject")
    bars = ddmlab.fit(ddmlab.Model(parameters=TRUE), data, level="average").histograms
    assert np.abs(bars.observed - bars.predicted).max() < 0.012


def test_parameters_given_by_expressions_are_listed_with_intervals():
    parameters = {"v": "k * c", "k": {"range": [0, 5]}, "zr": "0.5 + z / a", "z": 0.1}
    result = ddmlab.fit(ddmlab.Model(parameters=parameters), simulated(), intervals=20, jobs=1)
    rows = result.parameters.set_index(["parameter", "level"])
    numbers = rows[["estimate", "se", "lower", "upper"]]
    assert np.allclose(numbers.loc["v", "2"], 2 * numbers.loc["k", ""])
    assert rows.estimate["zr", ""] == pytest.approx(0.5 + 0.1 / rows.estimate["a", ""])
    assert set(result.parameters.query("derived").parameter) == {"v", "zr"}
    assert np.isnan(rows.se["z", ""])


@pytest.mark.parametrize("name", ["model", "n", "q50", "observed"])
def test_a_column_named_like_one_of_a_table_leaves_both_intact(name):
    trials = simulated().rename(columns={"c": name})
    result = ddmlab.fit(ddmlab.Model(parameters={"v": {"by": name}}), trials)
    plain = ddmlab.fit(ddmlab.Model(parameters=FREE), simulated())
    for table, expected in plain.tables().items():
        renamed = expected.rename(columns={"c": f"condition_{name}"})
        pd.testing.assert_frame_equal(result.tables()[table], renamed)


def test_groups_of_subjects_are_compared_by_welchs_interval():
    data = in_groups(simulated(subjects=8, a={"value": 1.6, "sd": 0.2}))
    result = ddmlab.fit(ddmlab.Model(parameters=FREE), data, jobs=1)
    a = result.parameters.query("parameter == 'a'").merge(result.fits)
    welch = stats.ttest_ind(*(own.estimate for _, own in a.groupby("group")), equal_var=False)
    row = result.groups.query("parameter == 'a'").iloc[0]
    assert (row.group_a, row.group_b) == ("old", "young")
    assert [row.lower, row.upper] == pytest.approx(list(welch.confidence_interval()))


def test_a_difference_between_averages_is_as_uncertain_as_one_between_their_subjects():
    data = in_groups(simulated(subjects=9, ter={"value": 0.4, "sd": 0.08}))
    model = ddmlab.Model(parameters=FREE)
    singly = ddmlab.fit(model, data, jobs=1).groups.query("parameter == 'ter'")
    averaged = ddmlab.fit(model, data, level="average", intervals=60, jobs=1)
    row = averaged.groups.query("parameter == 'ter'")
    width = (singly.upper - singly.lower).item()
    assert (row.upper - row.lower).item() == pytest.approx(width, rel=0.3)


def test_results_display_their_estimates_and_keep_markup_as_text():
    result = ddmlab.fit({"<b>mine</b>": ddmlab.Model(parameters=FREE)}, simulated())
    assert f"{result.parameters.estimate[0]:.3g}" in repr(result)
    assert "&lt;b&gt;mine" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    many = ddmlab.read_trials(simulated(subjects=5), subject="subject")
    assert "Mean estimates over 5 subjects" in repr(
        ddmlab.fit(ddmlab.Model(parameters=FREE), many, jobs=1)
    )
