"""From a model with fixed bounds to its variants, whose bounds may fall or rise."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import attrs

from ddmlab.analyses.collapse.settings import CollapseKeys
from ddmlab.data.sample import Conditions
from ddmlab.errors import UserError, check_choice, located, suggestion
from ddmlab.fitting.levels import columns_behind
from ddmlab.language.merging import merged
from ddmlab.language.structuring import structure
from ddmlab.model.engine.layout import Layout
from ddmlab.model.spec.choices import built_in
from ddmlab.model.spec.model import Model, ModelSettings
from ddmlab.model.spec.naming import mentions
from ddmlab.report.words import only_if

BUILT_IN = {
    "plain": "the model's own assumptions",
    "skewed_ter": "a skewed non-decision time",
    "mixed_drifts": "a mixture of drifts in each condition",
    "skewed_and_mixed": "a skewed non-decision time with a mixture of drifts",
}
"""What each variant assumes."""

KAPPA_RANGE = (-3.0, 2.0)
HALF_TIME = 3.0  # t_half, in median decision times
# More lapses than this would stand in for slow errors, and fake a collapse in small samples.
MOST_LAPSES = 0.04


@attrs.frozen
class Variant:
    name: str
    model: Model
    is_built_in: bool
    follows_subject: bool
    """Whether its `t_half` is yet to be set from each subject's decision times."""


@attrs.frozen
class Variants:
    fixed: Model
    """`plain` with fixed bounds, which tells how long a subject's decisions take."""
    each: tuple[Variant, ...]
    by: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [variant.name for variant in self.each]


def starting_model(models: Mapping[str, Model], keys: CollapseKeys) -> str:
    """The name of the model that is named, or else of the only one that would serve."""
    if keys.model is not None:
        check_choice("model", keys.model, models, "model")
        suitable = only_if(models[keys.model].with_fixed_bound().free, [keys.model])
    else:
        free = [name for name, model in models.items() if model.with_fixed_bound().free]
        suitable = [name for name in free if models[name].bound.plugin.cls.is_fixed] or free
    if not suitable:
        raise UserError("This needs a model to fit. Make its `a`, `v` and `ter` free.", ("model",))
    if len(suitable) > 1:
        raise UserError(f"Say which `model` to start from. {suggestion('', suitable)}")
    return suitable[0]


def written_models(model: Model, keys: CollapseKeys) -> dict[str, Model]:
    """The variants that the user wrote, and under the name "" the model that they all extend.

    Together they decide the conditions.
    """
    plain = _signed(model.with_fixed_bound(), keys.by)
    models = {"": plain}
    for name, changes in keys.variants.items():
        with located("variants", name):
            if changes is not None:
                models[name] = _changed(plain, name, changes)
            elif name not in BUILT_IN:
                raise UserError(
                    f"There is no built-in variant `{name}` to remove. {suggestion(name, BUILT_IN)}"
                )
    return models


@contextmanager
def mistakes_placed(keys: CollapseKeys, *section: str) -> Iterator[None]:
    """Move a mistake in one of the `written_models` to where the user wrote its cause."""
    try:
        yield
    except UserError as error:
        match error.at:
            case ("fit", key):
                error.at = (*section, key)
            case ("models", "", "parameters", _, "by") if f"`{keys.by}`" in error.message:
                error.at = (*section, "by")
            case ("models", "", *rest):
                error.at = ("models", str(keys.model), *rest)
            case ("models", variant, *rest):
                error.at = (*section, "variants", variant, *rest)
        raise


def make_variants(
    written: Mapping[str, Model], keys: CollapseKeys, conditions: Conditions
) -> Variants:
    plain = written[""]
    skewed: dict[str, Any] = {
        "variability": {"nondecision": built_in("distribution", "exponential").cls}
    }
    mixed: dict[str, Any] = {
        "variability": {"drift": built_in("distribution", "uniform").cls},
        "parameters": {"eta": {"by": columns_behind(Layout(plain, conditions), ["v", "eta"])[0]}},
    }
    variants = [
        Variant(name, _changed(plain, name, changes), is_built_in=True, follows_subject=True)
        for name, changes in zip(BUILT_IN, ({}, skewed, mixed, merged(skewed, mixed)), strict=True)
        if name not in keys.variants
    ]
    for name, changes in keys.variants.items():
        if changes is not None:
            inherits = "t_half" not in (changes.get("parameters") or ())
            follows_subject = inherits and "t_half" in written[name].parameters
            variants.append(Variant(name, written[name], False, follows_subject))
    if not variants:
        raise UserError("Every variant is removed. Keep at least one.", ("variants",))
    return Variants(plain.with_fixed_bound(), tuple(variants), (keys.by,) if keys.by else ())


def _changed(model: Model, name: str, changes: Mapping[str, Any]) -> Model:
    structure(ModelSettings, changes)  # which refuses `name` and `extends`
    return Model(name=name, extends=model, **changes)


def _signed(model: Model, by: str | None) -> Model:
    """The model with a bound that can fall or rise, and with all that might pass for either."""
    _check_names(model)
    own = model.parameters
    levels = [by] if by else []
    added: dict[str, Any] = {"kappa": {"by": levels, "range": KAPPA_RANGE}, "t_half": 1}
    added |= {name: "free" for name in ("eta", "sz", "st") if own[name].value == 0}
    if "guess" not in own or own["guess"].value == 0:
        added["guess"] = "free"
    plainly_free = model.with_values({"lapse": "free"}).parameters["lapse"]
    if own["lapse"].value == 0 or own["lapse"] == plainly_free:
        added["lapse"] = {"range": (0, MOST_LAPSES)}
    if by and own["a"].free and by not in own["a"].by:  # or `kappa` would stand in for `a`
        added["a"] = attrs.evolve(own["a"], by=(*own["a"].by, by)).written()
    bound = built_in("bound", "hyperbolic").cls
    return Model(extends=model, bound=bound, parameters=added, solver=None)


def _check_names(model: Model) -> None:
    for name in ("kappa", "t_half", "guess"):
        if any(mentions(each.expression, name) for each in model.parameters.values()):
            raise UserError(
                f"The analysis adds a parameter `{name}`, and an expression of the model already "
                "uses that name. Rename it there.",
                ("model",),
            )
