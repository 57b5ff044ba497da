"""What one analysis adds to a report."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

import attrs

from ddmlab.report.figures.panels import PanelFigure
from ddmlab.report.references import Citations
from ddmlab.report.sections import Section
from ddmlab.report.text_table import TextTable
from ddmlab.report.view import View


@attrs.frozen
class Check:
    """One reason to trust the finding or, if it has not `passed`, to doubt it."""

    sentence: str
    passed: bool = False


class Chapter(View):
    """Every part is optional. Import plots inside `figures`, as matplotlib is slow to load.

    The most prominent chapter with a finding leads the report. The first screen has its finding,
    its first figure, and the checks of every chapter.
    """

    main_table: ClassVar[str]
    prominence: ClassVar[int] = 1
    """The higher comes first. At 0, its finding is given only if no other chapter has one."""
    section: ClassVar[Section] = Section.ESTIMATES
    """Where its figures and tables go, unless they say otherwise."""
    terms: ClassVar[Mapping[str, str]] = {}
    """A pattern for each term that it uses, and a sentence that defines the term."""
    is_about_data: ClassVar[bool] = False
    """If so, the finding says when its data are simulated or averaged."""
    cautions_table: ClassVar[str] = ""
    """The one that holds all of its cautions, if they can be too many to show."""
    compares_scenarios: ClassVar[bool] = False

    def has_results(self) -> bool:
        """Without them, nothing else is asked of it."""
        return self.has(self.main_table)

    def is_about_averages(self) -> bool:
        return False

    def finding(self) -> Iterable[str]:
        """Sentences with no capital or full stop. The first is the answer."""
        return ()

    def checks(self) -> Iterable[Check]:
        """How far the finding can be trusted, in two or three sentences like its own."""
        return ()

    def cautions(self) -> Iterable[str]:
        """Details that a reader should know, as whole sentences, the gravest first."""
        return ()

    def figures(self) -> Iterable[PanelFigure]:
        """The one that shows the answer first."""
        return ()

    def tables(self) -> Iterable[TextTable]:
        """The most telling one first."""
        return ()

    def data_methods(self) -> Iterable[str]:
        """Sentences for the paragraph on the data."""
        return ()

    def methods(self, cite: Citations) -> Iterable[str]:
        return ()
