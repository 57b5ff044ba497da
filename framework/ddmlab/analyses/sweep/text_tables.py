"""The tables of a sweep."""

from collections.abc import Iterator

import pandas as pd

from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.compare.text_tables import tally
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.report import words
from ddmlab.report.rows import distinct, scenario_column
from ddmlab.report.text_table import MOST_ROWS, TextTable, table


def of_sweep(view: SweepView) -> Iterator[TextTable]:
    bias = view["bias"]
    keys = [key for key in view.grid_keys if bias[key].nunique(dropna=False) > 1]
    as_written = dict.fromkeys(keys, words.level)
    if view.has("power"):
        power = view.in_all_scenarios("power")
        cases = [*scenario_column(power), "point", *keys, "generating", "selector"]
        frame = tally(power, [*cases, *PAIR], power["share"]).drop(columns="point")
        formats = as_written | dict.fromkeys(frame.columns[-3:], words.percent)
        formats["selector"] = view.plugin_label
        yield table("Verdicts, as shares of the simulated data sets.", frame, "power", formats)
    if len(view.points) > 1 or len(bias) > MOST_ROWS or len(view.scenarios) > 1:
        yield _misses(view)
    if len(bias) <= MOST_ROWS:
        estimate = ["generating", "model", "parameter", "level", "truth", "median", "bias", "sd"]
        caption = "Recovery of each parameter. Bias is the mean error across replicates."
        yield table(caption, bias[[*keys, *estimate]], "bias", as_written)


def _misses(view: SweepView) -> TextTable:
    rows = view.in_all_scenarios("misses")
    cases = [*scenario_column(rows), "generating", "model"]
    cells = rows["misses"].astype(str) + "/" + rows["points"].astype(str)
    cells = cells.where(rows["points"] > 0)
    wide = rows.assign(cell=cells).pivot(index=cases, columns="parameter", values="cell")
    order = pd.MultiIndex.from_frame(rows[cases].drop_duplicates())
    caption = f"Grid points with a miss of over {view.tolerance}, of those with a true value."
    return table(caption, wide.loc[order, distinct(rows, "parameter")].reset_index(), "misses")
