"""Plots of data, fits and predictions."""
