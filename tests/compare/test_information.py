"""BIC, AIC and the adjusted BIC."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

import ddmlab
from ddmlab_plugins.selectors.adjusted import AdjustedBic
from ddmlab_plugins.selectors.information import Bic

# Table 4 of Voskuilen, Ratcliff & Smith (2016): the fixed model's parameters, roughly the trials,
# and G², BIC, adjusted G² and adjusted BIC of the fixed and then the collapsing model.
TABLE_4 = [
    (9, 1780, (39.4, 106.7, 253.3, 337.4), (39.3, 121.6, 252.7, 355.5)),
    (10, 1780, (39.5, 114.4, 211.3, 303.0), (36.8, 126.7, 196.9, 306.9)),
    (10, 1780, (34.2, 108.9, 343.7, 441.5), (34.0, 123.7, 341.7, 459.0)),
    (10, 1780, (42.8, 117.7, 244.8, 337.2), (41.3, 131.1, 236.2, 347.0)),
    (12, 1010, (17.6, 100.6, 46.8, 141.6), (14.8, 111.6, 39.4, 149.9)),
    (11, 925, (32.4, 107.5, 273.5, 372.0), (32.3, 121.1, 272.6, 389.1)),
]


@pytest.mark.parametrize(("parameters", "about", "fixed", "collapsing"), TABLE_4)
def test_the_arithmetic_of_table_4(parameters, about, fixed, collapsing):
    # The paper prints neither N nor the dispersion factor, so the fixed model's entries give them.
    trials, dispersion = math.exp((fixed[1] - fixed[0]) / parameters), fixed[2] / fixed[0]
    assert trials == pytest.approx(about, rel=0.02)
    a = SimpleNamespace(name="a", value=fixed[0], n_parameters=parameters, n_trials=trials)
    b = SimpleNamespace(name="b", value=collapsing[0], n_parameters=parameters + 2, n_trials=trials)
    mean_g2 = (66 - b.n_parameters) / dispersion
    bench = SimpleNamespace(
        degrees_of_freedom=66, simulate_and_score=lambda *_: mean_g2 + np.array([-1, 1])
    )
    for selector, column in (Bic(), 1), (AdjustedBic(), 3):
        verdict = selector.select(a, b, bench)
        scores = verdict.details["score_a"], verdict.details["score_b"]
        rounding = 0.15  # of three printed figures
        assert scores == pytest.approx((fixed[column], collapsing[column]), abs=rounding)
        assert verdict.winner == "a"


def test_bic_and_aic_penalise_the_fits(collapsed):
    table = ddmlab.compare(collapsed, selectors=["bic", "aic"]).comparison
    gain = -collapsed.fits.value.diff().iloc[1]
    assert table.difference.tolist() == pytest.approx([gain - math.log(600), gain - 2])
    assert table.winner.tolist() == ["collapsing", "collapsing"]


def test_equal_scores_are_undecided(models, simulated):
    twins = {"one": models["fixed"], "other": models["fixed"]}
    assert ddmlab.compare(twins, simulated(0)).comparison.winner.tolist() == ["undecided"]


def test_averages_default_to_a_bic_that_knows_how_many_were_averaged(models, simulated):
    result = ddmlab.compare(models, simulated(0.3, subjects=8), level="average")
    assert result.comparison.selector.tolist() == ["adjusted_bic"]
    assert result.comparison.winner.tolist() == ["collapsing"]
    freedom = 22
    assert result.comparison.dispersion[0] == pytest.approx(8 * (freedom - 5) / freedom, rel=0.2)


def test_unlike_subjects_lower_the_dispersion_factor(models, simulated):
    data = simulated(0, subjects=12, a={"value": 2, "sd": 0.8})
    selectors = [
        {"name": "adjusted_bic", "replicates": 20, "subjects": each}
        for each in ("individual", "identical")
    ]
    table = ddmlab.compare(models, data, selectors, level="average").comparison
    assert table.dispersion[0] < 0.8 * table.dispersion[1]
