"""The built-in shapes of across-trial variability."""

from importlib import import_module
from types import ModuleType
from typing import Any

import attrs
import numpy as np

import ddmlab


def _special() -> ModuleType:
    """scipy.special is slow to import, and the default model never needs it."""
    return import_module("scipy.special")


def _option(default: float, low: float = 0.1, high: float = 1000) -> Any:
    def check(_: object, option: attrs.Attribute, value: float) -> None:
        if not low <= value <= high:
            message = f"Give a value from {low:g} to {high:g}, not {value:g}."
            raise ddmlab.UserError(message, (option.name,))

    return attrs.field(default=default, validator=check)


@attrs.frozen
class Normal(ddmlab.VariabilityDistribution):
    """The usual shape for drift."""

    is_normal = True

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return _special().ndtr(x)

    def ppf(self, p: np.ndarray) -> np.ndarray:
        return _special().ndtri(p)


@attrs.frozen
class Uniform(ddmlab.VariabilityDistribution):
    """The usual shape for start and non-decision time."""

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return np.clip(x, 0, 1)

    def ppf(self, p: np.ndarray) -> np.ndarray:
        return np.asarray(p, dtype=float)


@attrs.frozen
class Beta(ddmlab.VariabilityDistribution):
    """Bounded: a hump by default, and U-shaped where `alpha` and `beta` are under 1."""

    alpha: float = _option(2.0)
    beta: float = _option(2.0)

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return _special().betainc(self.alpha, self.beta, np.clip(x, 0, 1))

    def ppf(self, p: np.ndarray) -> np.ndarray:
        return _special().betaincinv(self.alpha, self.beta, p)


@attrs.frozen
class Exponential(ddmlab.VariabilityDistribution):
    """Strongly skewed: it begins one SD below its mean."""

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return -np.expm1(-np.maximum(x, 0))

    def ppf(self, p: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return -np.log1p(-p)


@attrs.frozen
class Gamma(ddmlab.VariabilityDistribution):
    """Skewed: exponential at `shape` 1, and nearer normal as that grows."""

    shape: float = _option(2.0)

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return _special().gammainc(self.shape, np.maximum(x, 0))

    def ppf(self, p: np.ndarray) -> np.ndarray:
        return _special().gammaincinv(self.shape, p)


@attrs.frozen
class Lognormal(ddmlab.VariabilityDistribution):
    """Skewed: nearly normal at a small `sigma`, the SD of its logarithm."""

    gives_way = True  # a study may bring its own `lognormal`

    sigma: float = _option(0.5, 0.01, 1.5)  # past which the far tail holds too much of the variance

    def cdf(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return _special().ndtr(np.log(np.maximum(x, 0)) / self.sigma)

    def ppf(self, p: np.ndarray) -> np.ndarray:
        return np.exp(self.sigma * _special().ndtri(p))
