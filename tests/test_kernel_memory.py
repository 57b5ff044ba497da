"""Models that fill each kernel's scratch arrays to their last element.

On a checked build (DDMLAB_BOUNDS_CHECKS=1), an array that is one short then raises an IndexError.
"""

import importlib
import os
import pkgutil
from importlib.machinery import ExtensionFileLoader

import numpy as np
import pytest

import ddmlab
import ddmlab_plugins
from ddmlab_plugins.solvers import mesh
from ddmlab_plugins.solvers.series import Series

LANES = 8
TIMES = np.geomspace(0.05, 5, 40)
PLAIN = {"a": 2, "v": 1, "ter": 0}


def predicted(parameters, **keys):
    return ddmlab.predict(ddmlab.Model(parameters=PLAIN | parameters, **keys))


def kernels():
    for package in ddmlab, ddmlab_plugins:
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if isinstance(module.module_finder.find_spec(module.name).loader, ExtensionFileLoader):
                yield importlib.import_module(module.name)


def test_the_kernels_are_checked_if_and_only_if_that_was_asked_for():
    asked = {"scratch", "memoryviews"} if os.environ.get("DDMLAB_BOUNDS_CHECKS") else set()
    checks = {kernel.__name__: kernel.active_checks() for kernel in kernels()}
    assert checks
    assert checks == dict.fromkeys(checks, asked)


def test_a_mesh_may_have_exactly_the_most_points(monkeypatch):
    sizes, plan = [], mesh.plan

    def recording(problems, integral_equation):
        meshes = plan(problems, integral_equation)
        sizes.append(meshes.marks[0, 0])
        return meshes

    monkeypatch.setattr(mesh, "plan", recording)
    for v in np.geomspace(0.5, 20, 40):
        expected = predicted({"v": v}).cdf(TIMES)
        with monkeypatch.context() as limited:
            limited.setattr(mesh, "MOST_POINTS", sizes[-1])
            np.testing.assert_array_equal(predicted({"v": v}).cdf(TIMES), expected)
    assert {size % LANES for size in sizes} == set(range(LANES))


def test_a_process_that_outlasts_the_probes():
    # The leak holds paths 6.3 SDs from the bounds, so few have ended even by the last probe.
    prediction = predicted({"v": 0, "leak": 20})
    upper, lower = prediction.cdf(np.array([1e3, 2e3]))[0]
    np.testing.assert_allclose(upper, lower, rtol=1e-6)
    assert upper[1] / upper[0] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    ("parameters", "keys"),
    [
        ({"rate": 1.5}, {"bound": "linear"}),  # solved by the integral equation to its end
        ({"leak": 1, "rate": 1.5}, {"bound": "linear"}),
        ({"kappa": 0.5, "t_half": 0.5}, {"bound": "hyperbolic"}),  # handed to the slowest mode
        ({"leak": 9, "v": 4}, {}),  # on its largest basis
        ({"v": "1 + 30 * t"}, {}),
        ({"eta": 1, "sz": 0.5}, {"variability": {"drift": "uniform"}}),
    ],
)
def test_all_trials_end_whatever_the_length_of_the_mesh(parameters, keys):
    # Arrays hold whole vectors, so only some lengths reach their end.
    for a in np.linspace(1.8, 2.6, 25):
        ended = predicted(parameters | {"a": a}, **keys).cdf(np.array([1e4])).sum()
        assert ended == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("points", range(200, 208))
def test_a_solver_may_give_any_number_of_times(points, monkeypatch):
    delay, times = {"ter": 0.2, "st": 0.2}, np.geomspace(0.01, 40, points)
    rts = TIMES + 0.2
    cdfs, logs = predicted(delay).cdf(rts), predicted(delay).logpdf(rts)
    solution = ddmlab.Solution.of([(times, *np.exp(predicted({}).logpdf(times)[0]))])
    monkeypatch.setattr(Series, "solve", lambda self, problems: solution)
    np.testing.assert_allclose(predicted(delay).cdf(rts), cdfs, atol=1e-5)
    np.testing.assert_allclose(predicted(delay).logpdf(rts), logs, atol=1e-3)
    trials = ddmlab.simulate(ddmlab.Model(parameters=PLAIN), trials=20_000, seed=1)
    assert trials.rt.mean() == pytest.approx(np.tanh(1), abs=4 * trials.rt.sem())


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
def test_a_search_with_every_coordinate_free(objective):
    truth = PLAIN | {"ter": 0.3}
    trials = ddmlab.simulate(ddmlab.Model(parameters=truth), trials=5000, seed=1)
    model = ddmlab.Model(parameters=dict.fromkeys(truth, "free"))
    found = ddmlab.fit(model, trials, objective, jobs=1).parameters.set_index("parameter")
    assert found.estimate[list(truth)].to_dict() == pytest.approx(truth, rel=0.05)
