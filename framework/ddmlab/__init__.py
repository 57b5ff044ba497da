"""Exact, fast diffusion models of two-choice decisions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ddmlab import plot as plot
    from ddmlab.analyses.compare import compare as compare
    from ddmlab.analyses.fit.analysis import fit as fit
    from ddmlab.analyses.sweep import sweep as sweep
    from ddmlab.data import read_trials as read_trials
    from ddmlab.errors import UserError as UserError
    from ddmlab.fitting.fitted import Fitted as Fitted
    from ddmlab.fitting.loss import objective as objective
    from ddmlab.interfaces.bound import Bound as Bound
    from ddmlab.interfaces.bound import parameter as parameter
    from ddmlab.interfaces.distribution import VariabilityDistribution as VariabilityDistribution
    from ddmlab.interfaces.hooks import hookimpl as hookimpl
    from ddmlab.interfaces.selector import Selector as Selector
    from ddmlab.interfaces.selector import Verdict as Verdict
    from ddmlab.interfaces.selector import Workbench as Workbench
    from ddmlab.interfaces.solver import Problem as Problem
    from ddmlab.interfaces.solver import Problems as Problems
    from ddmlab.interfaces.solver import Solution as Solution
    from ddmlab.interfaces.solver import Solver as Solver
    from ddmlab.model.engine.prediction import predict as predict
    from ddmlab.model.engine.simulation import simulate as simulate
    from ddmlab.model.spec.model import Model as Model
    from ddmlab.registry.lookup import register as register
    from ddmlab.results.results import load as load
    from ddmlab.study.running import run as run

# Each name is imported on first use, so that the command line and workers start quickly.
_HOMES = {
    "Bound": "interfaces.bound",
    "Fitted": "fitting.fitted",
    "Model": "model.spec.model",
    "Problem": "interfaces.solver",
    "Problems": "interfaces.solver",
    "Selector": "interfaces.selector",
    "Solution": "interfaces.solver",
    "Solver": "interfaces.solver",
    "UserError": "errors",
    "VariabilityDistribution": "interfaces.distribution",
    "Verdict": "interfaces.selector",
    "Workbench": "interfaces.selector",
    "compare": "analyses.compare",
    "fit": "analyses.fit.analysis",
    "hookimpl": "interfaces.hooks",
    "load": "results.results",
    "objective": "fitting.loss",
    "parameter": "interfaces.bound",
    "predict": "model.engine.prediction",
    "read_trials": "data",
    "register": "registry.lookup",
    "run": "study.running",
    "simulate": "model.engine.simulation",
    "sweep": "analyses.sweep",
}
__all__ = [*_HOMES, "plot"]


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("ddmlab.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'ddmlab' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"ddmlab.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
