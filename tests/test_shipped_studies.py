"""The shipped studies find what docs/gallery.md says they do.

Those in ratcliff2013/ are run in tests/sweep/.
"""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml

import ddmlab
from ddmlab.study.finder import shipped

STUDIES = shipped()
DOCS = Path(__file__).parents[1] / "docs"
TAKE_DATA = [name for name, path in STUDIES.items() if "--data" in path.read_text("utf-8")]


def written(name, replicates=None):
    text = STUDIES[name].read_text("utf-8")
    if replicates:
        text = re.sub(r"replicates: \d+", f"replicates: {replicates}", text)
    return yaml.safe_load(text)


@pytest.fixture
def run(tmp_path):
    def run(study, **keys):
        with np.errstate(all="raise"):
            return ddmlab.run(study, tmp_path / "results", **{"jobs": 1, "report": False} | keys)

    return run


def estimates(result, model):
    rows = result.parameters.query("model == @model and free")
    return rows.groupby("parameter")["estimate"].median()


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_has_no_mistakes_and_is_in_the_gallery(name, cli):
    assert "No mistakes found" in cli("check", name)
    assert f"`ddmlab run {name}`" in (DOCS / "gallery.md").read_text("utf-8")


def test_the_quickstart_finds_its_collapse_with_every_numpy_error_raised(here):
    with np.errstate(all="raise"):
        result = ddmlab.run("quickstart")
    assert result.finding.startswith("In simulated data, across 16 subjects, the bounds collapse")
    assert "BIC prefers `fixed`" in result.finding
    assert (result.folder / "figures" / "verdict.png").is_file()
    assert result.folder == Path("results/quickstart")
    assert (result.folder / "report.html").is_file()


@pytest.mark.parametrize("name", TAKE_DATA)
def test_a_study_takes_ones_own_trials(name, run, cli, tmp_path):
    study = written(name)
    simulation = {key: study[key] for key in ("models", "simulate")}
    simulation["design"] = study["design"] | {"trials": 60, "subjects": 2}
    trials = run(simulation | {"fit": {"models": []}}).trials
    trials.to_csv(tmp_path / "mine.csv", index=False)
    checked = cli("check", name, "--data", tmp_path / "mine.csv")
    group = study.get("data", {}).get("group")
    subjects = 2 * (trials[group].nunique() if group else 1)
    assert f"{len(trials):,} used; {subjects} subjects" in checked
    assert "Simulate" not in checked


def test_ones_own_trials_are_fitted_and_not_called_simulated(run, tmp_path):
    truth = ddmlab.Model(noise=0.1, parameters={"a": 0.14, "v": "coherence / 100", "ter": 0.4})
    trials = ddmlab.simulate(truth, {"coherence": [3, 12, 25]}, trials=1000, seed=1)
    trials.to_csv(tmp_path / "trials.csv", index=False)
    result = run("voskuilen2016/quantiles", data=tmp_path / "trials.csv")
    assert result.finding.startswith("For subject `1`, no collapse is found")
    assert "simulated" not in result.finding
    assert estimates(result, "fixed")[["a", "ter"]].tolist() == pytest.approx([0.14, 0.4], rel=0.1)


@pytest.mark.parametrize(
    ("experiment", "n_parameters", "n_trials", "collapses"),
    [
        (1, 9, 1800, False),
        (2, 10, 1800, True),
        (3, 10, 1800, False),
        (4, 10, 1800, False),
        (5, 12, 1008, True),
        (6, 11, 928, True),
    ],
)
def test_table_4_has_the_papers_models(experiment, n_parameters, n_trials, collapses, run):
    study = written(f"voskuilen2016/experiment_{experiment}")
    del study["scenarios"]
    study["compare"]["selectors"] = ["bic", {"name": "adjusted_bic", "replicates": 10}]
    result = run(study | {"collapse": False})
    assert result.fits["n_parameters"].tolist() == [n_parameters, n_parameters + 2]
    assert result.fits["n_trials"].tolist() == [n_trials] * 2
    assert result.comparison["winner"].tolist() == ["fixed", "collapsing" if collapses else "fixed"]


def test_the_published_pbcm_is_far_wider_than_that_of_an_average(run):
    result = run(written("voskuilen2016/experiment_5", replicates=8))
    assert result.verdict["verdict"].tolist() == ["collapse"] * 2
    assert "In averaged simulated data, " in result.finding
    null = result.pbcm.query("generating == 'fixed'").groupby("scenario")["difference"].max()
    assert null["as_published"] > 2 * null["base"]


def test_a_drift_criterion_is_found_only_where_there_is_one(run):
    study = written("voskuilen2016/drift_criterion")
    study["compare"]["selectors"] = [{"name": "adjusted_bic", "replicates": 10}]
    result = run(study)
    assert (
        result.comparison["winner"].str.endswith("criterion").tolist() == [False] * 2 + [True] * 2
    )
    found = result.parameters.query("parameter == 'criterion'")["estimate"]
    assert found.tolist() == pytest.approx([0, 0, 0.03, 0.03], abs=0.01)
    assert result.fits["converged"].all()


def test_single_subjects_with_one_collapse_seem_to_differ_widely(run):
    lost = run("voskuilen2016/single_subjects").collapse.query("model == 'collapsing'")
    assert 0 < 2 * lost["share_lost"].min() < lost["share_lost"].max()


def test_fixed_bounds_mimic_the_quantiles_of_a_collapse(run):
    result = run("voskuilen2016/quantiles")
    assert "BIC prefers `fixed` to `collapsing` for 15 of 15 subjects" in result.finding
    fixed, collapsing = (
        rows.filter(regex=r"q\d+").to_numpy().ravel()
        for _, rows in result.predictions.groupby("model")
    )
    assert np.corrcoef(fixed, collapsing)[0, 1] > 0.99


def test_kappa_is_overestimated_and_t_half_underestimated(run):
    bias = run(written("voskuilen2016/recovery", replicates=40)).bias.set_index("parameter")
    assert bias.loc["kappa", "median"] > bias.loc["kappa", "truth"]
    assert bias.loc["t_half", "median"] < bias.loc["t_half", "truth"]
    assert not bias.loc["ter", "miss"]


def test_t_half_makes_up_for_a_wrong_kappa(run):
    result = run("voskuilen2016/trade_off")
    low, true, high = (estimates(result, f"{each}_kappa") for each in ("low", "true", "high"))
    assert true["t_half"] == pytest.approx(0.48, rel=0.1)
    assert 2 * low["t_half"] < true["t_half"] < high["t_half"] / 1.5
    assert [low["a"], high["a"]] == pytest.approx([0.15, 0.15], rel=0.05)


def test_a_collapse_gives_slow_errors_but_fits_worse_than_variability(run):
    result = run("voskuilen2016/slow_errors")
    assert "`variable_fixed` to `plain_fixed` and `plain_collapsing` for 15 of 15" in result.finding
    means = result.predictions.groupby(["model", "response"])["mean_rt"].mean().unstack()
    slowing = means["lower"] - means["upper"]
    assert slowing["plain_fixed"] == pytest.approx(0, abs=1e-4)
    assert slowing["plain_collapsing"] > 0.02


def test_variability_is_needed_beside_a_collapse(run):
    result = run(written("voskuilen2016/variability", replicates=5))
    no_eta, plain = result.comparison["difference"]
    assert no_eta < 0
    assert plain > 10


def test_a_large_collapse_is_mimicked_worst_without_variability(run):
    fits = run(written("voskuilen2016/mimicry", replicates=2)).fits.query("model == 'fixed'")
    misfit = fits.groupby(["point", "generating"])["value"].mean()
    assert misfit[2, "no_variability"] > misfit[2, "variability"] > misfit[1].max()


def test_a_weibull_bound_passes_for_a_hyperbolic_one(run):
    result = run(written("voskuilen2016/weibull", replicates=5))
    assert abs(np.diff(result.fits["value"])) < 3
    assert abs(np.diff(result.collapse["share_lost"])) < 0.03


def test_bic_needs_thousands_of_trials_to_find_the_collapse(run):
    power = run(written("voskuilen2016/power", replicates=3)).power
    found = power.query("selector == 'bic' and winner == 'collapsing'")
    shares = found.set_index(["kappa", "trials"])["share"]
    assert (shares[0].max(), shares[0.64, 168], shares[0.64, 4500]) == (0, 0, 1)


def test_bounds_that_vary_across_trials_hide_a_collapse(run):
    study = written("shapes_and_collapse")
    del study["scenarios"]
    study["design"]["trials"] = 2000
    study["sweep"] |= {
        "generate": ["standard", "independent_bounds"],
        "grid": {"kappa": [0.64]},
        "replicates": 10,
        "collapse": {"subjects": [5]},
    }
    plain = run(study, report=True).variant_bias.query("variant == 'plain'")
    usual, hidden = plain["share_lost"]
    assert usual > 0.2
    assert hidden < usual / 2


def test_urgency_gating_is_told_from_its_rivals(run):
    result = run(written("rivals/urgency", replicates=5))
    assert "BIC and PBCM each prefer `urgency` to `fixed` and `collapsing`" in result.finding
    pbcm = result.comparison.query("selector == 'pbcm' and model_b == 'urgency'")
    assert (pbcm["difference"] > pbcm["criterion"]).tolist() == [True, True]
    assert estimates(result, "urgency")["leak"] == pytest.approx(6, rel=0.25)


def test_the_automatic_drift_is_recovered_and_plotted(run):
    result = run("rivals/conflict", report=True)
    assert "BIC prefers `conflict` to `constant` for 6 of 6 subjects" in result.finding
    found = estimates(result, "conflict")[["controlled", "peak", "tau"]]
    assert found.tolist() == pytest.approx([3.5, 0.15, 0.06], rel=0.1)
    figures = {path.stem for path in (result.folder / "figures").iterdir()}
    assert {"delta", "conditional_accuracy"} <= figures


def on_published_data(name, file, shared):
    """The study with the `data` section that docs/rivals.md gives for this file, judged by BIC."""
    page = (DOCS / "rivals.md").read_text("utf-8")
    data = yaml.safe_load(re.search(rf"data:\n  file: {file}\n[^`]*", page)[0])["data"]
    study = {"models": written(name)["models"], "compare": {}}
    return study | {"data": data | {"file": str(shared / "data" / file)}}


def test_both_monkeys_need_more_than_fixed_bounds(run, shared):
    result = run(on_published_data("rivals/urgency", "roitman_rts.csv", shared))
    g2 = result.fits.pivot(index="subject", columns="model", values="value")
    assert (g2["fixed"] - g2["collapsing"] > 100).all()
    assert (g2["collapsing"] - g2["urgency"] > 100).tolist() == [False, True]


def test_the_conflict_model_fits_the_flanker_task_better(run, shared):
    result = run(on_published_data("rivals/conflict", "ulrich2015_flanker.csv", shared))
    g2 = result.fits.groupby("model")["value"].sum()
    assert g2["conflict"] < g2["constant"] - 100


def test_a_hierarchical_fit_finds_the_effects_of_age_and_difficulty(run):
    study = written("hierarchical")
    result = run(study | {"hierarchical": {"ess": 100}})
    contrasts = result.posterior.query("model == 'by_difficulty' and statistic == 'contrast'")
    truths = {"a": 0.4, "ter": 0.08, "v": 0}
    for row in contrasts.itertuples():
        truth = truths[row.parameter] if row.group == "old - young" else 1
        assert row.lower < truth < row.upper
    assert len(contrasts) == 6
    assert "(`a`) is higher in group `old` than in `young`" in result.finding
    assert "LOO prefers `by_difficulty`" in result.finding
    assert "match the choices and RT quantiles" in result.finding
