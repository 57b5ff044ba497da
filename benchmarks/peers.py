"""The same models in PyDDM, hddm-wfpt and ssm-simulators, each by its fastest route.

A function that returns work to be timed has built all that it can beforehand.
"""

import math
from collections.abc import Callable
from typing import Any

import cssm
import numpy as np
import pyddm
import wfpt
from cdfdif_wrapper import dmat_cdf_array

from benchmarks.workload import PULSE_DECAY, TIMES, Workload

HDDM_SETTINGS = {"err": 1e-4, "n_st": 2, "n_sz": 2, "simps_err": 1e-3}
TIGHT_SETTINGS = {"err": 1e-12, "n_st": 12, "n_sz": 12, "simps_err": 1e-9}

_NUDGE = 1e-9  # PyDDM truncates to its grid, so 0.3 / 0.005 must not fall just short of 60

Arrays = Callable[[], list[np.ndarray]]


class _Hyperbolic(pyddm.Bound):
    name = "hyperbolic"
    required_parameters = ("B", "kappa", "t_half")

    def get_bound(self, t: float, conditions: dict) -> float:
        return self.B * (1 - self.kappa * t / (t + self.t_half))


class _Pulse(pyddm.Drift):
    name = "pulse"
    required_parameters = ("v", "pulse")

    def get_drift(self, t: float, x: Any, conditions: dict) -> float:
        return self.v + self.pulse * math.exp(-t / PULSE_DECAY)


def pyddm_solve(work: Workload, nodes: int = 5, **grid: float) -> Callable[[], list[Any]]:
    """A solution for each condition, by the C solver, with Gauss-Hermite nodes for `eta`."""
    scores, weights = np.polynomial.hermite_e.hermegauss(nodes if work.eta else 1)
    weights /= weights.sum()
    models = [[_pyddm_model(work, v + work.eta * z, grid) for z in scores] for v in work.v]
    delay = pyddm.OverlayNonDecisionUniform(
        nondectime=work.ter + _NUDGE, halfwidth=work.st / 2 + _NUDGE
    )

    def mixed(across: list[pyddm.Model]) -> pyddm.Solution:
        solved = [model.solve_numerical_c() for model in across]
        upper = weights @ [each.choice_upper for each in solved]
        lower = weights @ [each.choice_lower for each in solved]
        return delay.apply(pyddm.Solution(upper, lower, across[0], {}))

    return lambda: [mixed(across) for across in models]


def _pyddm_model(work: Workload, v: float, grid: dict[str, float]) -> pyddm.Model:
    drift, bound = pyddm.DriftLinear(drift=v, x=-work.leak, t=0), pyddm.BoundConstant(B=work.a / 2)
    if work.pulse:
        drift = _Pulse(v=v, pulse=work.pulse)
    if work.kappa:
        bound = _Hyperbolic(B=work.a / 2, kappa=work.kappa, t_half=work.t_half)
    start = pyddm.ICRange(sz=work.sz / 2 + _NUDGE)
    noise, overlay = pyddm.NoiseConstant(noise=1), pyddm.OverlayNone()
    return pyddm.Model(drift=drift, noise=noise, bound=bound, IC=start, overlay=overlay, **grid)


def pyddm_cdf(solutions: list[Any]) -> np.ndarray:
    return np.array(
        [
            [np.interp(TIMES, each.t_domain, each.cdf(side)) for side in each.choice_names]
            for each in solutions
        ]
    )


def pyddm_draw(solutions: list[Any], each: int) -> list[Any]:
    return [solution.sample(each, seed) for seed, solution in enumerate(solutions)]


def _hddm_values(work: Workload, v: float) -> tuple[float, ...]:
    return v, work.eta, work.a, 0.5, work.sz / work.a, work.ter, work.st


def wfpt_cdf(work: Workload, signed_rts: list[np.ndarray]) -> Arrays:
    """Each value is P(lower), plus the upper response's CDF or minus the lower one's."""
    calls = [(rts, *_hddm_values(work, v)) for rts, v in zip(signed_rts, work.v, strict=True)]
    return lambda: [dmat_cdf_array(*call, 0, 0.1) for call in calls]


def wfpt_defective_cdf(work: Workload, signed_rts: list[np.ndarray]) -> list[np.ndarray]:
    with_zero = wfpt_cdf(work, [np.append(rts, 1e-9) for rts in signed_rts])()
    return [abs(values[:-1] - values[-1]) for values in with_zero]


def wfpt_likelihood(work: Workload, signed_rts: list[np.ndarray]) -> Callable[[], float]:
    calls = [(rts, *_hddm_values(work, v)) for rts, v in zip(signed_rts, work.v, strict=True)]
    return lambda: sum(wfpt.wiener_like(*call, **HDDM_SETTINGS) for call in calls)


def wfpt_pdf(work: Workload, signed_rts: list[np.ndarray], settings: dict) -> np.ndarray:
    pairs = zip(signed_rts, work.v, strict=True)
    return np.hstack([wfpt.pdf_array(rts, *_hddm_values(work, v), **settings) for rts, v in pairs])


def ssms_simulate(work: Workload, each: int, step: float = 0.001) -> Callable[[], dict]:
    """The compiled simulator itself, without its wrapper. Its arrays are trial × condition × 1."""
    values = {
        "v": work.v, "a": work.a / 2, "z": 0.5, "t": work.ter, "sz": work.sz / 2, "sv": work.eta,
        "st": work.st / 2, "s": 1, "deadline": 999,
    }  # fmt: skip
    arrays = {name: np.full(len(work.v), x, np.float32) for name, x in values.items()}
    return lambda: cssm.full_ddm(
        **arrays,
        n_samples=each,
        n_trials=len(work.v),
        delta_t=step,
        boundary_fun=work.height,
        boundary_params={},
        smooth_unif=True,
        return_option="minimal",
        random_state=1,
    )


def ssms_cdf(simulated: dict) -> np.ndarray:
    made = simulated["rts"] <= TIMES
    return np.stack([(made & (simulated["choices"] == side)).mean(axis=0) for side in (1, -1)], 1)
