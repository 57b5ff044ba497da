"""The experiments that a sweep simulates: a design's, or copies of real subjects'."""

import attrs
import numpy as np

from ddmlab.data.bins import average_samples
from ddmlab.data.sample import Window
from ddmlab.errors import UserError, located
from ddmlab.fitting.datasets import FEWEST_TRIALS, TRIALS_PER_PARAMETER, Datasets
from ddmlab.fitting.replicates import Experiment, Session
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.simulation import Design

EXACT_TRIALS = 1000  # in each condition, where the design gives none


@attrs.frozen(eq=False)
class Experiments:
    each: list[Experiment]
    """Replicates take these in turn."""
    overall: Session
    """Every condition, with its mean count. Exact predictions are made for this."""

    @classmethod
    def of(
        cls,
        source: Design | Datasets,
        window: Window,
        settings: FitSettings,
        exact: bool,
        trials: int | None,
    ) -> "Experiments":
        """`trials`, if given, replaces the count of each condition."""
        if isinstance(source, Datasets):
            return cls._copied(source, settings, trials)
        averaged = settings.level == "average"
        if trials is None and source.trials is None and exact:
            trials = EXACT_TRIALS
        design = Design(
            source.factors,
            source.trials if trials is None else trials,
            source.subjects if averaged else 1,
        )
        with located("design"):
            conditions = design.conditions
            session = Session(conditions, design.counts(conditions), window)
        return cls([Experiment((session,) * design.subjects, averaged)], session)

    @classmethod
    def _copied(cls, data: Datasets, settings: FitSettings, trials: int | None) -> "Experiments":
        samples = [sample for each in data.by_subject.values() for sample in each.samples]
        bins = average_samples(samples, settings.binning)
        counts = bins.responses.sum(axis=1) + bins.timeouts

        def recounted(session: Session, subjects: int = 1) -> Session:
            if trials is None:
                return session
            counts = Design(trials=trials, subjects=subjects).counts(session.conditions)
            return attrs.evolve(session, counts=counts)

        copies = []
        for dataset in data.by_subject.values():
            sessions = Experiment.like(dataset).sessions
            sessions = tuple(recounted(each, len(sessions)) for each in sessions)
            copies.append(Experiment(sessions, dataset.averaged))
        overall = Session(bins.conditions, counts, bins.window, rt_extent=bins.rt_extent)
        return cls(copies, recounted(overall))

    def of_replicate(self, replicate: int) -> Experiment:
        return self.each[(replicate - 1) % len(self.each)]

    def check_fittable(self, n_parameters: int, settings: FitSettings) -> None:
        """Refuse counts at which real data would be refused."""
        counts = self.overall.counts
        if counts.sum() < (needed := max(FEWEST_TRIALS, TRIALS_PER_PARAMETER * n_parameters)):
            raise UserError(
                f"This makes {counts.sum():g} trials in all, and a fit needs at least {needed}. "
                "Use more."
            )
        sparse = np.sum(counts, where=counts < settings.min_responses)
        if settings.objective != "likelihood" and sparse > counts.sum() / 2:
            raise UserError(
                f"With fewer than {settings.min_responses} trials in a condition, no response can "
                "be cut at quantiles. Use more, or `objective: likelihood`, which needs no bins."
            )
