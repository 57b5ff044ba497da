"""Comparing fitted models, and sweeping over simulated ones."""
