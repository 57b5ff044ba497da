import math

import attrs
import numpy as np
import pytest
from scipy import special

import ddmlab
from ddmlab import registry
from ddmlab.testing import check_bound, parametrize_with_checks


def bound(formula, flat=0, k=(0, 1), m=(0.1, 2)):
    @attrs.frozen
    class Mine(ddmlab.Bound):
        kappa: np.ndarray = ddmlab.parameter(*k, flat=flat)  # noqa: RUF009
        middle: np.ndarray = ddmlab.parameter(*m)  # noqa: RUF009

        def fraction(self, t):
            return formula(t, self.kappa, self.middle)

    return Mine


def logistic(t, k, m, steepness=200):
    return 1 - k * (special.expit(steepness * (t - m)) - special.expit(-steepness * m))


def in_place(t, k, m):
    t /= 2
    return 1 - k * t


@attrs.frozen
class Gaussian(ddmlab.Bound):
    kappa: float = ddmlab.parameter(0, 1, flat=0)
    width: float = ddmlab.parameter(0.05, 3)

    def fraction(self, t):
        return 1 - self.kappa * (1 - np.exp(-((t / self.width) ** 2)))


@attrs.frozen
class WithSlope(Gaussian):
    def slope(self, t):
        return -2 * self.kappa * t / self.width**2 * np.exp(-((t / self.width) ** 2))


class NoParameters(ddmlab.Bound):
    def fraction(self, t):
        return 1 / (1 + t)


@attrs.frozen
class Shifted(ddmlab.Bound):
    shift: float = ddmlab.parameter(0, 1)
    rate: float = 1.0

    def fraction(self, t):
        return 1 - self.rate * np.maximum(t - self.shift, 0)


class Undecorated(Gaussian):
    onset: float = ddmlab.parameter(0, 1)


@attrs.frozen
class Clashing(Gaussian):
    eta: float = ddmlab.parameter(0, 1)


class Moving(NoParameters):
    is_fixed = True


class Misspelt(ddmlab.Bound):
    def fractions(self, t):
        return 1 - t


VALID = {
    "steep logistic": bound(logistic),
    "nearly a step": bound(lambda t, k, m: logistic(t, k, m, 1e6)),
    "kink": bound(lambda t, k, m: 1 - k * np.maximum(t - m, 0)),
    "two kinks": bound(lambda t, k, m: 1 - k * np.clip((t - m) / 0.001, 0, 1)),
    "clipped": bound(lambda t, k, m: np.maximum(1 - k * t / m, 0)),
    "negative": bound(lambda t, k, m: 1 - k * (t / m) ** 2),
    "anything once closed": bound(lambda t, k, m: np.where(k * t > 1.5, np.nan, 1 - k * t)),
    "infinite slope": bound(lambda t, k, m: 1 + k * np.expm1(-((t / m) ** 0.1))),
    "late cusp": bound(lambda t, k, m: 1 - k * np.maximum(t - m, 0) ** 0.2),
    "rising": bound(lambda t, k, m: np.exp(k * t / m)),
    "wavy": bound(lambda t, k, m: 1 - k / 2 * np.sin(20 * t / m) ** 2),
    "single precision": bound(lambda t, k, m: (1 - k * t / (t + m)).astype(np.float32)),
    "interpolated": bound(lambda t, k, m: 1 - k * np.interp(t / m, [0, 1, 2], [0, 0.2, 1])),
    "no parameters": NoParameters,
    "with a slope": WithSlope,
    "with an option": {"name": Shifted, "rate": 2},
}

BROKEN = [
    (Clashing, "declares_its_parameters", "`eta`, which is a built-in name"),
    (bound(logistic, m=(2, 1)), "declares_its_parameters", "the lower one first"),
    (Undecorated, "declares_its_parameters", "`onset`.*@attrs.frozen"),
    (Misspelt, "declares_its_parameters", "no method `fraction`"),
    (bound(lambda t, k, m: 1.0), "broadcasts", "one number.*np.ones_like"),
    (bound(lambda t, k, m: None), "broadcasts", "returns None"),
    (bound(lambda t, k, m: (1 - k * t).ravel()), "broadcasts", "an array of shape"),
    (bound(lambda t, k, m: 1 - k * t / t.max()), "broadcasts", "other values"),
    (bound(lambda t, k, m: 1 - k.max() * t), "broadcasts", "other values"),
    (bound(lambda t, k, m: 1 + 0j * t), "broadcasts", "real numbers"),
    (bound(lambda t, k, m: 1 if t < m else k), "broadcasts", "line \\d+.*np.where"),
    (bound(lambda t, k, m: math.exp(-k * t)), "broadcasts", "np.exp for math.exp"),
    (bound(in_place), "broadcasts", "not `t -= x`"),
    (bound(lambda t, k, m: t * np.nan), "is_finite", "is nan at t = 0 "),
    (bound(lambda t, k, m: np.sqrt(1 - k * t)), "is_finite", "is nan .*`kappa`"),
    (bound(lambda t, k, m: 1 - k * special.expit(t - m)), "starts_at_one", "not 1"),
    (bound(lambda t, k, m: 1 - k * (t > m)), "is_continuous", "jumps"),
    (bound(lambda t, k, m: 1 - k * (t > 0)), "is_continuous", "jumps .* at t = 0 "),
    (bound(lambda t, k, m: 1 - k * (t - 1e-3 * (t > 0.7))), "is_continuous", "at t = 0.7 "),
    (bound(logistic, flat=1), "is_flat_where_it_says", "Correct `flat`"),
    (Moving, "is_flat_where_it_says", "Correct `is_fixed`"),
]


@parametrize_with_checks(each.cls for each in registry.available("bound") if each.built_in)
def test_built_in_bounds_conform(plugin, check):
    check(plugin)


@pytest.mark.parametrize("name", VALID)
def test_a_valid_bound_is_accepted(name):
    assert ddmlab.Model(bound=VALID[name]).free


@pytest.mark.parametrize("name", ["kink", "clipped", "no parameters", "with an option"])
def test_a_valid_bound_passes_every_check(name):
    check_bound(VALID[name])


@pytest.mark.parametrize(("cls", "check", "message"), BROKEN)
def test_a_broken_bound_is_refused_by_name(cls, check, message, first_failure):
    with pytest.raises(ddmlab.UserError, match=f"^bound: The bound `{cls.__name__}`.*{message}"):
        ddmlab.Model(bound=cls)
    assert first_failure(cls)[0] == check


def test_the_full_checks_reach_the_ends_of_the_ranges(first_failure):
    zero_over_zero = bound(lambda t, k, m: 1 - k * t / (t + m), m=(0, 2))
    ddmlab.Model(bound=zero_over_zero)
    assert first_failure(zero_over_zero)[0] == "is_finite"


def test_a_bound_that_cannot_be_solved_fails_the_last_check(first_failure):
    trembling = bound(lambda t, k, m: 1 - k / 2 * np.sin(3000 * t) ** 2)
    assert first_failure(trembling)[0] == "solves_to_a_total_of_one"


def test_a_slope_changes_nothing():
    values = {"a": 2, "v": 1, "ter": 0.3, "kappa": 0.5, "width": 1}
    plain, sloped = (ddmlab.Model(bound=cls, parameters=values) for cls in (Gaussian, WithSlope))
    assert (ddmlab.predict(plain).quantiles() == ddmlab.predict(sloped).quantiles()).all()


def test_a_parameter_may_be_called_shift():
    model = ddmlab.Model(bound=Shifted, parameters={"a": 2, "v": 1, "ter": 0, "shift": 0})
    assert ddmlab.predict(model).probability[0, 0] == pytest.approx(0.775200, abs=1e-5)


def test_a_class_is_checked_once_for_each_set_of_options():
    calls = []

    @attrs.frozen
    class Counted(ddmlab.Bound):
        start: float = 1.0

        def fraction(self, t):
            calls.append(t)
            return self.start - t

    ddmlab.Model(bound=Counted)
    once = len(calls)
    ddmlab.Model(bound=Counted)
    assert len(calls) == once > 0
    for _ in range(2):
        with pytest.raises(ddmlab.UserError, match="not 1"):
            ddmlab.Model(bound={"name": Counted, "start": 2})


def test_options_that_print_alike_are_each_checked():
    @attrs.frozen
    class Tabulated(ddmlab.Bound):
        heights: np.ndarray = attrs.field(converter=np.asarray)

        def fraction(self, t):
            return np.interp(t, np.linspace(0, 5, len(self.heights)), self.heights)

    sound, holed = np.ones((2, 2000))
    holed[100:-100] = np.nan
    assert repr(sound) == repr(holed)
    ddmlab.Model(bound={"name": Tabulated, "heights": sound})
    with pytest.raises(ddmlab.UserError, match="is nan"):
        ddmlab.Model(bound={"name": Tabulated, "heights": holed})
