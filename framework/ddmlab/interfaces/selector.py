"""The interface of a model selector."""

from abc import ABC


class Selector(ABC):
    """Chooses between two fitted models."""
