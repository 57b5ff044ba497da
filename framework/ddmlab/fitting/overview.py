"""Fits at a glance, for a terminal or a notebook."""

import textwrap
from typing import TYPE_CHECKING

import attrs

from ddmlab.fitting.notebook import as_html

if TYPE_CHECKING:
    import pandas as pd

_OBJECTIVES = {"g2": "G²", "chi2": "χ²", "likelihood": "-2 ln L"}
_KINDS = {
    "at_limit": "an estimate at a limit",
    "undetermined": "an undetermined parameter",
    "starts_disagreed": "starts that disagreed",
    "not_converged": "an unfinished search",
    "misfit": "misfit",
}
_MOST_ROWS, _MOST_NOTES = 40, 8


@attrs.frozen(eq=False)
class Overview:
    fits: "pd.DataFrame"
    estimates: "pd.DataFrame"
    diagnoses: "pd.DataFrame"

    def text(self) -> str:
        notes = [textwrap.fill(note, 100, subsequent_indent="  ") for note in self._notes()]
        table = self._table().to_string(max_rows=_MOST_ROWS)
        return "\n".join([self._title(), "", table, *([""] if notes else []), *notes])

    def html(self) -> str:
        return as_html(self._title(), self._table(), self._notes(), max_rows=_MOST_ROWS)

    @property
    def _subjects(self) -> int:
        return self.fits["subject"].nunique()

    def _title(self) -> str:
        if self._subjects > 1:
            return f"Medians (and quartiles) of {self._subjects:,} fits of each model"
        intervals = " [and 95% intervals]" if "p_misfit" in self.fits else ""
        return f"Estimates{intervals} from {self.fits['n_trials'].iloc[0]:,.0f} trials"

    def _table(self) -> "pd.DataFrame":
        """A column for each model, and a row for each estimate and for the objective."""
        import pandas as pd

        cells: dict[str, dict[str, str]] = {model: {} for model in self.fits["model"]}
        keys = ["model", "parameter", "level"]
        for (model, name, level), rows in self.estimates.groupby(keys, sort=False):
            label = f"{name}[{level}]" if level else name
            cells[model][label] = self._cell(rows["estimate"], "{:.3g}")
            if self._subjects == 1 and rows["lower"].notna().all():
                cells[model][label] += f" [{rows['lower'].item():.3g}, {rows['upper'].item():.3g}]"
        objective = _OBJECTIVES[self.fits["objective"].iloc[0]]
        labels = dict.fromkeys(label for own in cells.values() for label in own)
        for model, values in self.fits.groupby("model")["value"]:
            cells[model][objective] = self._cell(values, "{:.1f}")
        return pd.DataFrame(cells, index=[*labels, objective]).fillna("")

    def _cell(self, values: "pd.Series", form: str) -> str:
        median, low, high = map(form.format, values.quantile([0.5, 0.25, 0.75]))
        return f"{median} ({low}, {high})" if self._subjects > 1 else median

    def _notes(self) -> list[str]:
        if self._subjects == 1:
            notes = [f"{row.model}: {row.message}" for row in self.diagnoses.itertuples()]
            hidden = len(notes) - _MOST_NOTES
            return notes[:_MOST_NOTES] + [f"See `.diagnoses` for {hidden} more."] * (hidden > 0)
        counts = self.diagnoses.groupby(["model", "kind"], sort=False)["subject"].nunique()
        notes = []
        for model, own in counts.groupby(level="model", sort=False):
            listed = ", ".join(f"{_KINDS[kind]} in {count}" for (_, kind), count in own.items())
            notes.append(f"{model}: {listed} of the fits.")
        return notes + ["See `.diagnoses` for each subject."] * bool(notes)
