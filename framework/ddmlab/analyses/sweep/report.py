"""What a sweep adds to a report."""

from collections.abc import Iterator
from typing import Any

from ddmlab.analyses.collapse.report import COLLAPSE_TERMS
from ddmlab.analyses.fit.methods import fitting_sentences
from ddmlab.analyses.fit.report import convergence
from ddmlab.analyses.simulate.report import trial_counts
from ddmlab.analyses.sweep import collapse_report, finding, text_tables
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.report import words
from ddmlab.report.chapter import Chapter, Check
from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.references import RATCLIFF_2013, Citations
from ddmlab.report.rows import distinct
from ddmlab.report.text_table import TextTable
from ddmlab.report.words import count, listed, names, only_if

_MOST_SWEEP_FITS = 20_000
_ENOUGH_REPLICATES = 100  # with which a share is good to 10 points, 19 times in 20


class SweepChapter(SweepView, Chapter):
    main_table = "bias"
    terms = COLLAPSE_TERMS | {
        "grid point": "A grid point is one set of true values from which data are made.",
        "[Gg]enerating model": "A generating model makes the data, to which others are fitted.",
        "[Rr]eplicate": "A replicate is one simulated data set.",
    }

    def finding(self) -> list[str]:
        of_collapse = collapse_report.finding(self) if self.has("verdict_power") else []
        if self.has("power"):
            return of_collapse + finding.of_power(self)
        return of_collapse or finding.of_misses(self)

    def checks(self) -> Iterator[Check]:
        if self.setting("sweep", "data") == "exact":
            yield Check("the predictions are exact, so chance plays no part", passed=True)
        else:
            replicates = self.setting("sweep", "replicates")
            are_few = replicates < _ENOUGH_REPLICATES
            basis = only_if(are_few, "only ") + count(replicates, "simulated data set")
            yield Check(f"each result rests on {basis}", passed=not are_few)
        if _count_fits(self) <= _MOST_SWEEP_FITS:
            yield convergence(self[self.sweep_table("fits")], "the sweep's search")

    def cautions(self) -> Iterator[str]:
        if _count_fits(self) > _MOST_SWEEP_FITS:
            yield (
                f"The column `converged` of {self.sweep_table('fits')}.csv says whether each of "
                "the sweep's searches converged."
            )

    def figures(self) -> Iterator[PanelFigure]:
        from ddmlab.analyses.sweep.figures import of_sweep

        if self.has("verdict_power"):
            yield from collapse_report.figures(self)
        yield from of_sweep(self)

    def tables(self) -> Iterator[TextTable]:
        if self.has("verdict_power"):
            yield from collapse_report.tables(self)
        yield from text_tables.of_sweep(self)

    def data_methods(self) -> Iterator[str]:
        if self.setting("sweep", "data") != "exact" and "trials" not in self.grid_keys:
            yield from trial_counts(self)

    def methods(self, cite: Citations) -> Iterator[str]:
        yield from _recovery_study(self, cite)
        if not self.fitted:
            has_trials = self.setting("sweep", "data") != "exact"
            yield from fitting_sentences(self, cite, has_trials)
        if self.has("verdict_power"):
            yield from collapse_report.methods(self, cite)


def _count_fits(view: SweepView) -> int:
    every = view.in_all_scenarios("bias")
    keys = [key for key in ("scenario", "point", "generating", "model") if key in every]
    return every.drop_duplicates(keys)["replicates"].sum()


def _recovery_study(view: SweepView, cite: Citations) -> Iterator[str]:
    sweep, bias = view.study["sweep"], view["bias"]
    generating, recovered = distinct(bias, "generating"), distinct(bias, "model")
    data = "the exact predictions of"
    if sweep["data"] != "exact":
        data = f"{count(sweep['replicates'], 'data set')} simulated from"
    grid = only_if(len(view.points) > 1, f", at each of {len(view.points):,} grid points")
    were = "was" if len(recovered) == 1 else "were"
    sources = f"each of {names(generating)}" if len(generating) > 1 else names(generating)
    yield f"In a recovery study, {names(recovered)} {were} fitted to {data} {sources}{grid}."
    if view.grid_keys:
        values = (
            f"`{key}` ({_values(sorted(bias[key].dropna().unique().tolist()))})"
            for key in view.grid_keys
        )
        yield f"The grid set {listed(values)}, in place of any values given above."
    start = "the true values" if sweep["start"] == "truth" else "points derived from the data"
    yield (
        f"Its searches began at {start}. A parameter was missed where its {view.estimate}, at "
        f"any level, was more than {view.tolerance} from the true value "
        f"(cf. {cite(RATCLIFF_2013)})."
    )


def _values(values: list[Any]) -> str:
    shown = list(map(words.level, values))
    if len(shown) <= 5:
        return ", ".join(shown)
    return f"{len(shown)} values from {shown[0]} to {shown[-1]}"
