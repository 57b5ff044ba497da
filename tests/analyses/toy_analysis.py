"""A whole analysis in one file, as CONTRIBUTING.md describes it: each subject's fastest RTs."""

from functools import partial

import attrs
import pandas as pd

from ddmlab.analyses.protocol import Analysis, Need, Plan
from ddmlab.errors import UserError
from ddmlab.report.chapter import Chapter
from ddmlab.report.figures.panels import Panel, PanelFigure
from ddmlab.report.text_table import table
from ddmlab.results.tables import Table

EDGES = Table("edges", labels="subject", values="edge")


@attrs.frozen
class EdgeSection:
    share: float = 0.05


@attrs.define
class EdgePlan(Plan):
    section: EdgeSection
    trials: pd.DataFrame

    def outline(self):
        yield f"Edge: the {self.section.share:g} quantile"

    def run(self, runner):
        edges = self.trials.groupby("subject")["rt"].quantile(self.section.share)
        yield EDGES, edges.rename("edge").reset_index()


def plan(section, setup):
    if not 0 < section.share < 1:
        raise UserError("Give a share between 0 and 1.", ("edge", "share"))
    return EdgePlan(section, setup.trials.table)


class EdgeChapter(Chapter):
    main_table = "edges"

    def finding(self):
        yield f"the earliest leading edge is {self['edges']['edge'].min():.2f} s"

    def tables(self):
        yield table("Each subject's leading edge.", self["edges"], "edges")

    def figures(self):
        draw = partial(_draw, self["edges"])
        yield PanelFigure("edges", "The leading edges, in seconds.", [Panel(draw)])

    def methods(self, cite):
        yield f"The leading edge was the {self.setting('edge', 'share'):g} quantile."


def _draw(edges, ax):
    ax.plot(edges["subject"], edges["edge"], "o")


EDGE = Analysis("edge", EdgeSection, (EDGES,), plan, f"{__name__}:EdgeChapter", needs=Need.FITS)
