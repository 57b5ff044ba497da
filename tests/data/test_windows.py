"""Deadlines and ranges, on simulated trials as experiments really save them."""

import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab.errors import UserError
from ddmlab.fitting.datasets import prepare
from ddmlab.fitting.replicates import Experiment, Known, Replicate
from ddmlab.fitting.settings import FitSettings

TRUTH = {"a": 1.6, "v": 1, "ter": 0.3}
KNOWN = ddmlab.Model(parameters=TRUTH)


@pytest.fixture(scope="module")
def timed_out():
    return ddmlab.simulate(KNOWN, trials=1000, subjects=2, deadline=1)


def test_an_unanswered_trial_saved_just_short_of_the_deadline_is_a_timeout(timed_out):
    saved = ddmlab.read_trials(timed_out.fillna({"rt": 0.984}), deadline=1)
    assert saved.digest == ddmlab.read_trials(timed_out, deadline=1).digest


@pytest.mark.parametrize("tick", [1e-6, 1 / 60])
@pytest.mark.parametrize("strays", [0, 1])
def test_missing_timeouts_stop(timed_out, tick, strays):
    data = timed_out.assign(rt=np.floor(timed_out.rt / tick) * tick)
    data = pd.concat([data.dropna(), data[data.rt.isna()][:strays]])
    trials = ddmlab.read_trials(data, deadline=1)
    assert "set `deadline" not in str(trials.ledger)
    with pytest.raises(UserError, match=r"crowd.*`rt_range: \[0, 1\]` in place of `deadline`"):
        ddmlab.fit(ddmlab.Model(), trials)


def test_one_subjects_missing_timeouts_stop(timed_out):
    data = timed_out[timed_out.rt.notna() | (timed_out.subject == 1)]
    with pytest.raises(UserError, match="of subject 2 crowd"):
        ddmlab.read_trials(data, subject="subject", deadline=1).samples([])


@pytest.mark.parametrize(
    ("bound", "values"),
    [
        ("fixed", {}),
        ("linear", {"a": 2, "rate": 1}),
        ("linear", {"a": 6, "rate": 1}),
        ("weibull", {"a": 4, "kappa": 1, "t_scale": 0.6, "shape": 5}),
    ],
)
def test_a_tail_that_ends_of_itself_at_the_deadline_goes_ahead(bound, values):
    model = ddmlab.Model(bound=bound, parameters=TRUTH | values)
    data = ddmlab.simulate(model, trials=1000, subjects=10)
    deadline = np.ceil(data.rt.max() * 20) / 20  # for the linear bounds, at most when they meet
    trials = ddmlab.read_trials(data, subject="subject", deadline=deadline)
    assert len(trials.samples([])) == 10


def on_clock(data, hertz, phase=0.0, jitter=0.0, digits=4):
    phase = phase * data.subject
    noise = np.random.default_rng(0).normal(0, jitter, len(data))
    return data.assign(
        rt=(np.rint((data.rt - phase) * hertz) / hertz + phase + noise).round(digits)
    )


def estimates(trials, *objective, **keys):
    table = ddmlab.fit(ddmlab.Model(), trials, *objective, jobs=1, **keys).parameters
    return table.query("free").set_index("parameter").estimate.to_dict()


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
@pytest.mark.parametrize(
    ("clock", "window"),
    [
        ((60,), {"rt_range": [0.4, 1]}),
        ((100,), {"rt_range": [0.4, 1]}),
        ((60, 0.003), {"deadline": 1}),
        ((60, 0, 0.0004, 6), {"rt_range": [0.4, 1], "deadline": 1}),
        ((60, 0, 0.0004, 3), {"rt_range": [0.4, 1], "deadline": 1}),
    ],
)
def test_a_coarse_clock_in_a_window_gives_no_bias(clock, window, objective):
    data = ddmlab.simulate(KNOWN, trials=100_000)
    found = estimates(ddmlab.read_trials(on_clock(data, *clock), **window), objective)
    exact = estimates(ddmlab.read_trials(data, **window), objective)
    assert found["ter"] == pytest.approx(exact["ter"], abs=0.004)
    assert found == pytest.approx(TRUTH, rel=0.03)


def test_averages_and_replicates_keep_each_subjects_ticks():
    data = ddmlab.simulate(KNOWN, trials=25_000, subjects=4)
    keys = {"subject": "subject", "rt_range": [0.4, 1]}
    trials = ddmlab.read_trials(on_clock(data, 60, 0.004), **keys)
    exact = estimates(ddmlab.read_trials(data, **keys), level="average")
    assert estimates(trials, level="average")["ter"] == pytest.approx(exact["ter"], abs=0.004)

    settings = FitSettings(level="average")
    real = prepare({"free": ddmlab.Model()}, trials, settings).by_subject["all"]
    rng = np.random.default_rng(0)
    replicate = Replicate.simulated(Known(KNOWN), Experiment.like(real), settings, rng)
    for own, copy in zip(real.samples, replicate.dataset.samples, strict=True):
        assert copy.window == own.window
        np.testing.assert_allclose(np.unique(copy.rt), np.unique(own.rt), atol=1e-4)
