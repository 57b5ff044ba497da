"""Lapses and fast guesses: trials that are coin flips, at a time drawn evenly from a span."""

import attrs
import numpy as np

from ddmlab.data.bins import Extent
from ddmlab.data.sample import Window
from ddmlab.errors import UserError
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.times import Times


@attrs.frozen
class Contaminant:
    """The methods give the distribution of either response, each of which has half the trials."""

    column: int
    """Where its share of the trials stands among a model's values."""
    low: float
    high: float

    def cdf(self, rts: np.ndarray) -> np.ndarray:
        return np.clip((rts - self.low) / (self.high - self.low), 0, 1) / 2

    def integrated_cdf(self, rts: np.ndarray) -> np.ndarray:
        within = np.clip(rts, self.low, self.high) - self.low
        return (within**2 / (2 * (self.high - self.low)) + np.maximum(rts - self.high, 0)) / 2

    def log_density(self, times: Times) -> np.ndarray:
        if times.widths is not None:
            cdfs = self.cdf(times.ends.rts)
            return np.log((cdfs[1::2] - cdfs[::2]) / times.widths)
        within = (times.rts >= self.low) & (times.rts <= self.high)
        return np.where(within, -np.log(2 * (self.high - self.low)), -np.inf)


def contaminants(layout: Layout, window: Window, observed: Extent | None) -> list[Contaminant]:
    """Those that the model has. A span that it does not give comes from the data."""
    model = layout.model
    trimmed = window.rt_range if window.rt_range and window.rt_range[1] < np.inf else None
    every_rt = observed and (observed.fastest, observed.slowest)
    fast_rts = observed and (observed.fastest, observed.early)
    spans = {
        "lapse": model.lapse_range or trimmed or every_rt,
        "guess": model.guess_range or fast_rts,
    }
    found = []
    for name, span in spans.items():
        if layout.has[name]:
            if span is None:
                raise UserError(
                    f"With no data, `{name}` needs a span of RTs. Give the model "
                    f"`{name}_range: [earliest, latest]`.",
                    ("parameters", name),
                )
            found.append(Contaminant(layout.column[name], *span))
    return found
