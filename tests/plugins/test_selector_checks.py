import itertools

import attrs
import pytest

import ddmlab
from ddmlab import registry
from ddmlab.testing import check_selector, parametrize_with_checks

CALLS = itertools.count()


def selector(judge):
    class Mine(ddmlab.Selector):
        def select(self, a, b, bench):
            return judge(a.name, b.name, a.value - b.value)

    return Mine


def briefly(cls):
    return {"name": cls, "replicates": 25} if "replicates" in attrs.fields_dict(cls) else cls


BROKEN = {
    "gives_a_verdict": selector(lambda a, b, gain: b if gain > 0 else a),
    "finds_a_clear_winner": selector(lambda a, b, gain: ddmlab.Verdict(b, gain)),
    "signs_its_difference": selector(
        lambda a, b, gain: ddmlab.Verdict(b if gain > 0 else a, -gain)
    ),
    "is_repeatable": selector(
        lambda a, b, gain: ddmlab.Verdict(b if gain > 0 else a, gain * (1 + next(CALLS)))
    ),
}


@parametrize_with_checks(briefly(x.cls) for x in registry.available("selector") if x.built_in)
def test_built_in_selectors_conform(plugin, check):
    check(plugin)


@pytest.mark.parametrize("check", BROKEN)
def test_each_check_finds_its_fault(check, first_failure):
    failed, message = first_failure(BROKEN[check])
    assert failed == check
    assert "The selector `Mine`" in message


def test_a_selector_is_checked_on_an_objective_that_it_accepts():
    class ByLikelihood(ddmlab.Selector):
        def check(self, objective, exact):
            if objective != "likelihood":
                raise ddmlab.UserError("Use `likelihood`.")

        def select(self, a, b, bench):
            assert a.settings.objective == "likelihood"
            return ddmlab.Verdict(b.name if a.value > b.value else a.name, a.value - b.value)

    check_selector(ByLikelihood)
