"""A fitted bound as a curve, and the share of it that is lost while decisions are being made."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from ddmlab.fitting.fit import Fit
from ddmlab.fitting.intervals import interval
from ddmlab.fitting.levels import columns_behind_bound, levels_in
from ddmlab.model.engine.layout import ST, TER, A
from ddmlab.model.engine.response_times import Predictor, Times

_MOST_CONDITIONS = 40  # of one level; beyond this, evenly spaced trials stand for the rest
_ROWS_AT_A_TIME = 50
_SHARES = np.array([0.1, 0.5, 0.9, 0.99])
_SEARCHED_TIMES = np.geomspace(1e-5, 1e5, 161)
CURVE_TIMES = np.linspace(0, 1, 33) ** 1.5  # closer at first, where bounds fall fastest


@attrs.frozen(eq=False)
class Curve:
    """One level's rows of the tables `bounds` and `collapse`."""

    bounds: dict[str, Any]
    collapse: dict[str, Any]


def curves(fitted: Fit) -> Iterator[Curve]:
    """The bound at each level at which it differs, averaged over any continuous column."""
    layout, predictor = fitted.layout, fitted.predictor
    discrete = columns_behind_bound(layout)
    for level, members in levels_in(layout.conditions, discrete).items():
        conditions, weights = representatives(members, fitted.counts[members])
        values = fitted.values_with_replicates(conditions)
        # A fixed bound loses nothing whenever its decisions fall, so replicates need no solving.
        solved = values[:1] if fitted.model.bound.plugin.cls.is_fixed else values
        times = times_of_decisions(predictor, solved, weights, predictor.ends[conditions])
        t10, t50, t90, t99 = times[0].tolist()
        lost = share_lost(predictor, values, weights, times)
        curve = heights(predictor, values, weights, t99 * CURVE_TIMES[None])
        band = interval(curve, fitted.bootstrap, least=0)
        spread = interval(lost[:, None], fitted.bootstrap, -np.inf if lost.min() < 0 else 0, 1)
        if fitted.bootstrap and fitted.bootstrap.may_be_fixed:
            spread |= {"lower": spread["lower"].clip(max=0), "upper": spread["upper"].clip(min=0)}
        yield Curve(
            fitted.keyed(
                level=level,
                t=t99 * CURVE_TIMES,
                height=curve[0],
                lower=band["lower"],
                upper=band["upper"],
            ),
            fitted.keyed(level=level, t10=t10, t50=t50, t90=t90, share_lost=lost[:1], **spread),
        )


def decision_times(fitted: Fit, members: np.ndarray) -> list[float]:
    """The times by which 10%, 50% and 90% of the decisions in these conditions have ended."""
    conditions, weights = representatives(members, fitted.counts[members])
    values, ends = fitted.values[:, conditions], fitted.predictor.ends[conditions]
    return times_of_decisions(fitted.predictor, values, weights, ends)[0, :3].tolist()


def heights_at(fitted: Fit, members: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The bound's mean distance from the midpoint in these conditions, at each time."""
    conditions, weights = representatives(members, fitted.counts[members])
    return heights(fitted.predictor, fitted.values[:, conditions], weights, times[None])[0]


def share_lost(
    predictor: Predictor, values: np.ndarray, weights: np.ndarray, times: np.ndarray
) -> np.ndarray:
    """For each row of `times_of_decisions`, the share of the height at t10 that is gone by t90."""
    early, late = heights(predictor, values, weights, times[:, [0, 2]]).T
    return 1 - late / early


def heights(
    predictor: Predictor, values: np.ndarray, weights: np.ndarray, t: np.ndarray
) -> np.ndarray:
    """The bound's distance from the midpoint, for each row of `values`, at one or its own times."""
    rows, conditions, width = values.shape
    own = np.broadcast_to(t, (rows, t.shape[1])).repeat(conditions, axis=0)
    with np.errstate(all="ignore"):
        fraction = predictor.builder.fraction(values.reshape(-1, width), own)
        left = np.maximum(fraction, 0).reshape(rows, conditions, -1)
        return ((values[..., A] * weights / 2)[..., None] * left).sum(axis=1)


def times_of_decisions(
    predictor: Predictor, values: np.ndarray, weights: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """For each row, t10, t50, t90 and t99 of the decisions that end within the data's window."""
    earliest, latest = (ends - values[0, :, TER, None]).T[..., None]
    seen = np.clip(_SEARCHED_TIMES, np.maximum(earliest, 0), latest)
    times = Times.grid(seen[:, None].repeat(2, axis=1))
    decisions = values.copy()
    decisions[..., [TER, ST, *(each.column for each in predictor.contaminants)]] = 0
    if predictor.layout.has["ter_gap"]:
        decisions[..., predictor.layout.column["ter_gap"]] = 0
    with np.errstate(all="ignore"):
        starts = range(0, len(values), _ROWS_AT_A_TIME)
        cdfs = [predictor(decisions[i : i + _ROWS_AT_A_TIME]).cdf(times) for i in starts]
        ended = np.concatenate(cdfs).reshape(*values.shape[:2], 2, -1).sum(axis=2)
        ended -= ended[..., :1]
        pooled = weights @ (ended / np.maximum(ended[..., -1:], 1e-300))
        # On these axes the CDF is nearly straight.
        scores, logs = _logit(pooled.clip(1e-9, 1 - 1e-9)), np.log(_SEARCHED_TIMES)
        return np.exp([np.interp(_logit(_SHARES), row, logs) for row in scores])


def _logit(shares: np.ndarray) -> np.ndarray:
    return np.log(shares / (1 - shares))


def representatives(
    members: np.ndarray, counts: np.ndarray, most: int = _MOST_CONDITIONS
) -> tuple[np.ndarray, np.ndarray]:
    """Conditions, and weights that sum to 1, which stand for these."""
    shares = counts / counts.sum()
    if len(members) <= most:
        return members, shares
    marks = (np.arange(most) + 0.5) / most
    return members[shares.cumsum().searchsorted(marks)], np.full(len(marks), 1 / len(marks))
