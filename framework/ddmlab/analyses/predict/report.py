"""What exact predictions add to a report. Beside fits, they are in the tables alone."""

from collections.abc import Iterator

from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.chapter import Chapter
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.rows import condition_columns, distinct, quantile_columns
from ddmlab.report.sections import Section
from ddmlab.report.text_table import TextTable, table
from ddmlab.report.words import count, names


class PredictChapter(FitView, Chapter):
    main_table = "distributions"
    prominence = 0
    section = Section.PREDICTIONS

    def has_results(self) -> bool:
        return self.has("distributions") and not self.fitted

    def finding(self) -> Iterator[str]:
        rows = self["predictions"]
        upper = rows[rows["response"] == "upper"]
        conditions = len(upper) // upper["model"].nunique()
        span = words.span(upper["probability"])
        where = f" across {count(conditions, 'condition')}" if condition_columns(rows) else ""
        models = names(distinct(rows, "model"), 4)
        responses = f"{self.name_of('upper')} responses"
        yield f"the exact predictions of {models} have {span} {responses}{where}"

    def figures(self) -> Iterator[PanelFigure]:
        from ddmlab.analyses.fit.figures.predictions import of_predictions

        return of_predictions(self)

    def tables(self) -> Iterator[TextTable]:
        rows = self["predictions"]
        conditions = condition_columns(rows)
        summary = ["response", "probability", "mean_rt", *quantile_columns(rows)]
        caption = (
            "Exact predictions. The mean RT and the quantiles (q10 is the 10% one) are in seconds."
        )
        formats = dict.fromkeys(conditions, words.level) | {"probability": "{:.3f}".format}
        yield table(caption, rows[["model", *conditions, *summary]], "predictions", formats)
