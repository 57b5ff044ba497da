"""A variability distribution at mean 0 and SD 1, tabulated for integration."""

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np

from ddmlab.errors import UserError
from ddmlab.jobs import fingerprint
from ddmlab.registry.plugin import Plugin

SD_OF_RANGE = 1 / math.sqrt(12)
GAUSS_SIZES = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 64, 96])
PROBIT_STEPS = 0.7 * 0.8 ** np.arange(15)
_PROBIT_REACH = 5.5  # leaves 2e-8 in each tail
_TAIL = 1e-13
_ROUGH_NODES = 5

Rules = tuple[np.ndarray, np.ndarray]


class Shape:
    """Everything here is derived from the distribution's `cdf` and `ppf`, once, on first use."""

    def __init__(self, plugin: Plugin, options: dict[str, Any]) -> None:
        self._plugin = plugin
        self._distribution = plugin.build(options)
        self.is_normal: bool = self._distribution.is_normal

    def cdf(self, x: np.ndarray) -> np.ndarray:
        mean, sd = self._moments
        return self._raw_cdf(mean + sd * x)

    def ppf(self, p: np.ndarray) -> np.ndarray:
        mean, sd = self._moments
        return (self._call(self._distribution.ppf, p) - mean) / sd

    @cached_property
    def support(self) -> tuple[float, float]:
        low, high = self.ppf(np.array([0.0, 1.0])).round(9)
        return low, high

    @cached_property
    def span(self) -> tuple[float, float]:
        """The support, less any tail that is too thin for a rule to reach."""
        far = self.ppf(_normal_cdf(np.array([-5.9, 5.9])))
        low, high = np.where(np.isfinite(self.support), self.support, far)
        return low, high

    @cached_property
    def rough_span(self) -> tuple[float, float]:
        """The same, where an unbounded shape is given `rough_probit_rule`."""
        low, high = self.span if self.bounded else self.ppf(rough_probit_rule()[0][[0, -1]])
        return low, high

    @cached_property
    def bounded(self) -> bool:
        return bool(np.isfinite(self._raw_support).all())

    @cached_property
    def reach(self) -> tuple[float, float]:
        """How far below and above its mean it must have room, per unit of range.

        An unbounded shape needs none, as it is truncated.
        """
        if not self.bounded:
            return 0.0, 0.0
        low, high = (round(abs(float(end)) * SD_OF_RANGE, 8) for end in self.support)
        return low, high

    def rules(self, spacing: np.ndarray) -> Rules:
        """For each spacing (in SDs), nodes at least that close, and their weights."""
        if self.bounded:
            low, high = self.support
            needed = 1.5 + np.pi * (high - low) / 2 / spacing
            return self.gauss_rules(np.where(np.isinf(spacing), 1, needed))
        steps = spacing / self.stretch
        few = np.select([np.isinf(steps), steps > 12, steps > 4], [1, 3, 5], 0)
        if self.is_normal:  # Gauss-Hermite holds out longer
            few = np.where((few == 0) & (steps > 1), 2.5 + 9.5 / steps**2, few)
        if few.all():
            return self.gauss_rules(few)
        shares, weights = self.probit_rules(spacing)
        nodes = self.ppf(shares)
        if few.any():
            few_nodes, few_weights = self.gauss_rules(few[few > 0])
            weights[few > 0] = 0
            nodes[few > 0, : few_nodes.shape[1]] = few_nodes
            weights[few > 0, : few_nodes.shape[1]] = few_weights
        return nodes, weights

    def gauss_rules(self, needed: np.ndarray) -> Rules:
        """Gauss rules for this shape's own density, of at least the `needed` sizes."""
        rung = GAUSS_SIZES[:-1].searchsorted(needed)
        nodes, weights = self.gauss_table[:, :, : GAUSS_SIZES[rung.max()]].take(rung, axis=1)
        return nodes, weights

    def probit_rules(self, spacing: np.ndarray) -> Rules:
        """Trapezoid rules in Φ⁻¹(p), as probabilities p. They suit tails and truncation."""
        steps = np.minimum(spacing / self.stretch, self._widest_step)
        rung = (-PROBIT_STEPS[:-1]).searchsorted(-steps)
        shares, weights = _probit_table(int(rung.max())).take(rung, axis=1)
        return shares, weights

    @cached_property
    def gauss_table(self) -> np.ndarray:
        """Nodes and weights of each of GAUSS_SIZES."""
        sizes = GAUSS_SIZES if self.bounded else GAUSS_SIZES[: 10 if self.is_normal else 5]
        jacobi = _jacobi_matrix(*self._standard_rule, sizes[-1])
        return _padded([_gauss_rule(jacobi[:n, :n]) for n in sizes], 0.0)

    @cached_property
    def pieces(self) -> tuple[np.ndarray, np.ndarray]:
        """The density as quartics over y in [-1, 1], and the edges between them.

        Pieces are halved until they fit, so they crowd in on any corner.
        """
        ends = self.ppf(np.array([_TAIL, 1 - 1e-10]))
        edges = np.where(np.isfinite(self.support), self.ppf(np.array([0.0, 1.0])), ends)
        y = -np.cos(np.pi * np.arange(11) / 10)
        powers = np.vander(y, 6, increasing=True)
        while True:
            radius = np.diff(edges)[:, None] / 2
            below = self.cdf(edges[:-1, None] + radius * (1 + y))
            below -= below[:, :1]
            quintics = np.linalg.solve(powers[::2], below[:, ::2].T).T
            misfit = np.abs(quintics @ powers.T - below).max(axis=1)
            rough = (misfit > 3e-6 * below[:, -1] + 1e-14) & (radius[:, 0] > 2e-5)
            if not rough.any() or len(edges) > 2000:
                return edges, np.ascontiguousarray(quintics[:, 1:] * np.arange(1, 6) / radius)
            edges = np.sort(np.append(edges, (edges[:-1] + radius[:, 0])[rough]))

    @cached_property
    def _fine_rule(self) -> Rules:
        """Two nodes in each of some 3,000 cells, with each cell's own mass and mean."""
        quantiles = self._call(self._distribution.ppf, _fine_shares().copy())
        if not np.isfinite(quantiles).all() or not quantiles[-1] > quantiles[0]:
            raise UserError(f"{self._plugin} must have a finite, rising `ppf` between 0 and 1.")
        edges = np.union1d(quantiles, np.linspace(quantiles[0], quantiles[-1], 1000))
        middle, radius = (edges[1:] + edges[:-1]) / 2, np.diff(edges) / 2
        at_edges = self._raw_cdf(edges)
        mass = np.maximum(np.diff(at_edges), 0)
        tilt = (at_edges[1:] + at_edges[:-1] - 2 * self._raw_cdf(middle)) / math.sqrt(3)
        tilt = np.clip(tilt, -mass / 2, mass / 2)
        offset = radius / math.sqrt(3)
        weights = np.concatenate([mass / 2 - tilt, mass / 2 + tilt])
        return np.concatenate([middle - offset, middle + offset]), weights / weights.sum()

    @cached_property
    def _moments(self) -> tuple[float, float]:
        x, weights = self._fine_rule
        mean = (x * weights).sum()
        return mean, math.sqrt(((x - mean) ** 2 * weights).sum())

    @property
    def _standard_rule(self) -> Rules:
        (x, weights), (mean, sd) = self._fine_rule, self._moments
        return (x - mean) / sd, weights

    @cached_property
    def stretch(self) -> float:
        """The SDs that one unit of Φ⁻¹(p) spans at most, with the thin tails discounted."""
        u = np.linspace(-4.5, 4.5, 37)
        return float((np.gradient(self.ppf(_normal_cdf(u)), u) * (1 - u**2 / 26)).max())

    @cached_property
    def _widest_step(self) -> float:
        """The widest probit step that integrates this shape well; a corner needs a fine one."""

        def mean_wave(x: np.ndarray, weights: np.ndarray) -> complex:
            return np.exp(0.7j * np.arcsinh(x) / self.stretch) @ weights

        exact = mean_wave(*self._standard_rule)

        def error(step: float) -> float:
            shares, weights = _probit_rule(step)
            return abs(mean_wave(self.ppf(shares), weights) - exact)

        failing = [i for i, step in enumerate(PROBIT_STEPS) if error(step) > 3e-6 * (1 + 9 * step)]
        return PROBIT_STEPS[min(max(failing, default=-1) + 1, len(PROBIT_STEPS) - 1)]

    @cached_property
    def _raw_support(self) -> np.ndarray:
        ends = self._call(self._distribution.ppf, np.array([0.0, 1.0]))
        return np.where(np.isnan(ends), [-np.inf, np.inf], ends)

    def _raw_cdf(self, x: np.ndarray) -> np.ndarray:
        return self._call(self._distribution.cdf, np.clip(x, *self._raw_support))

    def _call(self, method: Callable, argument: np.ndarray) -> np.ndarray:
        with self._plugin.blamed(), np.errstate(all="ignore"):
            return np.asarray(method(argument), dtype=float).reshape(argument.shape)


_tabulated: dict[tuple[type, str], Shape] = {}


def shape_of(plugin: Plugin, options: dict[str, Any]) -> Shape:
    key = plugin.cls, fingerprint(options) if options else ""
    if key not in _tabulated:
        _tabulated[key] = Shape(plugin, options)
    return _tabulated[key]


def condensed(nodes: np.ndarray, weights: np.ndarray, size: int) -> Rules:
    """For each row, the Gauss rule of this size that stands for a rule of many more nodes."""
    return _gauss_rule(_jacobi_matrix(nodes, weights, size))


def _jacobi_matrix(x: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """The lower half of it, for each row, by Stieltjes' recurrence."""
    jacobi = np.zeros((*x.shape[:-1], size + 1, size + 1))
    previous, current = np.zeros_like(x), np.sqrt(weights)
    for k in range(size):
        jacobi[..., k, k] = np.vecdot(x * current, current)
        following = (x - jacobi[..., k, k, None]) * current - jacobi[..., k, k - 1, None] * previous
        jacobi[..., k + 1, k] = np.sqrt(np.vecdot(following, following))
        previous, current = current, following / jacobi[..., k + 1, k, None]
    return jacobi[..., :size, :size]


def _gauss_rule(jacobi: np.ndarray) -> Rules:
    nodes, vectors = np.linalg.eigh(jacobi)
    return nodes, vectors[..., 0, :] ** 2


@cache
def uniform_table() -> np.ndarray:
    """The `gauss_table` of the uniform shape."""
    rules = map(np.polynomial.legendre.leggauss, GAUSS_SIZES)
    return _padded([(nodes * math.sqrt(3), weights / 2) for nodes, weights in rules], 0.0)


@cache
def rough_probit_rule() -> Rules:
    """A few Gauss nodes in Φ⁻¹(p), as probabilities p, and their weights."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(_ROUGH_NODES)
    return _normal_cdf(nodes), weights / weights.sum()


@cache
def _fine_shares() -> np.ndarray:
    return np.clip(_normal_cdf(np.linspace(-7.4, 7.4, 2000)), _TAIL, 1 - _TAIL)


@cache
def _probit_table(finest: int) -> np.ndarray:
    return _padded([_probit_rule(step) for step in PROBIT_STEPS[: finest + 1]], 0.5)


def _normal_cdf(u: np.ndarray) -> np.ndarray:
    return np.array([math.erfc(-x / math.sqrt(2)) / 2 for x in u])


def _probit_rule(step: float) -> Rules:
    half = round(_PROBIT_REACH / step)
    u = step * np.arange(-half, half + 1)
    weights = np.exp(-(u**2) / 2)
    return _normal_cdf(u), weights / weights.sum()


def _padded(rules: list[Rules], filler: float) -> np.ndarray:
    table = np.zeros((2, len(rules), len(rules[-1][0])))
    table[0] = filler
    for i, rule in enumerate(rules):
        table[:, i, : len(rule[0])] = rule
    return table
