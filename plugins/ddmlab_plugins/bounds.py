"""The built-in bounds."""

import attrs
import numpy as np

import ddmlab


@attrs.frozen
class Fixed(ddmlab.Bound):
    """Bounds that stay where they start."""

    is_fixed = True

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return np.ones_like(t, dtype=float)


@attrs.frozen
class Hyperbolic(ddmlab.Bound):
    """Loses the share `kappa`, half of it by `t_half` (Voskuilen, Ratcliff & Smith, 2016)."""

    kappa: float = ddmlab.parameter(0, 1, flat=0)
    t_half: float = ddmlab.parameter(0.01, 2)

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return 1 - self.kappa * t / (t + self.t_half)


@attrs.frozen
class Weibull(ddmlab.Bound):
    """Loses the share `kappa` around `t_scale`: early if `shape` is small, abruptly if large."""

    kappa: float = ddmlab.parameter(0, 1, flat=0)
    t_scale: float = ddmlab.parameter(0.05, 5)
    shape: float = ddmlab.parameter(0.5, 10)

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return 1 + self.kappa * np.expm1(-((t / self.t_scale) ** self.shape))


@attrs.frozen
class Exponential(ddmlab.Bound):
    """Loses the share `kappa`, with the time constant `t_scale`."""

    kappa: float = ddmlab.parameter(0, 1, flat=0)
    t_scale: float = ddmlab.parameter(0.02, 5)

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return 1 + self.kappa * np.expm1(-t / self.t_scale)


@attrs.frozen
class Linear(ddmlab.Bound):
    """Loses the share `rate` each second, until the bounds meet."""

    rate: float = ddmlab.parameter(0, 5, flat=0)

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return 1 - self.rate * t
