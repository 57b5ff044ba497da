"""Trials: reading them from files, splitting them by subject and condition, and binning them."""
