"""What is reported of any one subject, real or drawn from the population, in its own units."""

from collections.abc import Sequence

import attrs
import numpy as np

from ddmlab.analyses.fit.written import WrittenContrast
from ddmlab.analyses.hierarchical.coordinates import Coordinates, Decoder
from ddmlab.data.bins import Extent
from ddmlab.data.sample import Conditions, Sample, Window, union
from ddmlab.fitting import curves
from ddmlab.fitting.levels import (
    columns_behind,
    columns_behind_bound,
    discrete_columns,
    levels_in,
)
from ddmlab.jobs import seeded
from ddmlab.language.parameters import SHARE_LOST, parameter_label
from ddmlab.model.engine import validity
from ddmlab.model.engine.layout import Layout
from ddmlab.model.engine.response_times import Predictor
from ddmlab.model.spec.model import Model

_CONDITIONS_OF_A_COVARIATE = 12  # in all, unless there are more levels than that


@attrs.frozen
class Outcome:
    name: str
    level: str
    inputs: frozenset[str]
    """The free parameters that it is made from."""
    is_contrast: bool = False

    @property
    def label(self) -> str:
        return parameter_label(self.name, self.level)


@attrs.frozen(eq=False)
class TypicalDesign:
    """Every level that any subject has, with a few values of each covariate."""

    conditions: Conditions
    counts: np.ndarray
    window: Window
    extent: Extent
    derived: dict[str, list[str]]
    """The columns by which each expression differs. Those that follow a covariate are left out."""
    bound_columns: list[str]

    @classmethod
    def of(cls, model: Model, samples: Sequence[Sample], extent: Extent) -> "TypicalDesign":
        every, places = union([each.conditions for each in samples])
        counts = np.bincount(places, np.concatenate([each.counts for each in samples]))
        layout = Layout(model, every)
        discrete = dict.fromkeys(
            [*discrete_columns([every]), *sorted(model.by_columns(every.columns))]
        )
        levels = levels_in(every, list(discrete)).values()
        most = -(-_CONDITIONS_OF_A_COVARIATE // len(levels))
        kept, weights = [], []
        for members in levels:
            own, shares = curves.representatives(members, counts[members], most)
            kept += own.tolist()
            weights += (shares * counts[members].sum()).tolist()
        behind = {name: columns_behind(layout, [name]) for name in layout.expressions}
        return cls(
            Conditions({name: x[kept] for name, x in every.columns.items()}, len(kept)),
            np.array(weights),
            samples[0].window,
            extent,
            {name: columns for name, (columns, continuous) in behind.items() if not continuous},
            columns_behind_bound(layout),
        )


class Outcomes:
    """The free parameters, then what expressions give, the shares lost and written contrasts.

    Arrays have a row for each subject. Call its methods with numpy's errors ignored.
    """

    def __init__(
        self,
        model: Model,
        coordinates: Coordinates,
        design: TypicalDesign,
        contrasts: Sequence[WrittenContrast] = (),
    ) -> None:
        layout = Layout(model, design.conditions)
        self._decoder = Decoder(coordinates, layout, np.zeros(len(design.conditions), np.intp))
        self._predictor = Predictor(layout, design.window, design.extent)
        self._contrasts = contrasts
        self.each = [Outcome(x.name, x.level, frozenset({x.name})) for x in coordinates.each]

        def free_inputs(*names: str) -> frozenset[str]:
            return frozenset(model.free) & set().union(*map(layout.inputs, names))

        self._derived: list[tuple[int, int]] = []
        for name, columns in design.derived.items():
            for level, members in levels_in(design.conditions, columns).items():
                if inputs := free_inputs(name):
                    self.each.append(Outcome(name, level, inputs))
                    self._derived.append((members[0], layout.column[name]))
        self.bound_levels: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        """The conditions of each level at which a moving bound is reported, and their weights."""
        if inputs := free_inputs(*model.bound_parameters):
            for level, members in levels_in(design.conditions, design.bound_columns).items():
                self.each.append(Outcome(SHARE_LOST, level, inputs))
                self.bound_levels[level] = curves.representatives(members, design.counts[members])
        inputs_of = {each.label: each.inputs for each in self.each}
        for contrast in contrasts:
            inputs = frozenset().union(*map(inputs_of.__getitem__, contrast.labels))
            self.each.append(Outcome(contrast.name, "", inputs, is_contrast=True))

    def free_at(self, points: np.ndarray) -> np.ndarray:
        """The free parameters of subjects who have the typical design, held to their ranges."""
        decoder = self._decoder
        return decoder.decode(points[:, None])[0][:, 0].clip(decoder.low, decoder.high)

    def __call__(self, free: np.ndarray, times: np.ndarray) -> np.ndarray:
        """`times` are from `decision_times`, and are repeated if there are fewer of them."""
        columns = list(free.T)
        if self._derived or self.bound_levels:
            values = self._values(free)
            columns += [values[:, condition, column] for condition, column in self._derived]
            own = np.tile(times, (len(free) // len(times), 1, 1))
            for i, (members, weights) in enumerate(self.bound_levels.values()):
                lost = curves.share_lost(self._predictor, values[:, members], weights, own[:, i])
                have_met = np.isnan(lost) & ~np.isnan(values[:, members]).any(axis=(1, 2))
                columns.append(np.where(have_met, 1, lost))
        return self.with_contrasts(np.stack(columns, axis=1))

    def with_contrasts(self, rows: np.ndarray) -> np.ndarray:
        """With the written contrasts worked out, or worked out anew, from the other outcomes."""
        columns = list(rows.T[: len(self.each) - len(self._contrasts)])
        known = self._by_label(columns)
        return np.stack(columns + [each.evaluate(known) for each in self._contrasts], 1)

    def decision_times(self, free: np.ndarray) -> np.ndarray:
        """At each of the `bound_levels`, when 10%, 50%, 90% and 99% of decisions have ended."""
        values, predictor = self._values(free), self._predictor
        possible = _is_possible(predictor.layout, values)
        times = np.full((len(free), len(self.bound_levels), 4), np.nan)
        for i, (members, weights) in enumerate(self.bound_levels.values()):
            own, ends = values[possible][:, members], predictor.ends[members]
            times[possible, i] = curves.times_of_decisions(predictor, own, weights, ends)
        return np.where(np.isnan(times), np.nanmedian(times, axis=0), times)

    def heights(self, free: np.ndarray, level: str, t: np.ndarray) -> np.ndarray:
        members, weights = self.bound_levels[level]
        return curves.heights(self._predictor, self._values(free)[:, members], weights, t[None])

    def possible(self, typical_time: float) -> dict[str, np.ndarray]:
        """Each outcome at random points within the ranges of the free parameters."""
        decoder = self._decoder
        free = seeded("possible").uniform(decoder.low, decoder.high, (200, len(decoder.low)))
        times = np.broadcast_to([0.3, 1, 3, 6], (1, len(self.bound_levels), 4)) * typical_time
        return self._by_label(list(self(free, times).T))

    def _values(self, free: np.ndarray) -> np.ndarray:
        return self._decoder.values(free[:, None])

    def _by_label(self, columns: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        return {each.label: own for each, own in zip(self.each, columns, strict=False)}


def _is_possible(layout: Layout, values: np.ndarray) -> np.ndarray:
    faults = validity.faults(layout, values)
    return np.ones(len(values), bool) if faults is None else faults.max(axis=1) < 0
