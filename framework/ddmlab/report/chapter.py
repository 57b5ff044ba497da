"""What one analysis adds to a report."""

from collections.abc import Iterable
from typing import ClassVar

from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.references import Citations
from ddmlab.report.text_table import TextTable
from ddmlab.report.view import View


class Chapter(View):
    """Every part is optional. Import plots inside `figures`, as matplotlib is slow to load."""

    main_table: ClassVar[str]
    prominence: ClassVar[int] = 1
    """The higher comes first. At 0, its finding is given only if no other chapter has one."""
    is_about_data: ClassVar[bool] = False
    """If so, the finding says when its data are simulated or averaged."""
    fits_each_subject: ClassVar[bool] = False
    """If so, its data are never averaged."""
    compares_scenarios: ClassVar[bool] = False

    def has_results(self) -> bool:
        """Without them, nothing else is asked of it."""
        return self.has(self.main_table)

    def finding(self) -> Iterable[str]:
        """Sentences of the report's first paragraph, with no capital or full stop."""
        return ()

    def caveats(self) -> Iterable[str]:
        """Like `finding`, for what ends that paragraph."""
        return ()

    def cautions(self) -> Iterable[str]:
        return ()

    def figures(self) -> Iterable[PanelFigure]:
        return ()

    def tables(self) -> Iterable[TextTable]:
        """The most telling one first."""
        return ()

    def data_methods(self) -> Iterable[str]:
        """Sentences for the paragraph on the data."""
        return ()

    def methods(self, cite: Citations) -> Iterable[str]:
        return ()
