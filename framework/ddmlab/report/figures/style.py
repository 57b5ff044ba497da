"""The one style of every plot, and what makes a drawing function a public plot."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, Protocol, get_type_hints

import attrs
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator
from numpy.typing import ArrayLike

from ddmlab.language.labels import BASE
from ddmlab.report.view import View
from ddmlab.report.words import printable

INK, GREY, PALE = "#1a1a1a", "#707070", "#d4d4d4"
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "zorder": 1}
DENSE = 1000  # more points than this become an image, so that an SVG stays small

# Okabe and Ito's palette, less its yellow. A pen also differs from the others without its colour.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
_DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
_MARKERS = "s^DvPX<>"
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
_MOST_ON_TWO_LINES = 6  # names on an axis


@attrs.frozen
class Pen:
    colour: str
    dashes: Any
    marker: str

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": self.dashes, "linewidth": 1.3}

    def points(self, size: float = 4, filled: bool = True, **changes: Any) -> dict[str, Any]:
        return {
            "color": self.colour,
            "linestyle": "none",
            "marker": self.marker,
            "markersize": size,
            "markeredgewidth": 0.8 if size > 3 else 0.5,
            "markerfacecolor": self.colour if filled else "none",
        } | changes

    def joined(self, size: float = 3.5, filled: bool = True) -> dict[str, Any]:
        return self.points(size, filled) | self.line


DATA = Pen(INK, "-", "o")


def pen(index: int) -> Pen:
    return Pen(_COLOURS[index % 7], _DASHES[index % 5], _MARKERS[index % 8])


def model_pen(view: View, model: str) -> Pen:
    """A model has one pen in all of a result's plots."""
    return pen(view.models.index(model) if model in view.models else len(view.models))


def text(label: Any, most: int = 60) -> str:
    """A label that matplotlib shows as it is: not as mathematics, nor as a hidden legend entry."""
    plain = "\n".join(map(printable, str(label).split("\n")))
    if len(plain) > most:
        plain = f"{plain[: most // 2]}…{plain[len(plain) - (most - 1) // 2 :]}"
    return ("\u200b" if plain.startswith("_") else "") + plain.replace("$", r"\$")


def wrapped(label: str, width: int, lines: int) -> str:
    """Broken into lines after a comma or, failing that, at a space or after an underscore."""
    broken = label.split(", ") if len(label) > width else [label]
    if len(broken) > lines or max(map(len, broken)) > width:
        marked = label.replace("_", "_ ")
        broken = textwrap.wrap(marked, width + 1, max_lines=lines, placeholder="…")
    return text("\n".join(broken).replace("_ ", "_"), lines * (width + 2))


def label_axes(ax: Axes, x: str, y: str) -> None:
    ax.set_xlabel(text(x))
    ax.set_ylabel(text(y))


def name_ticks(
    axis: Any, labels: Sequence[Any], most: int = 24, places: Sequence[Any] = ()
) -> None:
    """Names at `places`, or at 0, 1, 2 and so on. Where they would crowd, only some are shown."""
    step = -(-len(labels) // most)
    has_room = axis.axis_name == "y" and len(labels) <= _MOST_ON_TWO_LINES
    shown = [wrapped(str(x), 22, 2) if has_room else text(x, 22) for x in labels[::step]]
    crowded = axis.axis_name == "x" and len(shown) * max(map(len, shown)) > 2 * most
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks((places or range(len(labels)))[::step], shown, **slant)


def note(ax: Axes, message: str) -> None:
    ax.text(0.04, 0.96, text(message), transform=ax.transAxes, va="top", size="small", color=INK)


def tag(ax: Axes, name: str, end: tuple[float, float]) -> None:
    """Name a line above its right end."""
    offset: dict[str, Any] = {"xytext": (0, 4), "textcoords": "offset points"}
    ax.annotate(text(name, 24), end, **offset, ha="right", size="small", color=GREY)


def broken(x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each row of `y` as a piece of one line, which is quicker to draw than many."""
    xs, ys = (
        np.pad(each, [(0, 0), (0, 1)], constant_values=np.nan)
        for each in np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    )
    return xs.ravel(), ys.ravel()


def bars(ax: Axes, x: ArrayLike, lower: ArrayLike, upper: ArrayLike, **look: Any) -> None:
    """Upright intervals."""
    ax.plot(*broken(np.reshape(x, (-1, 1)), np.column_stack([lower, upper])), **look)


def identity(ax: Axes, *values: ArrayLike) -> None:
    """Equal scales on both axes that hold these values, and the line on which the two are equal."""
    known = np.concatenate([np.ravel(each) for each in values])
    known = known[np.isfinite(known)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    margin = 0.07 * (high - low) or 0.1 * abs(high) or 0.1
    ends = (low - margin, high + margin)
    ax.plot(ends, ends, **GUIDE, scalex=False, scaley=False)
    ax.set_xlim(ends)
    ax.set_ylim(ends)


def few_ticks(ax: Axes, most: int) -> None:
    fewest = 2 + (most > 3)
    if isinstance(ax.yaxis.get_major_locator(), FixedLocator):  # names narrow the panel
        most, fewest = min(most, 4), 2
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(locator := axis.get_major_locator(), MaxNLocator):
            locator.set_params(nbins=most, steps=[1, 2, 5, 10], min_n_ticks=fewest)


def make_alike(axes: Sequence[Axes], columns: int) -> None:
    """The same limits for the panels that show one quantity, and each axis's labels only once."""
    quantities = [ax.get_ylabel() for ax in axes]
    xs, ys = np.array([ax.get_xlim() for ax in axes]), np.array([ax.get_ylim() for ax in axes])
    for i, (ax, quantity) in enumerate(zip(axes, quantities, strict=True)):
        own = ys[[each == quantity for each in quantities]]
        ax.set_xlim(xs.min(), xs.max())
        ax.set_ylim(own.min(), own.max())
        if i % columns and quantity == quantities[i - 1]:
            ax.set_ylabel("")
            ax.tick_params(labelleft=False)
        if i < len(axes) - columns:
            ax.set_xlabel("")


def legend_entries(axes: Sequence[Axes]) -> tuple[list[Any], list[str]]:
    """Each label once, in the place that it has in the first panel that shows it."""
    entries: dict[str, tuple[int, Any]] = {}
    for ax in axes:
        for place, (handle, label) in enumerate(zip(*ax.get_legend_handles_labels(), strict=True)):
            entries.setdefault(label, (place, handle))
    labels = sorted(entries, key=lambda label: entries[label][0])
    return [entries[label][1] for label in labels], labels


class Plot(Protocol):
    def __call__(
        self,
        result: Any,
        ax: Axes | None = None,
        *,
        scenario: str = BASE,
        legend: bool = True,
        **selectors: Any,
    ) -> Axes: ...


def plotting(draw: Callable[..., None]) -> Plot:
    """Make `draw(view, ax, **selectors)` take any result and an optional `ax`, and return that.

    It is given the kind of `View` that its annotation asks for.
    """
    kind_of_view: type[View] = get_type_hints(draw)["view"]

    def plot(
        result: Any,
        ax: Axes | None = None,
        *,
        scenario: str = BASE,
        legend: bool = True,
        **selectors: Any,
    ) -> Axes:
        is_alone = ax is None
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=(6, 3.8), layout="constrained")[1]
        ax.spines[["top", "right"]].set_visible(False)
        with np.errstate(all="ignore"):
            draw(kind_of_view.of(result, scenario), ax, **selectors)
        if legend and (entries := legend_entries([ax]))[0]:
            ax.legend(*entries, fontsize="small", frameon=False, **(_BESIDE if is_alone else {}))
        return ax

    shared, own = (list(inspect.signature(each).parameters.values()) for each in (plot, draw))
    functools.update_wrapper(plot, draw)
    vars(plot)["__signature__"] = inspect.Signature([*shared[:2], *own[2:], *shared[2:-1]])
    return plot
