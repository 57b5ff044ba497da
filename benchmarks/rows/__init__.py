"""The speed goals. Each function here measures one or more of them, and yields their rows."""

from collections.abc import Callable, Iterator

from benchmarks.rows import (
    analyses,
    cliffs,
    explorer,
    likelihoods,
    plugins,
    predictions,
    processes,
    reports,
    simulation,
    sizes,
)
from benchmarks.rows.row import Row

ROWS: dict[str, Callable[[], Iterator[Row]]] = {
    "g2": predictions.g2_collapsing,
    "predict": predictions.predict,
    "g2-fixed": predictions.g2_fixed,
    "likelihood-fixed": likelihoods.fixed,
    "likelihood": likelihoods.collapsing,
    "simulate": simulation.simulate,
    "fit": predictions.fit,
    "collapse": analyses.collapse,
    "explorer": explorer.redraw,
    "plugins": plugins.plugins,
    "leak": predictions.g2_changing_drift,
    "cliffs": cliffs.single,
    "cliff-pairs": cliffs.pairs,
    "cliffs-large": cliffs.large,
    "read": sizes.read,
    "scaling": sizes.scaling,
    "start-up": processes.start_up,
    "grid": processes.grid,
    "replicates": processes.replicates,
    "pbcm": processes.pbcm,
    "workers": processes.workers,
    "memory": processes.memory,
    "report": processes.report,
    "report-of-six": reports.six_models,
}
