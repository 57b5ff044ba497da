"""The tables of hierarchical fits, as a report shows them."""

from collections.abc import Iterator

import pandas as pd

from ddmlab.analyses.hierarchical.quantities import CONTRAST, CORRELATION, MEAN, SD, SLOPE
from ddmlab.analyses.hierarchical.view import PosteriorView, probability, rhat
from ddmlab.report.sections import Section
from ddmlab.report.text_table import TextTable, table

_NAMES = ["group", "parameter", "level"]
_SIGN = "probability above 0"


def of_population(view: PosteriorView, model: str, folded: bool) -> Iterator[TextTable]:
    def rows_of(*statistics: str) -> pd.DataFrame:
        rows = pd.concat([view.statistics(model, x) for x in statistics])
        was_asked = rows["parameter"].isin(view.written_contrasts) | (rows["statistic"] == SLOPE)
        rows = pd.concat([rows[was_asked], rows[~was_asked]]).rename(columns={"p_positive": _SIGN})
        return rows.assign(estimate=[view.amount(row) for row in rows.itertuples()])

    means = rows_of(MEAN)[[*_NAMES, "estimate"]].rename(columns={"estimate": "mean"})
    sds = rows_of(SD)[[*_NAMES, "estimate"]].rename(columns={"estimate": "SD across subjects"})
    caption = f"The population under `{model}`, with 95% intervals."
    yield table(caption, means.merge(sds, how="left"), "posterior", folded=folded)
    for title, statistics, is_detail in (
        ("Contrasts and slopes", (CONTRAST, SLOPE), folded),
        ("Correlations across subjects", (CORRELATION,), True),
    ):
        if len(rows := rows_of(*statistics)):
            caption = f"{title} under `{model}`, with 95% intervals."
            shown = rows[[*_NAMES, "versus", "estimate", _SIGN]]
            yield table(caption, shown, "posterior", {_SIGN: probability}, folded=is_detail)


def of_subjects(view: PosteriorView, model: str) -> TextTable:
    rows = view.rows("posterior_subjects", model=model).drop(columns=["model", "ess", "rhat"])
    caption = (
        f"Each subject's estimates under `{model}`. Lower and upper are the ends of the 95% "
        "interval, and alone is the estimate without the other subjects."
    )
    return table(caption, rows, "posterior_subjects", folded=True)


def of_loo(view: PosteriorView) -> TextTable:
    headings = {"difference": "less the best", "se": "standard error", "bad_k": "unreliable trials"}
    caption = (
        "The models by LOO, the best first. A difference within two standard errors does not tell "
        "two models apart."
    )
    return table(caption, view["loo"].rename(columns=headings), "loo", section=Section.COMPARISON)


def of_sampling(view: PosteriorView) -> TextTable:
    headings = {"warm_up": "warm-up", "least_ess": "least ESS", "largest_rhat": "largest R-hat"}
    rows = view["sampling"].drop(columns="message").rename(columns=headings)
    formats = {"least ESS": "{:,.0f}".format, "largest R-hat": rhat}
    caption = "The chains of each model. Warm-up and iterations are each chain's steps."
    is_detail = not view.unconverged
    return table(caption, rows, "sampling", formats, section=Section.FIT, folded=is_detail)


def of_priors(view: PosteriorView) -> TextTable:
    caption = (
        "The priors, in each parameter's own units. Lower and upper hold the population's median "
        "with 95% probability, and SD is how much subjects were expected to differ."
    )
    rows = view["priors"].rename(columns={"at_time": "at time (s)"})
    return table(caption, rows, "priors", folded=True)
