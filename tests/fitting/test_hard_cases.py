"""Simulated data with several optima, on which a search with fewer starts goes astray.

Each stored value is the best that is known. The tests need no published data.
"""

import pytest

import ddmlab

FULL = ddmlab.Model(
    parameters={"v": {"by": "c"}, "eta": "free", "sz": "free", "st": "free", "lapse": 0}
)
TRUTHS = {
    "usual": {"a": 1.2, "v": "0.4 * c", "eta": 1.5, "sz": 0.8, "ter": 0.35, "st": 0.2},
    "cautious": {"a": 2.0, "v": "0.3 * c", "eta": 1.0, "sz": 0.4, "ter": 0.4, "st": 0.3},
    "hasty": {"a": 0.9, "v": "0.6 * c", "eta": 2.5, "sz": 0.7, "ter": 0.3, "st": 0.1},
    "weak": {"a": 1.5, "v": "0.2 * c", "eta": 0.8, "sz": 0.3, "ter": 0.4, "st": 0.3},
}
NEED_VARIED_STARTS = [
    ("usual", 160, "likelihood", -32.713),
    ("usual", 115, "likelihood", 33.961),
    ("usual", 121, "g2", 31.255),
    ("cautious", 107, "likelihood", 272.024),
    ("hasty", 83, "likelihood", -198.644),
]
NEED_THE_REMATCH = [
    ("usual", 81, "likelihood", 76.309),
    ("weak", 168, "g2", 17.635),
]
NEED_EITHER = [
    ("hasty", 121, "g2", 29.826),
    ("hasty", 113, "likelihood", -201.239),
]


@pytest.mark.parametrize(
    ("truth", "seed", "objective", "best"), NEED_VARIED_STARTS + NEED_THE_REMATCH + NEED_EITHER
)
def test_the_search_reaches_the_stored_optimum(truth, seed, objective, best):
    model = ddmlab.Model(parameters=TRUTHS[truth])
    trials = ddmlab.simulate(model, {"c": [1, 4, 10]}, trials=60, seed=seed)
    assert ddmlab.fit(FULL, trials, objective).fits.value[0] == pytest.approx(best, abs=0.1)
