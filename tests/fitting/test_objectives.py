"""The three objectives against their formulas, and the stops that guard a fit."""

import numpy as np
import pytest

import ddmlab

TRUTH = {"a": 1.6, "v": 1.2, "eta": 0.7, "ter": 0.3, "st": 0.1}
X = list(TRUTH.values())
KNOWN = ddmlab.Model(parameters=TRUTH)
FREE = ddmlab.Model(parameters=dict.fromkeys(TRUTH, "free"))
SHARES = np.array([0.1, 0.2, 0.2, 0.2, 0.2, 0.1])
WINDOWS = [{}, {"rt_range": (0.4, 1.2)}, {"deadline": 1.1}, {"rt_range": (0.4, 3), "deadline": 1.1}]


def bins(data, prediction):
    """Observed and expected counts for each response."""
    for side, response in enumerate((1, 0)):
        rts = data.rt[data.response == response]
        edges = [0, *np.quantile(rts, SHARES.cumsum()[:-1]), np.inf]
        yield len(rts) * SHARES, len(data) * np.diff(prediction.cdf(edges)[0, side])


@pytest.mark.parametrize("window", WINDOWS)
def test_objectives_follow_their_formulas(window):
    data = ddmlab.simulate(KNOWN, trials=500, seed=1, **window)
    prediction, trials = ddmlab.predict(KNOWN, **window), ddmlab.read_trials(data, **window)
    observed, expected = np.concatenate(list(bins(data, prediction)), axis=1)
    answered = data.dropna()
    logs = prediction.logpdf(answered.rt)[0]
    likelihood = np.where(answered.response == 1, *logs).sum()
    if timeouts := len(data) - len(answered):
        observed, expected = np.r_[observed, timeouts], np.r_[expected, 500 * prediction.timeout]
        likelihood += timeouts * np.log(prediction.timeout[0])

    def loss(objective):
        return ddmlab.objective(FREE, trials, objective)(X)

    assert loss("g2") == pytest.approx(2 * observed @ np.log(observed / expected), abs=2e-3)
    assert loss("chi2") == pytest.approx(((observed - expected) ** 2 / expected).sum(), abs=1e-4)
    assert loss("likelihood") == pytest.approx(-2 * likelihood, abs=5e-3)


def test_a_sparse_response_can_be_conditioned_away():
    data = ddmlab.simulate(KNOWN, trials=45, seed=1)
    assert 0 < (data.response == 0).sum() < 10
    observed, expected = next(bins(data, ddmlab.predict(KNOWN)))
    g2 = 2 * observed @ np.log(observed / expected * expected.sum() / observed.sum())
    assert ddmlab.objective(FREE, data, sparse="condition")(X) == pytest.approx(g2, abs=1e-6)


@pytest.mark.parametrize("bound", [{}, {"kappa": 0.5, "t_half": 0.3}])
@pytest.mark.parametrize("st", [0, 0.1])
def test_trial_by_trial_likelihood_is_the_sum_over_trials(bound, st):
    parameters = {"a": "1.5 + 0.2 * x", "v": "1 - x", "eta": 0.5, "sz": 0.3, "st": st, **bound}
    known = ddmlab.Model(
        bound="hyperbolic" if bound else "fixed", parameters=parameters | {"ter": 0.3}
    )
    data = ddmlab.simulate(known, {"x": np.linspace(-2, 2, 40)}, trials=1)
    each = [
        ddmlab.predict(known, {"x": row.x}).logpdf(row.rt)[0, 1 - row.response, 0]
        for row in data.itertuples()
    ]
    loss = ddmlab.objective(known.with_values({"ter": "free"}), data, "likelihood")
    assert loss([0.3]) == pytest.approx(-2 * sum(each), abs=2e-3)


def test_a_loss_takes_batches_and_is_infinite_where_values_are_impossible():
    loss = ddmlab.objective(FREE, ddmlab.simulate(KNOWN, trials=200), "likelihood")
    assert loss.names == list(TRUTH)
    assert all(low <= x <= high for x, (low, high) in zip(loss.start, loss.bounds, strict=True))
    batch = [X, [-1, 1, 0, 0.3, 0], loss.start, [1.6, 1, 0, 0.1, 0.3], [1.6, 1, 0, 0.9, 0]]
    np.testing.assert_array_equal(loss(batch), [loss(X), np.inf, loss(loss.start), np.inf, np.inf])


def test_a_continuous_covariate_is_pointed_to_the_likelihood():
    data = ddmlab.simulate(KNOWN, {"x": np.linspace(0, 1, 300)}, trials=1)
    model = ddmlab.Model(parameters={"v": "k * x", "k": {"range": [0, 5]}})
    with pytest.raises(ddmlab.UserError, match="objective: likelihood"):
        ddmlab.fit(model, data)


def test_a_by_column_that_is_constant_within_every_fit_is_pointed_to_groups():
    data = ddmlab.simulate(KNOWN, trials=50, subjects=4).assign(age=lambda d: d.subject > 2)
    model = ddmlab.Model(parameters={"a": {"by": "age"}})
    with pytest.raises(ddmlab.UserError, match=r"parameters\.a\.by.*group: age"):
        ddmlab.fit(model, ddmlab.read_trials(data, subject="subject"))


def test_a_subject_with_too_few_trials_is_named_and_skipped():
    data = ddmlab.simulate(KNOWN, trials=60, subjects=3)[:-52]
    with pytest.warns(UserWarning, match="Subject 3 .* 8 responses"):
        result = ddmlab.fit(FREE, ddmlab.read_trials(data, subject="subject"))
    assert list(result.fits.subject) == ["1", "2"]


def test_a_bound_that_is_flat_has_a_true_gradient():
    known = ddmlab.Model(parameters={"a": 1.2, "v": 1, "ter": 0.3, "eta": 1})
    model = ddmlab.Model(extends=known, bound="hyperbolic", parameters={"t_half": 0.14})
    loss = ddmlab.objective(model, ddmlab.simulate(known, trials=1000))
    at_0, nudged, further = (loss([kappa]) for kappa in (0, 1e-7, 2e-7))
    assert nudged - at_0 == pytest.approx(further - nudged, rel=0.1)  # each has its own mesh
