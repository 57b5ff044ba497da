"""A sweep's tables, in memory."""

from typing import TYPE_CHECKING, Any

import attrs

from ddmlab.analyses.sweep.settings import SweepSettings
from ddmlab.fitting.notebook import as_html
from ddmlab.jobs import Failure

if TYPE_CHECKING:
    import pandas as pd

_STYLE: dict[str, Any] = {"index": False, "max_rows": 20}


@attrs.frozen(eq=False, repr=False)
class SweepResult:
    """Each table is an attribute: `fits`, `predictions`, `generated`, `recovery`, `bias`, `misses`
    and, with selectors, `power`."""

    settings: SweepSettings
    failures: list[Failure]
    _tables: dict[str, "pd.DataFrame"]

    def tables(self) -> dict[str, "pd.DataFrame"]:
        return dict(self._tables)

    def __getattr__(self, name: str) -> "pd.DataFrame":
        if name.startswith("_") or name not in self._tables:
            raise AttributeError(f"This sweep has no table `{name}`.")
        return self._tables[name]

    def __dir__(self) -> list[str]:
        return ["settings", "failures", "tables", *self._tables]

    def __repr__(self) -> str:
        return self._tables.get("misses", self.fits).to_string(**_STYLE)

    def _repr_html_(self) -> str | None:
        tolerance = f"{100 * self.settings.tolerance:g}%"
        titles = {
            "power": "The share of data sets in which each selector chose each model",
            "misses": f"Grid points with a true value, and misses of it by over {tolerance}",
        }
        shown = [name for name in titles if name in self._tables]
        return (
            "".join(as_html(titles[name], self._tables[name], **_STYLE) for name in shown) or None
        )
