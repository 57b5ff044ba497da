"""The chapters of some results, put together."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from pkgutil import resolve_name

from rich.console import Group

from ddmlab.report import words
from ddmlab.report.chapter import Chapter, Check
from ddmlab.report.glossary import Glossary
from ddmlab.report.summary import plain_text, terminal_summary
from ddmlab.report.text_table import TextTable
from ddmlab.report.view import View
from ddmlab.report.words import only_if
from ddmlab.results.results import Results

_MOST_NOTES = 20
_LONGEST_ANSWER = 560  # characters


class Report:
    def __init__(self, chapters: Iterable[str], results: Results) -> None:
        self.view = View(results)
        every: list[Chapter] = [resolve_name(name)(results) for name in chapters]
        self.chapters = [each for each in every if each.has_results()]
        """In the order in which they were run."""
        self.by_prominence = sorted(self.chapters, key=lambda each: -each.prominence)

    def finding(self) -> str:
        return " ".join([*self.findings, *(check.sentence for check in self.checks)])

    @cached_property
    def _said(self) -> dict[Chapter, list[str]]:
        """The finding of each chapter that is given a say."""
        said = {each: own for each in self.by_prominence if (own := list(each.finding()))}
        return {each: own for each, own in said.items() if each.prominence} or said

    @property
    def leader(self) -> Chapter | None:
        return next(iter(self._said), None)

    @cached_property
    def findings(self) -> list[str]:
        clauses, told = [], ""
        for chapter, (first, *rest) in self._said.items():
            if (kind := self._kind_of_data(chapter)) not in ("", told):
                first, told = f"in {kind} data, {first}", kind
            clauses += [first, *rest]
        scenarios = self.view.scenarios[1:]
        if scenarios and not any(each.compares_scenarios for each in self._said):
            clauses.append(f"the tables also hold the results under {words.names(scenarios, 4)}")
        return list(map(words.sentence, clauses or ["the study gave no results"]))

    @property
    def answer(self) -> list[str]:
        """As many of the leader's sentences as the first screen holds."""
        own = self.findings[: len(self._said[self.leader]) if self.leader else 1]
        return own[: max(sum(end <= _LONGEST_ANSWER for end in accumulate(map(len, own))), 1)]

    @property
    def also_found(self) -> list[str]:
        return self.findings[len(self.answer) :]

    @cached_property
    def checks(self) -> list[Check]:
        checks = [check for each in self.by_prominence for check in each.checks()]
        if skipped := self.view.run["skipped"]:
            checks.append(Check(f"{words.count(len(skipped), 'subject')} could not be fitted"))
        if failures := self.view.run["failures"]:
            checks.append(Check(f"{words.count(len(failures), 'job')} failed"))
        return [Check(words.sentence(each.sentence), each.passed) for each in checks]

    def glossary(self) -> Glossary:
        return Glossary(self.view, self.chapters)

    def _kind_of_data(self, chapter: Chapter) -> str:
        averaged = chapter.is_about_averages()
        kinds = only_if(averaged, ["averaged"]) + only_if(self.view.run["simulated"], ["simulated"])
        return " ".join(kinds) if chapter.is_about_data else ""

    def cautions(self) -> list[str]:
        notes = self._omissions()
        for chapter in self.by_prominence:
            own, table = list(chapter.cautions()), chapter.cautions_table
            notes += _cut(own, f"{table}.csv") if table else own
        return notes

    def _omissions(self) -> list[str]:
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
        return terminal_summary(self)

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
