"""The conditions on which a study's models are laid: those of its design, or of its data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import attrs

from ddmlab.data import Trials
from ddmlab.data.sample import Conditions, Window, union
from ddmlab.errors import UserError, located
from ddmlab.fitting.datasets import Datasets, columns_used, prepare
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import seeded
from ddmlab.model.engine.simulation import Design, draw_trials
from ddmlab.model.spec.model import Model

if TYPE_CHECKING:
    import pandas as pd

_COUNT = "number of trials"


@attrs.frozen(eq=False)
class Experiment:
    """What a design leaves unsaid is copied from the `recorded` trials, if there are any."""

    design: Design | None
    recorded: Trials | None
    window: Window

    def conditions(self, models: Mapping[str, Model]) -> Conditions:
        if self.recorded is None or (self.design and self.design.factors):
            with located("design"):
                conditions = (self.design or Design()).conditions
            for name, model in models.items():
                with located("models", name):
                    model.check_labels(conditions)
            return conditions
        samples = self.recorded.samples(columns_used(models, self.recorded))
        return union([sample.conditions for sample in samples.values()])[0]

    def simulate(self, model: Model, others: Mapping[str, Model], seed: int) -> pd.DataFrame:
        """Trials from `model`, with every column that it or the `others` use."""
        import pandas as pd

        models = {**others, model.name: model}
        if self.design or self.recorded is None:
            design, conditions = self.design or Design(), self.conditions(models)
            with located("design"):
                design.counts(conditions)
            return self._draw(model, conditions, str(design.trials), design.subjects, seed)
        parts = []
        columns = columns_used(models, self.recorded)
        for name in {"response", "rt"}.intersection(columns):
            message = f"Simulated trials have their own `{name}`. Rename yours under `columns`."
            raise UserError(message, ("simulate",))
        for subject, sample in self.recorded.samples(columns).items():
            counted = sample.conditions.columns | {_COUNT: sample.counts}
            own_seed = int(seeded(seed, subject).integers(2**63))
            part = self._draw(model, Conditions(counted, len(sample.counts)), _COUNT, 1, own_seed)
            parts.append(part.drop(columns=_COUNT).assign(subject=subject))
        return pd.concat(parts, ignore_index=True)

    def for_sweep(self, models: Mapping[str, Model], settings: FitSettings) -> Design | Datasets:
        if self.recorded is None or (self.design and self.design.factors):
            self.conditions(models)  # which refuses a label that they lack
            return self.design or Design()
        if self.design is None:
            return prepare(models, self.recorded, settings)
        columns = self.conditions(models).columns
        factors = {name: tuple(dict.fromkeys(each.tolist())) for name, each in columns.items()}
        return attrs.evolve(self.design, factors=factors)

    def _draw(
        self, model: Model, conditions: Conditions, trials: str, subjects: int, seed: int
    ) -> pd.DataFrame:
        with located("models", model.name):
            design = Design(trials=trials, subjects=subjects)
            return draw_trials(model, conditions, design, self.window, seed)
