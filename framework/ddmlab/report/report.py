"""The chapters of some results, put together."""

from collections.abc import Iterable, Iterator
from pkgutil import resolve_name

from rich.console import Group

from ddmlab.report import words
from ddmlab.report.chapter import Chapter
from ddmlab.report.summary import plain_text, terminal_summary
from ddmlab.report.text_table import TextTable
from ddmlab.report.view import View
from ddmlab.results.results import Results

_MOST_NOTES = 20


class Report:
    def __init__(self, chapters: Iterable[str], results: Results) -> None:
        self.view = View(results)
        every: list[Chapter] = [resolve_name(name)(results) for name in chapters]
        self.chapters = [each for each in every if each.has_results()]
        """In the order in which they were run."""
        self.by_prominence = sorted(self.chapters, key=lambda each: -each.prominence)

    def finding(self) -> str:
        return " ".join(self.sentences())

    def sentences(self) -> list[str]:
        said = {each: own for each in self.by_prominence if (own := list(each.finding()))}
        speakers = [each for each in said if each.prominence] or list(said)
        clauses, told = [], ""
        for each in speakers:
            first, *rest = said[each]
            if (kind := self._kind_of_data(each)) not in ("", told):
                first, told = f"in {kind} data, {first}", kind
            clauses += [first, *rest]
        clauses = clauses or ["the study gave no results"]
        clauses += (caveat for each in self.by_prominence for caveat in each.caveats())
        scenarios = self.view.scenarios[1:]
        if scenarios and not any(each.compares_scenarios for each in speakers):
            clauses.append(f"the tables also hold the results under {words.names(scenarios, 4)}")
        if failures := len(self.view.run["failures"]):
            clauses.append(f"{words.count(failures, 'job')} failed")
        return list(map(words.sentence, clauses))

    def _kind_of_data(self, chapter: Chapter) -> str:
        averaged = self.view.setting("fit", "level") == "average" and not chapter.fits_each_subject
        kinds = ["averaged"] * averaged + ["simulated"] * self.view.run["simulated"]
        return " ".join(kinds) if chapter.is_about_data else ""

    def cautions(self) -> list[str]:
        return [*self.omissions(), *self.diagnoses()]

    def diagnoses(self) -> list[str]:
        notes = [note for each in self.by_prominence for note in each.cautions()]
        return _cut(notes, "diagnoses.csv")

    def omissions(self) -> list[str]:
        """The subjects and work that were skipped, and the jobs that failed."""
        run = self.view.run
        skipped = [f"Subject `{x}` was not fitted: it {why}." for x, why in run["skipped"].items()]
        by_cause: dict[str, list[str]] = {}
        for failure in run["failures"]:
            by_cause.setdefault(words.without_numbers(failure), []).append(failure)
        failed = [
            first + (f" ({len(rest):,} more failed likewise.)" if rest else "")
            for first, *rest in by_cause.values()
        ]
        return [*_cut(skipped, "run.json"), *run.get("notes", ()), *_cut(failed, "run.json")]

    def tables(self) -> Iterator[TextTable]:
        return (table for each in self.by_prominence for table in each.tables())

    def summary(self) -> Group:
        return terminal_summary(self.finding(), self.tables(), self.cautions())

    def text(self) -> str:
        return plain_text(self.summary())

    def html(self) -> str:
        from ddmlab.report.markup import render

        return render("notebook.html", report=self)


def _cut(notes: list[str], file: str) -> list[str]:
    if len(notes) <= _MOST_NOTES:
        return notes
    return [
        *notes[: _MOST_NOTES - 1],
        f"There are {len(notes) - _MOST_NOTES + 1:,} more in {file}.",
    ]
