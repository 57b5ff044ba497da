"""The speed goals. Each function here measures one or more of them, and yields their rows."""

from collections.abc import Callable, Iterator

from benchmarks.rows import (
    analyses,
    cliffs,
    explorer,
    hierarchical,
    likelihoods,
    plugins,
    predictions,
    processes,
    reports,
    simulation,
    sizes,
)
from benchmarks.rows.row import Row

Rows = Callable[[], Iterator[Row]]

TABLES: dict[str, dict[str, Rows]] = {
    "One prediction, beside the peers": {
        "g2": predictions.g2_collapsing,
        "predict": predictions.predict,
        "g2-fixed": predictions.g2_fixed,
        "leak": predictions.g2_changing_drift,
        "likelihood-fixed": likelihoods.fixed,
        "likelihood": likelihoods.collapsing,
        "simulate": simulation.simulate,
    },
    "Whole fits and studies": {
        "fit": predictions.fit,
        "collapse": analyses.collapse,
        "grid": processes.grid,
        "replicates": processes.replicates,
        "pbcm": processes.pbcm,
    },
    "Other models, by likelihood": {
        "cliffs": cliffs.single,
        "cliff-pairs": cliffs.pairs,
        "cliffs-large": cliffs.large,
    },
    "Hierarchical fits, to convergence": {
        "hierarchical": hierarchical.of_cavanagh,
        "stan": hierarchical.beside_stan,
        "hierarchical-full": hierarchical.full,
        "hierarchical-scaling": hierarchical.scaling,
    },
    "Plugins and expressions": {"plugins": plugins.plugins},
    "Large work": {
        "read": sizes.read,
        "scaling": sizes.scaling,
        "workers": processes.workers,
        "memory": processes.memory,
    },
    "Commands and figures": {
        "start-up": processes.start_up,
        "explorer": explorer.redraw,
        "report-of-six": reports.six_models,
        "report": processes.report,
    },
}
ROWS = {name: rows for table in TABLES.values() for name, rows in table.items()}
SLOW = {
    *("cliff-pairs", "cliffs-large", "scaling", "workers", "memory", "report"),
    *TABLES["Hierarchical fits, to convergence"],
}
"""These run only when they are named."""
ONLY_THE_WORST = {"cliff-pairs", "cliffs-large", "report"}
"""These have so many rows that the manual shows only a few."""
