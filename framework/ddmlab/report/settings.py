"""The keys of a study's `report` section."""

from collections.abc import Collection

import attrs

from ddmlab.errors import UserError, suggestion


@attrs.frozen
class ReportSection:
    """What the figures show. None leaves the choice to the report."""

    panels: tuple[str, ...] | None = None
    x: str | None = None
    models: tuple[str, ...] | None = None
    order: tuple[str, ...] = ()

    def check(self, columns: Collection[str], models: Collection[str]) -> None:
        """`columns` are those that divide the results into conditions."""
        for name in self.models or ():
            if name not in models:
                hint = suggestion(name, models)
                raise UserError(f"There is no model `{name}`. {hint}", ("models",))
        if self.x is not None and self.x in (self.panels or ()):
            raise UserError(f"`{self.x}` is among the `panels`. Give it one place.", ("x",))
        chosen = [("panels", name) for name in self.panels or () if name != "subject"]
        for key, name in chosen + ([] if self.x is None else [("x", self.x)]):
            if name not in columns:
                raise UserError(
                    f"No model uses a column `{name}`, so the results are not divided by it. "
                    + suggestion(name, columns),
                    (key,),
                )
