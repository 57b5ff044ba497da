"""Results as the text and plots of a sweep read them."""

from functools import cached_property

from ddmlab.analyses.fit.view import FitView
from ddmlab.report.rows import distinct


class SweepView(FitView):
    def sweep_table(self, name: str) -> str:
        """The name of a sweep's table, where another analysis may have taken the plain one."""
        return f"sweep_{name}" if self.results.has_table(f"sweep_{name}") else name

    @property
    def tolerance(self) -> str:
        return f"{100 * self.setting('sweep', 'tolerance'):g}%"

    @property
    def estimate(self) -> str:
        """What each parameter is judged by."""
        return "median estimate" if self.setting("sweep", "replicates") > 1 else "estimate"

    @cached_property
    def grid_keys(self) -> list[str]:
        columns = list(self["bias"].columns)
        return columns[1 : columns.index("generating")] if columns else []

    @property
    def cases(self) -> list[str]:
        """The columns that tell apart the pools of a sweep's `collapse` analysis."""
        return [*self.grid_keys, "generating", "level"]

    @cached_property
    def points(self) -> list[int]:
        return distinct(self["bias"], "point")
