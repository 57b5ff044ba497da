"""The built-in ways to choose between two fitted models."""
