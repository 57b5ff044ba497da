"""Cutting each response of each condition at its quantiles, for one subject or an average."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, starmap
from typing import Literal, NamedTuple

import attrs
import numpy as np

from ddmlab.data.clock import spread_ties
from ddmlab.data.sample import TIMEOUT, Conditions, Sample, Window, union
from ddmlab.errors import UserError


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


class Extent(NamedTuple):
    """The times that a data set spans, from which lapses and fast guesses take theirs."""

    fastest: float
    slowest: float
    early: float
    """The time by which a twentieth of the responses have been made."""

    @classmethod
    def of(cls, ascending: np.ndarray) -> "Extent":
        fastest, early = ascending.item(0), ascending.item(len(ascending) // 20)
        # On a coarse clock those two may tie, and a span needs some width.
        return cls(fastest, ascending.item(-1), max(early, 1.01 * fastest))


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
    rt_extent: Extent
    exact: bool = False

    @property
    def trials(self) -> np.ndarray:
        """The number in each condition, with its timeouts."""
        return self.responses.sum(axis=1) + self.timeouts

    @property
    def n_trials(self) -> float:
        total = round(float(self.responses.sum() + self.timeouts.sum()), 6)
        return int(total) if total.is_integer() else total

    @property
    def degrees_of_freedom(self) -> int:
        """The bins in use, less one for each condition, whose total is given."""
        used = ((np.isfinite(self.edges).sum(axis=2) + 1) * self.kept).sum(axis=1)
        return int(np.maximum(used + self.window.counts_timeouts(self.conditions) - 1, 0).sum())

    @property
    def choices(self) -> np.ndarray:
        """As `responses`, but an untimed one has its trials too."""
        return self.window.with_withheld(self.responses, self.timeouts)

    @property
    def sparse_share(self) -> float:
        """The share of trials that belong to sparse responses."""
        sparse = np.isnan(self.quantile_rts[..., 0])
        return float(self.responses[sparse].sum() / (self.n_trials or 1))


@attrs.frozen(eq=False)
class _Summary:
    """The conditions of several samples, end to end, and the times that each sample spans."""

    outcomes: np.ndarray  # condition, (upper, lower, timeout)
    quantile_rts: np.ndarray
    mean_rt: np.ndarray
    extents: list[Extent]


def bin_sample(sample: Sample, binning: Binning) -> Bins:
    return bin_samples([sample], binning)[0]


def bin_samples(samples: Sequence[Sample], binning: Binning) -> list[Bins]:
    """Each sample's own bins. It is quicker to make them together."""
    designs = [(sample.conditions, sample.window) for sample in samples]
    return _cut(designs, _summarise(samples, binning, hazen=False), binning) if samples else []


def average_samples(samples: Sequence[Sample], binning: Binning) -> Bins:
    """Quantile averaging. A subject who lacks a condition has no say in that condition."""
    conditions, places = union([sample.conditions for sample in samples])
    subjects = np.repeat(np.arange(len(samples)), [len(sample.conditions) for sample in samples])

    def by_subject(values: np.ndarray, absent: float) -> np.ndarray:
        table = np.full((len(samples), len(conditions), *values.shape[1:]), absent)
        table[subjects, places] = values
        return table

    # The default rule pulls a small sample's outer quantiles inwards. Averaging keeps that bias
    # and removes the noise, and the result looks like a collapsing bound.
    each = _summarise(samples, binning, hazen=True)
    outcomes = by_subject(each.outcomes, 0.0)
    trials = outcomes.sum(axis=2, keepdims=True)
    present = np.maximum((trials > 0).sum(axis=0), 1)
    shares = (outcomes / np.maximum(trials, 1)).sum(axis=0) / present
    rts = _mean_of_known(by_subject(each.quantile_rts, np.nan))
    rts[2 * (outcomes[..., :2] >= binning.min_responses).sum(axis=0) < present] = np.nan
    mean_rt = _mean_of_known(by_subject(each.mean_rt, np.nan))
    fastest, slowest, early = np.transpose(each.extents)
    extent = Extent(*map(float, (np.nanmin(fastest), np.nanmax(slowest), np.nanmean(early))))
    average = _Summary(shares * trials.mean(axis=0), rts, mean_rt, [extent])
    return _cut([(conditions, _mean_window(samples))], average, binning)[0]


def _mean_window(samples: Sequence[Sample]) -> Window:
    """Coarse clocks move each subject's ends a little. They are averaged as the quantiles are."""
    windows = [sample.window for sample in samples]
    if len(set(windows)) == 1:
        return windows[0]
    return windows[0].moved(*np.mean([(x.earliest, x.latest) for x in windows], axis=0).tolist())


def _summarise(samples: Sequence[Sample], binning: Binning, hazen: bool) -> _Summary:
    tallies, times, extents = zip(*map(_in_order, samples), strict=True)
    outcomes = np.concatenate(tallies).reshape(-1, 3)
    rt = np.concatenate([*times, [0.0]])  # so that one past the last time is still an index
    sizes = outcomes[:, :2].reshape(-1, 1)
    starts = sizes.cumsum()[:, None] - sizes
    mean_rt = np.add.reduceat(rt, starts[:, 0]) / np.where(sizes, sizes, np.nan)[:, 0]

    levels = np.array(binning.quantiles)
    rank = np.clip(sizes * levels - 0.5, 0, sizes - 1) if hazen else (sizes - 1) * levels
    below = rank.astype(np.intp)
    low, high = rt.take(starts + below, mode="clip"), rt.take(starts + below + 1, mode="clip")
    rts = low + (rank - below) * (high - low)
    rts[sizes[:, 0] < binning.min_responses] = np.nan
    shaped = rts.reshape(-1, 2, len(levels))
    return _Summary(outcomes.astype(float), shaped, mean_rt.reshape(-1, 2), list(extents))


def _in_order(sample: Sample) -> tuple[np.ndarray, np.ndarray, Extent]:
    """Counts by condition and outcome, the times sorted within those, and their extent."""
    cells = 3 * len(sample.conditions)
    cell, rt = 3 * sample.condition + sample.outcome, sample.rt
    tally = np.bincount(cell, minlength=cells)
    if np.count_nonzero(tally[TIMEOUT::3]):
        answered = sample.outcome != TIMEOUT
        cell, rt = cell[answered], rt[answered]
    if not len(rt):
        return tally, rt, Extent(np.nan, np.nan, np.nan)
    order = _ascending(rt)
    rt = rt[order]
    cell = cell.astype(np.min_scalar_type(cells))[order]  # narrow integers get a radix sort
    order = cell.argsort(kind="stable")
    times = rt[order]
    if sample.tick:
        times = spread_ties(times, cell[order], sample.tick, sample.window)
    return tally, times, Extent.of(rt)


def _ascending(rt: np.ndarray) -> np.ndarray:
    """`rt.argsort()`, by a plain sort, which is thrice as quick.

    Each time carries its place in its last bits, which lie far below any clock's precision.
    """
    last_bits = (1 << len(rt).bit_length()) - 1
    keys = np.asarray(rt, float).view(np.int64) & ~last_bits | np.arange(len(rt))
    keys.view(float).sort()
    return keys & last_bits


def _cut(
    designs: Sequence[tuple[Conditions, Window]], summary: _Summary, binning: Binning
) -> list[Bins]:
    rts, responses = summary.quantile_rts, summary.outcomes[:, :2]
    sizes = [len(conditions) for conditions, _ in designs]
    ends = np.concatenate([window.ends(conditions) for conditions, window in designs])
    # An edge must have room on both sides. Of tied edges the last stays, with all their trials.
    used = (rts > ends[:, None, :1]) & (rts < ends[:, None, 1:])
    used[..., :-1] &= rts[..., :-1] < rts[..., 1:] * (1 - 1e-12)
    edges = np.where(used, rts, np.inf)
    edges.sort()
    reached = np.ones((*responses.shape, len(binning.quantiles) + 2))
    reached[..., 0] = 0
    np.copyto(reached[..., 1:-1], binning.quantiles, where=used)
    reached.sort()
    kept = ~np.isnan(rts[..., 0]) | (binning.sparse == "bin")
    if (untimed := designs[0][1].untimed_outcome) is not None:
        kept[:, untimed] = False
    counts = (reached[..., 1:] - reached[..., :-1]) * (responses * kept)[..., None]
    timeouts = summary.outcomes[:, TIMEOUT]
    spans = starmap(slice, pairwise(accumulate(sizes, initial=0)))
    return [
        Bins(
            *design,
            edges[own],
            counts[own],
            timeouts[own],
            kept[own],
            rts[own],
            summary.mean_rt[own],
            responses[own],
            extent,
        )
        for design, own, extent in zip(designs, spans, summary.extents, strict=True)
    ]


def _mean_of_known(values: np.ndarray) -> np.ndarray:
    known = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(known, known, np.nan)
