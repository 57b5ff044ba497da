"""Results as the text and plots of fits read them."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.data.response_names import BY_ACCURACY, BY_BOUND
from ddmlab.language.parameters import SHARE_LOST
from ddmlab.model.spec.naming import mentions
from ddmlab.report.rows import distinct
from ddmlab.report.view import View

OBJECTIVES = {"g2": "G²", "chi2": "χ²", "likelihood": "−2 ln L"}
_MOST_MODELS_DRAWN = 3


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

    @property
    def predictions(self) -> pd.DataFrame:
        return self.need("predictions", "a fit, or a study with `predict`")

    def best_first(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.sort_values("model", key=lambda x: x.map(self.ranked.index), kind="stable")

    def responses_in(self, table: pd.DataFrame) -> tuple[str, str]:
        """How figures divide the responses of a table that has conditions."""
        return BY_ACCURACY if self.run.get("side") in table else BY_BOUND

    def by_accuracy(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with the responses that `responses_in` names."""
        if self.responses_in(table) == BY_BOUND:
            return table
        is_right = (table["response"] == "upper") == (table[self.run["side"]] > 0)
        return table.assign(response=np.where(is_right, *BY_ACCURACY))

    def name_of(self, response: str) -> str:
        """What the data call the upper or the lower response."""
        return dict(zip(BY_BOUND, self.run["responses"], strict=True)).get(response, response)

    def response_called(self, name: str | None) -> str | None:
        """`upper` or `lower` for a name that the data give it, and any other as it is."""
        by_name = dict(zip(self.run["responses"], BY_BOUND, strict=True))
        is_ours = name in BY_BOUND or (name in BY_ACCURACY and self.run.get("side"))
        return name if is_ours else by_name.get(name, name)

    def described(self, parameter: str) -> str:
        """A parameter as the subject of a sentence."""
        if parameter == SHARE_LOST:
            return "the share lost"
        meaning = self.meaning(parameter)
        return f"the {meaning} (`{parameter}`)" if meaning else f"`{parameter}`"

    def columns_of(self, model: str, parameter: str) -> list[str]:
        """Those of its `by`."""
        written = self.study["models"][model]["parameters"].get(parameter)
        return list(written.get("by", ())) if isinstance(written, dict) else []

    def sets_drift(self, model: str, parameter: str) -> bool:
        drift = self.study["models"][model]["parameters"]["v"]
        return parameter == "v" or (isinstance(drift, str) and mentions(drift, parameter))

    def title_of(self, subject: str) -> str:
        return f"{'Group' if self.averaged else 'Subject'} {subject}"

    @cached_property
    def subjects(self) -> list[str]:
        return distinct(self["observed"], "subject")

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The subjects of each, if the data have any."""
        if not self.fitted or "group" not in self["fits"]:
            return {}
        return {x: distinct(own, "subject") for x, own in self["fits"].groupby("group") if x}

    @cached_property
    def moving_models(self) -> list[str]:
        """The fitted models whose bounds are not fixed."""
        fitted = distinct(self["collapse"], "model")
        return [name for name in fitted if self.run["models"][name]["bounds_move"]]

    @cached_property
    def population_means(self) -> pd.DataFrame:
        """Those of the separate fits. There are no rows if the subjects are too few."""
        columns = ["model", "group", "parameter", "level", "estimate", "lower", "upper"]
        return self["population"].rename(columns={"mean": "estimate"}).reindex(columns=columns)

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

    @cached_property
    def averages(self) -> dict[str, Any]:
        """What `plots.averaging` has worked out so far."""
        return {}

    @cached_property
    def drawn_models(self) -> list[str] | None:
        """Those that the report draws beside the data, if that is not all of them."""
        chosen = [name for name in self.choices.models or () if name in self._predicting]
        return chosen or (self.ranked[:2] if len(self.ranked) > _MOST_MODELS_DRAWN else None)

    @property
    def _predicting(self) -> list[str]:
        return self.ranked or distinct(self["predictions"], "model")
