"""Fitting models to data, real or simulated."""
