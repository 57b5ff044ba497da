"""The results as short tables of rounded text, each with the CSV file that holds it in full."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ddmlab.report import words
from ddmlab.report.finding import PAIR, UNDECIDED
from ddmlab.report.view import View, condition_columns, distinct, quantile_columns
from ddmlab.report.words import number, percent

MOST_ROWS = 24
_CUT_TO, _MOST_COLUMNS = 10, 8


@attrs.frozen
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    total: int
    file: str


def tables(view: View) -> Iterator[Table]:
    """The most telling table comes first."""
    if view.fitted:
        if view.has("comparison"):
            yield from _comparison(view)
        yield from _estimates(view)
    if view.has("bias"):
        yield from _sweep(view)
    elif not view.fitted and view.has("predictions"):
        yield _predictions(view)
    if not view.fitted and view.has("trials"):
        yield _trials(view)


def table(
    caption: str, frame: pd.DataFrame, file: str, most: int = MOST_ROWS, **formats: Any
) -> Table:
    """Columns that are all blank are left out. `formats` are by column; `number` is the default."""
    shown = frame if len(frame) <= most else frame.head(_CUT_TO)
    columns, numeric = {}, []
    for name, cells in shown.items():
        default = (
            number if cells.dtype.kind == "f" else "{:,}".format if cells.dtype.kind == "i" else str
        )
        texts = ["" if pd.isna(each) else formats.get(name, default)(each) for each in cells]
        if any(texts):
            columns[str(name)] = texts
            numeric.append(cells.dtype.kind in "fi")
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(caption, list(columns), rows, numeric, len(frame), file)


def _one_decimal(value: float) -> str:
    return f"{round(value, 1) + 0:,.1f}".replace("-", "−")


def _without_lone_subject(view: View, frame: pd.DataFrame) -> pd.DataFrame:
    if len(view.subjects) == 1:
        return frame.drop(columns="subject")
    return frame.rename(columns={"subject": "group"}) if view.averaged else frame


def _comparison(view: View) -> Iterator[Table]:
    every = view.in_all_scenarios("comparison")
    every = every.assign(selector=every["selector"].map(words.selector_name))
    scenario = ["scenario"] * ("scenario" in every)
    if len(view.subjects) > 1:
        wins = {
            "A wins": every["winner"] == every["model_a"],
            "B wins": every["winner"] == every["model_b"],
            UNDECIDED: every["winner"] == UNDECIDED,
        }
        tally = (
            every.assign(**wins)
            .groupby([*scenario, "selector", *PAIR], sort=False)[list(wins)]
            .sum()
        )
        frame = tally.reset_index().rename(columns={"model_a": "model A", "model_b": "model B"})
        yield table(f"Verdicts, as numbers of {view.unit}s.", frame, "comparison", most=100)
        every, scenario = every.loc[view["comparison"].index], []
    names = {"model_a": "model A", "model_b": "model B", "difference": "A − B", "p_value": "p"}
    wanted = [
        *scenario,
        "subject",
        "selector",
        *PAIR,
        "difference",
        "criterion",
        "accuracy",
        "p_value",
        "winner",
    ]
    frame = _without_lone_subject(view, every.reindex(columns=wanted)).rename(columns=names)
    caption = "Each verdict. A − B is the difference in the selector's score; above the criterion, it speaks for B."
    if frame["accuracy"].notna().any():
        caption += " Accuracy is the share of simulated data sets assigned to their true model."
    if frame["p"].notna().any():
        caption += " p is how often the simpler model's data gave so large a difference."
    formats = {
        "A − B": _one_decimal,
        "criterion": _one_decimal,
        "accuracy": percent,
        "p": words.p_value,
    }
    yield table(caption, frame, "comparison", **formats)


def _estimates(view: View) -> Iterator[Table]:
    parameters = view["parameters"]
    parameters = parameters[parameters["free"]]
    labels = map(words.parameter_label, parameters["parameter"], parameters["level"])
    parameters = parameters.assign(parameter=list(map(words.with_unit, labels)))
    if moving := view.moving_models:
        lost = view["collapse"][view["collapse"]["model"].isin(moving)]
        names = [words.parameter_label("share lost", each) for each in lost["level"]]
        parameters = pd.concat(
            [lost.assign(parameter=names, estimate=lost["share_lost"]), parameters]
        )
    yield _parameters(view, parameters, bool(moving))

    fits = view["fits"].reindex(
        columns=["model", "subject", "value", "n_parameters", "n_trials", "p_misfit"]
    )
    objective = words.OBJECTIVES[view["fits"]["objective"].iloc[0]]
    caption = "Goodness of fit; lower is better."
    if fits["p_misfit"].notna().any():
        caption += " p is the share of bootstrap replicates that fitted at least as badly."
    names_of = {
        "value": objective,
        "n_parameters": "parameters",
        "n_trials": "trials",
        "p_misfit": "p",
    }
    if len(fits) > MOST_ROWS:
        fits = fits.drop(columns="subject").groupby("model", sort=False, as_index=False).median()
        caption += f" These are medians over {words.count(len(view.subjects), view.unit)}."
    else:
        fits = _without_lone_subject(view, fits)
    whole = "{:,.0f}".format
    formats = {objective: _one_decimal, "parameters": whole, "trials": whole, "p": words.p_value}
    yield table(caption, fits.rename(columns=names_of), "fits", **formats)

    if view.has("groups"):
        groups = view["groups"]
        frame = groups[["model", "parameter", "level", "group_a", "group_b", "mean_a", "mean_b"]]
        frame = frame.set_axis(
            ["model", "parameter", "level", "group A", "group B", "mean A", "mean B"], axis=1
        )
        frame["A − B"] = list(
            map(_with_interval, groups["difference"], groups["lower"], groups["upper"])
        )
        caption = (
            "Differences between groups, with Welch's 95% intervals, uncorrected for their number."
        )
        yield table(caption, frame, "groups", most=60)


def _parameters(view: View, rows: pd.DataFrame, has_share: bool) -> Table:
    order = distinct(rows, "parameter")
    if len(view.subjects) == 1 or len(view["fits"]) <= 4:
        cells = rows.assign(
            cell=list(map(_with_interval, rows["estimate"], rows["lower"], rows["upper"]))
        )
        if len(view.subjects) > 1:
            cells["model"] += ", " + cells["subject"]
        caption = "Estimates" + (
            ", with 95% bootstrap intervals." if rows["lower"].notna().any() else "."
        )
    else:
        estimates = rows.groupby(["model", "parameter"], sort=False)["estimate"]
        quartiles = estimates.quantile(np.array([0.5, 0.25, 0.75])).unstack()[[0.5, 0.25, 0.75]]
        cells = quartiles.assign(
            cell=[_with_interval(*each) for each in quartiles.to_numpy()]
        ).reset_index()
        caption = f"Median estimates over {words.count(len(view.subjects), view.unit)}, with their quartiles."
    wide = cells.pivot(index="parameter", columns="model", values="cell")
    models = distinct(view["fits"], "model")
    columns = sorted(wide, key=lambda name: models.index(name) if name in models else 0)
    if has_share:
        caption += " The share lost is of the bound's height, between the 10th and 90th percentiles of decision time."
    frame = wide.loc[order, columns[:_MOST_COLUMNS]].rename_axis(" ").reset_index()
    caption += words.first_of(frame.shape[1] - 1, len(columns), "model")
    return table(caption, frame, "parameters", most=60)


def _with_interval(value: float, lower: float, upper: float) -> str:
    if not np.isfinite([lower, upper]).all():
        return number(value)
    scale = max(abs(value), abs(lower), abs(upper))
    return f"{number(value, scale)} [{number(lower, scale)}, {number(upper, scale)}]"


def _sweep(view: View) -> Iterator[Table]:
    bias = view["bias"]
    keys = [key for key in view.grid_keys if bias[key].nunique() > 1]
    as_written = dict.fromkeys(keys, words.level)
    if view.has("power"):
        power = view["power"].assign(selector=lambda t: t["selector"].map(words.selector_name))
        shares = {
            "A wins": power["share"].where(power["winner"] == power["model_a"], 0),
            "B wins": power["share"].where(power["winner"] == power["model_b"], 0),
            UNDECIDED: power["share"].where(power["winner"] == UNDECIDED, 0),
        }
        cases = power.assign(**shares).groupby(
            ["point", *keys, "generating", "selector", *PAIR], sort=False, dropna=False
        )
        frame = cases[list(shares)].sum().reset_index().drop(columns="point")
        frame = frame.rename(columns={"model_a": "model A", "model_b": "model B"})
        caption = "Verdicts, as shares of the simulated data sets."
        yield table(
            caption, frame, "power", most=40, **as_written, **dict.fromkeys(shares, percent)
        )
    if len(view.points) > 1:
        misses = view["misses"]
        cells = [
            f"{n}/{of}" if of else ""
            for n, of in zip(misses["misses"], misses["points"], strict=True)
        ]
        wide = misses.assign(cell=cells).pivot(
            index=["generating", "model"], columns="parameter", values="cell"
        )
        cases = pd.MultiIndex.from_frame(misses[["generating", "model"]].drop_duplicates())
        frame = wide.loc[cases, distinct(misses, "parameter")].reset_index()
        margin = f"{100 * view.sweep_setting('tolerance'):g}%"
        yield table(
            f"Grid points with a miss of over {margin}, of those judged.", frame, "misses", most=60
        )
    if len(bias) <= 60:
        frame = bias[
            [*keys, "generating", "model", "parameter", "level", "truth", "median", "bias", "sd"]
        ]
        caption = (
            "Recovery of each parameter. Bias is the mean error, and sd its SD across replicates."
        )
        yield table(caption, frame, "bias", most=60, **as_written)


def _predictions(view: View) -> Table:
    rows = view["predictions"]
    conditions = condition_columns(rows)
    frame = rows[
        ["model", *conditions, "response", "probability", "mean_rt", *quantile_columns(rows)]
    ]
    caption = (
        "Exact predictions. The mean RT and the quantiles (q10 is the 10% one) are in seconds."
    )
    return table(caption, frame, "predictions", most=40, **dict.fromkeys(conditions, words.level))


def _trials(view: View) -> Table:
    trials = view["trials"]
    conditions = condition_columns(trials)
    cells = trials.assign(upper=trials["response"] == 1).groupby(conditions or (lambda _: 0))
    frame = cells.agg(trials=("upper", "size"), upper=("upper", "mean"), mean_rt=("rt", "mean"))
    caption = (
        "The simulated trials: their number, share of upper responses, and mean RT in seconds."
    )
    frame = frame.reset_index(drop=not conditions)
    return table(caption, frame, "trials", upper=percent, **dict.fromkeys(conditions, words.level))
