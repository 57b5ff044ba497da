"""Simulated data with several optima, on which a search with fewer starts goes astray.

Each stored value is the best that is known. The tests need no published data.
"""

import pytest

import ddmlab

VARIABLE = {"v": {"by": "c"}, "eta": "free", "st": "free", "lapse": 0}
FULL = VARIABLE | {"sz": "free"}
TRUTHS = {
    "usual": {"a": 1.2, "v": "0.4 * c", "eta": 1.5, "sz": 0.8, "ter": 0.35, "st": 0.2},
    "hasty": {"a": 0.9, "v": "0.6 * c", "eta": 2.5, "sz": 0.7, "ter": 0.3, "st": 0.1},
    "weak": {"a": 1.5, "v": "0.2 * c", "eta": 0.8, "sz": 0.3, "ter": 0.4, "st": 0.3},
    "careful": {"a": 2.7, "v": "0.5 * c", "eta": 0.8, "sz": 0.4, "ter": 0.4, "st": 0.2},
    "able": {"a": 1.9, "v": "0.6 * c", "eta": 0.3, "sz": 0.6, "ter": 0.4, "st": 0.3},
}
NEED_VARIED_STARTS = [
    ("hasty", 0, 10, "likelihood", -337.102),
    ("weak", 0, 50, "likelihood", 376.062),
    ("usual", 0, 65, "likelihood", 26.384),
]
NEED_THE_REMATCH = [("careful", 0.1, 194, "g2", 60.144), ("able", 0.06, 4653, "g2", 28.462)]
NEED_EITHER = [("hasty", 0, 38, "likelihood", -372.158)]


def reached(free, truth, levels, trials, seed, objective, bound="fixed", lapse_range=(0.1, 2)):
    known = ddmlab.Model(bound=bound, parameters=truth, lapse_range=lapse_range)
    data = ddmlab.simulate(known, {"c": levels}, trials=trials, seed=seed)
    return ddmlab.fit(ddmlab.Model(bound=bound, parameters=free), data, objective).fits.value[0]


@pytest.mark.parametrize(
    ("name", "lapse", "seed", "objective", "best"),
    NEED_VARIED_STARTS + NEED_THE_REMATCH + NEED_EITHER,
)
def test_an_ordinary_fit(name, lapse, seed, objective, best):
    value = reached(FULL, TRUTHS[name] | {"lapse": lapse}, [1, 4, 10], 100, seed, objective)
    assert value == pytest.approx(best, abs=0.1)


def test_an_abrupt_weibull_bound():
    truth = {"a": 2.768, "v": "0.235 * c", "eta": 0.602, "ter": 0.3, "st": 0.1}
    truth |= {"kappa": 0.477, "t_scale": 0.553, "shape": 5.457}
    free = VARIABLE | {"v": "k * c", "k": {"range": [0, 2]}}
    value = reached(free, truth, [1, 4, 10], 400, 316, "likelihood", "weibull")
    assert value == pytest.approx(1050.94, abs=0.1)


@pytest.mark.parametrize(
    ("truth", "also_free", "seed", "objective", "best"),
    [
        ((1.773, 0.329, 1.498, 0.218, 0.27, 0.198, 0.034), ["sz", "lapse"], 413, "g2", 16.59),
        ((2.238, 0.598, 0.157, 0, 0.483, 0.167, 0.057), ["lapse"], 53, "likelihood", 167.69),
        ((1.744, 0.717, 1.32, 0.242, 0.37, 0.198, 0), ["sz"], 85, "likelihood", 76.32),
    ],
)
def test_fifty_trials(truth, also_free, seed, objective, best):
    truth = dict(zip(["a", "v", "eta", "sz", "ter", "st", "lapse"], truth, strict=True))
    free = VARIABLE | dict.fromkeys(["v", *also_free], "free")
    value = reached(free, truth, [1], 50, seed, objective, lapse_range=(0.05, 3))
    assert value == pytest.approx(best, abs=0.1)


def test_the_cusps_of_an_onset():
    drift = {"v": "k * c + where(t > onset, late, 0)"}
    truth = {"a": 1.7, "ter": 0.45, "k": 0.1, "onset": 0.15, "late": -1.4}
    ranges = {"k": {"range": [-2, 2]}, "onset": {"range": [0, 2]}, "late": {"range": [-5, 5]}}
    value = reached(drift | ranges | {"lapse": 0}, drift | truth, [1, 4, 10], 150, 48, "likelihood")
    assert value == pytest.approx(868.46, abs=0.2)
