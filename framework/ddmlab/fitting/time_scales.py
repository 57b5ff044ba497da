"""How long a data set's trials take, which sets its default ranges and the steps of its search."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from ddmlab.data.bins import Bins
from ddmlab.model.spec.model import Model

ORDINARY = 0.3, 2.5  # seconds; the ranges of a one-second task serve all of these
_STRIDE = 4  # between time scales, so that ranges stay round numbers


def time_scale(bins: Bins) -> float:
    """The power of four nearest to a typical RT in seconds, or 1 if that is ordinary."""
    return scale_of(_typical_rts(bins, [0.5])[0])


def widened(models: Mapping[str, Model], data_sets: Iterable[Bins]) -> dict[str, Model]:
    """The models, with default ranges for the faster and the slower conditions of any data set."""
    scales = {scale_of(rt) for bins in data_sets for rt in _typical_rts(bins, [0.25, 0.75])}
    return {name: model.widened(scales) for name, model in models.items()}


def scale_of(rt: float) -> float:
    if rt < ORDINARY[0] or rt > ORDINARY[1]:
        return float(_STRIDE ** round(math.log(rt, _STRIDE)))
    return 1.0


def _typical_rts(bins: Bins, shares: list[float]) -> np.ndarray:
    """Quantiles, over the trials, of the middle RT of their response and condition."""
    middle = bins.quantile_rts[..., bins.quantile_rts.shape[2] // 2]
    rts = np.where(np.isnan(middle), bins.mean_rt, middle).ravel()
    order = rts.argsort()  # a response that was never given has no RT, goes last and counts for 0
    reached = bins.responses.ravel()[order].cumsum()
    return rts[order[reached.searchsorted(np.multiply(shares, reached[-1]))]]
