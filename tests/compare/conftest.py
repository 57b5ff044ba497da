import pytest

import ddmlab


@pytest.fixture(scope="session")
def models():
    fixed = ddmlab.Model(parameters={"v": {"by": "level"}})
    return {"fixed": fixed, "collapsing": ddmlab.Model(extends=fixed, bound="linear")}


@pytest.fixture(scope="session")
def simulated():
    """Makes trials from bounds that fall at `rate`."""

    def make(rate, trials=300, subjects=1, seed=1, **values):
        drifts = {"by": "level", "value": {1: 0.5, 2: 1.5}}
        parameters = {"a": 2, "v": drifts, "ter": 0.3, "rate": rate} | values
        model = ddmlab.Model(bound="linear", parameters=parameters)
        table = ddmlab.simulate(
            model, {"level": [1, 2]}, trials=trials, subjects=subjects, seed=seed
        )
        return ddmlab.read_trials(table, subject="subject")

    return make


@pytest.fixture(scope="session")
def collapsed(models, simulated):
    return ddmlab.fit(models, simulated(rate=0.5))
