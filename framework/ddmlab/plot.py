"""The figures of the report, one plot at a time. See docs/figures.md.

Each function takes the result of `fit`, `compare`, `sweep`, `run` or `load`, draws on `ax` or on a
new figure, and returns the axes.
"""

from ddmlab.report.plots.comparisons import differences, pbcm, power, verdicts
from ddmlab.report.plots.conflict import conditional_accuracy, delta
from ddmlab.report.plots.distributions import cdfs, densities, histograms
from ddmlab.report.plots.estimates import bounds, collapse, parameters
from ddmlab.report.plots.fits import accuracy, agreement, mean_rt, model_quantiles, quantiles
from ddmlab.report.plots.generating import generated, mimicry, shapes
from ddmlab.report.plots.recovery import bias, correlations, misses, recovered, recovery, trade_off

__all__ = [
    "accuracy",
    "agreement",
    "bias",
    "bounds",
    "cdfs",
    "collapse",
    "conditional_accuracy",
    "correlations",
    "delta",
    "densities",
    "differences",
    "generated",
    "histograms",
    "mean_rt",
    "mimicry",
    "misses",
    "model_quantiles",
    "parameters",
    "pbcm",
    "power",
    "quantiles",
    "recovered",
    "recovery",
    "shapes",
    "trade_off",
    "verdicts",
]
