import math

import attrs
import numpy as np
import pytest
from scipy import stats

import ddmlab
from ddmlab import registry
from ddmlab.testing import check_distribution, parametrize_with_checks

BUILT_IN = {each.name: each.cls for each in registry.available("distribution") if each.built_in}


@attrs.frozen
class Logistic(ddmlab.VariabilityDistribution):
    def cdf(self, x):
        return 1 / (1 + np.exp(-x))

    def ppf(self, p):
        return np.log(p / (1 - p))


def shape(like=None, **members):
    """A distribution with the methods of `like`, a logistic by default, unless they are given."""
    like = like or Logistic()
    methods = {
        name: staticmethod(members.pop(name, getattr(like, name))) for name in ("cdf", "ppf")
    }
    return type("Mine", (ddmlab.VariabilityDistribution,), methods | members)


VALID = {
    "logistic": Logistic,
    "lognormal": shape(stats.lognorm(1)),
    "student": shape(stats.t(4)),
    "laplace": shape(stats.laplace()),
    "triangular": shape(stats.triang(0.2)),
    "far away and narrow": shape(stats.norm(1e3, 1e-3), is_normal=True),
    "ex-gaussian": shape(stats.exponnorm(2)),
    "wald": shape(stats.invgauss(0.5)),
    "arcsine": shape(stats.arcsine()),
    "pareto": shape(stats.pareto(5)),
}

BROKEN = [
    (shape(cdf=lambda x: 0.5), "broadcasts", "one number from `cdf`"),
    (shape(ppf=lambda p: np.log(p / (1 - p)).ravel()[:3]), "broadcasts", "an array of shape"),
    (shape(cdf=lambda x: 1 / (1 + math.exp(-x))), "broadcasts", "np.exp for math.exp"),
    (shape(cdf=lambda x: 0 if x < 0 else x), "broadcasts", "np.where"),
    (shape(ppf=lambda p: p - p.mean()), "broadcasts", "other values from `ppf`"),
    (shape(ppf=lambda p: np.sqrt(p - 0.02)), "is_finite", "nan for ppf"),
    (shape(cdf=np.sqrt), "is_finite", "nan for cdf"),
    (shape(cdf=stats.norm.sf, ppf=stats.norm.isf), "rises", "Make `ppf` rise"),
    (shape(stats.poisson(2)), "rises", "must be continuous"),
    (shape(cdf=stats.norm.cdf), "cdf_and_ppf_agree", "the inverse of `cdf`"),
    (shape(cdf=stats.logistic(0, 1.001).cdf), "cdf_and_ppf_agree", "the inverse of `cdf`"),
    (shape(stats.cauchy()), "has_finite_variance", "infinite variance"),
    (shape(stats.t(2)), "has_finite_variance", "infinite variance"),
    (shape(stats.pareto(1.9)), "has_finite_variance", "infinite variance"),
    (shape(is_normal=True), "is_normal_if_it_says", "is not normal"),
]


@parametrize_with_checks(BUILT_IN.values())
def test_built_in_distributions_conform(plugin, check):
    check(plugin)


@pytest.mark.parametrize("size", [0.1, 1000])
def test_built_in_distributions_conform_at_the_ends_of_their_options(size):
    check_distribution({"name": "gamma", "shape": size})
    check_distribution({"name": "beta", "alpha": size, "beta": size})


@pytest.mark.parametrize("name", VALID)
def test_a_valid_distribution_is_accepted(name):
    assert ddmlab.Model(variability={"nondecision": VALID[name]}).free


@pytest.mark.parametrize("name", ["logistic", "lognormal", "student", "laplace", "triangular"])
def test_a_valid_distribution_passes_every_check(name):
    check_distribution(VALID[name])


@pytest.mark.parametrize(("cls", "check", "message"), BROKEN)
def test_a_broken_distribution_is_refused_by_name(cls, check, message, first_failure):
    expected = f"^variability.start: The distribution `Mine`.*{message}"
    with pytest.raises(ddmlab.UserError, match=expected):
        ddmlab.Model(variability={"start": cls})
    assert first_failure(cls)[0] == check


def test_a_gap_between_the_quick_probes_fails_the_last_check(first_failure):
    gap = shape(cdf=lambda x: np.where(np.abs(x - 5.5) < 0.3, np.nan, Logistic().cdf(x)))
    assert first_failure(gap)[0] == "solves_to_a_total_of_one"


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"name": "gamma", "shap": 3}, "shap: .*no option `shap`. Did you mean `shape`"),
        ({"name": "gamma", "shape": "big"}, "shape: Give a number, or the name of a new parameter"),
        ({"name": "gamma", "shape": -1}, "shape: Give a value from"),
        ({"name": VALID["student"], "df": 3}, "no option `df`. Put @attrs.frozen"),
        (stats.norm.__class__, "subclass of ddmlab.VariabilityDistribution"),
    ],
)
def test_mistaken_options_are_refused(written, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.Model(variability={"drift": written})
