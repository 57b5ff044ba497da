"""From trials to the data sets that are fitted, stopping wherever a fit would mislead."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from ddmlab.data import Trials, read_trials
from ddmlab.data.bins import average_samples, bin_samples
from ddmlab.data.sample import Conditions, Sample, union
from ddmlab.errors import UserError, located
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.remembering import laid_out
from ddmlab.fitting.settings import FitSettings
from ddmlab.fitting.strays import has_fast_guess, has_straggler
from ddmlab.fitting.time_scales import scales_of_data
from ddmlab.language.labels import Label, fold
from ddmlab.model.spec.model import Model

FEWEST_TRIALS, TRIALS_PER_PARAMETER = 20, 3
_FOR_FEW = (
    " For many subjects with few trials, use `hierarchical`, or `collapse: {method: hierarchical}`."
)


@attrs.frozen(eq=False)
class Datasets:
    trials: Trials
    """Without the rows that are blank in a column which the models use."""
    by_subject: dict[str, Dataset]
    """An average goes by its group's name, or `all`."""
    skipped: dict[str, str]
    """Why each subject who is not fitted was left out."""

    @property
    def conditions(self) -> Conditions:
        """Those that any data set has."""
        return union([each.bins.conditions for each in self.by_subject.values()])[0]

    @property
    def samples(self) -> dict[str, Sample]:
        """Each subject's trials, where the data sets are not averages."""
        return {subject: each.samples[0] for subject, each in self.by_subject.items()}

    @property
    def time_scales(self) -> set[float]:
        """Those for which models that are fitted to these data must be `widened`."""
        return set().union(*(scales_of_data(each.bins) for each in self.by_subject.values()))


def as_trials(data: Any) -> Trials:
    """Data that come bare are split by their column `subject`, as simulated trials have one."""
    if isinstance(data, Trials):
        return data
    trials = read_trials(data)
    if "subject" in map(fold, trials.columns) and len(trials.levels("subject")) > 1:
        return read_trials(data, subject="subject")
    return trials


def prepare(
    models: Mapping[str, Model], trials: Trials, settings: FitSettings, has_prior: bool = False
) -> Datasets:
    """The data sets for these models, which all share their conditions and bins.

    With a prior beside the likelihood, one response is enough.
    Mistakes in a model are placed at ("models", its name).
    """
    columns = columns_used(models, trials)
    beside_drift = {name for model in models.values() for name in model.names_beside_drift}
    samples = trials.samples(columns)
    trials = trials.complete(columns).checked_for_models(columns, beside_drift)

    skipped, parameters = {}, dict[int, int]()
    for subject, sample in samples.items():
        if id(sample.conditions) not in parameters:
            parameters[id(sample.conditions)] = _most_parameters(models, sample)
        needed = max(FEWEST_TRIALS, TRIALS_PER_PARAMETER * parameters[id(sample.conditions)])
        needed = 1 if has_prior else needed
        if (responses := np.count_nonzero(sample.rt > 0)) < needed:
            skipped[subject] = f"has {responses} responses, and a fit needs at least {needed}"
    if len(skipped) == len(samples):
        subject, why = next(iter(skipped.items()))
        untimed = "`untimed`, " if trials.window.untimed else ""
        otherwise = _FOR_FEW if len(samples) > 1 else ""
        raise UserError(
            f"No subject has enough trials: `{subject}` {why}. Check {untimed}`subject`, "
            f"`keep` and `rt_range`, or free fewer parameters.{otherwise}",
            ("data",),
        )
    samples = {subject: each for subject, each in samples.items() if subject not in skipped}
    if len(trials.ledger.subjects) > len(samples):
        lost = trials.ledger.lost_subjects()
        skipped |= {subject: f"has no row left: {why}" for subject, why in lost.items()}

    averaged = settings.level == "average"
    members: dict[str, list[Sample]] = {}
    for subject, sample in samples.items():
        members.setdefault((sample.group or "all") if averaged else subject, []).append(sample)
    if averaged:
        bins = [average_samples(each, settings.binning) for each in members.values()]
    else:
        bins = bin_samples(list(samples.values()), settings.binning)
    datasets = {
        key: Dataset(own, tuple(each), averaged)
        for (key, each), own in zip(members.items(), bins, strict=True)
    }

    for name, model in models.items():
        with located("models", name):
            _check_levels(model, datasets, trials)
            if settings.objective == "likelihood":
                _check_strays(model, samples, trials)
    if settings.objective != "likelihood":
        skipped |= _too_sparse(datasets, settings)
    return Datasets(
        trials, {key: each for key, each in datasets.items() if key not in skipped}, skipped
    )


def columns_used(models: Mapping[str, Model], trials: Trials) -> list[str]:
    """The columns that any of the models uses, once it is known that it can."""
    used = set(trials.design_columns)
    for name, model in models.items():
        with located("models", name):
            trials = trials.with_spellings(model.data_names)
            used.update(_columns_of(model, trials))
    columns = [column for column in trials.all_columns if column in used]
    complete = trials.complete(columns)
    for name, model in models.items():
        for keys, expression in model.located_expressions(trials.columns).items():
            with located("models", name, *keys):
                complete.check_expression(expression)
    return columns


def _columns_of(model: Model, trials: Trials) -> list[str]:
    try:
        return model.columns(trials.columns)
    except UserError as error:
        # The column may be there, but be the response's or the time's, which `complete` explains.
        try:
            named = model.columns(trials.all_columns)
        except UserError:
            raise error from None
        with located(*error.at):
            trials.complete(named)
        raise


def _most_parameters(models: Mapping[str, Model], sample: Sample) -> int:
    counts = [0]
    for name, model in models.items():
        with located("models", name):
            counts.append(len(laid_out(model, sample.conditions).free))
    return max(counts)


def _check_levels(model: Model, datasets: Mapping[str, Dataset], trials: Trials) -> None:
    for name, parameter in model.parameters.items():
        for column in parameter.by if parameter.free else ():
            levels = [dataset.bins.conditions.columns[column] for dataset in datasets.values()]
            if all((each == each[0]).all() for each in levels):
                left = list(dict.fromkeys(each[0] for each in levels))
                raise UserError(_one_level(column, left, trials), ("parameters", name, "by"))


def _one_level(column: str, left: list[Label], trials: Trials) -> str:
    if len(left) > 1:
        return (
            f"`{column}` has only one level within each fit, so `by` would do nothing. Remove it: "
            "each subject has its own estimate anyway. To compare groups of subjects, set "
            f"`group: {column}` under `data`."
        )
    cause = f"`{column}` has only one level, `{left[0]}`, so `by` would do nothing. Remove it"
    if trials.ledger.used.all():
        return f"{cause}."
    return f"{cause}, or see whether the other levels are among the dropped rows.\n{trials.ledger}"


def _too_sparse(datasets: Mapping[str, Dataset], settings: FitSettings) -> dict[str, str]:
    reason = f"most trials are in responses with fewer than {settings.min_responses}"
    sparse = {
        key: f"cannot be cut at quantiles, since {reason}"
        for key, dataset in datasets.items()
        if dataset.bins.sparse_share > 0.5
    }
    if len(sparse) == len(datasets):
        conditions = next(iter(datasets.values())).bins.conditions
        otherwise = _FOR_FEW if len(datasets) > 1 else ""
        raise UserError(
            f"The models' columns make {len(conditions):,} conditions, so {reason} trials, and "
            "their RTs would be ignored. Use `objective: likelihood`, which needs no bins."
            + otherwise,
            ("fit", "objective"),
        )
    return sparse


def _check_strays(model: Model, samples: Mapping[str, Sample], trials: Trials) -> None:
    """By likelihood, every RT must be explained, so one stray trial would decide the fit."""
    if "lapse" in model.named:
        return
    ter_is_free = isinstance(model.parameters["ter"].value, str | None)
    everybody = np.sort(np.concatenate([each.rt for each in samples.values()]))
    for subject, sample in samples.items():
        rts = np.sort(sample.rt[sample.rt > 0])
        if len(rts) < FEWEST_TRIALS:  # too few to judge by, without the others' in the same span
            rts = everybody[(everybody >= rts[0]) & (everybody <= rts[-1])]
        if len(rts) < FEWEST_TRIALS:
            continue
        if ter_is_free and "guess" not in model.standard and has_fast_guess(rts):
            trial, edge = np.nanargmin(sample.rt), rts[len(rts) // 10]
            how = f"faster than the rest, nine in ten of which take {edge:.3g} s or more"
            harm = "set `ter`. Add `lapse: free` to allow for guesses"
        elif has_straggler(rts):
            trial, edge = np.nanargmax(sample.rt), rts[-len(rts) // 10]
            how = f"slower than the rest, nine in ten of which take {edge:.3g} s or less"
            harm = "move every estimate. Add `lapse: free` to allow for lapses of attention"
        else:
            continue
        assert sample.rows is not None
        whose = "" if subject == "all" else f" (subject {subject})"
        raise UserError(
            f"The RT of {sample.rt[trial]:g} s in {trials.place(sample.rows[trial])}{whose} is far "
            f"{how}. By likelihood, that one trial would {harm}, trim them with `rt_range`, or "
            "write `lapse: 0` to go ahead.",
            ("parameters",),
        )
