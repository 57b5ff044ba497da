"""A drift that changes within a trial, and the steps in it. See "Steps" in docs/numerics.md."""

import numpy as np

from ddmlab.data.factors import numbered
from ddmlab.interfaces.solver import OverTime, Selection, Steps
from ddmlab.language.parameters import TIME
from ddmlab.model.engine.layout import Layout, V

MOST_STEPS = 256  # of one process; far more than a mesh can hold
_SEARCHED = np.concatenate([[0], np.geomspace(1e-4, 1e5, 5000)])
_SECTIONS = np.linspace(0, 1, 129)
_ZOOMS = 5  # which narrow a step's time to about 1e-13 of itself
_RAMP = 0.05  # the time that a rough step takes, as a share of the time at which it comes


class Drift:
    """The part of a model's drift, at unit noise, that must be solved and cannot be reweighted."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.switches = layout.course.switches(TIME) if layout.course else []

    def over_time(self, cells: np.ndarray, rough: bool) -> tuple[OverTime | None, Steps | None]:
        """The drift of each cell, and its steps.

        A step puts a cusp into the likelihood for every trial, on which a search would catch. So
        a `rough` drift has ramps in place of its steps.
        """
        if not (self.layout.course or self.layout.has["leak"]):
            return None, None

        def course(t: np.ndarray, rows: Selection) -> np.ndarray:
            return self.at(cells[rows], t)

        steps = self._steps(cells) if self.switches else None
        return (_ramped(course, steps), None) if steps and rough else (course, steps)

    def at(self, cells: np.ndarray, t: np.ndarray) -> np.ndarray:
        """A row for each cell, at one row of times or at its own."""
        layout, drift = self.layout, np.zeros((len(cells), t.shape[1]))
        if layout.course:
            drift += layout.course.evaluate(layout.known_in_time(cells, t)) / layout.model.noise
        if layout.has["leak"]:
            drift += cells[:, V, None]
        return drift

    def _steps(self, cells: np.ndarray) -> Steps | None:
        examples, alike = self._distinct_timings(cells)
        before, after = self._brackets(cells[examples])
        if not after.size:
            return None
        before, after = before[alike], after[alike]
        sizes = np.nan_to_num(self.at(cells, after) - self.at(cells, before), posinf=0, neginf=0)
        return Steps(before, sizes)

    def _distinct_timings(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A cell for each set of values that the switches use, and each cell's set."""
        known = self.layout.known_in_time(cells, np.zeros((len(cells), 1)))
        names = {name for switch in self.switches for name in switch.names}
        return numbered(zip(*(known[name][:, 0].tolist() for name in names), strict=True))

    def _brackets(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The times just before and just after each change of a switch, with a row for each cell.

        Rows are padded with the last time that is searched.
        """
        rows, t = np.arange(len(cells)), np.broadcast_to(_SEARCHED, (len(cells), len(_SEARCHED)))
        for _ in range(_ZOOMS + 1):
            known = self.layout.known_in_time(cells[rows], t)
            states = [np.nan_to_num(each.evaluate(known), nan=-0.5) for each in self.switches]
            bracket, i = np.any([np.diff(each) for each in states], axis=0).nonzero()
            rank = np.arange(len(i)) - rows[bracket].searchsorted(rows[bracket])
            bracket, i, rank = (each[rank < MOST_STEPS] for each in (bracket, i, rank))
            rows, before, after = rows[bracket], t[bracket, i], t[bracket, i + 1]
            t = before[:, None] * (1 - _SECTIONS) + after[:, None] * _SECTIONS
        brackets = np.full((2, len(cells), rank.max(initial=-1) + 1), _SEARCHED[-1])
        brackets[:, rows, rank] = before, after
        return brackets[0], brackets[1]


def _ramped(course: OverTime, steps: Steps) -> OverTime:
    def ramped(t: np.ndarray, rows: Selection) -> np.ndarray:
        drift = course(t, rows)
        for at, size in zip(steps.times[rows].T, steps.sizes[rows].T, strict=True):
            past = t / np.maximum(at[:, None], 1e-100) - 1
            drift += size[:, None] * ((1 + np.tanh(2 * past / _RAMP)) / 2 - (past > 0))
        return drift

    return ramped
