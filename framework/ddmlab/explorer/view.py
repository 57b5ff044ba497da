"""The explorer's figure: sliders that move its plots."""

import textwrap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.widgets import Button, Slider

from ddmlab.analyses.fit.view import OBJECTIVES
from ddmlab.errors import UserError, check_choice
from ddmlab.explorer.knobs import Knob
from ddmlab.explorer.plots import ScenePlots
from ddmlab.explorer.redrawing import Redrawer
from ddmlab.explorer.scene import Scene, middles
from ddmlab.model.spec.model import Model
from ddmlab.report.figures.style import GREY, INK, pen, text, wrapped

_STEPS = 200  # of time, in each curve
_FEWEST_ROWS = 16  # so that a few sliders are not spread over the whole height


class Explorer:
    """`figure` is a matplotlib figure, and `model` is the model at the sliders' values."""

    def __init__(self, scene: Scene, figure: Figure) -> None:
        self._scene, self.figure = scene, figure
        left = figure.add_gridspec(left=0.11, right=0.29, bottom=0.05, top=0.9)
        right = figure.add_gridspec(left=0.42, right=0.98, bottom=0.08, top=0.89)
        self._panels = ScenePlots(scene, figure, right[0])

        rows = left[0].subgridspec(max(len(scene.knobs) + 1, _FEWEST_ROWS), 1)
        self.sliders = {x.label: self._slider(x, rows[i]) for i, x in enumerate(scene.knobs)}
        self._reset_button = Button(figure.add_subplot(rows[-1, 0]), "Reset", useblit=False)
        self._reset_button.on_clicked(lambda _: self.set({x.label: x.start for x in scene.knobs}))

        heading = figure.add_axes((0.02, 0.91, 0.96, 0.07))
        heading.set_axis_off()
        heading.text(0, 1, text(scene.title, 36), va="top", size="large", weight="bold")
        self._status = heading.text(0.415, 1, "", va="top")

        self._redrawer = Redrawer(figure, self._moving())
        self._edges, self._is_moved = np.linspace(0, 1, _STEPS + 1), False
        figure.canvas.mpl_connect("button_release_event", lambda _: self._let_go())
        self._rescale()

    @property
    def values(self) -> dict[str, float]:
        """Where each slider stands, by labels such as `a` and `v[10]`."""
        return {label: float(slider.val) for label, slider in self.sliders.items()}

    @property
    def model(self) -> Model:
        return self._scene.model(self._settings)

    @property
    def status(self) -> str:
        """The line above the plots: how well the values fit, or why they are impossible."""
        return self._status.get_text()

    def set(self, values: Mapping[str, float]) -> None:
        """Move some sliders, by their labels."""
        for label in values:
            check_choice("slider", label, self.sliders)
        for label, value in values.items():
            self.sliders[label].eventson = False
            self.sliders[label].set_val(value)
            self.sliders[label].eventson = True
        self._rescale()

    def _ipython_display_(self) -> None:
        """A notebook has shown the figure already, and should not print this object under it."""

    @property
    def _settings(self) -> np.ndarray:
        return np.array(list(self.values.values()))

    def _slider(self, knob: Knob, place: SubplotSpec) -> Slider:
        ax, label = self.figure.add_subplot(place), wrapped(knob.label, 16, 2)
        keys: dict[str, Any] = {"valfmt": "%.3g", "initcolor": INK, "color": pen(0).colour}
        slider = Slider(ax, label, knob.low, knob.high, valinit=knob.start, **keys)
        slider.label.set_fontsize("medium" if len(label) <= 11 else "x-small")
        slider.label.set_x(-0.05)
        slider.valtext.set_x(1.05)
        if len(self._scene.knobs) < _FEWEST_ROWS:  # or there is no room
            ax.text(0, 0.85, text(knob.meaning, 44), transform=ax.transAxes, size=7.5, color=GREY)
        slider.drawon = False  # which would draw the whole figure at every move
        slider.on_changed(lambda _: self._follow())
        return slider

    def _moving(self) -> list[Artist]:
        artists = [*self._panels.moving, self._status]
        for slider in self.sliders.values():
            artists += [slider.poly, *slider.ax.lines, slider.valtext]
        return artists

    def _follow(self) -> None:
        self._is_moved = True
        self._update()
        self._redrawer.redraw()

    def _let_go(self) -> None:
        if self._is_moved:
            self._rescale()

    def _rescale(self) -> None:
        """The axes hold still during a drag, and are fitted to the curves after it."""
        self._is_moved = False
        with suppress(UserError):  # which the status line gives
            latest = self._scene.latest(self._settings)
            self._edges = np.linspace(0, latest, _STEPS + 1)
            self._panels.rescale(self._scene.frame(self._settings, self._edges), latest)
        self._update()
        self._redrawer.redraw_all()

    def _update(self) -> None:
        try:
            frame = self._scene.frame(self._settings, self._edges)
        except UserError as error:
            why = textwrap.fill(error.message.replace("`", ""), 80, max_lines=3)
            self._status.set(text=text(why, 250), color=pen(1).colour)
            self._panels.hide_curves()
        else:
            self._status.set(text=self._fit_in_words(frame.value), color=INK)
            self._panels.show(frame, middles(self._edges))

    def _fit_in_words(self, value: float | None) -> str:
        if not (fit := self._scene.fit):
            return "There are no data, so the curves are the model's alone."
        objective = OBJECTIVES[fit.settings.objective]
        return f"{objective} is {value:,.1f}, and lower is better. It began at {fit.value:,.1f}."
