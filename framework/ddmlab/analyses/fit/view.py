"""Results as the text and plots of fits read them."""

from functools import cached_property

import numpy as np
import pandas as pd

from ddmlab.report.rows import distinct
from ddmlab.report.view import View

OBJECTIVES = {"g2": "G²", "chi2": "χ²", "likelihood": "−2 ln L"}
BY_BOUND, BY_ACCURACY = ("upper", "lower"), ("correct", "error")


class FitView(View):
    @property
    def fitted(self) -> bool:
        return self.has("observed")

    @property
    def averaged(self) -> bool:
        return self.setting("fit", "level") == "average"

    @property
    def objective(self) -> str:
        return OBJECTIVES[self.setting("fit", "objective")]

    @property
    def unit(self) -> str:
        """What one fit is a fit to."""
        return "group average" if self.averaged else "subject"

    def responses_in(self, table: pd.DataFrame) -> tuple[str, str]:
        """What figures call the two responses of a table that has conditions."""
        return BY_ACCURACY if self.run.get("side") in table else BY_BOUND

    def by_accuracy(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with the responses that `responses_in` names."""
        if self.responses_in(table) == BY_BOUND:
            return table
        is_right = (table["response"] == "upper") == (table[self.run["side"]] > 0)
        return table.assign(response=np.where(is_right, *BY_ACCURACY))

    def title_of(self, subject: str) -> str:
        return f"{'Group' if self.averaged else 'Subject'} {subject}"

    @cached_property
    def subjects(self) -> list[str]:
        return distinct(self["observed"], "subject")

    @cached_property
    def moving_models(self) -> list[str]:
        """The fitted models whose bounds are not fixed."""
        fitted = distinct(self["collapse"], "model")
        return [name for name in fitted if self.run["models"][name]["bounds_move"]]

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The rows of `models` that have this scenario's data, whichever scenario they are from."""
        rows = self.in_all_scenarios("models")
        return rows[rows["ranked_with"] == self.scenario] if len(rows) else rows

    @cached_property
    def ranked(self) -> list[str]:
        """The fitted models, the best first."""
        return list(
            dict.fromkeys(distinct(self["models"], "model") + distinct(self["fits"], "model"))
        )
