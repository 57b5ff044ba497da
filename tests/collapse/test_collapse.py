"""The verdict on a collapse. Its error rates are measured in benchmarks/collapse."""

import numpy as np
import pandas as pd
import pytest
from pages import page_of
from scipy import stats
from variants import ONLY_PLAIN

import ddmlab
from ddmlab import plot

X = {"x": [0.5, 1.5, 3]}
VALUES = {"a": 1.5, "v": "x", "eta": 0.9, "sz": 0.3, "ter": 0.35, "st": 0.15}
FREE = {"v": {"by": "x"}, "eta": "free", "sz": "free", "st": "free"}
FIXED = ddmlab.Model(parameters=FREE)


def simulated(kappa, subjects=6, trials=2000, factors=X, seed=0, changes=(), **keys):
    values = VALUES | {"kappa": kappa, "t_half": 0.36} | dict(changes)
    truth = ddmlab.Model(bound="hyperbolic", parameters=values, **keys)
    return ddmlab.simulate(truth, factors, trials=trials, subjects=subjects, seed=seed)


def collapse(data, model=FIXED, **keys):
    with np.errstate(all="raise"):
        return ddmlab.collapse(model, data, jobs=1, **keys)


@pytest.fixture(scope="module")
def collapsing():
    return collapse(simulated(0.64))


def test_a_collapse_is_found_and_is_of_its_true_size(collapsing):
    (row,) = collapsing.verdict.itertuples()
    assert (row.subject, row.verdict) == ("all", "collapse")
    assert row.share_lost == pytest.approx(0.28, abs=0.05)
    assert collapsing.finding.startswith("Across 6 subjects, the bounds collapse")
    assert "fits as well as chance allows (p ≤ 0.05 for" in collapsing.finding


def test_a_verdict_by_likelihood_says_that_it_may_mislead(collapsing):
    trials = simulated(0, subjects=5, trials=30)
    result = collapse(trials, objective="likelihood", variants=ONLY_PLAIN)
    assert "false collapse" in result.finding
    assert "false collapse" not in collapsing.finding


def test_the_tables_agree_with_each_other_and_with_students_t(collapsing):
    for row in collapsing.variants.itertuples():
        own = collapsing.variant_fits.query("variant == @row.variant")["share_lost"]
        assert (row.lower, row.upper) == pytest.approx(
            stats.ttest_1samp(own, 0).confidence_interval()
        )
        heights = collapsing.variant_bounds.query("variant == @row.variant")["height"].tolist()
        assert (heights[0], heights[-1]) == pytest.approx((1, 1 - row.share_lost))


def test_a_task_that_is_three_times_as_slow_loses_the_same_share(collapsing):
    trials = simulated(0.64)
    slow = collapse(trials.assign(rt=3 * trials.rt)).variants["share_lost"]
    np.testing.assert_allclose(slow, collapsing.variants["share_lost"], atol=0.02)


def test_fixed_bounds_with_fast_guesses_are_no_collapse():
    result = collapse(simulated(0, changes={"guess": 0.03}, guess_range=(0.1, 0.3)))
    assert result.verdict["verdict"].item() == "none_found"
    assert abs(result.verdict["share_lost"].item()) < 0.05


def test_a_skewed_non_decision_time_is_named_as_what_takes_a_collapse_away():
    skewed = {"changes": {"st": 0.3}, "variability": {"nondecision": "exponential"}}
    result = collapse(simulated(0, subjects=10, **skewed), smallest=0.05)
    assert result.verdict["verdict"].item() == "fragile"
    assert "but with a skewed non-decision time (`skewed_ter`) it is" in result.finding


def test_variants_that_miss_a_mixture_of_drifts_do_not_stand():
    trials = simulated(0, factors=X | {"y": [0.3, 1.7]}, trials=1000, changes={"v": "x * y"})
    result = collapse(trials)
    plain, _, mixed, _ = result.variants.itertuples()
    assert plain.lower > 0.1
    assert (plain.standing, mixed.standing) == (False, True)
    assert result.verdict["verdict"].item() == "none_found"


def test_too_few_trials_say_what_is_still_allowed_and_what_would_settle_it():
    finding = collapse(simulated(0, trials=100)).finding
    assert "the data still allow a loss of" in finding
    assert "settl" in finding


def test_a_rise_names_the_columns_that_the_model_leaves_out():
    trials = simulated(0, factors=X | {"block": [1, 2.2]}, trials=500, changes={"a": "block"})
    result = collapse(trials, variants=ONLY_PLAIN)
    assert result.verdict["upper"].item() < 0
    assert "(the model leaves out `block`)" in result.finding
    assert f"the share lost is −{-result.verdict['share_lost'].item():.0%} [" in result.finding
    assert "under 0 is a rise" in result.finding


def test_each_of_a_few_subjects_has_a_verdict_from_their_own_bootstrap():
    trials = pd.concat([simulated(k, 1, 4000).assign(subject=x) for x, k in (("b", 0.8), ("n", 0))])
    result = collapse(trials)
    verdicts = result.verdict.set_index("subject")["verdict"]
    assert verdicts.to_dict() == {"b": "collapse", "n": "none_found"}
    assert "For subject `b`, the bounds collapse" in result.finding
    assert plot.variants(result, subject="n").get_xlim()[1] < 0.3


def test_levels_are_contrasted_within_subjects_on_matched_trials():
    factors = X | {"hurry": [0, 1]}
    trials = simulated("0.8 * hurry", factors=factors, trials="500 + 1000 * hurry")
    result = collapse(trials, by="hurry", variants=ONLY_PLAIN)
    assert result.verdict["verdict"].tolist() == ["none_found", "collapse"]
    (row,) = result.variant_contrasts.itertuples()
    assert (row.level_a, row.level_b, row.trials) == ("0", "1", "matched")
    assert "The share lost is greater at `1` than at `0`" in result.finding


def test_groups_are_contrasted_on_matched_trials():
    old, young = simulated(0.8, trials=600), simulated(0, seed=1)
    table = pd.concat([old.assign(age="old"), young.assign(age="young", subject=young.subject + 6)])
    result = collapse(
        ddmlab.read_trials(table, subject="subject", group="age"), variants=ONLY_PLAIN
    )
    verdicts = result.verdict.set_index("group")["verdict"]
    assert verdicts.to_dict() == {"old": "collapse", "young": "none_found"}
    assert result.variant_contrasts["trials"].item() == "matched"
    assert "is greater in group `old` than in group `young`" in result.finding


def test_variants_may_be_added_and_removed():
    own = {"biased": {"parameters": {"zr": "free"}}, "straight": {"bound": "linear"}}
    result = collapse(simulated(0.64, subjects=5), variants=ONLY_PLAIN | own)
    sizes = result.variant_fits.groupby("variant", sort=False)["n_parameters"].max()
    assert sizes.to_dict() == {"plain": 11, "biased": 12, "straight": 11}
    assert result.verdict["verdict"].item() == "collapse"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"by": "y"}, "collapse.by: There is no column `y`"),
        ({"by": "subject"}, "collapse.by: "),
        ({"smallest": 10}, "smallest: Give a share"),
        ({"variants": {"skewed": None}}, "collapse.variants.skewed: .* mean `skewed_ter`"),
        ({"variants": ONLY_PLAIN | {"plain": None}}, "Keep at least one"),
        ({"variants": {"mine": {"zr": "free"}}}, "collapse.variants.mine.zr: Unknown key"),
        ({"variants": {"mine": {"parameters": {"a": {"by": "y"}}}}}, "variants.mine.parameters.a"),
        ({"model": ddmlab.Model(parameters=VALUES)}, "needs a model to fit"),
        ({"model": ddmlab.Model(parameters={"v": "kappa * x", "kappa": 1})}, "Rename it"),
    ],
)
def test_a_mistake_is_placed_and_explained(keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        collapse(simulated(0, subjects=2, trials=100), **keys)


def study(parameters=FREE, **sections):
    models = {
        "fixed": {"parameters": parameters},
        "moving": {"extends": "fixed", "bound": "linear"},
    }
    return {"data": {"subject": "subject"}, "models": models, "compare": None} | sections


def run(content, folder, trials=None, **keys):
    trials = simulated(0.64, subjects=5) if trials is None else trials
    return ddmlab.run(content, folder, data=trials, jobs=1, **{"report": False} | keys)


def test_it_runs_unasked_and_leads_the_report_even_of_an_average(tmp_path):
    scenarios = {"strict": {"collapse": {"smallest": 0.9}}, "without": {"collapse": False}}
    content = study(fit={"level": "average"}, compare={"selectors": ["bic"]}, scenarios=scenarios)
    result = run(content, tmp_path, report=True)
    assert result.finding.startswith("Across 5 subjects, the bounds collapse")
    assert "Under `strict`, a verdict on the bounds becomes `none_found`" in result.finding
    assert "In averaged data, " in result.finding
    assert result.verdict["scenario"].tolist() == ["base", "strict"]
    page = page_of(result)
    assert page.index("figures/verdict.png") < page.index("figures/bounds.png")
    assert "A collapse was declared if" in page
    again = ddmlab.run(tmp_path / "study.yaml", tmp_path / "again", jobs=1, report=False)
    pd.testing.assert_frame_equal(again.variants, result.variants, atol=1e-3)


def test_it_can_be_turned_off(tmp_path):
    result = run(study(collapse=False), tmp_path)
    assert "verdict" not in result.tables
    assert result.study["collapse"] is False


@pytest.mark.parametrize(
    ("content", "change", "why"),
    [
        (study({"v": "guess * x", "guess": {"range": [0, 5]}}), {}, "already uses that name"),
        (study({"v": {"by": "x"}, "leak": 1}), {}, "can take minutes"),
        (
            study({"v": "k * x", "k": {"range": [0, 5]}}, fit={"objective": "likelihood"}),
            {"x": lambda trials: trials.x + trials.index / 1e4},
            "Use `collapse: {objective: likelihood}`",
        ),
        (study({}), {"response": 1}, "any collapse would fit"),
    ],
)
def test_unasked_it_never_stops_a_study(content, change, why, tmp_path):
    trials = simulated(0, subjects=1, trials=60).assign(**change)
    trials.loc[:2, "response"] = 0
    result = run(content, tmp_path, trials)
    assert not result.failures
    assert "comparison" in result.tables
    assert "verdict" not in result.tables
    assert [note for note in result.cautions if "`collapse` analysis" in note and why in note]


def test_a_sweep_says_when_fixed_bounds_often_end_as_fragile():
    values = VALUES | {"kappa": 0, "t_half": 0.36, "eta": 2}
    truth = ddmlab.Model(bound="hyperbolic", parameters=values | {"st": 0.2})
    keys = {"collapse": {"subjects": 20, "smallest": 0.02}, "replicates": 40, "jobs": 1}
    result = ddmlab.sweep(truth, FIXED, {"factors": X, "trials": 100}, **keys)
    share = result.verdict_power.query("verdict == 'fragile'")["share"].item()
    assert f"lose 0%, {share:.0%} of the studies of 20 end as `fragile`" in result.finding


def test_a_sweep_tells_how_many_subjects_are_needed():
    truth = ddmlab.Model(bound="hyperbolic", parameters=VALUES | {"t_half": 0.36})
    keys = {"collapse": {"variants": ONLY_PLAIN}, "replicates": 40, "jobs": 1}
    design, grid = {"factors": X, "trials": 300}, {"kappa": [0, 0.64]}
    result = ddmlab.sweep(truth, FIXED, design, grid=grid, **keys)
    assert result.variant_bias["truth"].tolist() == pytest.approx([0, 0.28], abs=0.02)
    power = result.verdict_power.query("verdict == 'collapse'").set_index(["kappa", "subjects"])
    assert power["share"][0].max() < 0.05
    assert power["share"][0.64, 5] < 0.8 < power["share"][0.64, 20]
    assert "at least 80% of the time with" in result.finding
    assert len(plot.verdict_power(result).lines) == 2
    with pytest.raises(ddmlab.UserError, match="must be at least 60"):
        ddmlab.sweep(truth, FIXED, design, grid=grid, **keys | {"collapse": {"subjects": 30}})


def test_a_rise_does_not_name_the_stimulus_as_left_out():
    factors = {"side": [-1, 1], "block": [1, 2.2]}
    trials = simulated(0, factors=factors, trials=750, changes={"a": "block", "v": "side"})
    trials["shown"] = (trials.pop("side") > 0).astype(int)
    data = ddmlab.read_trials(trials, subject="subject", stimulus="shown")
    result = collapse(data, FIXED.with_values({"v": {"by": "side"}}), variants=ONLY_PLAIN)
    assert "(the model leaves out `block`)" in result.finding
