"""A user's plugin on workers, and the stored fits that an edit to it outdates."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

import ddmlab

PLUGIN = """
from __future__ import annotations

from typing import Literal

import attrs, numpy as np, ddmlab
import curves

@attrs.frozen
class Bent(ddmlab.Bound):
    kappa: float = ddmlab.parameter(0, 1, flat=0)

    def fraction(self, t):
        return 1 - self.kappa * curves.rise(t)

@attrs.frozen
class Logistic(ddmlab.VariabilityDistribution):
    side: Literal["left", "right"] = "left"

    def cdf(self, x):
        return 1 / (1 + np.exp(-x))

    def ppf(self, p):
        return np.log(p / (1 - p))

@ddmlab.hookimpl
def ddmlab_bounds():
    return {"bent": Bent}

@ddmlab.hookimpl
def ddmlab_distributions():
    return {"logistic": Logistic}
"""
STUDY = """
design: {trials: 400, subjects: 2}
simulate: {model: truth}
models:
  truth: {bound: linear, parameters: {a: 2, v: 1, ter: 0.3, rate: 0.5}}
  mine: {bound: bent, %s}
fit: {}
"""
NOTEBOOK = """
import attrs, multiprocessing, ddmlab
from concurrent.futures import ProcessPoolExecutor

CELL = '''
@attrs.frozen
class Bent(ddmlab.Bound):
    kappa: float = ddmlab.parameter(0, 1, flat=0)

    def fraction(self, t):
        return 1 - self.kappa * t / (t + %s)

ddmlab.register(bent=Bent)
'''
values = []
with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as workers:
    for half in (0.1, 2):
        exec(CELL % half)
        result = ddmlab.run("study.yaml", out="out", executor=workers, report=False)
        here = ddmlab.fit(ddmlab.Model(bound=Bent), result.trials, jobs=1)
        there = ddmlab.fit(ddmlab.Model(bound=Bent), result.trials, executor=workers)
        assert here.fits.equals(there.fits)
        values.append(result.fits.value.sum())
assert values[0] != values[1]
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    (tmp_path / "curves.py").write_text("import scale\ndef rise(t): return t / (t + scale.HALF)")
    (tmp_path / "scale.py").write_text("HALF = 0.5")
    keys = "variability: {nondecision: {name: logistic, side: right}}, parameters: {st: 0.1}"
    (tmp_path / "study.yaml").write_text("plugins: [plugin.py]" + STUDY % keys)
    return tmp_path / "study.yaml"


def test_a_file_and_its_helpers_give_the_same_on_spawned_workers(study, tmp_path):
    here = ddmlab.run(study, out=tmp_path / "here", jobs=1, report=False)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as workers:
        there = ddmlab.run(study, out=tmp_path / "there", executor=workers, report=False)
    assert len(there.fits) == 2
    assert there.parameters.equals(here.parameters)


def test_stored_fits_are_reused_until_a_helper_changes(study, tmp_path):
    def run():
        result = ddmlab.run(study, out=tmp_path / "out", jobs=1, report=False)
        return result.run["jobs"]["computed"], result.fits.value.sum()

    computed, value = run()
    assert run() == (0, value)
    (tmp_path / "scale.py").write_text("HALF = 0.1")
    again, changed = run()
    assert again == computed > 0
    assert changed != value


def test_a_class_from_a_notebook_runs_on_workers_and_may_be_redefined(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY % "")
    done = subprocess.run(
        [sys.executable, "-c", NOTEBOOK], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_a_broken_plugin_stops_a_study_before_any_fit(study, tmp_path):
    (tmp_path / "curves.py").write_text("def rise(t): return float('nan') * t")
    with pytest.raises(ddmlab.UserError, match=r"mine.bound: The bound `bent` \(from plugin.py\)"):
        ddmlab.run(study, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
