"""Every built-in bound, distribution, solver and selector, offered as any plugin's are."""

import ddmlab
from ddmlab_plugins import bounds, distributions
from ddmlab_plugins.selectors.adjusted import AdjustedBic
from ddmlab_plugins.selectors.information import Aic, Bic
from ddmlab_plugins.selectors.pbcm import Pbcm
from ddmlab_plugins.solvers.series import Series
from ddmlab_plugins.solvers.volterra import Volterra


@ddmlab.hookimpl
def ddmlab_bounds() -> dict[str, type[ddmlab.Bound]]:
    return {
        "fixed": bounds.Fixed,
        "hyperbolic": bounds.Hyperbolic,
        "weibull": bounds.Weibull,
        "exponential": bounds.Exponential,
        "linear": bounds.Linear,
    }


@ddmlab.hookimpl
def ddmlab_distributions() -> dict[str, type[ddmlab.VariabilityDistribution]]:
    return {
        "normal": distributions.Normal,
        "uniform": distributions.Uniform,
        "beta": distributions.Beta,
        "exponential": distributions.Exponential,
        "gamma": distributions.Gamma,
        "lognormal": distributions.Lognormal,
    }


@ddmlab.hookimpl
def ddmlab_solvers() -> dict[str, type[ddmlab.Solver]]:
    return {"series": Series, "volterra": Volterra}


@ddmlab.hookimpl
def ddmlab_selectors() -> dict[str, type[ddmlab.Selector]]:
    return {"bic": Bic, "aic": Aic, "adjusted_bic": AdjustedBic, "pbcm": Pbcm}
