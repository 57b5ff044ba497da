"""One plot, repeated in a panel for each level of some columns."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from ddmlab.analyses.fit.figures.arrangement import columns_for, divisions, parts_by
from ddmlab.analyses.fit.plots.layers import as_condition
from ddmlab.analyses.fit.view import FitView
from ddmlab.errors import UserError, check_choice
from ddmlab.language.labels import BASE
from ddmlab.report.figures import style
from ddmlab.report.rows import condition_columns

_MOST_PANELS = 100


def panels(
    result: Any,
    plot: style.Plot,
    by: str | Sequence[str],
    *,
    scenario: str = BASE,
    **selectors: Any,
) -> Figure:
    """A new figure with `plot` in a panel for each level of the columns `by`.

    They may include `subject` and `group`. The other keywords are passed on to `plot`.
    """
    from matplotlib import pyplot

    view, columns = FitView.of(result, scenario), [by] if isinstance(by, str) else list(by)
    table = view.predictions
    for name in columns:
        check_choice("column", name, condition_columns(table) + divisions(view, table))
    if len(parts := parts_by(view, table, columns)) > _MOST_PANELS:
        raise UserError(f"That makes {len(parts):,} panels, and {_MOST_PANELS} is the most.")
    across = min(columns_for(parts), len(parts))
    down = -(-len(parts) // across)
    figure = pyplot.figure(figsize=(3.4 * across, 2.8 * down + 0.4), layout="constrained")
    axes = [figure.add_subplot(down, across, i + 1) for i in range(len(parts))]
    for ax, (title, own) in zip(axes, parts.items(), strict=True):
        if "condition" in own:
            own["condition"] |= as_condition(table, selectors.get("condition"))
        plot(view, ax, legend=False, **(selectors | own))
        ax.set_title(style.text(title), loc="left", size="medium")
    style.make_alike(axes, across)
    figure.legend(*style.legend_entries(axes), loc="outside upper center", ncols=4, frameon=False)
    return figure
