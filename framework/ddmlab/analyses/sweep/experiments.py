"""The experiments that a sweep simulates: a design's, or copies of real subjects'."""

import attrs
import numpy as np

from ddmlab.data.bins import average_samples
from ddmlab.data.sample import Window
from ddmlab.errors import UserError, located
from ddmlab.fitting.datasets import FEWEST_TRIALS, TRIALS_PER_PARAMETER, Datasets
from ddmlab.fitting.replicates import Experiment, SubjectDesign
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.engine.simulation import Design

EXACT_TRIALS = 1000  # in each condition, where the design gives none


@attrs.frozen(eq=False)
class SweptDesign:
    each: list[Experiment]
    """Replicates take these in turn."""
    overall: SubjectDesign
    """Every condition, with its mean count. Exact predictions are made for this."""

    def of_replicate(self, replicate: int) -> Experiment:
        return self.each[(replicate - 1) % len(self.each)]


@attrs.frozen(eq=False)
class DesignSource:
    """What the experiments are made from. `window` is for a design, since data have their own."""

    source: Design | Datasets
    window: Window
    settings: FitSettings
    exact: bool

    def experiments(self, trials: int | None) -> SweptDesign:
        """`trials`, if given, replaces the count of each condition."""
        if isinstance(self.source, Datasets):
            return self._copied(self.source, trials)
        with located("design"):
            return self._designed(self.source, trials)

    def fittable(self, trials: float | None, n_parameters: int) -> SweptDesign:
        """The experiments, unless real data with their counts would be refused."""
        if trials is not None and trials % 1:
            raise UserError(f"Give a whole number of trials, not {trials:g}.")
        experiments = self.experiments(None if trials is None else int(trials))
        if not self.exact and (trials is not None or isinstance(self.source, Design)):
            with located("design", "trials"):
                _check_counts(experiments.overall.counts, n_parameters, self.settings)
        return experiments

    def _designed(self, design: Design, trials: int | None) -> SweptDesign:
        averaged = self.settings.level == "average"
        if trials is None and design.trials is None and self.exact:
            trials = EXACT_TRIALS
        design = Design(
            design.factors,
            design.trials if trials is None else trials,
            design.subjects if averaged else 1,
        )
        conditions = design.conditions
        subject = SubjectDesign(conditions, design.counts(conditions), self.window)
        return SweptDesign([Experiment((subject,) * design.subjects, averaged)], subject)

    def _copied(self, data: Datasets, trials: int | None) -> SweptDesign:
        def recounted(subject: SubjectDesign, subjects: int = 1) -> SubjectDesign:
            if trials is None:
                return subject
            counts = Design(trials=trials, subjects=subjects).counts(subject.conditions)
            return attrs.evolve(subject, counts=counts)

        copies = []
        for dataset in data.by_subject.values():
            subjects = Experiment.like(dataset).subjects
            subjects = tuple(recounted(each, len(subjects)) for each in subjects)
            copies.append(Experiment(subjects, dataset.averaged))
        samples = [sample for each in data.by_subject.values() for sample in each.samples]
        bins = average_samples(samples, self.settings.binning)
        overall = SubjectDesign(bins.conditions, bins.trials, bins.window, rt_extent=bins.rt_extent)
        return SweptDesign(copies, recounted(overall))


def _check_counts(counts: np.ndarray, n_parameters: int, settings: FitSettings) -> None:
    if counts.sum() < (needed := max(FEWEST_TRIALS, TRIALS_PER_PARAMETER * n_parameters)):
        raise UserError(
            f"This makes {counts.sum():g} trials in all, and a fit needs at least {needed}. "
            "Use more."
        )
    sparse = counts[counts < settings.min_responses].sum()
    if settings.objective != "likelihood" and sparse > counts.sum() / 2:
        raise UserError(
            f"With fewer than {settings.min_responses} trials in a condition, no response can be "
            "cut at quantiles. Use more, or `objective: likelihood`, which needs no bins."
        )
