from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pandas as pd
import pytest

import ddmlab


@attrs.frozen
class SplitHalf(ddmlab.Selector):
    """A selector made from public names alone."""

    def select(self, a, b, bench):
        half = bench.rng.random(len(bench.trials)) < 0.5
        score_a, score_b = (bench.score(bench.fit(each, half), ~half) for each in (a, b))
        details = {"whole": bench.score(a, half | ~half), "trained": bench.fit(a, half).n_trials}
        winner = b if score_a > score_b else a
        return ddmlab.Verdict(winner.name, score_a - score_b, details=details)


@pytest.mark.parametrize(("level", "subjects"), [("subject", 1), ("average", 3)])
def test_an_outsider_can_cross_validate(models, simulated, level, subjects):
    result = ddmlab.compare(models, simulated(0.5, subjects=subjects), SplitHalf, level=level)
    row = result.comparison.iloc[0]
    assert row.winner == "collapsing"
    assert row.whole == pytest.approx(result.fits.value[0], abs=1e-3)
    assert row.trained == pytest.approx(300, abs=40)


def test_a_verdict_must_name_one_of_the_pair(collapsed):
    class Careless(ddmlab.Selector):
        def select(self, a, b, bench):
            return ddmlab.Verdict("b", np.nan)

    with pytest.raises(ddmlab.UserError, match=r"Careless.*a\.name"):
        ddmlab.compare(collapsed, selectors=Careless)


def test_all_pairs_are_compared_for_every_subject_and_tallied(models, simulated):
    biased = ddmlab.Model(extends=models["fixed"], parameters={"zr": "free"})
    result = ddmlab.compare(models | {"biased": biased}, simulated(0.5, subjects=2))
    assert len(result.comparison) == 6
    assert {"fits", "comparison"} <= result.tables().keys() and "pbcm" not in result.tables
    assert "BIC prefers `collapsing` to `fixed` and `biased` for 2 of 2" in repr(result)


def test_the_seed_decides_the_replicates_wherever_they_run(collapsed):
    def replicates(**keys):
        return ddmlab.compare(collapsed, selectors={"name": "pbcm", "replicates": 5}, **keys).pbcm

    here = replicates(seed=1, jobs=1)
    with ThreadPoolExecutor(2) as executor:
        pd.testing.assert_frame_equal(replicates(seed=1, executor=executor), here)
    assert not replicates(seed=2, jobs=1).difference.equals(here.difference)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"objective": "chi2"}, "selectors: χ² is not a log likelihood"),
        ({"objective": "chi2", "selectors": ["pbcm", "aic"]}, r"selectors\.1: χ²"),
        ({"objective": "likelihood", "selectors": "adjusted_bic"}, "objective: g2"),
        ({"selectors": "pbmc"}, "Did you mean `pbcm`"),
        ({"selectors": ["bic", "bic"]}, "listed twice"),
        ({"selectors": {"name": "pbcm", "replicates": 0}}, r"selectors\.0\.replicates: Give from"),
        ({"selectors": {"name": "pbcm", "alpha": 5}}, r"selectors\.0\.alpha"),
        ({"selectors": {"name": "pbcm", "method": "resample"}}, "Did you mean `resampled`"),
        ({"pairs": [["fixed", "colapsing"]]}, r"pairs\.0: .*Did you mean `collapsing`"),
        ({"pairs": [["fixed", "fixed"]]}, "two different models"),
        ({"pairs": [["fixed", "collapsing"], ["collapsing", "fixed"]]}, "listed twice"),
    ],
)
def test_mistakes_are_refused_before_the_data_are_read(models, keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.compare(models, "absent.csv", **keys)


def test_arguments_that_cannot_work_are_refused(models, collapsed):
    with pytest.raises(ddmlab.UserError, match="already fitted"):
        ddmlab.compare(collapsed, level="average")
    with pytest.raises(ddmlab.UserError, match="Give the data"):
        ddmlab.compare(models)
    with pytest.raises(ddmlab.UserError, match="two fitted models"):
        ddmlab.compare(models["fixed"], "absent.csv")


def test_a_notebook_shows_the_verdicts_with_names_as_text(models, simulated):
    named = {"fixed": models["fixed"], "<b>mine": models["collapsing"]}
    html = ddmlab.compare(named, simulated(0.5, subjects=2), jobs=1)._repr_html_()
    assert "<td>&lt;b&gt;mine</td>" in html and "prefers <code>&lt;b&gt;mine</code>" in html
    assert "<b>" not in html
