"""Histograms of the RTs, with the share that a fitted model puts in each bar."""

import attrs
import numpy as np

from ddmlab.data.bins import Binning, average_samples
from ddmlab.data.sample import TIMEOUT, Sample
from ddmlab.fitting.fit import Fit
from ddmlab.model.engine.prediction import RESPONSES
from ddmlab.results.columns import Columns, renamed_for_tables

MOST_CONDITIONS = 40  # beyond this, all are pooled
_BARS = 25
_FINE_QUANTILES = tuple((np.arange(100) + 0.5) / 100)


@attrs.frozen(eq=False)
class Histogram:
    edges: np.ndarray
    observed: np.ndarray
    """Shares of each condition's trials. The axes are condition, response and bar."""


def histogram(fitted: Fit) -> Histogram:
    """The histogram of a fit's data, which all models of those data share."""
    if fitted.dataset.averaged:
        return _of_average(fitted)
    (sample,) = fitted.dataset.samples
    answered = sample.outcome != TIMEOUT
    rt = sample.rt[answered]
    edges = _edges(rt, sample)
    bar = np.maximum(edges.searchsorted(rt) - 1, 0)  # one more than there are holds the slowest
    cell = (2 * sample.condition + sample.outcome)[answered] * len(edges) + bar
    counts = np.bincount(cell, minlength=2 * len(sample.conditions) * len(edges))
    by_condition = counts.reshape(-1, 2, len(edges))[..., :-1]
    return Histogram(edges, by_condition / np.maximum(fitted.counts, 1)[:, None, None])


def histogram_columns(fitted: Fit, data: Histogram, pooled: bool) -> Columns:
    observed, predicted = data.observed, np.diff(fitted.prediction.cdf(data.edges)).clip(0)
    conditions = renamed_for_tables(fitted.dataset.bins.conditions).columns
    if pooled:
        weights = (fitted.counts / fitted.counts.sum())[:, None, None]
        observed, predicted = (np.nansum(x * weights, axis=0)[None] for x in (observed, predicted))
        conditions = {}
    count, _, bars = observed.shape
    return fitted.keyed(
        **{name: levels.repeat(2 * bars) for name, levels in conditions.items()},
        response=np.tile(np.array(RESPONSES, object).repeat(bars), count),
        rt_low=np.tile(data.edges[:-1], 2 * count),
        rt_high=np.tile(data.edges[1:], 2 * count),
        observed=observed.ravel(),
        predicted=predicted.ravel(),
    )


def _of_average(fitted: Fit) -> Histogram:
    """From finely averaged quantiles: pooled trials would be wider than what was fitted.

    A sparse response has no quantiles, so its bars are blank.
    """
    samples = fitted.dataset.samples
    fine = average_samples(samples, Binning(_FINE_QUANTILES, fitted.settings.min_responses))
    rts = fine.quantile_rts.reshape(-1, len(_FINE_QUANTILES))
    known = ~np.isnan(rts[:, 0])
    edges = _edges(rts[known].ravel(), attrs.evolve(samples[0], tick=0.0))
    cdfs = np.full((len(rts), len(edges)), np.nan)
    cdfs[known] = [np.interp(edges, each, _FINE_QUANTILES, 0, 1) for each in rts[known]]
    shares = fine.responses / fitted.counts[:, None]
    return Histogram(edges, np.diff(cdfs).reshape(*shares.shape, -1) * shares[..., None])


def _edges(rt: np.ndarray, sample: Sample) -> np.ndarray:
    """Equal bars over all but the slowest 0.5%. On a coarse clock each holds whole ticks."""
    rank = int(0.995 * (len(rt) - 1))
    first, last, tick = rt.min(), np.partition(rt, rank)[rank], sample.tick or 0.001
    width = tick * max(np.ceil((last - first) / tick / _BARS), 1)
    start = max(first - tick / 2, sample.window.earliest)
    return start + width * np.arange(np.ceil((last - start) / width + 1e-9) + 1)
