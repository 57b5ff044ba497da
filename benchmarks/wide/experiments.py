"""Simulated experiments with random true values, and the things that a user does with one."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd
import yaml

import ddmlab
from benchmarks.timing import Work

Keys = dict[str, Any]

USUAL = {"a": (1.1, 2), "eta": (0.5, 1.5), "sz": (0.1, 0.4), "ter": (0.3, 0.45), "st": (0.08, 0.2)}
BOUNDS: dict[str, dict[str, tuple[float, float]]] = {
    "fixed": {},
    "hyperbolic": {"kappa": (0.3, 0.8), "t_half": (0.2, 0.8)},
    "weibull": {"kappa": (0.3, 0.8), "t_scale": (0.3, 1), "shape": (1, 4)},
    "exponential": {"kappa": (0.3, 0.8), "t_scale": (0.3, 1)},
    "linear": {"rate": (0.2, 0.7)},
}


@attrs.frozen
class Experiment:
    """Each method does the preparation, and returns the work that is to be timed."""

    seed: int
    bound: str = "fixed"
    variability: Keys = attrs.field(factory=dict)
    ranges: dict[str, tuple[float, float]] = attrs.field(factory=dict)
    """More free parameters, each with the range from which its true value is drawn."""
    given: Keys = attrs.field(factory=dict)
    """Values and expressions, the same in the true model and the fitted one."""
    window: Keys = attrs.field(factory=dict)
    conditions: int = 6
    trials: int = 1008  # for each subject
    subjects: int = 1

    def predict(self) -> Work:
        truth, design = self._truth(), self._design()
        return lambda: ddmlab.predict(truth, design, **self.window).table

    def simulate(self) -> Work:
        return self._trials

    def loss(self, objective: str) -> Work:
        """One call, at the first guess."""
        loss = ddmlab.objective(ddmlab.Model(**self._free()), self._data(), objective)
        start = loss.start
        return lambda: loss(start)

    def fit(self, objective: str = "g2", **keys: Any) -> Work:
        model, data = ddmlab.Model(**self._free()), self._data()
        return lambda: ddmlab.fit(model, data, objective, jobs=1, **keys).parameters

    def tables(self) -> Work:
        """A fit by G² with all its tables, which a study always writes."""
        model, data = ddmlab.Model(**self._free()), self._data()
        return lambda: ddmlab.fit(model, data, jobs=1).tables()

    def compare(self, selector: Any, **keys: Any) -> Work:
        models = {name: ddmlab.Model(**written) for name, written in self._rivals().items()}
        data = self._data()
        return lambda: ddmlab.compare(models, data, [selector], jobs=1, **keys).comparison

    def sweep(self, **keys: Any) -> Work:
        truth, model = self._truth(), ddmlab.Model(**self._free())
        design = {"factors": self._design().to_dict("list"), "trials": self._each}
        grid = {"eta": [0.5, 1, 1.5, 2], "st": [0.05, 0.1, 0.15, 0.2, 0.25]}
        return lambda: ddmlab.sweep(truth, model, design, grid=grid, jobs=1, **keys).bias

    def study(self, report: bool = False, **sections: Any) -> Work:
        self._trials().to_csv("trials.csv", index=False)
        data = {"file": "trials.csv", "subject": "subject", **self.window}
        models = self._rivals() if "compare" in sections else {"model": self._free()}
        return run_file({"data": data, "models": models, **sections}, report)

    @property
    def _each(self) -> int:
        return self.trials // self.conditions

    def _design(self) -> pd.DataFrame:
        """The one column, `x`, is a factor or a covariate as the model uses it."""
        return pd.DataFrame({"x": np.linspace(1, 0.1, self.conditions).round(6)})

    def _model(self, parameters: Keys) -> Keys:
        parameters = {**parameters, **self.given}
        return {"bound": self.bound, "variability": self.variability, "parameters": parameters}

    def _truth(self) -> ddmlab.Model:
        rng = np.random.default_rng(self.seed)
        drift = f"{rng.uniform(2, 3.5)} * x"
        ranges = USUAL | BOUNDS[self.bound] | self.ranges
        drawn = {name: rng.uniform(*span) for name, span in ranges.items()}
        return ddmlab.Model(**self._model({"v": drift, **drawn}))

    def _free(self) -> Keys:
        more = {name: {"range": [0, 3 * high]} for name, (_, high) in self.ranges.items()}
        drift = {"by": "x"} if self.conditions > 1 else "free"
        return self._model({"v": drift, **dict.fromkeys(USUAL, "free"), **more})

    def _rivals(self) -> dict[str, Keys]:
        return rivals(self._free())

    def _trials(self) -> pd.DataFrame:
        size: Keys = {"trials": self._each, "subjects": self.subjects}
        return ddmlab.simulate(self._truth(), self._design(), seed=self.seed, **size, **self.window)

    def _data(self) -> Any:
        return ddmlab.read_trials(self._trials(), subject="subject", **self.window)


def rivals(model: Keys) -> dict[str, Keys]:
    return {"fixed": {**model, "bound": "fixed"}, "collapsing": {**model, "bound": "hyperbolic"}}


def run_file(study: Keys, report: bool = False) -> Work:
    Path("study.yaml").write_text(yaml.safe_dump(study))
    return lambda: ddmlab.run("study.yaml", "results", jobs=1, fresh=True, report=report)
