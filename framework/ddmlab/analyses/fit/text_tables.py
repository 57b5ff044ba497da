"""The tables of fits to data."""

import numpy as np
import pandas as pd

from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.rows import distinct
from ddmlab.report.text_table import TextTable, table
from ddmlab.report.words import count, number

MOST_SUBJECT_ROWS, _MOST_FITS_SIDE_BY_SIDE, _MOST_MODELS = 24, 4, 8


def estimates(view: FitView) -> TextTable:
    rows = _estimated(view)
    order = {"index": distinct(rows, "parameter")}
    if len(view.subjects) == 1 or len(view["fits"]) <= _MOST_FITS_SIDE_BY_SIDE:
        caption = "Estimates" + ", with 95% bootstrap intervals" * int(rows["lower"].notna().any())
        if len(view.subjects) > 1:
            rows["model"] += ", " + rows["subject"]
        order["columns"] = sorted(distinct(rows, "model"), key=lambda name: _rank(view, name))
    else:
        caption = f"Median estimates over {count(len(view.subjects), view.unit)}, with quartiles"
        order["columns"] = distinct(view["fits"], "model")
        values = rows.groupby(["model", "parameter"])["estimate"]
        shares = {"estimate": 0.5, "lower": 0.25, "upper": 0.75}
        rows = pd.DataFrame({key: values.quantile(x) for key, x in shares.items()}).reset_index()
    rows["cell"] = list(map(_with_interval, rows["estimate"], rows["lower"], rows["upper"]))
    wide = rows.pivot(index="parameter", columns="model", values="cell").reindex(**order)
    shown = wide.iloc[:, :_MOST_MODELS].rename_axis("").reset_index()
    caption += "." + words.first_of(shown.shape[1] - 1, wide.shape[1], "model")
    if view.moving_models:
        caption += (
            " The share lost is of the bound's height, between the 10th and 90th percentiles of "
            "decision time."
        )
    return table(caption, shown, "parameters")


def goodness(view: FitView) -> TextTable:
    columns = ["model", "subject", "value", "n_parameters", "n_trials", "p_misfit"]
    frame = view["fits"].reindex(columns=columns).rename(columns={"value": view.objective})
    caption = "Goodness of fit; lower is better."
    if frame["p_misfit"].notna().any():
        caption += " p is the chance of so bad a fit if the model is true, by the bootstrap."
    if len(frame) > MOST_SUBJECT_ROWS and len(view.subjects) > 1:
        frame = frame.drop(columns="subject").groupby("model", sort=False, as_index=False).median()
        caption += f" These are medians over {count(len(view.subjects), view.unit)}."
    formats = {view.objective: one_decimal, "p_misfit": words.p_value}
    formats |= dict.fromkeys(["n_parameters", "n_trials"], "{:,.0f}".format)
    return table(caption, by_unit(view, frame), "fits", formats)


def groups(view: FitView) -> TextTable:
    rows = view["groups"]
    intervals = list(map(_with_interval, rows["difference"], rows["lower"], rows["upper"]))
    frame = rows.drop(columns=["lower", "upper"]).assign(difference=intervals)
    caption = (
        "Differences between groups, with Welch's 95% intervals, uncorrected for their number."
    )
    return table(caption, frame, "groups")


def _estimated(view: FitView) -> pd.DataFrame:
    """The share of each moving bound that is lost, and then the free parameters."""
    lost = view["collapse"][view["collapse"]["model"].isin(view.moving_models)]
    free = view["parameters"][view["parameters"]["free"]]
    parts = [lost.assign(parameter="share lost", estimate=lost["share_lost"]), free]
    rows = pd.concat([each for each in parts if len(each)], ignore_index=True)
    labels = map(words.parameter_label, rows["parameter"], rows["level"])
    return rows.assign(parameter=list(map(view.with_unit, labels)))


def _rank(view: FitView, heading: str) -> int:
    return next(i for i, name in enumerate(view.models) if f"{heading}, ".startswith(f"{name}, "))


def by_unit(view: FitView, frame: pd.DataFrame) -> pd.DataFrame:
    if len(view.subjects) == 1:
        return frame.drop(columns="subject")
    return frame.rename(columns={"subject": "group"}) if view.averaged else frame


def one_decimal(value: float, /) -> str:
    return number(value, scale=10)


def _with_interval(value: float, lower: float, upper: float) -> str:
    if not np.isfinite([lower, upper]).all():
        return number(value)
    scale = max(abs(value), abs(lower), abs(upper))
    return f"{number(value, scale)} [{number(lower, scale)}, {number(upper, scale)}]"
