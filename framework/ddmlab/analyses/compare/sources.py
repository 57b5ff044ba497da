"""Generating values that are drawn anew for each replicate."""

from collections.abc import Sequence

import attrs
import numpy as np

from ddmlab.errors import UserError
from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.replicates import Known
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.engine import validity
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.model import Model

_MOST_DRAWS = 10_000


@attrs.frozen(eq=False)
class Resampled:
    """The model's estimates from a resample of each data set: one in all, or one per subject."""

    model: Model
    datasets: tuple[Dataset, ...]
    settings: FitSettings

    def values(self, layouts: Sequence[Layout], rng: np.random.Generator) -> list[np.ndarray]:
        estimates = []
        for dataset in self.datasets:
            samples = [sample.resampled(rng) for sample in dataset.samples]
            resample = Dataset.of(samples, self.settings.binning, dataset.averaged)
            estimate = Fitter(resample, self.settings).fit(self.model)
            labels = [slot.label for slot in Layout(self.model, resample.bins.conditions).free]
            estimates.append(dict(zip(labels, estimate.free.tolist(), strict=True)))
        return Known(self.model, tuple(estimates)).values(layouts, rng)


@attrs.frozen(eq=False)
class Uninformed:
    """Values drawn uniformly from the ranges, and drawn again until they are possible."""

    model: Model

    def values(self, layouts: Sequence[Layout], rng: np.random.Generator) -> list[np.ndarray]:
        ranges = {slot.label: slot.parameter.range for layout in layouts for slot in layout.free}
        low, high = np.array(list(ranges.values()), float).reshape(-1, 2).T
        for _ in range(_MOST_DRAWS):
            free = dict(zip(ranges, np.asarray(rng.uniform(low, high)), strict=True))
            if all(_is_possible(layout, free) for layout in layouts):
                return Known(self.model, (free,)).values(layouts, rng)
        raise UserError("Nearly all values within the ranges are impossible. Narrow each `range`.")


def _is_possible(layout: Layout, free: dict[str, float]) -> bool:
    values = layout.values(np.array([[free[slot.label] for slot in layout.free]]))
    return validity.faults(layout, values) is None
