"""What the fits add to a report."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

import pandas as pd

from ddmlab.analyses.fit import finding, text_tables
from ddmlab.analyses.fit.effects import Effect, clear_effects
from ddmlab.analyses.fit.methods import fitting_sentences, interval_sentences, pooling_sentences
from ddmlab.analyses.fit.misfit_finding import of_misfit
from ddmlab.analyses.fit.terms import TERMS
from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.chapter import Chapter, Check
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.references import Citations
from ddmlab.report.rows import distinct
from ddmlab.report.sections import Section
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
    section = Section.FIT
    terms = TERMS
    is_about_data = True
    cautions_table = "diagnoses"

    @cached_property
    def _effects(self) -> list[Effect]:
        return clear_effects(self)

    def is_about_averages(self) -> bool:
        return self.averaged

    def finding(self) -> list[str]:
        return finding.of_fits(self, self._effects)

    def checks(self) -> Iterator[Check]:
        yield from of_misfit(self)
        yield convergence(self["fits"])

    def cautions(self) -> Iterator[str]:
        if self.has("diagnoses"):
            notes = self["diagnoses"].assign(about=lambda rows: "`" + rows["model"] + "`")
            for _, rows in sorted(notes.groupby("kind"), key=lambda x: _GRAVEST_FIRST.get(x[0], 0)):
                yield from (f"{note}." for note in grouped_notes(self, rows))

    def figures(self) -> Iterator[PanelFigure]:
        from ddmlab.analyses.fit.figures import bounds, estimates, predictions

        openers = [estimates.of_parameters(self, self._effects), estimates.of_ranking(self)]
        if finding.leads_with_ranking(self, self._effects):
            openers.reverse()
        yield from chain(*openers)
        yield from predictions.of_predictions(self)
        yield from bounds.of_bounds(self)

    def tables(self) -> Iterator[TextTable]:
        if len(self.ranking):
            yield text_tables.ranking(self)
        if self["parameters"]["free"].any():
            yield text_tables.estimates(self)
        if self.has("contrasts"):
            yield from text_tables.differences(self, "contrasts", "Contrasts within subjects")
        yield text_tables.goodness(self)
        if self.has("groups"):
            yield from text_tables.differences(self, "groups", "Differences between groups")

    def methods(self, cite: Citations) -> Iterable[str]:
        return [
            *fitting_sentences(self, cite),
            *interval_sentences(self, cite),
            *pooling_sentences(self),
        ]


def convergence(fits: pd.DataFrame, whose: str = "the search") -> Check:
    search, total = f"{whose} for the best estimates", count(len(fits), "fit")
    if stopped := (~fits["converged"].astype(bool)).sum():
        return Check(f"{search} did not converge in {stopped:,} of {total}")
    where = {1: "", 2: " in both fits"}.get(len(fits), f" in all {total}")
    return Check(f"{search} converged{where}", passed=True)


def grouped_notes(view: FitView, table: pd.DataFrame) -> Iterator[str]:
    """One note for the messages that differ only in their numbers, the commonest first."""
    gist = table["message"].map(words.without_numbers)
    groups = [rows for _, rows in table.groupby(["parameter", gist], sort=False)]
    for rows in sorted(groups, key=len, reverse=True):
        whom = (
            about + _subjects(view, distinct(own, "subject"))
            for about, own in rows.groupby("about", sort=False)
        )
        message = rows["message"].iloc[0].removesuffix(".")
        varies = ", with other numbers," if rows["message"].nunique() > 1 else ""
        yield f"{message}. This holds{varies} for {words.listed(whom)}"


def _subjects(view: FitView, subjects: list[str]) -> str:
    if len(view.subjects) == 1:
        return ""
    if len(subjects) <= 3:
        return f" ({view.unit}{'s' if len(subjects) > 1 else ''} {words.listed(subjects)})"
    return f" ({len(subjects)} of {words.count(len(view.subjects), view.unit)})"
