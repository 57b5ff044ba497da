"""What the `collapse` analysis of a sweep adds to the report."""

from collections.abc import Iterator

import pandas as pd

from ddmlab.analyses.collapse.methods import method_sentences
from ddmlab.analyses.collapse.rule import CollapseVerdict
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.report import words
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.references import Citations
from ddmlab.report.rows import condition_label, distinct, split
from ddmlab.report.text_table import TextTable, table
from ddmlab.report.words import count, only_if, percent, span

_MOST_PANELS = 6
_OFTEN = 0.2  # as a share of the studies


def finding(view: SweepView) -> list[str]:
    """For the largest studies: how often the verdict is `collapse`, without one and with one."""
    power, smallest = view["verdict_power"], view.setting("sweep", "collapse")["smallest"]
    keys = ["point", "generating", "level"]
    truths = view["variant_bias"].drop_duplicates(keys)[[*keys, "truth"]]
    power, size = power.merge(truths, on=keys), power["subjects"].max()
    found, fragile = (
        power[power["verdict"] == each]
        for each in (CollapseVerdict.COLLAPSE, CollapseVerdict.FRAGILE)
    )
    largest = found[found["subjects"] == size]
    parts = [
        f"in {span(rows['share'])} where the bounds truly lose {span(rows['truth'])}"
        for rows in (largest[largest["truth"] <= smallest], largest[largest["truth"] > smallest])
        if len(rows)
    ]
    studies = f"in simulated studies of {count(size, 'subject')}"
    answer = f"{studies}, the verdict is `collapse` {', and '.join(parts)}"
    needless = fragile[(fragile["subjects"] == size) & (fragile["truth"] <= smallest)]
    return [answer, *_needed(view, found), *_of_fragile(needless, size)]


def _of_fragile(rows: pd.DataFrame, size: int) -> Iterator[str]:
    if (rows["share"] > _OFTEN).any():
        yield (
            f"where the bounds truly lose {span(rows['truth'])}, {span(rows['share'])} of the "
            f"studies of {size:,} end as `fragile`, since a variant overstates the loss"
        )


def _needed(view: SweepView, found: pd.DataFrame) -> Iterator[str]:
    """The smallest study that finds each true collapse four times in five."""
    smallest = view.setting("sweep", "collapse")["smallest"]
    enough = found[(found["truth"] > smallest) & (found["share"] >= 0.8)]
    fewest = enough.sort_values("subjects", kind="stable").drop_duplicates(cases := view.cases)
    if len(fewest) and found["subjects"].nunique() > 1:
        varying = [name for name in cases if found[name].nunique() > 1]
        sizes = (
            count(row["subjects"], "subject")
            + only_if(varying, f" ({condition_label({name: row[name] for name in varying})})")
            for row in fewest.to_dict("records")
        )
        yield f"it finds the collapse at least 80% of the time with {words.listed(sizes, 4, 'or')}"


def figures(view: SweepView) -> Iterator[PanelFigure]:
    from ddmlab.analyses.sweep.plots.collapse import variant_bias, verdict_power

    if len(distinct(view["verdict_power"], "subjects")) > 1:
        caption = "How often the verdict is `collapse`, in studies of each size."
        yield PanelFigure("verdict_power", caption, [panel(verdict_power, view)], height=2.8)
    bias = view["variant_bias"]
    varying = [key for key in view.grid_keys if bias[key].nunique() > 1]
    points = [rows.iloc[0] for _, rows in split(bias, ["point"])]
    panels = [
        panel(variant_bias, view, condition_label(row[varying].to_dict()), point=row["point"])
        for row in points[:_MOST_PANELS]
    ]
    caption = (
        "The share of the bound that each variant finds to be lost, with the 95% interval of its "
        "mean. A black bar is the truth. A hollow variant fits decisively worse, and does not "
        f"stand.{words.first_of(len(panels), len(points), 'point')}"
    )
    height = 1 + 0.4 * len(bias.drop_duplicates(["generating", "level"]))
    yield PanelFigure("variant_bias", caption, panels, 2, min(height, 8), alike=True)


def tables(view: SweepView) -> Iterator[TextTable]:
    power, bias = view["verdict_power"], view["variant_bias"]
    cases = [name for name in view.cases if power[name].nunique(dropna=False) > 1]
    formats = dict.fromkeys(view.grid_keys, words.level)
    frame = power[power["verdict"] == CollapseVerdict.COLLAPSE][[*cases, "subjects"]]
    for verdict in CollapseVerdict:
        frame[verdict.value] = power["share"][power["verdict"] == verdict].to_numpy()
    shares = dict.fromkeys([*CollapseVerdict, "truth", "share_lost", "lower", "upper"], percent)
    caption = "The verdicts of the `collapse` analysis, as shares of the simulated studies."
    yield table(caption, frame, "verdict_power", formats | shares)
    frame = bias[[*cases, "variant", "truth", "share_lost", "lower", "upper", "standing"]]
    caption = "The mean share lost under each variant."
    yield table(caption, frame, "variant_bias", formats | shares, folded=True)


def methods(view: SweepView, cite: Citations) -> Iterator[str]:
    keys = view.setting("sweep", "collapse")
    yield from method_sentences(keys, True, cite)
    yield (
        f"At each point, studies of {words.listed(map(str, keys['subjects']), last='or')} subjects "
        "were drawn with replacement from the simulated data sets, and each was given a verdict."
    )
