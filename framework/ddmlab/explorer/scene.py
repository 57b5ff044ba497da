"""What the explorer shows, as numbers: a model's bounds and distributions at any values."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ddmlab.analyses.fit.histograms import Histogram, histogram
from ddmlab.data.response_names import BY_BOUND
from ddmlab.data.sample import Conditions, Window
from ddmlab.errors import UserError, suggestion
from ddmlab.explorer.knobs import Knob, adjustable, knob_for
from ddmlab.fitting.curves import heights
from ddmlab.fitting.fit import Fit
from ddmlab.fitting.levels import columns_behind_bound, levels_in
from ddmlab.fitting.objectives import Objective, make_objective
from ddmlab.limits import PANELS
from ddmlab.model.engine.layout import ZR, A, Layout
from ddmlab.model.engine.prediction import Prediction
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.spec.model import Model
from ddmlab.results.fitted import as_parameters

Levels = dict[str, np.ndarray]
"""For each level, the weights by which its conditions are pooled."""


@attrs.frozen(eq=False)
class Frame:
    """The curves at one setting of the sliders, each at the middles of the steps of time."""

    heights: np.ndarray
    """Of the bound, for each of the scene's `bounds`."""
    starts: np.ndarray
    """Likewise, from the midpoint."""
    densities: np.ndarray
    """The axes are panel, response and time."""
    value: float | None
    """Of the objective, where there are data."""


class Scene:
    def __init__(
        self,
        title: str,
        predictor: Predictor,
        known: Mapping[str, float],
        by: Sequence[str] | None,
        fit: Fit | None = None,
        responses: tuple[str, str] = BY_BOUND,
    ) -> None:
        self.title, self.fit, self.responses, self._predictor = title, fit, responses, predictor
        self._layout = layout = predictor.layout
        self.knobs: list[Knob] = [
            knob_for(slot, layout.model, known.get(slot.label)) for slot in layout.free
        ]
        counts = fit.counts if fit else np.ones(len(layout.conditions))
        self.panel_columns = _panel_columns(layout.conditions, by)
        self.panels = _levels(layout.conditions, self.panel_columns, counts)
        self.bounds = _levels(layout.conditions, columns_behind_bound(layout), counts)
        self._objective: Objective | None = None
        self.observed: Histogram | None = None
        if fit:
            self._objective = make_objective(layout.model, fit.dataset, fit.settings)
            bars = histogram(fit)
            densities = _pooled(self.panels, np.nan_to_num(bars.observed)) / np.diff(bars.edges)
            self.observed = Histogram(bars.edges, densities)

    @classmethod
    def of_fit(cls, fit: Fit, responses: tuple[str, str], by: Sequence[str] | None) -> "Scene":
        unit = "average of" if fit.dataset.averaged else "subject"
        whose = f", {unit} {fit.subject}" if fit.dataset.averaged or fit.subject != "all" else ""
        bins = fit.dataset.bins
        predictor = Predictor(adjustable(fit.layout), bins.window, bins.rt_extent)
        return cls(fit.name + whose, predictor, _given(fit.layout) | fit.free, by, fit, responses)

    @classmethod
    def of_model(
        cls,
        name: str,
        model: Model,
        conditions: Conditions,
        window: Window,
        by: Sequence[str] | None,
    ) -> "Scene":
        layout = Layout(model, conditions)
        return cls(name, Predictor(adjustable(layout), window), _given(layout), by)

    def frame(self, settings: np.ndarray, edges: np.ndarray) -> Frame:
        """Over the steps of time between these edges. Impossible settings raise `UserError`."""
        values = self._layout.values(settings[None])
        shares = np.diff(Prediction(self._predictor, values).cdf(edges)).clip(0)
        times = middles(edges)[None]
        return Frame(
            np.vstack([heights(self._predictor, values, x, times) for x in self.bounds.values()]),
            _pooled(self.bounds, (values[0, :, ZR] - 0.5) * values[0, :, A]),
            _pooled(self.panels, shares) / np.diff(edges),
            float(self._objective(values)[0]) if self._objective else None,
        )

    def latest(self, settings: np.ndarray) -> float:
        """Where the axis of time should end: after most of the data, or else of the model's RTs."""
        if self.observed:
            return 1.1 * float(self.observed.edges[-1])
        prediction = Prediction(self._predictor, self._layout.values(settings[None]))
        return 1.1 * float(np.nanmax(prediction.quantiles(0.99)))

    def model(self, settings: np.ndarray) -> Model:
        by_name: dict[str, list[float]] = {}
        for slot, value in zip(self._layout.free, settings.tolist(), strict=True):
            by_name.setdefault(slot.name, []).append(value)
        return self._layout.model.with_values(as_parameters(self._layout, by_name))


def middles(edges: np.ndarray) -> np.ndarray:
    return (edges[1:] + edges[:-1]) / 2


def _given(layout: Layout) -> dict[str, float]:
    return {slot.label: slot.value for slot in layout.fixed if slot.value is not None}


def _panel_columns(conditions: Conditions, by: Sequence[str] | None) -> list[str]:
    """Those that are asked for, or else each in turn that adds panels for which there is room."""
    if by is None:
        columns: list[str] = []
        for name in conditions.columns:
            before, after = (len(levels_in(conditions, x)) for x in (columns, [*columns, name]))
            if before < after <= PANELS:
                columns.append(name)
        return columns
    for name in by:
        if name not in conditions.columns:
            hint = suggestion(name, conditions.columns)
            raise UserError(f"The models use no column `{name}`. {hint}", ("by",))
    if (count := len(levels_in(conditions, by))) > PANELS:
        message = (
            f"That makes {count:,} panels, and there is room for {PANELS}. Name fewer columns."
        )
        raise UserError(message, ("by",))
    return list(by)


def _levels(conditions: Conditions, columns: Sequence[str], counts: np.ndarray) -> Levels:
    levels = {}
    for level, members in levels_in(conditions, columns).items():
        levels[level] = np.zeros(len(conditions))
        levels[level][members] = counts[members] / counts[members].sum()
    return levels


def _pooled(levels: Levels, by_condition: np.ndarray) -> np.ndarray:
    return np.tensordot(np.array(list(levels.values())), by_condition, axes=1)
