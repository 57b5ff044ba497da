"""The tables of docs/converting.md, against the tools themselves where they are installed."""

import shutil
import subprocess

import numpy as np
import pytest

import ddmlab

TIMES = np.linspace(0.25, 1.5, 26)


def predicted(parameters, **keys):
    return ddmlab.predict(ddmlab.Model(parameters=parameters, **keys))


@pytest.fixture
def pyddm():
    return pytest.importorskip("pyddm")


def assert_pyddm_agrees(model, prediction):
    solution = model.solve()
    cdf = [np.interp(TIMES, solution.t_domain, solution.cdf(side)) for side in model.choice_names]
    np.testing.assert_allclose(cdf, prediction.cdf(TIMES)[0], atol=0.004)


@pytest.mark.parametrize(
    ("role", "part", "arguments", "parameters", "bound"),
    [
        ("IC", "ICPointRatio", {"x0": -0.25}, {"zr": (1 - 0.25) / 2}, "fixed"),
        ("IC", "ICPoint", {"x0": 0.3}, {"zr": (1 + 0.3 / 0.8) / 2}, "fixed"),
        ("IC", "ICRange", {"sz": 0.5}, {"sz": 2 * 0.5}, "fixed"),
        ("bound", "BoundCollapsingLinear", {"B": 0.8, "t": 0.5}, {"rate": 0.5 / 0.8}, "linear"),
        (
            "bound",
            "BoundCollapsingExponential",
            {"B": 0.8, "tau": 1.5},
            {"kappa": 1, "t_scale": 1 / 1.5},
            "exponential",
        ),
        (
            "drift",
            "DriftLinear",
            {"drift": 1.2, "x": -2, "t": 0.7},
            {"leak": 2, "slope": 0.7, "v": "1.2 + slope * t"},
            "fixed",
        ),
    ],
)
def test_pyddm_parts(pyddm, role, part, arguments, parameters, bound):
    parts = {
        "drift": pyddm.DriftConstant(drift=1.2),
        "noise": pyddm.NoiseConstant(noise=1.1),
        "bound": pyddm.BoundConstant(B=0.8),
        "overlay": pyddm.OverlayNonDecisionUniform(nondectime=0.3, halfwidth=0.15),
        role: getattr(pyddm, part)(**arguments),
    }
    common = {"a": 2 * 0.8, "v": 1.2, "ter": 0.3, "st": 2 * 0.15}
    ours = predicted(common | parameters, noise=1.1, bound=bound)
    assert_pyddm_agrees(pyddm.Model(**parts, dx=0.002, dt=0.0005), ours)


def test_pyddm_gddm_with_its_default_lapses(pyddm):
    model = pyddm.gddm(
        drift=2, bound=0.6, starting_position=0.2, nondecision=0.3, dx=0.002, dt=0.0005
    )
    parameters = {"a": 2 * 0.6, "v": 2, "zr": (1 + 0.2) / 2, "ter": 0.3, "lapse": 0.02}
    assert_pyddm_agrees(model, predicted(parameters, lapse_range=[0, model.T_dur]))


def test_hddm():
    wfpt = pytest.importorskip("wfpt")
    hddm = {"a": 1.6, "v": 1.2, "sv": 0.8, "z": 0.4, "sz": 0.25, "t": 0.3, "st": 0.2}
    tight = {"err": 1e-10, "n_st": 10, "n_sz": 10, "simps_err": 1e-8}
    theirs = [wfpt.pdf_array(sign * TIMES, **hddm, **tight) for sign in (1, -1)]
    ours = {"a": 1.6, "v": 1.2, "eta": 0.8, "zr": 0.4, "sz": 0.25 * 1.6, "ter": 0.3, "st": 0.2}
    np.testing.assert_allclose(theirs, predicted(ours).pdf(TIMES)[0], atol=1e-4)


@pytest.mark.parametrize(
    ("model", "theta", "parameters", "bound"),
    [
        (
            "full_ddm",
            {"sv": 1.5, "sz": 0.4, "st": 0.2},
            {"eta": 1.5, "sz": 2 * 0.4, "st": 2 * 0.2},
            "fixed",
        ),
        ("angle", {"theta": 0.9}, {"rate": np.tan(0.9) / 0.6}, "linear"),
        ("weibull", {"alpha": 2, "beta": 0.5}, {"kappa": 1, "t_scale": 0.5, "shape": 2}, "weibull"),
        ("ornstein", {"g": 1}, {"leak": 1}, "fixed"),
    ],
)
def test_ssm_simulators(model, theta, parameters, bound):
    simulator = pytest.importorskip("ssms.basic_simulators.simulator").simulator
    theta = {"a": 0.6, "v": 1.2, "z": 0.4, "t": 0.3, **theta}
    drawn = simulator(theta, model, n_samples=15_000, delta_t=0.0002, random_state=1)
    theirs = [((drawn["rts"] <= TIMES) & (drawn["choices"] == side)).mean(0) for side in (1, -1)]
    ours = predicted({"a": 2 * 0.6, "v": 1.2, "zr": 0.4, "ter": 0.3, **parameters}, bound=bound)
    # The standard error is up to 0.004, and time steps of this size add a bias of about 0.01.
    np.testing.assert_allclose(theirs, ours.cdf(TIMES)[0], atol=0.02)


def rscript(code):
    return subprocess.run(["Rscript", "-e", code], capture_output=True, text=True)


def test_rtdists():
    if not shutil.which("Rscript") or rscript("library(rtdists)").returncode:
        pytest.skip("R's rtdists is not installed")
    printed = rscript(
        f"for (side in c('upper', 'lower')) cat(rtdists::ddiffusion(c{tuple(TIMES.tolist())}, side,"
        "a=0.16, v=0.12, sv=0.08, z=0.06, sz=0.04, t0=0.2, st0=0.2, s=0.1, precision=5), '')"
    )
    theirs = np.array(printed.stdout.split(), float).reshape(2, -1)
    ours = {"a": 0.16, "v": 0.12, "eta": 0.08, "zr": 0.06 / 0.16, "sz": 0.04}
    ours |= {"ter": 0.2 + 0.2 / 2, "st": 0.2}
    np.testing.assert_allclose(theirs, predicted(ours, noise=0.1).pdf(TIMES)[0], atol=1e-3)
