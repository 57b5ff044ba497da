"""The likelihood of 6,000 trials. Errors are of log densities, where the density is over 0.001."""

from collections.abc import Callable, Iterator

import numpy as np

import ddmlab
from benchmarks import peers, reference
from benchmarks.rows.row import Row, Side, one_digit, pyddm_prediction
from benchmarks.timing import cpu_times
from benchmarks.workload import COLLAPSING, FIXED, PLAIN, Workload, by_condition

LOG_ERROR = 1e-4


class _Likelihood:
    def __init__(self, work: Workload) -> None:
        trials = work.trials(each=1000)
        self.rts = by_condition(trials)
        self._loss = ddmlab.objective(work.model(free=True), trials, "likelihood")
        self._x = work.truth(self._loss.names)
        self.densities = self.at_each_trial(ddmlab.predict(work.model(), work.conditions).pdf)

    def __call__(self) -> float:
        return self._loss(self._x)

    def at_each_trial(self, pdf: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return np.hstack([np.where(rts > 0, *pdf(abs(rts))[i]) for i, rts in enumerate(self.rts)])

    def row(self, name: str, seconds: float, exact: np.ndarray, peer: Side, most: float) -> Row:
        error, off = _log_error(self.densities, exact), abs(self() + 2 * np.log(exact).sum())
        ours = Side(seconds, f"log {one_digit(error)}, -2 ln L {one_digit(off)}")
        return Row(f"likelihood, {name}", ours, peer, most, error <= LOG_ERROR)


def fixed() -> Iterator[Row]:
    for name, work, most in (("fixed", FIXED, 1 / 20), ("no sz or st", PLAIN, 1 / 4)):
        likelihood = _Likelihood(work)
        ours, theirs = cpu_times(likelihood, peers.wfpt_likelihood(work, likelihood.rts))
        usual = peers.wfpt_pdf(work, likelihood.rts, peers.HDDM_SETTINGS)
        exact = peers.wfpt_pdf(work, likelihood.rts, peers.TIGHT_SETTINGS)
        peer = Side(theirs, f"log {one_digit(_log_error(usual, exact))}", "hddm-wfpt")
        yield likelihood.row(name, ours, exact, peer, most)


def collapsing() -> Iterator[Row]:
    likelihood = _Likelihood(COLLAPSING)
    exact = likelihood.at_each_trial(lambda times: reference.pdf(COLLAPSING, times))
    yield likelihood.row("collapsing", cpu_times(likelihood)[0], exact, pyddm_prediction(), 1 / 150)


def _log_error(densities: np.ndarray, exact: np.ndarray) -> float:
    return abs(np.log(densities / exact))[exact > 1e-3].max()
