"""The explorer's plots: the bounds, and a panel of distributions for each condition."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.lines import Line2D

from ddmlab.explorer.scene import Frame, Scene
from ddmlab.report.figures.style import GREY, GUIDE, PALE, pen, text
from ddmlab.report.words import only_if

_MIRROR = np.array([1, -1])[:, None]  # the lower response is drawn downwards


class ScenePlots:
    def __init__(self, scene: Scene, figure: Figure, place: SubplotSpec) -> None:
        self._scene = scene
        count = len(scene.panels)
        columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4
        rows = math.ceil(count / columns)
        halves = place.subgridspec(2, 1, height_ratios=[1, 0.8 + 0.6 * rows], hspace=0.36)
        grid = halves[1].subgridspec(rows, columns, hspace=0.3, wspace=0.12)
        self._top = figure.add_subplot(halves[0])
        self._axes = [figure.add_subplot(grid[i]) for i in range(count)]

        self._bounds, self._starts = [], []
        for i, level in enumerate(scene.bounds):
            self._bounds += self._top.plot([], [], **pen(i).line, label=text(level))
            self._starts += self._top.plot([], [], **pen(i).points(5), clip_on=False)
        if len(scene.bounds) > 1:
            self._top.legend(loc="upper right", fontsize="small", frameon=False, ncols=4)
        self._top.set(xlabel="Decision time (s)", ylabel="Bounds and start")

        self._densities = [ax.plot([], [], **pen(0).line)[0] for ax in self._axes]
        for i, (ax, level) in enumerate(zip(self._axes, scene.panels, strict=True)):
            self._label(ax, level, is_left=i % columns == 0, is_low=i + columns >= count)
            if data := scene.observed:
                for bars in data.observed[i] * _MIRROR:
                    ax.stairs(bars, data.edges, fill=True, color=PALE)
        for ax in (self._top, *self._axes):
            ax.axhline(0, **GUIDE)
            ax.spines[["top", "right"]].set_visible(False)
            ax.tick_params(labelsize="small")

    @property
    def moving(self) -> list[Line2D]:
        return [*self._bounds, *self._starts, *self._densities]

    def hide_curves(self) -> None:
        for line in self.moving:
            line.set_data([], [])

    def show(self, frame: Frame, times: np.ndarray) -> None:
        twice = np.concatenate([times, [np.nan], times])
        curves = [*(frame.heights[:, None] * _MIRROR), *(frame.densities * _MIRROR)]
        for line, (upper, lower) in zip(self._bounds + self._densities, curves, strict=True):
            line.set_data(twice, np.concatenate([upper, [np.nan], lower]))
        for point, start in zip(self._starts, frame.starts, strict=True):
            point.set_data([0], [start])

    def rescale(self, frame: Frame, latest: float) -> None:
        """Leave the curves some room to grow."""
        height = 1.4 * frame.heights.max()
        self._top.set(xlim=(0, latest), ylim=(-height, height))
        peaks = frame.densities.max(axis=(0, 2))
        if data := self._scene.observed:
            peaks = np.maximum(peaks, data.observed.max(axis=(0, 2)))
        upper, lower = 1.2 * np.maximum(peaks, peaks.max() / 3)
        for ax in self._axes:
            ax.set(xlim=(0, latest), ylim=(-lower, upper))

    def _label(self, ax: Axes, level: str, is_left: bool, is_low: bool) -> None:
        columns = self._scene.panel_columns
        title = f"{columns[0]} {level}" if len(columns) == 1 else level or "All trials"
        ax.set_title(text(title, 30), size="medium")
        ax.set(
            yticks=[],
            xlabel=only_if(is_low, "Response time (s)"),
            ylabel=only_if(is_left, "Density"),
        )
        ax.tick_params(labelbottom=is_low)
        if ax is self._axes[0]:
            upper, lower = (text(name, 16) for name in self._scene.responses)
            for name, y, edge in ((upper, 0.98, "top"), (lower, 0.02, "bottom")):
                ax.text(1, y, name, transform=ax.transAxes, ha="right", va=edge, color=GREY)
