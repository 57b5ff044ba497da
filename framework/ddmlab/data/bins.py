"""Cutting each response of each condition at its quantiles, for one subject or an average."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import attrs
import numpy as np

from ddmlab.data.clock import spread_ties
from ddmlab.data.sample import TIMEOUT, Conditions, Sample, Window, level_array
from ddmlab.errors import UserError
from ddmlab.labels import natural_order


@attrs.frozen
class Binning:
    """Where to cut, and what becomes of a response with fewer than `min_responses` trials."""

    quantiles: tuple[float, ...] = (0.1, 0.3, 0.5, 0.7, 0.9)
    min_responses: int = 10
    sparse: Literal["bin", "condition"] = "bin"

    def __attrs_post_init__(self) -> None:
        if not len(self.quantiles) or not all(a < b for a, b in pairwise((0, *self.quantiles, 1))):
            raise UserError(
                "Give rising shares between 0 and 1, such as [0.1, 0.3, 0.5, 0.7, 0.9].",
                ("quantiles",),
            )
        if self.min_responses < 1:
            raise UserError("Give a count of at least 1.", ("min_responses",))


@attrs.frozen(eq=False)
class Bins:
    """Observed counts. The axes are condition, response (upper, lower), and edge or bin.

    Bin k is (edges[k - 1], edges[k]]. Unused edges are infinite and stand last, so the last bin in
    use runs to infinity and those after it are empty. A sparse response has NaN `quantile_rts`,
    and is either one bin or not `kept`. `responses` counts trials before any are dropped.
    """

    conditions: Conditions
    window: Window
    edges: np.ndarray
    counts: np.ndarray
    timeouts: np.ndarray
    kept: np.ndarray
    quantile_rts: np.ndarray
    mean_rt: np.ndarray
    responses: np.ndarray
    rt_extent: tuple[float, float]
    exact: bool = False

    @property
    def n_trials(self) -> float:
        total = round(float(self.responses.sum() + self.timeouts.sum()), 6)
        return int(total) if total.is_integer() else total

    @property
    def degrees_of_freedom(self) -> int:
        """The bins in use, less one for each condition, whose total is given."""
        used = ((np.isfinite(self.edges).sum(axis=2) + 1) * self.kept).sum(axis=1)
        return int(np.maximum(used + self.window.has_timeouts - 1, 0).sum())

    @property
    def sparse_share(self) -> float:
        """The share of trials that belong to sparse responses."""
        sparse = np.isnan(self.quantile_rts[..., 0])
        return float(self.responses[sparse].sum() / (self.n_trials or 1))


@attrs.frozen(eq=False)
class _Summary:
    outcomes: np.ndarray  # condition, (upper, lower, timeout)
    quantile_rts: np.ndarray
    mean_rt: np.ndarray
    rt_extent: tuple[float, float]


def bin_sample(sample: Sample, binning: Binning) -> Bins:
    summary = _summarise(sample, binning, hazen=False)
    return _cut(sample.conditions, sample.window, summary, binning)


def average_samples(samples: Sequence[Sample], binning: Binning) -> Bins:
    """Quantile averaging. A subject who lacks a condition has no say in that condition."""
    conditions, places = _union([sample.conditions for sample in samples])
    shape = (len(samples), len(conditions))
    outcomes = np.zeros((*shape, 3))
    quantile_rts = np.full((*shape, 2, len(binning.quantiles)), np.nan)
    mean_rt = np.full((*shape, 2), np.nan)
    extents = np.empty((len(samples), 2))
    for subject, (sample, place) in enumerate(zip(samples, places, strict=True)):
        # The default rule pulls a small sample's outer quantiles inwards. Averaging keeps that
        # bias and removes the noise, and the result looks like a collapsing bound.
        own = _summarise(sample, binning, hazen=True)
        outcomes[subject, place] = own.outcomes
        quantile_rts[subject, place] = own.quantile_rts
        mean_rt[subject, place] = own.mean_rt
        extents[subject] = own.rt_extent

    trials = outcomes.sum(axis=2, keepdims=True)
    present = np.maximum((trials > 0).sum(axis=0), 1)
    shares = (outcomes / np.maximum(trials, 1)).sum(axis=0) / present
    average = _mean_of_known(quantile_rts)
    average[2 * (outcomes[..., :2] >= binning.min_responses).sum(axis=0) < present] = np.nan
    extent = float(np.fmin.reduce(extents[:, 0])), float(np.fmax.reduce(extents[:, 1]))
    summary = _Summary(shares * trials.mean(axis=0), average, _mean_of_known(mean_rt), extent)
    return _cut(conditions, samples[0].window, summary, binning)


def _summarise(sample: Sample, binning: Binning, hazen: bool) -> _Summary:
    count, levels = len(sample.conditions), np.array(binning.quantiles)
    cell, rt = 3 * sample.condition + sample.outcome, sample.rt
    outcomes = np.bincount(cell, minlength=3 * count).reshape(count, 3)
    if outcomes[:, TIMEOUT].any():
        answered = sample.outcome != TIMEOUT
        cell, rt = cell[answered], rt[answered]
    if not len(rt):
        nothing = np.full((count, 2, len(levels)), np.nan)
        return _Summary(outcomes.astype(float), nothing, nothing[..., 0], (np.nan, np.nan))

    order = rt.argsort()
    extent = float(rt[order[0]]), float(rt[order[-1]])
    # Narrow integers get numpy's radix sort.
    order = order[cell.astype(np.min_scalar_type(3 * count))[order].argsort(kind="stable")]
    cell, rt = cell[order], rt[order]
    sizes = outcomes[:, :2].reshape(-1, 1)
    totals = np.bincount(cell, rt, 3 * count).reshape(count, 3)[:, :2]
    mean_rt = totals / np.where(outcomes[:, :2], outcomes[:, :2], np.nan)
    if sample.tick:
        rt = spread_ties(rt, cell, sample.tick, sample.window)

    rank = np.clip(sizes * levels - 0.5, 0, sizes - 1) if hazen else (sizes - 1) * levels
    below = rank.astype(np.intp)
    first = below + (sizes.cumsum()[:, None] - sizes)
    low, high = rt.take(first, mode="clip"), rt.take(first + 1, mode="clip")
    quantile_rts = low + (rank - below) * (high - low)
    quantile_rts[sizes[:, 0] < binning.min_responses] = np.nan
    return _Summary(outcomes.astype(float), quantile_rts.reshape(count, 2, -1), mean_rt, extent)


def _cut(conditions: Conditions, window: Window, summary: _Summary, binning: Binning) -> Bins:
    rts, responses = summary.quantile_rts, summary.outcomes[:, :2]
    # An edge must have room on both sides. Of tied edges the last stays, with all their trials.
    used = (rts > window.earliest) & (rts < window.latest)
    used[..., :-1] &= rts[..., :-1] < rts[..., 1:] * (1 - 1e-12)
    edges = np.where(used, rts, np.inf)
    edges.sort()
    reached = np.ones((*responses.shape, len(binning.quantiles) + 2))
    reached[..., 0] = 0
    np.copyto(reached[..., 1:-1], binning.quantiles, where=used)
    reached.sort()
    kept = ~np.isnan(rts[..., 0]) | (binning.sparse == "bin")
    return Bins(
        conditions,
        window,
        edges,
        counts=(reached[..., 1:] - reached[..., :-1]) * (responses * kept)[..., None],
        timeouts=summary.outcomes[:, TIMEOUT],
        kept=kept,
        quantile_rts=rts,
        mean_rt=summary.mean_rt,
        responses=responses,
        rt_extent=summary.rt_extent,
    )


def _mean_of_known(values: np.ndarray) -> np.ndarray:
    known = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(known, known, np.nan)


def _union(each: Sequence[Conditions]) -> tuple[Conditions, Sequence[slice | list[int]]]:
    """The conditions that any subject has, and where each subject's own stand among them."""
    if all(own is each[0] or own.keys == each[0].keys for own in each):
        return each[0], [slice(None)] * len(each)
    holders = {key: (own, i) for own in each for i, key in enumerate(own.keys)}
    keys = sorted(holders, key=lambda key: [natural_order(level) for level in key])
    columns = {
        name: level_array([own.columns[name][i] for own, i in map(holders.__getitem__, keys)])
        for name in each[0].columns
    }
    place = {key: i for i, key in enumerate(keys)}
    return Conditions(columns, len(keys)), [[place[key] for key in own.keys] for own in each]
