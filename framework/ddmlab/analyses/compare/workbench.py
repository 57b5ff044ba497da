"""What selectors work with: the data behind two fits, and jobs that simulate and refit."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ddmlab.analyses.compare.sources import Resampled, Uninformed
from ddmlab.errors import UserError
from ddmlab.fitting.curves import curves
from ddmlab.fitting.estimates import Estimate
from ddmlab.fitting.fit import Fit, fit_each
from ddmlab.fitting.objectives import Dataset, make_objective
from ddmlab.fitting.replicates import (
    Experiment,
    Known,
    Replicate,
    SubjectDesign,
    Truth,
)
from ddmlab.fitting.settings import FitSettings
from ddmlab.interfaces.selector import Method, Refits, Subjects
from ddmlab.jobs import Failure, Job, Runner, seeded
from ddmlab.language.structuring import structure
from ddmlab.model.spec.model import Model

if TYPE_CHECKING:
    import pandas as pd


@attrs.frozen(eq=False)
class Recovered:
    """What is kept of one replicate: its true values by label, and each model's estimates."""

    truth: dict[str, float]
    estimates: tuple[Estimate, ...]


class PairWorkbench:
    """The `Workbench` of two fits to one data set. `key` seeds all that it draws."""

    def __init__(self, a: Fit, b: Fit, runner: Runner, key: tuple[Any, ...]) -> None:
        self._models, self._subject = {a.name: a.model, b.name: b.model}, a.subject
        self._dataset, self._settings = a.dataset, a.settings
        self._runner, self._key = runner, key
        self.degrees_of_freedom = a.dataset.bins.degrees_of_freedom

    @cached_property
    def rng(self) -> np.random.Generator:
        return seeded(*self._key, "selector")

    @cached_property
    def trials(self) -> "pd.DataFrame":
        import pandas as pd

        parts = []
        for subject, sample in enumerate(self._dataset.samples):
            levels = {name: x[sample.condition] for name, x in sample.conditions.columns.items()}
            outcome = {"response": 1.0 * sample.window.responses(sample.outcome), "rt": sample.rt}
            parts.append(pd.DataFrame({"subject": subject} | levels | outcome))
        return pd.concat(parts, ignore_index=True)

    def collapse(self, fitted: Fit) -> float:
        return max((float(each.collapse["share_lost"][0]) for each in curves(fitted)), key=abs)

    def fit(self, fitted: Fit, rows: ArrayLike) -> Fit:
        return self._fit_to(fitted, [self._part(rows)], "a part of the trials")[0]

    def score(self, fitted: Fit, rows: ArrayLike) -> float:
        return _score(fitted.model, fitted.free, self._part(rows), self._settings)

    def simulate_and_score(
        self, generating: Fit, replicates: int, subjects: Subjects = "individual"
    ) -> np.ndarray:
        scores = self._replicate(
            _simulate_and_score, generating.free, generating, replicates, subjects, "parametric"
        )
        return _finite_or_nan([np.nan if score is None else score for score in scores])

    def simulate_and_refit(
        self,
        generating: Fit,
        replicates: int,
        subjects: Subjects = "individual",
        method: Method = "parametric",
    ) -> Refits:
        done = self._replicate(
            _simulate_and_refit, self._models, generating, replicates, subjects, method
        )
        differences = [x.estimates[0].value - x.estimates[1].value if x else np.nan for x in done]
        return Refits(generating.name, _finite_or_nan(differences), tuple(done))

    def _replicate(
        self,
        function: Callable[..., Any],
        target: Any,
        generating: Fit,
        count: int,
        subjects: Subjects,
        method: Method,
    ) -> list[Any]:
        """Each result of `function(source, experiment, target, settings, key)`, or None."""
        structure(tuple[Subjects, Method], (subjects, method))  # refuses a misspelt one
        source = self._source(generating, subjects, method)
        experiment = self._experiment(generating, subjects)
        key = *self._key, generating.name, _SEED_WORDS[function], method
        what = f"{generating.name} for subject {self._subject}"
        jobs = (
            Job(
                function,
                *(source, experiment, target, self._settings, (*key, i)),
                label=f"Replicate {i + 1} of {what}",
            )
            for i in range(count)
        )
        outcomes = self._runner.map(jobs, count, f"Simulating {what}")
        return [None if isinstance(outcome, Failure) else outcome for outcome in outcomes]

    def _source(self, generating: Fit, subjects: Subjects, method: Method) -> Truth:
        model = generating.model
        if method == "uninformed":
            return Uninformed(model)
        individual = self._dataset.averaged and subjects == "individual"
        datasets = self._members if individual else (self._dataset,)
        if method == "resampled":
            return Resampled(model, datasets, self._settings)
        if not individual:
            return Known(model, (generating.free,))
        fits = self._fit_to(generating, datasets, "each subject of the average")
        return Known(model, tuple(each.free for each in fits))

    def _experiment(self, generating: Fit, subjects: Subjects) -> Experiment:
        experiment = Experiment.like(self._dataset)
        if not (self._dataset.averaged and subjects == "single"):
            return experiment
        bins, first = self._dataset.bins, experiment.subjects[0]
        counts = np.maximum(generating.counts, 1).round().astype(np.intp)
        return Experiment(
            (SubjectDesign(bins.conditions, counts, bins.window, first.tick, first.rt_extent),)
        )

    @cached_property
    def _members(self) -> tuple[Dataset, ...]:
        return tuple(Dataset.of([each], self._settings.binning) for each in self._dataset.samples)

    def _fit_to(self, fitted: Fit, datasets: Sequence[Dataset], what: str) -> list[Fit]:
        others = tuple(self._models.values())
        tasks = [attrs.evolve(fitted, dataset=each, others=others) for each in datasets]
        outcomes = fit_each(tasks, self._runner, f"Fitting {what}")
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                raise UserError(f"The fit of {fitted.name} to {what} failed: {outcome.message}")
        return [each for each in outcomes if isinstance(each, Fit)]

    def _part(self, rows: ArrayLike) -> Dataset:
        samples = self._dataset.samples
        ends = np.cumsum([len(sample.rt) for sample in samples])
        chosen = np.sort(np.arange(ends[-1])[np.asarray(rows)])
        if not len(chosen):
            raise UserError("A selector chose none of the trials. Give `rows` at least one.")
        by_subject = np.split(chosen, np.searchsorted(chosen, ends[:-1]))
        parts = [
            sample.only(own - (end - len(sample.rt)))
            for sample, own, end in zip(samples, by_subject, ends, strict=True)
            if len(own)
        ]
        part = Dataset.of(parts, self._settings.binning, self._dataset.averaged)
        # Lapses span the times that were seen, and must mean the same in every part.
        extent = self._dataset.bins.rt_extent
        return attrs.evolve(part, bins=attrs.evolve(part.bins, rt_extent=extent))


def _finite_or_nan(values: list[float]) -> np.ndarray:
    return np.where(np.isfinite(values), values, np.nan)


def _score(model: Model, free: dict[str, float], dataset: Dataset, settings: FitSettings) -> float:
    objective = make_objective(model, dataset, settings)
    row = [free[slot.label] for slot in objective.layout.free]
    return float(objective(objective.layout.values(np.array([row])))[0])


def _simulate_and_score(
    source: Truth,
    experiment: Experiment,
    free: dict[str, float],
    settings: FitSettings,
    key: tuple[Any, ...],
) -> float:
    dataset = Replicate.simulated(source, experiment, settings, seeded(*key)).dataset
    return _score(source.model, free, dataset, settings)


def _simulate_and_refit(
    source: Truth,
    experiment: Experiment,
    models: dict[str, Model],
    settings: FitSettings,
    key: tuple[Any, ...],
) -> Recovered:
    replicate = Replicate.simulated(source, experiment, settings, seeded(*key))
    fits = replicate.refit(models, tuple(models.values()))
    return Recovered(replicate.truth, tuple(each.estimate for each in fits))


# These go into seeds, so a change to one would change every verdict that rests on replicates.
_SEED_WORDS: dict[Callable[..., Any], str] = {
    _simulate_and_score: "_simulate_and_score",
    _simulate_and_refit: "simulate_and_refit",
}
