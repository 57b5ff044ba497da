"""Trials drawn from a model whose values are all given."""
