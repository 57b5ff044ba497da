"""A study's models in prose."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import attrs

from ddmlab import registry
from ddmlab.errors import UserError
from ddmlab.model.spec.model import Variability
from ddmlab.report import words
from ddmlab.report.references import RATCLIFF_1978, RATCLIFF_MCKOON_2008, Citations
from ddmlab.report.view import View, is_free
from ddmlab.report.words import listed, names, only_if

WrittenModel = Mapping[str, Any]
_MOST_DESCRIBED = 12
_FREE = " was estimated"
_VARYING = {
    "drift": ("eta", "drift"),
    "start": ("sz", "start"),
    "nondecision": ("st", "non-decision time"),
}


def shape_name(written: Any) -> str:
    """A distribution with all its options, if its plugin is still at hand to give the defaults."""
    with suppress(UserError):
        plugin, options = registry.choose("distribution", written)
        if attrs.has(plugin.cls) and (options := attrs.asdict(plugin.build(options))):
            written = {"name": plugin.name, **options}
    return words.plugin(written)


def model_sentences(view: View, cite: Citations) -> Iterator[str]:
    models: Mapping[str, WrittenModel] = view.study["models"]
    used = [name for name in view.standard if any(_is_used(each, name) for each in models.values())]
    parameters = listed(f"the {view.standard[name].meaning} (`{name}`)" for name in used)
    yield (
        f"In the diffusion model ({cite(RATCLIFF_1978, RATCLIFF_MCKOON_2008)}), noisy evidence "
        "accumulates until it reaches one of two bounds, and a response time (RT) is that "
        f"decision time plus a non-decision time. The parameters are {parameters}, with time in "
        "seconds."
    )
    told: dict[str, dict[str, str]] = {}
    for name, model in list(models.items())[:_MOST_DESCRIBED]:
        facts = _facts(model)
        differences = {other: _differences(facts, own) for other, own in told.items()}
        like = min(differences, key=lambda other: len(differences[other]), default=None)
        if like is not None and len(differences[like]) <= 4:
            rest = f", except that {listed(differences[like])}" if differences[like] else ""
            yield f"The model `{name}` was like `{like}`{rest}."
        else:
            yield _in_full(name, model, facts)
        told[name] = facts
    yield from _ranges(models)
    if len(models) > _MOST_DESCRIBED:
        yield f"The other {len(models) - _MOST_DESCRIBED} models are given in study.yaml."
    if any(model["variability"] != attrs.asdict(Variability()) for model in models.values()):
        yield (
            "Each distribution was moved and scaled to the same mean and SD, a range standing for "
            "√12 SDs. An unbounded one was truncated at the bounds or at time 0."
        )


def _ranges(models: Mapping[str, WrittenModel]) -> Iterator[str]:
    """Each parameter's range and, where models differ in it, whose it is."""
    ranges: dict[str, dict[str, list[str]]] = {}
    for model, own in models.items():
        for name, written in own["parameters"].items():
            if isinstance(written, Mapping) and is_free(written) and "range" in written:
                span = " to ".join(map(words.level, written["range"]))
                ranges.setdefault(name, {}).setdefault(span, []).append(model)
    clauses = [
        f"{span} for `{name}`" + only_if(len(spans) > 1, f" in {names(whose, 4)}")
        for name, spans in ranges.items()
        for span, whose in spans.items()
    ]
    if clauses:
        yield f"Estimates were sought in the ranges {listed(clauses, 30)}."


def _is_used(model: WrittenModel, parameter: str) -> bool:
    return model["parameters"].get(parameter, 0) != 0


def _facts(model: WrittenModel) -> dict[str, str]:
    """A clause for each thing in which models can differ."""
    facts = {"the bounds": _bounds(model["bound"])}
    facts["the noise"] = f"the noise had an SD of {model['noise']:g} per √s"
    for role, (parameter, what) in _VARYING.items():
        if _is_used(model, parameter):
            shape = shape_name(model["variability"][role])
            article = "an" if shape[0] in "aeio" else "a"
            facts[f"the {what}"] = f"the {what} had {article} {shape} distribution"
    for name, written in model["parameters"].items():
        if written != 0:
            facts[name] = f"`{name}` was {_value(written)}"
    return facts


def _bounds(written: Any) -> str:
    if isinstance(written, Mapping) and "name" not in written:
        return f"the bounds stood at ±(a/2)·[`{written['fraction']}`] at decision time t"
    return f"the bounds were {words.plugin(written)}"


def _differences(facts: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    gone = [key for key in other if key not in facts and not key.startswith("the ")]
    changed = [fact for key, fact in facts.items() if other.get(key) != fact]
    if len(freed := [fact for fact in changed if fact.endswith(_FREE)]) > 1:
        changed = [fact for fact in changed if fact not in freed]
        changed.append(f"{listed(fact.removesuffix(_FREE) for fact in freed)} were estimated")
    return changed + only_if(gone, [f"there was no {names(gone, last='or')}"])


def _in_full(name: str, model: WrittenModel, facts: Mapping[str, str]) -> str:
    text = f"In the model `{name}`, {facts['the bounds']}, and {facts['the noise']}."
    if shapes := [facts[key] for _, what in _VARYING.values() if (key := f"the {what}") in facts]:
        text += f" Across trials, {listed(shapes)}."
    parameters = {key: each for key, each in model["parameters"].items() if each != 0}
    free = [key for key, each in parameters.items() if is_free(each)]
    if free:
        text += f" It estimated {listed((f'`{key}`' + _by(parameters[key]) for key in free), 30)}."
    if fixed := [facts[key] for key in parameters if key not in free]:
        text += f" The value of {listed(fixed, 30)}."
    return text


def _by(written: Any) -> str:
    by = written.get("by") if isinstance(written, Mapping) else None
    return f" (one for each level of {names(by)})" if by else ""


def _value(written: Any) -> str:
    if is_free(written):
        return f"estimated{_by(written)}"
    if not isinstance(written, Mapping):
        return f"`{written}`" if isinstance(written, str) else f"{written:g}".replace("-", "−")
    value = written["value"]
    if isinstance(value, Mapping):
        levels = listed(map(words.level, value))
        text = f"{listed(map(_value, value.values()))} where {names(written['by'])} was {levels}"
    else:
        text = _value(value)
    if written.get("sd"):
        text += f", with an SD of {written['sd']:g} across subjects"
    return text
