"""What a comparison adds to a report. Each selector brings its own methods."""

from collections.abc import Iterator

from ddmlab.analyses.compare.finding import of_comparison
from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.compare.text_tables import verdicts
from ddmlab.analyses.fit.report import grouped_notes
from ddmlab.analyses.fit.terms import TERMS
from ddmlab.analyses.fit.view import FitView
from ddmlab.interfaces.selector import Verdict
from ddmlab.report import words
from ddmlab.report.chapter import Chapter, Check
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.sections import Section
from ddmlab.report.text_table import TextTable

_RELIABLE = 0.8


class CompareChapter(FitView, Chapter):
    main_table = "comparison"
    prominence = 2
    section = Section.COMPARISON
    terms = TERMS
    is_about_data = True
    cautions_table = "comparison"
    compares_scenarios = True

    def has_results(self) -> bool:
        return not self.in_all_scenarios("comparison").empty

    def is_about_averages(self) -> bool:
        return self.averaged

    def finding(self) -> list[str]:
        return of_comparison(self) if self.has("comparison") else []

    def checks(self) -> Iterator[Check]:
        if (rows := self["comparison"]).empty:
            return
        decided = rows[rows["winner"] != Verdict.UNDECIDED]
        favourites = decided.groupby([*PAIR, "selector"])["winner"].agg(lambda x: x.mode().iloc[0])
        if (favourites.groupby(PAIR).nunique() > 1).any():
            yield Check("the selectors disagree, so the better model is a matter of the rule")
        rows = rows.reindex(columns=["selector", "accuracy"])
        for selector, accuracy in rows.groupby("selector")["accuracy"].mean().dropna().items():
            yield Check(
                f"{self.plugin_label(selector)} picks the true model for {words.percent(accuracy)} "
                "of the data sets that it simulates",
                passed=accuracy >= _RELIABLE,
            )

    def cautions(self) -> Iterator[str]:
        said = self["comparison"][self["comparison"]["message"].fillna("") != ""]
        for (selector, a, b), rows in said.groupby(["selector", *PAIR], sort=False):
            about = f"{self.plugin_label(selector)} on `{a}` and `{b}`"
            notes = grouped_notes(self, rows.assign(about=about, parameter=""))
            yield from map(words.sentence, notes)

    def figures(self) -> Iterator[PanelFigure]:
        from ddmlab.analyses.compare import figures

        if self.has("comparison"):
            yield from figures.of_cross_fitting(self)
            yield from figures.of_verdicts(self)
            yield from figures.of_mimicry(self)

    def tables(self) -> Iterator[TextTable]:
        return verdicts(self)
