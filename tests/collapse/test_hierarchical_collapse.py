"""The verdict by hierarchical fits. Its error rates are measured in benchmarks/collapse."""

import pandas as pd
import pytest
from pages import page_of
from variants import ONLY_PLAIN

import ddmlab

# With these held, the fits are quick. A value of 0 would be made free.
HELD = {"eta": 0.5, "sz": 0.1, "st": 0.2, "lapse": 0.01, "guess": 0.01}
PARAMETERS = HELD | {"v": 1.2}
SPANS = {"lapse_range": (0.3, 2), "guess_range": (0.2, 0.4)}
MODEL = ddmlab.Model(parameters=PARAMETERS)
QUICK = {"method": "hierarchical", "variants": ONLY_PLAIN, "sampling": {"ess": 50, "chains": 2}}


def simulated(kappa, factors=None, subjects=8, trials=150, seed=0):
    values = PARAMETERS | {"a": {"value": 1.8, "sd": 0.2}, "ter": 0.35, "kappa": kappa, "t_half": 1}
    truth = ddmlab.Model(bound="hyperbolic", parameters=values, **SPANS)
    return ddmlab.simulate(truth, factors or {}, trials=trials, subjects=subjects, seed=seed)


def run(folder, trials, report=False, **keys):
    models = {"fixed": {"parameters": PARAMETERS}}
    content = {"data": {"subject": "subject"}, "models": models, "collapse": QUICK | keys}
    return ddmlab.run(content, folder, data=trials, jobs=1, report=report)


def with_a_handful(trials):
    return trials[(trials.subject != 1) | (trials.groupby("subject").cumcount() < 4)]


def test_a_study_includes_everybody_and_drops_a_variant_that_predicts_badly(tmp_path):
    variants = ONLY_PLAIN | {"wrong": {"parameters": {"v": 0.2}}}
    result = run(tmp_path, with_a_handful(simulated(1)), report=True, variants=variants)
    assert result.finding.startswith("Across 8 subjects, the bounds collapse")
    assert "a small collapse may be false" in result.finding
    assert "fits" not in result.tables
    plain, wrong = result.variants.itertuples()
    assert (plain.standing, wrong.standing) == (True, False)
    assert plain.lower < 0.32 < plain.upper
    heights = result.variant_bounds.query("variant == 'plain'")["height"].tolist()
    assert (heights[0], heights[-1]) == pytest.approx((1, 1 - plain.share_lost))
    assert result.variant_sampling["elpd"][0] == pytest.approx(-8 * plain.value / 2)
    page = page_of(result)
    assert "figures/verdict.png" in page
    assert "to all subjects at once" in page


def test_groups_and_levels_have_their_verdicts_and_contrasts():
    factors = {"hurry": [0, 1]}
    old, young = simulated("1.2 * hurry", factors, 5), simulated(0, factors, 5, seed=1)
    table = pd.concat([old.assign(age="old"), young.assign(age="young", subject=young.subject + 5)])
    data = ddmlab.read_trials(table, subject="subject", group="age")
    result = ddmlab.collapse(MODEL, data, by="hurry", jobs=1, **QUICK)
    collapsing = result.verdict.query("verdict == 'collapse'")
    assert collapsing[["group", "level"]].values.tolist() == [["old", "1"]]
    assert len(result.verdict) == len(result.variant_contrasts) == 4
    assert "The share lost in group `old` is greater at `1` than at `0`" in result.finding
    assert "The share lost at `1` is greater in group `old` than in group `young`" in result.finding


def test_a_fit_that_has_not_converged_gives_no_verdict(tmp_path):
    sampling = {"ess": 1000, "chains": 2, "most_iterations": 100}
    result = run(tmp_path, simulated(1, subjects=4, trials=30), report=True, sampling=sampling)
    assert result.verdict["verdict"].item() == "not_converged"
    assert result.verdict["share_lost"].isna().all()
    assert result.finding.startswith("There is no verdict on the bounds")
    assert "`sampling: {most_iterations: " in result.finding


@pytest.mark.parametrize(
    ("subjects", "keys", "message"),
    [
        (2, {}, "collapse.method: A population needs at least 3"),
        (3, {"sampling": {"ess": 1}}, "sampling.ess: Give a number"),
        (3, {"sampling": {"shared": ["kapa"]}}, "collapse.sampling.shared.* mean `kappa`"),
        (3, {"variants": {"flat": {"parameters": {"kappa": 0}}}}, "variants.flat: .* free param"),
    ],
)
def test_a_mistake_is_placed_and_explained(subjects, keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.collapse(MODEL, simulated(0, subjects=subjects, trials=20), **QUICK | keys)


def test_a_sweep_refuses_it():
    truth = ddmlab.Model(parameters={"a": 1.5, "v": 1, "ter": 0.3})
    with pytest.raises(ddmlab.UserError, match=r"collapse\.method: A sweep"):
        ddmlab.sweep(truth, MODEL, {"trials": 50}, collapse={"method": "hierarchical"})


def test_the_default_method_offers_it_where_trials_are_too_few(tmp_path):
    offer = "`collapse: {method: hierarchical}`"
    with pytest.raises(ddmlab.UserError, match=offer):
        run(tmp_path / "none", simulated(0, trials=10), method="separate")
    result = run(tmp_path / "some", with_a_handful(simulated(0)), method="separate")
    assert [note for note in result.cautions if "leaves out 1:" in note and offer in note]
