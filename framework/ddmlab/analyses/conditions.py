"""The conditions on which models are laid where nothing is fitted to the data."""

from collections.abc import Collection, Mapping
from typing import Any

from ddmlab.analyses.protocol import Setup
from ddmlab.data.sample import Conditions, union
from ddmlab.errors import located
from ddmlab.fitting.datasets import columns_used
from ddmlab.model.engine.simulation import Design
from ddmlab.model.spec.model import Model


def conditions_for(models: Mapping[str, Model], setup: Setup) -> Conditions:
    """Those of the design or, if that has no factors, of the recorded trials."""
    if setup.recorded is None or (setup.design and setup.design.factors):
        with located("design"):
            conditions = (setup.design or Design()).conditions
        for name, model in models.items():
            with located("models", name):
                model.check_labels(conditions)
        return conditions
    samples = setup.recorded.samples(columns_used(models, setup.recorded))
    return union([sample.conditions for sample in samples.values()])[0]


def levels_by_column(setup: Setup) -> dict[str, Collection[Any]]:
    """The columns by which a planned study's tables are divided, each with its levels."""
    if setup.recorded is None:
        return dict(setup.design.factors if setup.design else {})
    columns = columns_used(setup.models, setup.recorded)
    return {name: setup.recorded.complete([name]).levels(name).tolist() for name in columns}
