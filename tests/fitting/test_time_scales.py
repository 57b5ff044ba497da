"""Saccades and slow judgements are fitted as one-second decisions are."""

import pandas as pd
import pytest
import yaml

import ddmlab

SLOW = {"a": 7, "v": "c", "eta": 0.15, "ter": 6, "st": 4}
FREE = {"v": {"by": "c"}, "eta": "free", "st": "free"}
FIXED = ddmlab.Model(parameters=FREE)
LEVELS = {"c": [0.08, 0.32, 0.8]}


def slow_trials(seed=0):
    return ddmlab.simulate(ddmlab.Model(parameters=SLOW), LEVELS, trials=500, seed=seed)


@pytest.mark.parametrize("seed", range(5))
def test_slow_judgements_invent_no_collapse(seed):
    models = [FIXED, ddmlab.Model(extends=FIXED, bound="hyperbolic")]
    result = ddmlab.compare(models, slow_trials(seed), ["bic"], jobs=1)
    assert list(result.comparison.winner) == ["fixed"]
    assert result.fitted[0].free["ter"] == pytest.approx(6, rel=0.1)


@pytest.mark.parametrize(
    ("factor", "a", "v", "t_half"),
    [
        (0.05, (0.1, 10), (-20, 20), (0.01, 2)),
        (0.005, (0.025, 10), (-80, 80), (0.000625, 2)),
        (1.2, (0.1, 40), (-20, 20), (0.01, 32)),
    ],
)
def test_ranges_only_widen_and_ordinary_ones_stay(factor, a, v, t_half):
    model = ddmlab.Model(bound="hyperbolic", parameters={"ter": {"range": [0, 9]}})
    loss = ddmlab.objective(model, slow_trials().assign(rt=lambda x: x.rt * factor))
    ranges = dict(zip(loss.names, loss.bounds, strict=True))
    assert ranges == {"a": a, "v": v, "t_half": t_half, "kappa": (0, 1), "ter": (0, 9)}


def test_the_filled_study_shows_the_ranges_and_gives_the_same_tables(tmp_path):
    slow_trials().to_csv(tmp_path / "trials.csv", index=False)
    study = {"data": {"file": str(tmp_path / "trials.csv")}, "models": {"m": {"parameters": FREE}}}
    first = ddmlab.run(study, tmp_path / "first", jobs=1, report=False)
    filled = yaml.safe_load((tmp_path / "first" / "study.yaml").read_text())
    assert filled["models"]["m"]["parameters"]["ter"] == {"range": [0, 80]}
    again = ddmlab.run(tmp_path / "first" / "study.yaml", tmp_path / "again", jobs=1, report=False)
    pd.testing.assert_frame_equal(first.parameters, again.parameters, check_exact=True)


def test_a_sweep_takes_its_ranges_from_the_generating_model():
    design = {"factors": LEVELS, "trials": 500}
    known = ddmlab.Model(parameters=SLOW)
    result = ddmlab.sweep(known, FIXED, design, grid={"a": [7, 14]}, data="exact", jobs=1)
    assert result.misses.misses.sum() == 0
