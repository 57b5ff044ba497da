"""The results as short tables of rounded text, each with the CSV file that holds it in full."""

from collections.abc import Iterator

from ddmlab.report.tables import of_data, of_fits, of_sweeps
from ddmlab.report.tables.table import Table
from ddmlab.report.view import View


def tables(view: View) -> Iterator[Table]:
    """The most telling table comes first."""
    if len(view.in_all_scenarios("comparison")):
        yield from of_fits.verdicts(view)
    if view.fitted:
        yield of_fits.estimates(view)
        yield of_fits.goodness(view)
    if view.has("groups"):
        yield of_fits.groups(view)
    if view.has("bias"):
        yield from of_sweeps.of_sweep(view)
    if not view.fitted and view.has("distributions"):
        yield of_data.predictions(view)
    if not view.fitted and view.has("trials"):
        yield of_data.trials(view)
