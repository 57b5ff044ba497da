"""What simulated trials add to a report."""

from collections.abc import Iterator

from ddmlab.analyses.fit.view import FitView
from ddmlab.report import words
from ddmlab.report.chapter import Chapter
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.rows import condition_columns
from ddmlab.report.sections import Section
from ddmlab.report.text_table import TextTable, table
from ddmlab.report.words import count, percent


class SimulateChapter(FitView, Chapter):
    main_table = "trials"
    prominence = 0
    section = Section.PREDICTIONS

    def finding(self) -> Iterator[str]:
        trials = self["trials"]
        share = percent((trials["response"] == 1).mean())
        yield (
            f"the {count(len(trials), 'simulated trial')} have {share} upper responses "
            f"and a mean RT of {words.number(trials['rt'].mean())} s"
        )

    def figures(self) -> Iterator[PanelFigure]:
        from ddmlab.analyses.simulate.figures import of_trials

        if not self.fitted:
            yield from of_trials(self)

    def tables(self) -> Iterator[TextTable]:
        if self.fitted:
            return
        rows = self["trials"]
        conditions = condition_columns(rows)
        cells = rows.assign(response=rows["response"] == 1).groupby(conditions or (lambda _: 0))
        frame = cells.agg(n=("rt", "size"), response=("response", "mean"), mean_rt=("rt", "mean"))
        frame = frame.reset_index(drop=not conditions)
        frame = frame.rename(columns={"response": "upper responses"})
        formats = dict.fromkeys(conditions, words.level) | {"upper responses": words.percent}
        yield table("The simulated trials, with RTs in seconds.", frame, "trials", formats)

    def data_methods(self) -> Iterator[str]:
        yield f"Trials were simulated from the model `{self.setting('simulate', 'model')}`."
        yield from trial_counts(self)


def trial_counts(view: FitView) -> Iterator[str]:
    if trials := view.setting("design", "trials"):
        shown = f"`{trials}`" if isinstance(trials, str) else f"{trials:,.0f}"
        yield f"Each simulated subject had {shown} trials in each condition."
