"""Fitting models to each subject's data."""
