"""Exact predictions of a model whose parameters are all known."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ddmlab.data.bins import Binning, Bins, Extent
from ddmlab.data.sample import Conditions, Window, level_array
from ddmlab.errors import UserError
from ddmlab.language.structuring import structure
from ddmlab.model.engine import nondecision, validity
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.response_times import Predictor, Times
from ddmlab.model.spec.model import Model

if TYPE_CHECKING:
    import pandas as pd

QUANTILES = Binning().quantiles
RESPONSES = ("upper", "lower")
_MANY_CONDITIONS = 200  # whose CDFs are interpolated, where a covariate allows it
_SOON = 1e-3  # seconds


class Prediction:
    """A model's response-time distributions. Arrays have the axes condition and (upper, lower).

    With an `rt_range`, all is conditional on a trial not being trimmed. An untimed response has a
    probability, which includes the timeouts, but no distribution.
    """

    def __init__(self, predictor: Predictor, values: np.ndarray, direct: bool = False) -> None:
        validity.check(predictor.layout, values)
        self._predictor, self._values, self._window = predictor, values, predictor.window
        self.conditions = predictor.layout.conditions
        many = not direct and len(self.conditions) > _MANY_CONDITIONS and predictor.interpolates
        self._solved, self._interpolated = predictor.solved(values, _SOON if many else 0), many
        self.solvers_used = predictor.solvers_used
        self._shape = len(self.conditions), 2
        self._latest = predictor.ends[:, 1, None, None]
        ends = _read(self._solved.cdf, self._spread(predictor.ends[:, None]))
        seen, timeouts = self._solved.seen(ends[..., 0], ends[..., 1])
        if not (total := ends[..., 1].sum(axis=1).max()) < 1.05:
            raise UserError(
                f"The solver has failed at these values: the probabilities add up to {total:.3g}. "
                "Bring any extreme parameter nearer its default range, or use another solver."
            )
        self._before, self._seen = ends[..., :1], np.maximum(seen, 1e-300)[:, None, None]
        self._timed = (np.diff(ends) / self._seen)[..., 0]
        self._unanswered = timeouts / self._seen[:, 0, 0]
        self.probability = self._window.with_withheld(self._timed, self._unanswered)
        """The probability of each response."""
        self.timeout: np.ndarray = self._unanswered * (self._window.untimed is None)
        """For each condition, the probability of no response by the deadline."""

    def cdf(self, times: ArrayLike) -> np.ndarray:
        """The probability of each response by each time. The last axis is time."""
        times = np.minimum(np.maximum(self._spread(times), self._window.earliest), self._latest)
        return (_read(self._solved.cdf, times) - self._before) / self._seen

    def logpdf(self, times: ArrayLike) -> np.ndarray:
        """The log of `pdf`, which stays finite where that underflows."""
        times = self._spread(times)
        inside = np.isfinite(times) & (times >= self._window.earliest) & (times <= self._latest)
        solved = self._predictor.solved(self._values, max(times[inside].max(initial=0), _SOON))
        logs = _read(solved.log_density, np.where(inside, times, 0))
        return np.where(
            inside, logs - np.log(self._seen), np.where(np.isnan(times), np.nan, -np.inf)
        )

    def pdf(self, times: ArrayLike) -> np.ndarray:
        """The density of each response at each time, which integrates to its probability."""
        with np.errstate(under="ignore"):
            return np.exp(self.logpdf(times))

    def quantiles(self, shares: ArrayLike = QUANTILES) -> np.ndarray:
        """The RTs by which these shares of each response are made. The last axis is share."""
        shares = np.atleast_1d(np.asarray(shares, float))
        if not shares.size or not ((shares > 0) & (shares < 1)).all():
            raise UserError("Quantiles are shares between 0 and 1, such as 0.1 or 0.5.")
        with np.errstate(all="ignore"):
            direct = self._direct
            return direct._invert(direct._timed[..., None] * shares)

    @cached_property
    def mean_rt(self) -> np.ndarray:
        if self._direct is not self:
            return self._direct.mean_rt
        ends = self._spread(np.minimum(self._predictor.ends, self._end)[:, None])
        with np.errstate(all="ignore"):
            under_cdf = _read(self._solved.integrated_cdf, ends)
            moments = ends * _read(self._solved.cdf, ends) - under_cdf
            return (np.diff(moments) / self._seen)[..., 0] / self._timed

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each condition and response, with its probability, mean RT and quantiles."""
        import pandas as pd

        return pd.DataFrame(self.columns())

    def columns(self, shares: Sequence[float] = QUANTILES) -> dict[str, np.ndarray]:
        """The columns of `table`."""
        summary = self.probability, self.mean_rt, self.quantiles(shares)
        return summary_columns(self.conditions, *summary, shares)

    def bins(self, trials: np.ndarray, binning: Binning) -> Bins:
        """The bins that endless data would give, scaled to this many trials in each condition."""
        edges = self.quantiles(binning.quantiles)
        scale = trials / (self.probability.sum(axis=1) + self.timeout)  # to the last digit
        responses = self._timed * scale[:, None]
        return Bins(
            self.conditions,
            self._window,
            np.where(np.isnan(edges), np.inf, edges),
            counts=responses[..., None] * np.diff([0, *binning.quantiles, 1]),
            timeouts=self._unanswered * scale,
            kept=np.tile([x != self._window.untimed for x in RESPONSES], (len(scale), 1)),
            quantile_rts=edges,
            mean_rt=self.mean_rt,
            responses=responses,
            rt_extent=Extent.of(np.sort(edges[~np.isnan(edges)])),
            exact=True,
        )

    def _repr_html_(self) -> str:
        return self.table.to_html(index=False)

    @property
    def _direct(self) -> "Prediction":
        """With every condition solved on its own, as the times of a rare response need."""
        return self._solved_anew if self._interpolated else self

    @cached_property
    def _solved_anew(self) -> "Prediction":
        return Prediction(self._predictor, self._values, direct=True)

    @cached_property
    def _end(self) -> float:
        """A time by which every response that can be seen has been made."""
        delay = nondecision.longest(self._predictor.layout, self._values)
        decided = self._solved.direct.solution.times.max() + delay
        last = max([decided, *(each.high for each in self._predictor.contaminants)])
        return min(last, self._window.latest)

    def _invert(self, targets: np.ndarray) -> np.ndarray:
        """Narrow a bracket about each target, in log time, and interpolate within the last."""
        sections, every = 16, np.arange(targets.size)
        low = np.full(targets.size, np.log(max(self._window.earliest, 1e-7)))
        width = np.log(self._end) - low[0]
        for _ in range(6):
            width /= sections
            times = np.exp(low[:, None] + width * np.arange(sections + 1))
            excess = self.cdf(times.reshape(*self._shape, -1)).reshape(times.shape)
            excess -= targets.reshape(-1, 1)
            below = np.maximum((excess[:, :-1] < 0).sum(axis=1) - 1, 0)
            low += width * below
        under, over = excess[every, below], excess[every, below + 1]
        times = np.exp(low + width * np.clip(np.nan_to_num(under / (under - over)), 0, 1))
        return np.where(targets > 0, times.reshape(targets.shape), np.nan)

    def _spread(self, times: ArrayLike) -> np.ndarray:
        times = np.atleast_1d(np.asarray(times, float))
        shape = *self._shape, times.shape[-1]
        return times if times.shape == shape else np.broadcast_to(times, shape)


def _read(reading: Callable[[Times], np.ndarray], times: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return reading(Times.grid(times)).reshape(times.shape)


def summary_columns(
    conditions: Conditions,
    probability: np.ndarray,
    mean_rt: np.ndarray,
    quantile_rts: np.ndarray,
    shares: Sequence[float],
) -> dict[str, np.ndarray]:
    """The columns in which predictions and data are both reported."""
    return {
        **{name: levels.repeat(2) for name, levels in conditions.columns.items()},
        "response": np.tile(RESPONSES, len(conditions)),
        "probability": probability.ravel(),
        "mean_rt": mean_rt.ravel(),
        **{f"q{100 * share:g}": quantile_rts[..., i].ravel() for i, share in enumerate(shares)},
    }


def as_conditions(given: Any) -> Conditions:
    """Conditions from factors to cross, or from a table with a row for each."""
    if isinstance(given, Conditions):
        return given
    if given is None or isinstance(given, Mapping):
        return Conditions.crossed(structure(dict[str, tuple[Any, ...]], given))
    if not hasattr(given, "columns"):
        raise UserError(
            "Give conditions as a dict, such as {'coherence': [5, 10]}, or a DataFrame."
        )
    return Conditions({name: level_array(given[name].tolist()) for name in given}, len(given))


def predict_within(model: Model, conditions: Conditions, window: Window) -> Prediction:
    layout = Layout(model, conditions)
    model.check_labels(conditions)
    return Prediction(Predictor(layout, window), layout.known_values())
