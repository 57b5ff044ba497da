"""How long a data set's trials take, which sets its default ranges and the steps of its search."""

import math

import numpy as np

from ddmlab.data.bins import Bins
from ddmlab.model.engine.layout import TER, A, Layout, V

ORDINARY = 0.3, 3.0  # seconds; the ranges of a one-second task serve all of these
_STRIDE = 4  # between time scales, so that ranges stay round numbers
_QUARTILES = [0.25, 0.75]


def time_scale(bins: Bins) -> float:
    """The power of four nearest to a typical RT in seconds, or 1 if that is ordinary."""
    return _scales(_typical_rts(bins, [0.5])).pop()


def scales_of_data(bins: Bins) -> set[float]:
    """The time scales of a data set's faster and slower conditions."""
    return _scales(_typical_rts(bins, _QUARTILES))


def scales_of_values(layout: Layout, values: np.ndarray) -> set[float]:
    """The same for the data that rows of values would give, judged as if by the simplest model."""
    mean_rts = values[..., TER] + mean_decision_time(values * layout.to_unit_noise)
    return _scales(np.quantile(mean_rts, _QUARTILES, axis=1).ravel())


def mean_decision_time(values: np.ndarray) -> np.ndarray:
    """From `a` and `v` alone, at unit noise."""
    x = np.abs(values[..., A] * values[..., V] / 2) + 1e-9
    return values[..., A] ** 2 * np.tanh(x) / (4 * x)


def _scales(rts: np.ndarray) -> set[float]:
    return {
        1.0 if ORDINARY[0] <= rt <= ORDINARY[1] else float(_STRIDE ** round(math.log(rt, _STRIDE)))
        for rt in rts.tolist()
    }


def _typical_rts(bins: Bins, shares: list[float]) -> np.ndarray:
    """Quantiles, over the trials, of the middle RT of their response and condition."""
    middle = bins.quantile_rts[..., bins.quantile_rts.shape[2] // 2]
    rts = np.where(np.isnan(middle), bins.mean_rt, middle).ravel()
    order = rts.argsort()  # a response that was never given has no RT, goes last and counts for 0
    reached = bins.responses.ravel()[order].cumsum()
    return rts[order[reached.searchsorted(np.multiply(shares, reached[-1]))]]
