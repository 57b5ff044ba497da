"""From a target to its posterior: rounds of jobs, for as long as convergence takes.

Every choice follows from the draws so far, so it is the same however the jobs are spread.
"""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.hierarchical import convergence, jobs
from ddmlab.analyses.hierarchical.cohort import CohortLikelihood
from ddmlab.analyses.hierarchical.convergence import Diagnosis
from ddmlab.analyses.hierarchical.jobs import Draws
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.hierarchical.quantities import Populations, Quantity
from ddmlab.analyses.hierarchical.sampler.chains import State
from ddmlab.analyses.hierarchical.sampler.sites import Sites
from ddmlab.analyses.hierarchical.sampler.start import first_state, first_tuning, rough_population
from ddmlab.analyses.hierarchical.sampler.tuning import retuned
from ddmlab.analyses.hierarchical.settings import SamplingKeys
from ddmlab.analyses.hierarchical.target import Target
from ddmlab.jobs import Failure, Job, Runner, seeded

_LONGEST_JOB = 1000  # iterations, which is the most that a kill can lose
_FIRST_ROUND, _FEWEST_ROUNDS = 15, 3
_LAST_ROUND_SHARE = 1 / 12  # of the iterations that sampling is expected to take
_MOST_DRAWS_PER_ESS = 10
_HOPELESS = 4  # times the limit; if the ESS would take longer, sampling ends at a fifth of it
_SUSPECTS, _QUANTITIES_PER_JOB = 8, 250


class JobFailed(Exception):
    """The runner has the failure on record."""


def results_of(runner: Runner, each: Sequence[Job], title: str) -> list[Any]:
    results = []
    for result in runner.map(each, len(each), title):
        if isinstance(result, Failure):
            raise JobFailed
        results.append(result)
    return results


class Sampler:
    most_rhat = convergence.MOST_RHAT

    def __init__(
        self, name: str, target: Target, keys: SamplingKeys, seed: int, runner: Runner
    ) -> None:
        self._name, self._target, self._keys, self._runner = name, target, keys, runner
        self._key = seed, "hierarchical", name
        self._warm_up = self._iterations = 0
        self._thinning = 1
        self._draws: list[Draws] = []  # none, or all so far
        self._solvers: set[str] = set()

    def posterior(self) -> Posterior:
        """It raises `JobFailed` if any job does."""
        target, outcomes, alone = self._target, self._target.outcomes(), self._begin()
        length, warm = self._warm()
        with np.errstate(all="ignore"):
            (free,) = CohortLikelihood(target.cohort).free(warm.points.mean(axis=0)[None])
            of_members = Populations(target, outcomes, warm.population).decision_times()
            times = jobs.DecisionTimes(of_members, outcomes.decision_times(free))
            alone = outcomes(alone, times.of_subjects)
        diagnosis = self._converge(times, length)
        draws, counts = self._draws[0], (self._warm_up, self._iterations)
        return Posterior(
            target, self._quantities, draws, diagnosis, alone, times, *counts, self._solvers
        )

    def watched(self, quantities: list[Quantity], draws: Draws) -> np.ndarray:
        """The draws of all that must converge."""
        return draws.reported

    def _converge(self, times: jobs.DecisionTimes, length: int) -> Diagnosis:
        """Sample to this length, and on until the chains converge or cannot within the limit."""
        limit, suspects = self._keys.most_iterations, np.empty(0, np.intp)
        while True:
            self._sample(times, min(length, limit))
            reported, done = self.watched(self._quantities, self._draws[0]), self._iterations
            # While the worst of last time still fall short, the rest need no look.
            diagnosis = self._diagnose(reported[..., suspects])
            needed = done * self._keys.ess / diagnosis.ess.min(initial=np.inf)
            is_last = done >= limit or (5 * done >= limit and needed > _HOPELESS * limit)
            if is_last or diagnosis.has_converged:
                diagnosis = self._diagnose(reported)
                suspects = diagnosis.shortfall.argsort()[-_SUSPECTS:]
            if is_last or diagnosis.has_converged:
                return diagnosis
            growth = np.clip(1.1 * diagnosis.shortfall.max(), 1.2, 1.5)
            length = math.ceil(self._iterations * growth)

    def _begin(self) -> np.ndarray:
        """Start every chain near the subjects' modes. Gives their free parameters when alone."""
        target, cohort, keys = self._target, self._target.cohort, self._keys
        (pooled,) = self._run(jobs.pooled, [(cohort,)], "a fit to everybody")
        each = [(cohort.only([i]), pooled) for i in range(len(cohort.samples))]
        fits = np.array([[pooled] * len(each), self._run(jobs.separate, each, "separate fits")])
        centre, spread, sd = np.transpose([attrs.astuple(each) for each in target.priors])
        possible, alone, sites = self._climb(fits, centre, np.hypot(spread, sd))
        # Alone, a subject may lie far along a trade-off, where a site would be of no use.
        hierarchy = target.regression.hierarchy
        sites = self._climb(fits, *rough_population(hierarchy, sites.anchors, sd))[2]
        self._tuning, rng = first_tuning(hierarchy, sites), seeded(*self._key)
        with np.errstate(all="ignore"):
            state = first_state(
                CohortLikelihood(cohort), hierarchy, sites, possible, keys.chains, rng
            )
        teams = np.array_split(np.arange(keys.chains), math.ceil(keys.chains / cohort.lockstep))
        self._states = [State(*(each[team] for each in state)) for team in teams]
        return alone

    def _climb(self, *arguments: np.ndarray) -> tuple[np.ndarray, np.ndarray, Sites]:
        target, batches = self._target, list(self._target.cohort.batches())
        each = [(target, own, *arguments) for own in batches]
        found = self._run(jobs.climbed, each, "first estimates")
        order = np.hstack(batches).argsort()
        possible, free, *rest = (np.concatenate(x)[order] for x in zip(*found, strict=True))
        return possible, free, Sites(target.warps, *rest)

    def _warm(self) -> tuple[int, State]:
        """Tune in ever longer rounds. Gives the length that sampling needs, and some draws."""
        keys, length, rounds = self._keys, _FIRST_ROUND, 0
        while True:
            arguments = [
                (self._target, self._tuning, state, length, keys.chains, (*self._key, i, rounds))
                for i, state in enumerate(self._states)
            ]
            teams, lessons = zip(*self._run(jobs.warmed, arguments, "warming up"), strict=True)
            self._states = [State(*(each[:, -1].copy() for each in team)) for team in teams]
            self._tuning = retuned(
                self._tuning, lessons, self._target.cohort.coordinates.has_shared
            )
            self._warm_up, rounds = self._warm_up + length, rounds + 1
            if rounds >= _FEWEST_ROUNDS:
                states = State(*map(np.concatenate, zip(*teams, strict=True)))
                variances = np.linalg.inv(states.population.precision).diagonal(0, 2, 3)
                points = states.points.reshape(keys.chains, length, -1)
                apart = points.mean(axis=1).std(axis=0) / points.std(axis=(0, 1))
                traces = states.coefficients, variances, points[..., apart.argsort()[-_SUSPECTS:]]
                ess = convergence.effective_draws(np.dstack(traces))
                needed = min(math.ceil(length * keys.ess / ess.min()), keys.most_iterations)
                if length >= min(needed * _LAST_ROUND_SHARE, _LONGEST_JOB * 0.9):
                    some = jobs.flattened(State(*(each[:, :: length // 15] for each in states)))
                    return max(min(needed, self._warm_up) // 2, 2 * keys.ess // keys.chains), some
            length *= 2

    def _sample(self, times: jobs.DecisionTimes, length: int) -> None:
        """Run the chains on to this length. Long ones are thinned, which bounds their memory."""
        most_draws = _MOST_DRAWS_PER_ESS * max(self._keys.ess, 400) / self._keys.chains
        while length > most_draws * self._thinning:
            self._thinning, self._draws = 2 * self._thinning, [x.halved() for x in self._draws]
        while (done := self._iterations) < length:
            draws = math.ceil(min(length - done, _LONGEST_JOB) / self._thinning)
            common = times, draws, self._thinning
            arguments = [
                (self._target, self._tuning, state, *common, (*self._key, "sampling", team, done))
                for team, state in enumerate(self._states)
            ]
            each = self._run(jobs.sampled, arguments, f"{done:,} of about {length:,} iterations")
            more = Draws.joined([x.draws for x in each], axis=0)
            self._draws = [Draws.joined([*self._draws, more], axis=1)]
            self._states, self._quantities = [State(*x.last) for x in each], each[0].quantities
            self._solvers.update(*(x.solvers for x in each))
            self._iterations += draws * self._thinning

    def _diagnose(self, draws: np.ndarray) -> Diagnosis:
        firsts = range(0, draws.shape[2], _QUANTITIES_PER_JOB)
        parts = [(draws[..., i : i + _QUANTITIES_PER_JOB],) for i in firsts]
        found = self._run(convergence.diagnosed, parts, "checking convergence")
        ess, rhat = np.hstack([np.empty((2, 0)), *found])
        return Diagnosis(ess, rhat, self._keys.ess, self.most_rhat)

    def _run(self, function: Any, arguments: Sequence[tuple], stage: str) -> list[Any]:
        label = f"The hierarchical fit of {self._name}"
        each = [Job(function, *own, label=label) for own in arguments]
        return results_of(self._runner, each, f"Sampling {self._name}: {stage}")
