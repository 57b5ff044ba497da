"""The default search, against the best fits known and on awkward data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab.fitting.search.nesting import contains

BEST = pd.read_csv(Path(__file__).parents[1] / "reference" / "best_g2.csv", dtype={"subject": str})
FILES = {
    "roitman_rts.csv": ("coh", {"subject": "monkey", "response": "correct"}),
    "evans2020_exp1.csv": (
        "Coherence (%)",
        {"subject": "subject", "response": "Correct (1) / Incorrect (0)", "rt": "RT (s)"},
    ),
}
VARIABLE = {"eta": "free", "sz": "free", "st": "free"}
PLAIN = ddmlab.Model()
USUAL = {"a": 1.5, "v": 1.5, "ter": 0.3}


def both_models(by):
    fixed = ddmlab.Model(parameters={"v": {"by": by}, **VARIABLE})
    return {"fixed": fixed, "collapsing": ddmlab.Model(extends=fixed, bound="hyperbolic")}


def simulated(trials, seed=0, conditions=None, subjects=1, **parameters):
    model = ddmlab.Model(parameters=USUAL | parameters)
    return ddmlab.simulate(model, conditions, trials=trials, subjects=subjects, seed=seed)


def test_real_subjects_reach_the_best_known_fits(shared):
    fits = []
    for file, (by, keys) in FILES.items():
        data = ddmlab.read_trials(shared / "data" / file, **keys)
        fits.append(ddmlab.fit(both_models(by), data, jobs=1).fits.assign(file=file))
    both = BEST.merge(pd.concat(fits), on=["file", "subject", "model"])
    assert len(both) == len(BEST)
    assert (both.n_trials_x == both.n_trials_y).all()
    assert (both.value < both.g2 + 0.1).mean() >= 0.95
    assert (both.value < both.g2 + 1).all()


def test_likelihood_fits_match_fddms(shared):
    data = ddmlab.read_trials(
        shared / "data" / "med_dec.csv", subject=["group", "id"], upper="blast"
    )
    parameters = {"v": {"by": "classification"}, "zr": "free", "eta": "free", "lapse": 0}
    fits = ddmlab.fit(ddmlab.Model(parameters=parameters), data, "likelihood", jobs=1).fits
    best = pd.read_csv(shared / "reference" / "med_dec_fddm_best.csv", index_col="ID").Objective
    assert len(fits) == len(best)
    assert (fits.value.to_numpy() / 2 < best[fits.subject].to_numpy() + 0.01).all()


@pytest.mark.parametrize("objective", ["g2", "chi2", "likelihood"])
@pytest.mark.parametrize("errors", [[], [0.5, 0.7, 0.9], [0.5, 0.6, 0.8] * 10])
def test_few_or_tied_errors(errors, objective):
    correct = simulated(400, v=3).query("response == 1").rt[: 200 - len(errors)]
    data = pd.DataFrame(
        {"rt": [*correct, *errors], "response": [1] * len(correct) + [0] * len(errors)}
    )
    result = ddmlab.fit(ddmlab.Model(parameters=VARIABLE), data, objective)
    assert np.isfinite(result.fits.value).all()
    assert np.isfinite(result.parameters.estimate).all()


def test_three_errors_are_one_bin():
    data = simulated(400, v=3).query("response == 1")[:197]
    early, late = (
        pd.concat([data, pd.DataFrame({"rt": rts, "response": 0})])
        for rts in ([0.4, 0.5, 0.6], [0.9, 1.5, 2.5])
    )
    x = [1.5, 2.5, 0.3]
    assert ddmlab.objective(PLAIN, early)(x) == ddmlab.objective(PLAIN, late)(x)
    assert ddmlab.objective(PLAIN, early)(x) != ddmlab.objective(PLAIN, data)(x)


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
@pytest.mark.parametrize("bound", ["hyperbolic", "linear"])
def test_a_model_never_fits_worse_than_one_it_contains(bound, objective):
    trials = simulated(60, conditions={"x": [1, 2]}, subjects=6, v="x", eta=1, st=0.1)
    data = ddmlab.read_trials(trials, subject="subject")
    plain = ddmlab.Model(parameters={"v": "k * x", "k": {"range": [0, 5]}, "lapse": 0})
    fixed = ddmlab.Model(extends=plain, parameters={"v": {"by": "x"}, "eta": "free"})
    models = {"plain": plain, "fixed": fixed, "moving": ddmlab.Model(extends=fixed, bound=bound)}
    fits = ddmlab.fit(models, data, objective, jobs=1).fits
    values = fits.pivot(index="subject", columns="model", values="value")
    assert (values.moving <= values.fixed).all()
    assert (values.fixed <= values.plain).all()


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
def test_subjects_do_not_affect_each_other(objective):
    fast, slow = simulated(200, 1, ter=0.15), simulated(200, 2, ter=0.45).assign(subject=2)

    def estimates(*parts):
        data = ddmlab.read_trials(pd.concat(parts), subject="subject")
        return ddmlab.fit(ddmlab.Model(parameters=VARIABLE), data, objective).parameters

    alone = pd.concat([estimates(fast), estimates(slow)], ignore_index=True)
    pd.testing.assert_frame_equal(estimates(fast, slow), alone, check_exact=True)
    pd.testing.assert_frame_equal(estimates(slow, fast), alone, check_exact=True)


def test_fixed_values_that_leave_little_room():
    data = simulated(1500, a=2.2, sz=2.0, ter=0.5, st=0.9)
    result = ddmlab.fit(ddmlab.Model(parameters={"sz": 2.0, "st": 0.9}), data)
    estimates = result.parameters.set_index("parameter").estimate
    np.testing.assert_allclose(estimates[["a", "v", "ter"]], [2.2, 1.5, 0.5], rtol=0.15)


def test_a_range_is_kept_and_reported():
    model = ddmlab.Model(parameters={"v": {"range": [0, 0.5], "start": 0.1}})
    v = ddmlab.fit(model, simulated(300)).parameters.set_index("parameter").loc["v"]
    assert (v.estimate, v.at_limit) == (0.5, True)


def test_numpy_errors_may_be_raised():
    with np.errstate(all="raise"):
        data = simulated(150, conditions={"x": [1, 2]}, v="x", eta=1, sz=0.2, st=0.1)
        result = ddmlab.fit(both_models("x"), data, "likelihood")
        assert len(result.predictions) == 8


@pytest.mark.parametrize("objective", ["g2", "likelihood"])
@pytest.mark.parametrize(
    ("expression", "truth", "ranges"),
    [
        ({"v": "m * (1 - exp(-k * x))"}, {"m": 4, "k": 0.05}, {"m": [0, 20], "k": [0, 10]}),
        ({"v": "k * max(x - m, 0)"}, {"m": 8, "k": 0.1}, {"m": [0, 120], "k": [0, 1]}),
        ({"a": "exp(m + k * x)"}, {"m": 0.2, "k": 0.02}, {"m": [-5, 5], "k": [-1, 2]}),
        ({"v": "k * x ** m"}, {"m": 1.1, "k": 0.1}, {"m": [0, 5], "k": [0, 100]}),
        ({"v": "100 * k * x"}, {"k": 0.0005}, {"k": [-1000, 1000]}),
    ],
)
def test_expressions_that_are_flat_or_huge_over_most_of_their_range(
    expression, truth, ranges, objective
):
    data = simulated(300, conditions={"x": [3.2, 6.4, 12.8, 25.6, 51.2]}, **expression, **truth)
    free = {name: {"range": each} for name, each in ranges.items()}
    model = ddmlab.Model(parameters=expression | free)
    loss, known = ddmlab.objective(model, data, objective), USUAL | truth
    assert ddmlab.fit(model, data, objective).fits.value[0] < loss([known[n] for n in loss.names])


def test_a_fixed_range_of_delays_that_nearly_reaches_zero():
    data = simulated(900, ter=0.31, st=0.6)
    result = ddmlab.fit(ddmlab.Model(parameters={"st": 0.6}), data, "likelihood")
    assert result.parameters.set_index("parameter").estimate["ter"] == pytest.approx(0.31, abs=0.02)


def test_a_drift_for_each_level_contains_only_expressions_of_that_column():
    def with_drift(text):
        return ddmlab.Model(parameters={"v": text, "k": {"range": [0, 9]}})

    by_level = ddmlab.Model(parameters={"v": {"by": "coherence"}})
    assert contains(by_level, with_drift("k * coherence"))
    assert not contains(by_level, with_drift("k * coherence + bias"))
    assert not contains(by_level, with_drift("k * coherence * t"))
