"""The models that are timed: Experiment 5 of Voskuilen, Ratcliff and Smith (2016)."""

from typing import Any

import attrs
import numpy as np
import pandas as pd

import ddmlab

NOISE = 0.1
TRIALS = 168  # in each condition
PULSE_DECAY = 0.1  # seconds
TIMES = np.linspace(0.25, 1.5, 26)  # the response times at which CDFs are compared


@attrs.frozen
class Workload:
    """True values at unit noise, as the peers take them. ddmlab gets them at the paper's noise."""

    a: float
    v: tuple[float, ...]
    eta: float
    sz: float
    ter: float
    st: float
    kappa: float = 0
    t_half: float = 1
    leak: float = 0
    pulse: float = 0
    """Extra drift as the decision begins, which decays."""

    def height(self, t: Any) -> Any:
        return self.a / 2 * (1 - self.kappa * t / (t + self.t_half))

    @property
    def conditions(self) -> dict[str, list[int]]:
        return {"condition": list(range(1, len(self.v) + 1))}

    def keys(self, free: bool) -> dict[str, Any]:
        """The model as a study has it: with its true values, or with each of them free."""
        values = {name: NOISE * getattr(self, name) for name in ("a", "eta", "sz", "pulse")}
        values |= {name: getattr(self, name) for name in ("ter", "st", "leak", "kappa")}
        values["t_half"] = self.t_half if self.kappa else 0
        given: dict[str, Any] = {name: "free" if free else x for name, x in values.items() if x}
        drifts = {level: NOISE * v for level, v in enumerate(self.v, 1)}
        if len(drifts) == 1:
            given["v"] = {"range": [-1, 1]} if free else drifts[1]
        else:
            given["v"] = {"by": "condition"} if free else {"by": "condition", "value": drifts}
        if self.pulse:
            given["steady"], given["v"] = given["v"], f"steady + pulse * exp(-t / {PULSE_DECAY})"
            given["pulse"] = {"range": [-1, 1]} if free else values["pulse"]
        bound = "hyperbolic" if self.kappa else "fixed"
        return {"noise": NOISE, "bound": bound, "parameters": given}

    def model(self, free: bool = False, **changes: Any) -> ddmlab.Model:
        return ddmlab.Model(**self.keys(free) | changes)

    def truth(self, names: list[str]) -> np.ndarray:
        """The true values, in the order of a loss's `names`."""
        given = self.keys(free=False)["parameters"]
        drifts = (NOISE * v for v in self.v)
        return np.array([given[name] if name in given else next(drifts) for name in names])

    def trials(self, each: int = TRIALS, subjects: int = 1) -> pd.DataFrame:
        return ddmlab.simulate(
            self.model(), self.conditions, trials=each, subjects=subjects, seed=1
        )


COLLAPSING = Workload(
    a=1.5, v=(0.4, 0.7, 1.1, 1.9, 2.4, 3.2), eta=0.9, sz=0.7, ter=0.3, st=0.17,
    kappa=0.64, t_half=0.36,
)  # fmt: skip
FIXED = Workload(a=1.1, v=(0.4, 0.8, 1.2, 2.0, 2.5, 3.3), eta=1.0, sz=0.3, ter=0.3, st=0.19)
PLAIN = attrs.evolve(FIXED, sz=0, st=0)
LEAKY = attrs.evolve(FIXED, v=(1.2,), eta=0, leak=2)
PULSED = attrs.evolve(FIXED, v=(1.2,), eta=0, pulse=3)


def by_condition(trials: pd.DataFrame) -> list[np.ndarray]:
    """Each condition's RTs, negative for the lower response."""
    signed = trials.rt * (2 * trials.response - 1)
    return [rts.to_numpy(copy=True) for _, rts in signed.groupby(trials.condition)]
