"""What a figure of the report holds. It is drawn only when the page is written."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import attrs

from ddmlab.report.sections import Exhibit
from ddmlab.report.view import View

WIDTH = 7.2  # inches, which is a journal's full page


@attrs.frozen
class Panel:
    draw: Callable[[Any], Any]
    """Takes matplotlib's axes."""
    title: str = ""


def panel(plot: Callable[..., Any], view: View, title: str = "", **selectors: Any) -> Panel:
    return Panel(partial(plot, view, legend=False, **selectors), title)


@attrs.frozen
class PanelFigure(Exhibit):
    """`height` is a panel's, in inches. `alike` shares limits among panels of one quantity.

    A figure with `row_names` is a matrix, whose columns each have one title and one x axis.
    """

    name: str
    caption: str
    panels: Sequence[Panel]
    columns: int = 3
    height: float = 2.2
    width: float = WIDTH
    alike: bool = False
    row_names: Sequence[str] = ()
    axis_labels: tuple[str, str] = ("", "")
