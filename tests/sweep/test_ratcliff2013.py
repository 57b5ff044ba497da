"""The shipped studies of Ratcliff (2013), against an independent computation."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import ddmlab

KEYS = ["a", "eta", "spread", "st", "zr"]
SEPARATIONS = [0.06, 0.12, 0.3]
MAIN = ["a", "v1", "v2", "v3", "ter"]


def shipped(name):
    return yaml.safe_load((files("ddmlab_studies") / "ratcliff2013" / name).read_text())


def run(study, out):
    return ddmlab.run(study, out, jobs=1, report=False)


def wide(recovery, column):
    labelled = recovery.assign(label=recovery["parameter"] + recovery["level"])
    return labelled.pivot(index=["generating", "point"], columns="label", values=column)


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return run("ratcliff2013/grid", tmp_path_factory.mktemp("grid"))


@pytest.fixture(scope="module")
def reference():
    path = Path(__file__).parents[1] / "reference" / "ratcliff2013.csv"
    return pd.read_csv(path, index_col=["generating", "point"]).sort_index()


def test_the_grid_is_table_1_in_its_order(grid):
    points = grid.recovery.groupby("point")[KEYS].first()
    assert points.index.tolist() == list(range(1, 85))
    assert points.loc[2].tolist() == [0.06, 0.08, 0.005, 0.1, 0.3]
    assert points.loc[35].tolist() == [0.3, 0.25, 0.075, 0.1, 0.3]
    assert points.loc[58].tolist() == [0.12, 0.08, 0.03, 0.25, 0.5]
    assert points.loc[82].tolist() == [0.06, 0.25, 0.04, 0.25, 0.5]
    assert points["a"].tolist() == [*np.repeat(SEPARATIONS, 3)] * 8 + SEPARATIONS * 4
    assert points["zr"].tolist() == [0.5, 0.3, 0.7] * 24 + [0.5] * 12
    assert points["eta"].tolist() == ([0.08] * 9 + [0.25] * 9) * 4 + ([0.08] * 3 + [0.25] * 3) * 2
    assert points["st"].tolist() == [0.1] * 36 + [0.25] * 36 + [0.1] * 6 + [0.25] * 6
    narrow, wider = [0.005] * 18, [*np.repeat([0.015, 0.03, 0.075], 3)] * 2
    assert points["spread"].tolist() == (narrow + wider) * 2 + [0.04, 0.08, 0.2] * 4


def test_the_standard_model_recovers_itself_from_blind_starts(tmp_path):
    study = shipped("grid.yaml")
    study["sweep"] |= {"generate": ["standard"], "start": "blind"}
    recovery = run(study, tmp_path).recovery
    assert len(recovery) == 84 * 9
    np.testing.assert_allclose(
        wide(recovery, "estimate")[MAIN], wide(recovery, "truth")[MAIN], rtol=1e-3
    )


def test_miss_counts_match_the_reference(grid, reference):
    truth = wide(grid.recovery, "truth")[MAIN]
    missed = (reference[MAIN] - truth).abs() > 0.15 * truth.abs()
    missed["v"] = missed[["v1", "v2", "v3"]].any(axis=1)
    expected = missed.groupby("generating")[["a", "v", "ter"]].sum()
    assert expected.loc["exponential_nondecision"].tolist() == [14, 38, 0]

    found = grid.misses.pivot(index="generating", columns="parameter", values="misses")
    gaps = (found[["a", "v", "ter"]] - expected).abs().max(axis=1)
    assert gaps["standard"] == 0
    assert gaps["u_shaped_drift"] <= 4
    assert gaps.drop("u_shaped_drift").le(2).all()


def test_a_uniform_drift_misses_the_variability_at_over_half_of_the_points(grid):
    misses = grid.misses.query("generating == 'uniform_drift'").set_index("parameter")["misses"]
    assert misses[["eta", "sz"]].tolist() == pytest.approx([48, 53], abs=2)


def test_estimates_match_the_reference(grid, reference):
    estimates = wide(grid.recovery, "estimate")[MAIN]
    gaps = (estimates / reference[MAIN] - 1).abs().max(axis=1)
    assert gaps.drop("u_shaped_drift").max() < 0.005
    assert gaps["u_shaped_drift"].quantile(0.9) < 0.005  # it has one long, flat valley


@pytest.mark.parametrize(
    ("name", "changes", "fits"),
    [("replicates.yaml", {"replicates": 2}, 2), ("reverse.yaml", {}, 7)],
)
def test_the_other_studies_share_the_grid_and_run(name, changes, fits, tmp_path):
    study = shipped(name)
    assert study["sweep"]["grid"] == shipped("grid.yaml")["sweep"]["grid"]
    study["sweep"] |= {"grid": {"a": [0.12]}, **changes}
    result = run(study, tmp_path)
    assert len(result.fits) == fits
    assert result.misses.query("parameter in ['a', 'ter']")["misses"].sum() == 0
