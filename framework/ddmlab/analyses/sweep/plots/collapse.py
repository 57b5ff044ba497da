"""The `collapse` analysis in a sweep: what each variant finds, and how often it is a collapse."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ddmlab.analyses.collapse.plots import draw_estimate, label_share_axis
from ddmlab.analyses.collapse.rule import CollapseVerdict
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.report.figures import style
from ddmlab.report.figures.style import label_axes, plotting, text
from ddmlab.report.rows import condition_label, distinct, first, select

_SOURCE = "a sweep with `collapse`"


@plotting
def variant_bias(view: SweepView, ax: Axes, *, point: Any = None) -> None:
    """The mean share lost under each variant, beside the truth of each generating model."""
    rows = first(view.need("variant_bias", _SOURCE), point=point)
    cases = rows.groupby(["generating", "level"], sort=False)
    places = range(0, -cases.ngroups, -1)
    for place, (_, own) in zip(places, cases, strict=True):
        ax.vlines(own["truth"].iloc[0], place - 0.45, place + 0.45, color=style.INK)
        for i, row in enumerate(own.itertuples()):
            draw_estimate(ax, row, place - 0.8 * ((i + 0.5) / len(own) - 0.5), i, size=3.5)
            ax.plot([], [], **style.pen(i).points(), label=text(row.variant))
    ax.set_yticks(places, [text(", ".join(filter(None, key)), 30) for key, _ in cases])
    ax.set_ylim(0.5 - cases.ngroups, 0.5)
    label_share_axis(ax, view.setting("sweep", "collapse")["smallest"])


@plotting
def verdict_power(view: SweepView, ax: Axes, *, generating: Any = None) -> None:
    """How often the verdict is `collapse`, by the number of subjects, for each point."""
    rows = select(view.need("verdict_power", _SOURCE), generating=generating)
    rows = rows[rows["verdict"] == CollapseVerdict.COLLAPSE]
    varying = [name for name in view.cases if rows[name].nunique() > 1]
    for i, (_, own) in enumerate(rows.groupby(["point", "generating", "level"], sort=False)):
        label = condition_label(own[varying].iloc[0].to_dict())
        ax.plot(own["subjects"], own["share"], **style.pen(i).joined(4), label=text(label))
    ax.set_xscale("log")
    ax.set_xticks(sizes := distinct(rows, "subjects"), list(map(str, sizes)))
    ax.minorticks_off()
    ax.set_ylim(-0.03, 1.03)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    label_axes(ax, "Subjects", "Studies that find a collapse")
