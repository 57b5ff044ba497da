"""What every bound must do, tried at values spread through its parameters' ranges."""

import math
from typing import Any

import attrs
import numpy as np

from ddmlab.errors import UserError
from ddmlab.interfaces.bound import declared_parameters
from ddmlab.language.parameters import STANDARD, TIME, ParameterRecord
from ddmlab.registry.checks import NOT_FINITE, described
from ddmlab.registry.plugin import Plugin

_ROUNDING = 1e-6
_SMALLEST_JUMP = 1e-5
_SECTIONS, _ZOOMS = 8, 13  # together these narrow a step of the times to about 1e-13 of itself


@attrs.frozen(eq=False)
class BoundProbe:
    """A bound, with a row of `values` for each set of parameters to try, and the times to try."""

    plugin: Plugin
    options: dict[str, Any]
    values: np.ndarray
    times: np.ndarray

    @classmethod
    def at(
        cls, plugin: Plugin, options: dict[str, Any], shares: np.ndarray, latest: float
    ) -> "BoundProbe":
        """From rows of shares of the ranges. The times run from 0 to `latest`."""
        ranges = declared_parameters(plugin.cls).values()
        low, high = np.array([[each.low, each.high] for each in ranges]).reshape(-1, 2).T
        times = np.append(0, np.geomspace(1e-3, latest, 48))
        return cls(plugin, options, low + shares * (high - low), times[None])

    @classmethod
    def quick(cls, plugin: Plugin, options: dict[str, Any]) -> "BoundProbe":
        """Inside the ranges and within usual times, where a fault would spoil any fit."""
        count = len(declared_parameters(plugin.cls))
        shares = np.tile(np.linspace(0.05, 0.95, 7), (count, 1))
        return cls.at(plugin, options, np.random.default_rng(0).permuted(shares, axis=1).T, 5)

    @property
    def ranges(self) -> dict[str, ParameterRecord]:
        return declared_parameters(self.plugin.cls)

    def fraction(self, t: np.ndarray) -> np.ndarray:
        """Called as the solvers call it: `t` has one row for all the values, or one for each."""
        t, values, shape = t.copy(), self.values.copy(), (len(self.values), t.shape[1])
        t.flags.writeable = values.flags.writeable = False
        parameters = dict(zip(self.ranges, values.T[..., None], strict=True))
        with self.plugin.blamed(), np.errstate(all="ignore"):
            fraction = self.plugin.cls(**self.options, **parameters).fraction(t)
        if not isinstance(fraction, np.ndarray) or fraction.shape not in (shape, t.shape):
            raise UserError(
                f"{self.plugin} returns {described(fraction)} for times of shape {t.shape}. "
                "Return an array with a value for each time; for a constant, use np.ones_like(t)."
            )
        if fraction.dtype.kind not in "fiub":
            raise UserError(f"{self.plugin} returns {fraction.dtype} values. Return real numbers.")
        return np.broadcast_to(fraction, shape).astype(float)

    def until_closed(self) -> np.ndarray:
        """The fractions at `times`, as 0 once the bounds have met: what follows is never used."""
        fraction = self.fraction(self.times)
        return np.where(np.logical_or.accumulate(fraction <= 0, axis=1), 0, fraction)

    def place(self, row: int | np.integer, t: float) -> str:
        values = (
            f"`{name}` {x:.3g}" for name, x in zip(self.ranges, self.values[row], strict=True)
        )
        return f"at t = {t:.3g}" + (f" (with {', '.join(values)})" if self.ranges else "")


def declares_its_parameters(probe: BoundProbe) -> None:
    for name, each in probe.ranges.items():
        if name in STANDARD or name == TIME:
            raise UserError(
                f"{probe.plugin} has a parameter `{name}`, which is a built-in name. Rename it."
            )
        if not -math.inf < each.low < each.high < math.inf:
            raise UserError(
                f"{probe.plugin} gives `{name}` the range {each.low:g} to {each.high:g}. Give two "
                "finite numbers, the lower one first."
            )


def broadcasts(probe: BoundProbe) -> None:
    together = probe.fraction(probe.times)
    rows = np.arange(len(together))
    columns = np.linspace(together.shape[1] - 2, 1, len(rows)).astype(int)
    t = probe.times[0, columns, None]
    alone = [attrs.evolve(probe, values=probe.values[[i]]).fraction(t[[i]])[0, 0] for i in rows]
    for apart in (probe.fraction(t)[:, 0], alone):
        if not np.allclose(apart, together[rows, columns], atol=_ROUNDING, equal_nan=True):
            raise UserError(
                f"{probe.plugin} gives other values when times or parameters come in other arrays. "
                "Work out each value from its own time and parameters, with no sum, maximum or "
                "index over an array, and nothing random."
            )


def is_finite(probe: BoundProbe) -> None:
    fraction = probe.until_closed()
    for row, column in np.argwhere(~np.isfinite(fraction)):
        place = probe.place(row, probe.times[0, column])
        raise UserError(
            f"{probe.plugin} is {fraction[row, column]} {place}. {NOT_FINITE} Keep clear of it "
            "with np.maximum or a narrower range."
        )


def starts_at_one(probe: BoundProbe) -> None:
    first = probe.fraction(probe.times)[:, 0]
    for row in np.flatnonzero(np.abs(first - 1) > _ROUNDING):
        raise UserError(
            f"{probe.plugin} is {first[row]:.7g} {probe.place(row, 0)}, not 1. `fraction` is the "
            "share of `a` that is left, so divide it by its value at t = 0."
        )


def is_continuous(probe: BoundProbe) -> None:
    """Zoom in on the oddest part of each step. A slope or a kink dwindles, and a jump does not."""
    still_open = probe.until_closed()[:, :-1] > 0
    start = np.broadcast_to(probe.times[:, :-1], still_open.shape)
    width, sizes = np.diff(probe.times), []
    for _ in range(_ZOOMS):
        width = width / _SECTIONS
        t = start[..., None] + width[..., None] * np.arange(_SECTIONS + 1)
        fraction = probe.fraction(t.reshape(len(t), -1)).reshape(t.shape)
        changes = np.nan_to_num(np.diff(np.clip(fraction, 0, 1e3))) * still_open[..., None]
        oddness = np.abs(changes - np.sort(changes)[..., _SECTIONS // 2, None])
        sizes.append(oddness.max(axis=-1))
        if sizes[-1].max() < _SMALLEST_JUMP:
            return
        start = start + width * oddness.argmax(axis=-1)
    for row, step in np.argwhere((sizes[-1] > _SMALLEST_JUMP) & (sizes[-1] > 0.9 * sizes[-4])):
        raise UserError(
            f"{probe.plugin} jumps by {sizes[-1][row, step]:.2g} "
            f"{probe.place(row, start[row, step])}. A bound must be continuous, so put a steep "
            "ramp in place of the step."
        )


def is_flat_where_it_says(probe: BoundProbe) -> None:
    flat = {name: each.flat for name, each in probe.ranges.items() if each.flat is not None}
    if not (flat or probe.plugin.cls.is_fixed):
        return
    values = probe.values.copy()
    values[:, [name in flat for name in probe.ranges]] = list(flat.values())
    probe = attrs.evolve(probe, values=values)
    fraction = probe.fraction(probe.times)
    for row, column in np.argwhere(~(np.abs(fraction - 1) <= _ROUNDING)):
        claim = "`flat`" if flat else "`is_fixed`"
        raise UserError(
            f"{probe.plugin} is {fraction[row, column]:.7g} "
            f"{probe.place(row, probe.times[0, column])}, where {claim} says that it stays at 1. "
            f"Correct {claim}, or remove it."
        )


CHECKS = (
    declares_its_parameters,
    broadcasts,
    is_finite,
    starts_at_one,
    is_continuous,
    is_flat_where_it_says,
)
