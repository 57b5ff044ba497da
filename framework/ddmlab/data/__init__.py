"""Trials: reading them from files, splitting them by subject and condition, and binning them."""

from ddmlab.data.reading import load_trials, read_trials
from ddmlab.data.settings import DataSettings
from ddmlab.data.trials import Trials

__all__ = ["DataSettings", "Trials", "load_trials", "read_trials"]
