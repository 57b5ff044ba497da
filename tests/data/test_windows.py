"""Deadlines and ranges, on simulated trials as experiments really save them."""

import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab.errors import UserError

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
        ("linear", {"a": 6, "rate": 1}),
        ("weibull", {"a": 4, "kappa": 1, "t_scale": 0.6, "shape": 5}),
    ],
)
def test_a_tail_that_ends_of_itself_at_the_deadline_goes_ahead(bound, values):
    model = ddmlab.Model(bound=bound, parameters=TRUTH | values)
    data = ddmlab.simulate(model, trials=1000, subjects=10)
    trials = ddmlab.read_trials(data, subject="subject", deadline=data.rt.max() + 0.001)
    assert len(trials.samples([])) == 10
