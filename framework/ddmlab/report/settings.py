"""The keys of a study's `report` section."""

from collections.abc import Collection, Mapping
from typing import Any

import attrs

from ddmlab.errors import UserError, check_choice, located, suggestion
from ddmlab.language.labels import same_label

MOST_PANELS = 24


@attrs.frozen
class ReportSection:
    """What the figures show. None leaves the choice to the report."""

    panels: tuple[str, ...] | None = None
    x: str | None = None
    models: tuple[str, ...] | None = None
    order: tuple[str | int | float, ...] = ()

    def check(self, levels: Mapping[str, Collection[Any]], models: Collection[str]) -> None:
        """`levels` are those of each column that divides the results into conditions."""
        with located("panels"):
            for name in (x for x in self.panels or () if x not in ("subject", "group")):
                _check_column(name, levels)
                if len(levels[name]) > MOST_PANELS:
                    count = f"{len(levels[name]):,}"
                    raise UserError(
                        f"`{name}` has {count} values, too many for panels. Make it `x`."
                    )
        if self.x is not None:
            with located("x"):
                _check_column(self.x, levels)
                if self.x in (self.panels or ()):
                    raise UserError(f"`{self.x}` is among the `panels` too. Give it one place.")
        for name in self.models or ():
            check_choice("model", name, models, "models")
        labels = [label for own in levels.values() for label in own]
        for label in self.order:
            if not any(same_label(label, each) for each in labels):
                hint = suggestion(label, labels)
                raise UserError(f"No condition has a level `{label}`. {hint}", ("order",))


def _check_column(name: str, columns: Collection[str]) -> None:
    if name not in columns:
        raise UserError(
            f"No model uses a column `{name}`, so the results are not divided by it. "
            + suggestion(name, columns)
        )
