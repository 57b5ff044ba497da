"""The tables of fits to data."""

from collections.abc import Iterator

import pandas as pd

from ddmlab.analyses.fit import drifts
from ddmlab.analyses.fit.view import FitView
from ddmlab.language.parameters import SHARE_LOST, parameter_label
from ddmlab.report import words
from ddmlab.report.rows import distinct
from ddmlab.report.sections import Section
from ddmlab.report.text_table import TextTable, table
from ddmlab.report.words import count, number, with_interval

MOST_SUBJECT_ROWS, _MOST_FITS_SIDE_BY_SIDE, _MOST_COLUMNS = 24, 4, 4


def estimates(view: FitView) -> TextTable:
    rows = _estimated(view)
    order, file = {"index": distinct(rows, "parameter")}, "parameters"
    if len(view.subjects) == 1 or len(view["fits"]) <= _MOST_FITS_SIDE_BY_SIDE:
        caption = "The estimates"
        if rows["lower"].notna().any():
            caption += ", with 95% bootstrap intervals"
        if len(view.subjects) > 1:
            rows["model"] += ", " + rows["subject"]
        order["columns"] = sorted(distinct(rows, "model"), key=lambda name: _rank(view, name))
    elif view.has("population"):
        caption = f"Mean estimates over {count(len(view.subjects), view.unit)}, with 95% intervals"
        rows = _labelled(view, view["population"].rename(columns={"mean": "estimate"}))
        file = "population"
        rows["model"] += rows["group"].map(lambda group: f", {group}" if group else "")
        order["columns"] = sorted(distinct(rows, "model"), key=lambda name: _rank(view, name))
    else:
        caption = f"Median estimates over {count(len(view.subjects), view.unit)}, with quartiles"
        order["columns"] = view.ranked
        values = rows.groupby(["model", "parameter"])["estimate"]
        shares = {"estimate": 0.5, "lower": 0.25, "upper": 0.75}
        rows = pd.DataFrame({key: values.quantile(x) for key, x in shares.items()}).reset_index()
    rows["cell"] = list(map(with_interval, rows["estimate"], rows["lower"], rows["upper"]))
    wide = rows.pivot(index="parameter", columns="model", values="cell").reindex(**order)
    shown = wide.iloc[:, :_MOST_COLUMNS].rename_axis("").reset_index()
    caption += "." + words.first_of(shown.shape[1] - 1, wide.shape[1], "column")
    if view.moving_models:
        caption += (
            " An estimate that cannot be negative is above 0 on average even where the truth is 0. "
            "So the share lost by a bound that can only fall is no test of a collapse."
        )
    return table(caption, shown, file, section=Section.ESTIMATES)


def goodness(view: FitView) -> TextTable:
    columns = ["model", "subject", "value", "n_parameters", "n_trials", "df", "p_misfit"]
    frame = view["fits"].reindex(columns=columns).rename(columns={"value": view.objective})
    caption = "Goodness of fit."
    if frame["p_misfit"].notna().any():
        caption += " Here p is the chance of so bad a fit if the model is true."
    if len(frame) > MOST_SUBJECT_ROWS and len(view.subjects) > 1:
        frame = frame.drop(columns="subject").groupby("model", sort=False, as_index=False).median()
        caption += f" These are medians over {count(len(view.subjects), view.unit)}."
    formats = {view.objective: one_decimal, "p_misfit": words.p_value}
    formats |= dict.fromkeys(["n_parameters", "n_trials", "df"], "{:,.0f}".format)
    return table(caption, by_unit(view, frame), "fits", formats, folded=True)


def ranking(view: FitView) -> TextTable:
    rows = view.ranking.drop(columns=["ranked_with", "n"]).rename(columns={"value": view.objective})
    caption = "The models, best first. ΔBIC and ΔAIC are how far each is behind the best."
    if len(view.subjects) > 1:
        caption += (
            f" Each number is a sum over {view.unit}s. A model wins those for whom it ranks first."
        )
    else:
        rows = rows.drop(columns=["misfits", "wins"])
    formats = dict.fromkeys([view.objective, "delta_bic", "delta_aic"], one_decimal)
    formats["misfits"] = "{:,.0f}".format
    return table(caption, rows, "models", formats, section=Section.COMPARISON)


def differences(view: FitView, name: str, what: str) -> Iterator[TextTable]:
    """The table `contrasts` or `groups`."""
    rows = view.best_first(view[name])
    rows = rows[~drifts.are_restated(rows, view.population_means)]
    if rows.empty:
        return
    intervals = list(map(with_interval, rows["difference"], rows["lower"], rows["upper"]))
    frame = rows.drop(columns=["lower", "upper"]).assign(difference=intervals)
    caption = f"{what}. The p values are not corrected for their number."
    if (kinds := distinct(frame, "trials")) == ["all"]:
        frame = frame.drop(columns="trials")
    if "matched" in kinds:
        caption += " Matched rows are from refits to equal numbers of trials."
    yield table(caption, frame, name, {"p": words.p_value}, section=Section.ESTIMATES, folded=True)


def _estimated(view: FitView) -> pd.DataFrame:
    """The share of each moving bound that is lost, and then the free parameters."""
    lost = view["collapse"][view["collapse"]["model"].isin(view.moving_models)]
    free = view["parameters"][view["parameters"]["free"]]
    parts = [lost.assign(parameter=SHARE_LOST, estimate=lost[SHARE_LOST]), free]
    return _labelled(view, pd.concat([each for each in parts if len(each)], ignore_index=True))


def _labelled(view: FitView, rows: pd.DataFrame) -> pd.DataFrame:
    """With each parameter's levels together and in order."""
    parameters = distinct(rows, "parameter")
    levels = sorted(distinct(rows, "level"), key=view.order)
    places = {"parameter": parameters.index, "level": levels.index}
    rows = rows.sort_values(list(places), key=lambda column: column.map(places[column.name]))
    names = rows["parameter"].replace(SHARE_LOST, "share lost")
    labels = map(parameter_label, names, rows["level"])
    return rows.assign(parameter=list(map(view.with_unit, labels)))


def _rank(view: FitView, heading: str) -> int:
    return next(i for i, name in enumerate(view.ranked) if f"{heading}, ".startswith(f"{name}, "))


def by_unit(view: FitView, frame: pd.DataFrame) -> pd.DataFrame:
    if len(view.subjects) == 1:
        return frame.drop(columns="subject")
    return frame.rename(columns={"subject": "group"}) if view.averaged else frame


def one_decimal(value: float, /) -> str:
    return number(value, scale=10)
