"""Sweeps: fitting models to data from known ones, at each point of a grid of true values."""

from ddmlab.analyses.sweep.plan import Plan
from ddmlab.analyses.sweep.planning import plan_sweep
from ddmlab.analyses.sweep.running import sweep
from ddmlab.analyses.sweep.settings import SweepSettings
from ddmlab.analyses.sweep.tables import sweep_tables

__all__ = ["Plan", "SweepSettings", "plan_sweep", "sweep", "sweep_tables"]
