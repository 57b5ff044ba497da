"""The finding must be true of the tables, whatever they hold."""

import json

import pandas as pd
import pytest

import ddmlab

MODELS = {
    "truth": {"parameters": {"a": 1.5, "v": 1, "ter": 0.3}},
    "fixed": {},
    "collapsing": {"bound": "hyperbolic"},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    study = {
        "design": {"trials": 200, "subjects": 4},
        "models": MODELS,
        "simulate": {"model": "truth"},
        "compare": {"selectors": ["bic", "aic"]},
        "collapse": False,
    }
    return ddmlab.run(study, tmp_path_factory.mktemp("finding"), jobs=1, report=False).folder


def finding_with(folder, winners, simulated=False):
    """The finding, had these been the winners. Keys are (scenario, selector, model_a, model_b)."""
    columns = ["scenario", "selector", "model_a", "model_b", "subject", "winner"]
    rows = [(*key, i, each) for key, own in winners.items() for i, each in enumerate(own, 1)]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "comparison.csv", index=False)
    run = json.loads((folder / "run.json").read_bytes()) | {"simulated": simulated}
    (folder / "run.json").write_text(json.dumps(run))
    return ddmlab.load(folder).finding


BIC, AIC = ("base", "bic", "x", "y"), ("base", "aic", "x", "y")
U = "undecided"


@pytest.mark.parametrize(
    ("winners", "sentence"),
    [
        ({BIC: "yyyy"}, "BIC prefers `y` to `x` for 4 of 4 subjects."),
        (
            {BIC: ["x", "y", "x", U]},
            "BIC prefers `x` to `y` for 2 of 4 subjects and `y` for 1, with 1 undecided.",
        ),
        ({BIC: [U] * 4}, "BIC fails to decide between `x` and `y` for 4 of 4 subjects."),
        ({BIC: "xxxx", AIC: "xxxx"}, "BIC and AIC each prefer `x` to `y` for 4 of 4 subjects."),
        (
            {BIC: "xxxx", AIC: "yyyy"},
            "BIC prefers `x` to `y` for 4 of 4 subjects. "
            "AIC prefers `y` to `x` for 4 of 4 subjects.",
        ),
        (
            {BIC: "xxxy", ("base", "bic", "x", "z"): "xxzz", ("base", "bic", "y", "z"): "yzyy"},
            "BIC prefers `x` to `y` and `z` for 2 of 4 subjects and `y` for 1, with 1 undecided.",
        ),
        (
            {BIC: "xxxx", ("trimmed", "bic", "x", "y"): "xxxx"},
            "BIC prefers `x` to `y` for 4 of 4 subjects. No verdict changes under `trimmed`.",
        ),
        (
            {BIC: "xxxy", ("trimmed", "bic", "x", "y"): "yxxx"},
            "BIC prefers `x` to `y` for 3 of 4 subjects and `y` for 1. The scenario `trimmed` "
            "changes 2 of 4 verdicts.",
        ),
        (
            {BIC: "xxxx", ("other", "aic", "x", "y"): "yyyy"},
            "BIC prefers `x` to `y` for 4 of 4 subjects. See the report for `other`, with other "
            "subjects or selectors.",
        ),
    ],
)
def test_verdicts_are_counted(folder, winners, sentence):
    assert f". {sentence} The model `fixed` fits as well" in finding_with(folder, winners)


def test_selectors_that_disagree_lessen_the_trust(folder):
    assert "selectors disagree" in finding_with(folder, {BIC: "xxxx", AIC: "yyyx"})
    assert "selectors disagree" not in finding_with(folder, {BIC: "xxxx", AIC: "xxxy"})


def test_simulated_data_are_called_simulated(folder):
    assert finding_with(folder, {BIC: "xxxx"}, simulated=True).startswith(
        "In simulated data, summed over 4 subjects"
    )


def test_a_sweep_names_what_it_missed(tmp_path):
    models = {"truth": MODELS["truth"], "late": {"parameters": {"ter": 0.3, "a": 1.5}}}
    sweep = {"grid": {"a": [1.5, 3]}, "generate": ["truth"], "recover": ["late"], "data": "exact"}
    result = ddmlab.run({"models": models, "sweep": sweep}, tmp_path, jobs=1, report=False)
    assert result.misses["misses"].tolist() == [1]
    assert result.finding.startswith(
        "In fits to exact predictions of `truth` at 2 grid points, the estimates of `late` were "
        "over 15% from the truth for `v` in 1 of 2 cases."
    )


def test_a_power_study_names_the_trials_that_it_takes(tmp_path):
    truth = {"bound": "linear", "parameters": {"a": 2, "v": 1, "ter": 0.3}}
    models = {"truth": truth, "fixed": {}, "collapsing": {"bound": "linear"}}
    sweep = {
        "grid": {"trials": [30, 3000, 6000], "rate": [0, 0.3]},
        "generate": ["truth"],
        "recover": ["fixed", "collapsing"],
        "replicates": 5,
        "selectors": ["bic"],
    }
    result = ddmlab.run({"models": models, "sweep": sweep}, tmp_path, jobs=1, report=False)
    assert result.finding.startswith(
        "Across 6 grid points, BIC chose `collapsing` over `fixed` in at least 80% of the data "
        "sets simulated from `truth`, given 3,000 trials per condition at rate = 0.3."
    )
