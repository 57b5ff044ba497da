"""Laying out a figure's panels, and its bytes as PNG and SVG."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

from ddmlab.report.figures import style
from ddmlab.report.figures.panels import WIDTH, PanelFigure

NARROW = 4.8  # inches
DPI = 200
_CHARACTERS_PER_INCH = 17
_LEGEND_ROW, _LEGEND_CHARACTERS = 0.17, 120
_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titley": 1.0,  # or every draw measures the ticks to place the title
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "hatch.linewidth": 0.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "ddmlab",
}


def images(plan: PanelFigure) -> dict[str, bytes]:
    """The same bytes every time, whatever the user's matplotlib settings are."""
    defaults: dict[Any, Any] = {
        k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"
    }
    with (
        matplotlib.rc_context(defaults | _SETTINGS),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG's reader has more fonts
        figure = _figure(plan)
        png, svg = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", pil_kwargs={"compress_level": 1})
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return {"png": png.getvalue(), "svg": svg.getvalue()}


def _figure(plan: PanelFigure) -> Figure:
    rows = -(-len(plan.panels) // plan.columns)
    columns = -(-len(plan.panels) // rows)
    width = plan.width if columns > 1 or plan.columns == 1 else NARROW
    figure = Figure(dpi=DPI)
    FigureCanvasAgg(figure)
    grid = figure.add_gridspec(rows, columns)
    axes = [figure.add_subplot(grid[i]) for i in range(len(plan.panels))]
    for ax, each in zip(axes, plan.panels, strict=True):
        each.draw(ax)
        if each.title and not plan.row_names:
            ax.set_title(style.wrapped(each.title, int(15 * width / columns) - 7, 3), loc="left")
        style.few_ticks(ax, 3 if plan.row_names else 4 if columns > 3 else 6)
    if plan.alike:
        style.make_alike(axes, columns)
    for ax in axes:
        _fix_ticks(ax)
        ax.set_ylabel(_within(ax.get_ylabel(), plan.height))
    legend = _legend(figure, axes, NARROW if plan.row_names and columns < 4 else width)
    if plan.row_names:
        _as_matrix(plan, figure, np.reshape(np.array(axes), (rows, columns)), legend)
    else:
        figure.set_size_inches(width, total := rows * plan.height + legend)
        _fit_margins(figure, axes, top=1 - legend / total)
    return figure


def _fit_margins(figure: Figure, axes: Sequence[Axes], top: float) -> None:
    """Each label keeps the distance from its panel that this measures, to spare measuring again."""
    corners = [ax.bbox.frozen().p0 for ax in axes]
    TightLayoutEngine(pad=0.6, h_pad=1.2, w_pad=1.4, rect=(0, 0, 1, top)).execute(figure)
    for ax, (left, bottom) in zip(axes, corners, strict=True):
        x, y = ax.yaxis.label.get_position()[0], ax.xaxis.label.get_position()[1]
        ax.xaxis.set_label_coords(0.5, (y - bottom) / ax.bbox.height)
        ax.yaxis.set_label_coords((x - left) / ax.bbox.width, 0.5)


def _within(label: str, height: float) -> str:
    """An upright label, on two lines if it would reach the next panel."""
    room = max(int(_CHARACTERS_PER_INCH * (height - 0.3)), len(label) // 2 + 4)
    return label if "\n" in label else textwrap.fill(label, room, break_long_words=False)


def _fix_ticks(ax: Axes) -> None:
    """Or matplotlib would choose and word them anew each time that it measures or draws."""
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(axis.get_major_locator(), MaxNLocator):
            ticks, (low, high) = axis.get_majorticklocs(), sorted(axis.get_view_interval())
            formatter = axis.get_major_formatter()
            labels = np.array(formatter.format_ticks(list(ticks)))
            shown = (ticks >= low - 1e-10 * (high - low)) & (ticks <= high + 1e-10 * (high - low))
            if not formatter.get_offset():
                axis.set_major_locator(FixedLocator(ticks[shown].tolist()))
                axis.set_major_formatter(FixedFormatter(labels[shown].tolist()))


def _as_matrix(plan: PanelFigure, figure: Figure, axes: np.ndarray, legend: float) -> None:
    """Fixed margins, since measuring so many labels would take longer than drawing them."""
    rows, columns = axes.shape
    left, right, bottom, top, gap = 0.55, 0.4, 0.42, 0.35 + legend, 0.3
    side = min((WIDTH - left - right - gap * (columns - 1)) / columns, plan.height)
    tall = max(side, 0.8)
    width = max(left + right + columns * side + gap * (columns - 1), NARROW)
    side = (width - left - right - gap * (columns - 1)) / columns
    height = bottom + top + rows * tall + 0.12 * (rows - 1)
    figure.set_size_inches(width, height)
    edges = left / width, bottom / height, 1 - right / width, 1 - top / height
    figure.subplots_adjust(*edges, wspace=gap / side, hspace=0.12 / tall)
    for (row, _), ax in np.ndenumerate(axes):
        ax.xaxis.set_visible(row == rows - 1)
        ax.tick_params(labelsize=6)
        ax.xaxis.set_label_coords(0.5, 0)  # a label with no fixed place measures its ticks
        ax.yaxis.set_label_coords(0, 0.5)
    turned: dict[str, Any] = {"rotation": 270, "va": "center", "ma": "center", "size": 7}
    for ax, name in zip(axes[:, -1], plan.row_names, strict=True):
        ax.text(1.06, 0.5, style.wrapped(name, int(18 * tall), 3), transform=ax.transAxes, **turned)
    for ax, each in zip(axes[0], plan.panels, strict=False):
        ax.set_title(style.wrapped(each.title, int(15 * (side + gap)), 2), size=7.5)
    figure.supxlabel(style.text(plan.axis_labels[0]), y=0.06 / height, size=8)
    figure.supylabel(style.text(plan.axis_labels[1]), x=0.05 / width, size=8)


def _legend(figure: Figure, axes: Sequence[Axes], width: float) -> float:
    """One legend above all the panels. Returns its height in inches."""
    handles, labels = style.legend_entries(axes)
    if not handles:
        return 0
    room = _LEGEND_CHARACTERS * width / WIDTH
    widths = sorted((len(label) + 8 for label in labels), reverse=True)
    rows = -(-len(labels) // max(sum(end <= room for end in accumulate(widths)), 1))
    look: dict[str, Any] = {"frameon": False, "borderaxespad": 0.1, "columnspacing": 1.4}
    figure.legend(
        handles, labels, loc="upper center", ncols=-(-len(labels) // rows), handlelength=2.4, **look
    )
    return 0.1 + rows * _LEGEND_ROW
