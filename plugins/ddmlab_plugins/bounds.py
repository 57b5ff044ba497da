"""The built-in bounds."""

import attrs
import numpy as np

import ddmlab
from ddmlab_plugins.references import VOSKUILEN

_KAPPA = "share of the bound that is lost in the end"
_T_SCALE = "time scale of the collapse"


def _standing_at(bounds: str, fraction: str, *works: ddmlab.Reference) -> ddmlab.Description:
    cited = "".join(f" ({work})" for work in works)
    place = f"±(a/2)·[{fraction}] from the midpoint at decision time t"
    return ddmlab.Description(f"{bounds} bounds stood at {place}{cited}.", works)


@attrs.frozen
class Fixed(ddmlab.Bound):
    """Bounds that stay where they start."""

    is_fixed = True

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return np.ones_like(t, dtype=float)


@attrs.frozen
class Hyperbolic(ddmlab.Bound):
    """Loses the share `kappa`, half of it by `t_half` (Voskuilen, Ratcliff & Smith, 2016)."""

    kappa: float = ddmlab.parameter(0, 1, flat=0, meaning=_KAPPA)
    t_half: float = ddmlab.parameter(
        0.01, 2, meaning="time by which the collapse is half done", unit="s"
    )

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return 1 - self.kappa * t / (t + self.t_half)

    def describe_methods(self) -> ddmlab.Description:
        return _standing_at("Hyperbolic", "1 − kappa·t/(t + t_half)", VOSKUILEN)


@attrs.frozen
class Weibull(ddmlab.Bound):
    """Loses the share `kappa` around `t_scale`: early if `shape` is small, abruptly if large."""

    kappa: float = ddmlab.parameter(0, 1, flat=0, meaning=_KAPPA)
    t_scale: float = ddmlab.parameter(0.05, 5, meaning=_T_SCALE, unit="s")
    shape: float = ddmlab.parameter(0.5, 10, meaning="abruptness of the collapse")

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return 1 + self.kappa * np.expm1(-((t / self.t_scale) ** self.shape))

    def describe_methods(self) -> ddmlab.Description:
        return _standing_at("Weibull", "1 − kappa·(1 − exp(−(t/t_scale)^shape))")


@attrs.frozen
class Exponential(ddmlab.Bound):
    """Loses the share `kappa`, with the time constant `t_scale`."""

    kappa: float = ddmlab.parameter(0, 1, flat=0, meaning=_KAPPA)
    t_scale: float = ddmlab.parameter(0.02, 5, meaning=_T_SCALE, unit="s")

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return 1 + self.kappa * np.expm1(-t / self.t_scale)

    def describe_methods(self) -> ddmlab.Description:
        return _standing_at("Exponential", "1 − kappa·(1 − exp(−t/t_scale))")


@attrs.frozen
class Linear(ddmlab.Bound):
    """Loses the share `rate` each second, until the bounds meet."""

    rate: float = ddmlab.parameter(
        0, 5, flat=0, meaning="share of the bound that is lost each second", unit="1/s"
    )

    def fraction(self, t: np.ndarray) -> np.ndarray:
        return 1 - self.rate * t

    def describe_methods(self) -> ddmlab.Description:
        return _standing_at("Linear", "1 − rate·t")
