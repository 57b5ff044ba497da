"""A cheap stand-in for a large sample, on which a likelihood's starts are raced."""

import attrs
import numpy as np

from ddmlab.data.factors import numbered
from ddmlab.data.sample import Conditions, Sample
from ddmlab.language.labels import is_numeric
from ddmlab.model.spec.model import Model

_TRIALS, _TRIALS_PER_CONDITION = 1500, 100
_MANY_CONDITIONS = 24
_PARTS = 12  # into which covariates are cut, all together


def reduced(sample: Sample, model: Model) -> Sample:
    """The sample with its covariates coarsened and its trials thinned, or else itself."""
    return _thinned(_coarsened(sample, model))


def _coarsened(sample: Sample, model: Model) -> Sample:
    """Each covariate cut into equal parts, with each part at its median."""
    columns = sample.conditions.columns
    by = {column for parameter in model.parameters.values() for column in parameter.by}
    covariates = [
        name
        for name, levels in columns.items()
        if name not in by and is_numeric(levels) and len(np.unique(levels)) > _PARTS
    ]
    if not covariates or len(sample.conditions) <= _MANY_CONDITIONS:
        return sample
    parts = max(round(_PARTS ** (1 / len(covariates))), 2)
    coarse = dict(columns)
    for name in covariates:
        cuts = np.quantile(columns[name], np.linspace(0, 1, 2 * parts + 1), method="nearest")
        coarse[name] = cuts[1::2][cuts[2:-1:2].searchsorted(columns[name])]
    first, merged = numbered(zip(*(levels.tolist() for levels in coarse.values()), strict=True))
    conditions = Conditions({name: levels[first] for name, levels in coarse.items()}, len(first))
    return attrs.evolve(sample, conditions=conditions, condition=merged[sample.condition])


def _thinned(sample: Sample) -> Sample:
    """Evenly spaced order statistics of each response, and each condition's fastest trial."""
    step = len(sample.rt) // max(_TRIALS, _TRIALS_PER_CONDITION * len(sample.conditions))
    if step < 2:
        return sample
    by_rt = sample.rt.argsort()
    fastest = by_rt[np.unique(sample.condition[by_rt], return_index=True)[1]]
    order = by_rt[(3 * sample.condition + sample.outcome)[by_rt].argsort(kind="stable")]
    kept = np.union1d(order[step // 2 :: step], fastest)
    return sample.only(kept)
