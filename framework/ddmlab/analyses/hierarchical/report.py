"""What hierarchical fits add to a report. A posterior that has not converged is never shown."""

from collections.abc import Iterator
from functools import cached_property

from ddmlab.analyses.hierarchical import checks, finding, methods, text_tables
from ddmlab.analyses.hierarchical.effects import PosteriorEffect
from ddmlab.analyses.hierarchical.terms import POSTERIOR_TERMS
from ddmlab.analyses.hierarchical.view import PosteriorView
from ddmlab.report.chapter import Chapter, Check
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.references import Citations
from ddmlab.report.text_table import TextTable

_MOST_MODELS_IN_TABLES = 4


class HierarchicalChapter(PosteriorView, Chapter):
    main_table = "sampling"
    prominence = 4
    terms = POSTERIOR_TERMS
    is_about_data = True

    @cached_property
    def _effects(self) -> tuple[list[PosteriorEffect], list[PosteriorEffect]]:
        return finding.effects_in_order(self)

    def finding(self) -> Iterator[str]:
        return finding.of_posteriors(self, *self._effects)

    def checks(self) -> Iterator[Check]:
        yield from checks.of_chains(self)
        if self.converged:
            yield from checks.of_predictions(self, self.converged[0])
        yield from checks.of_loo(self)

    def cautions(self) -> Iterator[str]:
        return checks.cautions(self)

    def figures(self) -> Iterator[PanelFigure]:
        from ddmlab.analyses.hierarchical import figures

        if self.converged:
            best, (first, last) = self.converged[0], self._effects
            openers = [*figures.of_effects(self, first + last), *figures.of_loo(self)]
            yield from openers if first else reversed(openers)
            yield figures.of_means(self, best)
            yield from figures.of_bounds(self)
            yield figures.of_shrinkage(self, best)
            yield from figures.of_predictions(self, best)
        yield figures.of_traces(self)

    def tables(self) -> Iterator[TextTable]:
        for i, model in enumerate(self.converged[:_MOST_MODELS_IN_TABLES]):
            yield from text_tables.of_population(self, model, folded=i > 0)
        if self.converged:
            yield text_tables.of_subjects(self, self.converged[0])
        if self.has("loo"):
            yield text_tables.of_loo(self)
        yield text_tables.of_sampling(self)
        yield text_tables.of_priors(self)

    def methods(self, cite: Citations) -> Iterator[str]:
        yield from methods.of_population(self)
        yield from methods.of_priors(self, cite)
        yield from methods.of_sampling(self, cite)
