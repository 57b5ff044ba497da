"""One trial never decides a fit without being named."""

import pandas as pd
import pytest

import ddmlab

KNOWN = ddmlab.Model(parameters={"a": 1.4, "v": "c", "eta": 0.8, "ter": 0.3})
FREE = {"v": {"by": "c"}, "eta": "free"}


def with_trial(rt=None, seed=0):
    data = ddmlab.simulate(KNOWN, {"c": [0.5, 1.5, 3]}, trials=500, seed=seed)
    extra = pd.DataFrame({"c": [3], "response": [1], "rt": [rt]})
    return pd.concat([data, extra], ignore_index=True) if rt else data


def fitted(data, objective="likelihood", **parameters):
    return ddmlab.fit(ddmlab.Model(parameters=FREE | parameters), data, objective)


def test_a_straggler_stops_a_fit_by_likelihood():
    with pytest.raises(ddmlab.UserError, match=r"40 s in row 150[01] is far slower.*lapse: free"):
        fitted(with_trial(40))


@pytest.mark.parametrize(("objective", "keys"), [("likelihood", {"lapse": "free"}), ("g2", {})])
def test_lapses_and_bins_absorb_a_straggler(objective, keys):
    result, clean = (fitted(with_trial(rt), objective, **keys) for rt in (40, None))
    for name in ("a", "eta", "ter"):
        assert result.fitted[0].free[name] == pytest.approx(clean.fitted[0].free[name], rel=0.08)
    assert "one_trial" not in set(result.diagnoses.kind)


@pytest.mark.parametrize("rt", [0.1, 40])
def test_a_trial_that_is_let_through_is_named_beside_the_fit(rt):
    result = fitted(with_trial(rt), lapse=0)
    (message,) = result.diagnoses.query("kind == 'one_trial'").message
    assert f"without the RT of {rt} s (c 3" in message


@pytest.mark.parametrize("seed", range(10))
def test_sound_data_have_no_such_trial(seed):
    assert "one_trial" not in set(fitted(with_trial(seed=seed)).diagnoses.kind)


def test_the_trial_of_twenty_minutes_in_published_data(shared):
    table = pd.read_csv(shared / "data" / "speed_acc.csv").query("response != 'error'")
    own = table[(table.id == table.id[table.rt.idxmax()]) & (table.rt > 0.25)]
    trials = ddmlab.read_trials(own, upper="word")
    with pytest.raises(ddmlab.UserError, match=r"117\d.* s in row .* is far slower"):
        ddmlab.fit(ddmlab.Model(parameters={"v": {"by": "stim_cat"}}), trials, "likelihood")


@pytest.mark.parametrize("a", [1, 2, 3])
def test_one_fast_guess_stops_a_fit_by_likelihood_or_is_a_lapse(a):
    known = ddmlab.Model(parameters={"a": a, "v": 1, "ter": 0.3})
    data = ddmlab.simulate(known, trials=500, seed=a)
    data = pd.concat([data, pd.DataFrame({"response": [1], "rt": [0.05]})], ignore_index=True)

    def ter(**parameters):
        result = ddmlab.fit(ddmlab.Model(parameters=parameters), data, "likelihood")
        return result.parameters.set_index("parameter").estimate["ter"]

    with pytest.raises(ddmlab.UserError, match=r"0\.05 s in row 50[01].*lapse: free"):
        ter()
    assert ter(lapse="free") == pytest.approx(0.3, abs=0.012 * a**2)
    assert ter(lapse=0) < 0.05
