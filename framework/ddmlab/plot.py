"""The figures of the report, one plot at a time. See docs/figures.md.

Each function takes the result of an analysis such as `fit`, or of `run` or `load`. It draws on
`ax` or on a new figure, and returns the axes. `panels` repeats one of them over conditions.
"""

from ddmlab.analyses.collapse.plots import variant_bounds, variants
from ddmlab.analyses.compare.plots import differences, pbcm, verdicts
from ddmlab.analyses.compare.replicate_plots import recovered, trade_off
from ddmlab.analyses.fit.plots.agreement import agreement, model_quantiles
from ddmlab.analyses.fit.plots.bounds import bounds, collapse
from ddmlab.analyses.fit.plots.conflict import conditional_accuracy, delta
from ddmlab.analyses.fit.plots.distributions import cdfs, densities
from ddmlab.analyses.fit.plots.estimates import parameters, ranking
from ddmlab.analyses.fit.plots.fits import accuracy, mean_rt, quantiles
from ddmlab.analyses.fit.plots.panels import panels
from ddmlab.analyses.hierarchical.plots import (
    loo,
    posterior_bounds,
    posterior_choices,
    posterior_quantiles,
    posteriors,
    shrinkage,
    traces,
)
from ddmlab.analyses.simulate.figures import histograms
from ddmlab.analyses.sweep.plots.collapse import variant_bias, verdict_power
from ddmlab.analyses.sweep.plots.generating import generated, mimicry, shapes
from ddmlab.analyses.sweep.plots.power import power
from ddmlab.analyses.sweep.plots.recovery import bias, correlations, misses, recovery

__all__ = [name for name in dir() if not name.startswith("_")]
