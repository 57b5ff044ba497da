"""Exact predictions of models whose values are all given."""
