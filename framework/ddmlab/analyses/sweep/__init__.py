"""Sweeps: fitting models to data from known ones, at each point of a grid of true values."""
