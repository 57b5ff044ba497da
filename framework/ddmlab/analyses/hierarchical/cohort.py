"""Every subject's likelihood, each at their own values, in as few batches as can be."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.coordinates import Coordinates, Decoder
from ddmlab.data.bins import Binning, Extent, bin_sample
from ddmlab.data.sample import Conditions, Sample, union
from ddmlab.fitting.objectives import Dataset, Likelihood
from ddmlab.model.engine import validity
from ddmlab.model.spec.model import Model

_MOST_CONDITIONS, _MOST_TRIALS = 5000, 50_000  # of a batch, unless one subject has more
_LOCKSTEP_WORK = 120  # in solves of a fixed bound, of about 5 µs
_FINE_TICK = 1 / 25  # of the RTs' interquartile range; it adds under 0.03% to their variance


def as_one(samples: Sequence[Sample]) -> Dataset:
    """The samples as those of one subject."""
    return _joined(samples, *union([each.conditions for each in samples]))


def end_to_end(samples: Sequence[Sample]) -> Dataset:
    """The samples as one, in which each keeps conditions of its own."""
    columns = {
        name: np.concatenate([each.conditions.columns[name] for each in samples])
        for name in samples[0].conditions.columns
    }
    count = sum(len(each.conditions) for each in samples)
    return _joined(samples, Conditions(columns, count), range(count))


def _joined(samples: Sequence[Sample], conditions: Conditions, places: Sequence[int]) -> Dataset:
    """`places` says where the samples' own conditions, one after another, stand among these."""
    firsts = np.cumsum([0, *(len(each.conditions) for each in samples[:-1])])
    own = np.concatenate([x.condition + first for x, first in zip(samples, firsts, strict=True)])
    outcome = np.concatenate([each.outcome for each in samples])
    rt = np.concatenate([each.rt for each in samples])
    joined = Sample(
        conditions, np.array(places)[own], outcome, rt, samples[0].window, samples[0].tick
    )
    return Dataset(bin_sample(joined, Binning()), (joined,))


def on_common_clock(sample: Sample) -> Sample:
    """With its tick rounded, or dropped if it is too fine to matter, so that batches are large."""
    if not sample.tick:
        return sample
    early, late = np.nanquantile(sample.rt, [0.25, 0.75])
    is_fine = sample.tick < _FINE_TICK * (late - early)
    return attrs.evolve(sample, tick=0.0 if is_fine else float(f"{sample.tick:.2g}"))


@attrs.frozen(eq=False)
class Cohort:
    """One model and the subjects that it is fitted to."""

    model: Model
    coordinates: Coordinates
    samples: tuple[Sample, ...]
    extent: Extent
    """Everybody's, for lapses and guesses, since a handful of trials spans too little."""

    @property
    def lockstep(self) -> int:
        """How many chains to evaluate together. It pays where calls cost more than solves."""
        is_cheap = self.model.bound.plugin.cls.is_fixed
        work = sum(len(each.conditions) / 4 + len(each.rt) / 500 for each in self.samples)
        return max(int(_LOCKSTEP_WORK / (work if is_cheap else 3 * work)), 1)

    def spanning(self, dataset: Dataset) -> Dataset:
        return attrs.evolve(dataset, bins=attrs.evolve(dataset.bins, rt_extent=self.extent))

    def only(self, subjects: Sequence[int]) -> "Cohort":
        return attrs.evolve(self, samples=tuple(self.samples[i] for i in subjects))

    def batches(self) -> Iterator[list[int]]:
        """Subjects whose clocks and windows are alike, in groups of a bounded size."""
        kinds: dict[tuple, list[int]] = {}
        for subject, sample in enumerate(self.samples):
            kinds.setdefault((sample.window, sample.tick), []).append(subject)
        for subjects in kinds.values():
            conditions = sum(len(self.samples[i].conditions) for i in subjects)
            trials = sum(len(self.samples[i].rt) for i in subjects)
            count = 1 + max(conditions // _MOST_CONDITIONS, trials // _MOST_TRIALS)
            yield from (x.tolist() for x in np.array_split(subjects, min(count, len(subjects))))


class SubjectBatch:
    """Subjects of one of a cohort's `batches`. Call it with numpy's errors ignored."""

    def __init__(self, cohort: Cohort) -> None:
        samples = cohort.samples
        self.objective = objective = Likelihood(cohort.model, cohort.spanning(end_to_end(samples)))
        owners = np.arange(len(samples)).repeat([len(each.conditions) for each in samples])
        self.decoder = Decoder(cohort.coordinates, objective.layout, owners)
        group_owners = owners[objective.group_conditions]
        self._by_owner = group_owners.argsort(kind="stable")
        self._owner_starts = group_owners[self._by_owner].searchsorted(np.arange(len(samples)))
        self.trial_owners = group_owners.repeat(np.diff(objective.offsets))
        """The subject of each column of `pointwise`."""

    def pointwise(self, points: np.ndarray, stand_ins: np.ndarray, block: int = 1) -> np.ndarray:
        """Each trial's log likelihood, for each row of points. NaN where those are impossible.

        Such a subject is solved at their `stand_ins`, so as not to stop the others.
        """
        decoder = self.decoder
        free, values = decoder.decode(points)
        possible = ((free >= decoder.low) & (free <= decoder.high)).all(axis=2)
        if (faults := validity.faults(self.objective.layout, values)) is not None:
            possible &= np.logical_and.reduceat(faults < 0, decoder.starts, axis=1)
        if possible.all():
            return self.objective.terms(values, block) / -2
        values = decoder.decode(np.where(possible[..., None], points, stand_ins))[1]
        logs = self.objective.terms(values, block) / -2
        return np.where(possible[:, self.trial_owners], logs, np.nan)

    def totals(self, points: np.ndarray, stand_ins: np.ndarray) -> np.ndarray:
        """Each subject's log likelihood, for each row of points."""
        sums = np.add.reduceat(self.pointwise(points, stand_ins), self.objective.offsets[:-1], 1)
        return np.add.reduceat(sums.take(self._by_owner, axis=1), self._owner_starts, axis=1)


class CohortLikelihood:
    """Gives each subject's log likelihood at rows of points, or -inf where that is impossible."""

    def __init__(self, cohort: Cohort) -> None:
        self.batches = [(np.array(own), SubjectBatch(cohort.only(own))) for own in cohort.batches()]

    def __call__(self, points: np.ndarray, stand_ins: np.ndarray) -> np.ndarray:
        totals = np.empty(points.shape[:2])
        for own, batch in self.batches:
            totals[:, own] = batch.totals(points[:, own], stand_ins[..., own, :])
        return np.fmax(totals, -np.inf)

    def free(self, points: np.ndarray) -> np.ndarray:
        """The free parameters at rows of points."""
        free = np.empty_like(points)
        for own, batch in self.batches:
            free[:, own] = batch.decoder.decode(points[:, own])[0]
        return free
