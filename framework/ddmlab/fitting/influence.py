"""Whether one trial decides a fit, found by fitting again without it."""

import attrs
import numpy as np

from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.fit import Fit
from ddmlab.fitting.objectives import Dataset, Likelihood, make_objective
from ddmlab.fitting.search.space import Space
from ddmlab.fitting.strays import has_straggler
from ddmlab.model.engine.layout import Slot

DECISIVE = 9  # what the other trials gain without it: as much as by a move of 3 standard errors
_UNLIKELY = 4  # e-folds by which a suspect is less likely than the least likely trial should be


@attrs.frozen
class DecidingTrial:
    trial: int
    """Its place in the sample."""
    slot: Slot
    """The parameter that it moves most."""
    without: float
    """That parameter's estimate without it."""


def deciding_trial(fitted: Fit) -> DecidingTrial | None:
    if len(fitted.dataset.samples) != 1 or not fitted.layout.free:
        return None
    with np.errstate(all="ignore"):
        return next(filter(None, (_refit(fitted, trial) for trial in _suspects(fitted))), None)


def _suspects(fitted: Fit) -> list[int]:
    """The least likely trial if it stands out, and a straggler that sets the span of lapses."""
    suspects, rt = [], fitted.dataset.samples[0].rt
    if fitted.settings.objective == "likelihood":
        likelihood = Likelihood(fitted.model, fitted.dataset)
        surprises = likelihood.terms(fitted.values)[0, : len(likelihood.responses)] / 2
        if surprises.max() - np.median(surprises) > np.log(len(rt)) + _UNLIKELY:
            suspects.append(int(likelihood.responses[surprises.argmax()]))
    if fitted.layout.has["lapse"] and has_straggler(np.sort(rt[rt > 0])):
        suspects.append(int(np.nanargmax(rt)))
    return list(dict.fromkeys(suspects))


def _refit(fitted: Fit, trial: int) -> DecidingTrial | None:
    (sample,) = fitted.dataset.samples
    others = Dataset.of([sample.only(np.arange(len(sample.rt)) != trial)], fitted.settings.binning)
    objective = make_objective(fitted.model, others, fitted.settings)
    again = Fitter(others, fitted.settings).fit(fitted.model)
    if not objective(fitted.values)[0] - again.value > DECISIVE:
        return None
    space = Space(fitted.layout, objective.time_scale)
    before, after = space.encode(np.array([fitted.estimate.free, again.free]))
    most = (np.abs(after - before) / space.moves_near(after)).argmax()
    return DecidingTrial(trial, fitted.layout.free[most], float(again.free[most]))
