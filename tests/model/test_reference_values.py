"""Predictions against values that were computed by other means."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ddmlab

REFERENCE = pd.read_csv(Path(__file__).parents[1] / "reference" / "predictions.csv")
SHAPES = {"beta_half": {"name": "beta", "alpha": 0.5, "beta": 0.5}}
UPPER, LOWER = 0, 1


def predicted(bound="fixed", noise=1, **parameters):
    return ddmlab.predict(
        ddmlab.Model(bound=bound, noise=noise, parameters={"ter": 0, **parameters})
    )


@pytest.mark.parametrize("case", REFERENCE.case.unique())
def test_reference_predictions(case):
    rows = REFERENCE[REFERENCE.case == case]
    row = rows.iloc[0]
    parameters = row["a":"leak"].dropna().to_dict()
    if not np.isnan(row.pulse):
        parameters["v"] = f"{row.v} + {row.pulse} * exp(-t / {row.pulse_decay})"
    shapes = {role: SHAPES.get(name, name) for role, name in row["drift":"nondecision"].items()}
    prediction = ddmlab.predict(
        ddmlab.Model(bound=row.bound, noise=row.noise, parameters=parameters, variability=shapes)
    )
    cdf, pdf = rows[["cdf_upper", "cdf_lower"]].T, rows[["pdf_upper", "pdf_lower"]].T
    np.testing.assert_allclose(prediction.cdf(rows.rt)[0], cdf, rtol=0, atol=1e-5)
    np.testing.assert_allclose(prediction.pdf(rows.rt)[0], pdf, rtol=1e-3, atol=2e-7)


def test_stans_log_densities(shared):
    for row in pd.read_csv(shared / "reference" / "stan_wiener_vectors.csv").itertuples():
        prediction = predicted(
            a=row.a,
            v=row.v,
            zr=row.w,
            eta=row.sv,
            sz=row.sw * row.a,
            ter=row.t0 + row.st0 / 2,
            st=row.st0,
        )
        assert prediction.logpdf(row.rt)[0, UPPER, 0] == pytest.approx(row.logpdf_upper, abs=1e-3)


def test_a_bound_that_reaches_zero():
    prediction = predicted("linear", a=2, rate=1, v=1)
    assert prediction.probability[0, UPPER] == pytest.approx(0.775200, abs=1e-5)
    assert prediction.pdf(0.5)[0, UPPER, 0] == pytest.approx(1.066413, rel=1e-4)
    assert not prediction.pdf([1, 1.5, 30]).any()


def test_bounds_that_meet_within_17_ms():
    prediction = predicted("linear", a=0.2, rate=60, v=1)
    assert prediction.probability[0, UPPER] == pytest.approx(0.534755, abs=1e-5)
    assert prediction.probability.sum() == pytest.approx(1, abs=1e-5)


def test_a_rising_bound():
    prediction = predicted("linear", a=1, rate=-0.3, v=1.5)
    assert prediction.probability[0, UPPER] == pytest.approx(0.832606, abs=1e-5)
    assert prediction.cdf(0.3)[0, UPPER, 0] == pytest.approx(0.613921, abs=1e-5)


def test_a_bound_with_infinite_slope_at_zero():
    prediction = predicted("weibull", a=2, kappa=1, t_scale=0.5, shape=0.5, v=1)
    assert prediction.probability[0, UPPER] == pytest.approx(0.735207, abs=1e-5)
    assert prediction.cdf(0.3)[0, UPPER, 0] == pytest.approx(0.530665, abs=1e-5)


def test_a_density_within_the_range_of_non_decision_times():
    prediction = predicted(a=0.5, v=0.5, zr=0.3, ter=0.22, st=0.16)
    assert prediction.pdf(0.3)[0, LOWER, 0] == pytest.approx(3.913810, rel=1e-5)


@pytest.mark.parametrize(
    ("a", "v", "response", "t", "expected"),
    [(2, 1, UPPER, 0.0001, -4986.1035), (8, 30, LOWER, 10, -4623.7915)],
)
def test_log_densities_far_beyond_underflow(a, v, response, t, expected):
    assert predicted(a=a, v=v).logpdf(t)[0, response, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("zr", [0.01, 0.3, 0.5, 0.95])
def test_a_drift_of_nearly_zero(zr):
    assert predicted(a=1.5, v=1e-12, zr=zr).probability[0, UPPER] == pytest.approx(zr, abs=2e-6)


@pytest.mark.parametrize("bound", [{}, {"bound": "hyperbolic", "kappa": 0.6, "t_half": 0.4}])
@pytest.mark.parametrize("scale", [0.1, 1.34])
def test_noise_is_only_a_unit(bound, scale):
    def cdf(k):
        evidence = {"a": 1.5 * k, "v": 1.2 * k, "eta": 0.9 * k, "sz": 0.4 * k}
        return predicted(noise=k, **evidence, **bound).cdf([0.1, 0.4, 1, 3])

    np.testing.assert_allclose(cdf(scale), cdf(1), atol=1e-9)


def test_mean_rt_and_quantiles():
    prediction = predicted(a=2, v=1, ter=0.3, st=0.2)
    np.testing.assert_allclose(prediction.mean_rt, 0.3 + np.tanh(1), atol=2e-5)
    shares = np.array([0.001, 0.1, 0.5, 0.9, 0.999])
    reached = prediction.cdf(prediction.quantiles(shares)) / prediction.probability[..., None]
    np.testing.assert_allclose(reached[0], [shares, shares], atol=1e-8)


def test_timeouts():
    model = ddmlab.Model(parameters={"a": 2, "v": 1, "ter": 0.3})
    prediction = ddmlab.predict(model, deadline=1.5)
    assert prediction.timeout[0] == pytest.approx(0.174586, abs=1e-5)
    assert prediction.probability.sum() + prediction.timeout[0] == pytest.approx(1)


def test_a_lapse_before_the_non_decision_time():
    model = ddmlab.Model(parameters={"a": 2, "v": 1, "ter": 0.3, "lapse": 0.05}, lapse_range=[0, 2])
    np.testing.assert_allclose(ddmlab.predict(model).pdf(0.1), 0.0125)
