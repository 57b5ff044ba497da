"""The interface of a shape of across-trial variability."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ddmlab.interfaces.description import Describable


class VariabilityDistribution(Describable, ABC):
    """The shape of the variability in drift, start or non-decision time.

    Write it as a frozen attrs class, whose fields are its options, at any location and scale: it
    is moved and scaled to the parameter's mean and SD. Its variance must be finite. It is tabulated
    once for each set of options. A model may name a parameter for any option that is a `float`.
    """

    is_normal: ClassVar[bool] = False
    """A normal drift is integrated in closed form."""

    @abstractmethod
    def cdf(self, x: np.ndarray) -> np.ndarray:
        """The probability of a value up to `x`, for `x` from `ppf(0)` to `ppf(1)`."""

    @abstractmethod
    def ppf(self, p: np.ndarray) -> np.ndarray:
        """The inverse of `cdf`. At 0 and 1 it gives the ends of the support, or ±inf."""
