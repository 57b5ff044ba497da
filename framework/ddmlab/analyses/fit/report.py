"""What the fits add to a report."""

from collections.abc import Iterable, Iterator

import pandas as pd

from ddmlab.analyses.fit import finding, text_tables
from ddmlab.analyses.fit.methods import fitting_sentences, interval_sentences, pooling_sentences
from ddmlab.analyses.fit.misfit_finding import of_misfit
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.chapter import Chapter
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.references import (
    Citations,
)
from ddmlab.report.rows import (
    distinct,
)
from ddmlab.report.text_table import TextTable
from ddmlab.report.words import count

_GRAVEST_FIRST = {
    "one_trial": -3,
    "not_converged": -2,
    "misfit": -1,
    "starts_disagreed": 1,
    "at_limit": 2,
}


class FitChapter(FitView, Chapter):
    main_table = "observed"
    prominence = 3
    is_about_data = True

    def finding(self) -> Iterator[str]:
        clauses = finding.of_population(self)
        # For one subject, a selector's verdict says all that a ranking would.
        if len(self.subjects) > 1 or not self.has("comparison"):
            clauses += finding.of_ranking(self)
        yield from clauses or [finding.of_fits(self)] * (not self.has("comparison"))

    def caveats(self) -> Iterator[str]:
        yield from of_misfit(self)
        if unconverged := (~self["fits"]["converged"].astype(bool)).sum():
            yield f"{count(unconverged, 'fit')} did not converge"
        if skipped := self.results.skipped:
            yield f"{count(len(skipped), 'subject')} could not be fitted"

    def cautions(self) -> Iterator[str]:
        if self.has("diagnoses"):
            notes = self["diagnoses"].assign(about=lambda rows: "`" + rows["model"] + "`")
            for _, rows in sorted(notes.groupby("kind"), key=lambda x: _GRAVEST_FIRST.get(x[0], 0)):
                yield from (f"{note}." for note in grouped_notes(self, rows))

    def figures(self) -> Iterator[PanelFigure]:
        from ddmlab.analyses.fit import figures

        yield from figures.of_bounds(self)
        yield from figures.of_predictions(self)
        yield from figures.of_subjects(self)

    def tables(self) -> Iterator[TextTable]:
        if len(self.ranking):
            yield text_tables.ranking(self)
        if self["parameters"]["free"].any():
            yield text_tables.estimates(self)
        if self.has("contrasts"):
            yield text_tables.differences(self, "contrasts", "Contrasts within subjects")
        yield text_tables.goodness(self)
        if self.has("groups"):
            yield text_tables.differences(self, "groups", "Differences between groups")

    def methods(self, cite: Citations) -> Iterable[str]:
        return [
            *fitting_sentences(self, cite),
            *interval_sentences(self, cite),
            *pooling_sentences(self),
        ]


def grouped_notes(view: FitView, table: pd.DataFrame) -> Iterator[str]:
    """One note for the messages that differ only in their numbers, the commonest first."""
    gist = table["message"].map(words.without_numbers)
    groups = [rows for _, rows in table.groupby(["parameter", gist], sort=False)]
    for rows in sorted(groups, key=len, reverse=True):
        whom = (
            about + _subjects(view, distinct(own, "subject"))
            for about, own in rows.groupby("about", sort=False)
        )
        example = ", for example" * (rows["message"].nunique() > 1)
        yield f"{words.listed(whom)}{example}: {rows['message'].iloc[0].removesuffix('.')}"


def _subjects(view: FitView, subjects: list[str]) -> str:
    if len(view.subjects) == 1:
        return ""
    if len(subjects) <= 3:
        return f" ({view.unit}{'s' * (len(subjects) > 1)} {words.listed(subjects)})"
    return f" ({len(subjects)} of {words.count(len(view.subjects), view.unit)})"
