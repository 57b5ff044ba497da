"""The tables of exact predictions, of simulated trials, and of the rows that were read."""

import pandas as pd

from ddmlab.report import words
from ddmlab.report.tables.table import Table, table
from ddmlab.report.view import View, condition_columns, quantile_columns


def predictions(view: View) -> Table:
    rows = view["predictions"]
    conditions = condition_columns(rows)
    summary = ["response", "probability", "mean_rt", *quantile_columns(rows)]
    caption = (
        "Exact predictions. The mean RT and the quantiles (q10 is the 10% one) are in seconds."
    )
    formats = dict.fromkeys(conditions, words.level) | {"probability": "{:.3f}".format}
    return table(caption, rows[["model", *conditions, *summary]], "predictions", formats)


def trials(view: View) -> Table:
    rows = view["trials"]
    conditions = condition_columns(rows)
    cells = rows.assign(response=rows["response"] == 1).groupby(conditions or (lambda _: 0))
    frame = cells.agg(n=("rt", "size"), response=("response", "mean"), mean_rt=("rt", "mean"))
    frame = frame.reset_index(drop=not conditions).rename(columns={"response": "upper responses"})
    formats = dict.fromkeys(conditions, words.level) | {"upper responses": words.percent}
    return table("The simulated trials, with RTs in seconds.", frame, "trials", formats)


def ledger(view: View) -> Table | None:
    if not (total := view.run["ledger"]):
        return None
    accounts = total["subjects"].values()
    fates = {"Read": [each["read"] for each in accounts]}
    for why in total["dropped"]:
        fates[f"Dropped: {why}"] = [each["dropped"].get(why, 0) for each in accounts]
    fates["Used"] = [each["used"] for each in accounts]
    frame = pd.DataFrame(
        [(fate, sum(counts), min(counts), max(counts)) for fate, counts in fates.items()],
        columns=["rows", "in all", "fewest for a subject", "most for a subject"],
    )
    caption = f"What became of each row of the {'simulated ' * view.simulated}data."
    return table(caption, frame if len(accounts) > 1 else frame.iloc[:, :2], "")
