"""A sweep that grows, or runs elsewhere, keeps every number that it had."""

import copy

import pandas as pd
import pytest
from cluster import dask_cluster
from plugin_text import BOUND

import ddmlab

STUDY = {
    "design": {"trials": 100},
    "models": {
        "known": {"parameters": {"a": 1.5, "v": 1, "ter": 0.3}},
        "noisy": {"extends": "known", "parameters": {"eta": 1}},
        "simple": {"parameters": {"v": "free"}},
        "biased": {"parameters": {"zr": "free"}},
    },
    "sweep": {"grid": {"a": [1, 2]}, "generate": ["known"], "recover": ["biased"], "replicates": 3},
}


def run(out, study=STUDY, jobs=1, scheduler=None, **changes):
    study = study | {"sweep": study["sweep"] | changes}
    return ddmlab.run(study, out, jobs=jobs, scheduler=scheduler, report=False)


@pytest.mark.parametrize(
    ("changes", "added"),
    [
        ({"replicates": 5}, 4),
        ({"grid": [{"a": [1.5, 2]}, {"ter": 0.2}, {"a": "5 * ter - 0.5"}]}, 6),
        ({"generate": ["noisy", "known"]}, 6),
        ({"recover": ["simple", "biased"]}, 6),
        ({"tolerance": 0.05}, 0),
    ],
)
def test_growing_a_sweep_computes_only_what_is_new(changes, added, tmp_path):
    before = run(tmp_path).recovery[["generating", "model", "replicate", "parameter", "estimate"]]
    grown = run(tmp_path, **changes)
    assert grown.run["jobs"] == {"computed": added, "reused": 6}
    afresh = run(tmp_path / "afresh", **changes).recovery
    pd.testing.assert_frame_equal(grown.recovery, afresh)
    assert len(before.merge(afresh)) == len(before)


def test_changing_a_model_recomputes_only_its_fits(tmp_path):
    run(tmp_path, generate=["known", "noisy"])
    study = copy.deepcopy(STUDY)
    study["models"]["noisy"]["parameters"]["eta"] = 2
    changed = run(tmp_path, study, generate=["known", "noisy"])
    assert changed.run["jobs"] == {"computed": 6, "reused": 6}


def test_workers_and_a_cluster_give_the_same_tables_with_a_local_plugin(tmp_path):
    (tmp_path / "mine.py").write_text(BOUND)
    models = STUDY["models"] | {"collapsing": {"bound": "mine"}}
    study = STUDY | {"plugins": [str(tmp_path / "mine.py")], "models": models}
    changes = {"recover": ["simple", "collapsing"], "selectors": ["aic"]}
    here = run(tmp_path / "here", study, **changes)
    assert {"recovery", "bias", "power", "misses"} <= set(here.tables)
    run(tmp_path / "workers", study, jobs=2, **changes)
    (tmp_path / "cluster").mkdir()
    with dask_cluster(tmp_path / "cluster") as address:
        run(tmp_path / "dask", study, jobs=None, scheduler=address, **changes)
    for name in here.tables:
        written = {
            (tmp_path / at / f"{name}.csv").read_text() for at in ("here", "workers", "dask")
        }
        assert len(written) == 1, name
