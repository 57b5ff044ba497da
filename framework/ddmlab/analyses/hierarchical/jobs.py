"""The jobs of sampling: finding where to begin, warming a chain up, and running it on."""

from collections.abc import Sequence

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.cohort import Cohort, CohortLikelihood, SubjectBatch, as_one
from ddmlab.analyses.hierarchical.quantities import Populations, Quantity
from ddmlab.analyses.hierarchical.sampler.chains import Chains, State
from ddmlab.analyses.hierarchical.sampler.start import climb
from ddmlab.analyses.hierarchical.sampler.tuning import Experience, Lesson, Tuning
from ddmlab.analyses.hierarchical.target import Target
from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import seeded
from ddmlab.model.engine.layout import Layout

_MANY_TRIALS = 20  # for each parameter; with fewer, a chain can cross between modes unaided
_DRAWS_AT_A_TIME = 50  # that are turned into quantities, which bounds their memory
_EVALUATIONS_PER_TERM = 30  # of a site, from all chains together


@attrs.frozen(eq=False)
class DecisionTimes:
    """Those between which shares lost are measured, as `Outcomes.decision_times` gives them."""

    of_members: np.ndarray
    of_subjects: np.ndarray


@attrs.frozen(eq=False)
class Draws:
    """The first axes of each array are chain and draw."""

    population: np.ndarray
    """The value of each of the population's quantities."""
    subjects: np.ndarray
    """Each subject's outcomes."""
    points: np.ndarray
    coefficients: np.ndarray
    factor: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Draws"], axis: int) -> "Draws":
        arrays = zip(*map(attrs.astuple, parts), strict=True)
        return cls(*(np.concatenate(each, axis) for each in arrays))

    def halved(self) -> "Draws":
        return Draws(*(each[:, 1::2] for each in attrs.astuple(self)))

    @property
    def reported(self) -> np.ndarray:
        """The population's quantities, and then each subject's outcomes."""
        return np.dstack([self.population, self.subjects.reshape(*self.subjects.shape[:2], -1)])


@attrs.frozen(eq=False)
class Stretch:
    """What one job of sampling gives."""

    last: tuple[np.ndarray, ...]
    """The arrays of the chains' `State`."""
    quantities: list[Quantity]
    draws: Draws
    solvers: set[str]


def pooled(cohort: Cohort) -> np.ndarray:
    """The best fit to everybody's trials together, which is therefore possible for all."""
    dataset = cohort.spanning(as_one(cohort.samples))
    estimate = Fitter(dataset, FitSettings("likelihood")).fit(cohort.model)
    labels = (slot.label for slot in Layout(cohort.model, dataset.bins.conditions).free)
    by_label = dict(zip(labels, estimate.free, strict=True))
    return np.array([by_label.get(each.label, np.nan) for each in cohort.coordinates.each])


def separate(cohort: Cohort, everybody: np.ndarray) -> np.ndarray:
    """One subject's own fit, where their likelihood may have separate modes, or `everybody`'s."""
    (sample,) = cohort.samples
    if np.count_nonzero(sample.rt > 0) < _MANY_TRIALS * len(everybody):
        return everybody
    own = pooled(cohort)
    return np.where(np.isnan(own), everybody, own)


@np.errstate(all="ignore")
def climbed(
    target: Target, subjects: list[int], fits: np.ndarray, centre: np.ndarray, spread: np.ndarray
) -> tuple[np.ndarray, ...]:
    """A batch of subjects, from their pooled and their separate fits to a mode under this prior.

    It gives the pooled fit's points, the free parameters at the modes, and the sites' arrays.
    """
    batch = SubjectBatch(target.cohort.only(subjects))
    starts = batch.decoder.encode(fits[:, subjects])
    sites = climb(batch, starts, centre, spread, target.warps)
    (at_modes,) = batch.decoder.decode(sites.anchors[None])[0]
    return starts[0], at_modes, sites.precision, sites.pull, sites.anchors


@np.errstate(all="ignore")
def warmed(
    target: Target, tuning: Tuning, state: State, iterations: int, of_chains: int, key: tuple
) -> tuple[tuple[np.ndarray, ...], Lesson]:
    """The arrays of the states that the chains went through, and what they learnt."""
    hierarchy, experience = target.regression.hierarchy, Experience()
    chains = Chains(
        CohortLikelihood(target.cohort), hierarchy, tuning, state, seeded(*key), experience
    )
    states = _stacked([chains.iterate() for _ in range(iterations)])
    size = len(target.priors)
    most = max(_EVALUATIONS_PER_TERM * size * (size + 3) // 2, 1500) // of_chains
    return tuple(states), experience.lesson(most, chains.steps)


@np.errstate(all="ignore")
def sampled(
    target: Target,
    tuning: Tuning,
    state: State,
    times: DecisionTimes,
    draws: int,
    thinning: int,
    key: tuple,
) -> Stretch:
    likelihood, outcomes = CohortLikelihood(target.cohort), target.outcomes()
    chains = Chains(likelihood, target.regression.hierarchy, tuning, state, seeded(*key))
    kept = [[chains.iterate() for _ in range(thinning)][-1] for _ in range(draws)]
    states, population, subjects = _stacked(kept), [], []
    shape, every = states.points.shape[:2], flattened(states)
    for first in range(0, len(every.points), _DRAWS_AT_A_TIME):
        some = State(*(each[first : first + _DRAWS_AT_A_TIME] for each in every))
        populations = Populations(target, outcomes, some.population)
        quantities = dict(populations.quantities(times.of_members))
        population.append(np.stack(list(quantities.values()), axis=1))
        free = likelihood.free(some.points)
        for subject, sample in enumerate(target.cohort.samples):
            free[:, subject, target.unseen[sample.group or ""]] = np.nan
        subjects.append(outcomes(free.reshape(-1, free.shape[2]), times.of_subjects))
    values = np.vstack(population).reshape(*shape, -1)
    of_subjects = np.vstack(subjects).reshape(*states.points.shape[:3], -1)
    solvers = (batch.objective.predictor.solvers_used for _, batch in likelihood.batches)
    all_draws = Draws(values, of_subjects, *states)
    return Stretch(tuple(kept[-1]), list(quantities), all_draws, set().union(*solvers))


def flattened(states: State) -> State:
    """With the axes of chain and draw made into one."""
    return State(*(each.reshape(-1, *each.shape[2:]) for each in states))


def _stacked(states: list[State]) -> State:
    return State(*(np.stack(each, axis=1) for each in zip(*states, strict=True)))
