"""Predicted CDFs, the G² that is made from them, and a whole fit."""

from collections.abc import Iterator

import numpy as np
from scipy.special import rel_entr

import ddmlab
from benchmarks import peers, reference
from benchmarks.rows.row import Row, Side, one_digit, pyddm_error, pyddm_prediction, yardstick
from benchmarks.timing import Work, cpu_times
from benchmarks.workload import (
    COLLAPSING,
    FIXED,
    LEAKY,
    PULSED,
    TIMES,
    TRIALS,
    Workload,
    by_condition,
)
from ddmlab.data.bins import Binning, bin_samples

CDF_ERROR = 1e-5


def g2_collapsing() -> Iterator[Row]:
    [seconds] = cpu_times(one_g2(COLLAPSING))
    yield _g2_row("one G², collapsing", COLLAPSING, seconds, pyddm_prediction(), 1 / 600)


def predict() -> Iterator[Row]:
    model, conditions, error = COLLAPSING.model(), COLLAPSING.conditions, _cdf_error(COLLAPSING)
    [seconds] = cpu_times(lambda: ddmlab.predict(model, conditions).cdf(TIMES))
    ours = Side(seconds, f"CDF {one_digit(error)}")
    yield Row("predict(...).cdf, collapsing", ours, pyddm_prediction(), 1 / 100, error <= CDF_ERROR)


def g2_fixed() -> Iterator[Row]:
    shares = Binning().quantiles
    edges = [
        np.r_[np.quantile(rts[rts > 0], shares), -np.quantile(-rts[rts < 0], shares)]
        for rts in by_condition(FIXED.trials())
    ]
    ours, theirs = cpu_times(one_g2(FIXED), peers.wfpt_cdf(FIXED, edges))
    exact = _reference_at(FIXED, np.abs(edges).reshape(len(edges), 2, -1))
    error = abs(np.ravel(peers.wfpt_defective_cdf(FIXED, edges)) - exact.ravel()).max()
    peer = Side(theirs, f"CDF {one_digit(error)}", "hddm-wfpt")
    yield _g2_row("one G², fixed", FIXED, ours, peer, 1 / 5)


def g2_changing_drift() -> Iterator[Row]:
    for name, work in (("a leak", LEAKY), ("a drift in time", PULSED)):
        ours, theirs = cpu_times(one_g2(work), peers.pyddm_solve(work))
        peer = Side(theirs, pyddm_error(work), "PyDDM")
        yield _g2_row(f"one G² with {name}", work, ours, peer, 1 / 20)


def fit() -> Iterator[Row]:
    """The work of a fit depends on its data, so this is the mean for ten simulated subjects."""
    model, trials = COLLAPSING.model(free=True), COLLAPSING.trials(subjects=10)
    subjects = [ddmlab.read_trials(own) for _, own in trials.groupby("subject")]
    [seconds] = cpu_times(lambda: [ddmlab.fit(model, each) for each in subjects], budget=2)
    yield Row("a whole fit, collapsing", Side(seconds / len(subjects)), yardstick(), 1 / 4)


def one_g2(work: Workload, **changes: object) -> Work:
    loss = ddmlab.objective(work.model(free=True, **changes), work.trials())
    x = work.truth(loss.names)
    return lambda: loss(x)


def _g2_row(name: str, work: Workload, seconds: float, peer: Side, most: float) -> Row:
    error, off = _cdf_error(work), abs(one_g2(work)() - _reference_g2(work))
    ours = Side(seconds, f"CDF {one_digit(error)}, G² {one_digit(off)}")
    return Row(name, ours, peer, most, error <= CDF_ERROR)


def _cdf_error(work: Workload) -> float:
    ours = ddmlab.predict(work.model(), work.conditions).cdf(TIMES)
    return abs(ours - reference.cdf(work, TIMES)).max()


def _reference_g2(work: Workload) -> float:
    samples = ddmlab.read_trials(work.trials()).samples(["condition"])
    [bins] = bin_samples(list(samples.values()), Binning())
    edges = np.pad(bins.edges, [(0, 0), (0, 0), (1, 1)], constant_values=(0, np.inf))
    return 2 * rel_entr(bins.counts, TRIALS * np.diff(_reference_at(work, edges))).sum()


def _reference_at(work: Workload, edges: np.ndarray) -> np.ndarray:
    """The CDF of each condition and response at its own edges."""
    return np.einsum("crcre->cre", reference.cdf(work, edges.clip(max=reference.LATEST)))
