"""What hierarchical fits add to a report."""

from collections.abc import Iterator

from ddmlab.report import words
from ddmlab.report.chapter import Chapter


class HierarchicalChapter(Chapter):
    main_table = "sampling"
    prominence = 3
    is_about_data = True
    fits_each_subject = True

    def finding(self) -> Iterator[str]:
        for model, converged, message in self["sampling"][["model", "converged", "message"]].values:
            if not converged:
                yield f"the hierarchical fit of `{model}` has not converged. {message[:-1]}"
                continue
            rows = self["posterior"].query("model == @model and statistic == 'mean'")
            each = (
                f"`{words.parameter_label(x.parameter, x.level)}` "
                + words.with_interval(x.estimate, x.lower, x.upper)
                for x in rows.itertuples()
            )
            yield f"under `{model}`, the population's means are {words.listed(each)}"
