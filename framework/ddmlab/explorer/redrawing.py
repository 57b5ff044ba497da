"""Quick redrawing. The parts of a figure that hold still are drawn once, and kept as a picture."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure


class Redrawer:
    def __init__(self, figure: Figure, moving: Sequence[Artist]) -> None:
        self._figure, self._moving = figure, moving
        self._still: Any = None
        for artist in moving:
            artist.set_animated(True)  # which a drawing of the whole figure leaves out
        figure.canvas.mpl_connect("draw_event", self._keep_still_parts)

    def redraw(self) -> None:
        """Only the moving parts."""
        if self._still is None:
            self.redraw_all()
            return
        canvas: Any = self._figure.canvas
        canvas.restore_region(self._still)
        self._draw_moving()
        canvas.blit()

    def redraw_all(self) -> None:
        self._still = None
        if self._figure.canvas.manager:  # or nobody is looking
            self._figure.canvas.draw_idle()

    def _keep_still_parts(self, event: Any) -> None:
        if event.canvas.is_saving():  # which draws every part, and perhaps at another size
            self._still = None
        else:
            self._still = event.canvas.copy_from_bbox(self._figure.bbox)
            self._draw_moving()

    def _draw_moving(self) -> None:
        for artist in self._moving:
            self._figure.draw_artist(artist)
