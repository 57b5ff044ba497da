"""Results as a report reads them: one scenario's tables, settings and record."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import pandas as pd

from ddmlab.errors import UserError, check_choice
from ddmlab.language.labels import BASE
from ddmlab.language.parameters import OPTIONAL, STANDARD, ParameterRecord
from ddmlab.language.structuring import structure
from ddmlab.model.spec.naming import mentions
from ddmlab.report.order import level_order
from ddmlab.report.settings import ReportSection
from ddmlab.results.results import Results


class View:
    """A table that the results lack is empty. An analysis adds its own notions in a subclass."""

    def __init__(self, results: Results, scenario: str = BASE) -> None:
        self.results, self.scenario = results, scenario
        self._tables: dict[str, pd.DataFrame] = {}
        self.scenarios = results.scenario_names
        check_choice("scenario", scenario, self.scenarios)

    @classmethod
    def of(cls, source: "Results | View", scenario: str = BASE) -> Self:
        if isinstance(source, View):
            return source if isinstance(source, cls) else cls(source.results, source.scenario)
        if not isinstance(source, Results):
            raise UserError("Give the results of a run, such as those of `ddmlab.fit` or `load`.")
        return cls(source, scenario)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            table = self.in_all_scenarios(name)
            if "scenario" in table:
                table = table[table["scenario"] == self.scenario].drop(columns="scenario")
            self._tables[name] = table
        return self._tables[name]

    def in_all_scenarios(self, name: str) -> pd.DataFrame:
        return self.results.table(name) if self.results.has_table(name) else pd.DataFrame()

    def has(self, name: str) -> bool:
        return not self[name].empty

    def need(self, name: str, source: str) -> pd.DataFrame:
        """A table that a plot cannot do without. `source` says where one comes from."""
        if not self.has(name):
            raise UserError(f"This result has no `{name}` table. It comes from {source}.")
        return self[name]

    @cached_property
    def study(self) -> Mapping[str, Any]:
        return self.results.study_under(self.scenario)

    @cached_property
    def run(self) -> Mapping[str, Any]:
        return self.results.run_under(self.scenario)

    def setting(self, section: str, key: str) -> Any:
        return self.study.get(section, {}).get(key)

    @cached_property
    def models(self) -> list[str]:
        """Every model's name, with those first that have something to estimate."""
        models = self.results.study["models"]
        ordered = sorted(
            models, key=lambda x: not any(map(is_free, models[x]["parameters"].values()))
        )
        for changes in self.results.study.get("scenarios", {}).values():
            ordered += changes.get("models", ())
        return list(dict.fromkeys(ordered))

    @cached_property
    def choices(self) -> ReportSection:
        """What the study asks its figures to show."""
        return structure(ReportSection, self.study.get("report", {}))

    def order(self, level: Any) -> list[tuple]:
        """A sort key for levels. Labels that the study lists keep the order in which it does."""
        return level_order(level, self._listed_labels)

    @cached_property
    def _listed_labels(self) -> list[Any]:
        factors = (self.setting("design", "factors") or {}).values()
        return [*self.choices.order, *(x for own in factors for x in own if isinstance(x, str))]

    @cached_property
    def plugins(self) -> list[Mapping[str, Any]]:
        """What each plugin says of itself, under any scenario."""
        records = self.results.run, *self.results.run.get("scenarios", {}).values()
        return [plugin for each in records for plugin in each["plugins"]]

    def plugin_label(self, name: str) -> str:
        """How a plugin is shown. Its name may be followed by options, which tell it from a twin."""
        plugin, space, options = name.partition(" ")
        labels = (each["label"] for each in self.plugins if each["name"] == plugin)
        return next(filter(None, labels), plugin) + space + options

    def with_unit(self, label: str) -> str:
        """A parameter such as `ter[easy]`, with its unit if it has one."""
        unit = self._parameters.get(label.partition("[")[0], {}).get("unit")
        return f"{label} ({unit})" if unit else label

    def meaning(self, parameter: str) -> str:
        """What a parameter's name stands for, if that is known."""
        return self._parameters.get(parameter, {}).get("meaning", "")

    @cached_property
    def standard(self) -> dict[str, ParameterRecord]:
        """The standard parameters, but for any whose name the study has given its own meaning."""
        written = [
            x for model in self.study["models"].values() for x in model["parameters"].values()
        ]
        texts = [each for each in written if isinstance(each, str)]
        texts += [str((x["bound"], x["variability"])) for x in self.study["models"].values()]
        texts += [name for plugin in self.run["plugins"] for name in plugin["parameters"]]
        taken = {name for name in OPTIONAL if any(mentions(text, name) for text in texts)}
        return STANDARD | {name: each for name, each in OPTIONAL.items() if name not in taken}

    @cached_property
    def _parameters(self) -> dict[str, dict[str, str]]:
        known = {
            name: {"meaning": each.meaning, "unit": "" if each.in_evidence_units else each.unit}
            for name, each in self.standard.items()
        }
        return known | {k: x for each in self.run["plugins"] for k, x in each["parameters"].items()}


def is_free(written: Any) -> bool:
    return written == "free" or (isinstance(written, Mapping) and "value" not in written)
