"""The histograms of simulated trials."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ddmlab.analyses.fit.figures.arrangement import arrange
from ddmlab.analyses.fit.figures.predictions import MOST_DISTRIBUTIONS, in_panels
from ddmlab.analyses.fit.plots.distributions import draw_bars, mirror
from ddmlab.analyses.fit.plots.layers import in_condition
from ddmlab.analyses.fit.view import FitView
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.figures.style import plotting
from ddmlab.report.rows import select

_BARS = 40


@plotting
def histograms(view: FitView, ax: Axes, *, subject: Any = None, condition: Any = None) -> None:
    """The RTs of simulated trials, without the slowest 0.5%. Lower responses hang downwards."""
    every = view.need("trials", "a study with `simulate`")
    trials = in_condition(select(every, subject=subject), condition)
    edges = np.linspace(every["rt"].min(), every["rt"].quantile(0.995), _BARS + 1)
    for code, sign in ((1, 1), (0, -1)):
        counts = np.histogram(trials["rt"][trials["response"] == code], edges)[0]
        draw_bars(ax, sign * counts / len(trials) / np.diff(edges), edges, "Simulated data")
    mirror(view, ax, "Density (1/s)")


def of_trials(view: FitView) -> Iterator[PanelFigure]:
    laid_out = arrange(view, view["trials"], None, MOST_DISTRIBUTIONS)
    caption = (
        "The RTs of the simulated trials of all subjects, without the slowest 0.5%. Lower "
        f"responses are drawn downwards.{laid_out.note}"
    )
    yield in_panels("histograms", caption, histograms, laid_out)
